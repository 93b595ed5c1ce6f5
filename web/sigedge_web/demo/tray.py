"""The buttons that stand in for a person with a pen."""

import itertools
import threading
from pathlib import Path

from flask import Blueprint, Response, request, session
from werkzeug.exceptions import NotFound

from sigedge.arrays import Pixels
from sigedge.synthetic import Writer
from sigedge_web.demo.paper import ENROLLED, SPECIMENS, lay, photograph

_NEWCOMERS, _STRANGERS = 1_000, 1_000_000  # where their seeds start


def routes(replayed: Path) -> Blueprint:
    tray = Blueprint("demo", __name__, url_prefix="/demo")
    slips, laying = itertools.count(SPECIMENS), threading.Lock()

    @tray.after_app_request
    def greet_newcomer(response: Response) -> Response:
        """Each enrolment brings a writer whom nobody has seen yet."""
        if request.endpoint == "enrolling.begin" and response.status_code < 400:
            session["newcomer"] = _NEWCOMERS + next(slips)
        return response

    @tray.post("/<paper>")
    def put_down(paper: str) -> tuple[str, int]:
        with laying:
            number = next(slips)
            lay(photograph(_signature(paper, number), number), replayed)
        return "", 204

    return tray


def _signature(paper: str, number: int) -> Pixels | None:
    """No `number` comes twice, so every signature is one that the case base has never seen."""
    enrolled = Writer(ENROLLED[number % len(ENROLLED)])
    match paper:
        case "enrolled":
            return enrolled.sign(number)
        case "imitation":
            return enrolled.imitate(number)
        case "stranger":
            return Writer(_STRANGERS + number).sign(number)
        case "newcomer" if "newcomer" in session:
            return Writer(session["newcomer"]).sign(number)
        case "blank":
            return None
    raise NotFound
