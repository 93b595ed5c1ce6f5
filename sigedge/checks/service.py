"""Put checks on the record, show staff the evidence, and take their rulings.

Each change is one transaction, or part of the caller's.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple, TypeVar

from sqlite_utils import Database

from sigedge import exports
from sigedge.casebase import CaseBase, Signature
from sigedge.cases import checking, erasing
from sigedge.checks import learning, lockout, pictures, records, reuse
from sigedge.checks.findings import Finding, examine, examine_discreetly
from sigedge.checks.learning import Learned, Lesson
from sigedge.checks.printed_ids import ids_on
from sigedge.checks.records import Check, Ruling
from sigedge.confirming import Shown, require_unchanged
from sigedge.errors import InvalidInputError, StaleError, StorageError, UnreadableImageError
from sigedge.features.query import Query
from sigedge.imaging.decoding import ImageSource, read_picture
from sigedge.imaging.ink import Ink, drawn_specimen
from sigedge.imaging.tone import reduced
from sigedge.language import _
from sigedge.progress import Progress, silently
from sigedge.reasons import Reason
from sigedge.results import Person, Specimen, Status
from sigedge.roles import Permission, Staff
from sigedge.store import clock, events, log
from sigedge.store import records as people
from sigedge.store.changes import Changes
from sigedge.store.settings import LEARNING, PAPER_IDS
from sigedge.text import clean_reason

Outcome = TypeVar("Outcome")

MOST_SPECIMENS_SHOWN, MOST_ACCEPTED_SHOWN = 6, 4
_READ_SIDE = 2400  # pixels
_ONE_VIEWING = timedelta(minutes=1)  # a page and its pictures


class Calls(NamedTuple):
    """What needs a member of staff."""

    waiting: int
    is_paused: bool


@dataclass(frozen=True)
class Evidence:
    person: Person
    specimens: list[Specimen]  # an enrolled one first, then the newest
    accepted: list[Check]  # their latest other signatures that stand
    is_locked_out: bool  # by repeated failures, from a match on the public screen
    originals: list[Check]  # the earlier checks that show the very same signing


def check(base: CaseBase, by: Staff, image: Signature, person_id: str | None = None) -> Check:
    """One that staff make themselves."""
    finding = examine(base, image, person_id)
    with base.changing(by):
        made = record(base, finding)
    learn_from(base, [made])
    return made


def check_unattended(
    base: CaseBase,
    image: Signature,
    person_id: str | None,
    settle: Callable[[CaseBase, Finding], Outcome],
    *,
    keeps_going: bool = False,
) -> Outcome:
    """One that the signer makes. `settle` records it, in the transaction that counts it towards a lockout.

    After repeated failures it raises PausedError or, if the queue `keeps_going`, IdNeededError without an ID.
    """
    finding = examine_discreetly(base, image, person_id)
    with base.changing() as changes:
        lockout.admit(changes.db, person_id and finding.person_id, keeps_going)
        outcome = settle(base, lockout.counted(changes.db, finding))
    if isinstance(outcome, Check):
        learn_from(base, [outcome])
    return outcome


def id_on(base: CaseBase, image: ImageSource, layout: str | None = None) -> str:
    """The one enrolled ID that a slip or card shows, in a barcode, a QR code or print."""
    known = ids_on(base, read_picture(image), layout).known
    with base.reading() as db:
        found = [each.person_id for each in people.people_with_ids(db, known)]
    if len(found) != 1:
        seen = "more than one enrolled ID" if found else "no enrolled ID"
        raise UnreadableImageError(f"{seen} could be read on it: give the ID")
    return found[0]


def id_claimed_by(base: CaseBase, image: ImageSource) -> str | None:
    """For a check at the kiosk that was given no ID: the one known ID on the paper, if that is read."""
    with base.reading() as db:
        if (reading := PAPER_IDS.of(db)) == "off":
            return None
    known = ids_on(base, reduced(read_picture(image), _READ_SIDE), reads_print=reading == "print").known
    return known[0] if len(known) == 1 else None


def record(
    base: CaseBase, finding: Finding, context: str | None = None, recaptures: Collection[str] = ()
) -> Check:
    """Anything but a match then waits in the queue. The ID need not be enrolled.

    A signing that was used before is no match, so act on the check's decision and not on the finding's.
    `recaptures` are the other contexts that the same paper is known to be in.
    """
    key, query = log.new_key(), Query(finding.ink)
    with base.changing() as changes:
        subject, listed = _subject(changes.db, finding.person_id, key, query)
        is_enrolled, occasion = subject != key, [*recaptures, *filter(None, [context])]
        originals = reuse.originals(changes.db, subject, query, occasion) if is_enrolled else []
        if originals:
            finding = reuse.as_reused(finding)
        ids = filter(None, (finding.person_id, finding.resembles, finding.might_be))
        writers = [person for each in ids for person in people.keys_of(changes.db, each)]
        made = events.CheckMade(
            key=key,
            claimed=finding.claimed,
            context=context,
            decision=finding.decision,
            reason=finding.reason.sentence,
            reason_code=finding.reason,
            score=finding.score,
            band=finding.band,
            resembles=finding.resembles and people.find_key(changes.db, finding.resembles),
            copy_of=originals or None,
            **listed,
        )
        changes.record(subject, made)
        pictures.keep(changes.db, key, finding.ink, [subject, *writers])
        if is_enrolled:
            reuse.keep(changes.db, subject, key, query)
        learning.await_offer(changes.db, key)
        return records.get(changes.db, key)


def by_other_means(
    base: CaseBase, by: Staff, person_id: str, means: str, context: str | None = None
) -> Check:
    """For somebody who cannot sign. `means` says how staff made sure. The ID need not be enrolled."""
    key, means = log.new_key(), clean_reason(means)
    with base.changing(by) as changes:
        subject, listed = _subject(changes.db, base.id_meant(person_id), key)
        made = events.CheckMade(
            key=key,
            claimed=True,
            context=context,
            reason=Reason.OTHER_MEANS.sentence,
            reason_code=Reason.OTHER_MEANS,
            ruling=Ruling.ACCEPTED,
            ruled_by=by.actor,
            ruling_reason=means,
            **listed,
        )
        changes.record(subject, made)
        return records.get(changes.db, key)


def warning_about(base: CaseBase, person_id: str) -> str | None:
    """What staff should know before they vouch for an ID, since no comparison will tell them."""
    person_id = base.id_meant(person_id)
    with base.reading() as db:
        if not (key := people.find_key(db, person_id)):
            return _("Nobody is enrolled with the ID %(id)s.", id=person_id)
        person = people.person(db, key)
    who = f"{person.name} ({person_id})" if person.name else person_id
    if person.suspended:
        return _("%(who)s is suspended.", who=who)
    return (
        _("Two devices enrolled the ID %(id)s, which may be two people.", id=person_id)
        if person.disputed
        else None
    )


def rule(
    base: CaseBase,
    by: Staff,
    key: str,
    ruling: Ruling,
    reason: str,
    shown: Shown | None = None,
    *,
    on_proof: bool = False,
) -> Check:
    """A later ruling is a new entry, and the earlier one stays in the log. `shown` is `Check.shown`.

    `on_proof` says that staff made sure who the signer is. So does a reason among `learning.PROOFS`.
    """
    check = record_ruling(base, by, key, ruling, reason, shown, on_proof)
    learn_from(base, [check])
    return check


def record_ruling(
    base: CaseBase,
    by: Staff,
    key: str,
    ruling: Ruling,
    reason: str,
    shown: Shown | None = None,
    on_proof: bool = False,
) -> Check:
    """`rule`, for a service that has more to do before anything is learned."""
    reason = clean_reason(reason)
    with base.changing(by) as changes:
        check = records.get(changes.db, key)
        require_unchanged(shown, check.shown)
        if ruling == Ruling.ACCEPTED and check.person_id is None:
            raise InvalidInputError("nobody was recognised, so there is nobody to accept: ask for an ID")
        for permission in check.permissions_to(ruling):
            by.require(permission)
        ruled = events.CheckRuled(
            key=key,
            decision=check.decision,
            ruling=ruling,
            ruled_by=by.actor,
            ruling_reason=reason,
            by_supervisor=by.may(Permission.CHANGE_RULING),
            on_proof=(is_vouched := ruling == Ruling.ACCEPTED and (on_proof or learning.is_proof(reason))),
        )
        changes.record(check.subject, ruled)
        learning.take_back(changes, [check])
        if is_vouched:
            learning.await_offer(changes.db, key)
        return records.get(changes.db, key)


def rule_on_many(
    base: CaseBase,
    by: Staff,
    keys: Iterable[str],
    ruling: Ruling,
    reason: str,
    shown: Shown | None = None,
    *,
    on_proof: bool = False,
) -> list[Check]:
    """On all of these routine doubts, or on none. `shown` is `shown_of` the ones that staff saw."""
    if not (keys := list(dict.fromkeys(keys))):
        raise InvalidInputError(_("Tick at least one signature."))
    with base.changing(by) as changes:
        for check in [records.get(changes.db, key) for key in keys]:
            who = check.person_id or check.key
            if check.ruling:
                said = _("Nothing was done, because %(actor)s has already decided on %(who)s.")
                raise StaleError(said % {"actor": check.ruled_by, "who": who})
            if shown is not None and shown.get(check.key) != check.person_id:
                raise StaleError(_("Nothing was done, because %(who)s was not on the page.", who=who))
            if not check.is_routine:
                said = _("Nothing was done, because the check of %(who)s needs its own decision.", who=who)
                raise InvalidInputError(said)
        ruled = [record_ruling(base, by, key, ruling, reason, None, on_proof) for key in keys]
    learn_from(base, ruled)
    return ruled


def shown_of(checks: Iterable[Check]) -> Shown:
    return {check.key: check.person_id or "" for check in checks}


def check_again(base: CaseBase, by: Staff, key: str, person_id: str) -> Check:
    """Hold a waiting signature against an ID. The new check takes its place in the queue."""
    finding = examine(base, ink(base, key), person_id)
    with base.changing(by):
        if (check := get(base, key)).context or not check.is_waiting:
            raise InvalidInputError("that check is already decided, or belongs to a sitting or a slip")
        rule(base, by, key, Ruling.TRY_AGAIN, "Checked again, against an ID.")
        made = record(base, finding)
    learn_from(base, [made])
    return made


def learn(base: CaseBase, progress: Progress = silently) -> Counter[Learned]:
    """From every check on this device that has become ready, as a sitting's do when it is closed."""
    return learning.learn(base, None, progress)


