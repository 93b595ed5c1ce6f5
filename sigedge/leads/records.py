"""Leads as staff see them: links that share a signature, put together, as far as they still hold."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import NamedTuple

from sqlite_utils import Database

from sigedge.checks import records as checks
from sigedge.checks.records import Check
from sigedge.confirming import Shown
from sigedge.language import N_
from sigedge.leads.hands import FEWEST_IN_A_SECOND_HAND
from sigedge.leads.links import LeadKind, Link, Side
from sigedge.results import Specimen, Status
from sigedge.store import aliases, records, remarks
from sigedge.store.spellings import is_same

_KEY_LENGTH = 8
_MOST_MATCHES = 6
# Each link's signatures, less those that have since been retired, withdrawn or set aside.
_STANDING = """
    WITH link AS (
        SELECT lead_links.rowid AS number, lead, signatures, other_signatures, resemblance,
            coalesce((SELECT person FROM aliases WHERE alias = subject), subject) AS one,
            coalesce((SELECT person FROM aliases WHERE alias = other), other) AS two
        FROM lead_links
    )
    SELECT lead, resemblance, one, ({}), two, ({}) FROM link ORDER BY number
"""
_STILL = """
    SELECT json_group_array(value) FROM json_each({keys})
    WHERE EXISTS (SELECT 1 FROM specimens WHERE person = {who} AND specimen = value AND status != 'retired')
    OR EXISTS (SELECT 1 FROM unmatched_checks AS done WHERE done.subject = {who} AND done.key = value)
"""
_CHECKS_AMONG = """
    SELECT key FROM checks WHERE subject = ? AND key IN (SELECT value FROM json_each(?)) ORDER BY event
"""
_WHO = """
    SELECT people.key, person_id, name, TRUE FROM json_each(?1) CROSS JOIN people ON people.key = value
    UNION ALL SELECT subject, checks.person_id, name, FALSE FROM json_each(?1)
    CROSS JOIN checks ON subject = value AND checks.key = value LEFT JOIN people USING (person_id)
"""


class Party(NamedTuple):
    subject: str
    person_id: str
    name: str | None
    is_enrolled: bool  # or else the subject is a check, made while the ID was only on a list


class Dismissal(NamedTuple):
    key: str
    reason: str
    actor: str
    time: datetime


@dataclass(frozen=True)
class Lead:
    key: str  # it depends only on the kind and the people, so every device has the same
    kind: LeadKind
    parties: list[Party]  # in the order of their IDs
    links: list[Link]
    dismissal: Dismissal | None

    @property
    def names(self) -> dict[str, str | None]:
        """By ID."""
        return {party.person_id: party.name for party in self.parties}

    @property
    def resemblance(self) -> float:
        return max(link.resemblance for link in self.links)

    @property
    def shown(self) -> Shown:
        dismissal = self.dismissal and f"{self.dismissal.actor}: {self.dismissal.reason}"
        return {N_("list of IDs"): ", ".join(self.names), N_("dismissal"): dismissal or ""}


@dataclass(frozen=True)
class Exhibit:
    """One signature in a lead."""

    party: Party
    source: Specimen | Check
    hand: int | None  # from 1, where one ID has several

    @property
    def check(self) -> Check | None:
        return self.source if isinstance(self.source, Check) else None

    @property
    def day(self) -> date:
        """When it was signed or, where that is not known, enrolled."""
        if isinstance(self.source, Check):
            return self.source.time.astimezone().date()
        return self.source.signed_on or self.source.added_at.astimezone().date()


def leads(db: Database) -> list[Lead]:
    """By kind. Within each, the most IDs come first, and then the clearest."""
    found = list(_standing(db))
    subjects = json.dumps(list({side.subject for link in found for side in (link.one, link.other)}))
    parties = {
        subject: Party(subject, person_id, name, bool(is_enrolled))
        for subject, person_id, name, is_enrolled in db.execute(_WHO, [subjects])
    }
    found = [link for link in found if _still_holds(link, parties)]
    # A duplicate's checks are bound to resemble the other ID too.
    twice = {_pair(link) for link in found if link.kind == LeadKind.DUPLICATE}
    found = [link for link in found if link.kind != LeadKind.SEVERAL_IDS or _pair(link) not in twice]
    gathered = defaultdict[tuple[LeadKind, frozenset[str]], list[Link]](list)
    for group in _joined(found):
        gathered[group[0].kind, frozenset().union(*map(_pair, group))] += group
    dismissed = _dismissals(db)
    return sorted(
        (
            Lead(
                hashlib.sha256(" ".join([kind, *sorted(among)]).encode()).hexdigest()[:_KEY_LENGTH],
                kind,
                sorted((parties[each] for each in among), key=lambda party: (party.person_id, party.subject)),
                group,
                next((each for covered, each in dismissed[kind, min(among)] if among <= covered), None),
            )
            for (kind, among), group in gathered.items()
        ),
        key=_order,
    )


def dismissals_of(db: Database, lead: Lead) -> list[tuple[str, str]]:
    """The subject and the key of each entry that keeps a lead dismissed. Two devices may have made one."""
    dismissed, among = _dismissals(db), {party.subject for party in lead.parties}
    return [
        (subject, dismissal.key)
        for subject in sorted(among)
        for covered, dismissal in dismissed[lead.kind, subject]
        if among <= covered
    ]


def exhibits(db: Database, lead: Lead) -> list[Exhibit]:
    """By ID, and then the earliest first."""
    hands, found = _hands(lead), []
    keys = {key for link in lead.links for side in (link.one, link.other) for key in side.signatures}
    for party in lead.parties:
        specimens = [each for each in records.specimens(db, party.subject) if each.key in keys]
        checked = db.execute(_CHECKS_AMONG, [party.subject, json.dumps(list(keys))]).fetchall()
        sources: list[Specimen | Check] = [*specimens, *(checks.get(db, key) for (key,) in checked)]
        found += [Exhibit(party, each, hands.get(each.key)) for each in sources]
    if lead.kind == LeadKind.TWO_HANDS:
        found += _matches(db, found)
    return sorted(found, key=lambda each: (each.party.person_id, each.day, _moment(each.source)))


def _matches(db: Database, found: list[Exhibit]) -> list[Exhibit]:
    """They show whether the first hand still signs, as long as only that hand can match."""
    active = [
        each for each in found if isinstance(each.source, Specimen) and each.source.status == Status.ACTIVE
    ]
    if {each.hand for each in active} != {1}:
        return []
    query = """
        SELECT key FROM checks CROSS JOIN pictures ON check_key = key
        WHERE subject = ?1 AND decision = 'match'
        AND NOT EXISTS (SELECT 1 FROM specimens WHERE person = ?1 AND specimens.check_key = key)
        ORDER BY event DESC LIMIT ?2
    """
    latest = db.execute(query, [active[0].party.subject, _MOST_MATCHES]).fetchall()
    return [replace(active[0], source=checks.get(db, key)) for (key,) in reversed(latest)]


def _moment(source: Specimen | Check) -> datetime:
    return source.time if isinstance(source, Check) else source.added_at


def _hands(lead: Lead) -> dict[str, int]:
    """By each signature's key. A later search may have added to a hand that an earlier one found."""
    if lead.kind != LeadKind.TWO_HANDS:
        return {}
    numbers = {key: 1 for link in lead.links for key in link.one.signatures}
    for link in lead.links:
        known = [numbers[key] for key in link.other.signatures if numbers.get(key, 1) > 1]
        numbers |= dict.fromkeys(link.other.signatures, known[0] if known else max(numbers.values()) + 1)
    return numbers


