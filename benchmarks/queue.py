"""The queue, the spot check and `apply`, worked by a simulated reviewer who alone sees the truth.

python -m benchmarks.queue [--speed | order | left | alike | spot | apply]
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score

import boxaudit
from benchmarks import inputs
from benchmarks.inputs import REAL, VAST, Source
from benchmarks.measuring import duration, p95, print_table, seconds
from boxaudit.audit import Audit
from boxaudit.boxes import Ints, Mask, iou
from boxaudit.dataset import Dataset
from boxaudit.parts import Parts
from boxaudit.review.filter import Filter
from boxaudit.review.review import Review, Reviewer
from boxaudit.workspace import Workspace

BATCH = 24
CHECKS = 300
SEEDS = 200
Row = tuple[object, ...]

SETS: dict[str, tuple[Source, float]] = {  # and the IoU at which a detection is real
    "vast-mc2": (inputs.VAST_WITH_TRUTH, 0.1),
    "ppe-yolo": (
        {
            "data": REAL / "ppe-yolo/data.yaml",
            "predictions": REAL / "ppe-yolo/runs/detect/val/predictions.json",
        },
        0.5,
    ),
    "voc100": (
        {
            "data": REAL / "voc100/gts/coco_format_v1/instances_default.json",
            "predictions": REAL / "voc100/dets/coco_format/coco_dets.json",
            "images": REAL / "voc100/images",
        },
        0.5,
    ),
}
FEATURES = ("backbone", "no backbone", "no index")


@dataclass(frozen=True)
class Trial:
    """An audit that has no truth, and the reviewer who has."""

    audit: Audit
    real: Mask  # (detections,)

    def judge(self, ids: Ints | pd.Series) -> Mask:
        ids = np.asarray(ids)
        real = self.real[self.audit.dataset.detections.rows_of(ids)]
        self.audit.confirm(ids[real])
        self.audit.reject(ids[~real])
        return real

    def batches(self, order: str, score: float = 0) -> Iterator[Mask]:
        """Work down the queue, and tell after each batch which of its tiles were real."""
        mask = self.audit.select(Filter(score=score))
        while len(batch := self.audit.parts.queue.next(BATCH, mask, order)):
            yield self.judge(batch["id"])

    def review(self, batches: int) -> None:
        list(islice(self.batches("real"), batches))


def real_ones(dataset: Dataset, least_iou: float) -> Mask:
    """(detections,) on a true box of its class."""
    boxes, truth = dataset.detections, dataset.truth
    own, true = truth.beside(boxes.photo)
    near = iou(boxes.xywh[own], truth.xywh[true]) >= least_iou
    return np.isin(np.arange(len(boxes)), own[near & (boxes.label[own] == truth.label[true])])


@contextmanager
def trial_of(source: Source, least_iou: float, features: str) -> Iterator[Trial]:
    photos = {name: path for name, path in source.items() if name != "truth"}
    with (
        patch.dict(os.environ, BOXAUDIT_BACKBONE="off" if features == "no backbone" else "on"),
        inputs.scratch() if features == "no index" else inputs.indexed(photos) as folder,
    ):
        dataset = boxaudit.open(**source, workspace=folder).dataset
        review = Review(replace(dataset, truth=None), Workspace(folder))
        yield Trial(Audit(Parts(review), Reviewer("simulated")), real_ones(dataset, least_iou))


def tiles_until(hits: Iterator[Mask], wanted: float) -> int:
    found = np.zeros(0, bool)
    while found.sum() < wanted:
        found = np.r_[found, next(hits)]
    return int(np.searchsorted(found.cumsum(), wanted)) + 1


def tiles(name: str, features: str, order: str) -> tuple[int, int, int]:
    """Tiles that the queue needs, that the order by score needs, and that a perfect one would."""
    share, score = (0.9, 0) if order == "real" else (0.8, 0.25)
    with trial_of(*SETS[name], features) as trial:
        scores, sought = trial.audit.dataset.detections.score, order == "real"
        by_score = np.argsort(-scores if sought else scores, kind="stable")
        hits = trial.real[by_score[scores[by_score] >= score]] == sought
        wanted = share * hits.sum()
        queue = tiles_until((real == sought for real in trial.batches(order, score)), wanted)
        return queue, tiles_until(iter([hits]), wanted), int(np.ceil(wanted))


def order() -> Iterator[Row]:
    goals = {"real": "90% of the real", "wrong": "80% of the wrong scored 0.25 or more"}
    for name in SETS:
        for sought in ["real"] if name == "vast-mc2" else goals:
            counts = [tiles(name, features, sought) for features in FEATURES]
            queue = ", ".join(
                f"{n:,} with {f}" for (n, *_), f in zip(counts, FEATURES, strict=True)
            )
            _, by_score, least = counts[0]
            target = f"at most {1.05 * by_score:,.0f}; aim for {by_score * 2 / 3:,.0f}"
            yield (
                f"Tiles to {goals[sought]}, {name}",
                f"{queue} (by score {by_score:,}; perfect {least:,})",
                "500; 1,500 with no backbone" if name == "vast-mc2" else target,
            )


def left() -> Iterator[Row]:
    """How well the real ones left are estimated, after each batch until 95% are found."""
    for name, features in [(name, features) for name in SETS for features in FEATURES]:
        with trial_of(*SETS[name], features) as trial:
            everything, total, found, steps = trial.audit.select(), trial.real.sum(), 0, []
            for real in trial.batches("real"):
                found += real.sum()
                if guess := trial.audit.parts.queue.real_left(everything):
                    steps.append((found, guess.estimate, guess.low, guess.high))
                    if min(found / total, found / (found + guess.estimate)) >= 0.95:
                        break
        found, estimate, low, high = np.transpose(steps)
        covers = np.mean((low <= total - found) & (total - found <= high))
        stop = np.argmax(found / (found + estimate) >= 0.9)
        yield (
            f"Real ones left, {name}, {features}",
            f"in the interval after {covers:.0%} of batches; "
            f"{found[stop] / total:.0%} found when it first says 90%",
            "",
        )


def alike() -> Iterator[Row]:
    """What is offered for rejection with each of 100 wrong detections, after four batches."""
    for name, features in [(name, features) for name in SETS for features in FEATURES]:
        with trial_of(*SETS[name], features) as trial:
            trial.review(4)
            audit, boxes = trial.audit, trial.audit.dataset.detections
            wrong = boxes.id[~trial.real & (audit.state().evidence == 0)]
            offers = [audit.parts.queue.like([id], audit.select()) for id in np.sort(wrong)[:100]]
        real = trial.real[boxes.rows_of(np.concatenate([offer.ids for offer in offers]))]
        expected = sum(offer.expected_real for offer in offers)
        yield (
            f"Rejected with one wrong tile, {name}, {features}",
            f"{len(real) / len(offers):.1f} on average; {real.sum():,} of {len(real):,} were real "
            f"({expected:.0f} expected)",
            "",
        )


def spot() -> Iterator[Row]:
    cases = [("vast-mc2", features, 0) for features in FEATURES]
    cases += [("vast-mc2", "backbone", 10), ("ppe-yolo", "backbone", 0)]
    for name, features, batches in cases:
        with trial_of(*SETS[name], features) as trial:
            trial.review(batches)
            intervals = np.array([spot_check(trial, seed) for seed in range(SEEDS)])
        truth, (low, high) = trial.real.mean(), intervals.T
        random = np.random.default_rng(0)
        samples = (random.choice(trial.real, CHECKS, replace=False) for _ in range(SEEDS))
        plain = np.mean([wilson_width(int(sample.sum())) for sample in samples])
        yield (
            f"Interval from {CHECKS} spot checks, {name}, {features}"
            + f", after {batches * BATCH} ranked tiles" * bool(batches),
            f"covers in {np.mean((low <= truth) & (truth <= high)):.1%}; "
            f"{np.mean(high - low) / plain:.2f} as wide as plain sampling's",
            "93%; 0.75" if (name, features) == ("vast-mc2", "backbone") else "93%",
        )


def spot_check(trial: Trial, seed: int) -> tuple[float, float]:
    """One spot check's interval. Its decisions are then undone."""
    audit = trial.audit
    real = trial.judge(audit.spot_check(CHECKS, seed)["id"])
    precision = audit.precision()
    for _ in range(1 + len(np.unique(real))):
        audit.undo()
    return precision.low, precision.high


