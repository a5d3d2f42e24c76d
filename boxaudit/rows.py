"""Taking some rows of many: evenly spaced, the least, or a block at a time."""

from collections.abc import Iterator

import numpy as np

from boxaudit.boxes import Floats, Ints

_BLOCK_ROWS = 4096  # few enough that a block stays in the processor's cache


def spaced(rows: Ints, n: int) -> Ints:
    """Up to n of the rows, evenly spaced, with the first and the last."""
    return rows[np.linspace(0, len(rows) - 1, min(n, len(rows))).round().astype(int)]


def least(values: Floats, n: int) -> Ints:
    """The positions of the n least values, in no order."""
    return np.arange(len(values)) if len(values) <= n else np.argpartition(values, n)[:n]


def blocks(n: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK_ROWS) for start in range(0, n, _BLOCK_ROWS))
