"""Slack: a workspace through its API, and its exports."""
