"""The smoke test against real servers. It checks the shape of replies, and never a number."""
