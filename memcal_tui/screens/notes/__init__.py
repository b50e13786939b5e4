"""Facts, cautions and standing warnings."""
