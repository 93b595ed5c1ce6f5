"""Close a sitting, and hand out its register and its evidence."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from sigedge.exams import corrections, register, reports, sittings
from sigedge.exams.evidence import evidence_pdf
from sigedge.exams.missing import missing
from sigedge.language import _
from sigedge.roles import Role
from sigedge_web import files, problems
from sigedge_web.access import acting, requires, signed_in

_REGISTERS = {"pdf": reports.register_pdf, "xlsx": reports.register_workbook}


def add_routes(exams: Blueprint) -> None:
    @exams.get("/<key>/closing")
    def closing(key: str) -> str:
        with acting().reading() as db:
            found = register.of(db, key)
            gap = missing(db, found.sitting.key)
        return render_template("exams/closing.html", sitting=found.sitting, register=found, gap=gap)

    @exams.post("/<key>/close")
    def close(key: str) -> ResponseReturnValue:
        with problems.shown():
            corrections.close(acting(), key, signed_in())
        return _back(key)

    @exams.post("/<key>/reopen")
    @requires(Role.SUPERVISOR)
    def reopen(key: str) -> ResponseReturnValue:
        with problems.shown():
            corrections.reopen(acting(), key, signed_in())
            flash(_("The sitting is open again."), "done")
        return _back(key)

    @exams.post("/<key>/register.<any(pdf, xlsx):form>")
    def hand_out_register(key: str, form: str) -> ResponseReturnValue:
        with problems.shown():
            return files.hand_out(name_for(key, "Register", f".{form}"), _REGISTERS[form](acting(), key))
        return _back(key)

    @exams.post("/<key>/evidence.pdf")
    @requires(Role.SUPERVISOR)
    def hand_out_evidence(key: str) -> ResponseReturnValue:
        with problems.shown():
            content = evidence_pdf(acting(), key, signed_in())
            return files.hand_out(name_for(key, "Evidence", ".pdf"), content, holds_specimens=True)
        return _back(key)


def name_for(key: str, what: str, ending: str) -> str:
    with acting().reading() as db:
        return reports.file_name(sittings.get(db, key), what, ending)


def _back(key: str) -> ResponseReturnValue:
    return redirect(url_for(".closing", key=key), 303)
