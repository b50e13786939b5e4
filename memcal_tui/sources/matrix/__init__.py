"""Matrix: an account's unencrypted rooms."""
