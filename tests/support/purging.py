"""A purge under a clock that a test has moved on."""

from sigedge.checks.service import purge_pictures
from sigedge.store import events


def purge_as_confirmed(base):
    """Returns how many pictures went."""
    with base.changing() as changes:
        changes.record("clock", events.ClockConfirmed())
    return purge_pictures(base)
