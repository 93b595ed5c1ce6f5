"""Measurements of a skeleton that both papers use."""

import cv2
import numpy as np

from sigedge.arrays import Floats, Integers, Mask


def centre_of_gravity(skeleton: Mask) -> tuple[float, float]:
    """The mean column and the mean row of the ink, or the middle of a blank mask."""
    moments = cv2.moments(skeleton.astype(np.uint8))
    if not moments["m00"]:
        return (skeleton.shape[1] - 1) / 2, (skeleton.shape[0] - 1) / 2
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]


def centres_of_halves(skeleton: Mask) -> Floats:
    """(column, row) of the left half's centre of gravity, then of the right half's."""
    middle = skeleton.shape[1] // 2
    centres = [centre_of_gravity(skeleton[:, :middle]), centre_of_gravity(skeleton[:, middle:])]
    return np.asarray(np.add(centres, [(0, 0), (middle, 0)]))


def column_extents(skeleton: Mask) -> tuple[Integers, Integers]:
    """The first and the last row of ink in each column that has any."""
    inked = skeleton[:, skeleton.any(axis=0)]
    return inked.argmax(axis=0), len(inked) - 1 - inked[::-1].argmax(axis=0)


def component_of_each_pixel(mask: Mask, connectivity: int = 8) -> Integers:
    """A number from 0 for each True pixel, in reading order, shared by those that touch."""
    labels: Integers = cv2.connectedComponents(mask.astype(np.uint8), connectivity=connectivity)[1]
    return np.asarray(labels[mask] - 1)


def fitted_slope(columns: Floats, rows: Floats) -> float:
    """Of the least-squares line, positive where it falls to the right; 0 for a single column."""
    across = columns - columns.mean()
    return float(across @ rows / (across @ across)) if across.any() else 0.0
