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
from sigedge.sync import bundles, membership, sticks
from sigedge.sync.bundles import Bundle, BundledEvent
from sigedge.sync.incoming import StickContents, is_held
from sigedge.sync.membership import DeviceKeys, Fleet, code_of
from sigedge.sync.sticks import DamagedFileError, Stick

USUAL_BYTES = 8 * 2**20
MOST_EVENTS = 500  # a bundle goes in as one transaction, which checks have to wait for


@dataclass(frozen=True)
class WritePlan:
    stale: list[Path]
    runs: list[tuple[str, range]]  # a chain, and counters of it that the stick lacks

    @property
    def events(self) -> int:
        return sum(len(counters) for _, counters in self.runs)


def plan(db: Database, stick: Stick, contents: StickContents, device: str) -> WritePlan:
    fleet, heads, erased = contents.fleet, membership.heads(db), bundles.tags_of(erasure.subjects(db))
    common = _held_by_all(db, fleet, heads, device)
    stale = [
        path
        for path, error in contents.refused.items()
        if isinstance(error, DamagedFileError) and _is_ours(path, fleet)
    ]
    stale += [path for path in stick.files(UNFINISHED) if _is_ours(path, fleet)]
    stale += [
        path
        for path in stick.files(sticks.REQUEST_SUFFIX)
        if path.stem.upper() in map(code_of, fleet.admissions)
    ]
    kept = []
    for each in contents.bundles:
        held = each.path in contents.taken or is_held(db, each.chain, each.last, each.last_hash)
        is_current = each.readers == sorted(fleet.members) and each.writer in fleet.members
        if erased and each.concerns(erased):
            stale.append(each.path)
        elif held and each.path not in contents.refused:
            if is_current and each.last > common.get(each.chain, 0):
                kept.append(each)
            else:
                stale.append(each.path)
    runs = [
        (chain, gap)
        for chain in heads
        if chain in fleet.limits
        for gap in _gaps(kept, chain, common[chain], heads[chain])
    ]
    return WritePlan(stale, runs)


def carry_out(
    store: Store, stick: Stick, planned: WritePlan, fleet: Fleet, keys: DeviceKeys, progress: Progress
) -> None:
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
                items = list(_items(db, chain, counters))
            stick.write(
                f"{_prefix(fleet)}{secrets.token_hex(8)}{bundles.SUFFIX}", *bundles.packed(items, fleet, keys)
            )
            counters = counters[len(items) :]


def _held_by_all(db: Database, fleet: Fleet, heads: dict[str, int], device: str) -> dict[str, int]:
    holdings, others = membership.known_heads(db), [member for member in fleet.members if member != device]
    return {
        chain: min(
            (holdings.get(other, {}).get(chain, 0) for other in others if other != chain), default=head
        )
        for chain, head in heads.items()
    }


def _gaps(kept: list[Bundle], chain: str, after: int, last: int) -> Iterator[range]:
    for each in kept:
        if each.chain == chain:
            if each.first > after + 1:
                yield range(after + 1, each.first)
            after = max(after, each.last)
    if last > after:
        yield range(after + 1, last + 1)


def _items(db: Database, chain: str, counters: range) -> Iterator[BundledEvent]:
    size = 0
    for position, entry in list(log.of_chain(db, chain, counters[0] - 1, counters[-1])):
        file = log.file_of(db, position)
        yield BundledEvent(entry, file)
        if (size := size + len(file or b"")) >= USUAL_BYTES:
            return


def _prefix(fleet: Fleet) -> str:
    return f"{fleet.id[:8]}-"


def _is_ours(path: Path, fleet: Fleet) -> bool:
    return path.name.lower().startswith(_prefix(fleet))
