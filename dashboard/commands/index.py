"""`boxaudit index`: compute the features of new and changed photos."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from dashboard.settings import DataOptions
from dashboard.terminal import open_audit, progress_bar, with_options


def register(cli: Typer) -> None:
    cli.command()(with_options(index))


def index(
    data: DataOptions,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None,
    weights: Annotated[
        Path | None,
        Option(
            exists=True,
            file_okay=False,
            help="A folder with model.safetensors of facebook/dinov2-small. Default: download it.",
        ),
    ] = None,
    threads: Annotated[
        int | None, Option(min=1, help="Photos at a time on this machine. Default: one a core.")
    ] = None,
) -> None:
    """Compute the features of new and changed photos. It resumes if interrupted."""
    audit, start = open_audit(data), time.monotonic()
    with progress_bar() as progress:
        audit.index(progress=progress, scheduler=scheduler, threads=threads, weights_folder=weights)
    print(f"{audit.parts.index.status().sentence} It took {time.monotonic() - start:.1f} s.")
