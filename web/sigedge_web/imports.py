"""The imports: choose, preview, go ahead. One of each is open, and colleagues can follow it."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import CaseBase, InvalidInputError, SigedgeError, StorageError
from sigedge.confirming import Shown, fingerprint, require_unchanged
from sigedge.imports import service
from sigedge.imports.candidates import CandidateImport
from sigedge.imports.mandates import MandateImport
from sigedge.imports.people import PeopleImport
from sigedge.imports.plans import Import
from sigedge.jobs import Job
from sigedge.language import N_, _
from sigedge.people.consent import Means
from sigedge.progress import Progress
from sigedge.roles import Permission
from sigedge.spreadsheets.formats import SUFFIXES, File
from sigedge.tasks import Runner, Task
from sigedge_web import files, problems
from sigedge_web.access import bulk_uploads, only_for, requires, shown, signed_in
from sigedge_web.paging import Page, page_of
from sigedge_web.state import case_base

KEPT_SECONDS = 3600  # how long a preview or a report, with its names, waits in memory for somebody
_FIRST_ROWS = 10


@dataclass
class _Step:
    """A preview of an import, or the import itself."""

    work: Import
    is_import: bool
    task: Task[None] = field(init=False)
    fault: SigedgeError | None = None  # it may hold names, so the runner's task does not keep it
    key: str = field(default_factory=lambda: secrets.token_hex(8))
    ended: float = float("inf")

    @property
    def shown(self) -> Shown:
        return {N_("file"): self.work.name, N_("preview"): fingerprint(self.key)}


class OpenImport:
    def __init__(self) -> None:
        self.step: _Step | None = None
        self.was_erased = False  # the last one was closed because of an erasure
        self._runner, self._lock = Runner[None](), threading.RLock()

    def find(self) -> _Step | None:
        self.forget_if_due(wait=True)
        return self.step

    @contextmanager
    def as_shown(self) -> Iterator[_Step]:
        """The step that the form's page showed, which nobody replaces meanwhile."""
        with self._lock:
            if not (step := self.find()):
                raise InvalidInputError(_("That import is closed, so nothing was done."))
            require_unchanged(shown(), step.shown)
            yield step

    def preview(self, work: Import, answers: Mapping[str, str]) -> None:
        def look(base: CaseBase, progress: Progress) -> None:
            service.read(base, by, work, answers)
            service.preview(base, by, work, progress)

        by = signed_in()
        self._start(_Step(work, is_import=False), look)

    def carry_out(self, work: Import) -> None:
        if not (work.is_read and work.is_previewed):
            raise InvalidInputError(_("No preview is waiting."))
        by = signed_in()
        self._start(
            _Step(work, is_import=True), lambda base, progress: service.carry_out(base, by, work, progress)
        )

    def close(self) -> None:
        with self._lock:
            if step := self.step:
                step.task.stop()
                step.task.wait()
                step.work.close()
            self.step = None

    def forget_if_due(self, *, wait: bool = False) -> None:
        """After an hour, or as soon as anybody is erased, since it may hold their name."""
        if self.step and self._lock.acquire(wait):
            try:
                if (step := self.step) and not step.task.is_running:
                    self.was_erased = service.outlives_an_erasure(case_base(), step.work)
                    if self.was_erased or time.monotonic() - step.ended >= KEPT_SECONDS:
                        self.close()
            finally:
                self._lock.release()

    def _start(self, step: _Step, act: Callable[[CaseBase, Progress], object]) -> None:
        def run(base: CaseBase, progress: Progress) -> None:
            try:
                act(base, progress)
            except SigedgeError as error:
                step.fault = error.with_traceback(None)
            finally:
                step.ended = time.monotonic()

        with self._lock:
            if self.step and self.step.task.is_running:
                raise InvalidInputError(_("Another import is open. Wait for it, or stop it."))
            if self.step and self.step.work is not step.work:
                self.close()
            step.task = self._runner.start("import", case_base(), run)
            self.step, self.was_erased = step, False


def routes() -> Blueprint:
    imports = Blueprint("imports", __name__)
    people = flow("people", "/staff/import", Permission.IMPORT_PEOPLE, _chosen_people, ".choose")
    lists = flow(
        "candidates",
        "/staff/sittings/import",
        Permission.IMPORT_CANDIDATES,
        lambda: CandidateImport(_chosen_file("list")),
        "exams.listing",
    )
    mandates = flow(
        "mandates",
        "/staff/counter/accounts/import",
        Permission.IMPORT_MANDATES,
        lambda: MandateImport(_chosen_file("file")),
        "counter.accounts.listing",
    )
    for each in (people, only_for(Job.EXAMS, lists), only_for(Job.COUNTER, mandates)):
        imports.register_blueprint(each)
    return imports