def _standing(db: Database) -> Iterator[Link]:
    sides = _STILL.format(keys="signatures", who="one"), _STILL.format(keys="other_signatures", who="two")
    for kind, resemblance, one, ours, other, theirs in db.execute(_STANDING.format(*sides)):
        yield Link(LeadKind(kind), Side(one, json.loads(ours)), Side(other, json.loads(theirs)), resemblance)


def _still_holds(link: Link, parties: dict[str, Party]) -> bool:
    if not (link.one.signatures and link.other.signatures and _pair(link) <= parties.keys()):
        return False
    if link.kind == LeadKind.TWO_HANDS:
        return len(link.other.signatures) >= FEWEST_IN_A_SECOND_HAND
    # They have been merged, or their ID is disputed, or it has been enrolled since its check.
    return not is_same(parties[link.one.subject].person_id, parties[link.other.subject].person_id)


def _pair(link: Link) -> frozenset[str]:
    return frozenset((link.one.subject, link.other.subject))


def _joined(links: Iterable[Link]) -> Iterable[list[Link]]:
    """Those of one kind that share a signature, directly or through others."""
    parents: dict[tuple[str, str], tuple[str, str]] = {}

    def root(node: tuple[str, str]) -> tuple[str, str]:
        while (parent := parents.setdefault(node, node)) != node:
            parents[node], node = parents[parent], parent
        return node

    groups = defaultdict(list)
    for link in (links := list(links)):
        first, *others = (root((link.kind, key)) for key in link.one.signatures + link.other.signatures)
        parents.update(dict.fromkeys(others, first))
    for link in links:
        groups[root((link.kind, link.one.signatures[0]))].append(link)
    return groups.values()


def _dismissals(db: Database) -> defaultdict[tuple[str, str], list[tuple[set[str], Dismissal]]]:
    """By kind and subject, each with the subjects that it covers."""
    found = defaultdict(list)
    query = "SELECT lead, subject, among, key, reason, actor, time FROM lead_dismissals ORDER BY time DESC"
    for kind, subject, among, key, reason, actor, time in db.execute(query).fetchall():
        covered = {aliases.resolve(db, each) for each in json.loads(among)}
        dismissal = Dismissal(key, remarks.text(db, reason), actor, datetime.fromisoformat(time))
        found[kind, subject].append((covered, dismissal))
    return found


def _order(lead: Lead) -> tuple[int, int, float, str]:
    clarity = -lead.resemblance if lead.kind == LeadKind.TWO_HANDS else lead.resemblance
    return list(LeadKind).index(lead.kind), -len(lead.names), -clarity, lead.key
