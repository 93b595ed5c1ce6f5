"""Check a stack, from scanned files or sheet by sheet, and pass what is in order."""

from pathlib import Path

from flask import Blueprint, Response, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from natsort import natsorted, ns
from werkzeug.exceptions import NotFound

from sigedge.counter import service
from sigedge.counter.figures import AmbiguousAmountError
from sigedge.counter.stacks import Scan, SlipStack
from sigedge.errors import StaleError
from sigedge.language import _
from sigedge.spreadsheets.formats import File
from sigedge.tasks import Runner
from sigedge_web import camera, files, problems
from sigedge_web.access import bulk_uploads, scratch, shown, signed_in
from sigedge_web.counter import fields
from sigedge_web.paging import page_of
from sigedge_web.state import case_base

_PAGES_SHOWN = 10


def routes() -> Blueprint:
    stacks = Blueprint("stacks", __name__, url_prefix="/batches")
    runner: Runner[None] = Runner()

    @stacks.get("")
    def form() -> str:
        recent = service.recent_stacks(case_base())
        return render_template(
            "counter/stacks.html",
            layouts=fields.layouts(),
            recent=recent,
            task=runner.task,
            being_fed=list(_being_fed().values()),
        )

    @stacks.post("")
    @bulk_uploads
    def begin() -> ResponseReturnValue:
        with problems.as_notice():
            begun = _begun()
            scans = [] if "feed" in request.form else _scans()
            if scans and not begun.is_just_out(scans):
                return start(begun, scans)
            if scans:
                runner.start(
                    begun.key, case_base(), lambda _base, progress: begun.feed_scans(scans, progress)
                )
            _being_fed()[begun.key] = begun
            return redirect(url_for(".stack" if scans else ".feed", key=begun.key), 303)
        return form()

    @stacks.get("/<key>/feed")
    def feed(key: str) -> ResponseReturnValue:
        if not (fed := _being_fed().get(key)):
            return redirect(url_for(".form"), 303)
        latest_first = fed.pages[::-1]
        before = next((each.key for each in latest_first if each.key == request.args.get("before")), None)
        page = page_of(lambda most, skipping: latest_first[skipping : skipping + most], _PAGES_SHOWN)
        return render_template("counter/feed.html", stack=fed, before=before, page=page)

    @stacks.post("/<key>/feed")
    def take_page(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.feed_page(case_base(), _fed(key), camera.pictures()[0], request.form.get("before"))
        return redirect(url_for(".feed", key=key), 303)

    @stacks.get("/<key>/feed/<page>.jpg")
    def fed_picture(key: str, page: str) -> Response:
        return Response(_fed(key).paper_of(page), mimetype="image/jpeg")

    @stacks.post("/<key>/feed/removal")
    def remove_page(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            _fed(key).remove(request.form["page"])
            flash(_("The page is removed, and those after it have moved up."), "done")
        return redirect(url_for(".feed", key=key), 303)

    @stacks.post("/<key>/discard")
    def discard(key: str) -> ResponseReturnValue:
        _being_fed().pop(key, None)
        return redirect(url_for(".form"), 303)

    @stacks.post("/<key>/finish")
    def finish(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.require_fed(fed := _fed(key), shown())
            return start(fed, [])
        return redirect(url_for(".feed", key=key), 303)

    @stacks.get("/<key>")
    def stack(key: str) -> str:
        fed = _being_fed().get(key)
        if (task := runner.task) and task.name == key and (task.is_running or task.error or fed):
            return render_template("counter/stack.html", task=task, fed=fed)
        if not (checked := service.checked_stack(case_base(), key)).slips:
            raise NotFound
        return render_template("counter/stack.html", stack=checked)

    @stacks.post("/<key>/pass")
    def pass_ready(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            passed = service.pass_stack(case_base(), signed_in(), key, shown())
            flash(_("Slips passed: %(count)d.", count=passed), "done")
        return redirect(url_for(".stack", key=key), 303)

    def start(begun: SlipStack, scans: list[Scan]) -> ResponseReturnValue:
        by = signed_in()
        runner.start(
            begun.key,
            case_base(),
            lambda base, progress: service.check_stack(base, by, begun, scans, progress),
        )
        _being_fed().pop(begun.key, None)
        return redirect(url_for(".stack", key=begun.key), 303)

    return stacks


def _being_fed() -> dict[str, SlipStack]:
    stacks: dict[str, SlipStack] = scratch().setdefault("counter.feeding", {})
    return stacks


def _fed(key: str) -> SlipStack:
    if fed := _being_fed().get(key):
        return fed
    raise StaleError(_("That stack is no longer being fed."))


def _begun() -> SlipStack:
    listing, g.asks_decimal = files.one_chosen("list"), "decimal" in request.form
    try:
        file = File(listing.name, listing.read())
        return service.begin_stack(file, fields.decimal_mark(), fields.layout(), "backs" in request.form)
    except AmbiguousAmountError:
        g.asks_decimal = True
        raise


def _scans() -> list[Scan]:
    """An upload is read now, because it goes with its request."""
    chosen = natsorted(files.chosen("scan"), key=lambda each: each.name, alg=ns.IGNORECASE)
    return [(each.name, each.source if isinstance(each.source, Path) else each.read()) for each in chosen]
