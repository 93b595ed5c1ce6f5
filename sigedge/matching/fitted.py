"""The few dozen scalars fitted on real signatures, which `scripts/train` writes."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

FILE = Path(__file__).with_name("fitted.json")
ANCHORS = (1, 3, 8)  # the numbers of specimens for which thresholds are given


@dataclass(frozen=True)
class Fitted:
    score: list[float]  # the weights of `scoring.score_cues`
    resemblance: list[float]  # the weights of `resemblance.resemblance_cues`
    thresholds: dict[str, list[float]]  # on the score: of each strictness, and of "no_match"
    same_design: float  # the least resemblance for a match
    other_hand: float  # below this resemblance it may well be somebody else's
    by_outline: list[float]  # the slope and offset that guess a rival's resemblance from its outline

    def threshold(self, name: str, specimens: int) -> float:
        return float(np.interp(-1 / specimens, [-1 / count for count in ANCHORS], self.thresholds[name]))


@cache
def fitted() -> Fitted:
    return Fitted(**json.loads(FILE.read_text(encoding="utf-8")))
