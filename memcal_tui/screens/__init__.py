"""The Textual app. Screens read and write only through worker threads."""
