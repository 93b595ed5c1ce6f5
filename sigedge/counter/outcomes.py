"""Record what was decided on a slip. Whether it may be decided so is the teller's business."""

from sigedge.casebase import CaseBase
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.counter.calendar import today
from sigedge.counter.slips import State
from sigedge.counter.standing import Standing
from sigedge.roles import Staff
from sigedge.store import events, log
from sigedge.store.changes import Changes

_EVENTS: dict[State, type[events.SlipSettled]] = {
    State.PASSED: events.SlipPassed,
    State.REFUSED: events.SlipRefused,
    State.REPLACED: events.SlipReplaced,
}
_NO_LONGER_WAITING = {
    State.PASSED: "The slip was passed without this signature.",
    State.REFUSED: "The slip was refused.",
    State.REPLACED: "The slip was captured again.",
}


def settle(
    base: CaseBase,
    standing: Standing,
    state: State,
    by: Staff,
    approver: Staff | None = None,
    note: str | None = None,
) -> None:
    """Its signatures leave the review queue, neither accepted nor rejected."""
    keys_by_id = standing.account.history.keys_by_id if standing.account else {}
    with base.changing(by) as changes:
        settled = _EVENTS[state](
            outcome=state,
            day=today(changes.db).isoformat(),
            grounds=standing.grounds.stored(keys_by_id),
            approver=approver.name if approver else None,
            note=note and _noted(changes, note, sorted(keys_by_id)),
        )
        changes.record(standing.slip.key, settled)
        for check in standing.checks:
            if check.is_waiting:
                check_service.rule(base, by, check.key, Ruling.TRY_AGAIN, _NO_LONGER_WAITING[state])


def _noted(changes: Changes, words: str, person_ids: list[str]) -> str:
    """The note is listed under every signatory, since it may name any of them."""
    key = log.new_key()
    changes.record(key, events.SlipNoted(words=words))
    for person_id in person_ids:
        changes.record(key, events.SlipNoteListed(person_id=person_id))
    return key
