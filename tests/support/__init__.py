"""Helpers for the tests, which the benchmarks and the rehearsal also use."""
