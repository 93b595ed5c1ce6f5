"""A register in words, the same on the screen, on paper and at the terminal."""

from datetime import datetime
from typing import NamedTuple

from sigedge.checks.records import Ruling, RulingMade
from sigedge.exams.attendance import (
    THE_DEVICE,
    Attendance,
    AttendanceEntry,
    AttendanceFlag,
    EntryKind,
    RegisterLine,
)
from sigedge.exams.pages_read import EnteredPage
from sigedge.exams.printing import MissingSheets
from sigedge.exams.readiness import HallReadiness, ReadinessProblem, UnreadyCandidate
from sigedge.exams.register import Register
from sigedge.exams.sittings import Closing, Sitting
from sigedge.language import N_, _, ngettext
from sigedge.results import Weakness
from sigedge.text import with_stops

ATTENDANCES = {
    Attendance.PRESENT: N_("Present"),
    Attendance.FLAGGED: N_("Flagged"),
    Attendance.UNCLEAR: N_("Unclear"),
    Attendance.REJECTED: N_("Rejected"),
    Attendance.ABSENT: N_("Absent"),
}
READINESS_PROBLEMS = {
    ReadinessProblem.NOT_ENROLLED: N_("Not enrolled"),
    ReadinessProblem.OTHER_NAME: N_("Enrolled under another name"),
    ReadinessProblem.NO_SPECIMENS: N_("No usable specimen"),
    ReadinessProblem.SUSPENDED: N_("Suspended"),
    ReadinessProblem.DISPUTED: N_("ID enrolled on two devices"),
    ReadinessProblem.FEW_SPECIMENS: N_("Fewer than three specimens"),
    ReadinessProblem.POOR_SPECIMENS: N_("Poor specimens"),
    ReadinessProblem.OLD_SPECIMENS: N_("Renewal due"),
}
_ROW_RESULTS = {
    "match": N_("Match"),
    "review": N_("Review"),
    "no_match": N_("No match"),
    "retry": N_("Unclear"),
    "unsigned": N_("Unsigned"),
    "marked_absent": N_("Absent"),
}
ENTRY_KINDS = {
    EntryKind.DOOR: N_("Signed at the door"),
    EntryKind.AGAIN: N_("Signed once more"),
    EntryKind.PAPER: N_("Signed on paper"),
    EntryKind.PRESENT: N_("Marked present"),
    EntryKind.ABSENT: N_("Marked absent"),
    EntryKind.CLEARED: N_("Flag cleared"),
}
COUNTS = {
    "present": N_("Present"),
    "flagged": N_("Present, but flagged"),
    "unclear": N_("Unclear whether signed"),
    "rejected": N_("Rejected"),
    "absent": N_("Absent"),
    "unlisted": N_("Came, but not listed"),
}
_MOST_SEATS = 8
_FLAGS = {
    AttendanceFlag.OTHER_PERSON: N_("The signature matches somebody else: %(others)s."),
    AttendanceFlag.REJECTED: N_("Staff rejected a signature for this seat."),
    AttendanceFlag.SIGNATURE: N_("The signature needs review."),
    AttendanceFlag.NO_SPECIMENS: N_("There is no specimen to compare with."),
    AttendanceFlag.UNREADABLE: N_("It is not clear whether this row is signed. Look at the paper."),
    AttendanceFlag.SECOND_CHECK_IN: N_("Checked in more than once."),
    AttendanceFlag.MANY_TRIES: N_("Several signatures failed first."),
    AttendanceFlag.OTHER_NAME: N_("This ID is enrolled as %(name)s."),
    AttendanceFlag.ELSEWHERE: N_("Expected at %(elsewhere)s."),
    AttendanceFlag.UNLISTED: N_("Not on the list."),
}
_RULINGS = {
    Ruling.ACCEPTED: N_("Accepted by %(actor)s: %(reason)s"),
    Ruling.REJECTED: N_("Rejected by %(actor)s: %(reason)s"),
    Ruling.TRY_AGAIN: N_("Set aside by %(actor)s: %(reason)s"),
}


