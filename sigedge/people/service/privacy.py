"""Export and erase people. These take an ID, which may be on a list without being enrolled."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from sigedge.casebase import CaseBase
from sigedge.cases import erasing
from sigedge.confirming import Shown, require_unchanged
from sigedge.errors import StaleError, UnknownPersonError
from sigedge.exports import Delivery, Destination, Document, deliver
from sigedge.language import N_, _
from sigedge.people import enrolment, erasure, export
from sigedge.people.erasure import ErasurePlan, Footprint
from sigedge.progress import Progress, silently
from sigedge.roles import Permission, Staff
from sigedge.store import erasure as store_erasure
from sigedge.store import events

_ERASED_AT_ONCE = 50  # in one transaction, which checks have to wait for


def footprint(base: CaseBase, person_id: str) -> Footprint:
    with base.reading() as db:
        return erasure.footprint(db, person_id)


def latest_erasure(base: CaseBase) -> int:
    """A number that changes with each erasure, here or by a sync."""
    with base.reading() as db:
        return store_erasure.latest(db)


def export_person(
    base: CaseBase, by: Staff, person_id: str, to: Destination, shown: Shown | None = None
) -> Delivery:
    by.require(Permission.EXPORT_PERSON)
    with base.reading() as db:
        held = footprint(base, person_id)
        require_unchanged(shown, held.shown)
        subjects = held.subjects
        files = export.contents(db, held.person_id, subjects)
    entry = subjects[0], events.PersonExported()
    document = Document(f"record-{subjects[0][:8]}.zip", export.zipped(files), [entry], has_signatures=True)
    return deliver(base, by, to, document)[0]


def erase(base: CaseBase, by: Staff, person_id: str, shown: Shown | None = None) -> Footprint:
    """Returns what has gone. Call it outside a transaction."""
    with base.changing(by, Permission.ERASE) as changes:
        held = footprint(base, person_id)
        require_unchanged(shown, held.shown)
        erasing.erase(changes, held.person_id)
    erasing.finish(base.store)
    return held


def plan_erasing_listed(
    base: CaseBase, names: Mapping[str, str | None], most: int | None = None
) -> ErasurePlan:
    """By ID. A name, where one is given, guards against a mistyped ID."""
    plan = ErasurePlan()
    for person_id, name in names.items():
        try:
            held = footprint(base, person_id)
        except UnknownPersonError:
            plan.left_out[person_id] = N_("nothing is stored under this ID")
            continue
        if other := next((each for each in held.names if enrolment.is_other_name(each, name)), None):
            plan.left_out[person_id] = _("it belongs to %(other)s, not to %(name)s", other=other, name=name)
        else:
            plan.add(held, most)
    return plan


def plan_erasing_unseen(base: CaseBase, days: int, most: int | None = None) -> ErasurePlan:
    """Those who have not been enrolled, checked or put on a list for so long."""
    plan = ErasurePlan()
    with base.reading() as db:
        since = erasure.cutoff(db, days)
        ids = erasure.ids_unseen_since(db, since)
    for person_id in ids:
        with base.reading() as db, suppress(UnknownPersonError):
            if (held := footprint(base, person_id)).last_seen and held.last_seen < since:
                if why := erasure.why_kept(db, held.person_id):
                    plan.left_out[held.person_id] = why
                else:
                    plan.add(held, most)
    return plan


def erase_many(
    base: CaseBase, by: Staff, person_ids: Sequence[str], shown: Shown, progress: Progress = silently
) -> int:
    """Those of a plan, a few to a transaction. Call it outside one. Returns how many."""
    by.require(Permission.ERASE)
    plan, erased = plan_erasing_listed(base, dict.fromkeys(person_ids)), 0
    require_unchanged(shown, plan.shown)
    ids = list(plan.by_id)
    batches = [ids[at : at + _ERASED_AT_ONCE] for at in range(0, len(ids), _ERASED_AT_ONCE)]
    try:
        for batch in progress(batches, "Erasing"):
            with base.changing(by) as changes:
                now = plan_erasing_listed(base, dict.fromkeys(batch)).footprints
                if not all(map(plan.covers, now)):
                    words = N_(
                        "%(count)d were erased. The rest were not, because one of them has just been seen."
                    )
                    raise StaleError(_(words, count=erased))
                for held in now:
                    with suppress(UnknownPersonError):  # their only listing named somebody before them too
                        erasing.erase(changes, held.person_id)
            erased += len(batch)
    finally:
        erasing.finish(base.store)
    return erased
