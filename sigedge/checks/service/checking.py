"""Check a signature, and put the check on the record."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from sqlite_utils import Database

from sigedge.casebase import CaseBase, Signature
from sigedge.cases import checking
from sigedge.checks import learning, lockout, pictures, records, reuse
from sigedge.checks.findings import Finding, examine, examine_discreetly
from sigedge.checks.printed_ids import ids_on
from sigedge.checks.records import Check, Ruling
from sigedge.checks.service.evidence import ink
from sigedge.checks.service.retaining import learn_from
from sigedge.checks.service.rulings import rule
from sigedge.errors import InvalidInputError, UnreadableImageError
from sigedge.features.query import Query
from sigedge.imaging.decoding import ImageSource, read_picture
from sigedge.imaging.tone import reduced
from sigedge.language import N_, _
from sigedge.reasons import Reason
from sigedge.roles import Staff
from sigedge.store import events, log
from sigedge.store import records as people
from sigedge.store.settings import PAPER_IDS
from sigedge.text import clean_reason

Outcome = TypeVar("Outcome")
_READ_SIDE = 2400  # pixels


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
        raise UnreadableImageError(
            "more than one enrolled ID could be read on it: give the ID"
            if found
            else "no enrolled ID could be read on it: give the ID"
        )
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


def check_again(base: CaseBase, by: Staff, key: str, person_id: str) -> Check:
    """Hold a waiting signature against an ID. The new check takes its place in the queue."""
    finding = examine(base, ink(base, key), person_id)
    with base.changing(by):
        if (check := get(base, key)).context or not check.is_waiting:
            raise InvalidInputError("that check is already decided, or belongs to a sitting or a slip")
        rule(base, by, key, Ruling.TRY_AGAIN, N_("Checked again, against an ID."))
        made = record(base, finding)
    learn_from(base, [made])
    return made


def get(base: CaseBase, key: str) -> Check:
    with base.reading() as db:
        return records.get(db, key)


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
