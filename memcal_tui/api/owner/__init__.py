"""What the owner may do, in the app and by command alike."""
