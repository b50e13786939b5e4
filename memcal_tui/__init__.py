"""Warns an AI assistant when a plan may have changed."""
