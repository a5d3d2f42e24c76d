"""Pairs of boxes worth comparing, a batch at a time, so that memory never grows with n squared."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from boxaudit.boxes import Floats, Ints, Mask

_BATCH = 1 << 15  # pairs; their coordinates then stay in the processor's cache


def spans(first: Ints, stop: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Batches of every (i, j) with first[i] <= j < stop[i]."""
    counts = stop - first
    before = counts.cumsum() - counts
    cuts = [*np.flatnonzero(run_starts(before // _BATCH)).tolist(), len(counts)]
    for low, high in pairwise(cuts):
        i = np.repeat(np.arange(low, high), counts[low:high])
        yield i, np.arange(before[low], before[low] + len(i)) + (first[i] - before[i])


def by_photo(photo_a: Ints, photo_b: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Every row of a, in batches of whole photos, each with the rows of b in those photos."""
    a, b = stable_order(photo_a), stable_order(photo_b)
    in_a, in_b = photo_a[a], photo_b[b]
    firsts = np.unique(in_a[::_BATCH])[1:]
    parts = np.split(a, in_a.searchsorted(firsts)), np.split(b, in_b.searchsorted(firsts))
    return zip(*parts, strict=True)


def side_by_side(
    photo_a: Ints, xywh_a: Floats, photo_b: Ints, xywh_b: Floats
) -> Iterator[tuple[Ints, Ints]]:
    """Batches of the (row of a, row of b) in one photo whose horizontal extents meet, each once.

    Two extents meet when one starts within the other, which a sort by left edge finds.
    """
    a, left_a, right_a = _by_left_edge(photo_a, xywh_a)
    b, left_b, right_b = _by_left_edge(photo_b, xywh_b)
    for j, i in spans(left_a.searchsorted(left_b), left_a.searchsorted(right_b, "right")):
        yield a[i], b[j]
    for i, j in spans(left_b.searchsorted(left_a, "right"), left_b.searchsorted(right_a, "right")):
        yield a[i], b[j]


def joined(high: Ints, low: Ints) -> Ints:
    """One number that sorts as the pair does. Both are from 0 to 2**31."""
    return np.left_shift(high, 32, dtype=np.int64) | low


def stable_order(keys: Ints) -> Ints:
    """A stable argsort of keys from 0 to 2**31, through NumPy's far quicker plain sort."""
    order = joined(keys, np.arange(len(keys), dtype=np.int32))
    order.sort()
    order &= 0xFFFFFFFF
    return order


def run_starts(values: Ints | Floats) -> Mask:
    """Where each run of equal values begins."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def best_of_each(group: Ints, merit: Floats) -> Ints:
    """The position of the greatest merit in each group; of equals, the first."""
    order = np.lexsort((-merit, group))
    return order[run_starts(group[order])]


def _by_left_edge(photo: Ints, xywh: Floats) -> tuple[Ints, Ints, Ints]:
    # The bits of a positive float sort as it does. Rounding can add a pair, but loses none.
    left, right = (
        joined(photo, edge.clip(1e-30, 1e30).astype(np.float32).view(np.int32))
        for edge in (xywh[:, 0], xywh[:, 0] + xywh[:, 2])
    )
    order = np.argsort(left)
    return order, left[order], right[order]
