"""Figures of a trial, in percent, with 95% confidence intervals.

One person's signatures fail together, so the bootstrap resamples people. It cannot widen an interval
around no errors at all, so each is stretched to cover Wilson's interval too.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.evaluation.trial import Claim, Trial, TrialQuery

RESAMPLES = 1000
TAILS = (0.025, 0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def figures(trial: Trial) -> dict[str, Estimate | None]:
    """A figure is None where the trial has nothing to measure it on."""
    signers = [query.signer for query in trial.queries]
    genuine = [claim for claim in trial.claims if claim.is_genuine]
    impostors = [claim for claim in trial.claims if not claim.is_genuine]
    asked, named = Counter(signers), Counter(query.first for query in trial.queries)
    right = Counter(query.signer for query in trial.queries if query.rank == 1)
    people = list(asked)
    return {
        "accuracy": _rate(signers, [query.rank == 1 for query in trial.queries]),
        "precision": _rate(
            people, [right[person] / max(named[person], 1) for person in people], len(signers)
        ),
        "recall": _rate(people, [right[person] / asked[person] for person in people], len(signers)),
        "f1": _rate(people, [2 * right[p] / (asked[p] + named[p]) for p in people], len(signers)),
        "far": _rate([claim.person for claim in impostors], [claim.accepted for claim in impostors]),
        "frr": _rate([claim.person for claim in genuine], [not claim.accepted for claim in genuine]),
        "eer": _equal_error_rate(trial.claims, min(len(genuine), len(impostors))),
        "query_ms": _mean(signers, [1000 * query.seconds for query in trial.queries]),
    }


def rank_curve(queries: Sequence[TrialQuery], places: int) -> Floats:
    """The share of queries whose signer is within the first 1, 2, … `places` candidates."""
    ranks = np.array([query.rank for query in queries])
    return np.asarray((ranks[:, None] <= np.arange(1, places + 1)).mean(axis=0))


def error_curve(claims: Sequence[Claim]) -> tuple[Floats, Floats]:
    """The shares falsely accepted and falsely rejected, as one threshold for everybody falls."""
    return _error_curve(*_by_threshold(claims), np.ones(len(claims)))


def _by_threshold(claims: Sequence[Claim]) -> tuple[Integers, Floats]:
    """Which distinct score each claim has, highest first, and 1 for each genuine claim."""
    thresholds = np.unique([-claim.score for claim in claims], return_inverse=True)[1]
    return thresholds, np.array([claim.is_genuine for claim in claims], float)


def _error_curve(thresholds: Integers, is_genuine: Floats, weights: Floats) -> tuple[Floats, Floats]:
    impostors, genuine = (
        np.bincount(thresholds + 1, weights * kind).cumsum() for kind in (1 - is_genuine, is_genuine)
    )
    return impostors / impostors[-1], 1 - genuine / genuine[-1]


def _equal_error_rate(claims: Sequence[Claim], fewer_of_the_two_kinds: int) -> Estimate | None:
    if not fewer_of_the_two_kinds:
        return None
    thresholds, is_genuine = _by_threshold(claims)
    people = np.unique([claim.person for claim in claims], return_inverse=True)[1]

    def crossing(weights: Floats) -> float:
        accepted, rejected = _error_curve(thresholds, is_genuine, weights)
        return float(np.interp(0, accepted - rejected, accepted))

    resamples = (draws[people] for draws in _resamples(people))
    rates = [crossing(weights) for weights in resamples if 0 < weights @ is_genuine < weights.sum()]
    estimate = Estimate(crossing(np.ones(len(claims))), *np.quantile(rates, TAILS))
    return _in_percent(estimate, fewer_of_the_two_kinds)


def _rate(people: Sequence[str], shares: Sequence[float], signatures: int | None = None) -> Estimate | None:
    estimate = _mean(people, shares)
    return estimate and _in_percent(estimate, signatures or len(shares))


def _mean(people: Sequence[str], values: Sequence[float]) -> Estimate | None:
    if not values:
        return None
    numbers = np.unique(people, return_inverse=True)[1]
    draws = _resamples(numbers)
    means = draws @ np.bincount(numbers, values) / (draws @ np.bincount(numbers))
    return Estimate(float(np.mean(values)), *np.quantile(means, TAILS))


def _resamples(people: Integers) -> Integers:
    """How often each person is drawn, in each resample."""
    count = people.max() + 1
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)


def _in_percent(share: Estimate, trials: int) -> Estimate:
    spread = NormalDist().inv_cdf(TAILS[1]) ** 2 / trials
    centre = (share.value + spread / 2) / (1 + spread)
    reach = np.sqrt(spread * share.value * (1 - share.value) + spread**2 / 4) / (1 + spread)
    bounds = np.clip([share.value, min(share.low, centre - reach), max(share.high, centre + reach)], 0, 1)
    return Estimate(*(100 * bounds).tolist())
