"""Run everything with `python -m benchmarks`."""
