"""Every kind of event. A released kind keeps its name and its fields, and may gain fields with defaults.

Which table a kind writes, if any, is in the migrations: see `projection`.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from sigedge.language import N_, _
from sigedge.store import settings
from sigedge.store.registry import Fields, Note, Payload, Personal, Remark, by_field
from sigedge.text import written_amount
from sigedge.topics import Topic

_ENROLMENT, _ERASURES, _EXPORTS = [Topic.ENROLMENT], [Topic.ERASURES], [Topic.EXPORTS]
_EXAMS, _COUNTER, _STAFF, _FLEET = [Topic.EXAMS], [Topic.COUNTER], [Topic.STAFF], [Topic.FLEET]


# People. The subject is the person's key.


class PersonAdded(Payload, kind="person.added", topics=_ENROLMENT, words=N_("Enrolled"), steers_sync=True):
    person_id: Personal[str]
    name: Personal[str | None] = None


def _edited(fields: Fields) -> str:
    if "suspended" in fields:
        return N_("Suspended") if fields["suspended"] else N_("Ended the suspension")
    if "name" in fields:
        return N_("Changed the name to %(name)s") if fields["name"] else N_("Removed the name")
    if fields.get("always_review"):
        return N_("Changed the note, and asked that staff always review")
    return N_("Changed the note") if "note" in fields else N_("Edited the record")


class PersonEdited(Payload, kind="person.edited", topics=_ENROLMENT, words=_edited):
    name: Personal[str | None] = None
    note: Note[str | None] = None
    always_review: Personal[bool] = False
    suspended: Personal[bool] = False


class PersonMerged(
    Payload,
    kind="person.merged",
    topics=_ENROLMENT,
    words=N_("Joined two records of one person"),
    steers_sync=True,
):
    into: str
    overrules: Sequence[str] = ()  # the hashes of the events which said that they are two


class PersonRenumbered(
    Payload,
    kind="person.renumbered",
    topics=_ENROLMENT,
    words=lambda fields: (
        N_("Gave a new ID, because two people had the same one")
        if fields["apart"]
        else N_("Corrected the ID")
    ),
    steers_sync=True,
):
    apart: list[str]  # empty where a mistyped ID was corrected
    person_id: Personal[str]


class PersonExported(
    Payload,
    kind="person.exported",
    topics=[Topic.VIEWINGS, Topic.EXPORTS],
    words=N_("Exported all data about this person"),
):
    pass


class Erased(Payload):
    specimens: Sequence[str] = ()


class PersonErased(
    Erased, kind="person.erased", topics=_ERASURES, words=N_("Erased this person"), steers_sync=True
):
    pass


def _erased(fields: Fields) -> str:
    if fields.get("id_hash"):
        return N_("Erased the last trace of an erased ID")
    if fields.get("secret"):
        return N_("Erased an old password or key that is no longer needed")
    if fields.get("of_check"):
        return N_("Erased the fleet's copy of a check's picture")
    if fields.get("picture"):
        return N_("Erased the picture of a learned specimen")
    return N_("Erased typed text") if fields.get("remark") else N_("Erased this person from a list")


class ListingErased(Erased, kind="listing.erased", topics=_ERASURES, words=_erased, steers_sync=True):
    remark: bool = False  # the subject is one
    picture: bool = False  # the subject is a learned specimen's, or else
    of_check: bool = False
    secret: bool = False  # the subject is a fleet's account, or an offer of its authority
    id_hash: bool = False  # the subject is that of an `IdErased`


class IdErased(
    Payload,
    kind="id.erased",
    topics=(),
    words=N_("Kept a coded note of an erased ID, so that other devices erase it too"),
):
    """The subject is a key of its own, which is the `erasure` of the next two."""

    tag: Personal[str]


class FoundUnderErasedId(
    Payload,
    kind="erased_id.found",
    topics=_ERASURES,
    words=N_("Found this under an ID that another device had erased"),
):
    erasure: str
    chain: str  # with the counter, the entry that gave it the ID
    counter: int


class KeptUnderErasedId(
    Payload, kind="erased_id.kept", topics=_ERASURES, words=N_("Kept this, although its ID had been erased")
):
    erasure: str


def _remarked(fields: Fields) -> str:
    if fields["original"] == fields["subject"]:
        return N_("Typed a reason or a note")
    return N_("Took an erased name out of a reason or a note")


class RemarkMade(Payload, kind="remark.made", topics=(), words=_remarked):
    """The subject is a key of its own."""

    original: str
    about: str
    words: Personal[str]


class SpecimenAdded(
    Payload,
    kind="specimen.added",
    topics=_ENROLMENT,
    words=by_field(
        "status",
        {
            "active": N_("Added a specimen"),
            "held": N_("Added a specimen, which is on hold because the handwriting looks different"),
            "retired": N_("Added a specimen, which is not in use"),
        },
    ),
    has_file=True,
    steers_sync=True,
):
    specimen: str
    status: str
    digest: Personal[str]
    origin: str = "enrolled"
    signed_on: Personal[str | None] = None
    check_key: Personal[str | None] = None
    intake: str | None = None


class SignatureStored(
    Payload,
    kind="signature.stored",
    topics=(),
    words=N_("Stored the picture of a learned specimen"),
    has_file=True,
    steers_sync=True,
):
    """The subject is the specimen's key: see `learned`."""

    person_id: Personal[str]
    holder: Personal[str]


