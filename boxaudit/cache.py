"""Arrays kept on disk, which can be deleted at any time.

They are mapped into memory, so that workers share one copy. An entry that is missing, damaged or
made under another key reads as absent, and a failed write is passed over: the caller computes
again. Nothing here is unpickled, so a workspace from someone else runs no code.
"""

import shutil
import tempfile
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


class _Manifest(msgspec.Struct):
    key: str
    checksums: dict[str, int]


@dataclass(frozen=True)
class Cache:
    """Named entries in a folder. Each name holds the arrays of one key: the latest."""

    folder: Path

    def read(self, name: str, key: str) -> Arrays | None:
        """The read-only arrays stored under that name and key, if they are whole."""
        entry = self.folder / name
        try:
            manifest = msgspec.json.decode((entry / "manifest.json").read_bytes(), type=_Manifest)
            if manifest.key != key:
                return None
            arrays = {
                column: np.asarray(np.load(entry / f"{position}.npy", mmap_mode="r"))
                for position, column in enumerate(manifest.checksums)
            }
        except (OSError, ValueError, EOFError, SyntaxError, TokenError, msgspec.DecodeError):
            return None
        return arrays if _checksums(arrays) == manifest.checksums else None

    def write(self, name: str, key: str, arrays: Arrays) -> None:
        """Store arrays of numbers, whole or not at all."""
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
                draft = Path(scratch, name)
                draft.mkdir()
                for position, array in enumerate(arrays.values()):
                    np.save(draft / f"{position}.npy", array, allow_pickle=False)
                manifest = _Manifest(key, _checksums(arrays))
                (draft / "manifest.json").write_bytes(msgspec.json.encode(manifest))
                shutil.rmtree(self.folder / name, ignore_errors=True)
                draft.rename(self.folder / name)

    def get(self, name: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
        """The stored arrays, computed and stored first if need be. With no key, only computed."""
        if not key:
            return compute()
        arrays = self.read(name, key)
        if arrays is None:
            arrays = compute()
            self.write(name, key, arrays)
        return arrays


def _checksums(arrays: Arrays) -> dict[str, int]:
    return {
        column: zlib.crc32(
            np.ascontiguousarray(array).ravel().view(np.uint8).data,
            zlib.crc32(f"{array.dtype}{array.shape}".encode()),
        )
        for column, array in arrays.items()
    }
