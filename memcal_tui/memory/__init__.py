"""Events and notes, the rules of evidence, and the one write path."""
