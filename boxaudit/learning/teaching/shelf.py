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

_STEM_CHARACTERS = 50  # at 4 bytes each, within any file system's limit


@dataclass(frozen=True)
class Shelf:
    """A table is known by its file's name, which saved concepts refer to."""

    workspace: Workspace
    given: Sequence[Path] = ()

    def files(self) -> dict[str, Path]:
        """By name, the given ones first."""
        files = {file.name: file for file in self.given}
        return files | {f.name: f for f in sorted(self._folder.glob("*.*")) if f.name not in files}

    def get(self, name: str) -> Table:
        file = self.files().get(name)
        if file is None or not file.is_file():
            raise InputError(f"There is no table {name!r}. Upload it again.")
        stat = file.stat()
        return _read(file, stat.st_mtime_ns, stat.st_size)

    def add(self, name: str, content: bytes) -> str:
        """Keep a table if it can be learnt from, and return its name. None is ever replaced."""
        stem = re.sub(r"[^\w -]+", "-", Path(name).stem).strip("- ")[:_STEM_CHARACTERS] or "table"
        files = {known.casefold(): file for known, file in self.files().items()}
        for number in count(1):
            name = f"{stem}.csv" if number == 1 else f"{stem} {number}.csv"
            if (taken := files.get(name.casefold())) is None:
                break
            if taken.read_bytes() == content:
                return taken.name
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
                draft = Path(scratch, name)
                draft.write_bytes(content)
                Table.read(draft)
                (self._folder / name).hardlink_to(draft)  # unlike a rename, it never overwrites
        except OSError as error:
            raise WorkspaceError(f"The table was not saved: {error.strerror}.") from error
        return name

    @property
    def _folder(self) -> Path:
        return self.workspace.folder / "tables"


@lru_cache(maxsize=2)
def _read(file: Path, modified: int, size: int) -> Table:
    return Table.read(file)