def flow(
    kind: str,
    address: str,
    needed: Permission,
    chosen: Callable[[], Import],
    then: str,
    shared: OpenImport | None = None,
) -> Blueprint:
    """`then` is the page on which what was imported can be seen. Further pages may use `shared`."""
    pages, opened = Blueprint(kind, __name__, url_prefix=address), shared or OpenImport()

    @pages.before_app_request
    def forget_if_due() -> None:
        with suppress(StorageError):
            opened.forget_if_due()

    @pages.get("")
    @requires(needed)
    def choose() -> str:
        step, endings = opened.find(), ",".join(SUFFIXES)
        return render_template(
            "imports/choose.html", kind=kind, step=step, was_erased=opened.was_erased, endings=endings
        )

    @requires(needed)
    def begin() -> ResponseReturnValue:
        if "feed" in request.form and kind == "cards":
            return redirect(url_for(".feed", layout=request.form.get("layout")), 303)
        with problems.as_notice():
            opened.preview(chosen(), {})
            return _to(".follow")
        return choose()

    pages.post("")(bulk_uploads(begin) if needed == Permission.IMPORT_PEOPLE else begin)

    @pages.get("/preview")
    @requires(needed)
    def follow() -> ResponseReturnValue:
        if not (step := opened.find()):
            return _to(".choose")
        is_running = step.task.is_running  # first, so that a step that has ended has a whole report
        tables = {} if is_running else _tables(step.work)
        return render_template(
            "imports/report.html", kind=kind, step=step, is_running=is_running, tables=tables
        )

    @pages.post("/go-ahead")
    @requires(needed)
    def go_ahead() -> ResponseReturnValue:
        """An answer that the preview was not made with brings another preview, and imports nothing."""
        with problems.as_notice(), opened.as_shown() as step:
            work = step.work
            is_corrected = work.is_read and not (work.is_previewed or step.is_import or step.fault)
            if (changed := work.answers.changed_by(request.form)) or "again" in request.form or is_corrected:
                opened.preview(work, {**work.answers.given, **changed})
                if "again" not in request.form:
                    flash(_("Nothing is imported yet. Here is the preview with those answers."), "info")
            else:
                if isinstance(work, PeopleImport) and not step.is_import:
                    work.consent = request.form.get("consent", type=Means)
                opened.carry_out(work)
        return _to(".follow")

    @pages.post("/stop")
    @requires(needed)
    def stop() -> ResponseReturnValue:
        with problems.as_notice(), opened.as_shown() as step:
            step.task.stop()
            step.task.wait(1)
        return _to(".follow")

    @pages.post("/close")
    @requires(needed)
    def close() -> ResponseReturnValue:
        with problems.as_notice(), opened.as_shown() as step:
            if step.is_import and step.task.is_running:
                raise InvalidInputError(_("The import is running."))
            opened.close()
            return _to(then if step.is_import else ".choose")
        return _to(".follow")

    @pages.post("/problems")
    @requires(needed)
    def export() -> ResponseReturnValue:
        with opened.as_shown() as step:
            return files.handed_out(
                service.export_report(case_base(), signed_in(), step.work, files.destination())
            )

    return pages


def _to(endpoint: str) -> ResponseReturnValue:
    return redirect(url_for(endpoint), 303)


def _tables(work: Import) -> dict[str, Page[object]]:
    """The first rows of both, or one of them a page at a time."""
    report = work.report
    lists: dict[str, list[object]] = {
        "problems": [*report.errors, *report.warnings],
        "changes": [*report.changes, *report.newcomers],
    }
    if (only := request.args.get("only", "")) in lists:
        return {only: page_of(lambda most, skipping: lists[only][skipping : skipping + most])}
    return {name: Page(rows[:_FIRST_ROWS], 1, len(rows) > _FIRST_ROWS) for name, rows in lists.items()}


def _chosen_file(field: str) -> File:
    """It is taken into memory, since the import outlasts its request."""
    file = files.one_chosen(field)
    return File(file.name, file.read())


def _chosen_people() -> PeopleImport:
    return PeopleImport(chosen_pictures(), chosen_roster(), is_at_kiosk=True)


def chosen_roster() -> File | None:
    return _chosen_file("roster") if files.chosen("roster") else None


def chosen_pictures() -> Path | File | list[File]:
    pictures: Path | File | list[File]
    match files.chosen("pictures"), files.chosen("folder"):
        case [], inside if inside:
            pictures = [File(file.name, file.read()) for file in inside]
        case [files.Chosen(source=Path() as path)], []:
            pictures = path
        case [archive], []:
            pictures = File(archive.name, archive.read())
        case _:
            raise InvalidInputError(_("Choose one folder, or one zip."))
    return pictures
