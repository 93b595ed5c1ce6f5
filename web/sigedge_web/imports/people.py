"""Bulk import: choose, preview, go ahead. A device runs one at a time, and any admin can follow it."""

import threading

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import InvalidInputError
from sigedge.imports.background import BackgroundImport, Stage
from sigedge.imports.report import export_problems
from sigedge.language import _
from sigedge.people.consent import Means
from sigedge.roles import Role
from sigedge_web import files, problems
from sigedge_web.access import acting, bulk_uploads, requires
from sigedge_web.imports.choice import chosen_plan
from sigedge_web.paging import page_of

_MOMENT = 0.15  # seconds; a small import is over before its page would have said that it had begun


class _Latest:
    def __init__(self) -> None:
        self._work: BackgroundImport | None = None
        self._beginning = threading.Lock()

    def find(self) -> BackgroundImport | None:
        return self._work if self._work and self._work.stage != Stage.OVER else None

    def get(self) -> BackgroundImport:
        if work := self.find():
            return work
        raise InvalidInputError(_("No import is under way."))

    def begin(self) -> None:
        with self._beginning:
            if self.find():
                raise InvalidInputError(_("Another import is open. Finish or close it first."))
            self._work = BackgroundImport(acting(), chosen_plan())


def routes() -> Blueprint:
    importing, latest = Blueprint("people", __name__, url_prefix="/staff/import"), _Latest()

    def once_settled() -> ResponseReturnValue:
        if work := latest.find():
            work.wait(_MOMENT)
        return redirect(url_for(".choose"), 303)

    @importing.get("")
    @requires(Role.ADMIN)
    def choose() -> str:
        if not (work := latest.find()):
            return render_template("imports/choose.html")
        stage, tally = work.stage, work.tally  # in this order, so that a finished stage has a whole tally
        page = page_of(lambda most, skipping: tally.remarks[skipping : skipping + most])
        return render_template("imports/report.html", work=work, stage=stage, tally=tally, page=page)

    @importing.post("")
    @requires(Role.ADMIN)
    @bulk_uploads
    def preview() -> ResponseReturnValue:
        with problems.shown():
            latest.begin()
            return once_settled()
        return choose()

    @importing.post("/go-ahead")
    @requires(Role.ADMIN)
    def go_ahead() -> ResponseReturnValue:
        with problems.shown():
            work = latest.get()
            if request.form["preview"] != work.key:
                raise InvalidInputError(_("That preview has been replaced by this one."))
            work.go_ahead(acting(), request.form.get("consent", type=Means))
        return once_settled()

    @importing.post("/stop")
    @requires(Role.ADMIN)
    def stop() -> ResponseReturnValue:
        latest.get().stop()
        return once_settled()

    @importing.post("/close")
    @requires(Role.ADMIN)
    def close() -> ResponseReturnValue:
        if work := latest.find():
            work.dismiss()
        return once_settled()

    @importing.post("/problems")
    @requires(Role.ADMIN)
    def export() -> ResponseReturnValue:
        return files.hand_out("import-problems.xlsx", export_problems(acting(), latest.get().tally))

    return importing
