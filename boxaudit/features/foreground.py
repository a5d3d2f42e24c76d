"""Which patches of a reference photo show its object: a central region unlike the border."""

import numpy as np

from boxaudit.boxes import Floats
from boxaudit.features.patches import unit

_CENTRE_DEVIATION = 0.35  # of the photo's side


def foreground(grid: Floats) -> Floats:
    """(rows, columns) weights from 0 to 1, for (rows, columns, d) patches. Not all are 0."""
    patches = unit(grid)
    border = np.ones(grid.shape[:2], bool)
    border[1:-1, 1:-1] = False
    moments = patches[border].T @ patches[border] / border.sum()
    ridge = np.eye(len(moments), dtype=np.float32) / len(moments)
    unlike = _stretched((patches @ np.linalg.inv(moments + ridge) * patches).sum(axis=-1))
    # Blurring sinks the stray patches in which the backbone keeps notes on the whole photo.
    down, across = (_central_blur(cells) for cells in grid.shape[:2])
    region = _stretched(down @ unlike @ across.T)
    core = _ramp(region, 0.6, 1) * unlike
    likeness = patches @ np.tensordot(core, patches, 2)
    likeness = _stretched(np.maximum(likeness, np.median(likeness[border])))
    weights = _ramp(likeness, 0.5, 0.9) * _ramp(region, 0.3, 0.6)
    return (weights if weights.any() else region).astype(np.float32)


def _central_blur(cells: int) -> Floats:
    """(cells, cells) a Gaussian blur of one patch, dimmed away from the middle."""
    place = np.arange(cells)
    blur = np.exp(-0.5 * np.subtract.outer(place, place) ** 2)
    central = np.exp(-0.5 * (((place + 0.5) / cells - 0.5) / _CENTRE_DEVIATION) ** 2)
    return blur * (central / blur.sum(axis=1))[:, None]


def _stretched(values: Floats) -> Floats:
    """From 0 to 1; all 1 if they are equal."""
    reach = np.ptp(values)
    return (values - values.min()) / reach if reach > 1e-6 else np.ones_like(values)


def _ramp(values: Floats, low: float, high: float) -> Floats:
    return ((values - low) / (high - low)).clip(0, 1)
