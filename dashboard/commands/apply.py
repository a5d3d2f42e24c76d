"""`boxaudit apply`: score new predictions with what a review has taught."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from dashboard.settings import DataOptions
from dashboard.terminal import open_audit, progress_bar, with_options


def register(cli: Typer) -> None:
    cli.command()(with_options(apply))


def apply(
    data: DataOptions,
    new_data: Annotated[Path, Argument(help="The new photos and predictions, given as DATA is.")],
    out: Annotated[Path, Option(help="The folder to write the predictions to.")],
    new_predictions: Annotated[
        Path | None, Option(help="The detector's output, if NEW_DATA does not hold it.")
    ] = None,
    new_images: Annotated[Path | None, Option(help="The folder of the new photos.")] = None,
    new_split: Annotated[str | None, Option(help="The split of NEW_DATA to open.")] = None,
    new_workspace: Annotated[
        Path | None, Option(help="Where its features are kept. Default: your data directory.")
    ] = None,
    overwrite: Annotated[bool, Option(help="Replace what an earlier run wrote there.")] = False,
) -> None:
    """Score the predictions of NEW_DATA with what the review of DATA has taught.

    They are written in their own format, with each score replaced by the chance of being real.
    --classes, --owners, --box-format and --class-ids hold for both.
    """
    from boxaudit.wording import count

    new = replace(
        data,
        data=new_data,
        predictions=[new_predictions] if new_predictions else None,
        truth=None,
        images=new_images,
        references=None,
        split=new_split,
        workspace=new_workspace,
    )
    audit, other = open_audit(data), open_audit(new)
    with progress_bar() as progress:
        written = audit.apply(other, out.expanduser(), overwrite=overwrite, progress=progress)
    verdicts = count(int((audit.state().evidence != 0).sum()), "verdict")
    print(f"Scored {count(len(other.dataset.detections), 'detection')} from {verdicts}.")
    print(f"Open them with --predictions {written}")
