"""What staff can ask and do in an exam hall. A sitting is given by its key, or enough of the start of it."""

from collections.abc import Iterable, Sequence
from datetime import date

from sigedge import exports
from sigedge.casebase import CaseBase, Signature
from sigedge.checks import learning
from sigedge.checks import service as check_service
from sigedge.checks.lockout import IdNeededError
from sigedge.checks.records import Check, Ruling
from sigedge.confirming import Shown, require_unchanged
from sigedge.errors import InvalidInputError, StaleError
from sigedge.exams import (
    attendance,
    candidates,
    door,
    newcomers,
    pages_read,
    period,
    printing,
    register,
    reports,
    sittings,
)
from sigedge.exams.attendance import EntryKind, RegisterLine
from sigedge.exams.door import Admission, DoorOutcome, DoorPlan
from sigedge.exams.newcomers import Newcomer
from sigedge.exams.own_sheets import OwnSheet
from sigedge.exams.pages_read import EnteredPage
from sigedge.exams.period import ResultsForm
from sigedge.exams.printing import MissingSheets
from sigedge.exams.readiness import HallReadiness, readiness_of, tally_of
from sigedge.exams.register import Register
from sigedge.exams.reports import RegisterFile
from sigedge.exams.scanning import AttendanceReader
from sigedge.exams.sittings import Sitting
from sigedge.forms.attendance import SheetLayout
from sigedge.jobs import Job
from sigedge.language import _
from sigedge.people.consent import Means
from sigedge.roles import Permission, Staff
from sigedge.store import events
from sigedge.store.settings import JOB, LEARNING
from sigedge.text import clean_reason

# Sittings


def list_sittings(base: CaseBase) -> list[Sitting]:
    """In order of time."""
    with base.reading() as db:
        return sittings.every(db)


def get_sitting(base: CaseBase, key: str) -> Sitting:
    with base.reading() as db:
        return sittings.get(db, key)


def head_counts(base: CaseBase, chosen: Iterable[Sitting]) -> dict[str, int]:
    """By the sitting's key."""
    with base.reading() as db:
        return {each.key: candidates.head_count(db, each.key) for each in chosen}


def readiness(base: CaseBase, key: str) -> HallReadiness:
    with base.reading() as db:
        return readiness_of(db, sittings.get(db, key).key)


def remove_sitting(base: CaseBase, by: Staff, key: str, shown: Shown | None = None) -> None:
    """For one that was cancelled, or imported by mistake. `shown` is `Register.shown`."""
    with base.changing(by, Permission.REMOVE_SITTING) as changes:
        found = register.of(changes.db, key)
        if not found.is_removable:
            raise InvalidInputError(
                _("%(sitting)s has a register, so it cannot be removed", sitting=found.sitting)
            )
        require_unchanged(shown, found.shown)
        changes.record(found.sitting.key, events.SittingRemoved(removed=True))


# The door


def checking_in(base: CaseBase) -> list[Sitting]:
    with base.reading() as db:
        return door.sittings_at(db)


def plan_check_in(base: CaseBase, keys: Sequence[str], *, whole_room: bool = False) -> DoorPlan:
    """`whole_room` adds the papers that start at the same time in the same room."""
    with base.reading() as db:
        return door.plan(db, keys, whole_room)


def start_check_in(
    base: CaseBase,
    by: Staff,
    keys: Sequence[str],
    *,
    whole_room: bool = False,
    keep_others: bool = False,
    shown: Shown | None = None,
) -> None:
    """It also sets the device to exams. `shown` is `DoorPlan.shown`."""
    with base.changing(by) as changes:
        plan = door.plan(changes.db, keys, whole_room)
        require_unchanged(shown, plan.shown)
        door.set_sittings(changes, plan.starting + (plan.others if keep_others else []))
        if JOB.of(changes.db) != Job.EXAMS:
            by.require(Permission.CHANGE_SETTINGS)
            changes.set_setting(JOB, Job.EXAMS)


def stop_check_in(base: CaseBase, by: Staff, keys: Sequence[str] = ()) -> None:
    """For these sittings alone or, with none, for all."""
    with base.changing(by) as changes:
        stopping = [sittings.get(changes.db, key) for key in keys]
        going_on = [each for each in door.sittings_at(changes.db) if keys and each not in stopping]
        door.set_sittings(changes, going_on)


