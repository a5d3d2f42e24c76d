"""What commands share: groups of options, and progress on the terminal."""

from __future__ import annotations

import functools
import inspect
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Any, get_type_hints

from boxaudit.progress import Progress
from dashboard.settings import DataOptions

if TYPE_CHECKING:
    from boxaudit.audit import Audit

_QUIET_SECONDS = 0.7  # work that ends sooner shows no progress
_LOG_EVERY_SECONDS = 5


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Spread each parameter that is a dataclass, such as DataOptions, into its own options."""
    hints = get_type_hints(command, include_extras=True)
    groups: dict[str, Any] = {name: hint for name, hint in hints.items() if is_dataclass(hint)}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if name in groups:
            parameters += inspect.signature(groups[name], eval_str=True).parameters.values()
        else:
            parameters.append(parameter.replace(annotation=hints[name]))

    @functools.wraps(command)
    def spread(**values: Any) -> None:
        gathered = {
            name: group(**{f.name: values.pop(f.name) for f in fields(group) if f.init})
            for name, group in groups.items()
        }
        command(**gathered, **values)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    vars(spread)["__signature__"] = inspect.Signature(keywords)
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}
    return spread


def open_audit(options: DataOptions) -> Audit:
    """Open the data, with progress if that takes a while."""
    with progress_bar() as progress:
        return options.open(progress)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Progress on standard error: a bar on a terminal, and a line now and then in a log."""
    due = time.monotonic() + _QUIET_SECONDS

    with ExitStack() as stack:

        @functools.cache
        def bar() -> Any:
            from rich import console, progress

            shown = progress.Progress(console=console.Console(stderr=True), transient=True)
            stack.enter_context(shown).add_task("")
            return shown

        def report(step: str, done: int, total: int) -> None:
            nonlocal due
            if time.monotonic() < due:
                return
            if sys.stderr.isatty():
                bar().update(0, description=step.replace("[", r"\["), completed=done, total=total)
            else:
                print(f"{step}: {done:,} of {total:,}", file=sys.stderr)
                due = time.monotonic() + _LOG_EVERY_SECONDS

        yield report