class SignatureLearned(
    Payload,
    kind="signature.learned",
    topics=_ENROLMENT,
    words=by_field(
        "origin",
        {
            "matched": N_("Learned a specimen from a close match"),
            "vouched": N_("Learned a specimen, because staff confirmed who signed"),
            None: N_("Learned a specimen"),
        },
    ),
    steers_sync=True,
):
    specimen: str
    status: str
    origin: str
    digest: Personal[str]
    signed_on: Personal[str]
    resolution: Personal[float]
    check_key: Personal[str | None]


class SignatureWithdrawn(
    Payload,
    kind="signature.withdrawn",
    topics=_ENROLMENT,
    words=by_field(
        "cause",
        {
            "displaced": N_("Withdrew a learned specimen, to make room"),
            "discredited": N_("Withdrew a learned specimen, because its check was rejected"),
            "unsupported": N_(
                "Withdrew a learned specimen, because the specimen that it matched is no longer used"
            ),
            None: N_("Withdrew a learned specimen"),
        },
    ),
):
    specimen: str
    cause: str


class SpecimenStatusChanged(
    Payload,
    kind="specimen.status",
    topics=_ENROLMENT,
    words=by_field(
        "status",
        {
            "active": N_("Started using a specimen"),
            "held": N_("Put a specimen on hold"),
            "retired": N_("Stopped using a specimen"),
        },
    ),
):
    specimen: str
    status: str


class SpecimensViewed(
    Payload, kind="specimens.viewed", topics=[Topic.VIEWINGS], words=N_("Viewed the specimens")
):
    check: str | None = None


class OverlayExported(
    Payload,
    kind="overlay.exported",
    topics=[Topic.VIEWINGS, Topic.EXPORTS],
    words=N_("Exported a signature drawn over a specimen"),
):
    pass


class ShownInEvaluation(
    Payload,
    kind="evaluation.showed",
    topics=[Topic.VIEWINGS, Topic.EXPORTS],
    words=N_("Exported an evaluation that shows this person's specimens"),
):
    pass


class AdditionMade(
    Payload,
    kind="addition.made",
    topics=_ENROLMENT,
    words=N_("Added to the specimens of somebody already enrolled"),
):
    key: str
    specimens: list[str]
    displaced: dict[str, str]  # the statuses of those retired to make room


class AdditionUndone(
    Payload, kind="addition.undone", topics=_ENROLMENT, words=N_("Undid an addition of specimens")
):
    key: str
    undone: bool


