"""Put real signatures through the matcher, and keep the cues that the scalars will weigh."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from benchmarks.signers import Signer
from sigedge.arrays import Floats, Pixels
from sigedge.errors import NoSignatureError
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.imaging.ink import find_ink
from sigedge.matching.case import Case
from sigedge.matching.comparison import compare
from sigedge.matching.decision import caution
from sigedge.matching.one_to_one import looks
from sigedge.matching.resemblance import resemblance_cues
from training.wear import worn

DRAWS = {1: 4, 3: 3, 8: 1}  # of specimens, for each number of them
SPECIMENS, QUERIES, FORGERIES, OTHERS = 9, 8, 16, 3  # of each writer
WORN_SHARE = 0.25  # of the queries, so that a cue counts only as far as it survives a pen or a camera
LOOKALIKES = 8
LINE_UP_SIZES = (1, 1, 2, 3, 3, 5)


@dataclass(frozen=True)
class RealWriter:
    specimens: Features
    genuine: list[Query]
    forged: list[Query]


@dataclass(frozen=True)
class Trial:
    """One claim. The arrays have a row for each look."""

    dataset: str
    specimens: int
    kind: str  # "genuine", "forged" or "other"
    cues: Floats
    turns: list[int]
    resemblances: Floats
    caution: float


def measured(signers: list[Signer], rng: np.random.Generator) -> list[RealWriter]:
    def read(pictures: Iterable[Pixels], worn_share: float) -> Iterator[Query]:
        for grey in pictures:
            with suppress(NoSignatureError):
                yield Query(find_ink(worn(grey, rng) if rng.random() < worn_share else grey))

    return [
        RealWriter(
            np.stack([query.as_specimen() for query in read(signer.pictures(signer.genuine[:SPECIMENS]), 0)]),
            list(read(signer.queries(SPECIMENS, QUERIES), WORN_SHARE)),
            list(read(signer.pictures(signer.forged[:FORGERIES]), WORN_SHARE)),
        )
        for signer in signers
    ]


def line_ups(writers: list[RealWriter], rng: np.random.Generator) -> Iterator[list[Floats]]:
    """For each query, the resemblance cues of its writer's case, then of its nearest lookalikes'."""
    for draw in range(QUERIES):
        cases = [_drawn_case(writer, int(rng.choice(LINE_UP_SIZES)), rng) for writer in writers]
        for index, writer in enumerate(writers):
            query = writer.genuine[draw % len(writer.genuine)].at(0)
            nearest = np.argsort([-(case.specimens["outline"] @ query["outline"]).max() for case in cases])
            yield [
                resemblance_cues(query, case.specimens, compare(query, case.specimens), case.steadiness)
                for case in (cases[i] for i in (index, *nearest[nearest != index][:LOOKALIKES]))
            ]


def claims(dataset: str, writers: list[RealWriter], rng: np.random.Generator) -> Iterator[Trial]:
    for index, writer in enumerate(writers):
        for count in [count for count, draws in DRAWS.items() for _ in range(draws) if writer.forged]:
            case = _drawn_case(writer, count, rng)
            others = [writers[index - step].genuine[0] for step in rng.integers(1, len(writers), OTHERS)]
            for kind, queries in (("genuine", writer.genuine), ("forged", writer.forged), ("other", others)):
                for query in queries:
                    seen = list(looks(query, case))
                    cues, resemblances = (
                        np.array([s.cues for s in seen]),
                        np.array([s.resemblance for s in seen]),
                    )
                    yield Trial(
                        dataset, count, kind, cues, [s.turn for s in seen], resemblances, caution(case)
                    )


def _drawn_case(writer: RealWriter, specimens: int, rng: np.random.Generator) -> Case:
    return Case.of([""] * specimens, writer.specimens[rng.permutation(len(writer.specimens))[:specimens]])
