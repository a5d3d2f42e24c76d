"""`boxaudit backup`."""

from pathlib import Path
from typing import Annotated

import typer

from dashboard.settings import DataOptions
from dashboard.terminal import open_audit, with_options


def register(cli: typer.Typer) -> None:
    cli.command()(with_options(backup))


def backup(
    data: DataOptions, out: Annotated[Path, typer.Option(help="A folder with no review in it.")]
) -> None:
    """Copy the review, even while a server runs."""
    from boxaudit.review.backup import back_up
    from boxaudit.wording import count

    workspace = open_audit(data).workspace
    decisions = back_up(workspace, out.expanduser())
    print(f"Copied {count(decisions, 'decision')} from {workspace.folder}")
    print(f"Open the copy with --workspace {out}")