class ConsentRecorded(
    Payload,
    kind="consent.recorded",
    topics=_ENROLMENT,
    words=by_field(
        "means",
        {
            "in_person": N_("Recorded consent, given in person"),
            "in_writing": N_("Recorded consent, given in writing"),
            None: N_("Recorded consent"),
        },
    ),
):
    means: Personal[str]


class EnrolmentSheetsPrinted(
    Payload, kind="enrolment_sheets.printed", topics=_EXPORTS, words=N_("Printed enrolment sheets: %(count)s")
):
    count: int


class IntakeBegun(
    Payload,
    kind="intake.begun",
    topics=_ENROLMENT,
    words=N_("Began to import cards of the layout %(layout)s"),
):
    """The subject is a key of its own, which each specimen from those cards names."""

    layout: str


class IntakeUndone(Payload, kind="intake.undone", topics=_ENROLMENT, words=N_("Undid an import of cards")):
    undone: bool


class ContactSheetExported(
    Payload,
    kind="contact_sheet.exported",
    topics=[Topic.VIEWINGS, Topic.EXPORTS],
    words=N_("Exported the contact sheet of an import of cards: %(count)s"),
):
    count: int


class ImportExported(
    Payload,
    kind="import.exported",
    topics=_EXPORTS,
    words=N_("Exported an import's list of problems: %(count)s"),
):
    count: int


# Checks. The subject is the person whom the check concerns or, where there is none, the check's own key.

_ADVICE = {
    (True, "match"): N_("Checked a signature against the ID given: a match"),
    (True, "review"): N_("Checked a signature against the ID given: for review"),
    (True, "no_match"): N_("Checked a signature against the ID given: no match"),
    (False, "match"): N_("Identified a signature: a match"),
    (False, "review"): N_("Identified a signature: for review"),
    (False, "no_match"): N_("Checked a signature, which was like nobody's"),
}
_ACCEPTED = {
    "match": N_("Accepted a signature that matched"),
    "review": N_("Accepted a signature after review"),
    "no_match": N_("Accepted a signature that did not match"),
    None: N_("Accepted a check without a signature"),
}


def _advised(fields: Fields) -> str:
    decision = fields.get("decision")
    return _ADVICE[fields["claimed"], decision] if decision else N_("Checked without a signature")


def _ruled(fields: Fields) -> str:
    if fields["ruling"] == "accepted":
        return _ACCEPTED[fields["decision"]]
    if fields["ruling"] != "rejected":
        return N_("Asked for another signature")
    return (
        N_("Rejected a signature that matched") if fields["decision"] == "match" else N_("Rejected a check")
    )


class CheckMade(Payload, kind="check.made", topics=[Topic.CHECKS, Topic.OVERRIDES], words=_advised):
    key: str
    claimed: bool
    context: str | None
    reason: Personal[str]
    reason_code: Personal[str | None] = None
    person_id: Personal[str | None] = None  # where nobody is enrolled with it
    decision: str | None = None
    score: Personal[float | None] = None
    band: Personal[str | None] = None
    resembles: Personal[str | None] = None
    copy_of: Personal[list[str] | None] = None
    told_apart: bool = False  # the ID was disputed, and the signature was clearly like this record
    # A check by other means is ruled on as it is made.
    ruling: str | None = None
    ruled_by: str | None = None
    ruling_reason: Remark[str | None] = None


class CheckRuled(Payload, kind="check.ruled", topics=[Topic.RULINGS, Topic.OVERRIDES], words=_ruled):
    key: str
    decision: str | None
    ruling: str
    ruled_by: str
    ruling_reason: Remark[str]
    by_supervisor: bool = False
    on_proof: bool = False  # of who the signer is


class CheckConsented(
    Payload,
    kind="check.consented",
    topics=[Topic.ENROLMENT, Topic.EXAMS],
    words=N_("Saw a candidate's card, and recorded their consent to be enrolled from this sitting"),
):
    key: str
    on_proof: bool
    consent: Personal[str]
    consent_taken_by: str
    signed_with: list[str]


class ProposalDeclined(
    Payload, kind="proposal.declined", topics=_ENROLMENT, words=N_("Declined a proposed specimen")
):
    key: str


