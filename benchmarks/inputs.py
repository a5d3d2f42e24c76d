"""Where the benchmarks' data lies. What is costly to make is made once, and kept in `KEPT`.

python -m benchmarks.inputs makes the largest ahead of a run.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

import boxaudit
from benchmarks.synthetic import write_coco, write_enlarged

ROOT = Path(__file__).parents[1]
REAL = Path(os.environ.get("BENCHMARK_DATA") or ROOT.parent / "shared" / "data")
KEPT = Path(os.environ.get("BENCHMARK_FOLDER") or user_cache_path("boxaudit-benchmarks"))

Source = Mapping[str, Path]
"""The keywords of `boxaudit.open`, but for the workspace."""

VAST: Source = {"data": REAL / "vast-mc2"}
VAST_WITH_TRUTH: Source = {**VAST, "truth": REAL / "vast-mc2-truth.json"}


def synthetic(photos: int = 5_000) -> Source:
    """COCO truth, results with 100 detections a photo, and pictures in 40 owners' folders."""
    folder = KEPT / f"synthetic-{photos}"
    with _making(folder) as draft:
        if draft:
            write_coco(draft, photos, pictures=True, owners=40)
    return {
        "data": folder / "truth.json",
        "predictions": folder / "results.json",
        "images": folder / "images",
    }


def large_photos() -> Source:
    """`vast-mc2` at its original size, mostly 12 megapixels. Photos of one size share a picture."""
    folder = KEPT / "vast-mc2-large"
    with _making(folder) as draft, scratch() as workspace:
        if draft:
            write_enlarged(draft, boxaudit.open(**VAST, workspace=workspace).dataset, 10)
    return {"data": folder}


def arguments(source: Source) -> list[str]:
    """The same source, as a command takes it."""
    options = [f"--{name}={path}" for name, path in source.items() if name != "data"]
    return [str(source["data"]), *options]


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder, such as a new workspace, removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="boxaudit-") as folder:
        yield Path(folder)


@contextmanager
def indexed(source: Source) -> Iterator[Path]:
    """A scratch workspace with a complete index and no decisions."""
    data = source["data"]
    backbone = os.environ.get("BOXAUDIT_BACKBONE") or "on"
    kept = KEPT / "indexed" / "-".join([data.parent.name, data.stem, *source, Path(backbone).name])
    with scratch() as workspace:
        with FileLock(f"{kept}.lock"):
            boxaudit.open(**source, workspace=kept).index()
            shutil.copytree(kept, workspace, dirs_exist_ok=True)
        yield workspace


@contextmanager
def _making(folder: Path) -> Iterator[Path | None]:
    """A draft to fill if `folder` is missing. An interrupted run leaves no half of it."""
    with FileLock(f"{folder}.lock"):
        draft = None if folder.exists() else folder.with_name(f"{folder.name}.draft")
        yield draft
        if draft:
            draft.rename(folder)


if __name__ == "__main__":
    large_photos()
    synthetic(50_000)
    for source in (VAST, VAST_WITH_TRUTH, synthetic()):
        with indexed(source):
            print(f"Indexed {' '.join(arguments(source))}")