def learn_from(base: CaseBase, checks: Iterable[Check]) -> None:
    """After the transaction that may have made them ready. A full disk leaves them to `learn`."""
    with suppress(StorageError):
        learning.learn(base, [check.key for check in checks if check.is_accepted])


def is_learning(base: CaseBase) -> bool:
    with base.reading() as db:
        return LEARNING.of(db)


def proposals(base: CaseBase) -> list[Check]:
    """The signatures that clerks have vouched for on this device, and that wait for a supervisor."""
    with base.reading() as db:
        return [each.check for each in learning.proposals(db)]


def confirm_proposals(base: CaseBase, by: Staff, keys: Iterable[str], shown: Shown | None = None) -> int:
    """Each is a transaction of its own. Returns how many were kept. `shown` is `shown_of` the proposals."""
    kept = 0
    for lesson in _proposed(base, by, keys, shown):
        with base.changing(by):
            kept += learning.offer(base, lesson) != Learned.PASSED_OVER
    return kept


def decline_proposals(base: CaseBase, by: Staff, keys: Iterable[str], shown: Shown | None = None) -> None:
    """The checks stand as they were ruled, but their signatures join no case."""
    with base.changing(by) as changes:
        for lesson in _proposed(base, by, keys, shown):
            changes.record(lesson.check.subject, events.ProposalDeclined(key=lesson.check.key))
            learning.pass_over(changes.db, lesson.check.key)


