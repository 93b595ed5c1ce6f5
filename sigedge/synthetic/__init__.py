"""Seeded signatures of people who do not exist, for the demo, the tests and fitting."""

from sigedge.synthetic.writer import Writer

__all__ = ["Writer"]
