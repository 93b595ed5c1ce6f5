"""The paper route: print attendance sheets, and read them back from the camera, a scanner or files."""

from dataclasses import replace
from functools import partial

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import InvalidInputError
from sigedge.exams import printing, sittings
from sigedge.exams.missing import missing
from sigedge.exams.own_sheets import OwnSheet, RowOrder
from sigedge.exams.stack import Stack
from sigedge.forms.attendance import SheetLayout
from sigedge.language import _
from sigedge.spreadsheets.tables import File
from sigedge_web import camera, files, problems
from sigedge_web.access import acting, bulk_uploads, scratch, signed_in
from sigedge_web.exams.closing import name_for
from sigedge_web.exams.feeding import Feed, Scan


def add_routes(exams: Blueprint) -> None:
    @exams.get("/<key>/sheets")
    def sheets(key: str) -> str:
        return _page("exams/sheets.html", key)

    @exams.post("/<key>/sheets.pdf")
    def print_sheets(key: str) -> ResponseReturnValue:
        with problems.shown():
            layout = SheetLayout.COMPACT if "compact" in request.form else SheetLayout.TWO_BOXES
            return files.hand_out(
                name_for(key, "Sheets", ".pdf"), printing.print_sheets(acting(), key, layout)
            )
        return sheets(key)

    @exams.post("/<key>/own-sheet")
    def describe_own_sheet(key: str) -> ResponseReturnValue:
        with problems.shown():
            own = _own_sheet()
            Stack(acting(), key, signed_in(), own)  # refuses an order that does not fit the list
            scratch()[f"exams.own.{key}"] = own
            return redirect(url_for(".reading", key=key), 303)
        return sheets(key)

    @exams.get("/<key>/reading")
    def reading(key: str) -> str:
        return _page("exams/reading.html", key)

    @exams.post("/<key>/reading")
    @bulk_uploads
    def read_sheets(key: str) -> ResponseReturnValue:
        with problems.shown():
            own = scratch().get(f"exams.own.{key}")
            open_stack = partial(Stack, sitting_key=key, by=signed_in(), own=own)
            scans: list[Scan] = [(file.name, file.read()) for file in files.chosen("picture")]
            _feed(key).add(acting(), open_stack, scans or [("", picture) for picture in camera.pictures()])
            scratch()[f"exams.own.{key}"] = own and replace(own, first_id=None)  # it was for this page alone
        return redirect(url_for(".reading", key=key), 303)


def _page(template: str, key: str) -> str:
    with acting().reading() as db:
        sitting = sittings.get(db, key)
        gap = missing(db, sitting.key)
    return render_template(
        template, sitting=sitting, gap=gap, feed=_feed(key), own=scratch().get(f"exams.own.{key}")
    )


def _feed(key: str) -> Feed:
    feed: Feed = scratch().setdefault(f"exams.feed.{key}", Feed())
    return feed


def _own_sheet() -> OwnSheet:
    order: RowOrder | File | None = next(
        (each for each in RowOrder if each == request.form.get("order")), None
    )
    if order is None:
        chosen = files.one_chosen("rows")
        order = File(chosen.name, chosen.read())
    column, heading_rows = (request.form.get(name, type=int) for name in ("column", "heading_rows"))
    if column is None or heading_rows is None:
        raise InvalidInputError(_("Give the column and the heading rows as numbers."))
    return OwnSheet(column, order, heading_rows, request.form.get("first", "").strip() or None)
