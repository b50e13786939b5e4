"""What an assistant may do, what the owner may do, and the views that both are shown."""
