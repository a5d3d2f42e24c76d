"""The tables at hand: given files, and uploads, which are kept in the workspace."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from pathlib import Path

from boxaudit.errors import InputError, WorkspaceError
from boxaudit.learning.teaching.tables import Table
from boxaudit.workspace import Workspace

_SUFFIXES = (".csv", ".tsv", ".parquet")
_STEM_CHARACTERS = 50  # at 4 bytes each, within any file system's limit


@dataclass(frozen=True)
class Shelf:
    """A table is known by its file's name, which saved concepts refer to."""

    workspace: Workspace
    given: Sequence[Path] = ()
    uploads: bool = True  # whether they are on the shelf too

    def files(self) -> dict[str, Path]:
        """By name, the given ones first."""
        files = {file.name: file for file in self.given}
        uploaded = sorted(self._folder.glob("*.*")) if self.uploads else []
        return files | {file.name: file for file in uploaded if file.name not in files}

    def get(self, name: str) -> Table:
        if (file := self.files().get(name)) is None:
            raise InputError(f"There is no table {name!r}. Upload it again.")
        return read(file)

    def add(self, name: str, content: bytes) -> str:
        """Keep a table if it can be learnt from, and return its name. None is ever replaced."""
        given = Path(name)
        stem = re.sub(r"[^\w -]+", "-", given.stem).strip("- ")[:_STEM_CHARACTERS] or "table"
        suffix = given.suffix.lower() if given.suffix.lower() in _SUFFIXES else ".csv"
        Table.read(stem + suffix, content)
        files = {known.casefold(): file for known, file in self.files().items()}
        try:
            for number in count(1):
                name = f"{stem}{suffix}" if number == 1 else f"{stem} {number}{suffix}"
                if (taken := files.get(name.casefold())) is None:
                    break
                if taken.read_bytes() == content:
                    return taken.name
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
                draft = Path(scratch, name)
                draft.write_bytes(content)
                (self._folder / name).hardlink_to(draft)  # unlike a rename, it never overwrites
        except OSError as error:
            raise WorkspaceError(f"The table was not saved: {error.strerror}.") from error
        return name

    @property
    def _folder(self) -> Path:
        return self.workspace.folder / "tables"


def read(file: Path) -> Table:
    """A table, which is remembered until its file changes."""
    if not file.is_file():
        raise InputError(f"There is no file {file.name}. Give a CSV, TSV or Parquet file.")
    stat = file.stat()
    return _remembered(file, stat.st_mtime_ns, stat.st_size)


@lru_cache(maxsize=2)
def _remembered(file: Path, modified: int, size: int) -> Table:
    return Table.read(file)
