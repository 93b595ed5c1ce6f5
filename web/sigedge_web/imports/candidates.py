"""Import a candidate list: choose the file, see what would change, and confirm."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import InvalidInputError
from sigedge.imports import candidates as importing
from sigedge.imports.candidate_lists import Given, read_lists
from sigedge.imports.candidates import Others
from sigedge.language import _, ngettext
from sigedge.roles import Role
from sigedge.spreadsheets.dates import DateOrder
from sigedge.spreadsheets.tables import File
from sigedge_web import files, problems
from sigedge_web.access import acting, requires, scratch, signed_in

_FILE, _LISTS = "exams.file", "exams.lists"


def add_routes(exams: Blueprint) -> None:
    @exams.get("/import")
    @requires(Role.SUPERVISOR)
    def choose() -> str:
        scratch().pop(_FILE, None)
        return render_template("imports/candidates.html")

    @exams.post("/import")
    @requires(Role.SUPERVISOR)
    def read_list() -> ResponseReturnValue:
        with problems.shown():
            if files.chosen("list") or _FILE not in scratch():  # a refused file need not be chosen again
                chosen = files.one_chosen("list")
                scratch()[_FILE] = File(chosen.name, chosen.read())
            scratch()[_LISTS] = read_lists(scratch()[_FILE], _given())
            return redirect(url_for(".preview"), 303)
        return render_template("imports/candidates.html", refused=scratch().get(_FILE))

    @exams.get("/import/preview")
    @requires(Role.SUPERVISOR)
    def preview() -> ResponseReturnValue:
        if _LISTS not in scratch():
            return redirect(url_for(".choose"), 303)
        with acting().reading() as db:
            return render_template(
                "imports/candidates_preview.html", plan=importing.plan(db, scratch()[_LISTS])
            )

    @exams.post("/import/preview")
    @requires(Role.SUPERVISOR)
    def confirm() -> ResponseReturnValue:
        with problems.shown():
            if _LISTS not in scratch():
                raise InvalidInputError(_("Choose the file again."))
            others = next((each for each in Others if each == request.form.get("others")), None)
            count = len(importing.carry_out(acting(), scratch()[_LISTS], signed_in(), others).revisions)
            del scratch()[_LISTS]
            scratch().pop(_FILE, None)
            flash(
                ngettext("%(num)d sitting is up to date.", "%(num)d sittings are up to date.", count), "done"
            )
            return redirect(url_for("exams.listing"), 303)
        return redirect(url_for(".preview"), 303)


def _given() -> Given:
    paper, room, date, time = (
        request.form.get(name, "").strip() for name in ("paper", "room", "date", "time")
    )
    return Given(
        paper, room, date, time, next((each for each in DateOrder if each == request.form.get("dates")), None)
    )
