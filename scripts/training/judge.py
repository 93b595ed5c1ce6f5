"""Train the judge of `sigedge.matching.comparison` on whole comparisons of synthetic signatures."""

import numpy as np
import torch
from torch import nn

from sigedge.arrays import Floats
from sigedge.features.extraction import Features, extract
from sigedge.matching.comparison import DESIGN, HAND, pair_traits
from sigedge.matching.elastic import pair_up
from training.learning import Tables, descend, layer_tables
from training.samples import GENUINE, Sample

HIDDEN = 48
WRITERS_A_STEP = 12
PAIRS_KEPT = 88  # of each comparison
CROWD = 1000  # the lookalike is the nearest of this many other writers
GAIN = 4

# The comparisons made for each writer: two of their own, two imitations and two lookalikes.
_OWN, _IMITATED, _LOOKALIKE = slice(0, 2), slice(2, 4), slice(4, 6)


def comparisons(writers: list[list[Sample]]) -> Floats:
    """The traits of pairs, by writer and comparison."""
    rng = np.random.default_rng(0)
    features = np.array([[extract(sample.canvas) for sample in samples] for samples in writers])
    return np.array([_compared(features, writer, rng) for writer in range(len(writers))])


def fit(traits: Floats, steps: int) -> Tables:
    torch.manual_seed(0)
    judge = nn.Sequential(nn.Linear(traits.shape[-1], HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 2))
    examples = torch.from_numpy(traits)

    def loss() -> torch.Tensor:
        batch = examples[torch.randint(len(examples), (WRITERS_A_STEP,))].float()
        evidence = GAIN * judge(batch).mean(dim=2)
        return _surprise(evidence[..., HAND], _IMITATED) + _surprise(evidence[..., DESIGN], _LOOKALIKE)

    descend(judge, loss, steps, rate=1e-2, decay=0.1)
    hidden, _, verdict = judge
    tables = layer_tables("hidden", hidden.weight, hidden.bias)
    return tables | layer_tables("verdict", GAIN * verdict.weight, GAIN * verdict.bias)


def _compared(features: Features, writer: int, rng: np.random.Generator) -> Floats:
    query = features[writer, 0, ...]
    crowd = (writer + np.arange(1, min(CROWD, len(features)))) % len(features)
    lookalikes = crowd[np.argsort(features["outline"][crowd, 0] @ query["outline"])[[-1, -4]]]
    specimens = np.concatenate([features[writer, 1 : GENUINE + 2], features[lookalikes, 0]])
    traits = pair_traits(query, specimens, pair_up(query, specimens))
    return traits[:, rng.permutation(traits.shape[1])[:PAIRS_KEPT]].astype(np.float16)


def _surprise(evidence: torch.Tensor, others: slice) -> torch.Tensor:
    """The logistic loss of telling the writer's own signatures from the others."""
    return nn.functional.softplus(torch.cat([-evidence[:, _OWN], evidence[:, others]])).mean()