def _proposed(base: CaseBase, by: Staff, keys: Iterable[str], shown: Shown | None) -> list[Lesson]:
    by.require(Permission.CONFIRM_PROPOSALS)
    if not (keys := list(dict.fromkeys(keys))):
        raise InvalidInputError(_("Tick at least one signature."))
    with base.reading() as db:
        waiting = {each.check.key: each for each in learning.proposals(db)}
    for key in keys:
        if key not in waiting or (shown is not None and shown.get(key) != waiting[key].check.person_id):
            raise StaleError(_("Nothing was done, because one of those is no longer waiting."))
    return [waiting[key] for key in keys]


def get(base: CaseBase, key: str) -> Check:
    with base.reading() as db:
        return records.get(db, key)


def waiting(base: CaseBase, most: int = 50, skipping: int = 0, *, latest_first: bool = False) -> list[Check]:
    """The review queue, which on the admin's device is the fleet's. The worst band first, then the latest."""
    with base.reading() as db:
        return records.waiting(db, most, skipping, latest_first)


def routine(base: CaseBase, most: int = 50, skipping: int = 0) -> list[Check]:
    """The part of the queue that `rule_on_many` takes, the earliest first."""
    with base.reading() as db:
        return records.routine(db, most, skipping)


def calls(base: CaseBase) -> Calls:
    with base.reading() as db:
        return Calls(records.waiting_count(db), lockout.is_paused(db))


