"""The nightly pass: review, curation, calibration and the journal."""
