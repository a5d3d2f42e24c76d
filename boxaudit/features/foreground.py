"""Which patches of a reference photo show its object: those unlike the photo's border."""

import numpy as np

from boxaudit.boxes import Floats
from boxaudit.features.patches import unit

_BORDER_QUANTILE = 0.9  # so that an object which touches the border is not like "the border"


def foreground(grid: Floats) -> Floats:
    """(rows, columns) weights from 0 to 1, for (rows, columns, d) patches. The greatest is 1."""
    patches = unit(grid)
    inside = np.zeros(grid.shape[:2], bool)
    inside[1:-1, 1:-1] = True
    likeness = np.quantile(patches @ patches[~inside].T, _BORDER_QUANTILE, axis=-1)
    unlike = likeness.max() - likeness
    if unlike.max() < 1e-6:
        return np.ones(grid.shape[:2], np.float32)
    return ((unlike / unlike.max() - 0.5) / 0.3).clip(0, 1).astype(np.float32)
