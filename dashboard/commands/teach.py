"""`boxaudit teach`."""

from pathlib import Path
from typing import Annotated

import typer

from dashboard.settings import ServerOptions
from dashboard.terminal import with_options


def register(cli: typer.Typer) -> None:
    cli.command()(with_options(teach))


def teach(
    table: Annotated[Path, typer.Argument(help="A CSV, TSV or Parquet file: a row a sample.")],
    server: ServerOptions,
    workspace: Annotated[Path | None, typer.Option(help="Where concepts are kept.")] = None,
) -> None:
    """Teach concepts on the rows of any table, by dragging them."""
    import pandas as pd

    from boxaudit.audit import Audit
    from boxaudit.dataset import PHOTO_COLUMNS, Dataset
    from boxaudit.learning.teaching.shelf import read
    from boxaudit.parts import Parts
    from boxaudit.review.review import Review, Reviewer
    from boxaudit.wording import count
    from boxaudit.workspace import Workspace, default_workspace
    from dashboard import serving
    from dashboard.pages.teach import teach_page

    file = table.expanduser().absolute()
    samples = read(file)
    found = f"{count(len(samples), 'row')}, {count(len(samples.groups), 'column')} to learn from"
    print(f"{file.name}: {found}")
    dataset = Dataset(file.name, file, pd.DataFrame(columns=PHOTO_COLUMNS, dtype="str"), ())
    if workspace:
        place = Workspace(workspace.expanduser().absolute())
    else:
        place = default_workspace(file, dataset)
    audit = Audit(Parts(Review(dataset, place)), Reviewer.local())
    serving.serve(audit, server, pages=[teach_page([file], filters=())])
