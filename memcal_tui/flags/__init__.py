"""Links, reviews, flags and the backlog: which messages are still open, and for which items.

It lies below both ingest and the write path, since each must update it in its own transaction.
"""
