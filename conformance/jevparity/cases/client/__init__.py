"""Cases for any System One client, and for its options."""
