"""A model reads what is open, and its answers go through the write path."""
