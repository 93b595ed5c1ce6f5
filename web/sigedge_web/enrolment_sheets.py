"""Enrolment sheets in bulk: print them, feed the signed ones, preview, enrol and undo.

One stack is open at a time. It outlasts a sign-in, and colleagues can go on with it.
"""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import InvalidInputError, StorageError
from sigedge.confirming import Shown, fingerprint, require_unchanged
from sigedge.exams import service as exams
from sigedge.imaging.decoding import ImageSource
from sigedge.language import N_, _
from sigedge.people import service
from sigedge.people.sheet_stacks import EnrolmentStack
from sigedge.people.wording import PeopleFilter
from sigedge.roles import Permission
from sigedge.spreadsheets.formats import SUFFIXES
from sigedge.tasks import Runner, Task, Work
from sigedge.text import LONGEST_ID
from sigedge_web import camera, files, problems, rosters
from sigedge_web.access import Quotation, bulk_uploads, requires, scratch, shown, signed_in
from sigedge_web.imports import KEPT_SECONDS
from sigedge_web.language import sentence
from sigedge_web.paging import Page, page_of
from sigedge_web.people import given_consent, searches, translated_means
from sigedge_web.state import case_base

MOST_IN_A_FILE = 100  # a request makes it, and a Pi takes its time
_MOST_LISTS = 4
_MOST_WARNINGS = 5


class _OpenStack:
    def __init__(self) -> None:
        self.stack: EnrolmentStack | None = None
        self.was_erased = False  # the last one was closed because of an erasure
        self._tasks: list[Task[None]] = []
        self._runner, self._lock, self._used = Runner[None](), threading.RLock(), 0.0

    @property
    def running(self) -> Task[None] | None:
        return next((task for task in self._tasks if task.is_running), None)

    @property
    def failed(self) -> Task[None] | None:
        return next((task for task in self._tasks if task.error), None)

    @contextmanager
    def to_feed(self) -> Iterator[EnrolmentStack]:
        with self._lock:
            self.stack, self.was_erased = self.stack or service.begin_stack(case_base(), signed_in()), False
            self.stack.require_room()
            yield self.stack

    @contextmanager
    def as_shown(self) -> Iterator[EnrolmentStack]:
        with self._lock:
            if not self.stack:
                raise InvalidInputError(_("That stack of sheets is closed, so nothing was done."))
            if self.running:
                raise InvalidInputError(_("Other work is still running. Wait until it has finished."))
            require_unchanged(shown(), self.stack.shown)
            yield self.stack

    def start(self, work: Work[None]) -> None:
        """More may be fed while the first are still being read."""
        self._tasks, self._used = [task for task in self._tasks if task.is_running], time.monotonic()
        self._tasks.append(self._runner.start("Enrolment sheets", case_base(), work, queue=True))

    def stop(self) -> None:
        for task in self._tasks:
            task.stop()

    def close(self) -> None:
        self.stop()
        self.stack, self._tasks = None, []

    def forget_if_due(self) -> None:
        """After an idle hour, or as soon as anybody is erased, since it may hold their signatures."""
        if self.stack and self._lock.acquire(blocking=False):
            try:
                self._used = time.monotonic() if self.running else self._used
                self.was_erased = bool(self.stack and service.outlives_an_erasure(case_base(), self.stack))
                if self.was_erased or time.monotonic() - self._used >= KEPT_SECONDS:
                    self.close()
            finally:
                self._lock.release()


def routes() -> Blueprint:
    sheets = Blueprint("enrolment_sheets", __name__, url_prefix="/staff/enrol/sheets")
    _printing(sheets)
    _reading(sheets)
    return sheets


def _printing(sheets: Blueprint) -> None:
    @sheets.get("")
    def choose() -> str:
        return render_template("enrolment_sheets/choose.html", endings=",".join(SUFFIXES))

    @sheets.post("")
    def take_list() -> ResponseReturnValue:
        with problems.as_notice():
            if isinstance(chosen := rosters.chosen(), rosters.OpenQuestions):
                return render_template("enrolment_sheets/choose.html", questions=chosen)
            (roster, warnings), lists, token = chosen, _lists(), secrets.token_hex(8)
            lists[token] = Quotation(roster.names)
            for oldest in list(lists)[:-_MOST_LISTS]:
                del lists[oldest]
            for words in warnings[:_MOST_WARNINGS]:
                flash(sentence(words), "doubt")
            return _to("printing", roster=token)
        return choose()

    @sheets.get("/print")
    def printing() -> str:
        names = _chosen_names()
        page = _part_of(names)
        first = (page.number - 1) * MOST_IN_A_FILE + 1
        return render_template(
            "enrolment_sheets/printing.html", page=page, first=first, total=len(names), shown=_shown(page)
        )

    @sheets.post("/print")
    def print_part() -> ResponseReturnValue:
        with problems.as_notice():
            page = _part_of(_chosen_names())
            require_unchanged(shown(), _shown(page))
            return files.handed_out(
                service.print_sheets(case_base(), signed_in(), dict(page.rows), files.destination())
            )
        return printing()


