"""`boxaudit serve` and `boxaudit demo`."""

from pathlib import Path
from typing import Annotated

import typer

from dashboard.settings import DEMO, DEMO_TRUTH, DataOptions, ServerOptions
from dashboard.terminal import open_audit, with_options


def register(cli: typer.Typer) -> None:
    cli.command()(with_options(serve))
    cli.command()(with_options(demo))


def serve(data: DataOptions, server: ServerOptions) -> None:
    """Open the dashboard on your data."""
    from dashboard import serving

    serving.serve(open_audit(data), server, data=data)


def demo(
    server: ServerOptions,
    truth: Annotated[bool, typer.Option(help="Start with the demo's truth switched on.")] = False,
    workspace: Annotated[Path | None, typer.Option(help="Where the review is kept.")] = None,
) -> None:
    """Open the dashboard on synthetic data."""
    serve(DataOptions(DEMO, truth=DEMO_TRUTH if truth else None, workspace=workspace), server)
