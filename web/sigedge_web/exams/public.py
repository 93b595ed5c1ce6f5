"""Check-in on the public screen. Whatever the signature, a candidate is shown their seat."""

from sigedge import CaseBase
from sigedge.casebase import Signature
from sigedge.exams import service
from sigedge.exams.door import Admission, CheckInClosedError, DoorOutcome
from sigedge.language import _
from sigedge_web.public.outcome import Outcome
from sigedge_web.public.takeover import Takeover


def _title(base: CaseBase) -> str | None:
    sittings = service.checking_in(base)
    if not sittings:
        return None
    papers, rooms = (
        ", ".join(dict.fromkeys(names)) for names in zip(*((s.paper, s.room) for s in sittings), strict=True)
    )
    return f"{rooms} · {papers}"


def _check(base: CaseBase, picture: Signature, person_id: str | None) -> Outcome:
    try:
        return _outcome(service.check_in(base, picture, person_id), person_id)
    except CheckInClosedError:
        return _not_open()


def _closed(base: CaseBase) -> Outcome | None:
    return None if service.checking_in(base) else _not_open()


def _not_open() -> Outcome:
    return Outcome("staff", _("Check-in is not open"), _("Please wait for the invigilator."))


def _outcome(admission: Admission, given_id: str | None) -> Outcome:
    seat = _("Seat %(seat)s", seat=admission.seat) if admission.seat else _("Any free seat")
    late = _("You are late. See the invigilator first.") if admission.minutes_late else ""
    place, shown_id = admission.sitting, given_id or ""
    match admission.outcome:
        case DoorOutcome.SEATED if place:
            return Outcome("staff" if late else "match", seat, late or place.paper, admission.name or "")
        case DoorOutcome.ONCE_MORE:
            return Outcome("retry", _("Sign once more"), _("Use a new slip."), seat, shown_id, then="same_id")
        case DoorOutcome.FLAGGED:
            advice = late or _("Go in. An invigilator may come to your seat.")
            return Outcome("staff", seat, advice, _("Checked in"), shown_id)
        case DoorOutcome.ALREADY_IN:
            return Outcome(
                "staff", seat, _("Tell the invigilator as you go in."), _("Already checked in"), shown_id
            )
        case DoorOutcome.ELSEWHERE if place:
            advice = f"{place.paper}, {place.start:%H:%M}. {seat}."
            return Outcome(
                "staff", place.room, advice, _("Your exam is in another room or at another time"), shown_id
            )
        case DoorOutcome.GIVE_ID:
            return Outcome("retry", _("Type your ID"), _("Then show your signature."), then="ask_for_id")
    return Outcome(
        "staff", _("Not on the list"), _("Check your ID, or see the invigilator."), person_id=shown_id
    )


TAKEOVER = Takeover(_check, _title, _closed, never_pauses=True)
