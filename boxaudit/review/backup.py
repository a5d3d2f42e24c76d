"""A copy of all that a workspace cannot make again. The copy is a workspace itself."""

import shutil
import tempfile
from pathlib import Path

from boxaudit.errors import InputError, WorkspaceError
from boxaudit.review.log import Log
from boxaudit.workspace import Workspace

_TABLES = "tables"


def back_up(workspace: Workspace, out: Path) -> int:
    """Copy the log and the uploaded tables, even while others decide. Returns the revision.

    The log takes its name last, so a copy that was cut short is never taken for a review.
    """
    copy = Workspace(out)
    _refuse_review(copy)
    try:
        out.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out, prefix=".") as scratch:
            draft = Workspace(Path(scratch)).log_file
            Log(workspace.log_file).copy_to(draft)
            revision = sum(Log(draft).history(1)["number"].tolist())
            # After the log: a table is stored before any concept refers to it.
            for table in filter(Path.is_file, workspace.folder.glob(f"{_TABLES}/*")):
                (out / _TABLES).mkdir(exist_ok=True)
                shutil.copyfile(table, out / _TABLES / table.name)
            _refuse_review(copy)
            draft.rename(copy.log_file)
    except OSError as error:
        raise WorkspaceError(f"Cannot write to {out}: {error.strerror or error}.") from error
    return revision


def _refuse_review(copy: Workspace) -> None:
    if copy.log_file.exists():
        raise InputError(f"{copy.folder} holds a review already. Give --out a new folder.")
