"""Put signatures through the matcher, and keep the cues that the scalars will weigh."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sigedge.arrays import Floats
from sigedge.features.extraction import Features
from sigedge.features.query import Query
from sigedge.matching.case import Case
from sigedge.matching.comparison import compare
from sigedge.matching.one_to_one import looks
from sigedge.matching.resemblance import resemblance_cues
from sigedge.matching.simplicity import caution
from training.writers import AS_SCANNED, SMALL, WORN, Hand

DRAWS = {1: 3, 3: 2, 8: 1}  # of specimens, for each number of them
SPECIMENS, QUERIES, FORGERIES, OTHERS = 8, 8, 12, 3  # of each writer
WORN_SHARE = 0.2  # of the queries, so that a cue counts only as far as it survives a pen or a camera
LOOKALIKES = 8
LINE_UP_SIZES = (1, 1, 2, 3, 3, 5)


@dataclass(frozen=True)
class Measured:
    """One writer. The genuine queries are from another day than the specimens, where the set has one."""

    dataset: str
    specimens: Features
    small_specimen: Features
    genuine: list[Query]
    forged: list[Query]

    @classmethod
    def of(cls, hand: Hand, rng: np.random.Generator) -> "Measured":
        count = min(SPECIMENS, len(hand.genuine) - (not hand.later))
        genuine, forged = (
            [Query(inks[WORN if rng.random() < WORN_SHARE else AS_SCANNED]) for inks in signatures]
            for signatures in ((hand.later or hand.genuine[count:])[:QUERIES], hand.forged[:FORGERIES])
        )
        specimens = np.stack([Query(inks[AS_SCANNED]).as_specimen() for inks in hand.genuine[:count]])
        return cls(hand.dataset, specimens, Query(hand.genuine[0][SMALL]).as_specimen(), genuine, forged)

    def case(self, specimens: int, rng: np.random.Generator) -> Case:
        chosen = self.specimens[rng.permutation(len(self.specimens))[:specimens]]
        return Case.of([""] * len(chosen), chosen)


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


class LineUp(NamedTuple):
    """One query against its writer's case, and then its nearest lookalikes'."""

    cues: list[Floats]  # of the resemblance, to each specimen
    outlines: Floats  # the greatest cosine in each case


def line_ups(writers: list[Measured], rng: np.random.Generator) -> Iterator[LineUp]:
    for draw in range(QUERIES):
        cases = [writer.case(int(rng.choice(LINE_UP_SIZES)), rng) for writer in writers]
        for index, writer in enumerate(writers):
            query = writer.genuine[draw % len(writer.genuine)].at(0)
            outlines = np.array([(case.specimens["outline"] @ query["outline"]).max() for case in cases])
            nearest = np.argsort(-outlines)
            chosen = [index, *nearest[nearest != index][:LOOKALIKES]]
            cues = [
                resemblance_cues(query, case.specimens, compare(query, case.specimens), case.steadiness)
                for case in (cases[i] for i in chosen)
            ]
            yield LineUp(cues, outlines[chosen])


def claims(writers: list[Measured], rng: np.random.Generator) -> Iterator[Trial]:
    for writer in (writer for writer in writers if writer.forged):
        fellows = [other for other in writers if other.dataset == writer.dataset and other is not writer]
        counts = [count for count, draws in DRAWS.items() for _ in range(draws)]
        cases = [writer.case(count, rng) for count in counts if count <= len(writer.specimens)]
        for case in [*cases, Case.of([""], writer.small_specimen[None])]:
            others = [fellows[i].genuine[0] for i in rng.permutation(len(fellows))[:OTHERS]]
            for kind, queries in (("genuine", writer.genuine), ("forged", writer.forged), ("other", others)):
                yield from (_trial(writer.dataset, kind, query, case) for query in queries)


def _trial(dataset: str, kind: str, query: Query, case: Case) -> Trial:
    seen = list(looks(query, case))
    cues, resemblances = np.array([look.cues for look in seen]), np.array([look.resemblance for look in seen])
    return Trial(
        dataset,
        len(case.keys),
        kind,
        cues,
        [look.turn for look in seen],
        resemblances,
        caution(case.specimens),
    )
