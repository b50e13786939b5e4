"""Sources, mutes and exclusions."""
