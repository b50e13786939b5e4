"""Reads bookings from the markup and passes in a mail."""
