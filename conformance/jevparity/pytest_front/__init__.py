"""The pytest front: `pytest --jevparity PORT`, and the `jev_server` fixture."""
