"""What all cases are built from."""
