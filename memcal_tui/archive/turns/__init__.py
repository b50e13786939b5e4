"""Conversations with assistants: what is stored of each turn."""
