"""Notes: facts, cautions and patterns."""
