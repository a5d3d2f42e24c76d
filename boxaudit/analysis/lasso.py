"""Which points lie inside a drawn outline."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from boxaudit.boxes import Floats, Mask

_CELLS = 2048  # across the outline's own extent, so finer than any screen that it was drawn on


def inside(x: Floats, y: Floats, corners: Sequence[float]) -> Mask:
    """`corners` are x, y, x, y and so on. Filling a lattice costs the same for any number."""
    outline = np.reshape(corners[: len(corners) // 2 * 2], (-1, 2))
    found = np.zeros(len(x), bool)
    if len(outline) < 3 or not (extent := np.ptp(outline, axis=0)).all():
        return found
    near, scale = outline.min(axis=0), _CELLS / extent
    lattice = Image.new("1", (_CELLS, _CELLS))
    ImageDraw.Draw(lattice).polygon(
        np.nan_to_num((outline - near) * scale).ravel().tolist(), fill=1
    )
    column, row = (x - near[0]) * scale[0], (y - near[1]) * scale[1]
    close = np.flatnonzero((column >= 0) & (column < _CELLS) & (row >= 0) & (row < _CELLS))
    found[close] = np.asarray(lattice)[row[close].astype(np.intp), column[close].astype(np.intp)]
    return found
