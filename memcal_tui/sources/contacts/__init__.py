"""Address books, which tie addresses and numbers to names."""
