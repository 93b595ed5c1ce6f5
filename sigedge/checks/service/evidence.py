"""A check's pictures, and who has looked at them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sigedge import exports
from sigedge.casebase import CaseBase, Signature
from sigedge.cases import erasing
from sigedge.checks import lockout, pictures, records, reuse
from sigedge.checks.records import Check
from sigedge.errors import InvalidInputError
from sigedge.imaging.ink import Ink, drawn_specimen
from sigedge.results import Person, Specimen, Status
from sigedge.roles import Staff
from sigedge.store import clock, events, log
from sigedge.store import records as people
from sigedge.store.changes import Changes

MOST_SPECIMENS_SHOWN, MOST_ACCEPTED_SHOWN = 6, 4
_ONE_VIEWING = timedelta(minutes=1)  # a page and its pictures


@dataclass(frozen=True)
class Evidence:
    person: Person
    specimens: list[Specimen]  # an enrolled one first, then the newest
    accepted: list[Check]  # their latest other signatures that stand
    is_locked_out: bool  # by repeated failures, from a match on the public screen
    originals: list[Check]  # the earlier checks that show the very same signing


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
