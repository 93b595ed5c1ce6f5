"""The 40 local attributes of Sanyal et al., section 4.1.1."""

import numpy as np

from sigedge.arrays import Floats, Mask
from sigedge.methods.preprocessing import resize_skeleton

PARTS = 4
PART_SIDE = 100  # pixels
SECTORS = 8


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
