"""Import mandates: choose a file, see what it would change, and then take it in."""

from typing import NamedTuple

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import CaseBase
from sigedge.counter.figures import AmbiguousAmountError, DecimalMark
from sigedge.imports.mandate_file import read_mandates
from sigedge.imports.mandates import Imported, import_mandates
from sigedge.progress import Progress
from sigedge.roles import Role
from sigedge.spreadsheets.dates import AmbiguousDateError, DateOrder
from sigedge.spreadsheets.tables import File
from sigedge.store import log
from sigedge.tasks import Runner
from sigedge_web import files, problems
from sigedge_web.access import acting, requires, scratch, signed_in

_CHOICE = "counter.mandates"
_QUESTIONS: dict[type, str] = {AmbiguousDateError: "order", AmbiguousAmountError: "decimal"}


class _Choice(NamedTuple):
    key: str  # so that only the file whose preview is on the screen can be imported
    file: File
    order: DateOrder | None = None
    mark: DecimalMark | None = None


def add_to(accounts: Blueprint) -> None:
    runner: Runner[Imported] = Runner()

    @accounts.get("/import")
    @requires(Role.SUPERVISOR)
    def choose() -> str:
        return render_template("imports/mandates.html", task=runner.task)

    @accounts.post("/import")
    @requires(Role.SUPERVISOR)
    def preview() -> ResponseReturnValue:
        with problems.shown():
            chosen = files.one_chosen("file")
            return _start(runner, _Choice(log.new_key(), File(chosen.name, chosen.read())), dry_run=True)
        return choose()

    @accounts.get("/import/outcome")
    @requires(Role.SUPERVISOR)
    def imported() -> ResponseReturnValue:
        if not (task := runner.task):
            return redirect(url_for(".choose"), 303)
        return render_template(
            "imports/mandates_preview.html", task=task, question=_QUESTIONS.get(type(task.error))
        )

    @accounts.post("/import/outcome")
    @requires(Role.SUPERVISOR)
    def go_on() -> ResponseReturnValue:
        """From the answer to a question, to a preview; and from a preview, to the import."""
        choice = scratch().get(_CHOICE)
        if not choice or choice.key != request.form["choice"]:
            return redirect(url_for(".choose"), 303)
        if (order := request.form.get("order", "")) in list(DateOrder):
            return _start(runner, choice._replace(order=DateOrder(order)), dry_run=True)
        if mark := next((each for each in DecimalMark if each == request.form.get("decimal")), None):
            return _start(runner, choice._replace(mark=mark), dry_run=True)
        return _start(runner, choice, dry_run="importing" not in request.form)


def _start(runner: Runner[Imported], choice: _Choice, *, dry_run: bool) -> ResponseReturnValue:
    by = signed_in()

    def work(base: CaseBase, progress: Progress) -> Imported:
        file = read_mandates(choice.file, choice.order, choice.mark)
        return import_mandates(base, file, by, dry_run=dry_run, progress=progress)

    runner.start(choice.key, acting(), work)
    scratch()[_CHOICE] = choice if dry_run else None
    return redirect(url_for(".imported"), 303)
