"""Matrix: an account's rooms, encrypted ones included."""
