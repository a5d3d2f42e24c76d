"""The `boxaudit` command. Commands import the library only when they run, to start quickly."""

import pkgutil
import sys
from importlib import import_module

import typer

from boxaudit.errors import BoxauditError
from dashboard import commands


def create_cli() -> typer.Typer:
    cli = typer.Typer(
        help="See where an object detector is wrong, and correct it with few decisions. "
        "With no command, open the demo.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(cli)
    return cli


def main() -> None:
    try:
        create_cli()(args=sys.argv[1:] or ["demo"], prog_name="boxaudit")
    except (BoxauditError, OSError) as error:
        print(f"boxaudit: {error}", file=sys.stderr)
        sys.exit(1)
