"""Keeps one calendar of memcal's own level with the events, so that plans reach the phone."""
