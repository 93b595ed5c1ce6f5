"""What somebody might do to a signature before they use it again."""

import numpy as np


def trimmed(picture, share=0.06):
    """With the end of the ink cut off."""
    columns = np.flatnonzero((picture < 128).any(axis=0))
    cut = picture.copy()
    cut[:, columns[-1] - round(share * np.ptp(columns)) :] = picture.max()
    return cut
