"""Measure the installed product through its public API."""
