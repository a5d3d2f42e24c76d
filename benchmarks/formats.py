"""Opening each format, opening again, exporting, and growth to 5 million detections.

python -m benchmarks.formats [--speed]

Each timing runs in a new process, after its imports. `benchmarks.metrics` compares with hotcoco.
With --speed, the larger set has 1.5 million detections. Peak memory is Linux's figure.
"""

import argparse
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

import boxaudit
from benchmarks.inputs import VAST, scratch, synthetic
from benchmarks.measuring import duration, in_new_process, print_table, seconds, size
from benchmarks.synthetic import write_coco
from boxaudit import exporting
from boxaudit.formats import cells

Row = tuple[str, str, str]
_PHOTOS = 5_000


def rows(folder: Path, larger: int) -> Iterator[Row]:
    source = in_new_process(synthetic)
    pairs = in_new_process(_other_formats, dict(source), folder)
    opened = {"COCO results": dict(source)}
    opened |= {name: {**source, "predictions": path} for name, path in pairs.items()}
    for number, (name, options) in enumerate(opened.items()):
        first, again, _ = in_new_process(_open, options, folder / f"workspace{number}")
        work = f"Open 500,000 detections and 5,000 photos: {name}"
        yield work, f"{duration(first)}; again {duration(again)}", ""
    if VAST["data"].exists():
        first, again, _ = in_new_process(_open, dict(VAST), folder / "vast")
        yield "Open vast-mc2", f"{duration(first)}; again {duration(again)}", ""
    for format, time in in_new_process(_exports, folder / "exports").items():
        target = "0.5 s" if format == "coco" else ""
        yield (
            f"Export 50,000 boxes in 7,000 photos: {exporting.FORMATS[format]}",
            duration(time),
            target,
        )
    times = []
    for photos in _PHOTOS, larger:
        files = in_new_process(write_coco, folder / str(photos), photos)
        options = {"data": files.truth, "predictions": files.results}
        first, _, memory = in_new_process(_open, options, folder / f"workspace-{photos}")
        times.append(first / photos)
        growth = f"; {times[1] / times[0]:.2f} times the time a detection" if times[1:] else ""
        target = "linear; 3 GB at 5 million" if growth else ""
        measured = f"{duration(first)}; {size(memory)}{growth}"
        yield f"Open {100 * photos:,} detections with no photo files", measured, target


def _open(options: dict[str, Any], workspace: Path) -> tuple[float, float, int]:
    import_module("boxaudit.audit")
    import_module("boxaudit.formats.reading")
    first, again = (seconds(lambda: boxaudit.open(**options, workspace=workspace)) for _ in "12")
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return first, again, 1024 * int(peak[0])


def _other_formats(options: dict[str, Any], folder: Path) -> dict[str, Path]:
    """The same detections as one table, as a CSV a photo, and as YOLO's text files."""
    audit = boxaudit.open(**options, workspace=folder / "source")
    dataset, table = audit.dataset, audit.detections.drop(columns=["id", "verdict"])
    paths = {name: folder / name for name in ("one.csv", "one.parquet", "csv", "text")}
    table.to_csv(paths["one.csv"], index=False)
    table.to_parquet(paths["one.parquet"])
    boxes = dataset.detections
    near, sides = np.hsplit(boxes.xywh / np.tile(dataset.sizes[boxes.photo], 2), 2)
    for name, suffix, header, by, columns in (
        ("csv", ".csv", "x,y,w,h,score,class\n", ",", (*boxes.xywh.T, boxes.score, boxes.label)),
        ("text", ".txt", "", " ", (boxes.label, *(near + sides / 2).T, *sides.T, boxes.score)),
    ):
        lines = cells.joined(*(cells.decimals(column * 1.0, 6) for column in columns), by=by)
        texts = cells.by_photo(cells.joined(lines, "\n"), boxes.photo, len(dataset.images))
        for image, text in zip(dataset.images, texts, strict=True):
            file = (paths[name] / image).with_suffix(suffix)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(header + text)
    titles = ("one CSV", "Parquet", "a CSV a photo", "YOLO's text files")
    return dict(zip(titles, paths.values(), strict=True))


def _exports(folder: Path) -> dict[str, float]:
    audit = boxaudit.open(write_coco(folder / "data", 7_000).truth, workspace=folder / "workspace")
    return {
        format: seconds(lambda: audit.export(format, folder / format))  # noqa: B023 - called at once
        for format in exporting.FORMATS
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", action="store_true")
    with scratch() as scratch_folder:
        print_table(rows(scratch_folder, 15_000 if parser.parse_args().speed else 50_000))
