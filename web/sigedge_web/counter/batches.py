"""Check a stack, from scanned files or sheet by sheet, and clear what is in order."""

from pathlib import Path

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge import CaseBase
from sigedge.counter.amounts import AmbiguousAmountError
from sigedge.counter.batch import Batch, Scan, as_numbered, files_of
from sigedge.counter.batch_list import read_list
from sigedge.counter.ledger import Ledger
from sigedge.counter.slips import Entry
from sigedge.counter.teller import Teller
from sigedge.language import _
from sigedge.progress import Progress
from sigedge.spreadsheets.tables import File
from sigedge.tasks import Runner
from sigedge_web import camera, files, problems
from sigedge_web.access import acting, bulk_uploads, scratch, signed_in
from sigedge_web.counter import typed

_FEEDING = "counter.feeding"


def routes() -> Blueprint:
    batches = Blueprint("batches", __name__, url_prefix="/batches")
    runner: Runner[None] = Runner()

    @batches.get("")
    def form() -> str:
        recent = Ledger(acting()).recent_batches()
        return render_template("counter/stack.html", layouts=typed.layouts(), recent=recent, task=runner.task)

    @batches.post("")
    @bulk_uploads
    def begin() -> ResponseReturnValue:
        with problems.shown():
            stack = Batch(_entries(), typed.layout(), has_backs="backs" in request.form)
            if scans := _scans():
                return _start(runner, stack, scans)
            scratch()[_FEEDING] = stack
            return redirect(url_for(".feed"), 303)
        return form()

    @batches.route("/feed", methods=["GET", "POST"])
    def feed() -> ResponseReturnValue:
        if not (stack := scratch().get(_FEEDING)):
            return redirect(url_for(".form"), 303)
        if request.method == "GET":
            return render_template("counter/feed.html", stack=stack)
        with problems.shown():
            stack.add(acting(), camera.pictures()[0])
        return redirect(url_for(".feed"), 303)

    @batches.post("/finish")
    def finish() -> ResponseReturnValue:
        with problems.shown():
            if stack := scratch().get(_FEEDING):
                stack.require_pages(stack.pages_added)
                return _start(runner, stack, [])
        return redirect(url_for(".feed"), 303)

    @batches.get("/<key>")
    def batch(key: str) -> str:
        if (task := runner.task) and task.name == key and (task.is_running or task.error):
            return render_template("counter/batch.html", task=task)
        if not (slips := Ledger(acting()).in_batch(key)):
            raise NotFound
        return render_template("counter/batch.html", key=key, slips=slips)

    @batches.post("/<key>/pass")
    def pass_clear(key: str) -> ResponseReturnValue:
        passed = Teller(acting(), signed_in()).pass_clear(request.form.get("slips", "").split())
        flash(_("Slips passed: %(count)d.", count=passed), "done")
        return redirect(url_for(".batch", key=key), 303)

    return batches


def _entries() -> list[Entry]:
    listing, g.asks_decimal = files.one_chosen("list"), "decimal" in request.form
    try:
        return read_list(File(listing.name, listing.read()), typed.decimal_mark())
    except AmbiguousAmountError:
        g.asks_decimal = True
        raise


def _scans() -> list[Scan]:
    """An upload is read now, because it goes with its request."""
    scans: list[Scan] = []
    for chosen in sorted(files.chosen("scan"), key=lambda chosen: as_numbered(chosen.name)):
        if isinstance(chosen.source, Path):
            scans += [(file.name, file) for file in files_of(chosen.source)]
        else:
            scans.append((chosen.name, chosen.read()))
    return scans


def _start(runner: Runner[None], stack: Batch, scans: list[Scan]) -> ResponseReturnValue:
    by = signed_in()

    def work(base: CaseBase, progress: Progress) -> None:
        if scans:
            stack.add_scans(base, scans, progress)
        stack.record(base, by, progress)

    runner.start(stack.key, acting(), work)
    scratch().pop(_FEEDING, None)
    return redirect(url_for(".batch", key=stack.key), 303)
