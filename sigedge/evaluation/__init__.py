"""Measure any method on a folder of signatures or on the device's own case base. See docs/evaluate.md."""
