"""Bring a stick up to date: drop what is stale or erased, and write what other members may lack."""

import secrets
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from sqlite_utils import Database

from sigedge.files import UNFINISHED
from sigedge.language import N_, _
from sigedge.progress import Progress
from sigedge.store import erasure, log, mending, policy, projection, signatures
from sigedge.store.database import Store
from sigedge.store.log import Entry
from sigedge.sync import bundles, devices, membership, pictures, setups, sticks
from sigedge.sync.bundles import Bundle, BundledEvent
from sigedge.sync.incoming import StickContents, is_held
from sigedge.sync.membership import DeviceKeys, Fleet, code_of
from sigedge.sync.sticks import DamagedFileError, Stick

USUAL_BYTES = 8 * 2**20
MOST_EVENTS = 500  # a bundle goes in as one transaction, which checks have to wait for
_SUMS_TO_A_VERIFICATION = 50  # signatures that can be summed in the time that one takes to verify


@dataclass(frozen=True)
class WritePlan:
    stale: list[Path]
    runs: list[tuple[str, range]]  # a chain, and counters of it that the stick lacks
    has_note: bool  # for a member that may not understand the fleet's accounts and settings

    @property
    def events(self) -> int:
        return sum(len(counters) for _, counters in self.runs)

    @property
    def pieces(self) -> list[tuple[str, range]]:
        return [
            (chain, run[at : at + MOST_EVENTS])
            for chain, run in self.runs
            for at in range(0, len(run), MOST_EVENTS)
        ]


def plan(db: Database, stick: Stick, contents: StickContents, device: str) -> WritePlan:
    fleet, heads, erased = contents.fleet, membership.heads(db), bundles.tags_of(erasure.subjects(db))
    common = _held_by_all(db, fleet, heads, device)
    stale = [
        path
        for path, error in contents.refused.items()
        if isinstance(error, DamagedFileError) and is_ours(path, fleet)
    ]
    stale += contents.obsolete + setups.used_up(stick, fleet, heads)
    stale += [path for path in stick.files(UNFINISHED) if is_ours(path, fleet)]
    stale += [
        path
        for path in stick.files(sticks.REQUEST_SUFFIX)
        if path.stem.upper() in map(code_of, fleet.admissions)
    ]
    kept, lacking, asked = [], pictures.wanted(db), pictures.to_supply(db, fleet.members.keys() - {device})
    for each in contents.bundles:
        held = each.path in contents.taken or is_held(db, each.chain, each.last, each.last_hash)
        is_current = each.readers == sorted(fleet.members) and each.writer in fleet.members
        can_be_bettered = each.lacks_picture and (each.chain, each.first) not in lacking
        if erased and each.concerns(erased):
            stale.append(each.path)
        elif held and each.path not in contents.refused:
            is_needed = each.last > common.get(each.chain, 0) or any(each.holds(*place) for place in asked)
            if is_current and is_needed and not can_be_bettered and each.path not in contents.superseded:
                kept.append(each)
            else:
                stale.append(each.path)
    runs = [
        (chain, gap)
        for chain in heads
        if chain in fleet.limits
        for gap in _gaps(kept, chain, common[chain], heads[chain])
    ]
    runs += [
        (chain, range(counter, counter + 1))
        for chain, counter in sorted(asked)
        if chain in fleet.limits and counter <= common[chain]
        if not any(each.holds(chain, counter) for each in kept)
    ]
    return WritePlan(stale, runs, policy.is_set(db) and devices.some_may_ignore_policy(db))


def find_damaged_pictures(store: Store, planned: WritePlan, progress: Progress) -> None:
    """Among those about to be written, while the stick may still hold a good copy."""
    for chain, counters in progress(planned.pieces, N_("Checking the pictures")) if planned.runs else ():
        with store.reading() as db:
            damaged = pictures.damaged_among(db, chain, counters)
        if damaged:
            with store.writing() as db:
                mending.ask_the_fleet(db, damaged)


