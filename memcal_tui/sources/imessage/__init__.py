"""Messages on a Mac, read from its database."""
