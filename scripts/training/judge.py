"""Train the judge, and the filters with it, on whole comparisons."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import nn
from torch.nn.functional import softplus
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from sigedge.features.canvas import Canvas
from sigedge.features.extraction import POINTS, RECORD, UNIT, Features
from sigedge.matching.comparison import DESIGN, HAND, layout_traits, pair_traits
from sigedge.matching.elastic import pair_up
from training.episodes import FORGED, GENUINE, PICTURES, SPECIMENS, Episodes
from training.learning import Tables, reporting
from training.networks import Filters, Judge, Pairs
from training.soap import Soap

COUPLES_A_STEP = 2
FILTER_RATE, JUDGE_RATE, DECAY = 5e-4, 2e-3, 0.05
JUDGE_ALONE = 200  # steps; a judge that knows nothing yet would spoil the filters
PARTS = 4  # from left to right. Each must tell an imitation by itself, so that no one telltale is relied on
PARTS_WEIGHT = 1.0
_PARTS_DOUBT = 0.6  # a part says less than the whole
_OWN, _IMITATED, _LOOKALIKE = slice(GENUINE), slice(GENUINE, GENUINE + FORGED), GENUINE + FORGED


def fit(start: Tables, episodes: Episodes, steps: int) -> tuple[Tables, Tables]:
    """The filters and the judge, each as the mean of its last states."""
    torch.manual_seed(0)
    filters, judge, rng = Filters(start), Judge(), np.random.default_rng(0)
    both = nn.ModuleList([filters, judge])
    mean = AveragedModel(both, multi_avg_fn=get_ema_multi_avg_fn(max(1 - 5 / steps, 0)))
    optimisers = Soap(filters.parameters(), FILTER_RATE, DECAY), Soap(judge.parameters(), JUDGE_RATE, DECAY)

    def learn(step: int) -> float:
        canvases = [canvas for _ in range(COUPLES_A_STEP) for canvas in episodes.couple()]
        with torch.set_grad_enabled(step > min(JUDGE_ALONE, steps / 4)):
            pictures, features = _described(filters, canvases)
        pairs = Pairs(*map(np.concatenate, zip(*_paired(features, rng), strict=True)))
        loss = _loss(judge(pictures, pairs))
        both.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(both.parameters(), 3)
        for optimiser in optimisers:
            optimiser.step(min(step / 100, 1, 1.3 * (1.05 - step / steps)))
        mean.update_parameters(both)
        return float(loss.item())

    reporting(learn, steps)
    return mean.module[0].tables(), mean.module[1].tables()


def _described(filters: Filters, canvases: list[Canvas]) -> tuple[torch.Tensor, Features]:
    cells = [canvas.inked_cells(POINTS) for canvas in canvases]
    pictures, features = filters(canvases, cells), np.zeros(len(canvases), RECORD)
    features["strokes"] = np.rint(UNIT * pictures.detach().numpy()).clip(-127, 127)
    features["places"] = [canvas.places(own) for canvas, own in zip(canvases, cells, strict=True)]
    features["line_length"] = [canvas.line_length for canvas in canvases]
    return pictures, features


def _paired(features: Features, rng: np.random.Generator) -> Iterator[Pairs]:
    """Each writer's queries, and one of the lookalike's, against their specimens. Half the pairs are kept."""
    for writer in range(len(features) // PICTURES):
        specimens = writer * PICTURES + np.arange(SPECIMENS)
        lookalike = (writer ^ 1) * PICTURES + SPECIMENS
        for query in [*range(specimens[-1] + 1, (writer + 1) * PICTURES), lookalike]:
            ours, theirs = features[query, ...], features[specimens]
            pairing, kept = pair_up(ours, theirs), slice(rng.integers(2), None, 2)
            partners = pairing.partners[:, kept]
            # A signature's points are numbered from left to right.
            part = partners.argsort(kind="stable").argsort() * PARTS // partners.shape[1]
            inside = np.insert(part[:, None] == np.arange(PARTS)[:, None], 0, True, axis=1)
            yield Pairs(
                pairing.own[:, kept] + POINTS * query,
                partners + POINTS * specimens[:, None],
                pair_traits(ours, theirs, pairing)[:, kept],
                layout_traits(ours, theirs, pairing),
                (inside / inside.sum(axis=2, keepdims=True)).astype(np.float32),
            )


def _loss(verdicts: torch.Tensor) -> torch.Tensor:
    by_writer = verdicts.unflatten(0, (2 * COUPLES_A_STEP, -1, SPECIMENS))
    hand, design = by_writer[..., HAND], by_writer[..., 0, DESIGN]
    imitations = _surprise(hand[..., :1]) + PARTS_WEIGHT * _surprise(_PARTS_DOUBT * hand[..., 1:])
    identity = softplus(-design[:, _OWN]).mean() + softplus(design[:, _LOOKALIKE]).mean()
    return imitations + 0.2 * softplus(hand[:, _LOOKALIKE, :, 0]).mean() + 0.5 * identity


def _surprise(hand: torch.Tensor) -> torch.Tensor:
    """At the evidence by writer, query, specimen and part."""
    own, imitated = hand[:, _OWN], hand[:, _IMITATED]
    # With several specimens a case sets its own zero, so what counts then is the order within one writer.
    disorder = softplus(1 + imitated.mean(dim=2)[:, None] - own.mean(dim=2)[:, :, None]).mean()
    return softplus(-own).mean() + softplus(imitated).mean() + disorder
