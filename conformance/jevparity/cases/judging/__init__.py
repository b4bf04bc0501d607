"""Cases for rules, path B, guards and the other seams."""
