"""Leads, reminders and clashes, each told once. An alert names a plan and quotes no message."""
