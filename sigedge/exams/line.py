"""One person's line in a register. The entries and the rulings on their checks decide it."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from sigedge.checks.records import Check, Ruling
from sigedge.exams.candidates import Candidate
from sigedge.exams.entries import Entry, Way
from sigedge.exams.sittings import Sitting
from sigedge.results import Decision

MOST_TRIES = 2  # signatures, for a match that is not flagged


class Attendance(StrEnum):
    PRESENT = "present"
    FLAGGED = "flagged"  # present, with a doubt
    ABSENT = "absent"


class Flag(StrEnum):
    OTHER_PERSON = "other_person"
    REJECTED = "rejected"
    SIGNATURE = "signature"
    NO_SPECIMENS = "no_specimens"
    UNREADABLE = "unreadable"
    SECOND_CHECK_IN = "second_check_in"
    MANY_TRIES = "many_tries"
    ELSEWHERE = "elsewhere"
    UNLISTED = "unlisted"

    @property
    def takes_a_ruling(self) -> bool:
        """Staff settle it by ruling on the signature. The others they clear on the register."""
        return self in (Flag.OTHER_PERSON, Flag.REJECTED, Flag.SIGNATURE, Flag.NO_SPECIMENS)


@dataclass(frozen=True)
class Line:
    candidate: Candidate  # withdrawn, for anybody who is not on the list
    entries: list[Entry]
    other_checks: list[Check]  # that concern this person, but checked nobody in
    elsewhere: Sitting | None = None  # where somebody who is not on the list is expected that day
    strayed_to: Sitting | None = None  # where somebody who is absent here signed, off its list
    signed_for: Candidate | None = None  # whose line has a signature that matches this absentee's

    @property
    def key(self) -> str:
        """Stands for the person in an address, where an ID would be kept by the browser."""
        return self.candidate.key or self.entries[0].key

    @cached_property
    def signings(self) -> list[Entry]:
        """What says that somebody came, and has not been corrected to an absence."""
        void = self._settled_by(Way.ABSENT)
        return [e for e in self.entries if e.way not in (Way.ABSENT, Way.CLEARED) and e.key not in void]

    @property
    def attendance(self) -> Attendance:
        if not self.signings:
            return Attendance.ABSENT
        return Attendance.FLAGGED if self.flags else Attendance.PRESENT

    @property
    def minutes_late(self) -> int | None:
        return self.signings[0].minutes_late if self.signings else None

    @property
    def checks(self) -> list[Check]:
        return self.other_checks + [entry.check for entry in self.entries if entry.check]

    @property
    def failed_tries(self) -> list[Check]:
        """Signatures with no ID that were like this person's, but not enough."""
        repeated = self._settled_by(Way.DOOR)
        return [check for check in self.other_checks if not check.claimed and check.key not in repeated]

    @property
    def resembles(self) -> list[str]:
        """The IDs of others whose specimens a signature for this person matched."""
        return sorted({e.check.resembles for e in self.signings if e.check and e.check.resembles})

    @property
    def has_refusal(self) -> bool:
        """A signature for them was unlike the specimens, or rejected, even if it has been set aside since."""
        checks = (entry.check for entry in self.entries if entry.check and not entry.check.is_accepted)
        return any(each.decision == Decision.NO_MATCH or each.ruling == Ruling.REJECTED for each in checks)

    @cached_property
    def flags(self) -> list[Flag]:
        found = {self._doubt(entry.check) for entry in self.signings if entry.check} | self._circumstances()
        return [flag for flag in Flag if flag in found]

    def _doubt(self, check: Check) -> Flag | None:
        if check.is_accepted:
            return None
        if check.ruling == Ruling.REJECTED:
            return Flag.REJECTED
        if check.ruling == Ruling.TRY_AGAIN and any(
            entry.check and entry.check.ruling != Ruling.TRY_AGAIN for entry in self.signings
        ):
            return None
        if check.resembles:
            return Flag.OTHER_PERSON
        return Flag.NO_SPECIMENS if check.score is None else Flag.SIGNATURE

    def _circumstances(self) -> set[Flag]:
        settled = self._settled_by(Way.CLEARED) | self._settled_by(Way.PRESENT)
        fresh = [entry for entry in self.signings if entry.key not in settled and entry.way != Way.PRESENT]
        if not fresh:
            return set()
        at_door = any(entry.way == Way.DOOR for entry in fresh)
        holds = {
            Flag.UNREADABLE: not any(entry.check for entry in self.signings),
            Flag.SECOND_CHECK_IN: at_door and sum(entry.way == Way.DOOR for entry in self.signings) > 1,
            Flag.MANY_TRIES: at_door and len(self.failed_tries) >= MOST_TRIES,
            Flag.ELSEWHERE if self.elsewhere else Flag.UNLISTED: self.candidate.withdrawn,
        }
        return {flag for flag, is_so in holds.items() if is_so}

    def _settled_by(self, way: Way) -> set[str]:
        return {key for entry in self.entries if entry.way == way for key in entry.settles}
