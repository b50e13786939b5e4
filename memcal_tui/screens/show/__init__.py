"""Plans, messages, changes and sources as rows."""
