"""Mandates in the log. Each change is a new version, and each signatory a listing, erased with them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from sqlite_utils import Database

from sigedge.counter.mandate import ALWAYS, Band, Mandate, Period, Signatory, Term
from sigedge.counter.names import squeezed
from sigedge.counter.rules import Rule
from sigedge.store import events, log
from sigedge.store.changes import Changes


@dataclass(frozen=True)
class Version:
    key: str
    mandate: Mandate
    is_replaced: bool
    actor: str
    time: datetime


@dataclass(frozen=True)
class History:
    """All that is on record for one account number, which may be nothing."""

    number: str
    versions: list[Version]  # the latest first, by rank
    listings: dict[str, str]  # from key to ID. Each device may have listed the same person.
    suspended: set[str]  # IDs; one device's word is enough

    @classmethod
    def of(cls, db: Database, number: str) -> "History":
        query = "SELECT signatories.key, person_id, suspended FROM mandates JOIN signatories"
        people = db.execute(f"{query} ON mandate = mandates.key WHERE account = ?", [number]).fetchall()
        listings = {key: person_id for key, person_id, _ in sorted(people)}
        query = "SELECT key, terms, replaced, actor, time FROM mandates WHERE account = ?"
        rows = db.execute(f"{query} ORDER BY rank DESC, device", [number])
        versions = [
            Version(key, _mandate(terms, listings), bool(replaced), actor, datetime.fromisoformat(time))
            for key, terms, replaced, actor, time in rows
        ]
        return cls(number, versions, listings, {person_id for _, person_id, is_so in people if is_so})

    @property
    def current(self) -> list[Version]:
        """The first is the one in force."""
        return [version for version in self.versions if not version.is_replaced]

    @property
    def keys_by_id(self) -> dict[str, str]:
        return {person_id: key for key, person_id in self.listings.items()}

    def holds(self, mandate: Mandate) -> bool:
        return {version.mandate for version in self.current} == {mandate}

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
    band = Band(*map(Decimal, stored["band"]))
    return Term(band, _period(stored["period"]), Rule(stored["least"]), signatories)


def _days(period: Period) -> list[str]:
    return [] if period == ALWAYS else [period.starts.isoformat(), period.ends.isoformat()]


def _period(days: list[str]) -> Period:
    return Period(*map(date.fromisoformat, days))
