"""The paper route: print attendance sheets, and read them back from the camera, a scanner or files."""

import secrets
from dataclasses import dataclass, field, replace

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import IntegerField, RadioField, StringField
from wtforms.validators import InputRequired

from sigedge import CaseBase, SigedgeError
from sigedge.errors import StaleError
from sigedge.exams import service
from sigedge.exams.own_sheets import OwnSheet, RowOrder
from sigedge.exams.scanning import AttendancePage, PageDraft
from sigedge.forms.attendance import SheetLayout
from sigedge.imaging.decoding import ImageSource
from sigedge.language import N_, _
from sigedge.progress import Progress
from sigedge.spreadsheets.formats import File
from sigedge.tasks import Runner, Task
from sigedge_web import camera, files, problems
from sigedge_web.access import bulk_uploads, scratch, shown, signed_in
from sigedge_web.forms import PageForm, stripped, translated
from sigedge_web.state import case_base

_ORDERS = {"seat": N_("Seat"), "id": N_("ID"), "name": N_("Name"), "file": N_("A spreadsheet")}


class OwnSheetForm(PageForm):
    column = IntegerField(
        N_("Signed column"),
        [InputRequired()],
        description=N_("Counted from the left."),
        render_kw={"min": 1, "required": True},
    )
    heading_rows = IntegerField(
        N_("Heading rows"),
        [InputRequired()],
        default=1,
        description=N_("At the top of each page's table."),
        render_kw={"min": 0, "required": True},
    )
    order = RadioField(N_("The rows are in order of"), choices=lambda: translated(_ORDERS), default="seat")
    first = StringField(
        N_("ID on the first row"),
        filters=[stripped],
        description=N_("Only for one page that could not be placed by its signatures. Hold it upright."),
    )


@dataclass
class AttendanceFeed:
    """The pages that one member of staff has had read for one sitting, with their files' names."""

    pages: list[tuple[str, AttendancePage]] = field(default_factory=list)
    drafts: dict[str, tuple[str, PageDraft]] = field(default_factory=dict)  # of a site's own sheet, by key
    tasks: list[Task[None]] = field(default_factory=list)
    earlier: int = 0  # pages that had been read when staff last sent scans to an idle reader

    @property
    def refusals(self) -> list[tuple[str, AttendancePage]]:
        """Among the latest scans."""
        return [(name, page) for name, page in self.pages[self.earlier :] if page.error]

    @property
    def is_busy(self) -> bool:
        return any(task.is_running for task in self.tasks)

    @property
    def errors(self) -> list[SigedgeError]:
        """Each cut the reading of some scans short."""
        return [task.error for task in self.tasks if task.error]

    def forget(self, person_ids: list[str]) -> None:
        """The pages that have any of these."""
        self.pages = [e for e in self.pages if not any(who.person_id in person_ids for who, _ in e[1].rows)]
        self.earlier = len(self.pages)


