"""Box ids, made from content so that verdicts survive reordered files and moved folders.

Stored workspaces refer to these ids: a change to the formula needs a migration.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boxaudit.boxes import Floats, Ints
from boxaudit.rows import blocks

Words = NDArray[np.uint64]

_ID_BITS = 53  # JavaScript and float64 hold whole numbers exactly up to here
_STEPS_PER_PIXEL = 100
_STEPS_PER_SCORE = 100_000


def content_ids(
    role: Literal["detection", "truth"],
    images: Iterable[str],
    labels: Iterable[str],
    photo: Ints,
    label: Ints,
    xywh: Floats,
    score: Floats,
) -> Ints:
    """One id a box, from its photo's path, class name, place and score. Equal boxes differ."""
    word = hash_names(images)[photo]
    of_label = hash_names(f"{role}:{name}" for name in labels)
    for some in blocks(len(word)):
        _stir(word[some], of_label.take(label[some]))
        for side in _steps(xywh[some], _STEPS_PER_PIXEL).T:
            _stir(word[some], side)
        _stir(word[some], _steps(np.nan_to_num(score[some], nan=-1), _STEPS_PER_SCORE))
    ids = (word >> np.uint64(64 - _ID_BITS)).view(np.int64)
    while (np.diff(np.sort(ids)) == 0).any():
        repeat = pd.Series(ids).groupby(ids).cumcount().to_numpy()
        later = np.flatnonzero(repeat)
        again = word[later]
        _stir(again, repeat[later].astype(np.uint64))
        word[later] = again
        ids[later] = again >> np.uint64(64 - _ID_BITS)
    return ids


def hash_names(names: Iterable[str]) -> Words:
    """64 bits a name, the same on every machine."""
    digests = (blake2b(n.encode(errors="surrogatepass"), digest_size=8).digest() for n in names)
    return np.frombuffer(b"".join(digests), "<u8").astype(np.uint64)


def _steps(values: Floats, per_unit: int) -> Words:
    return np.rint(np.clip(values, -1e12, 1e12) * per_unit).astype(np.int64).view(np.uint64)


def _stir(word: Words, more: Words) -> None:
    word ^= more
    word *= np.uint64(0x9E3779B97F4A7C15)
    word ^= word >> np.uint64(29)
    word *= np.uint64(0xBF58476D1CE4E5B9)
