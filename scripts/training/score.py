"""Fit the weights and thresholds of the score, and say how they do on a set left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.tables import table
from sigedge.arrays import Floats
from sigedge.matching.assessment import SCORE_CHARGE
from sigedge.matching.fitted import ANCHORS, Fitted
from training.trials import Trial

# Forgeries matched, as a mean over the sets, at each of the ANCHORS. One set can be thrice the mean, so the
# standard setting stays well under the promised 5%, and 8% in any set.
FORGERIES_MATCHED = {
    "lenient": (0.07, 0.07, 0.07),
    "standard": (0.033, 0.027, 0.027),
    "strict": (0.008, 0.008, 0.008),
}
OTHERS_REFUSED = (0.9, 0.99, 0.99)  # likewise, of other people's signatures
GENUINE_DOUBTED = 0.02  # by their resemblance, of those with only one specimen to agree with
_NEVER = -99


def fit(trials: Sequence[Trial], start: Fitted) -> Fitted:
    skilled = [trial for trial in trials if trial.kind != "other"]
    sizes = Counter((trial.dataset, trial.specimens, trial.kind) for trial in skilled)
    alone = [trial.resemblances.max() for trial in trials if (trial.kind, trial.specimens) == ("genuine", 1)]
    fitted = replace(
        start,
        other_hand=_rounded(np.quantile(alone, GENUINE_DOUBTED)),
        score=_logistic(
            np.array([trial.cues[trial.resemblances.argmax()] for trial in skilled]),
            np.array([trial.kind == "genuine" for trial in skilled]),
            np.array(
                [1000 * _cost(trial) / sizes[trial.dataset, trial.specimens, trial.kind] for trial in skilled]
            ),
        ),
    )
    outcomes = [Outcomes.of(trials, count, fitted) for count in ANCHORS]
    thresholds = {name: list(map(Outcomes.bar, outcomes, rates)) for name, rates in FORGERIES_MATCHED.items()}
    thresholds["no_match"] = list(
        map(min, map(Outcomes.floor, outcomes, OTHERS_REFUSED), thresholds["lenient"])
    )
    return replace(fitted, thresholds=thresholds)


@dataclass(frozen=True)
class Outcomes:
    """The trials with one number of specimens."""

    datasets: Floats
    kinds: Floats
    match_scores: Floats  # after the caution and the least resemblance
    refusal_scores: Floats  # likewise, after the resemblance that saves a signature from refusal

    @classmethod
    def of(cls, trials: Sequence[Trial], specimens: int, fitted: Fitted) -> "Outcomes":
        rows = []
        for trial in trials:
            if trial.specimens == specimens:
                scores = trial.cues @ fitted.score - SCORE_CHARGE * np.array(trial.turns, bool)
                resemblance = trial.resemblances[scores.argmax()]
                for_match = scores.max() - trial.caution if resemblance >= fitted.same_design else _NEVER
                for_refusal = scores.max() if resemblance < fitted.other_hand else -_NEVER
                rows.append((trial.dataset, trial.kind, for_match, for_refusal))
        return cls(*map(np.array, zip(*rows, strict=True)))

    def bar(self, share: float) -> float:
        """The lowest threshold that matches no more forgeries than that."""
        return _rounded(self._quantile(self.match_scores, "forged", 1 - share))

    def floor(self, share: float) -> float:
        return _rounded(self._quantile(self.refusal_scores, "other", share))

    def _quantile(self, scores: Floats, kind: str, share: float) -> float:
        """Every set counts alike."""
        _, sets, sizes = np.unique(self.datasets[self.kinds == kind], return_inverse=True, return_counts=True)
        return float(
            np.quantile(scores[self.kinds == kind], share, weights=1 / sizes[sets], method="inverted_cdf")
        )

    def matched(self, kind: str, threshold: float) -> float:
        return 100 * float((self.match_scores >= threshold)[self.kinds == kind].mean())


def left_out_table(trials: Sequence[Trial], fitted: Fitted) -> Iterator[str]:
    """Per cent of genuine signatures and of forgeries matched at the standard setting."""

    def row(name: str) -> Iterator[str]:
        blind = fit([trial for trial in trials if trial.dataset != name], fitted)
        for count in ANCHORS:
            own = [trial for trial in trials if (trial.dataset, trial.specimens) == (name, count)]
            if not own:
                yield ""
                continue
            outcomes = Outcomes.of(own, count, blind)
            bar = blind.threshold("standard", count)
            yield f"{outcomes.matched('genuine', bar):.1f}, {outcomes.matched('forged', bar):.1f}"

    headings = ["Left out", *(f"With {count}: genuine, forged" for count in ANCHORS)]
    return table(headings, ([name, *row(name)] for name in sorted({trial.dataset for trial in trials})))


def _cost(trial: Trial) -> float:
    """The threshold lies among the best forgeries, and with one specimen far out among them."""
    return 1 if trial.kind == "genuine" else 1 + 9 / trial.specimens**2


def _logistic(cues: Floats, is_positive: Floats, weights: Floats | None) -> list[float]:
    scale = np.sqrt((cues**2).mean(axis=0))
    model = LogisticRegression(C=10, fit_intercept=False, solver="newton-cholesky")
    return [_rounded(weight) for weight in model.fit(cues / scale, is_positive, weights).coef_[0] / scale]


def _rounded(value: float) -> float:
    return round(float(value), 3)
