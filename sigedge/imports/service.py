"""Import people, cards, a candidate list or mandates: `read` it, `preview` it if wanted, and `carry_out`."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from sigedge import exports
from sigedge.casebase import CaseBase
from sigedge.cases import erasing
from sigedge.confirming import Shown, require_unchanged
from sigedge.errors import InvalidInputError, StaleError
from sigedge.imaging.decoding import ImageSource, count_pages, read_file, read_picture
from sigedge.imports import intakes
from sigedge.imports.card_stacks import FedCards
from sigedge.imports.cards import CardCorrection, CardImport
from sigedge.imports.contact_sheets import contact_sheet
from sigedge.imports.intakes import CardIntake, Undoing
from sigedge.imports.plans import Import, ImportReport, some_of
from sigedge.language import N_, _
from sigedge.progress import Progress, silently
from sigedge.reports.spreadsheet import workbook
from sigedge.roles import Permission, Staff
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.questions import Answers
from sigedge.spreadsheets.roster import Roster, read_roster
from sigedge.spreadsheets.tables import Remark
from sigedge.store import erasure, events
from sigedge.store.database import FILE_NAME
from sigedge.store.settings import LIST_COLUMNS

_MOST_REMEMBERED = 50  # headers
_UNDONE_AT_ONCE = 50  # people, in one transaction that checks have to wait for


def has_case_base(home: Path) -> bool:
    return os.path.exists(home / FILE_NAME)  # noqa: PTH110 (Path.exists can raise)


def read(base: CaseBase | None, by: Staff, work: Import, given: Mapping[str, str] | None = None) -> None:
    """`base` is None where there is none yet. If the file is refused, `work.answers` says what to ask."""
    by.require(work.permission)
    work.answers, work.report = Answers(dict(given or {})), ImportReport()
    work.is_read = work.is_previewed = False
    if base:
        with base.reading() as db:
            work.answers.remembered, work.latest_erasure = LIST_COLUMNS.of(db), erasure.latest(db)
    work.read()
    work.is_read = True


def preview(base: CaseBase, by: Staff, work: Import, progress: Progress = silently) -> ImportReport:
    """Changes nothing. From then on, `carry_out` does what this said, or refuses."""
    _require_read(by, work)
    work.report, work.is_previewed = _new_report(work), False
    work.preview(base, by, progress)
    work.is_previewed = True
    return work.report


def carry_out(base: CaseBase, by: Staff, work: Import, progress: Progress = silently) -> ImportReport:
    """The columns that were picked for it are remembered for the next file with the same header."""
    _require_read(by, work)
    work.is_read, work.report = False, _new_report(work)
    if work.is_previewed:
        if outlives_an_erasure(base, work):
            raise StaleError(_("Nothing was done, because somebody has been erased since the preview."))
        if stale := list(work.stale(base)):
            words = _(
                "Nothing was done, because this changed after the preview: %(what)s.", what=some_of(stale)
            )
            raise StaleError(words)
    _remember_columns(base, by, work.answers)
    work.carry_out(base, by, progress)
    return work.report


def import_at_once(
    base: CaseBase, by: Staff, work: Import, given: Mapping[str, str] | None = None
) -> ImportReport:
    """With no preview."""
    read(base, by, work, given)
    return carry_out(base, by, work)


def read_people(base: CaseBase, by: Staff, file: Path | File, answers: Answers) -> Roster:
    """A roster for some other use than an import. Its columns are picked and remembered in the same way."""
    with base.reading() as db:
        answers.remembered = LIST_COLUMNS.of(db)
    roster = read_roster(file, answers)
    _remember_columns(base, by, answers)
    return roster


def outlives_an_erasure(base: CaseBase, work: Import) -> bool:
    """Then it may hold the name of somebody of whom nothing is to be left, and must be closed."""
    with base.reading() as db:
        return erasure.latest(db) != work.latest_erasure


def export_report(base: CaseBase, by: Staff, work: Import, to: exports.Destination) -> exports.Delivery:
    """As a spreadsheet, to take to wherever the file and the scans are corrected."""
    by.require(work.permission)
    report = work.report
    problems = [
        [_("Left out") if each.is_error else _("Warning"), each.row, each.about, _(each.words)]
        for each in report.errors + report.warnings
    ]
    changes = [
        [each.within, each.about, each.before, each.after, *([each.grading.words] if each.grading else [])]
        for each in report.changes + report.newcomers
    ]
    sheets: dict[str, list[Sequence[object]]] = {
        _("Problems"): [[_("Kind"), _("Row"), _("ID or file"), _("Problem")], *problems],
        _("Changes"): [
            [_("Sitting"), _("Who or what"), _("Before"), _("After"), *[_("Grade")] * bool(report.grades)],
            *changes,
        ],
    }
    entry = "import", events.ImportExported(count=len(problems))
    return exports.deliver(base, by, to, exports.Document("import-report.xlsx", workbook(sheets), [entry]))[0]


def correct_card(by: Staff, work: CardImport, number: int, correction: CardCorrection) -> None:
    """Nothing is imported until a new preview has shown what comes of it."""
    _require_read(by, work)
    work.correct(number, correction)


def feed_card(base: CaseBase, by: Staff, fed: FedCards, layout: str, picture: ImageSource) -> None:
    """Raises NoSignatureError, and keeps nothing, for a single page that is not of this layout."""
    by.require(Permission.IMPORT_PEOPLE)
    if count_pages(file := read_file(picture)) == 1:
        base.layouts.get(layout).find(read_picture(file if isinstance(picture, bytes) else picture))
    fed.add(base.home, file)


def export_contact_sheet(
    base: CaseBase, by: Staff, work: CardImport, to: exports.Destination, progress: Progress = silently
) -> exports.Delivery:
    """Of a preview, as a PDF."""
    _require_read(by, work)
    if not work.contacts:
        raise InvalidInputError(_("There is no card to show."))
    entry = "import", events.ContactSheetExported(count=len(work.contacts))
    document = exports.Document(
        "contact-sheet.pdf", contact_sheet(work, progress), [entry], has_signatures=True
    )
    return exports.deliver(base, by, to, document)[0]


def card_intakes(base: CaseBase) -> list[CardIntake]:
    with base.reading() as db:
        return intakes.every(db)


def card_intake(base: CaseBase, key: str) -> CardIntake:
    with base.reading() as db:
        return intakes.find(db, key)


def undo_intake(
    base: CaseBase, by: Staff, key: str, shown: Shown | None = None, progress: Progress = silently
) -> Undoing:
    """A few people to a transaction, so that it can be run again. Call it outside one."""
    outcome = Undoing()
    with base.changing(by, Permission.UNDO_INTAKE) as changes:
        found = intakes.find(changes.db, key)
        require_unchanged(shown, found.shown)
        if found.is_undone:
            raise InvalidInputError(_("That import has already been undone."))
        changes.record(found.key, events.IntakeUndone(undone=True))
        people = intakes.people_of(changes.db, found.key)
    batches = [people[at : at + _UNDONE_AT_ONCE] for at in range(0, len(people), _UNDONE_AT_ONCE)]
    try:
        for batch in progress(batches, N_("Undoing")):
            with base.changing(by) as changes:
                intakes.take_back(changes, found.key, batch, outcome)
    finally:
        if outcome.removed:
            erasing.finish(base.store)
    return outcome


def _new_report(work: Import) -> ImportReport:
    return ImportReport(remarks=[Remark("", words) for words in work.answers.warnings])


def _require_read(by: Staff, work: Import) -> None:
    by.require(work.permission)
    if not work.is_read:
        raise InvalidInputError(_("No preview is waiting."))


def _remember_columns(base: CaseBase, by: Staff, answers: Answers) -> None:
    if answers.picked:
        with base.changing(by) as changes:
            known = LIST_COLUMNS.of(changes.db)
            if (latest := known | answers.picked) != known:
                changes.set_setting(LIST_COLUMNS, json.dumps(dict([*latest.items()][-_MOST_REMEMBERED:])))
