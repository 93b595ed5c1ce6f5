"""Accounts: the versions of each one's mandate in the log, and who can sign today.

Each change of a mandate is a new version, and each signatory a listing, which is erased with them.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from sqlite_utils import Database

from sigedge.confirming import Shown, fingerprint
from sigedge.counter.assessment import Ineligibility, ineligibility_of
from sigedge.counter.figures import squeezed
from sigedge.counter.mandates import (
    ALWAYS,
    AmountBand,
    Mandate,
    Period,
    Signatory,
    SigningRule,
    Term,
    in_words,
)
from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.results import Person
from sigedge.store import clock, events, log, records
from sigedge.store.changes import Changes
from sigedge.text import folded_words

_LAST_BELIEVED = """
    SELECT time FROM events
    WHERE device = (SELECT device FROM identities ORDER BY number DESC LIMIT 1) AND NOT clock_in_doubt
    ORDER BY counter DESC LIMIT 1
"""
_MOST_WORDS = 10
_FOUND = """
    SELECT account FROM mandates WHERE account >= ?1 AND account < ?1 || x'f4' AND NOT replaced
    UNION
    SELECT account FROM signatories JOIN mandates AS first ON first.key = mandate
    WHERE person_id IN (SELECT ?2 UNION SELECT person_id FROM people WHERE {named})
        AND EXISTS (SELECT 1 FROM mandates WHERE account = first.account AND NOT replaced)
    ORDER BY account LIMIT ?3 OFFSET ?4
