"""The opening screen: plans, unreviewed threads and sources."""
