"""Learn the short vectors of the shortlist: keep what tells writers apart, not what varies within one."""

import numpy as np

from sigedge.arrays import Floats
from sigedge.features import compass, outline, strokes
from training.learning import Tables
from training.samples import Sample

SHRINKAGE = 1.0  # real writers vary in ways that synthetic ones do not


def fit(writers: list[list[Sample]]) -> Tables:
    """Imitations count as the writer's own here: they stand in for a writer on a bad day."""
    patterns = np.array([[_pattern_grid(sample) for sample in samples] for samples in writers])
    directions = np.array(
        [
            [compass.direction_grids(s.canvas.pixels, compass.UPRIGHT)[0] for s in samples]
            for samples in writers
        ]
    )
    return _discriminants("outline", patterns, outline.LENGTH) | _discriminants(
        "compass", directions, compass.LENGTH
    )


def _pattern_grid(sample: Sample) -> Floats:
    responses = strokes.respond(sample.canvas.pixels, sample.cells)
    return outline.pattern_grid(sample.canvas.places(sample.cells), responses)


def _discriminants(name: str, vectors: Floats, length: int) -> Tables:
    """Linear discriminant analysis of vectors by writer and sample."""
    means = vectors.mean(axis=1)
    variances, axes = np.linalg.eigh(np.cov((vectors - means[:, None]).reshape(-1, vectors.shape[2]).T))
    whitening = axes / np.sqrt(variances + SHRINKAGE * variances.mean())
    projection = whitening @ np.linalg.eigh(np.cov((means @ whitening).T))[1][:, -length:]
    return {name: projection, f"{name}_bias": -means.mean(axis=0) @ projection}
