"""Telegram: the JSON export of its desktop app."""
