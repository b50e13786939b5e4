"""Calendars: iCalendar entries as plans, from CalDAV servers and published feeds."""
