"""Recordings as people keep them: VCR cassettes, HAR files, and bodies saved as files.

Each reader gives plain `Exchange`s, and `calls.calls_in` finds the System One calls among them.
"""
