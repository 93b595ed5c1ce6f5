"""The geometric features of Saikia et al., section IV."""

from typing import NamedTuple

import numpy as np

from sigedge.arrays import Mask
from sigedge.evaluation.methods.skeleton import (
    centre_of_gravity,
    centres_of_halves,
    column_extents,
    count_neighbours,
    fitted_slope,
)


class GeometricFeatures(NamedTuple):
    """The paper's 11 features in its order; the centre of gravity takes two numbers.

    Rows and columns count from 1, as the baseline shift divides by a row. Slopes are rows per column.
    """

    aspect_ratio: float
    off_diagonal_slope: float
    maximum_pure_height: float
    maximum_pure_width: float
    normalised_area: float
    centre_column: float
    centre_row: float
    slope_between_halves: float
    baseline_shift: float
    cross_points: float
    slope_of_column_centres: float
    normalised_height: float


def geometric_features(skeleton: Mask) -> GeometricFeatures:
    """Of a skeleton cropped to its ink."""
    height, width = skeleton.shape
    centre_column, centre_row = np.add(centre_of_gravity(skeleton), 1)
    (left_column, left_row), (right_column, right_row) = centres_of_halves(skeleton)
    tops, bottoms = column_extents(skeleton)
    per_column = skeleton.sum(axis=0)
    inked = np.flatnonzero(per_column)
    column_centres = np.arange(height) @ skeleton[:, inked] / per_column[inked]
    return GeometricFeatures(
        aspect_ratio=width / height,
        off_diagonal_slope=-height / width,
        maximum_pure_height=per_column.max(),
        maximum_pure_width=skeleton.sum(axis=1).max(),
        normalised_area=per_column.sum() / skeleton.size,
        centre_column=centre_column,
        centre_row=centre_row,
        slope_between_halves=(right_row - left_row) / (right_column - left_column),
        baseline_shift=(right_row - left_row) / centre_row,
        cross_points=(count_neighbours(skeleton) >= 3).sum(),
        slope_of_column_centres=fitted_slope(inked, column_centres),
        normalised_height=(bottoms - tops + 1).max() / width,
    )
