"""Read-only collectors and file readers. They never see the database."""
