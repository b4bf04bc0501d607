"""The suite. A case performs steps and returns a transcript; its check is a pure function of it.

Nothing here imports the reference, or one bug would pass on both sides.
"""
