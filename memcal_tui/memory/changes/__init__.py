"""The log of changes, from which any can be undone."""
