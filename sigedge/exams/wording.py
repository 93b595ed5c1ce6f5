"""A register in words, the same on the screen, on paper and at the terminal."""

from datetime import datetime

from sigedge.checks.records import Check, Ruling
from sigedge.exams.attendance import Attendance, AttendanceEntry, AttendanceFlag, EntryKind, RegisterLine
from sigedge.exams.candidates import ReadinessProblem
from sigedge.exams.printing import MissingSheets
from sigedge.exams.sittings import Sitting
from sigedge.language import N_, _, ngettext

ATTENDANCES = {
    Attendance.PRESENT: N_("Present"),
    Attendance.FLAGGED: N_("Flagged"),
    Attendance.ABSENT: N_("Absent"),
}
READINESS_PROBLEMS = {
    ReadinessProblem.NOT_ENROLLED: N_("Not enrolled"),
    ReadinessProblem.NO_SPECIMENS: N_("No usable specimen"),
    ReadinessProblem.SUSPENDED: N_("Suspended"),
    ReadinessProblem.DISPUTED: N_("ID enrolled on two devices"),
    ReadinessProblem.FEW_SPECIMENS: N_("Fewer than three specimens"),
}
ENTRY_KINDS = {
    EntryKind.DOOR: N_("Signed at the door"),
    EntryKind.AGAIN: N_("Signed once more"),
    EntryKind.PAPER: N_("Signed on paper"),
    EntryKind.PRESENT: N_("Marked present"),
    EntryKind.ABSENT: N_("Marked absent"),
    EntryKind.CLEARED: N_("Flag cleared"),
}
_MOST_SEATS = 8
_FLAGS = {
    AttendanceFlag.OTHER_PERSON: N_("The signature matches somebody else: %(others)s."),
    AttendanceFlag.REJECTED: N_("Staff rejected the signature."),
    AttendanceFlag.SIGNATURE: N_("The signature is in doubt."),
    AttendanceFlag.NO_SPECIMENS: N_("There is no specimen to compare with."),
    AttendanceFlag.UNREADABLE: N_("The row is written in, but cannot be read."),
    AttendanceFlag.SECOND_CHECK_IN: N_("Checked in more than once."),
    AttendanceFlag.MANY_TRIES: N_("Several signatures failed first."),
    AttendanceFlag.ELSEWHERE: N_("Expected at %(elsewhere)s."),
    AttendanceFlag.UNLISTED: N_("Not on the list."),
}
_RULINGS = {
    Ruling.ACCEPTED: N_("Accepted by %(actor)s: %(reason)s"),
    Ruling.REJECTED: N_("Rejected by %(actor)s: %(reason)s"),
    Ruling.TRY_AGAIN: N_("Set aside by %(actor)s: %(reason)s"),
}


def remarks(line: RegisterLine) -> list[str]:
    """Its flags, then its lateness, then whatever rests on the word of staff."""
    found = [
        _(_FLAGS[flag], others=", ".join(line.resembles), elsewhere=line.elsewhere) for flag in line.flags
    ]
    if line.strayed_to:
        found.append(_("Checked in at %(elsewhere)s.", elsewhere=line.strayed_to))
    if other := line.signed_for:
        found.append(_("The signature for %(seat)s matches theirs.", seat=other.seat or other.person_id))
    if line.minutes_late:
        found.append(ngettext("%(num)d minute late.", "%(num)d minutes late.", line.minutes_late))
    for entry in line.entries:
        if entry.kind.is_correction:
            found.append(
                _(
                    "%(what)s by %(actor)s: %(reason)s",
                    what=_(ENTRY_KINDS[entry.kind]),
                    actor=entry.actor,
                    reason=entry.reason,
                )
            )
        elif entry.check and entry.check.is_override:
            found.append(ruling(entry.check))
    return found


def ruling(check: Check) -> str:
    return _(_RULINGS[check.ruling], actor=check.ruled_by, reason=check.ruling_reason) if check.ruling else ""


def account(entry: AttendanceEntry) -> str:
    """What the device advised and staff then ruled, or why staff made the entry."""
    if entry.check and not entry.kind.is_correction:
        return f"{_(entry.check.reason)} {ruling(entry.check)}".strip()
    return entry.reason or ""


def not_today(starting: list[Sitting]) -> list[str]:
    words = N_("By this device's clock, %(sitting)s is not today.")
    return [_(words, sitting=each) for each in starting if not each.is_today]


def not_begun(sitting: Sitting) -> list[str]:
    words = N_("By this device's clock, %(sitting)s has not begun.")
    return [_(words, sitting=sitting)] if sitting.is_open and not sitting.has_begun else []


def what_is_lacking(lacks: list[ReadinessProblem]) -> str:
    few = lacks.count(ReadinessProblem.FEW_SPECIMENS)
    unusable = ngettext(
        "%(num)d candidate will be flagged: see to them before the day, or check them by other means.",
        "%(num)d candidates will be flagged: see to them before the day, or check them by other means.",
        len(lacks) - few,
    )
    scant = ngettext(
        "%(num)d has fewer than three specimens, which makes a doubt likelier.",
        "%(num)d have fewer than three specimens, which makes a doubt likelier.",
        few,
    )
    return " ".join(words for words, count in ((unusable, len(lacks) - few), (scant, few)) if count)


def what_is_missing(missing: MissingSheets) -> str:
    seats = ", ".join(each.seat or each.person_id for each in missing.candidates[:_MOST_SEATS])
    more = len(missing.candidates) - _MOST_SEATS
    who = ngettext(
        "%(num)d candidate is on no sheet that has been read: %(seats)s.",
        "%(num)d candidates are on no sheet that has been read: %(seats)s.",
        len(missing.candidates),
        seats=_("%(seats)s and %(more)d more", seats=seats, more=more) if more > 0 else seats,
    )
    if not missing.pages:
        return who
    pages = _as_ranges(missing.pages)
    which = ngettext(
        "Sheet %(pages)s is missing.", "Sheets %(pages)s are missing.", len(missing.pages), pages=pages
    )
    return f"{which} {who}"


def _as_ranges(numbers: list[int]) -> str:
    firsts, lasts = ([each for each in numbers if each + step not in numbers] for step in (-1, 1))
    runs = zip(firsts, lasts, strict=True)
    return ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in runs)


def moment(time: datetime, is_in_doubt: bool = False) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}" + (f" ({_('clock in doubt')})" if is_in_doubt else "")
