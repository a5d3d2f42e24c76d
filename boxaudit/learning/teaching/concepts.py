"""Concepts: labelled examples saved under a name, which filter, export and give verdicts.

Only the labels are stored. The model is trained again from them whenever it is needed.
"""

from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Any, Literal

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boxaudit import limits
from boxaudit.boxes import Ints, Mask
from boxaudit.errors import InputError
from boxaudit.features.index import Index
from boxaudit.learning.pictures import Pictures, load_pictures, pictures
from boxaudit.learning.teaching.svm import Lesson, checked_labels, teach
from boxaudit.progress import Progress, silent
from boxaudit.review import edits
from boxaudit.review.edits import Edit
from boxaudit.review.facts import change
from boxaudit.review.review import Review
from boxaudit.review.state import State

CONCEPT = "concept"  # key: its name; value: a Concept

_QUICK_CROPS = 200  # a class with fewer is made in a blink, when it is first shown
_PREPARED_CLASSES = 200


class Concept(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a person taught, and on which samples."""

    samples: Literal["crops", "photos", "table"]
    examples: dict[str, float]  # by id, path or row's name: from -1 (negative) to 1 (positive)
    label: str | None = None  # the class of the crops; None for all classes
    table: str | None = None  # the table's name


@dataclass(frozen=True, eq=False)
class Proposal:
    """The unreviewed detections on one side of a concept, least sure first."""

    ids: Ints
    taught: Mask  # the person labelled this very crop

    @property
    def digest(self) -> str:
        """Tells whether a proposal is still the one that was previewed."""
        return blake2b(np.sort(self.ids).tobytes(), digest_size=8).hexdigest()


class Concepts:
    def __init__(self, review: Review, index: Index) -> None:
        self.review = review
        self.index = index

    def pictures(self, kind: str, label: str | None = None) -> Pictures:
        """The "photos", or the "crops" of one class or of all, as samples."""
        dataset, cache = self.review.dataset, self.review.workspace.cache
        label = label if kind == "crops" else None
        return pictures(dataset, self.index.require(), cache, kind, label)

    def prepare(self, progress: Progress = silent) -> None:
        """Put the crops of the largest classes into the cache, each on axes of its own."""
        if (features := self.index.features()) is None:
            return
        dataset, cache = self.review.dataset, self.review.workspace.cache
        boxes = dataset.detections
        sizes = pd.Series(boxes.label[features.indexed[boxes.photo]]).value_counts()
        wanted = sizes[sizes.between(_QUICK_CROPS, limits.COMPARED_PICTURES)]
        labels = wanted.index[:_PREPARED_CLASSES]
        for done, label in enumerate(labels):
            progress("Preparing the classes for Teach", done, len(labels))
            load_pictures(dataset, features, cache, "crops", dataset.labels[label])

    def saved(self) -> dict[str, Concept]:
        facts = self.review.state().facts(CONCEPT)
        return {name: msgspec.convert(facts[name].value, Concept) for name in sorted(facts)}

    def get(self, name: str) -> Concept:
        if (fact := self.review.state().facts(CONCEPT).get(name)) is None:
            raise InputError(f"There is no concept {name!r}. Save one on the Teach page.")
        return msgspec.convert(fact.value, Concept)

    def learn(self, name: str) -> tuple[Pictures, Lesson]:
        """A saved concept's crops or photos, and the model's view of them."""
        concept = self.get(name)
        if concept.samples == "table":
            raise InputError(f"{name} is about the rows of {concept.table}, not about pictures.")
        samples = self.pictures(concept.samples, concept.label)
        lesson = _remembered(samples, tuple(concept.examples.items()))
        if not lesson.trained:
            raise InputError(f"The examples of {name} are no longer in the data. Teach it again.")
        return samples, lesson

    def detections(self, name: str) -> Mask:
        """(detections,) the concept's crops, or all the detections in its photos."""
        samples, lesson = self.learn(name)
        return self._by_detection(samples, lesson.positive)

    def photos(self, name: str) -> Mask:
        """(photos,) the concept's photos, or those that hold one of its crops."""
        samples, lesson = self.learn(name)
        photos = len(self.review.dataset.photos)
        return np.bincount(samples.photo[lesson.positive], minlength=photos) > 0

    def scores(self, name: str) -> pd.DataFrame:
        """The columns of `Audit.detections`, or image and owner; taught, confidence, positive."""
        samples, lesson = self.learn(name)
        dataset = self.review.dataset
        if samples.kind == "crops":
            table = dataset.detections[samples.source].frame(dataset.images, dataset.labels)
        else:
            table = dataset.photos[["image", "owner"]].iloc[samples.source].reset_index(drop=True)
        return table.join(lesson.scores())

    def propose(
        self, name: str, *, positive: bool, sureness: float = 0, among: Mask | None = None
    ) -> Proposal:
        """The detections, of a (detections,) mask, that are at least this surely on one side."""
        samples, lesson = self.learn(name)
        side = 1 if positive else -1
        by_sample = side * np.where(lesson.label != 0, np.sign(lesson.label), lesson.confidence)
        sure = self._by_detection(samples, by_sample)
        taught = self._by_detection(samples, (lesson.label != 0) & (samples.kind == "crops"))
        boxes, state = self.review.dataset.detections, self.review.state()
        keep = (sure > 0) & (sure >= sureness) & state.waiting
        rows = np.flatnonzero(keep if among is None else keep & among)
        rows = rows[np.argsort(sure[rows], kind="stable")]
        return Proposal(boxes.id[rows], taught[rows])

    def _by_detection(self, samples: Pictures, values: NDArray[Any]) -> NDArray[Any]:
        """(detections,) the value of each one's crop or photo; 0 where that is no sample."""
        dataset = self.review.dataset
        crops = samples.kind == "crops"
        spread = np.zeros(len(dataset.detections if crops else dataset.photos), values.dtype)
        spread[samples.source] = values
        return spread if crops else spread[dataset.detections.photo]


def save(state: State, name: str, concept: Concept, *, replace: bool = False) -> Edit:
    """Keep a concept under a name."""
    name, values = edits.checked_text(name, "concept's name"), checked_labels(concept.examples)
    if not ((values > 0).any() and (values < 0).any()):
        raise InputError("A concept needs a negative and a positive sample. Label both, then save.")
    if (concept.samples == "table") != bool(concept.table):
        raise InputError("A concept names a table if its samples are that table's, and only then.")
    if name in state.facts(CONCEPT) and not replace:
        raise InputError(f"There is already a concept {name}. Open or delete it, or rename this.")
    return Edit("concept", f"Saved the concept {name}", [change(CONCEPT, name, concept)])


def delete(state: State, name: str) -> Edit:
    changes = [change(CONCEPT, name, None)] if name in state.facts(CONCEPT) else []
    return Edit("concept", f"Deleted the concept {name}", changes)


def judge(state: State, proposal: Proposal, verdict: str) -> Edit:
    """Give a verdict to all that was proposed. Only the labelled crops count as looked at."""
    seen, unseen = proposal.ids[proposal.taught], proposal.ids[~proposal.taught]
    return edits.judge(state, seen, verdict) + edits.judge(state, unseen, verdict, looked=False)


@lru_cache(maxsize=8)
def _remembered(samples: Pictures, examples: tuple[tuple[str, float], ...]) -> Lesson:
    return teach(samples, dict(examples))
