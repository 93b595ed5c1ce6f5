"""Import signature cards: the imports' own flow, with feeding, a contact sheet and undoing."""

import threading
import time
from contextlib import suppress

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge import InvalidInputError, StorageError
from sigedge.imports import service
from sigedge.imports.card_stacks import FedCards
from sigedge.imports.cards import CardCorrection, CardImport
from sigedge.imports.intakes import Undoing
from sigedge.language import _
from sigedge.people import service as people
from sigedge.roles import Permission
from sigedge.spreadsheets.formats import SUFFIXES
from sigedge.tasks import Runner
from sigedge.text import LONGEST_ID
from sigedge_web import camera, imports, problems
from sigedge_web.access import requires, shown, signed_in
from sigedge_web.imports import KEPT_SECONDS, OpenImport
from sigedge_web.paging import page_of
from sigedge_web.state import case_base

_ON_A_PAGE = 20


class _Tray:
    """The cards that have been fed so far. They outlast a sign-in, but not an idle hour or an erasure."""

    def __init__(self) -> None:
        self.fed, self._used, self._erasure = FedCards(), 0.0, 0
        self._lock = threading.Lock()

    def feed(self, layout: str) -> None:
        for picture in camera.pictures():
            with self._lock, camera.retaking():
                self._used, self._erasure = time.monotonic(), people.latest_erasure(case_base())
                service.feed_card(case_base(), signed_in(), self.fed, layout, picture)

    def take(self) -> FedCards:
        with self._lock:
            fed, self.fed = self.fed, FedCards()
        return fed

    def forget_if_due(self) -> None:
        if self.fed.files and (
            time.monotonic() - self._used >= KEPT_SECONDS
            or self._erasure != people.latest_erasure(case_base())
        ):
            self.take().close()


def routes() -> Blueprint:
    opened, tray = OpenImport(), _Tray()
    pages = imports.flow(
        "cards", "/staff/import/cards", Permission.IMPORT_PEOPLE, _chosen, ".intakes", opened
    )
    _feeding(pages, opened, tray)
    _contact_sheet(pages, opened)
    _undoing(pages)
    return pages


def _feeding(pages: Blueprint, opened: OpenImport, tray: _Tray) -> None:
    @pages.before_app_request
    def forget_if_due() -> None:
        with suppress(StorageError):
            tray.forget_if_due()

    @pages.get("/feed")
    @requires(Permission.IMPORT_PEOPLE)
    def feed() -> str:
        return render_template(
            "cards/feed.html", count=len(tray.fed.files), layout=_layout(), endings=",".join(SUFFIXES)
        )

    @pages.post("/feed")
    @requires(Permission.IMPORT_PEOPLE)
    def take_card() -> ResponseReturnValue:
        with problems.as_notice():
            if "discard" in request.form:
                tray.take().close()
            elif "preview" not in request.form:
                tray.feed(_layout())
            elif tray.fed.files:
                opened.preview(CardImport(tray.fed, _layout(), imports.chosen_roster(), is_at_kiosk=True), {})
                tray.take()
                return redirect(url_for(".follow"), 303)
            return redirect(url_for(".feed", layout=_layout()), 303)
        return feed()


def _contact_sheet(pages: Blueprint, opened: OpenImport) -> None:
    def previewed(key: str | None = None) -> CardImport | None:
        step = opened.find()
        if not step or step.is_import or step.task.is_running or not isinstance(step.work, CardImport):
            return None
        step.ended = time.monotonic()  # looking through thousands takes more than an hour
        return step.work if key in (None, step.key) else None

    @pages.get("/contact-sheet")
    @requires(Permission.IMPORT_PEOPLE)
    def contact_sheet() -> ResponseReturnValue:
        if not (work := previewed()):
            return redirect(url_for(".follow"), 303)
        page = page_of(lambda most, skipping: work.contacts[skipping : skipping + most], _ON_A_PAGE)
        return render_template(
            "cards/contact_sheet.html",
            step=opened.step,
            work=work,
            page=page,
            pages=-(-len(work.contacts) // _ON_A_PAGE),
            longest_id=LONGEST_ID,
        )

    @pages.post("/contact-sheet")
    @requires(Permission.IMPORT_PEOPLE)
    def correct() -> ResponseReturnValue:
        """Every button of the page keeps its ticks and IDs, and then leads on."""
        with problems.as_notice(), opened.as_shown():
            if work := previewed():
                for number in request.form.getlist("card", int):
                    service.correct_card(signed_in(), work, number, _correction(number))
                if page := request.form.get("page", type=int):
                    return redirect(url_for(".contact_sheet", page=page), 303)
                if not work.is_previewed:
                    opened.preview(work, work.answers.given)
            return redirect(url_for(".follow"), 303)
        return contact_sheet()

    @pages.get("/contact-sheet/<key>/<int:number>/<int:area>")
    @requires(Permission.IMPORT_PEOPLE)
    def picture(key: str, number: int, area: int) -> Response:
        """Area 0 is the whole card, or the number of the `holder` that is asked for."""
        if (work := previewed(key)) and 0 < number <= len(work.stack.pages):
            if not area and (card := work.stack.picture(number, request.args.get("holder", 0, int))):
                return Response(card, mimetype="image/jpeg")
            for cut in work.stack.pages[number - 1].cuts:
                if cut.area == area:
                    return Response(work.stack.shown(cut), mimetype="image/png")
        raise NotFound


def _undoing(pages: Blueprint) -> None:
    runner = Runner[Undoing]()

    @pages.get("/intakes")
    @requires(Permission.UNDO_INTAKE)
    def intakes() -> str:
        every = service.card_intakes(case_base())
        return render_template(
            "cards/intakes.html",
            page=page_of(lambda most, skipping: every[skipping : skipping + most]),
            task=runner.task if "undoing" in request.args else None,
        )

    @pages.get("/intakes/<key>")
    @requires(Permission.UNDO_INTAKE)
    def intake(key: str) -> str:
        return render_template("cards/undo.html", intake=service.card_intake(case_base(), key))

    @pages.post("/intakes/<key>")
    @requires(Permission.UNDO_INTAKE)
    def undo(key: str) -> ResponseReturnValue:
        by, seen = signed_in(), shown()
        runner.start("undo", case_base(), lambda base, each: service.undo_intake(base, by, key, seen, each))
        return redirect(url_for(".intakes", undoing=1), 303)


def _layout() -> str:
    name = request.values.get("layout", "")
    if name not in case_base().layouts.summaries():
        raise InvalidInputError(_("Choose which paper the cards are."))
    return name


def _correction(number: int) -> CardCorrection:
    """A field that is left empty leaves the ID to the device."""
    prefix, areas = f"id-{number}-", request.form.getlist(f"areas-{number}", int)
    typed = {
        name.removeprefix(prefix): text for name, text in request.form.items() if name.startswith(prefix)
    }
    ids = {int(holder): text for holder, text in typed.items() if holder.isdecimal() and text.strip()}
    return CardCorrection(ids, frozenset(areas) - set(request.form.getlist(f"keep-{number}", int)))


def _chosen() -> CardImport:
    return CardImport(imports.chosen_pictures(), _layout(), imports.chosen_roster(), is_at_kiosk=True)
