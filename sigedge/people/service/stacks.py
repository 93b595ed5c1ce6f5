"""A stack of signed sheets, which is fed, previewed and then saved."""

from collections.abc import Sequence

from sigedge.casebase import CaseBase
from sigedge.confirming import Shown, require_unchanged
from sigedge.errors import StaleError
from sigedge.imaging.decoding import ImageSource
from sigedge.language import N_
from sigedge.people import enrolment, profiles, sheet_stacks, specimens
from sigedge.people.consent import Means
from sigedge.people.service.enrolling import enrol
from sigedge.people.service.privacy import latest_erasure
from sigedge.people.sheet_stacks import EnrolmentStack, SheetState
from sigedge.progress import Progress, silently
from sigedge.roles import Permission, Staff
from sigedge.store import records
from sigedge.text import clean_id


def begin_stack(base: CaseBase, by: Staff) -> EnrolmentStack:
    by.require(Permission.ENROL_FROM_SHEETS)
    return EnrolmentStack(latest_erasure(base))


def outlives_an_erasure(base: CaseBase, stack: EnrolmentStack) -> bool:
    """Then it may hold the name and the signatures of somebody of whom nothing is to be left."""
    return stack.latest_erasure != latest_erasure(base)


def feed_stack(
    base: CaseBase,
    by: Staff,
    stack: EnrolmentStack,
    scans: Sequence[tuple[str, ImageSource]],
    person_id: str | None = None,
    progress: Progress = silently,
) -> None:
    """Read each page, and foresee what saving it would do. `person_id` is for a sheet without a code."""
    by.require(Permission.ENROL_FROM_SHEETS)
    given_id = clean_id(person_id) if person_id else None
    for name, scan in scans:
        for sheet in sheet_stacks.sheets_in(name, scan, given_id, progress):
            stack.require_room()
            with sheet.refusing():
                if sheet.person_id and not sheet.error:
                    sheet.enrolled = enrol(
                        base, by, sheet.person_id, sheet.offers(), sheet.name, dry_run=True
                    )
            stack.add(sheet)


def remove_sheet(by: Staff, stack: EnrolmentStack, key: str) -> None:
    by.require(Permission.ENROL_FROM_SHEETS)
    stack.remove(key)


def save_stack(
    base: CaseBase,
    by: Staff,
    stack: EnrolmentStack,
    consent: Means,
    shown: Shown | None = None,
    progress: Progress = silently,
) -> None:
    """Each sheet is one transaction. One whose ID has changed hands since the preview is refused."""
    by.require(Permission.ENROL_FROM_SHEETS)
    require_unchanged(shown, stack.shown)
    for sheet in progress(stack.waiting, N_("Enrolling")):
        if not (foreseen := sheet.enrolled):
            continue
        with sheet.refusing():
            offers = base.measure(foreseen.person_id, sheet.offers())
            with base.changing(by) as changes:
                if outlives_an_erasure(base, stack):
                    raise StaleError(N_("somebody has been erased since the preview"))
                holder = enrolment.holder_shown(foreseen.key)
                done = enrol(base, by, foreseen.person_id, offers, sheet.name, consent=consent, shown=holder)
                keys = [each.key for each in records.specimens(changes.db, done.key or "")]
            sheet.note_saved(done, keys[len(keys) - done.enrolment.added :])


def undo_stack(
    base: CaseBase,
    by: Staff,
    stack: EnrolmentStack,
    shown: Shown | None = None,
    progress: Progress = silently,
) -> None:
    """Retire what it added. A newcomer keeps a record, since erasing that would take them off every list."""
    by.require(Permission.CHANGE_SPECIMENS)
    require_unchanged(shown, stack.shown)
    for sheet in progress(stack.saved, N_("Undoing")):
        if not (done := sheet.enrolled) or not done.key:
            continue
        with sheet.refusing():
            with base.changing(by) as changes:
                found = profiles.undisputed(changes.db, done.key)
                if not (done.before and done.before.specimens):
                    specimens.undo_first(changes, found.key, sheet.specimens, done.enrolment.addition)
                elif done.enrolment.addition:
                    specimens.undo_addition(changes, found.key, done.enrolment.addition)
            sheet.state = SheetState.UNDONE
