"""Cases made from fixture files, the kit's own and its users'."""
