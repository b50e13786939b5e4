"""Outlook's calendar, through Microsoft Graph."""
