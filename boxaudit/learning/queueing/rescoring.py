"""New predictions, scored with what a review has taught.

The two data sets are joined into one, in which only the first has verdicts, and the queue's
learner runs on that. So new detections get their clues exactly as reviewed ones do.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from boxaudit.boxes import Boxes, Floats
from boxaudit.cache import Cache
from boxaudit.dataset import Dataset
from boxaudit.errors import InputError
from boxaudit.features.features import Features
from boxaudit.formats import rescored
from boxaudit.learning.queueing import appearance, captions, layout
from boxaudit.learning.queueing.learner import Learner
from boxaudit.learning.queueing.model import Model
from boxaudit.learning.queueing.queue import Queue
from boxaudit.learning.queueing.templates import Sight
from boxaudit.people import mentions
from boxaudit.people.synonyms import synonyms
from boxaudit.progress import Progress, silent


def apply(
    taught: Queue, new: Queue, out: Path, *, overwrite: bool = False, progress: Progress = silent
) -> Path:
    """Write the new predictions in their own format, each with its chance of being real."""
    old, dataset = taught.review.dataset.provenance, new.review.dataset
    # The reviewed data is no more to be written to than the new.
    guarded = replace(
        dataset.provenance,
        stamps={**old.stamps, **dataset.provenance.stamps},
        protected=old.protected + dataset.provenance.protected,
    )
    dataset = replace(dataset, provenance=guarded)
    rescored.check(dataset, out, overwrite=overwrite)
    return rescored.write(dataset, scores(taught, new, progress), out, overwrite=overwrite)


def scores(taught: Queue, new: Queue, progress: Progress = silent) -> Floats:
    """(new detections,) the chance of being real. Both data sets are indexed if they need it."""
    state, other = taught.review.state(), new.review.dataset
    _check(state.dataset, other, reviewed=bool(state.evidence.any()))
    ours, theirs = (_features(queue, progress) for queue in (taught, new))
    progress("Scoring", 0, len(other.detections))
    both = _joined(replace(state.dataset, labels=state.labels), other)
    cache = Cache(new.review.workspace.cache.folder / "applied")
    reading = mentions.read(both, both.labels, synonyms(state), cache)
    measured = {**layout.measure(both), **captions.measure(both, reading.mentions)}
    if ours and theirs and ours.backbone == theirs.backbone:
        measured |= appearance.measure(both, _joined_sight(ours, theirs))
    first = len(state.evidence)
    evidence = np.pad(state.evidence, (0, len(other.detections)))
    clues = Learner(both, measured).clues(evidence)
    # A clue that new photos lack, such as a verdict in the same photo, must take no weight from
    # those that they have.
    shared = {name: column for name, column in clues.items() if column[first:].any()}
    return Model.fit(shared, both.detections, evidence).probabilities()[first:]


def _check(old: Dataset, new: Dataset, *, reviewed: bool) -> None:
    if not reviewed:
        raise InputError(
            f"{old.name} has no verdicts to learn from. Review some of its detections first, "
            "or pass the --workspace in which they were reviewed."
        )
    if not len(new.detections):
        raise InputError(f"{new.name} has no predictions to score. Pass --new-predictions.")
    if not {new.labels[label] for label in np.unique(new.detections.label)} & set(old.labels):
        raise InputError(
            f"No class predicted in {new.name} is a class of {old.name}. Classes are matched by "
            "name: pass --classes."
        )


def _features(queue: Queue, progress: Progress) -> Features | None:
    if queue.index.status().wanted:
        queue.index.build(progress=progress)
    return queue.index.features()


def _joined(old: Dataset, new: Dataset) -> Dataset:
    """The new photos after the old. Classes, and owners, of one name are the same."""
    labels = tuple(dict.fromkeys([*old.labels, *new.labels]))
    position = pd.Index(labels).get_indexer(pd.Index(new.labels)).astype(np.int32)
    boxes = new.detections
    moved = replace(boxes, photo=boxes.photo + len(old.photos), label=position[boxes.label])
    return Dataset(
        new.name,
        new.root,
        pd.concat([old.photos, new.photos], ignore_index=True),
        labels,
        {new.name: Boxes.join(old.detections, moved)},
        texts=pd.concat([old.texts, new.texts], ignore_index=True),
    )


def _joined_sight(old: Features, new: Features) -> Sight:
    """Each index has its own axes, so the new patches are turned onto the old."""
    ours, theirs = old.patches.basis, new.patches.basis
    turn, shift = theirs.axes.T @ ours.axes, (theirs.mean - ours.mean) @ ours.axes
    first = len(old.indexed)

    def grid(row: int) -> Floats:
        return (
            old.patches.grid(row) if row < first else new.patches.grid(row - first) @ turn + shift
        )

    return Sight(
        grid,
        np.flatnonzero(np.r_[old.indexed, new.indexed]),
        ours.spread,
        np.vstack([old.reference_means, new.reference_means @ turn + shift]),
        old.reference_labels + new.reference_labels,
        old.backbone,
    )
