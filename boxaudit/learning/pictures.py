"""Crops and photos as samples: the index's features, made compact enough to score in one pass."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from boxaudit import limits
from boxaudit.boxes import Floats, Ints
from boxaudit.cache import Arrays, Cache
from boxaudit.dataset import Dataset
from boxaudit.errors import InputError
from boxaudit.features.basis import principal_axes
from boxaudit.features.features import Features
from boxaudit.ids import hash_names
from boxaudit.learning.samples import Samples
from boxaudit.rows import blocks, spaced

KINDS = ("crops", "photos")

_DIMENSIONS = {"backbone": 128}
_CLASSICAL_DIMENSIONS = 48
_WEIGHT = {"backbone": 4.0}  # its variance, where each other kind has 1
_FITTED_ROWS = 4000
_HEADROOM = 1.25  # for rows beyond the extremes of those fitted


@dataclass(frozen=True, eq=False)
class Pictures(Samples):
    """Those crops or photos whose pixels are in the index."""

    kind: str  # one of KINDS
    source: Ints  # (n,) row of `Dataset.detections` for crops, of `Dataset.photos` for photos
    photo: Ints  # (n,) row of `Dataset.photos`
    name: str  # of their entry in the cache
    version: str  # changes whenever a row or a vector may


def load_pictures(
    dataset: Dataset, features: Features, cache: Cache, kind: str, label: str | None = None
) -> Pictures:
    """All photos, or the crops of one class or of all. What the cache lacks is made and stored."""
    if kind not in KINDS:
        raise InputError(f"Samples are {' or '.join(KINDS)}, not {kind!r}.")
    photo: Ints
    if kind == "photos":
        source = photo = np.flatnonzero(features.indexed)
        keys, read = pd.Index(dataset.photos["image"].array[source]), features.photos
    else:
        boxes = dataset.detections
        keep = features.indexed[boxes.photo]
        if label is not None:
            keep &= boxes.label == (dataset.labels.index(label) if label in dataset.labels else -1)
        source = np.flatnonzero(keep)
        keys, read, photo = pd.Index(boxes.id[source]), features.detections, boxes.photo[source]
    if len(source) > limits.COMPARED_PICTURES:
        instead = " Choose photos or, in Teach, a smaller class." if kind == "crops" else ""
        raise InputError(
            f"There are {len(source):,} {kind}, and at most {limits.COMPARED_PICTURES:,} "
            f"can be compared at once.{instead}"
        )
    name = kind if label is None else f"{kind}-{hash_names([label])[0]:016x}"
    version = f"1:{features.key}"
    arrays = cache.get(f"samples-{name}", version, lambda: compact(read, features.kinds, source))
    vectors = arrays["stored"], arrays["step"], tuple(features.kinds), arrays["group"]
    return Pictures(keys, *vectors, kind, source, photo, name, version)


pictures = lru_cache(maxsize=6)(load_pictures)
"""The same, kept at hand for the next click."""


def compact(read: Callable[[str, Ints], Floats], kinds: tuple[str, ...], rows: Ints) -> Arrays:
    """Each kind on its leading principal axes, side by side, at a byte a dimension."""
    fitted = spaced(rows, _FITTED_ROWS)
    whole = len(fitted) == len(rows)
    total = sum(_WEIGHT.get(kind, 1) for kind in kinds)
    samples = {kind: read(kind, fitted) for kind in kinds}
    widths = [
        min(sample.shape[1], _DIMENSIONS.get(kind, _CLASSICAL_DIMENSIONS))
        for kind, sample in samples.items()
    ]
    stored, steps = np.empty((len(rows), sum(widths)), np.int8), []
    parts = np.split(stored, np.cumsum(widths[:-1], dtype=int), axis=1)
    for (kind, sample), part in zip(samples.items(), parts, strict=True):
        mean, axes, _ = principal_axes(sample, part.shape[1])
        turned = (sample - mean) @ axes
        step = np.abs(turned).max(axis=0, initial=1e-6) * (_HEADROOM / 127)
        for block in blocks(len(rows)):
            along = turned[block] if whole else (read(kind, rows[block]) - mean) @ axes
            part[block] = np.rint(along / step).clip(-127, 127)
        variance = max(np.square(turned).sum() / max(len(turned), 1), 1e-6)
        steps.append(step * np.sqrt(_WEIGHT.get(kind, 1) / total / variance))
    return {
        "stored": stored,
        "step": np.concatenate(steps).astype(np.float32),
        "group": np.repeat(np.arange(len(kinds)), widths),
    }
