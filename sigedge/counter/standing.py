"""A slip, with all that bears on it."""

from dataclasses import dataclass

from sigedge.checks.records import Check
from sigedge.counter.account import Account
from sigedge.counter.grounds import Flag, Grounds
from sigedge.counter.slips import Slip, State


@dataclass(frozen=True)
class Standing:
    slip: Slip
    account: Account | None
    checks: list[Check]
    grounds: Grounds  # as they were when it was decided, if it has been
    recaptures: list[Slip]  # the others under this account and reference
    copies: list[Slip]  # those under other references that show the same signing
    flags_now: tuple[Flag, ...]
    failed_before: bool  # one of the recaptures had a signature that did not match

    @property
    def state(self) -> State:
        return self.slip.outcome.state if self.slip.outcome else self.grounds.state

    @property
    def flags_since(self) -> list[Flag]:
        """What has come to light after it was passed."""
        serious = (Flag.COPY, Flag.ALREADY_PASSED, Flag.REJECTED) if self.state == State.PASSED else ()
        return [flag for flag in serious if flag in self.flags_now and flag not in self.grounds.flags]

    @property
    def outsiders(self) -> list[Check]:
        """Signatures of people whom the mandate lists, but not for this amount or this day."""
        listed = {line.person_id for line in self.grounds.tally.lines}
        return [check for check in self.checks if check.person_id not in listed]

    def checks_of(self, person_id: str | None) -> list[Check]:
        return [check for check in self.checks if check.person_id == person_id]

    def name_of(self, person_id: str | None) -> str | None:
        named = (check.name for check in self.checks_of(person_id))
        return (self.account and self.account.name_of(person_id)) or next(named, None)
