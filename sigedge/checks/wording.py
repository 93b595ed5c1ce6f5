"""Words about checks that the command line and the kiosk share."""

from collections import Counter

from sigedge.checks.learning import Learned
from sigedge.language import _


def what_was_learned(outcomes: Counter[Learned]) -> str:
    """Empty where nothing was."""
    kept, enrolled = outcomes[Learned.KEPT], outcomes[Learned.ENROLLED]
    said = [_("Specimens learned: %(count)d.", count=kept)] if kept else []
    return " ".join(said + ([_("Candidates enrolled: %(count)d.", count=enrolled)] if enrolled else []))
