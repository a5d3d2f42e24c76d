"""Find missed, worked by a simulated reviewer who alone sees the truth.

python -m benchmarks.finder [--speed | --demo]
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import boxaudit
from benchmarks.inputs import ROOT, VAST, Source, indexed, scratch, synthetic
from benchmarks.measuring import duration, p95, print_table
from boxaudit.audit import Audit
from boxaudit.boxes import XYWH, iou

BATCH = 12
GROUP = 8
Row = tuple[str, str, str]


@dataclass(frozen=True)
class Trial:
    source: Source
    workspace: Path  # indexed
    informed: Audit  # with the truth: only the reviewer looks at it

    @contextmanager
    def unreviewed(self) -> Iterator[Audit]:
        with scratch() as folder:
            (folder / "cache").symlink_to(self.workspace / "cache")
            yield boxaudit.open(**self.source, workspace=folder)


def find_pairs(
    audit: Audit, label: str, truth: pd.DataFrame, redraws: bool
) -> Iterator[tuple[int, float]]:
    """The place of each right photo among the first 120 tiles, and the IoU of its proposed box."""
    boxes = {image: rows[XYWH].to_numpy() for image, rows in truth.groupby("image")}
    for first in range(0, 120, BATCH):
        batch = audit.find(label, BATCH)
        for place, (image, *box) in enumerate(batch.itertuples(index=False), first):
            if image in boxes:
                overlaps = iou(boxes[image], np.array(box))
                audit.add(image, label, boxes[image][overlaps.argmax()] if redraws else box)
                yield place, overlaps.max()
        audit.dismiss([image for image in batch["image"] if image not in boxes], label)


def hunt_totem(audit: Audit, truth: pd.DataFrame) -> Iterator[tuple[int, int, list[str]]]:
    """Tiles seen, photos opened and the leading class with its owners, after each batch.

    Classes take turns at a batch, those with more owners first, until they have too many.
    """
    tiles = opened = 0
    in_photo = dict(list(truth.groupby("image")))
    batches, ranking = dict.fromkeys(audit.labels, 0), audit.totems(GROUP, "reviewed")
    while tiles < 3000:
        owners = dict(zip(ranking["label"], ranking["owner_count"], strict=True))
        hopeful = [label for label in batches if owners.get(label, 0) <= GROUP]
        if not hopeful:
            return
        label = min(hopeful, key=lambda name: (batches[name], -owners.get(name, 0)))
        batches[label] += 1
        images = audit.find(label, BATCH, new_owners=True)["image"]
        if images.empty:
            del batches[label]
        for image in images:
            tiles += 1
            if image not in in_photo or label not in in_photo[image]["label"].array:
                audit.dismiss(image, label)
                continue
            for name, *box in in_photo[image][["label", *XYWH]].itertuples(index=False):
                audit.add(image, name, box)
            audit.mark_done(image)
            opened += 1
        ranking = audit.totems(GROUP, "reviewed")
        yield tiles, opened, leader(ranking)


def leader(ranking: pd.DataFrame) -> list[str]:
    return [ranking["label"][0], *sorted(ranking["owners"][0])] if len(ranking) else []


def quality(trial: Trial) -> Iterator[Row]:
    truth = trial.informed.truth
    pairs = len(truth.drop_duplicates(["image", "label"]))
    for redraws, how in [(True, "boxes redrawn"), (False, "boxes accepted as proposed")]:
        found = []
        for label, boxes in truth.groupby("label"):
            with trial.unreviewed() as audit:
                found += find_pairs(audit, str(label), boxes, redraws)
        places, overlaps = np.transpose(found)
        shares = f"{(places < 48).sum() / pairs:.1%} and {len(places) / pairs:.1%}"
        yield f"Pairs found in 48 and 120 tiles a class, {how}", shares, "75% and 92%"
        yield f"Proposed boxes at IoU 0.3, {how}", f"{(overlaps >= 0.3).mean():.1%}", "70%"
    answer, cost = leader(trial.informed.totems(GROUP, "truth")), ""
    with trial.unreviewed() as audit:
        for tiles, opened, first in hunt_totem(audit, truth):
            cost = (cost or f"{tiles:,} tiles, {opened:,} photos") if first == answer else ""
    work = "Totem first with the right eight, and from then on"
    yield work, cost or "not reached", "1,500 tiles, 400 photos"


def next_batch(audit: Audit) -> str:
    """The time of `find` just after verdicts, as they pile up."""
    seconds = []
    for label in audit.labels[:4]:
        batch = audit.find(label, BATCH)
        for _ in range(10):
            for image, *box in batch[:4].itertuples(index=False):
                audit.add(image, label, box)
            audit.dismiss(batch["image"][4:], label)
            start = time.perf_counter()
            batch = audit.find(label, BATCH)
            seconds.append(time.perf_counter() - start)
    return f"{duration(float(np.median(seconds)))}; 95th percentile {duration(p95(seconds))}"


def speed() -> Iterator[Row]:
    sizes = [
        ("vast-mc2", VAST, "100 ms"),
        ("5,000 photos, 500,000 detections", synthetic(), "500 ms"),
    ]
    for name, source, target in sizes:
        with indexed(source) as workspace:
            audit = boxaudit.open(**source, workspace=workspace)
            yield f"Next batch of the finder, {name}", next_batch(audit), target


def main() -> None:
    if "--speed" in sys.argv:
        print_table(speed())
        return
    source = {"data": ROOT / "data" / "demo"} if "--demo" in sys.argv else VAST
    truth = source["data"].with_name(f"{source['data'].name}-truth.json")
    with indexed(source) as workspace, scratch() as other:
        informed = boxaudit.open(**source, truth=truth, workspace=other)
        print_table(quality(Trial(source, workspace, informed)))


if __name__ == "__main__":
    main()
