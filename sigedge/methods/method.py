"""What every method of the papers has in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sigedge.arrays import Floats
from sigedge.imaging.ink import Ink
from sigedge.methods.clustering import Merge
from sigedge.methods.neighbours import Scorer


@dataclass(frozen=True)
class Examples:
    """What a method may learn of one person: a row of features for each signature."""

    genuine: Floats
    forged: Floats


@dataclass(frozen=True)
class Method:
    """`train` returns a function from a signature's features to a score for each person, in their order."""

    name: str
    describe: Callable[[Ink], Floats]
    train: Callable[[Sequence[Examples]], Scorer]
    verifies: bool = False  # a score of 0 or more accepts; other methods only rank
    needs_forgeries: bool = False
    dendrogram: Callable[[Floats], list[Merge]] | None = None  # of the cases, where it clusters them