class CheckPictured(
    Payload,
    kind="check.pictured",
    topics=(),
    words=N_("Shared the picture of a check with the fleet"),
    has_file=True,
    steers_sync=True,
):
    """The subject is a key of its own: see `shared_pictures`."""

    check_key: str
    pen_width: Personal[float]
    line_length: Personal[float]
    writers: Personal[list[str]]  # the subjects whose erasure takes it
    # A device of release 0.1.0 takes it for a listing by these, and erases it with the person.
    person_id: Personal[str | None] = None
    holder: Personal[str | None] = None


class PicturesPurged(
    Payload, kind="pictures.purged", topics=_ERASURES, words=N_("Deleted pictures of old checks: %(count)s")
):
    count: int


class ScreenResumed(
    Payload, kind="screen.resumed", words=N_("Started the public screen again after it had called for staff")
):
    pass


# Leads. The subject is each person in the lead or, under an ID that is only on a list, the check's own key.

_LEADS = [Topic.LEADS]


class LeadDismissed(
    Payload,
    kind="lead.dismissed",
    topics=_LEADS,
    words=by_field(
        "lead",
        {
            "several_ids": N_("Dismissed a lead of one signature under several IDs"),
            "two_hands": N_("Dismissed a lead of different handwriting under this ID"),
            "duplicate": N_("Dismissed a lead of being enrolled twice"),
            None: N_("Dismissed a lead"),
        },
    ),
):
    key: str
    lead: Personal[str]
    among: Personal[list[str]]  # the subjects of all these entries
    reason: Remark[str]


class LeadReopened(Payload, kind="lead.reopened", topics=_LEADS, words=N_("Reopened a lead")):
    key: str


class DuplicateMerged(
    Payload,
    kind="duplicate.merged",
    topics=[Topic.LEADS, Topic.ENROLMENT],
    words=N_("Merged the duplicate %(former_id)s into this ID"),
):
    key: str
    record: str  # the subject, which the tables know by another key from now on
    main: str
    former_id: Personal[str]
    held: list[str]  # the specimens that the merge held


class DuplicateParted(
    Payload, kind="duplicate.parted", topics=[Topic.LEADS, Topic.ENROLMENT], words=N_("Undid a merge")
):
    key: str


class LeadsExported(
    Payload,
    kind="leads.exported",
    topics=[Topic.LEADS, Topic.EXPORTS],
    words=N_("Exported the list of leads: %(count)s"),
):
    count: int


# Exams


class SittingAdded(
    Payload, kind="sitting.added", topics=_EXAMS, words=N_("Added a sitting"), subject_is="record"
):
    paper: str
    room: str
    start: str


class SittingRemoved(
    Payload, kind="sitting.removed", topics=_EXAMS, words=N_("Removed a sitting"), subject_is="record"
):
    removed: bool


def _closed(fields: Fields) -> str:
    if fields.get("unclear"):
        return N_(
            "Closed the register: %(present)s present, %(absent)s absent, "
            "%(flagged)s flagged, %(rejected)s rejected, %(unclear)s unclear"
        )
    if fields.get("rejected"):
        return N_(
            "Closed the register: %(present)s present, %(absent)s absent, "
            "%(flagged)s flagged, %(rejected)s rejected"
        )
    return N_("Closed the register: %(present)s present, %(absent)s absent, %(flagged)s flagged")


class SittingClosed(
    Payload,
    kind="sitting.closed",
    topics=_EXAMS,
    words=_closed,
    subject_is="record",
):
    present: int
    absent: int
    flagged: int
    unclear: int = 0
    rejected: int = 0
    unlisted: int = 0
    seen: dict[str, int] | None = None  # the rank of each device's last event, as this one held them
    tally: Any = None  # the flags against their forecast, which later forecasts go by: see `Forecaster.tally`


class SittingReopened(
    Payload, kind="sitting.reopened", topics=_EXAMS, words=N_("Reopened the register"), subject_is="record"
):
    pass


class CandidateRevised(Payload):
    sitting: str
    withdrawn: bool
    revision: int
    person_id: Personal[str]
    name: Personal[str | None]
    seat: Personal[str | None]


