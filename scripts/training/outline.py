"""Learn the short vectors of the shortlist: keep what tells writers apart, not what varies within one."""

import numpy as np

from sigedge.arrays import Floats
from sigedge.features import compass, outline, strokes
from sigedge.features.canvas import Canvas
from sigedge.features.extraction import POINTS
from training.episodes import Episodes
from training.learning import Tables
from training.samples import Sample

SHRINKAGE = 1.0  # other writers vary in ways that these do not


def fit_outline(episodes: Episodes, couples: int) -> Tables:
    """Imitations count as the writer's own, here and below: they stand in for a writer on a bad day."""
    patterns = np.array([list(map(_pattern_grid, episodes.couple())) for _ in range(couples)])
    return _discriminants("outline", patterns.reshape(2 * couples, -1, patterns.shape[2]), outline.LENGTH)


def fit_compass(writers: list[list[Sample]]) -> Tables:
    grids = [[compass.direction_grids(s.canvas.pixels, compass.UPRIGHT)[0] for s in own] for own in writers]
    return _discriminants("compass", np.array(grids), compass.LENGTH)


def _pattern_grid(canvas: Canvas) -> Floats:
    cells = canvas.inked_cells(POINTS)
    return outline.pattern_grid(canvas.places(cells), strokes.respond(canvas.pixels, cells))


def _discriminants(name: str, vectors: Floats, length: int) -> Tables:
    """Linear discriminant analysis of vectors by writer and sample."""
    means = vectors.mean(axis=1)
    variances, axes = np.linalg.eigh(np.cov((vectors - means[:, None]).reshape(-1, vectors.shape[2]).T))
    whitening = axes / np.sqrt(variances + SHRINKAGE * variances.mean())
    projection = whitening @ np.linalg.eigh(np.cov((means @ whitening).T))[1][:, -length:]
    return {name: projection, f"{name}_bias": -means.mean(axis=0) @ projection}
