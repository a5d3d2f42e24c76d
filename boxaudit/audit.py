"""The front door. Pages, commands and notebooks all get their answers from an `Audit`.

It only delegates, to the engines of `Parts`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from boxaudit import formats
from boxaudit.boxes import Mask
from boxaudit.learning.queueing.false_positives import FalsePositives, false_positives
from boxaudit.parts import Parts
from boxaudit.progress import Progress, silent
from boxaudit.review import agenda, edits, ledger
from boxaudit.review.edits import Edit, Ids
from boxaudit.review.facts import VERDICT_NAMES
from boxaudit.review.filter import Filter
from boxaudit.review.log import Decision, Log
from boxaudit.review.review import Review, Reviewer
from boxaudit.review.state import State
from boxaudit.workspace import Workspace, default_workspace, known_workspace

if TYPE_CHECKING:
    from boxaudit.analysis.evaluation import Metrics
    from boxaudit.analysis.scorecard import Scorecard
    from boxaudit.exporting import ExportPlan
    from boxaudit.learning.queueing.spot_check import Precision

Location: TypeAlias = str | Path
Annotations: TypeAlias = Location | pd.DataFrame
EVERYTHING = Filter()


def open(
    data: Location,
    *,
    predictions: Annotations | Sequence[Annotations] | None = None,
    truth: Annotations | None = None,
    images: Location | None = None,
    classes: Location | Sequence[str] | None = None,
    references: Location | None = None,
    split: str | None = None,
    owners: str | None = None,
    box_format: str | None = None,
    class_ids: str | None = None,
    workspace: Location | None = None,
    reviewer: str | None = None,
    progress: Progress = silent,
) -> Audit:
    """Open a folder, YOLO YAML file or COCO JSON file. The data is never written to."""
    source = formats.Source.of(
        data,
        predictions=predictions,
        truth=truth,
        images=images,
        classes=classes,
        references=references,
        split=split,
        owners=owners,
        box_format=box_format,
        class_ids=class_ids,
    )
    path = Path(data).expanduser()
    place = Workspace(Path(workspace).expanduser().absolute()) if workspace else None
    earlier = place or known_workspace(path)
    if earlier and earlier.log_file.exists():
        Log(earlier.log_file)  # refuses a newer format before any cache is touched
    stored = formats.recall(source, earlier.cache) if earlier else None
    dataset = stored or formats.read(source, progress)
    review = Review(dataset, place or default_workspace(path, dataset))
    if stored is None:
        formats.remember(dataset, review.workspace.cache)
    return Audit(Parts(review), Reviewer(reviewer) if reviewer else Reviewer.local())


class Audit:
    """A data set and its review, as one reviewer works on it. Made by `boxaudit.open`."""

    def __init__(self, parts: Parts, reviewer: Reviewer) -> None:
        self.parts = parts
        self.reviewer = reviewer
        self.dataset = parts.review.dataset
        self.workspace = parts.review.workspace

    def __repr__(self) -> str:
        photos, detections = len(self.dataset.photos), len(self.dataset.detections)
        return f"<Audit {self.dataset.name}: {photos:,} photos, {detections:,} detections>"

    def by(self, name: str, *, seen: int | None = None, request: str | None = None) -> Audit:
        """The same audit, with decisions made in another name."""
        return Audit(self.parts, Reviewer(name, seen, request))

    def state(self) -> State:
        """The review as it now stands, in arrays."""
        return self.parts.review.state()

    # Tables

    @property
    def images(self) -> pd.DataFrame:
        """image, owner, width, height."""
        table = self.dataset.photos[["image", "owner", "width", "height"]]
        return table.assign(owner=table["owner"].mask(table["owner"] == ""))

    @property
    def detections(self) -> pd.DataFrame:
        """id, image, label, score, x, y, width, height as the detector gave them, and verdict."""
        table = self.dataset.detections.frame(self.dataset.images, self.dataset.labels)
        return table.assign(verdict=pd.Index(VERDICT_NAMES).take(self.state().verdict))

    @property
    def truth(self) -> pd.DataFrame:
        """id, image, label, x, y, width, height, with corrections. Empty if there is no truth."""
        state = self.state()
        boxes = self.dataset.detections[:0] if state.truth is None else state.truth
        return boxes.frame(self.dataset.images, state.labels).drop(columns="score")

    @property
    def reviewed(self) -> pd.DataFrame:
        """id, image, label, score, x, y, width, height of confirmed, corrected and added boxes."""
        state = self.state()
        return state.reviewed.frame(self.dataset.images, state.labels)

    @property
    def problems(self) -> pd.DataFrame:
        """file, line, reason: all that was skipped or repaired."""
        return self.dataset.problems.copy()

    @property
    def labels(self) -> list[str]:
        return list(self.state().labels)

    @property
    def agenda(self) -> pd.DataFrame:
        """Flags and disputes, with their outcomes."""
        return agenda.items(self.state())

    @property
    def log(self) -> pd.DataFrame:
        """Every change that a decision made, oldest first."""
        return ledger.changes(self.parts.review.log)

    @property
    def unmatched(self) -> pd.DataFrame:
        """Decisions about boxes and photos that the files no longer have."""
        state = self.state()
        return state.memo("unmatched", lambda: ledger.unmatched(state))

    def history(self, limit: int | None = None) -> pd.DataFrame:
        """Decisions, latest first."""
        return self.parts.review.log.history(limit)

    def select(self, filter: Filter = EVERYTHING) -> Mask:
        """Which rows of `detections` pass a filter."""
        keep = filter.detections(self.state())
        return keep & self.parts.concepts.detections(filter.concept) if filter.concept else keep

    def select_photos(self, filter: Filter = EVERYTHING) -> Mask:
        """Which rows of `images` pass a filter's owner and concept."""
        keep = filter.photos(self.state())
        return keep & self.parts.concepts.photos(filter.concept) if filter.concept else keep

    # Decisions

    def decide(self, plan: Callable[[State], Edit]) -> Decision | None:
        """Save an edit as one decision. Every method below comes through here."""
        return self.parts.review.decide(self.reviewer, plan)

    def confirm(self, ids: Ids) -> Decision | None:
        return self.decide(lambda state: edits.judge(state, ids, "confirmed"))

    def reject(self, ids: Ids, *, unseen: Ids = ()) -> Decision | None:
        """Reject detections, or delete true or added boxes.

        `unseen` ones are rejected in the same decision, but are evidence for no learner.
        """
        return self.decide(
            lambda state: (
                edits.judge(state, unseen, "rejected", looked=False)
                + edits.judge(state, ids, "rejected")
            )
        )

    def relabel(self, ids: Ids, label: str) -> Decision | None:
        return self.decide(lambda state: edits.relabel(state, ids, label))

    def move(self, id: int, box: Iterable[float]) -> Decision | None:
        return self.decide(lambda state: edits.move(state, id, box))

    def restore(self, ids: Ids) -> Decision | None:
        """Bring boxes back as they first were, with no verdict and no correction."""
        return self.decide(lambda state: edits.restore(state, ids))

    def add(self, image: str, label: str, box: Iterable[float]) -> int:
        """Box a missed object as x, y, width, height, and return its id. A new class is added."""
        id = edits.new_id()
        self.decide(lambda state: edits.add(state, image, label, box, id))
        return id

    def mark_done(self, image: str | Iterable[str], done: bool = True) -> Decision | None:
        return self.decide(lambda state: edits.mark_done(state, image, done))

    def dismiss(self, image: str | Iterable[str], label: str) -> Decision | None:
        """Say that a class is not in a photo."""
        return self.decide(lambda state: edits.dismiss(state, image, label))

    def flag(
        self, note: str, *, id: int | None = None, image: str | None = None, view: str | None = None
    ) -> Decision | None:
        """Put a box, a photo or a view on the agenda."""
        return self.decide(lambda state: agenda.flag(state, note, id=id, image=image, view=view))

    def resolve(self, key: str, outcome: str = "", verdict: str | None = None) -> Decision | None:
        """Close an item of the agenda."""
        return self.decide(lambda state: agenda.resolve(state, key, outcome, verdict))

    def reopen(self, key: str) -> Decision | None:
        """Take an item's outcome away."""
        return self.decide(lambda state: agenda.reopen(state, key))

    def undo(self) -> Decision | None:
        """Take back this reviewer's last decision. None if there is none."""
        return self.parts.review.undo(self.reviewer)

    def redo(self) -> Decision | None:
        return self.parts.review.redo(self.reviewer)

    # Answers

    def metrics(self) -> Metrics:
        """The 12 COCO numbers: `.ap`, `.ap50` and so on."""
        return self.parts.evaluation.metrics()

    def false_positives(self, filter: Filter = EVERYTHING) -> FalsePositives:
        """For each class, the photos that it is predicted in, and how many of them wrongly."""
        parts = self.parts
        engines = parts.shares, parts.evaluation, parts.queue
        return false_positives(self.state(), self.select(filter), *engines)

    def measured_precision(self, filter: Filter = EVERYTHING) -> float | None:
        """True positives at IoU 0.5 among a filter's detections. None with no supplied truth."""
        if self.dataset.truth is None or not self.parts.evaluation.available():
            return None
        return self.parts.evaluation.matches().precision(self.select(filter))

    def scorecard(self, filter: Filter = EVERYTHING) -> Scorecard:
        """The run against the truth: classes, errors, confusion, slices and likely mistakes."""
        photos = self.select_photos(filter)
        return self.parts.evaluation.scorecard(filter.score, filter.label, photos)

    def totems(self, size: int = 8, source: str = "reviewed", *, score: float = 0) -> pd.DataFrame:
        """Classes by how well they fit "shared by `size` owners", best first."""
        return self.parts.people.totems(size=size, source=source, score=score)

    def index(self, *, progress: Progress = silent, **options: Any) -> None:
        """Compute the features of new and changed photos, and what the pages derive from them."""
        self.parts.index.build(progress=progress, **options)
        with self.parts.browser.turn():
            self.parts.queue.prepare()
            self.parts.browser.prepare(progress)
        self.parts.concepts.prepare(progress)

    def queue(self, n: int, label: str | None = None, order: str = "real") -> pd.DataFrame:
        """The next unreviewed detections: likely "real" first, likely "wrong", or "unsure"."""
        return self.parts.queue.next(n, self.select(replace(EVERYTHING, label=label)), order)

    def find(
        self, label: str, n: int, new_owners: bool = False, *, beyond_truth: bool = False
    ) -> pd.DataFrame:
        """The photos most likely to hold a class unboxed, each with a proposed box.

        It reads the truth only `beyond_truth`: then it learns from it, and seeks what it lacks.
        """
        return self.parts.finder.find(label, n, new_owners=new_owners, beyond_truth=beyond_truth)

    def spot_check(self, n: int, seed: int | None = None) -> pd.DataFrame:
        """Draw a random sample of detections to review, from which `precision` is estimated."""
        return self.parts.spot_check.draw(self.reviewer, n, seed)

    def precision(self, label: str | None = None) -> Precision:
        """The detector's precision with a 95% interval: `.estimate`, `.low`, `.high`."""
        return self.parts.spot_check.precision(label)

    # Files

    def export(
        self,
        format: str,
        out: Location,
        *,
        photos: bool = False,
        unreviewed: bool = False,
        only_done: bool = False,
        overwrite: bool = False,
    ) -> ExportPlan:
        """Write annotation files into the folder `out`, whole or not at all."""
        from boxaudit import exporting

        plan = exporting.plan(self.state(), unreviewed=unreviewed, only_done=only_done)
        exporting.write(plan, format, Path(out), photos=photos, overwrite=overwrite)
        return plan

    def apply(
        self, other: Audit, out: Location, *, overwrite: bool = False, progress: Progress = silent
    ) -> Path:
        """Score another audit's detections by what this review taught, and write them to `out`."""
        from boxaudit.learning.queueing import rescoring

        queues = self.parts.queue, other.parts.queue
        return rescoring.apply(*queues, Path(out), overwrite=overwrite, progress=progress)