def add_routes(exams: Blueprint) -> None:
    runner = Runner[None]()

    @exams.get("/<key>/sheets")
    def sheets(key: str) -> str:
        return _page("exams/sheets.html", key, entered=service.entered_pages(case_base(), key))

    @exams.post("/<key>/sheets.pdf")
    def print_sheets(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            layout = SheetLayout.COMPACT if "compact" in request.form else SheetLayout.TWO_BOXES
            return files.handed_out(
                service.print_sheets(case_base(), signed_in(), key, files.destination(), layout)
            )
        return sheets(key)

    @exams.post("/<key>/own-sheet")
    def describe_own_sheet(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            own, token = _described(), secrets.token_hex(8)
            service.sheet_reader(case_base(), signed_in(), key, own)
            scratch()[f"exams.own.{token}"] = own
            return redirect(url_for(".reading", key=key, own=token), 303)
        return sheets(key)

    @exams.get("/<key>/reading")
    def reading(key: str) -> str:
        return _page("exams/reading.html", key)

    @exams.post("/<key>/reading")
    @bulk_uploads
    def read_sheets(key: str) -> ResponseReturnValue:
        """More may be sent while the first are still being read."""
        by, own, feed, token = signed_in(), _own_sheet(), _feed(key), request.args.get("own")
        scans: list[tuple[str, ImageSource]] = []

        def read(base: CaseBase, progress: Progress) -> None:
            reader = service.sheet_reader(base, by, key, own)
            for name, scan in progress(scans, N_("Scans")):
                for page in reader.examine(scan):
                    if isinstance(page, AttendancePage):
                        feed.pages.append((name, page))
                    elif page.preview:
                        feed.drafts[page.key] = name, page
                    else:
                        feed.pages.append((name, reader.enter(page)))

        with problems.as_notice():
            chosen = [(file.name, file.read()) for file in files.chosen("picture")]
            scans += chosen or [("", picture) for picture in camera.pictures()]
            if not feed.is_busy:
                feed.earlier = len(feed.pages)
            feed.tasks = [task for task in feed.tasks if task.is_running]
            feed.tasks.append(runner.start("Reading attendance sheets", case_base(), read, queue=True))
            if own:
                scratch()[f"exams.own.{token}"] = replace(own, first_id=None)  # it was for this page alone
        return redirect(url_for(".reading", key=key, own=token), 303)

    @exams.get("/<key>/drafts/<draft_key>")
    def draft(key: str, draft_key: str) -> ResponseReturnValue:
        if draft_key not in _feed(key).drafts:
            return _onward(key)
        return _page("exams/draft.html", key, draft=_draft(key, draft_key)[1])

    @exams.get("/<key>/drafts/<draft_key>.jpg")
    def draft_picture(key: str, draft_key: str) -> Response:
        preview = _draft(key, draft_key)[1].preview
        return Response(preview.jpeg if preview else b"", mimetype="image/jpeg")

    @exams.post("/<key>/drafts/<draft_key>/save")
    def save_draft(key: str, draft_key: str) -> ResponseReturnValue:
        with problems.as_notice():
            name, page = _draft(key, draft_key)
            _feed(key).pages.append((name, service.sheet_reader(case_base(), signed_in(), key).enter(page)))
            _feed(key).drafts.pop(draft_key, None)
            flash(_("The page is saved."), "done")
        return _onward(key)

    @exams.post("/<key>/drafts/<draft_key>/discard")
    def discard_draft(key: str, draft_key: str) -> ResponseReturnValue:
        _feed(key).drafts.pop(draft_key, None)
        return _onward(key)

    @exams.post("/<key>/pages/<page_key>/take-back")
    def take_back_page(key: str, page_key: str) -> ResponseReturnValue:
        with problems.as_notice():
            reason = request.form.get("reason", "")
            page = service.take_back_page(case_base(), signed_in(), key, page_key, reason, shown())
            _feed(key).forget([line.candidate.person_id for line in page.lines])
            flash(_("The page is undone. You can scan it again."), "done")
            return redirect(url_for(".sheets", key=key), 303)
        return sheets(key)


def _onward(key: str) -> ResponseReturnValue:
    """To the next page that waits to be saved, or else back to the camera."""
    own, waiting = request.args.get("own"), next(iter(_feed(key).drafts), None)
    return redirect(url_for(".draft" if waiting else ".reading", key=key, draft_key=waiting, own=own), 303)


def _draft(key: str, draft_key: str) -> tuple[str, PageDraft]:
    if found := _feed(key).drafts.get(draft_key):
        return found
    raise StaleError(_("That page has been saved or discarded."))


def _page(template: str, key: str, **more: object) -> str:
    sitting, missing = service.get_sitting(case_base(), key), service.missing_sheets(case_base(), key)
    own = _own_sheet()
    form = OwnSheetForm(column=own.column, heading_rows=own.heading_rows) if own else OwnSheetForm()
    return render_template(
        template, sitting=sitting, missing=missing, feed=_feed(key), own=own, form=form, **more
    )


def _feed(key: str) -> AttendanceFeed:
    feed: AttendanceFeed = scratch().setdefault(f"exams.feed.{key}", AttendanceFeed())
    return feed


def _own_sheet() -> OwnSheet | None:
    """As it was described in this tab."""
    return scratch().get(f"exams.own.{request.args.get('own')}")


def _described() -> OwnSheet:
    form = OwnSheetForm.read(request.form)
    order: RowOrder | File
    if form.order.data in list(RowOrder):
        order = RowOrder(form.order.data)
    else:
        chosen = files.one_chosen("rows")
        order = File(chosen.name, chosen.read())
    return OwnSheet(form.column.data, order, form.heading_rows.data, form.first.data or None)
