"""What a result says. The template is given nothing else, so it can give nothing else away."""

from dataclasses import dataclass
from typing import Literal

from flask import render_template

from sigedge import Decision
from sigedge.checks.records import Check
from sigedge.language import _


@dataclass(frozen=True)
class Outcome:
    look: Literal["match", "staff", "retry"]  # a green circle, an amber triangle or a blue square
    heading: str  # to be read from two metres
    advice: str = ""
    verdict: str = ""  # above the heading
    person_id: str = ""
    then: Literal["next", "same_id", "ask_for_id"] = "next"  # what the screen does with the ID afterwards


def of_check(check: Check) -> Outcome:
    """Telling `review` from `no_match` would let an imitator practise."""
    if check.decision == Decision.MATCH and check.person_id:
        who = check.name or check.person_id
        return Outcome("match", who, verdict=_("Signature matches"), person_id=check.person_id)
    return Outcome("staff", _("Please see staff"), _("They will check it with you."))


def page(outcome: Outcome, *, has_sound: bool = False) -> str:
    return render_template("public/result.html", outcome=outcome, has_sound=has_sound)
