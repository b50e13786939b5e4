"""Copies calendar entries and invitations into events."""