def check_in(base: CaseBase, image: Signature, person_id: str | None = None) -> Admission:
    """After repeated failures it takes nobody without an ID. Raises CheckInClosedError or PausedError."""
    try:
        return check_service.check_unattended(base, image, person_id, door.check_in, keeps_going=True)
    except IdNeededError:
        return Admission(DoorOutcome.GIVE_ID)


# Paper


def print_sheets(
    base: CaseBase, by: Staff, key: str, to: exports.Destination, layout: SheetLayout = SheetLayout.TWO_BOXES
) -> exports.Delivery:
    with base.reading() as db:
        document = printing.sheets(db, sittings.get(db, key), layout)
    return exports.deliver(base, by, to, document)[0]


def sheet_reader(base: CaseBase, by: Staff, key: str, own: OwnSheet | None = None) -> AttendanceReader:
    """Refuses at once where the sitting is closed to them, or an own sheet does not fit its list."""
    return AttendanceReader(base, by, key, own)


def entered_pages(base: CaseBase, key: str) -> list[EnteredPage]:
    with base.reading() as db:
        return pages_read.of(db, register.of(db, key))


def page_with(base: CaseBase, key: str, person_id: str) -> EnteredPage:
    for page in entered_pages(base, key):
        if any(line.candidate.person_id == base.id_meant(person_id) for line in page.lines):
            return page
    raise InvalidInputError(_("%(id)s is on no page that has been read", id=person_id))


def take_back_page(
    base: CaseBase, by: Staff, key: str, page_key: str, reason: str, shown: Shown | None = None
) -> EnteredPage:
    """Its rows are then as if it had never been read. `shown` is `EnteredPage.shown`."""
    reason = clean_reason(reason)
    with base.changing(by) as changes:
        found = register.of(changes.db, sittings.to_amend(changes.db, key, by).key)
        for page in (each for each in pages_read.of(changes.db, found) if page_key in each.readings):
            require_unchanged(shown, page.shown)
            pages_read.take_back(base, by, found, page, reason)
            return page
    raise StaleError(_("That page has already been undone."))


def missing_sheets(base: CaseBase, key: str) -> MissingSheets | None:
    with base.reading() as db:
        return printing.missing_sheets(db, sittings.get(db, key).key)


# The register


def get_register(base: CaseBase, key: str) -> Register:
    with base.reading() as db:
        return register.of(db, key)


def get_line(base: CaseBase, key: str, line_key: str) -> RegisterLine:
    """By `RegisterLine.key`."""
    with base.reading() as db:
        return register.line_at(db, sittings.get(db, key), line_key)


def place_of(base: CaseBase, check: Check) -> tuple[Sitting, RegisterLine] | None:
    """The line that a check belongs to, if any."""
    with base.reading() as db:
        if not (check.person_id and (sitting := sittings.lookup(db, check.context or ""))):
            return None
        line = register.line_of(db, sitting, check.person_id)
    return (sitting, line) if line.entries else None


def correct(
    base: CaseBase,
    by: Staff,
    key: str,
    person_id: str,
    kind: EntryKind,
    reason: str,
    shown: Shown | None = None,
) -> RegisterLine:
    """For `PRESENT`, the reason says how staff made sure who it was. The person need not be on the list.

    `shown` is `RegisterLine.shown`.
    """
    reason = clean_reason(reason)
    with base.changing(by) as changes:
        sitting = sittings.to_amend(changes.db, key, by)
        line = register.line_of(changes.db, sitting, person_id)
        require_unchanged(shown, line.shown)
        person_id, check = line.candidate.person_id, None
        if kind not in line.corrections:
            is_in_doubt = any(flag.takes_a_ruling for flag in line.flags)
            words = (
                _("%(id)s is %(attendance)s: decide on the signature under Review")
                if is_in_doubt
                else _("%(id)s is %(attendance)s already")
            )
            state = _(line.attendance.capitalize()).lower()
            raise InvalidInputError(words % {"id": person_id, "attendance": state})
        if kind == EntryKind.PRESENT:
            if line.has_refusal:
                by.require(Permission.SEAT_REFUSED)
            check = check_service.by_other_means(base, by, person_id, reason, sitting.key)
        for entry in line.signings:
            if kind == EntryKind.ABSENT and entry.check and entry.check.is_waiting:
                check_service.rule(base, by, entry.check.key, Ruling.TRY_AGAIN, reason)
        settled = line.signings + (line.rejections if kind == EntryKind.ABSENT else [])
        attendance.add_entry(changes, sitting, line.candidate, kind, check, settles=settled, reason=reason)
        learning.take_back(changes, line.checks)
        return register.line_of(changes.db, sitting, person_id)