class RegisterChange(NamedTuple):
    time: str
    person_id: str | None
    what: str
    actor: str
    details: str


def remarks(line: RegisterLine, *, with_band: bool = True) -> list[str]:
    """Its band and flags, then its lateness, then whatever rests on the word of staff."""
    facts = (
        {"others": ", ".join(line.resembles), "elsewhere": line.elsewhere, "name": line.enrolled_name or "?"}
        if line.flags
        else {}
    )
    found = [_(_FLAGS[flag], **facts) for flag in line.flags]
    if with_band and line.band:
        found.insert(0, f"{line.band.words}.")
    if others := sorted({e.check.resembles for e in line.rejections if e.check and e.check.resembles}):
        found.append(_("The rejected signature matches somebody else: %(others)s.", others=", ".join(others)))
    if line.strayed_to and line.sat_there:
        found.append(_("Sat at %(elsewhere)s.", elsewhere=line.strayed_to))
    elif line.strayed_to:
        found.append(_("Came to %(elsewhere)s, and was sent here.", elsewhere=line.strayed_to))
    if other := line.signed_for:
        found.append(_("The signature for %(seat)s matches theirs.", seat=other.seat or other.person_id))
    if line.minutes_late:
        found.append(ngettext("%(num)d minute late.", "%(num)d minutes late.", line.minutes_late))
    for entry in line.entries:
        if entry.kind.is_correction:
            found.append(
                _(
                    "%(what)s by %(actor)s: %(reason)s",
                    what=deed(entry),
                    actor=entry.actor,
                    reason=entry.reason,
                )
            )
        if any(each.ruling != Ruling.TRY_AGAIN for each in entry.rulings):
            found += map(_ruled, entry.rulings)
    return with_stops(found)


def row_result(result: str, is_unenrolled: bool) -> str:
    """For the picture of a page. With no specimens to compare it with, a row is merely signed."""
    return _("Signed") if is_unenrolled and result == "review" else _(_ROW_RESULTS[result])


def page_span(page: EnteredPage) -> str:
    first, last = (
        line.candidate.seat or line.candidate.person_id for line in (page.lines[0], page.lines[-1])
    )
    words = N_("%(first)s to %(last)s: %(signed)d of %(rows)d signed")
    signed = sum(line.attendance != Attendance.UNCLEAR for line in page.signed)
    return _(words, first=first, last=last, signed=signed, rows=len(page.lines))


def deed(entry: AttendanceEntry) -> str:
    if entry.takes_back:
        return _("Page undone")
    if entry.is_unclear:
        return _("Unclear on paper")
    is_taken_back = entry.kind == EntryKind.ABSENT and entry.actor == THE_DEVICE
    return _("Check-in undone") if is_taken_back else _(ENTRY_KINDS[entry.kind])


def account(entry: AttendanceEntry) -> str:
    """What the device advised, or why staff made the entry, and each ruling since."""
    return " ".join(with_stops([_grounds(entry), *map(_ruled, entry.rulings)]))


def changes(register: Register) -> list[RegisterChange]:
    """All that has happened since it was first closed, in the order of the log."""
    if not register.history or not isinstance(first := register.history[0], Closing):
        return []
    found = []
    for step in register.history[1:]:
        what, details = (
            (_("Closed again"), counted(step.counts)) if isinstance(step, Closing) else (_("Reopened"), "")
        )
        found.append((step.rank, RegisterChange(moment(step.time), None, what, step.actor, details)))
    entries = [("", entry) for line in register.listed + register.off_list for entry in line.entries]
    for there, entry in (each for line in register.listed for each in line.entries_elsewhere):
        entries.append((_("At %(elsewhere)s.", elsewhere=there) + " ", entry))
    for place, entry in entries:
        steps: list[tuple[AttendanceEntry | RulingMade, str, str]] = [(entry, deed(entry), _grounds(entry))]
        for made, what, details in steps + [(each, _("Decision"), _ruled(each)) for each in entry.rulings]:
            if not first.saw(made.rank, made.device):
                time = moment(made.time, made.clock_in_doubt)
                found.append(
                    (made.rank, RegisterChange(time, entry.person_id, what, made.actor, place + details))
                )
    return [change for _rank, change in sorted(found, key=lambda pair: pair[0])]


