"""Fit the weights and thresholds of the score, and say how they do on a set left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.tables import table
from sigedge.arrays import Floats
from sigedge.matching.assessment import charge
from sigedge.matching.fitted import ANCHORS, Fitted
from training.trials import Trial

# Forgeries matched, at each of the ANCHORS: in all the fitted sets together, and in the worst. A new site
# can be worse than any of them, so the standard setting stays well under the promised 5% and 8%.
FORGERIES_MATCHED = {
    "lenient": [(0.07, 0.12), (0.07, 0.1), (0.07, 0.1)],
    "standard": [(0.02, 0.04), (0.025, 0.05), (0.022, 0.05)],
    "strict": [(0.007, 0.015), (0.01, 0.02), (0.01, 0.02)],
}
GENUINE_REFUSED = 0.012
_NEVER = -99


def fit(trials: Sequence[Trial], start: Fitted) -> Fitted:
    skilled = [trial for trial in trials if trial.kind != "other"]
    sizes = Counter((trial.dataset, trial.specimens, trial.kind) for trial in skilled)
    fitted = replace(
        start,
        score=_logistic(
            np.array([trial.cues[trial.resemblances.argmax()] for trial in skilled]),
            np.array([trial.kind == "genuine" for trial in skilled]),
            np.array(
                [1000 * _cost(trial) / sizes[trial.dataset, trial.specimens, trial.kind] for trial in skilled]
            ),
        ),
    )
    outcomes = [Outcomes.of(trials, count, fitted) for count in ANCHORS]
    floors = [_rounded(np.quantile(each.scores[each.genuine], GENUINE_REFUSED)) for each in outcomes]
    thresholds = {"no_match": floors}
    for name, limits in FORGERIES_MATCHED.items():
        bars = [each.bar(*rates) for each, rates in zip(outcomes, limits, strict=True)]
        thresholds[name] = list(map(max, bars, floors))
    return replace(fitted, thresholds=thresholds)


@dataclass(frozen=True)
class Outcomes:
    """The trials with one number of specimens."""

    datasets: Floats
    kinds: Floats
    scores: Floats
    match_scores: Floats  # after the caution and the least resemblance

    @classmethod
    def of(cls, trials: Sequence[Trial], specimens: int, fitted: Fitted) -> "Outcomes":
        rows = []
        for trial in trials:
            if trial.specimens == specimens:
                scores = trial.cues @ fitted.score - [charge(turn) for turn in trial.turns]
                is_same_design = trial.resemblances[scores.argmax()] >= fitted.same_design
                for_match = scores.max() - trial.caution if is_same_design else _NEVER
                rows.append((trial.dataset, trial.kind, scores.max(), for_match))
        return cls(*map(np.array, zip(*rows, strict=True)))

    @property
    def genuine(self) -> Floats:
        return np.asarray(self.kinds == "genuine")

    def bar(self, overall: float, worst: float) -> float:
        """The lowest threshold that matches no more forgeries than that."""
        scores, forged = self.match_scores, self.kinds == "forged"
        by_set = [
            np.quantile(scores[forged & (self.datasets == name)], 1 - worst) for name in set(self.datasets)
        ]
        return _rounded(max(np.quantile(scores[forged], 1 - overall), *by_set))

    def matched(self, kind: str, threshold: float) -> float:
        return 100 * float((self.match_scores >= threshold)[self.kinds == kind].mean())


def left_out_table(trials: Sequence[Trial], fitted: Fitted) -> Iterator[str]:
    """Per cent of genuine signatures and of forgeries matched at the standard setting."""

    def row(name: str) -> Iterator[str]:
        blind = fit([trial for trial in trials if trial.dataset != name], fitted)
        for count in ANCHORS:
            outcomes = Outcomes.of([trial for trial in trials if trial.dataset == name], count, blind)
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
