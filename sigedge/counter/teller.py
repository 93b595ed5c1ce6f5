"""What staff do with a slip: check it, vouch for a signatory, and pass or refuse it."""

from collections.abc import Collection

from sigedge.casebase import CaseBase
from sigedge.checks import service as check_service
from sigedge.counter import wording
from sigedge.counter.accounts import Accounts
from sigedge.counter.examining import Examined, examine
from sigedge.counter.grounds import Flag, Grounds
from sigedge.counter.ledger import Ledger
from sigedge.counter.outcomes import settle
from sigedge.counter.recording import record
from sigedge.counter.slips import Entry, State
from sigedge.counter.standing import Standing
from sigedge.errors import InvalidInputError, NotAllowedError
from sigedge.imaging.decoding import ImageSource
from sigedge.roles import Permission, Role, Staff
from sigedge.text import clean_id, clean_note, clean_reason, folded

_NOT_CAPTURED = "No paper was captured."


class Teller:
    """The device advises, so no slip is passed but by `pass_slip`."""

    def __init__(self, base: CaseBase, by: Staff) -> None:
        self._base, self._by, self._ledger = base.acting_as(by.name), by, Ledger(base)

    def check(self, entry: Entry, image: ImageSource, layout: str | None = None) -> Standing:
        """Raises NoSignatureError in place of `retry`, and then records nothing."""
        return self._ledger.get(record(self._base, examine(self._base, entry, image, layout), self._by))

    def enter_unsigned(self, entry: Entry) -> Standing:
        """For a customer who cannot sign, or paper that cannot be captured. `vouch` does the rest."""
        Accounts(self._base).get(entry.account)
        return self._ledger.get(record(self._base, Examined(entry, problem=_NOT_CAPTURED), self._by))

    def vouch(self, key: str, person_id: str, means: str) -> Standing:
        """A signatory has agreed to this slip, and was checked by other means. It is an override."""
        self._by.require(Permission.COUNT_BY_OTHER_MEANS)
        with self._base.changing():
            lines = {line.person_id: line for line in self._undecided(key).grounds.tally.lines}
            if not (line := lines.get(person_id := clean_id(person_id))):
                raise InvalidInputError(f"{person_id} is not a signatory for this amount")
            if line.bar:
                raise NotAllowedError(f"{person_id} cannot count, even by override: {line.bar}")
            check_service.by_other_means(self._base, self._by, person_id, means, key)
            return self._ledger.get(key)

    def pass_slip(
        self, key: str, approver: Staff | None = None, overriding: Collection[Flag] = (), reason: str = ""
    ) -> Standing:
        """`overriding` names the flags that staff have seen, so that none is overridden unseen."""
        with self._base.changing():
            standing = self._undecided(key)
            if not standing.grounds.is_met:
                raise NotAllowedError(f"the mandate is not met. {wording.shortfall(standing)}")
            if unseen := [flag for flag in standing.grounds.flags if flag not in overriding]:
                raise NotAllowedError(f"it has the flag '{unseen[0]}'. {wording.FLAGS[unseen[0]]}")
            self._require_approval(standing.grounds, approver)
            note = clean_reason(reason) if standing.grounds.flags else clean_note(reason)
            settle(self._base, standing, State.PASSED, self._by, approver, note)
            return self._ledger.get(key)

    def pass_clear(self, keys: Collection[str]) -> int:
        """Pass those of the slips that one clerk may, and say how many that was."""
        passed = 0
        for key in keys:
            with self._base.changing():
                if self._ledger.get(key).state == State.CLEAR:
                    self.pass_slip(key)
                    passed += 1
        return passed

    def refuse(self, key: str, reason: str) -> Standing:
        with self._base.changing():
            settle(self._base, self._undecided(key), State.REFUSED, self._by, note=clean_reason(reason))
            return self._ledger.get(key)

    def _undecided(self, key: str) -> Standing:
        standing = self._ledger.get(key)
        if standing.slip.outcome:
            raise InvalidInputError(f"this slip has already been {standing.state}")
        return standing

    def _require_approval(self, grounds: Grounds, approver: Staff | None) -> None:
        if approver is None:
            if grounds.state != State.CLEAR:
                cause = "an override" if grounds.is_override else "this amount"
                raise NotAllowedError(f"{cause} takes the approval of a second member of staff")
        elif folded(approver.name) == folded(self._by.name):
            raise NotAllowedError("the second member of staff must be somebody else")
        elif grounds.flags and not self._by.is_at_least(Role.SUPERVISOR):
            approver.require(Permission.OVERRIDE_FLAG)
