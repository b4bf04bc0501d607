"""Runs cases on ports, and turns their transcripts into results."""
