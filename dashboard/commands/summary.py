"""`boxaudit summary`."""

import sys
from typing import Annotated

import typer

from boxaudit.errors import InputError
from dashboard.settings import DataOptions
from dashboard.terminal import open_audit, with_options

_BELOW_THE_BAR = 3  # 1 is for unusable data, and 2 for a mistyped command


def register(cli: typer.Typer) -> None:
    cli.command()(with_options(summary))


def summary(
    data: DataOptions,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    score: Annotated[
        float, typer.Option(min=0, max=1, help="The least score for precision, recall and counts.")
    ] = 0.0,
    fail_under: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="AP", help="Exit with status 3 if AP is below this."),
    ] = None,
) -> None:
    """Print what was read, its problems and, with truth, the metrics."""
    from dashboard.summary import as_json, as_text

    audit = open_audit(data)
    typer.echo(as_json(audit, score) if json else as_text(audit, score))
    if fail_under is None:
        return
    ap = audit.metrics().ap
    if not ap >= 0:
        raise InputError("There is no AP for --fail-under to check: the truth has no box.")
    if not ap >= fail_under:
        print(f"boxaudit: AP is {ap:.6f}, which is below {fail_under:g}.", file=sys.stderr)
        raise typer.Exit(_BELOW_THE_BAR)