def signed_off(closing: Closing) -> str:
    words = N_("%(time)s by %(actor)s, with %(counts)s.")
    return _(words, time=moment(closing.time), actor=closing.actor, counts=counted(closing.counts))


def counted(counts: dict[str, int]) -> str:
    words = _("%(present)d present, %(flagged)d flagged and %(absent)d absent", **counts)
    rarer = {
        "unclear": _("%(unclear)d unclear", **counts),
        "rejected": _("%(rejected)d rejected", **counts),
        "unlisted": _("%(unlisted)d not on the list", **counts),
    }
    return "; ".join([words, *(phrase for name, phrase in rarer.items() if counts[name])])


def _ruled(made: RulingMade) -> str:
    return _(_RULINGS[made.ruling], actor=made.actor, reason=_(made.reason))


def _grounds(entry: AttendanceEntry) -> str:
    if entry.kind.is_correction:
        return entry.reason or ""
    advice = entry.reason or (entry.check.reason if entry.check else "")
    return advice and _(advice)


def enrolled_as(unready: UnreadyCandidate) -> str:
    if not unready.enrolled_as:
        return ""
    person_id, name = unready.enrolled_as
    if person_id == unready.candidate.person_id:
        return _("This ID is enrolled as %(name)s.", name=name)
    return _("Did the list mean %(who)s?", who=f"{person_id} ({name})" if name else person_id)


def not_today(starting: list[Sitting]) -> list[str]:
    words = N_("By this device's clock, %(sitting)s is not today.")
    return [_(words, sitting=each) for each in starting if not each.is_today]


def not_begun(sitting: Sitting) -> list[str]:
    words = N_("By this device's clock, %(sitting)s has not begun.")
    return [_(words, sitting=sitting)] if sitting.is_open and not sitting.has_begun else []


def flags_expected(hall: HallReadiness) -> str:
    if not hall.grades:
        return _("%(count)d of %(all)d will be flagged.", count=hall.sure, all=hall.candidates)
    return _(
        "Expect about %(count)d of %(all)d to be flagged.", count=hall.flags.expected, all=hall.candidates
    )


def range_of_flags(hall: HallReadiness) -> str:
    fewest, _expected, most = hall.flags
    words = (
        N_("From %(fewest)d to %(most)d is likely, based on earlier sittings.")
        if hall.is_from_experience
        else N_(
            "From %(fewest)d to %(most)d is likely. The estimate improves after the first sitting is closed."
        )
    )
    return _(words, fewest=fewest, most=most) if fewest < most else ""


def what_is_lacking(hall: HallReadiness) -> str:
    unusable = ngettext(
        "%(num)d candidate will certainly be flagged: fix this before the exam, or check their card.",
        "%(num)d candidates will certainly be flagged: fix this before the exam, or check their cards.",
        hall.sure,
    )
    scant = ngettext(
        "%(num)d should give more specimens.",
        "%(num)d should give more specimens.",
        weak := len(hall.unready) - hall.sure,
    )
    said = " ".join(words for words, count in ((unusable, hall.sure), (scant, weak)) if count)
    return said or _("Every candidate has enough specimens.")


def weaknesses(unready: UnreadyCandidate) -> str:
    """Of somebody who can be checked."""
    problem = _(READINESS_PROBLEMS[unready.problem])
    others = (
        [each.words for each in unready.grading.weaknesses if each != Weakness.FEW] if unready.grading else []
    )
    return ", ".join([problem, *others])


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
    return f"{time.astimezone():%Y-%m-%d %H:%M}" + (f" ({_('time may be wrong')})" if is_in_doubt else "")
