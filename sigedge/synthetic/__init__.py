"""Seeded signatures of people who do not exist, for the demo, the tests and fitting."""

from sigedge.synthetic.ageing import in_old_hand
from sigedge.synthetic.writer import Writer

__all__ = ["Writer", "in_old_hand"]
