"""Bring a stick up to date: drop what is stale or erased, and write what other members may lack."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from sigedge.files import UNFINISHED
from sigedge.progress import Progress
from sigedge.store import erasure, log
from sigedge.store.database import Store
from sigedge.sync import bundle, codes, membership, requests
from sigedge.sync.bundle import Bundle, Parcel
from sigedge.sync.errors import SpoiledError
from sigedge.sync.membership import Keys
from sigedge.sync.roll import Roll
from sigedge.sync.sticks import Stick
from sigedge.sync.survey import SUFFIX, Survey, is_held

USUAL_BYTES = 8 * 2**20
MOST_EVENTS = 500  # a bundle goes in as one transaction, which checks have to wait for


@dataclass(frozen=True)
class Plan:
    stale: list[Path]
    runs: list[tuple[str, range]]  # a chain, and counters of it that the stick lacks

    @property
    def events(self) -> int:
        return sum(len(counters) for _, counters in self.runs)


def plan(db: Database, stick: Stick, survey: Survey, device: str) -> Plan:
    roll, heads, erased = survey.roll, membership.heads(db), bundle.tags_of(erasure.subjects(db))
    common = _held_by_all(db, roll, heads, device)
    stale = [
        path
        for path, error in survey.refused.items()
        if isinstance(error, SpoiledError) and _is_ours(path, roll)
    ]
    stale += [path for path in stick.files(UNFINISHED) if _is_ours(path, roll)]
    stale += [
        path for path in stick.files(requests.SUFFIX) if path.stem.upper() in map(codes.of, roll.admissions)
    ]
    kept = []
    for each in survey.bundles:
        held = each.path in survey.taken or is_held(db, each.chain, each.last, each.last_hash)
        is_current = each.readers == sorted(roll.members) and each.writer in roll.members
        if erased and each.concerns(erased):
            stale.append(each.path)
        elif held and each.path not in survey.refused:
            if is_current and each.last > common.get(each.chain, 0):
                kept.append(each)
            else:
                stale.append(each.path)
    runs = [
        (chain, gap)
        for chain in heads
        if chain in roll.limits
        for gap in _gaps(kept, chain, common[chain], heads[chain])
    ]
    return Plan(stale, runs)


def carry_out(store: Store, stick: Stick, planned: Plan, roll: Roll, keys: Keys, progress: Progress) -> None:
    """Deleting comes first, so that an erasure reaches even a full stick."""
    stick.delete(planned.stale)
    pieces = [
        (chain, run[at : at + MOST_EVENTS])
        for chain, run in planned.runs
        for at in range(0, len(run), MOST_EVENTS)
    ]
    for chain, counters in progress(pieces, "Writing to the stick") if pieces else ():
        while counters:
            with store.reading() as db:
                parcels = list(_parcels(db, chain, counters))
            stick.write(f"{_prefix(roll)}{secrets.token_hex(8)}{SUFFIX}", *bundle.packed(parcels, roll, keys))
            counters = counters[len(parcels) :]


def _held_by_all(db: Database, roll: Roll, heads: dict[str, int], device: str) -> dict[str, int]:
    holdings, others = membership.holdings(db), [member for member in roll.members if member != device]
    return {
        chain: min(
            (holdings.get(other, {}).get(chain, 0) for other in others if other != chain), default=head
        )
        for chain, head in heads.items()
    }


def _gaps(bundles: list[Bundle], chain: str, after: int, last: int) -> Iterator[range]:
    for each in bundles:
        if each.chain == chain:
            if each.first > after + 1:
                yield range(after + 1, each.first)
            after = max(after, each.last)
    if last > after:
        yield range(after + 1, last + 1)


def _parcels(db: Database, chain: str, counters: range) -> Iterator[Parcel]:
    size = 0
    for position, entry in list(log.of_chain(db, chain, counters[0] - 1, counters[-1])):
        file = log.file_of(db, position)
        yield Parcel(entry, file)
        if (size := size + len(file or b"")) >= USUAL_BYTES:
            return


def _prefix(roll: Roll) -> str:
    return f"{roll.fleet[:8]}-"


def _is_ours(path: Path, roll: Roll) -> bool:
    return path.name.lower().startswith(_prefix(roll))
