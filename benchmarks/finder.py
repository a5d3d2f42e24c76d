"""Find missed, worked by a simulated reviewer who alone sees the truth.

python -m benchmarks.finder [--speed]
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import boxaudit
from benchmarks import synthetic
from boxaudit.audit import Audit
from boxaudit.boxes import XYWH, iou

DATA = Path(__file__).parents[2] / "shared" / "data"
BATCH = 12
Row = tuple[str, str, str]


@dataclass(frozen=True)
class Trial:
    """An indexed data set, which each reviewer gets unreviewed and without its truth."""

    data: Path
    truth: pd.DataFrame
    workspace: Path

    def fresh(self) -> Audit:
        folder = Path(tempfile.mkdtemp(dir=self.workspace.parent))
        (folder / "cache").symlink_to(self.workspace / "cache")
        return boxaudit.open(self.data, workspace=folder)


def prepare(data: Path, truth: Path, workspace: Path) -> Trial:
    boxaudit.open(data, workspace=workspace).index()
    answers = boxaudit.open(data, truth=truth, workspace=workspace.with_suffix(".truth")).truth
    return Trial(data, answers, workspace)


def find_pairs(trial: Trial, *, redraws: bool, tiles: int = 120) -> pd.DataFrame:
    """Each class from no review. For each tile: its place, its IoU or NaN, and its batch's time."""
    seen = []
    for label, truth in trial.truth.groupby("label"):
        audit = trial.fresh()
        audit.find(label, 1)  # loads the index
        boxes = {image: rows[XYWH].to_numpy() for image, rows in truth.groupby("image")}
        for first in range(0, tiles, BATCH):
            start = time.perf_counter()
            batch = audit.find(label, BATCH)
            seconds = time.perf_counter() - start
            for place, (image, *box) in enumerate(batch.itertuples(index=False), first):
                overlap = np.nan
                if image in boxes:
                    overlaps = iou(boxes[image], np.array(box))
                    overlap = overlaps.max()
                    audit.add(image, label, boxes[image][overlaps.argmax()] if redraws else box)
                seen.append((place, overlap, seconds))
            audit.dismiss([image for image in batch["image"] if image not in boxes], label)
    return pd.DataFrame(seen, columns=["place", "iou", "seconds"])


def hunt_totem(trial: Trial, size: int = 8, most: int = 3000) -> Iterator[tuple[int, int, tuple]]:
    """Tiles seen, photos opened and the leading class with its owners, after each batch.

    A first batch for each class, and then always the class that is nearest to `size` owners among
    those that have been looked for least. A class with more owners than that is let go.
    """
    audit, tiles, opened = trial.fresh(), 0, set()
    in_photo = dict(list(trial.truth.groupby("image")))
    batches = dict.fromkeys(audit.labels, 0)
    while tiles < most:
        ranking = audit.totems(size, "reviewed")
        owners = dict(zip(ranking["label"], ranking["owner_count"], strict=True))
        hopeful = [label for label in batches if owners.get(label, 0) <= size]
        label = min(hopeful, key=lambda name: (batches[name], -owners.get(name, 0)))
        batches[label] += 1
        for image in audit.find(label, BATCH, new_owners=True)["image"]:
            tiles += 1
            if image not in in_photo or label not in in_photo[image]["label"].array:
                audit.dismiss(image, label)
                continue
            for name, *box in in_photo[image][["label", *XYWH]].itertuples(index=False):
                audit.add(image, name, box)
            audit.mark_done(image)
            opened.add(image)
        yield tiles, len(opened), leader(audit.totems(size, "reviewed"))


def leader(ranking: pd.DataFrame) -> tuple:
    return (ranking["label"][0], *sorted(ranking["owners"][0])) if len(ranking) else ()


def quality(trial: Trial, answer: tuple) -> Iterator[Row]:
    pairs = len(trial.truth.drop_duplicates(["image", "label"]))
    for redraws, how in [(True, "right boxes redrawn"), (False, "boxes accepted as proposed")]:
        seen = find_pairs(trial, redraws=redraws)
        right = seen.dropna()
        early = (right["place"] < 48).sum() / pairs
        found = f"{early:.1%} and {len(right) / pairs:.1%}"
        yield f"Pairs found in 48 and 120 tiles a class, {how}", found, "75% and 92%"
        yield f"Proposed boxes at IoU 0.3, {how}", f"{(right['iou'] >= 0.3).mean():.1%}", "70%"
    steps = list(hunt_totem(trial))
    wrong = [i for i, (*_, first) in enumerate(steps) if first != answer]
    first = next((step for step in steps if step[2] == answer), None)
    lasting = steps[wrong[-1] + 1] if wrong[-1] + 1 < len(steps) else None
    for work, step in [("Totem first, with the right owners", first), ("...for good", lasting)]:
        cost = f"{step[0]:,} tiles, {step[1]:,} photos" if step else "not reached"
        yield work, cost, "1,500 tiles, 400 photos"


def next_batch(audit: Audit, labels: list[str]) -> str:
    """The time of `find` just after verdicts, as they pile up."""
    seconds = []
    for label in labels:
        batch = audit.find(label, BATCH)
        for _ in range(10):
            for image, *box in batch[:4].itertuples(index=False):
                audit.add(image, label, box)
            audit.dismiss(batch["image"][4:], label)
            start = time.perf_counter()
            batch = audit.find(label, BATCH)
            seconds.append(time.perf_counter() - start)
    median, high = np.percentile(seconds, [50, 95]) * 1000
    return f"{median:.0f} ms (95th percentile {high:.0f})"


def large(scratch: Path) -> Audit:
    """5,000 photos with 500,000 detections. The photos differ, so each has its own patches."""
    files = synthetic.write_coco(scratch / "large", pictures=True, owners=100)
    for number, photo in enumerate(sorted(files.images.rglob("*.jpg"))):
        content = photo.read_bytes() + str(number).encode()
        photo.unlink()
        photo.write_bytes(content)
    audit = boxaudit.open(
        files.truth, predictions=files.results, images=files.images, workspace=scratch / "large-w"
    )
    audit.index()
    return audit


def speed(trial: Trial, scratch: Path) -> Iterator[Row]:
    audit = trial.fresh()
    yield "Next batch of the finder, vast-mc2", next_batch(audit, audit.labels[:5]), "100 ms"
    audit = large(scratch)
    work = "Next batch of the finder, 5,000 photos and 500,000 detections"
    yield work, next_batch(audit, audit.labels[:3]), "500 ms"


def main() -> None:
    print("| Work | Measured | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scratch, data, truth = Path(folder), DATA / "vast-mc2", DATA / "vast-mc2-truth.json"
        trial = prepare(data, truth, scratch / "indexed")
        if "--speed" in sys.argv:
            rows = speed(trial, scratch)
        else:
            informed = boxaudit.open(data, truth=truth, workspace=scratch / "informed")
            rows = quality(trial, leader(informed.totems(8, "truth")))
        for row in rows:
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
