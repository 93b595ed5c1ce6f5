"""Fit what the matcher ships: tables from synthetic writers, and a few scalars from real ones."""
