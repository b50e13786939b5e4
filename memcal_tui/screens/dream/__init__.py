"""The nightly review: its runs, changes, model and calibration."""