@cache
def wilson_width(found: int) -> float:
    low, high = binomtest(found, CHECKS).proportion_ci(method="wilson")
    return high - low


def half_of_vast(first: int) -> Source:
    """Every other owner's folder. Only the first half has the references."""
    folder = inputs.KEPT / f"vast-mc2-half{first}"
    for name in [f"Person{n}" for n in range(first, 41, 2)] + ["TrainingImages"] * (first == 1):
        if not (folder / name).exists():
            shutil.copytree(VAST["data"] / name, folder / name, copy_function=shutil.copyfile)
    return {"data": folder}


def apply() -> Iterator[Row]:
    """Half of the owners are reviewed, and the written scores of the other half are judged."""
    source, least_iou = SETS["vast-mc2"]
    with inputs.scratch() as folder:
        whole = boxaudit.open(**source, workspace=folder)
    real_ids = whole.dataset.detections.id[real_ones(whole.dataset, least_iou)]
    for features, batches in [("backbone", 10), ("backbone", 1000), ("no backbone", 1000)]:
        with (
            patch.dict(os.environ, BOXAUDIT_BACKBONE="on" if features == "backbone" else "off"),
            inputs.indexed(half_of_vast(1)) as old,
            inputs.indexed(half_of_vast(2)) as new,
            inputs.scratch() as folder,
        ):
            audit = boxaudit.open(**half_of_vast(1), workspace=old)
            Trial(audit, np.isin(audit.dataset.detections.id, real_ids)).review(batches)
            other = boxaudit.open(**half_of_vast(2), workspace=new)
            written = audit.apply(other, folder / "out")
            after = boxaudit.open(**half_of_vast(2), predictions=written, workspace=folder / "w")
            precision = partial(average_precision_score, other.detections["id"].isin(real_ids))
            verdicts = np.count_nonzero(audit.state().evidence)
            yield (
                f"Average precision of `apply` on unseen owners, {features}, {verdicts:,} verdicts",
                f"{precision(after.detections['score']):.2f} "
                f"(the detector's: {precision(other.detections['score']):.2f})",
                "0.60" * (features == "backbone"),
            )


