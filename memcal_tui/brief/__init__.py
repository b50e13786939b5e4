"""The text that an assistant gets on each turn."""
