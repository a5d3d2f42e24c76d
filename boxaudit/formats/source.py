"""What the user asked to open."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from boxaudit.errors import InputError


@dataclass(frozen=True)
class Source:
    data: Path
    predictions: tuple[Path, ...]
    truth: Path | None
    images: Path | None

    @classmethod
    def of(
        cls,
        data: Any,
        *,
        predictions: Any = None,
        truth: Any = None,
        images: Any = None,
        **options: Any,
    ) -> Self:
        runs = predictions if isinstance(predictions, list | tuple) else [predictions]
        return cls(
            _existing(data),
            tuple(_existing(run) for run in runs if run),
            _existing(truth) if truth else None,
            _existing(images) if images else None,
        )


def _existing(location: str | Path) -> Path:
    path = Path(location).expanduser().absolute()
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    return path
