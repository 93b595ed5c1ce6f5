"""The stick that a form names."""

from pathlib import Path

from flask import request

from sigedge import InvalidInputError
from sigedge.language import _
from sigedge_web.state import kiosk


def named_stick() -> Path:
    for stick in kiosk().sticks():
        if stick.name == request.values.get("stick"):
            return stick
    raise InvalidInputError(_("That stick is not plugged in."))
