"""The kit's own statement of the System One wire. It shares no code with the reference."""
