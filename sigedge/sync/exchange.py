"""A sync: take in what a stick holds, settle what that leaves open, and write what this device holds."""

from sigedge.casebase import CaseBase
from sigedge.cases import erasing, rebuilding
from sigedge.progress import Progress, silently
from sigedge.store import events
from sigedge.store.locks import between_syncs
from sigedge.sync import (
    disputes,
    fleet,
    forgetting,
    freshness,
    incoming,
    listings,
    membership,
    merging,
    outgoing,
    repeats,
)
from sigedge.sync.errors import StickError
from sigedge.sync.membership import Keys
from sigedge.sync.sticks import Stick
from sigedge.sync.survey import Survey
from sigedge.sync.tally import Tally


class UnwrittenError(StickError):
    """What the stick held has gone in, as the receipt says, but it cannot be written to."""

    def __init__(self, cause: StickError, receipt: Tally) -> None:
        super().__init__(f"what the stick held has gone in, but this device {cause}")
        self.receipt = receipt


def preview(base: CaseBase, stick: Stick, progress: Progress = silently) -> Tally:
    """What `sync` would take in, and about how many of this device's events it would write."""
    with stick.failures_explained():
        keys, survey, tally = _begin(base, stick)
        if keys.device in survey.roll.revocations:  # there is nothing to decide, and it must hear of it
            return sync(base, stick, progress)
        fleet.require_member(survey.roll, keys.device)
        incoming.read(base, survey, keys, tally, progress, for_real=False)
        stick.require_plugged_in()
        with base.reading() as db:
            tally.outgoing = outgoing.plan(db, stick, survey, keys.device).events
    return tally


def sync(base: CaseBase, stick: Stick, progress: Progress = silently) -> Tally:
    """Each step is whole or not at all, so after any interruption it can simply be run again.

    Once it returns, the stick is safe to pull.
    """
    with between_syncs(base.home), stick.failures_explained():
        keys, survey, tally = _begin(base, stick)
        try:
            with base.changing() as changes:
                merging.adopt(changes, survey.roll)
            fleet.require_member(survey.roll, keys.device)
            incoming.read(base, survey, keys, tally, progress, for_real=True)
            _settle(base, tally)
        finally:  # what has gone in must take effect, even if the stick has been pulled
            erasing.finish_if_interrupted(base.store)
            rebuilding.catch_up(base.store, progress)
        stick.require_plugged_in()
        _write(base, stick, survey, keys, tally, progress)
    return tally


def _begin(base: CaseBase, stick: Stick) -> tuple[Keys, Survey, Tally]:
    with base.changing() as changes:
        keys, roll = fleet.standing(changes)
    survey = Survey.of(stick, roll)
    with base.reading() as db:
        revoked = survey.roll.revocations.keys() - roll.revocations.keys()
        return keys, survey, Tally(revoked=sorted(freshness.name_of(db, device) for device in revoked))


def _settle(base: CaseBase, tally: Tally) -> None:
    """This waits until every chain has been read, since one may explain another."""
    tally.merged = repeats.merge_repeats(base)
    with base.changing() as changes:
        forgetting.forget_leftovers(changes)
        tally.suspended = listings.suspend_strays(changes)
    with base.reading() as db:
        tally.disputed = len(disputes.disputed_ids(db))


def _write(
    base: CaseBase, stick: Stick, survey: Survey, keys: Keys, tally: Tally, progress: Progress
) -> None:
    with base.changing() as changes:
        changes.record(keys.device, events.SyncMade(holds=membership.heads(changes.db)))
    try:
        with stick.failures_explained():
            with base.reading() as db:
                plan = outgoing.plan(db, stick, survey, keys.device)
            outgoing.carry_out(base.store, stick, plan, survey.roll, keys, progress)
    except StickError as error:
        raise UnwrittenError(error, tally) from error
    tally.outgoing = plan.events
