"""Differential fuzzing. Each example is a fixture, so a failure replays as it was found."""