def carry_out(
    store: Store, stick: Stick, planned: WritePlan, fleet: Fleet, keys: DeviceKeys, progress: Progress
) -> tuple[int, list[str]]:
    """Returns how many events were written, and why any chain was cut short.

    Deleting comes first, so that an erasure reaches even a full stick.
    """
    stick.shred([path for path in planned.stale if path.suffix.lower() == setups.SUFFIX])
    stick.delete(planned.stale)
    written, faults = 0, dict[str, str]()
    unchanged = _chains_with_unchanged_signatures(store, planned)
    for chain, counters in progress(planned.pieces, N_("Writing to the stick")) if planned.runs else ():
        while counters and chain not in faults:
            with store.reading() as db:
                items, fault = _next_bundle(db, fleet, chain, counters, chain in unchanged)
            if items:
                name = f"{_prefix(fleet.id)}{secrets.token_hex(8)}{bundles.SUFFIX}"
                stick.write(name, *bundles.packed(items, fleet, keys))
                counters, written = counters[len(items) :], written + len(items)
            if fault:
                faults[chain] = _(
                    "entry %(counters)s of %(chain)s is damaged on this device: %(fault)s",
                    counters=counters[0],
                    chain=code_of(chain),
                    fault=fault,
                )
    stick.note_for_older_release(planned.has_note)
    return written, list(faults.values())


def _chains_with_unchanged_signatures(store: Store, planned: WritePlan) -> set[str]:
    """Among those where summing all of them is quicker than verifying the ones to be written."""
    to_write, last = Counter[str](), {chain: run[-1] for chain, run in planned.runs}
    for chain, run in planned.runs:
        to_write[chain] += len(run)
    return {
        chain
        for chain, count in to_write.items()
        if count * _SUMS_TO_A_VERIFICATION > last[chain] and signatures.are_unchanged(store, chain)
    }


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


def _next_bundle(
    db: Database, fleet: Fleet, chain: str, counters: range, has_good_signatures: bool
) -> tuple[list[BundledEvent], str | None]:
    """Its events, and the fault of the next if that is why it ends. One that lacks its picture goes alone."""
    items: list[BundledEvent] = []
    size, found = 0, list(log.of_chain(db, chain, counters[0] - 1, counters[-1]))
    is_verified = has_good_signatures and _is_covered_by_the_last([entry for _, entry in found])
    for counter, (position, entry) in zip(counters, found, strict=False):
        if (
            fault := "it is missing"
            if entry.event.counter != counter
            else _fault(db, fleet, entry, is_verified)
        ):
            return items, fault
        item = BundledEvent.of(entry, log.file_of(db, position))
        if item.lacks_picture:
            return items or [item], None
        items.append(item)
        if (size := size + len(item.file or b"")) >= USUAL_BYTES:
            return items, None
    return items, None if len(items) == len(counters) else "it is missing"


def _is_covered_by_the_last(entries: list[Entry]) -> bool:
    """Each holds the hash of the one before, so the last one's signature shows that none has changed."""
    try:
        return (
            all(isinstance(entry.signature, bytes) for entry in entries)
            and all(later.event.previous_hash == entry.event.hash() for entry, later in pairwise(entries))
            and not any(entry.fault() for entry in entries[-1:])
        )
    except TypeError:
        return False


def _fault(db: Database, fleet: Fleet, entry: Entry, is_verified: bool) -> str | None:
    event = entry.event
    # The others would take that for an erasure, and erase the person too.
    if entry.is_blanked and not (
        projection.is_erased(db, event.subject) or fleet.sets_aside(event.device, event.counter)
    ):
        return "it has lost its personal content"
    try:
        return entry.fault(is_verified=is_verified)
    except TypeError:  # a field has become a blob
        return "it is not as it was signed"


def _prefix(fleet: str) -> str:
    return f"{fleet[:8]}-"


def is_ours(path: Path, fleet: Fleet) -> bool:
    return path.name.lower().startswith(tuple(map(_prefix, (fleet.id, *fleet.replaced))))
