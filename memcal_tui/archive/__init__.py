"""Messages in and out: ingest, reading, search, coverage, people, turns and privacy."""
