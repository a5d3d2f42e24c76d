"""A file of fixed-size records, each known by a 64-bit key, that only ever grows at its end.

So an interruption loses nothing that was written, and readers can map the file while it grows.
A record whose checksum fails is absent, and whoever misses it appends it again.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from boxaudit.boxes import Ints
from boxaudit.ids import Words

Records = NDArray[np.void]

_BLOCK_BYTES = 8 * 1024**2


def record(*fields: tuple[Any, ...]) -> np.dtype:
    """The type of a record with these fields, after its checksum and key."""
    return np.dtype([("checksum", "<u8"), ("key", "<u8"), *fields], align=True)


def stamp(file: str | Path) -> str:
    """Changes whenever the file does, but not when its folder moves. Empty if there is none."""
    try:
        found = os.stat(file)  # noqa: PTH116 - making a Path for each photo would treble the time
    except (OSError, ValueError):
        return ""
    return f"{found.st_size}:{found.st_mtime_ns}:{found.st_ctime_ns}"


@dataclass(frozen=True)
class Table:
    file: Path
    dtype: np.dtype

    def __len__(self) -> int:
        return self.file.stat().st_size // self.dtype.itemsize if self.file.exists() else 0

    def mapped(self) -> Records:
        """All records, shared with every other process that maps them."""
        if not (n := len(self)):
            return np.zeros(0, self.dtype)
        return np.asarray(np.memmap(self.file, self.dtype, "r", shape=n))

    def rows_of(self, keys: Words) -> Ints:
        """The row of a sound record for each key, or -1."""
        sound = [np.where(_checksums(b) == b["checksum"], b["key"], 0) for b in self._blocks()]
        stored = pd.Index(np.concatenate([np.zeros(0, np.uint64), *sound]))
        rows = np.flatnonzero(~stored.duplicated() & (stored != 0))
        return np.append(rows, -1)[stored[rows].get_indexer(pd.Index(keys))]

    def append(self, keys: ArrayLike, **fields: ArrayLike) -> None:
        """Add a record for each key. Fields left out are zero."""
        records = np.zeros(np.size(keys), self.dtype)
        for name, values in {"key": keys, **fields}.items():
            records[name] = values
        records["checksum"] = _checksums(records)
        end = len(self) * self.dtype.itemsize
        self.file.touch()
        with self.file.open("r+b") as file:
            file.seek(end)  # over any record that an interruption cut short
            file.write(records.view(np.uint8).data)

    def prune(self, keys: Words) -> None:
        """Once most records are of other keys, drop those."""
        if len(self) <= 2 * len(keys):
            return
        keep = np.zeros(len(self) + 1, bool)
        keep[self.rows_of(keys)] = True
        draft, start = self.file.with_suffix(".draft"), 0
        with draft.open("wb") as file:
            for block in self._blocks():
                # As bytes, because NumPy does not copy the padding that the checksum covers.
                raw = block.view(np.uint8).reshape(len(block), -1)
                file.write(raw[keep[start : start + len(block)]].tobytes())
                start += len(block)
        draft.replace(self.file)

    def _blocks(self) -> Iterator[Records]:
        size, total = self.dtype.itemsize, len(self)
        step = _BLOCK_BYTES // size
        for start in range(0, total, step):
            yield np.fromfile(self.file, self.dtype, min(step, total - start), offset=start * size)


def _checksums(records: Records) -> Words:
    words = records.view("<u8").reshape(len(records), records.itemsize // 8)[:, 1:]
    odd = np.arange(1, 2 * words.shape[1], 2, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return np.einsum("nw,w->n", words, odd) + np.uint64(1)
