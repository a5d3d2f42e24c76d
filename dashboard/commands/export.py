"""`boxaudit export`: annotation files, or the log, from the command line."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from dashboard.settings import DataOptions
from dashboard.terminal import open_audit, progress_bar, with_options


def register(cli: Typer) -> None:
    cli.command()(with_options(export))


def export(
    data: DataOptions,
    out: Annotated[Path, Option(help="The folder to write into.")],
    format: Annotated[
        str, Option(help="coco, yolo, voc or csv; or log, for every decision as log.csv.")
    ] = "coco",
    photos: Annotated[bool, Option("--photos", help="Copy the photos too.")] = False,
    unreviewed: Annotated[
        bool, Option("--unreviewed", help="Include detections that have no verdict.")
    ] = False,
    only_done: Annotated[
        bool, Option("--only-done", help="Leave out photos that are not marked done.")
    ] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier export in that folder.")
    ] = False,
) -> None:
    """Write confirmed, corrected and added boxes, or the corrected truth, as annotation files."""
    from boxaudit import exporting
    from boxaudit.errors import InputError
    from boxaudit.wording import count

    if format not in (*exporting.FORMATS, "log"):
        raise InputError(f"--format is {', '.join(exporting.FORMATS)} or log, not {format!r}.")
    audit = open_audit(data)
    if format == "log":
        log = audit.log
        file = exporting.write_log(log, audit.dataset, out, overwrite=overwrite)
        print(f"Wrote {count(len(log), 'change')} to {file}.")
        return
    plan = exporting.plan(audit.state(), unreviewed=unreviewed, only_done=only_done)
    with progress_bar() as progress:
        notes = exporting.write(
            plan, format, out, photos=photos, overwrite=overwrite, progress=progress
        )
    print(f"Wrote {exporting.FORMATS[format]} to {out}.", plan.summary, *notes, sep="\n")
    if plan.unreviewed_left_out and not plan.boxes:
        print("Nothing is confirmed yet. Pass --unreviewed to include the detections as they are.")
