"""An account as it stands today: the mandate in force, and which of its signatories can count."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from sqlite_utils import Database

from sigedge.counter.mandate import ALWAYS, Mandate, Signatory
from sigedge.counter.tally import Bar, bar_of
from sigedge.counter.versions import History, Version
from sigedge.results import Person
from sigedge.store import records


@dataclass(frozen=True)
class Account:
    history: History
    people: dict[str, Person]  # the signatories who are enrolled
    day: date

    @classmethod
    def of(cls, db: Database, number: str, day: date) -> "Account | None":
        history = History.of(db, number)
        if not history.current:
            return None
        ids = history.current[0].mandate.person_ids
        people = records.people_with_ids(db, ids)
        return cls(history, {person.person_id: person for person in people}, day)

    @property
    def number(self) -> str:
        return self.history.number

    @property
    def version(self) -> Version:
        return self.history.current[0]

    @property
    def mandate(self) -> Mandate:
        return self.version.mandate

    @property
    def rivals(self) -> list[Version]:
        """Other mandates, which other devices set without knowing of this one."""
        return [version for version in self.history.current if version.mandate != self.mandate]

    @property
    def has_dates(self) -> bool:
        terms = self.mandate.terms
        return any({term.period, *(each.period for each in term.signatories)} != {ALWAYS} for term in terms)

    @property
    def bars(self) -> dict[str, Bar]:
        """Those that hold on any day."""
        return {each: bar for each in self.mandate.person_ids if (bar := self._bar(each))}

    def bar(self, signatory: Signatory) -> Bar | None:
        return bar_of(signatory, self.bars, self.day)

    def name_of(self, person_id: str | None) -> str | None:
        return self.people[person_id].name if person_id in self.people else None

    def warnings(self) -> Iterator[str]:
        if self.rivals:
            yield "two devices set different mandates: save or import the right one to settle it"
        yield from cautions(self.mandate, self.day)
        for term in (term for term in self.mandate.terms if self.day in term.period):
            if (able := sum(not self.bar(each) for each in term.signatories)) < term.needed:
                yield f"in the band '{term.band}', {term.needed} must sign but {able} can"

    def _bar(self, person_id: str) -> Bar | None:
        if not (person := self.people.get(person_id)):
            return Bar.UNENROLLED
        if person.suspended or person_id in self.history.suspended:
            return Bar.SUSPENDED
        return Bar.DISPUTED if person.disputed else None


def cautions(mandate: Mandate, day: date) -> Iterator[str]:
    """What is allowed, but may not be what was meant."""
    if mandate.terms and not any(day in term.period for term in mandate.terms):
        yield f"no rule is in force on {day}"
    elif mandate.terms:
        yield from (f"no band covers amounts {gap}" for gap in mandate.gaps(day))
    for term in mandate.terms:
        periods = [each.period for each in term.signatories]
        starts, ends = max(each.starts for each in periods), min(each.ends for each in periods)
        if term.rule.least is None and (starts > term.period.starts or ends < term.period.ends):
            yield f"in the band '{term.band}', all must sign, but some can for only part of the period"
