"""The readers' one way to the disk. It stamps all that they look at, so any change is noticed."""

import os
import re
import stat
import time
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

from boxaudit.errors import InputError
from boxaudit.progress import Progress, silent
from boxaudit.workspace import LOG_NAME

T = TypeVar("T")

_HEAD_BYTES = 64 * 1024
_LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini", "__pycache__", "node_modules", "site-packages"}
_LISTING = "/"  # ends the key of a folder's listing, among the stamps
_SECOND = 1_000_000_000


class Files:
    """Reads and lists, within limits. Every failure is an InputError."""

    def __init__(self, progress: Progress = silent) -> None:
        self.stamps: dict[str, str] = {}
        self.progress = progress
        self._listings: dict[Path, tuple[list[str], list[str]]] = {}

    def each(self, step: str, items: Sequence[T]) -> Iterator[T]:
        """The items, with progress."""
        for done, item in enumerate(items):
            if done % 100 == 0:
                self.progress(step, done, len(items))
            yield item

    def watch(self, path: str | Path) -> str:
        """Stamp a path before it is read. "" if there is nothing."""
        key = str(path)
        if key not in self.stamps:
            self.stamps[key] = _stamp(key, settle=True)
        return self.stamps[key]

    def is_file(self, path: str | Path) -> bool:
        return self.watch(path) not in ("", "folder")

    def is_folder(self, path: Path) -> bool:
        return self.watch(path) == "folder"

    def read(self, file: Path, limit: int) -> bytes:
        """A whole file of at most `limit` bytes."""
        if not self.is_file(file):
            raise InputError(f"{file} is not an ordinary file.")
        try:
            require_size(file, file.stat().st_size, limit)
            return file.read_bytes()
        except OSError as error:
            raise InputError(f"{file} cannot be read: {error.strerror}.") from error

    def peek(self, file: Path, *, tail: bool = False) -> bytes:
        """Enough of a file to tell its kind: the start, and on request the end."""
        if not self.is_file(file):
            return b""
        try:
            with file.open("rb") as stream:
                head = stream.read(_HEAD_BYTES)
                if tail:
                    stream.seek(max(len(head), stream.seek(0, os.SEEK_END) - _HEAD_BYTES))
                    head += stream.read()
                return head
        except OSError:
            return b""

    def entries(self, folder: Path) -> tuple[list[str], list[str]]:
        """Names of the files, and of the folders, in a folder."""
        if folder not in self._listings:
            self._listings[folder] = listing = _entries(str(folder))
            self.stamps[f"{folder}{_LISTING}"] = _digest(listing)
        return self._listings[folder]

    def walk(self, folder: Path) -> list[str]:
        """Every file under a folder, by relative path, in natural order.

        A link to a folder is followed, unless the walk gets there anyway or would go round.
        """
        found: list[str] = []
        reached, waiting = [folder.resolve()], [""]
        while waiting:
            within = waiting.pop()
            names, folders = self.entries(folder / within)
            found += [within + name for name in names]
            for name in folders:
                if (link := folder / within / name).is_symlink():
                    target = link.resolve()
                    if any(target.is_relative_to(r) or r.is_relative_to(target) for r in reached):
                        continue
                    reached.append(target)
                waiting.append(f"{within}{name}/")
        return sorted(found, key=natural)


def unchanged(stamps: Mapping[str, str]) -> bool:
    """Whether all that was looked at is still as it was."""
    return all(
        stamp == (_digest(_entries(path)) if path.endswith(_LISTING) else _stamp(path))
        for path, stamp in stamps.items()
    )


def stamped(stamps: Mapping[str, str]) -> list[Path]:
    """The files among all that was looked at."""
    found = (path for path, stamp in stamps.items() if stamp not in ("", "folder"))
    return [Path(path) for path in found if not path.endswith(_LISTING)]


def require_size(file: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{file} is larger than the limit of {limit // 1024**2:,} MB.")


def natural(name: str) -> tuple[str, str]:
    """A sort key that puts Person2 before Person10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name).replace("/", "\0"), name


def _stamp(path: str, *, settle: bool = False) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 - thousands of calls, and Path would double them
    except (OSError, ValueError):
        return ""
    if not stat.S_ISREG(status.st_mode):
        return "folder" if stat.S_ISDIR(status.st_mode) else ""
    if settle:
        # A second write within one tick of the file system's clock would leave the same stamp.
        changed = status.st_ctime_ns
        tick = _SECOND // 100 if changed % _SECOND else 2 * _SECOND
        if 0 <= (age := time.time_ns() - changed) < tick:
            time.sleep((tick - age) / _SECOND)
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _entries(folder: str) -> tuple[list[str], list[str]]:
    files: list[str] = []
    folders: list[str] = []
    try:
        with os.scandir(folder) as scan:
            entries = [e for e in scan if e.name[0] != "." and e.name not in _LITTER]
    except (OSError, ValueError):
        return files, folders
    for entry in entries:
        if not (_stamp(entry.path) == "folder" if entry.is_symlink() else entry.is_dir()):
            files.append(entry.name)
        elif not _stamp(f"{entry.path}/{LOG_NAME}"):  # a workspace is no part of the data
            folders.append(entry.name)
    return sorted(files), sorted(folders)


def _digest(listing: tuple[list[str], list[str]]) -> str:
    return blake2b(ascii(listing).encode(), digest_size=8).hexdigest()
