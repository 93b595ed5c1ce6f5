"""Read what is new on a stick, and say what cannot be used and why."""

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.progress import Progress
from sigedge.store import log
from sigedge.sync import codes, merging
from sigedge.sync.bundle import Bundle
from sigedge.sync.membership import Keys
from sigedge.sync.survey import Survey, fork_advice, is_forked, is_held
from sigedge.sync.tally import Tally


def read(
    base: CaseBase, survey: Survey, keys: Keys, tally: Tally, progress: Progress, *, for_real: bool
) -> None:
    roll = survey.roll
    with base.reading() as db:
        heads = {chain: log.head(db, chain) for chain in roll.limits}
        wanted = [each for each in survey.bundles if not is_held(db, each.chain, each.last, each.last_hash)]
    for bundle in progress(wanted, "Reading the stick") if wanted else ():
        with survey.refusing(bundle.path):
            if parcels := survey.news(bundle, keys, heads[bundle.chain]):
                with base.changing() as changes, tally.counting(changes.db, parcels, roll):
                    if for_real:
                        merging.take_in(changes, parcels, roll)
                survey.taken.add(bundle.path)
                heads[bundle.chain] = bundle.last, bundle.last_hash
    with base.reading() as db:
        _report_forks(db, survey, wanted, tally)
    tally.waiting = sum(each.last > heads[each.chain][0] and _is_awaited(survey, each) for each in wanted)
    tally.refused |= {path.name: str(error) for path, error in survey.refused.items()}


def _report_forks(db: Database, survey: Survey, bundles: list[Bundle], tally: Tally) -> None:
    for bundle in bundles:
        if is_forked(db, bundle.chain, bundle.last, bundle.last_hash):
            survey.report_fork(bundle, bundle.last)
    for device, revocation in survey.roll.revocations.items():
        if is_forked(db, device, revocation["last"], revocation["hash"]):
            tally.refused[f"the revocation of {codes.of(device)}"] = fork_advice(device, revocation["last"])


def _is_awaited(survey: Survey, bundle: Bundle) -> bool:
    is_good = bundle.path not in survey.refused and bundle.writer in survey.roll.members
    return is_good and not survey.roll.sets_aside(bundle.chain, bundle.last)
