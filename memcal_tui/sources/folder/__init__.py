"""A watched folder, whose files are imported as they appear or grow."""