def list_newcomers(base: CaseBase, key: str) -> list[Newcomer]:
    """The candidates who have signed and are not enrolled. There are none while learning is off."""
    with base.reading() as db:
        return newcomers.of(db, register.of(db, key)) if LEARNING.of(db) else []


def vouch_for_newcomers(
    base: CaseBase, by: Staff, key: str, lines: Iterable[str], means: Means, shown: Shown | None = None
) -> None:
    """Staff have seen these candidates' cards, and they agree to be enrolled when the sitting is closed.

    `lines` holds each one's `RegisterLine.key`, by which `shown` has `Newcomer.shown`.
    """
    if not (lines := list(dict.fromkeys(lines))):
        raise InvalidInputError(_("Tick at least one candidate."))
    with base.changing(by) as changes:
        sittings.to_amend(changes.db, key, by)
        waiting = {each.line.key: each for each in list_newcomers(base, key) if not each.has_consented}
        for line in lines:
            if line not in waiting or (shown is not None and shown.get(line) != waiting[line].shown):
                raise StaleError(_("Nothing was done, because one of those candidates' lines has changed."))
            checks, vouched = waiting[line].checks, waiting[line].vouched
            for check in checks:
                if check.is_waiting:
                    check_service.record_ruling(base, by, check.key, Ruling.ACCEPTED, _(learning.PHOTO_ID))
            consented = events.CheckConsented(
                key=vouched.key,
                on_proof=True,
                consent=means,
                consent_taken_by=by.actor,
                signed_with=[each.key for each in checks if each != vouched],
            )
            changes.record(vouched.subject, consented)
            learning.await_offer(changes.db, vouched.key)


def close(
    base: CaseBase, by: Staff, key: str, shown: Shown | None = None, *, even_if_early: bool = False
) -> None:
    """Check-in stops, and whatever follows is shown as a change. `shown` is `Register.shown`.

    Its signatures are then ready for `checks.service.learn`, which takes too long for one transaction.
    """
    with base.changing(by) as changes:
        found = register.of(changes.db, key)
        sittings.require_open(found.sitting)
        require_unchanged(shown, found.shown)
        if not (found.sitting.has_begun or even_if_early):
            raise InvalidInputError(
                _("%(sitting)s has not begun: confirm that it is to be closed early", sitting=found.sitting)
            )
        sittings.close(changes, found.sitting, found.counts, tally_of(changes.db, found))


def reopen(base: CaseBase, by: Staff, key: str, shown: Shown | None = None) -> None:
    """`shown` is `Register.shown`."""
    with base.changing(by, Permission.CHANGE_CLOSED_REGISTER) as changes:
        found = register.of(changes.db, key)
        if not found.sitting.closing:
            raise InvalidInputError(_("%(sitting)s is not closed", sitting=found.sitting))
        require_unchanged(shown, found.shown)
        changes.record(found.sitting.key, events.SittingReopened())


def export_register(
    base: CaseBase, by: Staff, key: str, to: exports.Destination, files: Sequence[RegisterFile] | None = None
) -> list[exports.Delivery]:
    """The files agree with one another. By default there is each, but evidence only if there are cases."""
    with base.reading() as db:
        found = register.of(db, key)
        if files is None:
            files = [each for each in RegisterFile if each != RegisterFile.EVIDENCE or found.cases]
        if RegisterFile.EVIDENCE in files:
            by.require(Permission.EXPORT_EVIDENCE)
        documents = [reports.document(base, db, found, each) for each in files]
    return exports.deliver(base, by, to, *documents)


# A whole period


def sittings_between(base: CaseBase, since: date | None, until: date | None) -> list[Sitting]:
    """Both days are included, and None is no limit."""
    if since and until and since > until:
        raise InvalidInputError(_("The period ends before it begins."))
    return [
        each
        for each in list_sittings(base)
        if (since or date.min) <= each.start.date() <= (until or date.max)
    ]


def export_results(
    base: CaseBase,
    by: Staff,
    since: date | None,
    until: date | None,
    form: ResultsForm,
    to: exports.Destination,
) -> exports.Delivery:
    by.require(Permission.EXPORT_EXAM_RESULTS)
    with base.reading() as db:
        registers = [register.of(db, each.key) for each in sittings_between(base, since, until)]
    if not registers:
        raise InvalidInputError(_("There is no sitting in that period."))
    return exports.deliver(base, by, to, period.document(registers, form))[0]
