"""The geometry of the report's charts. Coordinates run from 0 to 1, rightwards and upwards."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from sigedge.arrays import Floats
from sigedge.evaluation.methods.neighbours import CLUSTERS, Merge, cut
from sigedge.evaluation.metrics import error_curve, rank_curve
from sigedge.evaluation.trial import Trial

MOST_PLACES = 10
DET_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95)
DENDROGRAM_LEAVES = 18


class Axis(NamedTuple):
    label: str
    ticks: list[tuple[float, str]]


class ChartLine(NamedTuple):
    """`style` is a class in the report's style sheet."""

    title: str
    style: str
    points: list[tuple[float, float]]


class Chart(NamedTuple):
    title: str
    across: Axis
    up: Axis
    lines: list[ChartLine]


def rank_chart(trial: Trial, everyone: Sequence[Trial]) -> Chart:
    places = min(max(len(trial.specimens), 2), MOST_PLACES)
    across = np.linspace(0, 1, places)
    floor = np.floor(rank_curve(trial.queries, 1)[0] * 10 - 0.5).clip(min=0) / 10
    curves = {t.method: (across, (rank_curve(t.queries, places) - floor) / (1 - floor)) for t in everyone}
    return Chart(
        "Rank curve",
        Axis("Candidates looked at", [(x, str(place)) for place, x in enumerate(across, 1)]),
        Axis("Signer among them, %", _even_ticks(100 * floor, 100)),
        _lines(curves, trial.method),
    )


def det_chart(trial: Trial, everyone: Sequence[Trial]) -> Chart:
    """Both axes are normal deviates, on which normally distributed scores give a straight line."""
    curves = {
        t.method: tuple(map(_deviates, error_curve(t.claims)))
        for t in everyone
        if len({claim.is_genuine for claim in t.claims}) == 2
    }
    ticks = [
        (x, f"{100 * rate:g}") for x, rate in zip(_deviates(np.array(DET_TICKS)), DET_TICKS, strict=True)
    ]
    equal = ChartLine("Equal error", "guide", [(0, 0), (1, 1)])
    return Chart(
        "DET curve", Axis("FAR, %", ticks), Axis("FRR, %", ticks), [equal, *_lines(curves, trial.method)]
    )


def dendrogram_chart(merges: list[Merge]) -> Chart:
    """The top of the tree, with one colour for each of the clusters that are searched."""
    branches, clusters = cut(merges, DENDROGRAM_LEAVES), cut(merges, CLUSTERS)
    sizes = np.bincount(branches)
    top = merges[len(merges) + 1 - len(sizes) :]
    leaves = {branch: [branch] for branch in range(len(sizes))}
    for merge in top:
        joined = leaves[branches[merge.first]] + leaves[branches[merge.second]]
        leaves |= dict.fromkeys(joined, joined)
    tips = {branch: ((place + 0.5) / len(sizes), 0.0) for place, branch in enumerate(leaves[0])}
    across = Axis("Specimens in each branch", [(x, str(sizes[branch])) for branch, (x, _) in tips.items()])
    ceiling = _round_above(top[-1].height)
    lines = []
    for merge in top:
        left, right, height = (
            tips[branches[merge.first]],
            tips[branches[merge.second]],
            merge.height / ceiling,
        )
        cluster = clusters[merge.first]
        style = f"cluster-{cluster}" if cluster == clusters[merge.second] else "trunk"
        lines.append(ChartLine("", style, [left, (left[0], height), (right[0], height), right]))
        middle = (left[0] + right[0]) / 2, height
        tips = {branch: middle if tip in (left, right) else tip for branch, tip in tips.items()}
    return Chart("Dendrogram", across, Axis("Ward distance", _even_ticks(0, ceiling)), lines)


def _even_ticks(low: float, high: float) -> list[tuple[float, str]]:
    return [(share, f"{low + share * (high - low):g}") for share in np.linspace(0, 1, 6)]


def _round_above(height: float) -> float:
    unit = 5 * 10 ** np.floor(np.log10(max(height, 10)) - 1)
    return float((height // unit + 1) * unit)


def _deviates(rates: Floats) -> Floats:
    """Rates of 0 and 1 lie at infinity; they are put off the chart."""
    deviate = np.vectorize(NormalDist().inv_cdf)
    lowest, highest = DET_TICKS[0], DET_TICKS[-1]
    return np.asarray(
        (deviate(rates.clip(1e-6, 1 - 1e-6)) - deviate(lowest)) / (deviate(highest) - deviate(lowest))
    )


def _lines(curves: Mapping[str, tuple[Floats, ...]], chosen: str) -> list[ChartLine]:
    """The chosen method is drawn last, over the others. Points that would coincide are dropped."""
    return [
        ChartLine(
            method,
            "chosen" if method == chosen else "other",
            list(dict.fromkeys(map(tuple, (np.column_stack(curves[method]) * 200).round() / 200))),
        )
        for method in sorted(curves, key=lambda method: method == chosen)
    ]
