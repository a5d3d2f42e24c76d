"""A data set with its review at one revision: what every analysis and learner reads.

A state never changes. The next is made from it and the new changes alone, and whatever is
computed from a state can be kept on it (`memo`) and goes when it does.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from boxaudit.boxes import Boxes, Ints, Mask
from boxaudit.dataset import Dataset
from boxaudit.errors import InputError
from boxaudit.review import facts as kinds
from boxaudit.review.facts import VERDICT_NAMES, BoxRecord, Fact, Verdict
from boxaudit.review.heirs import find_heirs
from boxaudit.review.log import LoggedChange

T = TypeVar("T")
_MEMOS = 32


@dataclass(frozen=True, eq=False)
class State:
    """Arrays named for detections are parallel to `dataset.detections`."""

    dataset: Dataset
    revision: int
    verdict: Ints  # (detections,) int8 Verdict
    looked: Mask  # (detections,) the verdict is from somebody who saw the tile
    relabelled: Mask  # (detections,) confirmed, but as another class
    decided: Ints  # (detections,) number of the decision that gave the verdict, or 0
    touched: Ints  # (photos,) revision at which a box, or the done mark, last changed
    truth_revision: int = 0  # revision at which `truth` last changed
    _facts: Mapping[str, Mapping[str, Fact]] = field(default_factory=dict)
    _standing: Mapping[int, BoxRecord] = field(default_factory=dict)  # all but plain rejections
    _strays: frozenset[int] = frozenset()  # decided detections that this run does not have
    _heirs: Mapping[int, int] = field(default_factory=dict)  # row -> the stray it inherits from
    _memos: dict[Hashable, Any] = field(default_factory=dict)

    @classmethod
    def unreviewed(cls, dataset: Dataset) -> Self:
        n = len(dataset.detections)
        flags = (np.zeros(n, dtype) for dtype in (np.int8, bool, bool, np.int32))
        verdict, looked, relabelled, decided = flags
        touched = np.zeros(len(dataset.photos), np.int32)
        return cls(dataset, 0, verdict, looked, relabelled, decided, touched)

    def facts(self, kind: str) -> Mapping[str, Fact]:
        """The facts of one kind that are in force, by key."""
        return self._facts.get(kind, {})

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, remembered for this revision."""
        if (found := self._memos.get(key)) is None:
            if len(self._memos) >= _MEMOS:
                self._memos.clear()
            found = self._memos[key] = compute()
        return found

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The data set's classes in their order, then those that reviewers added."""
        added = sorted(self.facts(kinds.LABEL).items(), key=lambda item: item[1].decision)
        used = {r.final_label for r in self._standing.values() if r.verdict == "confirmed"}
        return tuple(dict.fromkeys([*self.dataset.labels, *dict(added), *sorted(used)]))

    def label_index(self, label: str) -> int:
        """The position in `labels` of a class that must exist."""
        if label not in self._label_positions:
            raise InputError(f"There is no class {label!r}.")
        return self._label_positions[label]

    @cached_property
    def waiting(self) -> Mask:
        """(detections,) with no verdict."""
        return self.verdict == Verdict.UNREVIEWED.value

    @cached_property
    def eliminated(self) -> Mask:
        """(detections,) rejected, or moved to another class: false for the class it was given."""
        return (self.verdict == Verdict.REJECTED.value) | self.relabelled

    @cached_property
    def evidence(self) -> Ints:
        """(detections,) 1 seen to be real, -1 seen to be wrong, else 0. Learners use only this."""
        return self.looked.view(np.int8) * (1 - 2 * self.eliminated.view(np.int8))

    @cached_property
    def done(self) -> Mask:
        """(photos,) a reviewer says that every object is boxed."""
        rows = self.dataset.photo_rows(self.facts(kinds.DONE))
        return np.bincount(rows[rows >= 0], minlength=len(self.touched)) > 0

    @cached_property
    def dismissed(self) -> Ints:
        """(n, 2) photo and label: a reviewer says that the class is not in the photo."""
        pairs = [fact.value for fact in self.facts(kinds.DISMISSED).values()]
        photos = self.dataset.photo_rows(image for image, _ in pairs)
        labels = np.array([self._label_positions.get(label, -1) for _, label in pairs], np.int64)
        found = np.column_stack([photos, labels])
        return found[(found >= 0).all(axis=1)]

    @cached_property
    def reviewed(self) -> Boxes:
        """Confirmed, corrected and added boxes as they now are, those of earlier runs included."""
        return self._boxes(self._confirmed("detection") | self._confirmed("added"))

    @cached_property
    def reviewed_looked(self) -> Mask:
        """(reviewed,) somebody saw this box, so it is evidence."""
        return np.array([self._standing[id].looked for id in self.reviewed.id.tolist()], bool)

    @cached_property
    def truth(self) -> Boxes | None:
        """The truth as corrected: edited in place, less deleted boxes, then the added ones."""
        source = self.dataset.truth
        if source is None or not self.truth_revision:
            return source
        edits = {id: record for id, record in self._standing.items() if record.origin == "truth"}
        edited = self._boxes(self._confirmed("truth"))
        rows = source.rows_of(edited.id)
        edited, rows = edited[rows >= 0], rows[rows >= 0]
        label, xywh, area = source.label.copy(), source.xywh.copy(), source.area.copy()
        area[rows] = np.where((xywh[rows] == edited.xywh).all(axis=1), area[rows], edited.area)
        label[rows], xywh[rows] = edited.label, edited.xywh
        deleted = source.rows_of([id for id, r in edits.items() if r.verdict == "rejected"])
        kept = np.ones(len(source), bool)
        kept[deleted[deleted >= 0]] = False
        corrected = replace(source, label=label, xywh=xywh, area=area)[kept]
        return Boxes.join(corrected, self._boxes(self._confirmed("added")))

    def box_fact(self, id: int, row: int = -1) -> Fact | None:
        """What is decided of a box. Given its row, a detection may inherit an earlier run's."""
        records = self.facts(kinds.BOX)
        return records.get(str(id)) or records.get(str(self._heirs.get(row)))

    @property
    def inherited(self) -> set[int]:
        """Ids of an earlier run's detections whose verdicts have passed to this run's."""
        return set(self._heirs.values())

    def after(self, revision: int, changes: Sequence[LoggedChange]) -> "State":
        """The state that these changes lead to."""
        facts = dict(self._facts)
        written = {kind: dict(self.facts(kind)) for kind in {change.kind for change in changes}}
        boxes: dict[int, BoxRecord] = {}
        images: dict[str, int] = {}
        truth_revision = self.truth_revision
        for number, kind, key, value, source, who, at in changes:
            fact = written[kind].pop(key, None)
            if value is not None:
                fact = written[kind][key] = Fact(kinds.decode(kind, value), source, who, at)
            if kind == kinds.BOX and fact:
                boxes[int(key)] = fact.value
                images[fact.value.image] = number
                if fact.value.origin != "detection":
                    truth_revision = number
            elif kind == kinds.DONE:
                images[key] = number
            elif kind == kinds.LABEL:
                truth_revision = number
        touched = self.touched.copy()
        rows = self.dataset.photo_rows(images)
        touched[rows[rows >= 0]] = np.array(list(images.values()), np.int32)[rows >= 0]
        state = replace(
            self,
            revision=revision,
            touched=touched,
            truth_revision=truth_revision,
            _facts=facts | written,
            _memos={},
        )
        return state._with_boxes(boxes) if boxes else state

    def _with_boxes(self, changed: Mapping[int, BoxRecord]) -> "State":
        """Bring the arrays up to date with the facts of these boxes, set or removed."""
        records, detections = self.facts(kinds.BOX), self.dataset.detections
        standing = {id: record for id, record in self._standing.items() if id not in changed}
        for id, record in changed.items():
            if str(id) in records and (record.verdict == "confirmed" or record.origin == "truth"):
                standing[id] = record
        ids = np.array([id for id, r in changed.items() if r.origin == "detection"], np.int64)
        rows = detections.rows_of(ids)
        strays, heirs, stale = self._strays, self._heirs, rows[rows >= 0].tolist()
        if (rows < 0).any():
            strays = frozenset(i for i in strays | {*ids[rows < 0].tolist()} if str(i) in records)
            heirs = find_heirs(self.dataset, {id: records[str(id)] for id in sorted(strays)})
            stale += [*self._heirs, *heirs]
        state = replace(self, _standing=standing, _strays=strays, _heirs=heirs)
        current = map(state.box_fact, detections.id[stale].tolist(), stale)
        table = np.array([_flags(fact) for fact in current], np.int32).reshape(-1, 4)
        arrays: dict[str, Any] = {}
        for name, column in zip(
            ("verdict", "looked", "relabelled", "decided"), table.T, strict=True
        ):
            arrays[name] = getattr(self, name).copy()
            arrays[name][stale] = column
        return replace(state, **arrays)

    @cached_property
    def _label_positions(self) -> dict[str, int]:
        return {label: position for position, label in enumerate(self.labels)}

    def _confirmed(self, origin: str) -> dict[int, BoxRecord]:
        records, ids = self.facts(kinds.BOX), self.dataset.detections.id
        superseded = {stray for row, stray in self._heirs.items() if str(ids[row]) in records}
        return {
            id: record
            for id, record in self._standing.items()
            if record.origin == origin and record.verdict == "confirmed" and id not in superseded
        }

    def _boxes(self, records: Mapping[int, BoxRecord]) -> Boxes:
        """The records as they now are, in an order that does not depend on how we got here."""
        boxes = Boxes.build(
            list(records),
            self.dataset.photo_rows(record.image for record in records.values()),
            [self._label_positions[record.final_label] for record in records.values()],
            [record.final_box for record in records.values()],
            score=np.array([record.score for record in records.values()], float),
        )
        order = np.lexsort((boxes.id, boxes.photo))
        return boxes[order[boxes.photo[order] >= 0]]


def _flags(fact: Fact | None) -> tuple[int, bool, bool, int]:
    if fact is None or fact.value.verdict == "unreviewed":
        return Verdict.UNREVIEWED, False, False, 0
    record = fact.value
    relabelled = record.verdict == "confirmed" and record.final_label != record.label
    return VERDICT_NAMES.index(record.verdict), record.looked, relabelled, fact.decision
