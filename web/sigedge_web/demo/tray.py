"""The buttons that stand in for a person with a pen."""

import itertools
import threading
from pathlib import Path
from typing import Any

from flask import Blueprint, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge import settings
from sigedge.arrays import Pixels
from sigedge.jobs import Job
from sigedge.language import N_, public
from sigedge.synthetic import Writer
from sigedge_web.demo.content import Paper
from sigedge_web.demo.jobs import CONTENT
from sigedge_web.demo.paper import CHANGED, DEMO, ENROLLED, SPECIMENS, lay, photograph
from sigedge_web.demo.processes import ACCOUNTS, PASSWORD, REPLAYED
from sigedge_web.state import case_base, kiosk

_NEWCOMERS, _STRANGERS = 1_000, 1_000_000  # where their seeds start


def routes(folder: Path) -> Blueprint:
    tray = Blueprint("demo", __name__, url_prefix="/demo")
    slips, laying = itertools.count(SPECIMENS), threading.Lock()
    password = (folder / PASSWORD).read_text()

    @tray.app_context_processor
    def offer() -> dict[str, Any]:
        return {"demo": {"papers": _offered, "accounts": ACCOUNTS, "password": password, "job": kiosk().job}}

    @tray.post("/paper/<int:place>")
    def put_down(place: int) -> tuple[str, int]:
        if place >= len(papers := _papers()):
            raise NotFound
        with laying:
            lay(papers[place].frame(next(slips)), folder / REPLAYED)
        return "", 204

    @tray.post("/job")
    def choose_job() -> ResponseReturnValue:
        if (job := request.form["job"]) not in list(Job):
            raise NotFound
        settings.change(case_base(), DEMO, {"job": job})
        return redirect(url_for("signing_in.form" if job == Job.COUNTER else "public.start"), 303)

    return tray


def _writer(number: int) -> Writer:
    """Whoever has the ID that is typed on the page, or else each in turn."""
    claimed = request.form.get("person_id", "")
    known = {f"{seed:04}": seed for seed in ENROLLED}
    return Writer(known.get(claimed, ENROLLED[number % len(ENROLLED)]))


def _newcomer(number: int) -> Pixels:
    """The same writer until somebody has been enrolled, and on a page that checks, the one who just was."""
    if request.form.get("blueprint") == "enrolling":
        session["newcomer"] = _NEWCOMERS + case_base().head_count()
    return photograph(Writer(session.get("newcomer", _NEWCOMERS)).sign(number), number)


_CHECKING = ("public", "checking", "status")
_USUAL = [
    Paper(public("Enrolled signer"), lambda n: photograph(_writer(n).sign(n), n), _CHECKING),
    Paper(public("Imitation"), lambda n: photograph(_writer(n).imitate(n), n), _CHECKING),
    Paper(public("Stranger"), lambda n: photograph(Writer(_STRANGERS + n).sign(n), n), _CHECKING),
    Paper(public("Newcomer"), _newcomer, ("enrolling", "checking")),
    Paper(N_("Changed signature"), lambda n: photograph(Writer(CHANGED).sign(n), n), ("checking",)),
    Paper(public("Blank"), lambda n: photograph(None, n), (*_CHECKING, "enrolling")),
]


def _papers() -> list[Paper]:
    content = CONTENT.get(kiosk().job())
    return [*_USUAL, *(content.papers if content else ())]


def _offered() -> dict[int, str]:
    here = {
        place: paper.label
        for place, paper in enumerate(_papers())
        if {request.blueprint, request.endpoint} & {*paper.blueprints}
    }
    return {place: label for place, label in here.items() if place >= len(_USUAL)} or here
