"""Citations, and whose words count as evidence."""
