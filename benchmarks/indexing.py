"""How fast photos are indexed, and what a million would cost.

python -m benchmarks.indexing

BENCHMARK_TORCH names a Python that has torch, transformers and Pillow, for the baseline.
"""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from distributed import LocalCluster
from PIL import Image

import boxaudit
from benchmarks.inputs import VAST, scratch
from benchmarks.measuring import duration, print_table, seconds, size
from boxaudit.audit import Audit
from boxaudit.boxes import XYWH
from boxaudit.features import weights

CORES = os.cpu_count() or 1
CROPS = 192
LARGE_PHOTOS = 120
MILLION = 1_000_000


@dataclass(frozen=True)
class Run:
    photos: int
    features: float  # seconds until they are on disk
    wall: float  # and until the queue's clues, Teach's samples and Browse's trees are
    processor: float  # seconds of this process alone
    disk: int

    def million(self) -> str:
        hours = self.processor / self.photos * MILLION / 3600
        return f"{hours:.0f} core-hours, {size(self.disk / self.photos * MILLION)}"


def timed(audit: Audit, **options: Any) -> Run:
    start = time.process_time()
    computing = seconds(lambda: audit.parts.index.build(**options))
    wall = computing + seconds(audit.index)
    processor = time.process_time() - start
    features = audit.parts.index.require()
    if not features.backbone:
        raise SystemExit(audit.parts.index.status().sentence)
    disk = sum(file.stat().st_size for file in audit.parts.index.folder.rglob("*.table"))
    photos = int(features.indexed.sum()) + len(features.reference_labels)
    return Run(photos, computing, wall, processor, disk)


def against_pytorch(audit: Audit, run: Run) -> str:
    """Its time for all detections is scaled up from a random sample of them."""
    if not (python := os.environ.get("BENCHMARK_TORCH")):
        return "not run: set BENCHMARK_TORCH"
    sample = audit.detections.sample(CROPS, random_state=0)
    files = audit.dataset.photos["file"].iloc[audit.dataset.photo_rows(sample["image"])]
    rows = [[file, *box] for file, box in zip(files, sample[XYWH].to_numpy().tolist(), strict=True)]
    command = [python, "-I", str(Path(__file__).with_name("torch_side.py"))]
    output = subprocess.check_output(command, input=json.dumps(rows), text=True)
    wall = float(output) * len(audit.detections)
    return (
        f"{wall / run.wall:.1f} times faster than its {duration(wall)} "
        f"({wall / run.features:.1f} for the features alone)"
    )


def write_large_photos(audit: Audit, folder: Path) -> None:
    """12 megapixels, with enough grain to make files of a camera's size."""
    grain = np.random.default_rng(0).integers(0, 256, (3024, 4032, 1), np.uint8).repeat(3, axis=2)
    photo = Image.open(audit.dataset.photos["file"][0]).resize((4032, 3024))
    folder.mkdir()
    Image.blend(photo, Image.fromarray(grain), 0.08).save(folder / "0.jpg", quality=90)
    content = (folder / "0.jpg").read_bytes()
    for number in range(1, LARGE_PHOTOS):
        (folder / f"{number}.jpg").write_bytes(content + bytes(number))  # equal files are done once


def rows(folder: Path) -> Iterator[tuple[str, str, str]]:
    weights.locate(weights.named_folder())
    audit = boxaudit.open(**VAST, workspace=folder / "local")
    small = timed(audit)
    yield f"Index vast-mc2 on {CORES} cores", duration(small.wall), "under 60 s"
    yield "Against PyTorch, one pass a crop", against_pytorch(audit, small), "8 times faster"
    record = audit.parts.index.require().patches.records.itemsize
    yield "Patch features on disk, a photo", size(record), "40 KB"
    yield "Index again, with nothing changed", duration(seconds(audit.index)), ""

    write_large_photos(audit, folder / "photos")
    large = timed(boxaudit.open(folder / "photos", workspace=folder / "large"))
    rate = f"{large.photos / large.wall:.0f} photos a second"
    yield f"Index 12-megapixel JPEGs of {size((folder / 'photos/0.jpg').stat().st_size)}", rate, ""

    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **place) as cluster:
        audit = boxaudit.open(**VAST, workspace=folder / "cluster")
        remote = timed(audit, scheduler=cluster.scheduler_address)
    yield "Index vast-mc2 on two Dask workers on this machine", duration(remote.wall), ""
    yield "A million photos like vast-mc2's, scaled up", small.million(), ""
    yield "A million 12-megapixel photos, scaled up", large.million(), ""
    hours = remote.processor / remote.photos * MILLION / 3600
    yield "The share of the client and the scheduler in that", f"{hours:.1f} core-hours", ""


def main() -> None:
    with scratch() as folder:
        print_table(rows(folder))


if __name__ == "__main__":
    main()