def is_paused(base: CaseBase, *, keeps_going: bool = False) -> bool:
    """Whether the public screen is calling for staff."""
    with base.reading() as db:
        return lockout.is_paused(db, keeps_going)


def resume_screen(base: CaseBase, by: Staff) -> None:
    with base.changing(by) as changes:
        lockout.resume(changes)


def purge_pictures(base: CaseBase, by: Staff | None = None) -> int:
    while True:
        with base.changing(by) as changes:
            if not reuse.take_before_purge(changes.db):
                purged = pictures.purge(changes)
                break
    erasing.finish_if_interrupted(base.store)
    return purged


def ink(base: CaseBase, key: str) -> Ink:
    """What was signed. It is for staff's eyes only."""
    with base.reading() as db:
        return pictures.ink_of(db, key)


def signature_picture(base: CaseBase, key: str) -> bytes:
    return pictures.drawn(ink(base, key))


def view_evidence(base: CaseBase, by: Staff, key: str) -> Evidence | None:
    """What a check is compared with. None where it concerns nobody who is enrolled."""
    with base.changing(by) as changes:
        db = changes.db
        check = records.get(db, key)
        own = check.subject if people.exists(db, check.subject) else None
        if not (person := own or (check.person_id and people.find_key(db, check.person_id))):
            return None
        record_viewing(changes, person, check.key)
        found, accepted = people.person(db, person), records.accepted_beside(db, check, MOST_ACCEPTED_SHOWN)
        return Evidence(
            found,
            _to_show(people.specimens(db, person)),
            accepted,
            lockout.is_locked_out(db, found.person_id),
            records.originals_of(db, check),
        )


def view_evidence_of_many(base: CaseBase, by: Staff, checks: Iterable[Check]) -> dict[str, Evidence | None]:
    """By the check's key, in one write to the disk."""
    with base.changing(by):
        return {check.key: view_evidence(base, by, check.key) for check in checks}


def specimen_picture(base: CaseBase, by: Staff, key: str, place: int) -> bytes:
    """A PNG of one of `view_evidence`'s specimens, drawn as the check's own ink is."""
    evidence = view_evidence(base, by, key)
    if evidence is None or place >= len(evidence.specimens):
        raise InvalidInputError("there is no such specimen")
    return drawn_specimen(base.specimen_image(evidence.specimens[place].key))


def overlay_picture(base: CaseBase, by: Staff, key: str) -> bytes:
    if (evidence := view_evidence(base, by, key)) is None:
        raise InvalidInputError("there is no specimen to compare it with")
    return base.explain(evidence.person.person_id, ink(base, key))


def export_overlay(
    base: CaseBase,
    by: Staff,
    person_id: str,
    image: Signature,
    to: exports.Destination,
    layout: str | None = None,
) -> exports.Delivery:
    picture = base.explain(person_id, image, layout=layout)
    with base.reading() as db:
        entries = [
            (person, events.OverlayExported()) for person in people.keys_of(db, base.id_meant(person_id))
        ]
    return exports.deliver(
        base, by, to, exports.Document("Overlay.png", picture, entries, has_signatures=True)
    )[0]


def record_viewing(changes: Changes, person: str, check: str | None = None) -> None:
    last = log.latest_time(changes.db, person, events.SpecimensViewed.kind, changes.actor)
    if not last or abs(clock.now() - datetime.fromisoformat(last)) >= _ONE_VIEWING:
        changes.record(person, events.SpecimensViewed(check=check) if check else events.SpecimensViewed())


def _to_show(specimens: list[Specimen]) -> list[Specimen]:
    """Staff must not hold a signature only against what earlier checks have added."""
    newest = [each for each in specimens[::-1] if each.status != Status.RETIRED]
    enrolled = [each for each in newest if each.status == Status.ACTIVE and not each.origin.is_learned]
    return list(dict.fromkeys(enrolled[:1] + newest))[:MOST_SPECIMENS_SHOWN]


def _subject(
    db: Database, person_id: str | None, check: str, query: Query | None = None
) -> tuple[str, dict[str, Any]]:
    """The person's key, or else the check's own and the ID, if any, that it lists.

    Under an ID that two records have, it goes to the one whose specimens the signature is like.
    """
    if person_id is None:
        return check, {}
    if len(keys := people.keys_of(db, person_id)) == 1:
        return keys[0], {}
    person, is_clear = checking.record_most_like(db, person_id, query) if keys and query else (None, False)
    if person:
        return person, {"told_apart": is_clear}
    return check, {"person_id": person_id}
