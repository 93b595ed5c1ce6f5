"""Search for leads, look into them, dismiss them, and merge duplicates.

A `key` is `Lead.key`. `shown` is the property of that name of whatever the page or the prompt showed.
"""

import math
from collections.abc import Iterator
from datetime import date

from sqlite_utils import Database

from sigedge import exports
from sigedge.casebase import CaseBase
from sigedge.cases import rebuilding
from sigedge.checks.service import record_viewing
from sigedge.confirming import Shown, require_unchanged
from sigedge.errors import InvalidInputError
from sigedge.language import _
from sigedge.leads import duplicates, records, search, wording
from sigedge.leads.duplicates import DuplicateMerge, Parting, PastMerge
from sigedge.leads.records import Exhibit, Lead
from sigedge.progress import Progress, silently
from sigedge.reports.spreadsheet import workbook
from sigedge.roles import Permission, Staff
from sigedge.store import events
from sigedge.store.spellings import is_same
from sigedge.text import clean_reason


def search_for_leads(
    base: CaseBase, by: Staff, progress: Progress = silently, most_seconds: float = math.inf
) -> int:
    """Among what has changed since the last time. Call it outside a transaction. Returns how many people."""
    by.require(Permission.FOLLOW_LEADS)
    return search.catch_up(base.store, progress, most_seconds)


def is_search_due(base: CaseBase) -> bool:
    with base.reading() as db:
        return search.is_due(db)


def leads(base: CaseBase, by: Staff) -> list[Lead]:
    """Dismissed ones too."""
    by.require(Permission.FOLLOW_LEADS)
    with base.reading() as db:
        return records.leads(db)


def get(base: CaseBase, by: Staff, key: str) -> Lead:
    if found := next((lead for lead in leads(base, by) if lead.key == key), None):
        return found
    raise InvalidInputError(_("There is no such lead. It may have been dealt with, or it may have changed."))


def exhibits(base: CaseBase, by: Staff, lead: Lead) -> list[Exhibit]:
    """The facts about a lead's signatures, without their pictures."""
    by.require(Permission.FOLLOW_LEADS)
    with base.reading() as db:
        return records.exhibits(db, lead)


def view(base: CaseBase, by: Staff, key: str) -> tuple[Lead, list[Exhibit]]:
    """For a page that shows the pictures, which is on each person's record."""
    with base.changing(by, Permission.FOLLOW_LEADS) as changes:
        lead = get(base, by, key)
        for party in lead.parties:
            if party.is_enrolled:
                record_viewing(changes, party.subject)
        return lead, records.exhibits(changes.db, lead)


def dismiss(base: CaseBase, by: Staff, key: str, reason: str, shown: Shown | None = None) -> Lead:
    """It stays dismissed for these IDs, whatever else they sign. A further ID makes a new lead."""
    reason = clean_reason(reason)
    with base.changing(by, Permission.FOLLOW_LEADS) as changes:
        require_unchanged(shown, (lead := get(base, by, key)).shown)
        if lead.dismissal:
            raise InvalidInputError(_("%(actor)s has already dismissed it.", actor=lead.dismissal.actor))
        among = [party.subject for party in lead.parties]
        for subject in among:
            changes.record(subject, events.LeadDismissed(key=key, lead=lead.kind, among=among, reason=reason))
        return lead


def reopen(base: CaseBase, by: Staff, key: str, shown: Shown | None = None) -> Lead:
    with base.changing(by, Permission.FOLLOW_LEADS) as changes:
        require_unchanged(shown, (lead := get(base, by, key)).shown)
        if not lead.dismissal:
            raise InvalidInputError(_("That lead is not dismissed."))
        for subject, dismissal in records.dismissals_of(changes.db, lead):
            changes.record(subject, events.LeadReopened(key=dismissal))
        return lead


def export_spreadsheet(base: CaseBase, by: Staff, to: exports.Destination) -> exports.Delivery:
    """Every lead, and the facts about each one's signatures. It holds no picture."""
    with base.reading() as db:
        found = leads(base, by)
        sheets = {"Leads": list(_lead_rows(found)), "Signatures": list(_signature_rows(db, found))}
    entry = "leads", events.LeadsExported(count=len(found))
    document = exports.Document(f"leads-{date.today()}.xlsx", workbook(sheets), [entry])
    return exports.deliver(base, by, to, document)[0]


# Duplicates


def plan_merge(base: CaseBase, by: Staff, main_id: str, duplicate_id: str) -> DuplicateMerge:
    by.require(Permission.MERGE_DUPLICATES)
    with base.reading() as db:
        return duplicates.plan_merge(db, base.id_meant(main_id), base.id_meant(duplicate_id))


def merge(
    base: CaseBase, by: Staff, main_id: str, duplicate_id: str, shown: Shown | None = None
) -> DuplicateMerge:
    """Any two IDs, whether or not a lead names them. Call it outside a transaction."""
    with base.changing(by, Permission.MERGE_DUPLICATES) as changes:
        require_unchanged(shown, (planned := plan_merge(base, by, main_id, duplicate_id)).shown)
        duplicates.merge(changes, planned)
    rebuilding.finish_if_interrupted(base.store, silently)
    return planned


def past_merges(base: CaseBase, by: Staff) -> list[PastMerge]:
    by.require(Permission.FOLLOW_LEADS)
    with base.reading() as db:
        return duplicates.past_merges(db)


def merge_of(base: CaseBase, by: Staff, former_id: str) -> PastMerge:
    if found := next((each for each in past_merges(base, by) if is_same(each.former_id, former_id)), None):
        return found
    raise InvalidInputError(_("the ID %(former_id)r has not been merged into another", former_id=former_id))


def plan_parting(base: CaseBase, by: Staff, key: str) -> Parting:
    """Here `key` is that of a `PastMerge`."""
    by.require(Permission.MERGE_DUPLICATES)
    with base.reading() as db:
        return duplicates.plan_parting(db, key)


def part(base: CaseBase, by: Staff, key: str, shown: Shown | None = None) -> Parting:
    """Undo a merge. Call it outside a transaction."""
    with base.changing(by, Permission.MERGE_DUPLICATES) as changes:
        require_unchanged(shown, (planned := plan_parting(base, by, key)).shown)
        duplicates.part(changes, planned)
    rebuilding.finish_if_interrupted(base.store, silently)
    return planned


def _lead_rows(found: list[Lead]) -> Iterator[list[object]]:
    yield ["Lead", "Kind", "ID", "Name", "IDs in the lead", "State", "Reason", "Dismissed by", "Dismissed on"]
    for lead in found:
        dismissal = lead.dismissal
        state = ["dismissed", dismissal.reason, dismissal.actor, dismissal.time] if dismissal else ["open"]
        for person_id, name in lead.names.items():
            yield [lead.key, lead.kind.words, person_id, name, len(lead.names), *state]


def _signature_rows(db: Database, found: list[Lead]) -> Iterator[list[object]]:
    yield ["Lead", "ID", "Name", "Date", "Signature", "Hand"]
    for lead in found:
        for each in records.exhibits(db, lead):
            yield [lead.key, each.party.person_id, each.party.name, each.day, wording.source(each), each.hand]
