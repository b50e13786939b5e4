"""Forms for what goes out: the published calendar, alerts and reminders."""
