"""What a plan is, and when it happens. Pure values: no storage."""
