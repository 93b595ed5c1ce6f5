"""Fit how a case that has learned is scored, and try it with forgeries among its specimens.

Each writer's signatures are compared with each other once, as they lie, and the cases are drawn from those.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.days import Visitor
from benchmarks.signers import Role, folders
from benchmarks.tables import table
from benchmarks.term import SMALL_SIZE, shrunk
from sigedge import NoSignatureError
from sigedge.arrays import Floats, Pixels
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.imaging.ink import read_ink
from sigedge.matching import outliers
from sigedge.matching.case import Case
from sigedge.matching.outliers import Allowances
from sigedge.matching.simplicity import caution
from sigedge.results import Origin

FORGERIES_MATCHED = 0.015  # as a mean over the sets. One set can be four times the mean, and 8% is promised
COVERED = (1, 0.7, 0.7)  # the share of honest signatures that lose no more than each allowance
_FEWEST_LATER, _DRAWS = 7, 6


class Makeup(NamedTuple):
    enrolled: int
    honest: int  # of the learned
    forged: int = 0


CLEAN = [Makeup(1, 2), Makeup(1, 4), Makeup(3, 2)]
POISONED = [Makeup(1, 0, 1), Makeup(1, 1, 1), Makeup(1, 4, 1)]
POISONED += [Makeup(1, 0, 2), Makeup(1, 2, 2), Makeup(1, 4, 2), Makeup(3, 0, 2)]


class Claims(NamedTuple):
    """One case, and the evidence of each signature that is checked against it."""

    dataset: str
    case: Case
    genuine: Floats
    forged: Floats

    def margins(self, evidence: Floats, given: Allowances) -> list[float]:
        bases = (outliers.basis_of(self.case, each, given) for each in evidence)
        return [basis.margin() - caution(basis.case.specimens) for basis in bases]


@dataclass(frozen=True)
class Pool:
    """One writer's signatures and their imitations, by their places in one case."""

    dataset: str
    case: Case
    old: list[int]
    later: list[int]
    forged: list[int]

    @classmethod
    def of(cls, visitor: Visitor) -> "Pool":
        """The first of the old specimens is a small JPEG."""
        old: list[Pixels | bytes] = [shrunk(visitor.genuine[0], SMALL_SIZE), *visitor.genuine[1:]]
        kinds = [_measured(old), _measured(visitor.later), _measured(visitor.forged)]
        everything = [each for kind in kinds for each in kind]
        places = iter(range(len(everything)))
        case = Case.of([""] * len(everything), np.stack(everything))
        return cls(visitor.dataset, case, *(list(islice(places, len(kind))) for kind in kinds))

    def draw(self, makeup: Makeup, rng: np.random.Generator) -> Claims:
        old, later, forged = (rng.permutation(each).tolist() for each in (self.old, self.later, self.forged))
        enrolled, learned = old[: makeup.enrolled], later[: makeup.honest] + forged[: makeup.forged]
        origins = [Origin.ENROLLED] * len(enrolled) + [Origin.VOUCHED] * len(learned)
        case = replace(self.case.only(enrolled + learned), origins=origins)
        evidence = self.case.pairs[:, enrolled + learned]
        return Claims(self.dataset, case, evidence[later[makeup.honest :]], evidence[forged[makeup.forged :]])


def measure(data: Path, seed: int, writers: int, write: bool) -> Iterator[str]:
    rng = np.random.default_rng(seed)
    fitting = list(_pools(folders(data, Role.CALIBRATION), writers, rng))
    given = fit([claims for makeup in CLEAN for claims in _drawn(fitting, makeup, rng)])
    text = json.dumps(asdict(given)) + "\n"
    if write:
        outliers.FILE.write_text(text, encoding="utf-8")
    yield text
    held_back = list(_pools(folders(data, Role.TEST), writers, rng))
    sets = sorted({pool.dataset for pool in held_back})
    yield f"Genuine and forged matched, for {len(held_back)} writers that it was not fitted on:\n"
    yield from table(
        ["Enrolled", "Honest, learned", "Forgeries, learned", *sets, "Mean"],
        (
            [*map(str, makeup), *_rates(_drawn(held_back, makeup, rng), sets, given)]
            for makeup in CLEAN + POISONED
        ),
    )


def fit(clean: Sequence[Claims]) -> Allowances:
    honest = [
        [basis.margin() for basis in outliers.leaving_out(claims.case, evidence)]
        for claims in clean
        for evidence in claims.genuine
    ]
    left_out = [
        np.quantile([each[0] - each[count] for each in honest if len(each) > count], share)
        for count, share in enumerate(COVERED)
    ]
    given = Allowances([round(float(each), 2) for each in left_out], 0)
    forged = [(claims.dataset, each) for claims in clean for each in claims.margins(claims.forged, given)]
    sets, margins = zip(*forged, strict=True)
    sizes = Counter(sets)
    weights = [1 / sizes[each] for each in sets]
    bar = np.quantile(margins, 1 - FORGERIES_MATCHED, weights=weights, method="inverted_cdf")
    return replace(given, offset=round(-float(bar), 2))


def _pools(writers: list[Path], most: int, rng: np.random.Generator) -> Iterator[Pool]:
    for _, own in groupby(writers, key=lambda folder: folder.parent):
        pools = (Pool.of(Visitor.read(folder, rng)) for folder in own if _has_enough(folder))
        yield from islice((pool for pool in pools if pool.old and pool.forged), most)


def _has_enough(folder: Path) -> bool:
    genuine, later, forged = (len(list(folder.glob(f"{kind}/*"))) for kind in ("genuine", "later", "forged"))
    return forged > outliers.MOST_LEFT_OUT and (later >= _FEWEST_LATER or genuine >= 2 * _FEWEST_LATER)


def _measured(pictures: Iterable[Pixels | bytes]) -> list[Features]:
    found = []
    for picture in pictures:
        with suppress(NoSignatureError):
            found.append(Query(read_ink(picture)).as_specimen())
    return found


def _drawn(pools: Sequence[Pool], makeup: Makeup, rng: np.random.Generator) -> list[Claims]:
    return [pool.draw(makeup, rng) for pool in pools for _ in range(_DRAWS)]


def _rates(drawn: Sequence[Claims], sets: Sequence[str], given: Allowances) -> list[str]:
    def matched(name: str, kind: str) -> float:
        own = (claims for claims in drawn if claims.dataset == name)
        return 100 * float(
            np.mean([m >= 0 for each in own for m in each.margins(getattr(each, kind), given)])
        )

    rates = [[matched(name, kind) for kind in ("genuine", "forged")] for name in sets]
    return [f"{genuine:.0f}, {forged:.1f}" for genuine, forged in [*rates, np.mean(rates, axis=0)]]
