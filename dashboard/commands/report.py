"""`boxaudit report`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from boxaudit.errors import InputError
from dashboard.settings import DataOptions
from dashboard.terminal import open_audit, with_options


def register(cli: typer.Typer) -> None:
    cli.command()(with_options(report))


def report(
    data: DataOptions,
    out: Annotated[Path, typer.Option(help="The HTML file to write, or to replace.")],
    since: Annotated[
        str | None, typer.Option(help="Show what changed from this date, such as 2026-03-31.")
    ] = None,
    group_size: Annotated[int, typer.Option(min=1, help="How many owners share the totem.")] = 8,
) -> None:
    """Write the findings, charts and agenda as one HTML file."""
    from boxaudit.review.activity import moment
    from dashboard.report import document

    out, start = out.expanduser(), None if since is None else moment(since)
    # The suffix also keeps a slip of the hand from replacing annotations or a review.
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise InputError(f"--out must name an HTML file, such as report.html, and not {out}.")
    content = document.report(open_audit(data), since=start, group_size=group_size)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as scratch:
            draft = Path(scratch, out.name)
            draft.write_bytes(content)
            draft.replace(out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from error
    print(f"Wrote {out} ({len(content) / 1e6:.1f} MB)")
