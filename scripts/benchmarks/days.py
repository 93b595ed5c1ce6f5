"""Enrolled on one day and checked on another, for the writers that nothing was fitted on."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from benchmarks.accuracy import equal_error_rate
from benchmarks.signers import Role, Signer, folders
from benchmarks.tables import table
from sigedge import CaseBase, Decision, SigedgeError, Verification
from sigedge.arrays import Pixels
from sigedge.checks.findings import examine, weighed_with
from sigedge.reasons import Reason
from training.pens import Pen, read_trace

SPECIMENS = 3
QUERIES = 8  # of each kind
VISITS = 4  # from which a case learns
HEADINGS = ["Equal error rate", "Genuine: `match`", "Genuine: refused", "Forgery: `match`"]


@dataclass(frozen=True)
class Visitor:
    dataset: str
    genuine: list[Pixels]
    later: list[Pixels]
    forged: list[Pixels]

    @classmethod
    def read(cls, folder: Path, rng: np.random.Generator) -> "Visitor":
        """A tablet's traces are drawn with another pen for each kind. Not every set has another day."""
        signer = Signer(folder.parent.name, folder.name, [], [])

        def pictures(kind: str, most: int) -> list[Pixels]:
            files = sorted(sorted((folder / kind).glob("*")), key=lambda _: rng.random())[:most]
            pen = Pen.random(rng)
            if files and files[0].suffix == ".csv":
                return [pen.follow(read_trace(file), rng) for file in files]
            return list(signer.pictures(files))

        if (folder / "later").is_dir():
            own = pictures("genuine", SPECIMENS), pictures("later", VISITS + QUERIES)
        else:
            genuine = pictures("genuine", SPECIMENS + VISITS + QUERIES)
            own = genuine[:SPECIMENS], genuine[SPECIMENS:]
        return cls(signer.dataset, *own, pictures("forged", QUERIES))


def measure(data: Path, seed: int) -> Iterator[str]:
    rng = np.random.default_rng(seed)
    results: dict[tuple[str, str], list[tuple[bool, Verification]]] = defaultdict(list)
    pairs: dict[tuple[str, bool], list[list[bool]]] = defaultdict(list)
    for folder in folders(data, Role.TEST):
        visitor = Visitor.read(folder, rng) if (folder / "later").is_dir() else None
        if not visitor or len(visitor.genuine) < SPECIMENS:
            continue
        for base, person, later in _enrolled(visitor):
            for is_genuine, pictures in ((True, later), (False, visitor.forged)):
                found = [_verified(base, person, picture) for picture in pictures[:QUERIES]]
                results[person, visitor.dataset] += [(is_genuine, each) for each in found]
                if person == "1":
                    pairs[visitor.dataset, is_genuine] += _two_tries(base, person, pictures, found)
    rates = {key: _rates(found) for key, found in sorted(results.items())}
    yield from table(["Specimens", "Set", *HEADINGS], ([*key, *_cells(row)] for key, row in rates.items()))
    means = (
        [case, *_cells(np.mean([row for key, row in rates.items() if key[0] == case], axis=0).tolist())]
        for case in dict.fromkeys(case for case, _ in rates)
    )
    yield from table(["Specimens", *HEADINGS], means)
    rows = (
        [
            name,
            *_cells(
                100 * np.mean([np.mean(own, axis=0) for key, own in pairs.items() if key[1] == kind], axis=0)
            ),
        ]
        for name, kind in (("Genuine", True), ("Forged", False))
    )
    yield from table(
        ["Matched, with one specimen", "One signature", "The better of two", "Two together"], rows
    )


def _enrolled(visitor: Visitor) -> Iterator[tuple[CaseBase, str, list[Pixels]]]:
    """Each case by its name, with the later signatures that it has not seen."""
    for count in (1, SPECIMENS):
        with _alone(str(count), visitor.genuine[:count]) as base:
            yield base, str(count), visitor.later
    if len(visitor.later) >= VISITS + 3:
        with _alone("learned", visitor.genuine[:1]) as base:
            for week, picture in enumerate(visitor.later[:VISITS]):
                is_doubted = _verified(base, "learned", picture).decision != "match"
                with suppress(SigedgeError):
                    day = date.today() - timedelta(weeks=VISITS - week)
                    base.retain("learned", picture, vouched=is_doubted, signed_on=day)
            yield base, "learned", visitor.later[VISITS:]


@contextmanager
def _alone(person: str, specimens: list[Pixels]) -> Iterator[CaseBase]:
    """A case base for each case, since nothing is learned that could pass for another ID's signature."""
    with tempfile.TemporaryDirectory() as home, CaseBase(home) as base:
        with suppress(SigedgeError):
            base.enrol(person, specimens)
        yield base


def _verified(base: CaseBase, person: str, picture: Pixels) -> Verification:
    """Somebody whose specimens were all unusable counts as refused."""
    try:
        return base.verify(person, picture)
    except SigedgeError:
        return Verification(Decision.RETRY, Reason.NO_SPECIMEN)


def _two_tries(
    base: CaseBase, person: str, pictures: list[Pixels], found: list[Verification]
) -> list[list[bool]]:
    """As at a door: whether the first matches, whether either does, and whether the device lets them pass."""
    tries = []
    for first, second, picture in zip(found[::2], found[1::2], pictures[1::2], strict=False):
        at_once, either = first.decision == "match", "match" in (first.decision, second.decision)
        passes = at_once or (
            either and weighed_with(base, examine(base, picture, person), first.score).decision == "match"
        )
        tries.append([at_once, either, passes])
    return tries


def _rates(found: list[tuple[bool, Verification]]) -> list[float]:
    genuine, forged = ([each for is_genuine, each in found if is_genuine == kind] for kind in (True, False))
    scores = ([-np.inf if each.score is None else each.score for each in kind] for kind in (genuine, forged))
    shares = (
        [each.decision == "match" for each in genuine],
        [each.decision in ("no_match", "retry") for each in genuine],
        [each.decision == "match" for each in forged],
    )
    return [equal_error_rate(*scores), *(100 * float(np.mean(share)) for share in shares)]


def _cells(rates: list[float]) -> list[str]:
    return [f"{rate:.1f}" for rate in rates]
