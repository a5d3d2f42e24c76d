"""From a photo's heat to one box."""

import numpy as np
from scipy import ndimage

from boxaudit.boxes import Floats

_FINER = 4  # steps a patch
_LEVEL = 0.5


def relative(heat: Floats, slot: int) -> Floats:
    """Heat from 0, at the photo's median, to 1, at the patch in `slot`."""
    floor = np.median(heat)
    return ((heat - floor) / max(float(heat.flat[slot] - floor), 1e-6)).clip(0, 1)


def box_around(heat: Floats, slot: int) -> Floats:
    """x, y, width, height, as shares of the photo, of the warm region that a patch lies in.

    `heat` is (rows, columns) and `relative` to that patch.
    """
    fine = ndimage.zoom(heat, _FINER, order=1, mode="nearest", grid_mode=True)
    seed = tuple(at * _FINER + _FINER // 2 for at in np.unravel_index(slot, heat.shape))
    regions, _ = ndimage.label(fine >= min(_LEVEL, fine[seed]), np.ones((3, 3)))
    down, across = ndimage.find_objects(regions)[regions[seed] - 1]
    box = across.start, down.start, across.stop - across.start, down.stop - down.start
    return np.divide(box, np.tile(fine.shape[::-1], 2))
