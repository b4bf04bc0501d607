"""2048 with four players on one seeded board. Run it with `python -m examples.game2048`."""