def _listed(fields: Fields) -> str:
    return N_("Listed a candidate, in seat %(seat)s") if fields.get("seat") else N_("Listed a candidate")


class CandidateListed(CandidateRevised, kind="candidate.listed", topics=_EXAMS, words=_listed):
    pass


class CandidateWithdrawn(
    CandidateRevised, kind="candidate.withdrawn", topics=_EXAMS, words=N_("Withdrew a candidate")
):
    pass


class AttendanceNoted(Payload):
    sitting: str
    way: str
    minutes_late: int | None
    settles: list[str]
    after_closing: bool
    person_id: Personal[str]
    check_key: Personal[str | None]
    reason: Remark[str | None]
    name_differs: Personal[bool] = False  # the list and the enrolment then gave the ID different names
    takes_back: bool = False


class AttendanceEntered(
    AttendanceNoted,
    kind="attendance.entered",
    topics=_EXAMS,
    words=by_field(
        "way",
        {
            "door": N_("Checked a candidate in at the door"),
            "again": N_("Took another signature at the door"),
            "paper": N_("Recorded a candidate from an attendance sheet"),
        },
    ),
):
    pass


class AttendanceCorrected(
    AttendanceNoted,
    kind="attendance.corrected",
    topics=_EXAMS,
    words=by_field(
        "way",
        {
            "present": N_("Marked a candidate present"),
            "absent": N_("Marked a candidate absent"),
            "cleared": N_("Cleared a candidate's flags"),
        },
    ),
):
    pass


class SheetsPrinted(
    Payload, kind="sheets.printed", topics=[Topic.EXAMS, Topic.EXPORTS], words=N_("Printed attendance sheets")
):
    sitting: str
    layout: str
    candidates: list[str]


class SheetRead(Payload, kind="sheet.read", topics=_EXAMS, words=N_("Read an attendance sheet")):
    sitting: str
    printing: str | None
    candidates: list[str]


class SheetTakenBack(
    Payload, kind="sheet.taken_back", topics=_EXAMS, words=N_("Undid a page of an attendance sheet")
):
    pass


class RegisterExported(
    Payload,
    kind="register.exported",
    topics=[Topic.EXAMS, Topic.EXPORTS],
    words=N_("Exported the register"),
    subject_is="record",
):
    form: str


class EvidenceExported(
    Payload,
    kind="evidence.exported",
    topics=[Topic.EXAMS, Topic.VIEWINGS, Topic.EXPORTS],
    words=N_("Exported the flagged cases, with their specimens: %(count)s"),
    subject_is="record",
):
    count: int


class ExamResultsExported(
    Payload,
    kind="exam_results.exported",
    topics=[Topic.EXAMS, Topic.EXPORTS],
    words=N_("Exported the registers from %(since)s to %(until)s: %(count)s"),
):
    form: str
    since: str
    until: str
    count: int


# The counter


class MandateSet(
    Payload, kind="mandate.set", topics=_COUNTER, words=N_("Set a mandate"), subject_is="record"
):
    terms: list[dict[str, Any]]
    account: Personal[str]
    person_id: Personal[str | None] = None  # of a signatory who is known by the account's number


class MandateReplaced(
    Payload,
    kind="mandate.replaced",
    topics=_COUNTER,
    words=N_("Replaced an earlier mandate"),
    subject_is="record",
):
    replaced: bool


class MandateOutdated(
    Payload,
    kind="mandate.outdated",
    topics=_COUNTER,
    words=N_("Flagged a mandate, because the one that was to replace it could not be read"),
    subject_is="record",
):
    outdated: bool


class SignatoryListed(
    Payload, kind="signatory.listed", topics=_COUNTER, words=N_("Listed a signatory"), subject_is="record"
):
    mandate: str
    person_id: Personal[str]


class SignatorySuspended(
    Payload,
    kind="signatory.suspended",
    topics=_COUNTER,
    words=N_("Suspended a signatory"),
    subject_is="record",
):
    suspended: bool


