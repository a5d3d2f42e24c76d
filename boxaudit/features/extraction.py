"""The work on one photo. It touches no workspace, so it runs on any thread or machine."""

import hashlib
import math
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from boxaudit import photos
from boxaudit.boxes import Floats
from boxaudit.errors import InputError
from boxaudit.features import classical, weights
from boxaudit.features.patches import PATCH_PIXELS, SLOTS, cover, unit

if TYPE_CHECKING:
    from boxaudit.features.backbone import Backbone

_DECODED_SIDE = 400  # pixels, at least
_LONGEST_GRID = 50  # patches
_BOXES_AT_ONCE = 256
_TEXTURE_WEIGHT = 0.3  # beside a palette of unit length
_PALETTE_WEIGHT = 0.5  # beside a token of unit length
_loading = threading.Lock()


@dataclass(frozen=True)
class Model:
    """Names the backbone in a way that another machine can follow."""

    folder: Path | None
    digest: int  # of the file of weights

    def load(self) -> "Backbone":
        with _loading:
            return _load(self)


@dataclass(frozen=True)
class Job:
    file: str
    spans: Floats  # (n, 4) boxes whose looks are wanted
    grid: bool  # whether its patches are wanted


@dataclass(frozen=True)
class Grid:
    shape: tuple[int, int]
    patches: Floats  # (rows * columns, d)
    scene: Floats | None  # (d,) the backbone's class token


@dataclass(frozen=True)
class Extract:
    """Both parts are empty for an unreadable photo."""

    looks: dict[str, np.ndarray]
    grid: Grid | None


def digest(file: str | Path) -> int:
    """64 bits of a file's content, or 0 if it cannot be opened."""
    try:
        with Path(file).open("rb") as opened:
            return int.from_bytes(hashlib.file_digest(opened, "sha256").digest()[:8])
    except OSError:
        return 0


def extract(job: Job, model: Model | None = None) -> Extract:
    try:
        photo = photos.decode(job.file, at_least=_DECODED_SIDE)
    except InputError:
        return Extract({}, None)
    photo = photo.reduce(max(max(photo.size) // (2 * _DECODED_SIDE), 1))
    shape = rows, columns = grid_shape(*photo.size)
    small = photo.resize((columns * PATCH_PIXELS, rows * PATCH_PIXELS), Image.Resampling.BICUBIC)
    moments = classical.texture_moments(small, shape)
    looks = _looks(photo, shape, moments, job.spans) if len(job.spans) else {}
    if not job.grid:
        return Extract(looks, None)
    palettes = classical.palettes(small, shape)
    if model is None:
        scene, parts = None, (palettes, _TEXTURE_WEIGHT * classical.mrsar(moments))
    else:
        tokens = unit(model.load().tokens(np.asarray(small)))
        # The backbone was trained to disregard colour, which tells many objects apart.
        scene, parts = tokens[0].copy(), (tokens[1:], _PALETTE_WEIGHT * palettes)
    return Extract(looks, Grid(shape, np.hstack(parts).astype(np.float16), scene))


def grid_shape(width: int, height: int) -> tuple[int, int]:
    """Rows and columns of patches, near the photo's proportions, that fill at most SLOTS."""
    across = math.sqrt(SLOTS * min(width, height) / max(width, height))
    short = max(round(across), 1)
    long = min(SLOTS // short, round(short * max(width, height) / min(width, height)))
    long = min(long, _LONGEST_GRID)
    return (short, long) if width >= height else (long, short)


def _looks(
    photo: Image.Image, shape: tuple[int, int], moments: Floats, spans: Floats
) -> dict[str, np.ndarray]:
    """The fields of `store.LOOK` for each box."""
    colours, thumbnails = [], []
    for some in np.split(spans, range(_BOXES_AT_ONCE, len(spans), _BOXES_AT_ONCE)):
        samples = classical.ohta_samples(photo, some)
        colours.append(np.rint(255 * np.sqrt(classical.histograms(samples))).astype(np.uint8))
        thumbnails.append(np.rint(255 * classical.thumbnails(samples)).astype(np.uint8))
    shares = cover(shape, spans)
    mean_moments = np.tensordot(shares / shares.sum(axis=1, keepdims=True), moments, 1)
    return {
        "colour": np.concatenate(colours),
        "thumbnail": np.concatenate(thumbnails),
        "texture": classical.mrsar(mean_moments).astype(np.float16),
    }


@lru_cache(maxsize=1)
def _load(model: Model) -> "Backbone":
    from boxaudit.features.backbone import Backbone

    file = weights.locate(model.folder)
    if digest(file) != model.digest:
        raise InputError(f"The weights in {file} differ from those that the index began with.")
    return Backbone(file)
