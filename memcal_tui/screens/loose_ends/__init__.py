"""To-dos, things waited for and unsettled plans."""
