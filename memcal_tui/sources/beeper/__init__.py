"""Many chat networks at once, through the local API of Beeper Desktop."""
