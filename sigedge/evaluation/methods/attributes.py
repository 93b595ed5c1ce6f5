"""The 23 global attributes of Sanyal et al. (Table 1), and their 40 local ones (section 4.1.1).

The paper names them without defining them; docs/papers.md lists the definitions chosen here.
"""

from typing import NamedTuple

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Mask
from sigedge.evaluation.methods.skeleton import (
    centre_of_gravity,
    centres_of_halves,
    column_extents,
    component_of_each_pixel,
    count_neighbours,
    fitted_slope,
    resize_skeleton,
)

SMALLEST_LOOP = 6  # pixels enclosed; thinning leaves smaller holes where lines cross
SIGNIFICANT_SHARE = 0.03  # of the ink
JOINING_GAP = 8  # pixels
PROJECTION_BLUR = 3  # pixels
LEANS = np.radians(np.arange(-60, 61, 3))

PARTS = 4
PART_SIDE = 100  # pixels
SECTORS = 8


class GlobalAttributes(NamedTuple):
    """In the order of Table 1. Positions are shares of the box, from its top left; angles are degrees."""

    signature_height: float
    pure_width: float
    image_area: float
    vertical_centre: float
    horizontal_centre: float
    global_slant: float
    local_slant: float
    mean_slant: float
    top_heaviness: float
    baseline_shift: float
    horizontal_dispersion: float
    edge_points: float
    cross_points: float
    closed_loops: float
    mean_ascender_height: float
    mean_descender_depth: float
    interior_to_exterior_ratio: float
    significant_components: float
    reduced_components: float
    maximum_vertical_projection: float
    maximum_horizontal_projection: float
    vertical_projection_peaks: float
    horizontal_projection_peaks: float


def global_attributes(skeleton: Mask) -> GlobalAttributes:
    """Of a skeleton cropped to its ink."""
    height, width = skeleton.shape
    rows, columns = np.nonzero(skeleton)
    centre_column, centre_row = centre_of_gravity(skeleton)
    (_, left_row), (_, right_row) = centres_of_halves(skeleton)
    tops, bottoms = column_extents(skeleton)
    neighbours = count_neighbours(skeleton)
    holes = _hole_areas(skeleton)
    per_column, per_row = skeleton.sum(axis=0), skeleton.sum(axis=1)
    joined = cv2.dilate(skeleton.astype(np.uint8), np.ones((JOINING_GAP + 1, JOINING_GAP + 1), np.uint8))
    return GlobalAttributes(
        signature_height=height,
        pure_width=len(tops),
        image_area=len(rows),
        vertical_centre=(centre_row + 0.5) / height,
        horizontal_centre=(centre_column + 0.5) / width,
        global_slant=np.degrees(np.arctan(-fitted_slope(columns, rows))),
        local_slant=_lean_of_upright_strokes(columns, rows),
        mean_slant=_mean_lean(skeleton),
        top_heaviness=per_row[: height // 2].sum() / len(rows),
        baseline_shift=(left_row - right_row) / height,
        horizontal_dispersion=columns.std() / width,
        edge_points=(neighbours == 1).sum(),
        cross_points=len(_component_areas(neighbours >= 3)),
        closed_loops=(holes >= SMALLEST_LOOP).sum(),
        mean_ascender_height=(centre_row - tops[tops <= centre_row]).mean() / height,
        mean_descender_depth=(bottoms[bottoms >= centre_row] - centre_row).mean() / height,
        interior_to_exterior_ratio=holes.sum() / max(skeleton.size - len(rows) - holes.sum(), 1),
        significant_components=(_component_areas(skeleton) >= SIGNIFICANT_SHARE * len(rows)).sum(),
        reduced_components=len(_component_areas(joined > 0)),
        maximum_vertical_projection=per_column.max(),
        maximum_horizontal_projection=per_row.max(),
        vertical_projection_peaks=_count_peaks(per_column),
        horizontal_projection_peaks=_count_peaks(per_row),
    )


def _component_areas(mask: Mask, connectivity: int = 8) -> Integers:
    return np.bincount(component_of_each_pixel(mask, connectivity))


def _hole_areas(skeleton: Mask) -> Integers:
    """The paper around the ink holds the first pixel, so it is the first component."""
    return _component_areas(~np.pad(skeleton, 1), connectivity=4)[1:]


def _lean_of_upright_strokes(columns: Integers, rows: Integers) -> float:
    """The direction in which the projection is sharpest, in degrees clockwise from upright."""
    across = np.outer(np.cos(LEANS), columns) + np.outer(np.sin(LEANS), rows)
    bins = ((across - across.min(axis=1, keepdims=True)) / 2).astype(int)
    sharpness = [np.square(np.bincount(projection)).sum() for projection in bins]
    return float(np.degrees(LEANS[np.argmax(sharpness)]))


def _mean_lean(skeleton: Mask) -> float:
    """The mean direction along the lines, in degrees clockwise from upright."""
    blurred = cv2.GaussianBlur(np.pad(skeleton, 5).astype(np.float32), (0, 0), 1.5)
    near_ink = blurred > 0.02
    rightward, downward = (cv2.Sobel(blurred, -1, dx, 1 - dx)[near_ink] for dx in (1, 0))
    # A level stroke leans as much to the left as to the right, so it counts as neither.
    leans = np.arctan2(downward, np.abs(rightward)) * np.sign(rightward.round(4))
    return float(np.degrees(np.average(leans, weights=np.hypot(rightward, downward))))


def _count_peaks(projection: Floats) -> int:
    padded = np.pad(projection, 4 * PROJECTION_BLUR + 1).astype(np.float64)
    slopes = np.sign(np.diff(cv2.GaussianBlur(padded[None], (0, 0), PROJECTION_BLUR)[0]).round(9))
    return int((np.diff(slopes[slopes != 0]) < 0).sum())  # a plateau is one peak


def angular_distances(skeleton: Mask) -> Floats:
    """32 reaches, 8 for each part from the left; then each part's (distance, angle) off its middle.

    A reach runs from a part's centre of mass to the farthest ink in a sector of 45°. Sectors and angles
    turn anticlockwise from the east, angles in degrees from -180 to 180. A blank part gives zeros.
    """
    parts = np.split(resize_skeleton(skeleton, PARTS * PART_SIDE, PART_SIDE), PARTS, axis=1)
    reaches, offsets = np.zeros((PARTS, SECTORS)), np.zeros((PARTS, 2))
    for part, reach, offset in zip(parts, reaches, offsets, strict=True):
        rows, columns = np.nonzero(part)
        if len(rows):
            middle = (PART_SIDE - 1) / 2
            points = (columns - middle) + 1j * (middle - rows)
            centre = points.mean()
            sectors = np.floor(np.angle(points - centre) / (2 * np.pi) * SECTORS).astype(int) % SECTORS
            np.maximum.at(reach, sectors, np.abs(points - centre))
            offset[:] = abs(centre), np.angle(centre, deg=True)
    return np.concatenate([reaches.ravel(), offsets.ravel()])
