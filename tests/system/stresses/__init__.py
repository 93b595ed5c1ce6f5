"""Crowds, long runs, faults, odd input and limits. `scripts/stress.py` starts them."""
