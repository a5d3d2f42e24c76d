"""Samples for the benchmarks of Teach and Browse: true boxes, and any number of synthetic crops."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from boxaudit.audit import Audit
from boxaudit.boxes import Floats, Ints
from boxaudit.learning.pictures import Pictures, compact

_WIDTHS = {"colour": 768, "texture": 15, "components": 100, "backbone": 224}
_CLASSES = 80
_HIDDEN = 24


def true_crops(audit: Audit) -> tuple[Pictures, Ints]:
    """The true boxes of an indexed data set, and the class of each."""
    features, truth = audit.parts.index.require(), audit.dataset.truth
    assert truth
    vectors = {kind: features.boxes(kind, truth.photo, truth.xywh) for kind in features.kinds}
    return _crops(lambda kind, rows: vectors[kind][rows], features.kinds, truth.photo), truth.label


def synthetic_crops(n: int) -> tuple[Pictures, Ints]:
    """n crops with features as wide as the index's, and the class of each."""
    random = np.random.default_rng(0)
    label = random.integers(0, _CLASSES, n)
    hidden, mixing = {}, {}
    for kind, width in _WIDTHS.items():
        centres = random.standard_normal((_CLASSES, _HIDDEN), np.float32)
        hidden[kind] = centres[label] + random.standard_normal((n, _HIDDEN), np.float32)
        mixing[kind] = random.standard_normal((_HIDDEN, width), np.float32) / 8

    def read(kind: str, rows: Ints) -> Floats:
        return np.tanh(hidden[kind][rows] @ mixing[kind])

    return _crops(read, tuple(_WIDTHS), np.arange(n) // 100), label


def _crops(read: Callable[[str, Ints], Floats], kinds: tuple[str, ...], photo: Ints) -> Pictures:
    rows = np.arange(len(photo))
    arrays = compact(read, kinds, rows)
    vectors = arrays["stored"], arrays["step"], kinds, arrays["group"]
    return Pictures(pd.Index(rows), *vectors, "crops", rows, photo, "crops", "1")