class SignatoryReinstated(
    Payload,
    kind="signatory.reinstated",
    topics=_COUNTER,
    words=N_("Ended a signatory's suspension"),
    subject_is="record",
):
    suspended: bool


def _slip_checked(fields: Fields) -> str:
    if fields.get("corrects"):
        return N_("Corrected a slip's details: it is for %(amount)s")
    return N_("Checked a slip for %(amount)s")


class SlipChecked(
    Payload,
    kind="slip.checked",
    topics=_COUNTER,
    words=_slip_checked,
    subject_is="record",
):
    mandate: str | None
    day: str
    problem: str | None
    other_marks: int
    copy_of: list[str] | None
    amount: Personal[str]
    reference: Personal[str]
    plain_reference: Personal[str]
    batch: str | None = None
    page: int | None = None
    pages: int | None = None
    corrects: str | None = None
    is_strict: bool = False
    layout: str | None = None
    is_misplaced: bool = False
    other_place: int | None = None
    unknown_account: Personal[str | None] = None
    person_id: Personal[str | None] = None  # of somebody whose ID is that unknown number

    @classmethod
    def describe(cls, fields: Fields) -> str:
        return super().describe({**fields, "amount": written_amount(Decimal(fields["amount"]))})


class SlipSettled(Payload):
    outcome: str
    day: str
    grounds: dict[str, Any]
    approver: str | None
    note: str | None  # its key


def _passed(fields: Fields) -> str:
    return N_("Passed a slip, approved by %(approver)s") if fields.get("approver") else N_("Passed a slip")


class SlipPassed(SlipSettled, kind="slip.passed", topics=_COUNTER, words=_passed, subject_is="record"):
    pass


class SlipRefused(
    SlipSettled, kind="slip.refused", topics=_COUNTER, words=N_("Refused a slip"), subject_is="record"
):
    pass


class SlipReplaced(
    SlipSettled,
    kind="slip.replaced",
    topics=_COUNTER,
    words=N_("Replaced a slip by a new capture"),
    subject_is="record",
):
    pass


class SlipVoided(
    Payload, kind="slip.voided", topics=_COUNTER, words=N_("Voided a passed slip"), subject_is="record"
):
    passed_on: str  # a device
    day: str
    note: str  # its key


class SlipNoted(
    Payload, kind="slip.noted", topics=_COUNTER, words=N_("Wrote a note on a slip"), subject_is="record"
):
    words: Remark[str]


class SlipNoteListed(
    Payload,
    kind="slip.note_listed",
    topics=_COUNTER,
    words=N_("Filed a note on a slip under this signatory"),
    subject_is="record",
):
    person_id: Personal[str]


class CounterReportExported(
    Payload,
    kind="counter_report.exported",
    topics=[Topic.COUNTER, Topic.EXPORTS],
    words=N_("Exported the counter's report for %(subject)s"),
):
    format: str


# Staff. The subject is the account's name.


class StaffAdded(
    Payload, kind="staff.added", topics=_STAFF, words=N_("Added the staff account %(subject)s, as %(role)s")
):
    role: str


class StaffRemoved(
    Payload, kind="staff.removed", topics=_STAFF, words=N_("Removed the staff account %(subject)s")
):
    pass


class RoleChanged(
    Payload, kind="staff.role_changed", topics=_STAFF, words=N_("Changed the role of %(subject)s to %(role)s")
):
    role: str


class PasswordChanged(
    Payload, kind="staff.password_changed", topics=_STAFF, words=N_("Changed the password of %(subject)s")
):
    pass


class FleetAccountSet(
    Payload,
    kind="fleet.account",
    topics=[Topic.STAFF, Topic.FLEET],
    words=by_field(
        "change",
        {
            "role": N_("Changed the role of the fleet's account %(staff_name)s to %(role)s"),
            "password": N_("Changed the password of the fleet's account %(staff_name)s"),
            "authority": N_("Confirmed the fleet's account %(staff_name)s on the new admin's device"),
            None: N_("Added the account %(staff_name)s for the whole fleet, as %(role)s"),
        },
    ),
):
    """Each version of an account is a subject of its own, which is erased when the next is made."""

    staff_name: str
    role: str
    password_hash: Personal[str]
    serial: int
    warrant: Personal[str]
    change: str | None = None
    removals: int = 0


