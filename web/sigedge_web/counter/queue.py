"""What the counter adds to the shared review pages."""

from sigedge.counter import slips
from sigedge.counter.ledger import Ledger
from sigedge.counter.slips import Slip, State
from sigedge.counter.standing import Standing
from sigedge.jobs import Job
from sigedge_web.access import acting
from sigedge_web.state import kiosk

_LOOKED_AT = 100


def held_slips() -> list[Standing]:
    """Among the latest undecided slips, those that need staff for something other than a signature."""
    latest = Ledger(acting()).undecided(_LOOKED_AT) if kiosk().job() == Job.COUNTER else []
    return [each for each in latest if each.state not in (State.CLEAR, State.WAITING)]


def slip_of(context: str | None) -> Slip | None:
    if kiosk().job() != Job.COUNTER:
        return None
    with acting().reading() as db:
        return next(iter(slips.select(db, "WHERE slips.key = ?", [context])), None)
