"""Make a check, put it on the record, and let staff rule on it."""

from dataclasses import dataclass

from sqlite_utils import Database

from sigedge.casebase import CaseBase, Signature
from sigedge.checks import pictures
from sigedge.checks.check import Check, Ruling, select
from sigedge.errors import InvalidInputError, UnknownPersonError
from sigedge.imaging.ink import Ink
from sigedge.reasons import Reason
from sigedge.results import Decision
from sigedge.staff.roles import Role, Staff
from sigedge.store import events, records
from sigedge.text import clean_id, clean_reason

_WAITING = "WHERE ruling IS NULL AND decision != 'match' AND device IN (SELECT device FROM identities)"


@dataclass(frozen=True)
class Finding:
    """What the device advises about one signature, before it is recorded. It is never `retry`."""

    ink: Ink
    decision: Decision
    reason: Reason
    score: float | None = None
    person_id: str | None = None  # whom it concerns: the one claimed, or the one found for a match or review
    claimed: bool = False
    resembles: str | None = None  # somebody other than the one claimed, whose specimens it matches
    nearest: str | None = None  # the first candidate, however unlike


class Desk:
    """Each call is one transaction, or part of the caller's `base.changing()`."""

    def __init__(self, base: CaseBase) -> None:
        self._base = base

    def examine(
        self, image: Signature, person_id: str | None = None, *, layout: str | None = None
    ) -> Finding:
        """Identify or, given an ID, verify. Changes nothing. Raises NoSignatureError in place of `retry`."""
        query = self._base.read(image, layout=layout)
        ink = query.ink_at(0)
        if person_id is None:
            found = self._base.identify(query)
            if not found.candidates:
                return Finding(ink, found.decision, found.reason_code)
            first = found.candidates[0]
            concerned = None if found.decision == Decision.NO_MATCH else first.person_id
            return Finding(
                ink, found.decision, found.reason_code, first.score, concerned, nearest=first.person_id
            )
        person_id = clean_id(person_id)
        checked = self._base.verify(person_id, query)
        resembles = nearest = None
        if checked.decision != Decision.MATCH and (found := self._base.identify(query)).candidates:
            nearest = found.candidates[0].person_id
            resembles = nearest if found.decision == Decision.MATCH and nearest != person_id else None
        return Finding(
            ink, checked.decision, checked.reason_code, checked.score, person_id, True, resembles, nearest
        )

    def examine_discreetly(self, image: Signature, person_id: str | None = None) -> Finding:
        """For the public: an ID that nobody has fails like any other, and takes as long."""
        query = self._base.read(image)
        try:
            return self.examine(query, person_id)
        except UnknownPersonError:
            found = self.examine(query)
            if found.nearest:
                self._base.verify(found.nearest, query)
            resembles = found.person_id if found.decision == Decision.MATCH else None
            claimed = clean_id(person_id or "")
            return Finding(
                found.ink, Decision.NO_MATCH, Reason.UNKNOWN_ID, None, claimed, True, resembles, found.nearest
            )

    def record(self, finding: Finding, context: str | None = None) -> Check:
        """Anything but a match then waits in the queue. The ID need not be enrolled."""
        key = events.new_key()
        with self._base.changing() as changes:
            subject, listed = _subject(changes.db, finding.person_id, key)
            resembles = finding.resembles and records.find_key(changes.db, finding.resembles)
            ids = filter(None, (finding.person_id, finding.resembles, finding.nearest))
            writers = [person for each in ids for person in records.keys_of(changes.db, each)]
            detail = {
                "key": key,
                "decision": finding.decision,
                "claimed": finding.claimed,
                "context": context,
            }
            personal = {
                "reason": finding.reason.sentence,
                "score": finding.score,
                "resembles": resembles,
                **listed,
            }
            changes.record("check.made", subject, detail, personal)
            pictures.keep(changes.db, key, finding.ink, [subject, *writers])
            return self.get(key)

    def by_other_means(self, person_id: str, means: str, by: Staff, context: str | None = None) -> Check:
        """For somebody who cannot sign. `means` says how staff made sure. The ID need not be enrolled."""
        key, means = events.new_key(), clean_reason(means)
        with self._base.acting_as(by.name).changing() as changes:
            subject, listed = _subject(changes.db, clean_id(person_id), key)
            detail = {"key": key, "claimed": True, "context": context, **_ruled(Ruling.ACCEPTED, by)}
            personal = {"reason": Reason.OTHER_MEANS.sentence, "ruling_reason": means, **listed}
            changes.record("check.made", subject, detail, personal)
            return self.get(key)

    def rule(self, key: str, ruling: Ruling, reason: str, by: Staff) -> Check:
        """A later ruling is a new entry, and the earlier one stays in the log."""
        reason = clean_reason(reason)
        with self._base.acting_as(by.name).changing() as changes:
            check = self.get(key)
            if check.ruling:
                by.require(Role.SUPERVISOR, "changing a ruling")
            if check.is_signed_off:
                by.require(Role.SUPERVISOR, "changing a closed register")
            if ruling == Ruling.ACCEPTED and check.person_id is None:
                raise InvalidInputError("nobody was recognised, so there is nobody to accept: ask for an ID")
            if ruling == Ruling.ACCEPTED and check.decision == Decision.NO_MATCH:
                by.require(Role.SUPERVISOR, "accepting a signature that is not like the specimens")
            [subject] = changes.db.execute("SELECT subject FROM checks WHERE key = ?", [key]).fetchone()
            detail = {"key": key, "decision": check.decision, **_ruled(ruling, by)}
            changes.record("check.ruled", subject, detail, {"ruling_reason": reason})
            return self.get(key)

    def check_again(self, key: str, person_id: str, by: Staff) -> Check:
        """Hold a waiting signature against an ID. The new check takes its place in the queue."""
        desk = Desk(self._base.acting_as(by.name))
        finding = desk.examine(self.ink(key), person_id)
        with self._base.changing():
            if (check := self.get(key)).context or not check.is_waiting:
                raise InvalidInputError("that check is settled, or belongs to a sitting or a slip")
            self.rule(key, Ruling.TRY_AGAIN, "Checked again, against an ID.", by)
            return desk.record(finding)

    def get(self, key: str) -> Check:
        if found := self._select("WHERE checks.key = ?", key):
            return found[0]
        raise InvalidInputError("there is no such check: its person may have been erased")

    def in_context(self, context: str) -> list[Check]:
        return self._select("WHERE context = ? ORDER BY event", context)

    def waiting(self, most: int = 50, skipping: int = 0) -> list[Check]:
        """This device's review queue, the latest first: that person is still at the desk."""
        return self._select(f"{_WAITING} ORDER BY event DESC LIMIT ? OFFSET ?", most, skipping)

    def waiting_count(self) -> int:
        with self._base.reading() as db:
            return int(db.execute(f"SELECT count(*) FROM checks {_WAITING}").fetchone()[0])

    def ink(self, key: str) -> Ink:
        """What was signed, to draw with `pictures.drawn` or to check again. It is for staff's eyes only."""
        with self._base.reading() as db:
            return pictures.ink_of(db, key)

    def _select(self, clause: str, *parameters: object) -> list[Check]:
        with self._base.reading() as db:
            return select(db, clause, parameters)


def _subject(db: Database, person_id: str | None, check: str) -> tuple[str, dict[str, str]]:
    """The person's key, or else the check's own and the ID, if any, that it lists."""
    if person_id is None:
        return check, {}
    person = records.find_key(db, person_id)
    return (person, {}) if person else (check, {"person_id": person_id})


def _ruled(ruling: Ruling, by: Staff) -> dict[str, str]:
    return {"ruling": ruling, "ruled_by": by.name}