def next_batch(trial: Trial) -> str:
    """The time from a batch of verdicts to the next tiles and the number of real ones left."""
    audit, times = trial.audit, []

    def answer() -> None:
        audit.queue(BATCH)
        audit.parts.queue.real_left(audit.select())

    for _ in range(21):
        trial.judge(audit.queue(BATCH)["id"])
        times.append(seconds(answer))
    times = times[1:]  # the first imports scikit-learn
    return f"{duration(float(np.median(times)))} (95th percentile {duration(p95(times))})"


def speed() -> Iterator[Row]:
    large = "5,000 photos and 500,000 detections"
    for name, source, least_iou, target in [
        ("vast-mc2", *SETS["vast-mc2"], "100 ms"),
        (large, inputs.synthetic(), 0.5, "500 ms"),
    ]:
        with trial_of(source, least_iou, "backbone") as trial:
            for entry in trial.audit.workspace.cache.folder.glob("queue-*"):
                shutil.rmtree(entry)
            first = seconds(trial.audit.parts.queue.prepare)
            yield f"Measuring the queue's clues, once after indexing, {name}", duration(first), ""
            yield f"Next batch of the queue, {name}", next_batch(trial), target
            ids = trial.audit.dataset.detections.id
            trial.judge(np.sort(ids)[: min(len(ids) // 2, 10_000)])
            verdicts = np.count_nonzero(trial.audit.state().evidence)
            yield f"The same after {verdicts:,} verdicts", next_batch(trial), target


def main(names: list[str]) -> None:
    parts = {"order": order, "left": left, "alike": alike, "spot": spot, "apply": apply}
    chosen = [speed] if names == ["--speed"] else [parts[name] for name in names or parts]
    print_table(row for part in chosen for row in part())


if __name__ == "__main__":
    main(sys.argv[1:])
