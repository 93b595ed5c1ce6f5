"""Measure accuracy, speed and memory. `scripts/benchmark` starts it."""
