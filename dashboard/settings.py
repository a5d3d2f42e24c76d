"""What to open and how to serve it, from the command line or from BOXAUDIT_* variables."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from typer import Argument, Option

import boxaudit
from boxaudit.errors import InputError
from boxaudit.progress import Progress, silent

if TYPE_CHECKING:
    from boxaudit.audit import Audit

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; a checkout has them at its top.
_TOP = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent
ASSETS = _TOP / "assets"
DEMO = _TOP / "data" / "demo"
DEMO_TRUTH = _TOP / "data" / "demo-truth.json"


@dataclass(frozen=True)
class DataOptions:
    """DATA and its options: the keywords of `boxaudit.open`."""

    data: Annotated[Path, Argument(help="A folder, a YOLO YAML file or a COCO JSON file.")]
    predictions: Annotated[
        list[Path] | None, Option(help="The detector's output. Give it twice to compare two runs.")
    ] = None
    truth: Annotated[Path | None, Option(help="Ground truth: a file or a folder.")] = None
    images: Annotated[Path | None, Option(help="The folder of photos.")] = None
    classes: Annotated[Path | None, Option(help="A file of class names, in id order.")] = None
    references: Annotated[
        Path | None, Option(help="Example photos, in one sub-folder a class.")
    ] = None
    split: Annotated[str | None, Option(help="The split to open, such as val.")] = None
    owners: Annotated[
        str | None,
        Option(help="Whose photos they are: 'folder', a column, or a pattern in the file name."),
    ] = None
    box_format: Annotated[
        str | None, Option(help="What the four numbers of a text file are: xyxy, xywh or cxcywh.")
    ] = None
    class_ids: Annotated[str | None, Option(help="How the predictions number their classes.")] = (
        None
    )
    workspace: Annotated[
        Path | None, Option(help="Where the review is kept. Default: your data directory.")
    ] = None

    @classmethod
    def from_environment(cls, variables: Mapping[str, str] = os.environ) -> Self:
        """BOXAUDIT_DATA, BOXAUDIT_TRUTH and so on. With no data, the demo."""
        given: dict = {"data": DEMO}
        given |= {f.name: text for f in fields(cls) if (text := variables.get(_variable(f.name)))}
        if "predictions" in given:
            given["predictions"] = given["predictions"].split(os.pathsep)
        return cls(**given)

    def environment(self) -> dict[str, str]:
        """The variables from which another process opens the same."""
        return {
            _variable(name): os.pathsep.join(
                map(str, value if isinstance(value, list) else [value])
            )
            if value
            else ""
            for name, value in vars(self).items()
        }

    @property
    def is_demo(self) -> bool:
        """Nothing of the user's is opened: only the demo, perhaps with its truth."""
        own = self.predictions or self.images or self.classes or self.references
        truth = Path(self.truth or DEMO_TRUTH).resolve() == DEMO_TRUTH.resolve()
        return Path(self.data).resolve() == DEMO.resolve() and truth and not own

    def open(self, progress: Progress = silent) -> Audit:
        return boxaudit.open(**vars(self), progress=progress)


@dataclass(frozen=True)
class ServerOptions:
    """Where and how to listen."""

    host: Annotated[
        str, Option(envvar="BOXAUDIT_HOST", help="0.0.0.0 lets other machines connect.")
    ] = "127.0.0.1"
    port: Annotated[
        int | None,
        Option(envvar="BOXAUDIT_PORT", min=0, max=65535, help="Default: 8050, or the next free."),
    ] = None
    workers: Annotated[int, Option(min=1, help="Server processes.")] = 2
    prefix: Annotated[
        str, Option(envvar="BOXAUDIT_PREFIX", help="URL path behind a proxy, such as /audit/.")
    ] = "/"
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True
    index: Annotated[
        bool, Option(envvar="BOXAUDIT_INDEX", help="Compute missing features in the background.")
    ] = True
    # Not an option: a command line can be read by every user of the machine.
    token: str | None = field(
        default_factory=lambda: os.environ.get("BOXAUDIT_TOKEN") or None, init=False, repr=False
    )

    @classmethod
    def from_environment(cls, variables: Mapping[str, str] = os.environ) -> Self:
        port = variables.get("BOXAUDIT_PORT")
        if port and not port.isdecimal():
            raise InputError(f"BOXAUDIT_PORT is {port!r}, which is not a port number.")
        return cls(
            host=variables.get("BOXAUDIT_HOST") or cls.host,
            port=int(port) if port else None,
            prefix=variables.get("BOXAUDIT_PREFIX", cls.prefix),
            index=variables.get("BOXAUDIT_INDEX", "").lower() not in ("0", "off", "false", "no"),
        )

    @property
    def base_path(self) -> str:
        """The prefix, with a slash at each end."""
        return f"/{self.prefix.strip('/')}/".replace("//", "/")


def _variable(name: str) -> str:
    return f"BOXAUDIT_{name.upper()}"