class FleetAccountRemoved(
    Payload,
    kind="fleet.account_removed",
    topics=[Topic.STAFF, Topic.FLEET],
    words=N_("Removed the account %(subject)s from the whole fleet"),
):
    pass


class PasswordRefused(
    Payload,
    kind="staff.password_refused",
    topics=_STAFF,
    words=N_("Refused a wrong password for %(subject)s (%(in_a_row)s in a row)"),
):
    in_a_row: int


class SignedIn(Payload, kind="staff.signed_in", topics=_STAFF, words=N_("Signed in")):
    pass


class SignedOut(
    Payload,
    kind="staff.signed_out",
    topics=_STAFF,
    words=by_field(
        "cause",
        {
            "idle": N_("Was signed out after no activity"),
            "account changed": N_("Was signed out because the account had changed"),
            None: N_("Signed out"),
        },
    ),
):
    cause: str


# The fleet


class FleetCreated(Payload, kind="fleet.created", topics=_FLEET, words=N_("Started a fleet")):
    pass


class FleetJoined(Payload, kind="fleet.joined", topics=_FLEET, words=N_("Joined a fleet")):
    pass


class FleetLeft(Payload, kind="fleet.left", topics=_FLEET, words=N_("Left its fleet")):
    pass


class DeviceApproved(
    Payload,
    kind="device.approved",
    topics=_FLEET,
    words=N_("Admitted the device %(subject)s to the fleet"),
    subject_is="device",
):
    by_stick: bool = False  # a set-up stick


class DeviceRevoked(
    Payload,
    kind="device.revoked",
    topics=_FLEET,
    words=N_("Revoked the device %(subject)s, after its entry %(last)s"),
    subject_is="device",
):
    last: int


class DeviceNamed(
    Payload, kind="device.named", topics=_FLEET, words=N_("Named a device %(name)s"), subject_is="device"
):
    name: str


class SyncMade(Payload, kind="sync.made", topics=_FLEET, words=N_("Synced with a stick"), steers_sync=True):
    holds: dict[str, int]  # the last counter of each chain
    wants: Mapping[str, list[int]] = {}  # the counters, by chain, of the events whose pictures it lacks
    version: str | None = None


class DeviceExamined(
    Payload,
    kind="device.examined",
    topics=_FLEET,
    words=N_("Told the fleet of a change in its health"),
    steers_sync=True,
):
    faults: list[str]  # the doctor's topics
    warnings: list[str]


class DeviceSetUp(
    Payload, kind="device.set_up", topics=_FLEET, words=N_("Joined a fleet from a set-up stick")
):
    pass


class AuthorityOffered(
    Payload,
    kind="authority.offered",
    topics=_FLEET,
    words=N_("Chose another device to be the admin's device"),
):
    """The subject is a key of its own, which is erased once the offer is taken or withdrawn."""

    heir: str
    sealed: Personal[str]
    serial: int


class AuthorityTaken(Payload, kind="authority.taken", topics=_FLEET, words=N_("Became the admin's device")):
    pass


class AuthorityReplaced(
    Payload,
    kind="authority.replaced",
    topics=_FLEET,
    words=N_("Replaced a lost or stolen admin's device"),
):
    pass


class AuthorityAccepted(
    Payload, kind="authority.accepted", topics=_FLEET, words=N_("Accepted the new admin's device")
):
    pass


def _set_for_fleet(fields: Fields) -> str:
    if fields["value"] is None:
        return N_("Left the setting %(setting)s to each device")
    return N_("Set %(setting)s to %(value)s for the whole fleet")


