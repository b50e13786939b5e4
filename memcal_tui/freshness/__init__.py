"""What may be out of date: coverage, flags, the brief and the readers. Never calls a model."""