"""


class UnknownAccountError(InvalidInputError):
    """No mandate is on record for this account number."""


@dataclass(frozen=True)
class MandateVersion:
    key: str
    mandate: Mandate
    is_replaced: bool
    actor: str
    time: datetime
    is_outdated: bool  # a file brought another, which could not be read


@dataclass(frozen=True)
class MandateHistory:
    """All that is on record for one account number, which may be nothing."""

    number: str
    versions: list[MandateVersion]  # the latest first, by rank
    listings: dict[str, str]  # from key to ID. Each device may have listed the same person.
    suspended: set[str]  # IDs; one device's word is enough

    @classmethod
    def of(cls, db: Database, number: str) -> "MandateHistory":
        query = "SELECT signatories.key, person_id, suspended FROM mandates JOIN signatories"
        people = db.execute(f"{query} ON mandate = mandates.key WHERE account = ?", [number]).fetchall()
        listings = {key: person_id for key, person_id, _ in sorted(people)}
        query = "SELECT key, terms, replaced, actor, time, outdated FROM mandates WHERE account = ?"
        rows = db.execute(f"{query} ORDER BY rank DESC, device", [number])
        versions = [
            MandateVersion(
                key,
                _mandate(terms, listings),
                bool(replaced),
                actor,
                datetime.fromisoformat(time),
                bool(outdated),
            )
            for key, terms, replaced, actor, time, outdated in rows
        ]
        return cls(number, versions, listings, {person_id for _, person_id, is_so in people if is_so})

    @property
    def current(self) -> list[MandateVersion]:
        """The first is the one in force."""
        return [version for version in self.versions if not version.is_replaced]

    @property
    def keys_by_id(self) -> dict[str, str]:
        return {person_id: key for key, person_id in self.listings.items()}

    @property
    def is_outdated(self) -> bool:
        return any(version.is_outdated for version in self.current)

    def holds(self, mandate: Mandate) -> bool:
        """Whether setting it would change nothing. Setting an outdated one again says that it is right."""
        return {version.mandate for version in self.current} == {mandate} and not self.is_outdated

    def mark_outdated(self, changes: Changes) -> None:
        for version in self.current:
            if not version.is_outdated:
                changes.record(version.key, events.MandateOutdated(outdated=True))

    def add(self, changes: Changes, mandate: Mandate) -> None:
        version, keys = log.new_key(), self.keys_by_id
        for person_id in mandate.person_ids:
            if person_id not in keys:
                keys[person_id] = key = log.new_key()
                changes.record(key, events.SignatoryListed(mandate=version, person_id=person_id))
        # Where the bank knows a customer by their account number, that number is theirs to have erased.
        holder = next(({"person_id": each} for each in keys if squeezed(each) == self.number), {})
        terms = [_stored(term, keys) for term in mandate.terms]
        changes.record(version, events.MandateSet(terms=terms, account=self.number, **holder))
        for old in self.current:
            changes.record(old.key, events.MandateReplaced(replaced=True))

    def suspend(self, changes: Changes, person_id: str, suspended: bool) -> None:
        kind = events.SignatorySuspended if suspended else events.SignatoryReinstated
        for key in (key for key, listed in self.listings.items() if listed == person_id):
            changes.record(key, kind(suspended=suspended))


@dataclass(frozen=True)
class BankAccount:
    history: MandateHistory
    people: dict[str, Person]  # the signatories who are enrolled
    day: date

    @classmethod
    def of(cls, db: Database, number: str, day: date) -> "BankAccount | None":
        history = MandateHistory.of(db, number)
        if not history.current:
            return None
        ids = history.current[0].mandate.person_ids
        people = records.people_with_ids(db, ids)
        return cls(history, {person.person_id: person for person in people}, day)

    @property
    def number(self) -> str:
        return self.history.number

    @property
    def version(self) -> MandateVersion:
        return self.history.current[0]

    @property
    def mandate(self) -> Mandate:
        return self.version.mandate

    @property
    def rivals(self) -> list[MandateVersion]:
        """Other mandates, which other devices set without knowing of this one."""
        return [version for version in self.history.current if version.mandate != self.mandate]

    @property
    def has_dates(self) -> bool:
        terms = self.mandate.terms
        return any({term.period, *(each.period for each in term.signatories)} != {ALWAYS} for term in terms)

    @property
    def ineligible(self) -> dict[str, Ineligibility]:
        """Those who cannot count, whatever the day."""
        return {each: why for each in self.mandate.person_ids if (why := self._ineligibility(each))}

    @property
    def shown(self) -> Shown:
        """What a correction or a closure rests on. An erasure changes a mandate without a new version."""
        return {
            N_("version of the mandate"): _(
                "%(count)s, set by %(actor)s", count=len(self.history.versions), actor=self.version.actor
            ),
            N_("mandate"): fingerprint(self.history.current),
        }

    def ineligibility(self, signatory: Signatory) -> Ineligibility | None:
        return ineligibility_of(signatory, self.ineligible, self.day)

    def name_of(self, person_id: str | None) -> str | None:
        return self.people[person_id].name if person_id in self.people else None

    def warnings(self) -> Iterator[str]:
        if self.rivals:
            yield _("two devices set different mandates: save or import the right one")
        if self.history.is_outdated:
            yield _("a new mandate in a file could not be read: save or import the right one")
        yield from cautions(self.mandate, self.day)
        for term in (term for term in self.mandate.terms if self.day in term.period):
            if (able := sum(not self.ineligibility(each) for each in term.signatories)) < term.needed:
                yield _(
                    "in the band '%(band)s', %(needed)s must sign but %(able)s can",
                    band=in_words(term.band),
                    needed=term.needed,
                    able=able,
                )

    def _ineligibility(self, person_id: str) -> Ineligibility | None:
        if not (person := self.people.get(person_id)):
            return Ineligibility.UNENROLLED
        if person.suspended or person_id in self.history.suspended:
            return Ineligibility.SUSPENDED
        return Ineligibility.DISPUTED if person.disputed else None


def existing(db: Database, numbers: Iterable[str]) -> list[str]:
    query = "SELECT DISTINCT account FROM mandates WHERE account IN (SELECT value FROM json_each(?))"
    return [number for (number,) in db.execute(query, [json.dumps(list(numbers))])]


def get(db: Database, number: str) -> BankAccount:
    if account := BankAccount.of(db, number, today(db)):
        return account
    raise UnknownAccountError(_("there is no account %(number)s", number=number))


def of_version(db: Database, key: str) -> BankAccount:
    if row := db.execute("SELECT account FROM mandates WHERE key = ?", [key]).fetchone():
        return get(db, row[0])
    raise UnknownAccountError("there is no such account: its holder may have been erased")


def find(db: Database, words: str, most: int, skipping: int) -> list[BankAccount]:
    parts = folded_words(words)[:_MOST_WORDS] if any(map(str.isalpha, words)) else []
    named = " AND ".join(f"instr(name_folded, ?{at})" for at, _part in enumerate(parts, 5)) or "FALSE"
    found = db.execute(_FOUND.format(named=named), [squeezed(words), words.strip(), most, skipping, *parts])
    day = today(db)
    return list(filter(None, (BankAccount.of(db, number, day) for (number,) in found.fetchall())))


def cautions(mandate: Mandate, day: date) -> Iterator[str]:
    """What is allowed, but may not be what was meant."""
    if mandate.terms and not any(day in term.period for term in mandate.terms):
        yield _("no rule is valid on %(day)s", day=day)
    elif mandate.terms:
        yield from (_("no band covers amounts %(gap)s", gap=gap) for gap in mandate.gaps(day))
    for term in mandate.terms:
        periods = [each.period for each in term.signatories]
        starts, ends = max(each.starts for each in periods), min(each.ends for each in periods)
        if term.rule.least is None and (starts > term.period.starts or ends < term.period.ends):
            yield _(
                "in the band '%(band)s', all must sign, but some can for only part of the period",
                band=in_words(term.band),
            )


def today(db: Database) -> date:
    """In local time. A clock that has fallen behind cannot bring back a day on which somebody could sign."""
    now = clock.now()
    if clock.doubt(db) and (last := db.execute(_LAST_BELIEVED).fetchone()):
        now = max(now, datetime.fromisoformat(last[0]))
    return now.astimezone().date()


def _stored(term: Term, keys: Mapping[str, str]) -> dict[str, Any]:
    return {
        "band": [str(term.band.lowest), str(term.band.highest)],
        "period": _days(term.period),
        "least": term.rule.least,
        "signatories": [[keys.get(each.person_id or ""), *_days(each.period)] for each in term.signatories],
    }


def _mandate(terms: str, listings: Mapping[str, str]) -> Mandate:
    return Mandate(tuple(_term(stored, listings) for stored in json.loads(terms)))


def _term(stored: dict[str, Any], listings: Mapping[str, str]) -> Term:
    signatories = tuple(Signatory(listings.get(key), _period(days)) for key, *days in stored["signatories"])
    band = AmountBand(*map(Decimal, stored["band"]))
    return Term(band, _period(stored["period"]), SigningRule(stored["least"]), signatories)


def _days(period: Period) -> list[str]:
    return [] if period == ALWAYS else [period.starts.isoformat(), period.ends.isoformat()]


def _period(days: list[str]) -> Period:
    return Period(*map(date.fromisoformat, days))