def _reading(sheets: Blueprint) -> None:
    opened = _OpenStack()

    @sheets.before_app_request
    def forget_if_due() -> None:
        with suppress(StorageError):
            opened.forget_if_due()

    @sheets.get("/feed")
    @requires(Permission.ENROL_FROM_SHEETS)
    def feed() -> ResponseReturnValue:
        if opened.stack and not opened.stack.is_being_fed:
            return _to("preview")
        return render_template("enrolment_sheets/feed.html", opened=opened, longest_id=LONGEST_ID)

    @sheets.post("/feed")
    @bulk_uploads
    @requires(Permission.ENROL_FROM_SHEETS)
    def take_scans() -> ResponseReturnValue:
        by, person_id = signed_in(), request.form.get("person_id", "").strip()
        with problems.as_notice():
            scans: list[tuple[str, ImageSource]] = [
                (each.name, each.read()) for each in files.chosen("picture")
            ]
            scans = scans or [("", picture) for picture in camera.pictures()]
            with opened.to_feed() as stack:
                opened.start(lambda base, each: service.feed_stack(base, by, stack, scans, person_id, each))
        return _to("feed")

    @sheets.get("/preview")
    @requires(Permission.ENROL_FROM_SHEETS)
    def preview() -> ResponseReturnValue:
        running = opened.running  # first, so that work that has ended shows whole
        if not (stack := opened.stack):
            return _to("feed")
        worst_first = sorted(stack.sheets, key=lambda sheet: (not sheet.error, not sheet.warnings))
        return render_template(
            "enrolment_sheets/preview.html",
            stack=stack,
            running=running,
            failed=opened.failed,
            page=page_of(lambda most, skipping: worst_first[skipping:][:most]),
            means=translated_means(),
        )

    @sheets.post("/removal")
    @requires(Permission.ENROL_FROM_SHEETS)
    def remove() -> ResponseReturnValue:
        with problems.as_notice(), opened.as_shown() as stack:
            service.remove_sheet(signed_in(), stack, request.form["sheet"])
        return _to("preview")

    @sheets.post("/save")
    @requires(Permission.ENROL_FROM_SHEETS)
    def save() -> ResponseReturnValue:
        with problems.as_notice(), opened.as_shown() as stack:
            by, consent, seen = signed_in(), given_consent(), shown()
            opened.start(lambda base, progress: service.save_stack(base, by, stack, consent, seen, progress))
        return _to("preview")

    @sheets.post("/undo")
    @requires(Permission.CHANGE_SPECIMENS)
    def undo() -> ResponseReturnValue:
        with problems.as_notice(), opened.as_shown() as stack:
            by, seen = signed_in(), shown()
            opened.start(lambda base, progress: service.undo_stack(base, by, stack, seen, progress))
        return _to("preview")

    @sheets.post("/stop")
    @requires(Permission.ENROL_FROM_SHEETS)
    def stop() -> ResponseReturnValue:
        opened.stop()
        return _to("preview")

    @sheets.post("/close")
    @requires(Permission.ENROL_FROM_SHEETS)
    def close() -> ResponseReturnValue:
        with problems.as_notice(), opened.as_shown():
            opened.close()
            return _to("choose")
        return _to("preview")


def _lists() -> dict[str, Quotation]:
    lists: dict[str, Quotation] = scratch().setdefault("lists to print", {})
    return lists


def _chosen_names() -> dict[str, str | None]:
    """A sitting's unready candidates, a list, or a search. The address names nobody."""
    if sitting := request.args.get("sitting"):
        return exams.readiness(case_base(), sitting).needing_sheets
    if listed := _lists().get(request.args.get("roster", "")):
        return dict(listed.content)
    if "roster" in request.args or (token := request.args.get("words", "")) not in ("", *searches()):
        raise InvalidInputError(_("That list is closed. Choose it again."))
    only = request.args.get("only", type=PeopleFilter)
    return service.names_found(case_base(), searches().get(token, ""), only)


def _part_of(names: dict[str, str | None]) -> Page[tuple[str, str | None]]:
    return page_of(lambda most, skipping: list(names.items())[skipping:][:most], MOST_IN_A_FILE)


def _shown(page: Page[tuple[str, str | None]]) -> Shown:
    return {N_("list of people"): fingerprint(list(page.rows))}


def _to(page: str, roster: str | None = None) -> ResponseReturnValue:
    return redirect(url_for(f".{page}", roster=roster), 303)