class FleetSettingSet(Payload, kind="fleet.setting", topics=_FLEET, words=_set_for_fleet):
    """The subject is a key of its own."""

    setting: str
    value: str | None
    serial: int
    warrant: str

    @classmethod
    def describe(cls, fields: Fields) -> str:
        return super().describe({**fields, "setting": str(fields["setting"]).replace("_", "-")})


# This device


class SettingChanged(Payload, kind="setting.changed", words=N_("Set %(subject)s to %(value)s")):
    value: str

    @classmethod
    def describe(cls, fields: Fields) -> str:
        if setting := settings.BY_NAME.get(fields["subject"]):
            return _(setting.words, value=setting.shown(fields["value"]))
        return super().describe(fields)


class LayoutSet(
    Payload, kind="layout.set", words=N_("Saved the form layout %(subject)s"), has_file=True, steers_sync=True
):
    areas: list[Any]
    holders: Sequence[int] = ()
    numbers: Sequence[Any] = ()
    is_redacted: bool = False


class LayoutRemoved(Payload, kind="layout.removed", words=N_("Removed the form layout %(subject)s")):
    pass


class LayoutExported(
    Payload, kind="layout.exported", topics=_EXPORTS, words=N_("Exported a picture of the layout %(subject)s")
):
    pass


class ClockConfirmed(Payload, kind="clock.confirmed", words=N_("Confirmed the clock")):
    was: str | None = None

    @classmethod
    def describe(cls, fields: Fields) -> str:
        if "was" not in fields:
            return super().describe(fields)
        was = datetime.fromisoformat(fields["was"]).astimezone()
        return _("Set the clock, which had said %(was)s", was=f"{was:%Y-%m-%d %H:%M}")


class EvaluationExported(
    Payload,
    kind="evaluation.exported",
    topics=_EXPORTS,
    words=N_("Exported an evaluation of the records. People whose specimens it shows: %(count)s"),
):
    count: int


class AuditExported(
    Payload,
    kind="audit.exported",
    topics=_EXPORTS,
    words=N_("Exported entries of the audit trail: %(count)s"),
):
    """What was typed into the search may name somebody, so it is not kept."""

    count: int
    by_person: bool
    by_staff: bool
    topic: str | None
    since: str | None
    until: str | None


class AimingCardExported(
    Payload, kind="aiming_card.exported", topics=_EXPORTS, words=N_("Saved the aiming card")
):
    pass


class SupportFileExported(
    Payload, kind="support.exported", topics=_EXPORTS, words=N_("Saved the support file")
):
    pass


class PictureMended(Payload, kind="picture.mended", words=N_("Repaired a damaged picture from a good copy")):
    pass


class BackupMade(Payload, kind="backup.made", topics=_EXPORTS, words=N_("Wrote an encrypted backup")):
    left_device: bool = True


class BackupRestored(Payload, kind="backup.restored", words=N_("Restored the device from a backup file")):
    pass


def _recovered(fields: Fields) -> str:
    if "carried" not in fields:
        return N_("Went back to a local backup")
    return N_("Went back to a local backup. Later entries carried over: %(carried)s. Lost: %(lost)s")


class BackupRecovered(Payload, kind="backup.recovered", words=_recovered):
    carried: int = 0
    lost: int = 0


class ReplacedDeleted(
    Payload, kind="replaced.deleted", words=N_("Deleted databases that had been replaced: %(count)s")
):
    count: int


class BackupForgone(
    Payload,
    kind="backup.forgone",
    words=N_("Started an empty database, because the old one was damaged and had no backup"),
):
    pass


class BoxChanged(
    Payload,
    kind="box.changed",
    words=by_field(
        "what",
        {
            "trust_key": N_("Trusted a new key for upgrades"),
            "key_stick": N_("Replaced the box's key stick"),
            "passphrase": N_("Changed the box's passphrase"),
            "time_zone": N_("Changed the time zone"),
            "rotation": N_("Turned the screen"),
            "upgrade": N_("Began an upgrade to version %(version)s"),
            "restart_camera": N_("Restarted the camera"),
            "restart": N_("Restarted the box"),
            "switch_off": N_("Switched the box off"),
        },
    ),
):
    what: str
    version: str | None = None
