"""The review's result as annotation files: what goes in, and writing it."""

import shutil
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import ExifTags, Image

from boxaudit import doubles
from boxaudit import photos as pictures
from boxaudit.boxes import Boxes, Ints, Mask, clip
from boxaudit.dataset import Dataset
from boxaudit.errors import InputError
from boxaudit.formats import coco, vast, voc, yolo
from boxaudit.formats.selection import Selection
from boxaudit.formats.staging import put, staged
from boxaudit.progress import Progress, silent
from boxaudit.review.facts import BOX
from boxaudit.review.heirs import COINCIDE_IOU
from boxaudit.review.state import State
from boxaudit.spreadsheet import spreadsheet_csv
from boxaudit.wording import count

FORMATS = {"coco": "COCO", "yolo": "YOLO", "voc": "Pascal VOC", "csv": "CSV, one a photo"}
_WRITERS = {"coco": coco.write, "yolo": yolo.write, "voc": voc.write, "csv": vast.write}


@dataclass(frozen=True, eq=False)
class ExportPlan:
    """What an export holds, and what it does not."""

    state: State
    parts: tuple[tuple[Boxes, Mask], ...]  # boxes, and which of them go in
    rows: Ints  # of the photos
    unreviewed_left_out: int
    photos_not_done: int  # of those that qualify; with `only_done` they are left out
    only_done: bool
    doubles_left_out: int  # confirmed detections of objects that the truth has
    outside_left_out: int  # boxes with no area in their photo
    redrawn: int  # true boxes that take the place at which their detection was redrawn

    @cached_property
    def content(self) -> Boxes:
        """The boxes inside their photos, in the photos' order."""
        boxes = Boxes.join(*(boxes[kept] for boxes, kept in self.parts))
        return _clipped(boxes[np.argsort(boxes.photo, kind="stable")], self.state.dataset.sizes)

    @property
    def boxes(self) -> int:
        return sum(int(np.count_nonzero(kept)) for _, kept in self.parts)

    @property
    def photos(self) -> int:
        return len(self.rows)

    @property
    def summary(self) -> str:
        what = "" if self.state.truth is None else "The corrected truth: "
        said = f"{what}{count(self.boxes, 'box')} in {count(self.photos, 'photo')}"
        if self.photos_not_done and not self.only_done:
            said += f", {self.photos_not_done:,} of them not marked done"
        if self.redrawn:
            said += f". Moved to a redrawn detection: {count(self.redrawn, 'true box')}"
        left_out = (
            (self.unreviewed_left_out, "unreviewed detection", ""),
            (self.photos_not_done * self.only_done, "photo", " not marked done"),
            (self.doubles_left_out, "confirmed detection", " that the truth already has"),
            (self.outside_left_out, "box", " with no area in the photo"),
        )
        parts = [count(n, noun) + rest for n, noun, rest in left_out if n]
        return f"{said}. Left out: {', '.join(parts)}." if parts else f"{said}."


def plan(state: State, *, unreviewed: bool = False, only_done: bool = False) -> ExportPlan:
    """Confirmed, corrected and added boxes, in the photos that have one or are done.

    With truth: the corrected truth in all photos, and the confirmed detections that it lacks.
    """
    dataset, truth = state.dataset, state.truth
    boxes, doubled, redrawn = state.reviewed, 0, 0
    if truth is not None:
        boxes, doubled, redrawn = state.memo("merged truth", lambda: _merged(state, truth))
    offered = [(boxes, np.ones(len(boxes), bool))]
    if unreviewed:
        offered.append((dataset.detections, state.waiting & _beyond_truth(state)))
    parts = [(some, rows & _have_area(some, dataset.sizes)) for some, rows in offered]
    wanted = state.done | (truth is not None)
    for some, rows in parts:
        wanted[some.photo[rows]] = True
    chosen = wanted & state.done if only_done else wanted
    return ExportPlan(
        state,
        tuple((some, rows & chosen.take(some.photo)) for some, rows in parts),
        np.flatnonzero(chosen),
        0 if unreviewed else int(np.count_nonzero(state.waiting)),
        int((wanted & ~state.done).sum()),
        only_done,
        doubled,
        sum(int(np.count_nonzero(a != b)) for (_, a), (_, b) in zip(offered, parts, strict=True)),
        redrawn,
    )


def write(
    plan: ExportPlan,
    format: str,
    folder: Path,
    *,
    photos: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
) -> list[str]:
    """Write the files, whole or not at all, and return notes on what the format could not hold.

    The notes are also written, as `notes.md`, for whoever gets the folder.
    """
    if format not in FORMATS:
        raise InputError(f"The format is one of {', '.join(FORMATS)}, not {format!r}.")
    dataset = plan.state.dataset
    written = _WRITERS[format](_selection(plan))
    notes = list(written.notes)
    with staged(folder, dataset, kind=format, overwrite=overwrite) as draft:
        for name, content in written.files.items():
            put(draft, name).write_bytes(content.encode() if isinstance(content, str) else content)
        if photos:
            files = dataset.photos["file"].take(plan.rows).tolist()
            pairs = [(file, name) for file, name in zip(files, written.photos, strict=True) if name]
            lost = 0
            for done, (file, name) in enumerate(pairs):
                progress("Copying photos", done, len(pairs))
                lost += not _copy_upright(file, put(draft, name))
            if lost:
                notes.append(f"Not copied: {count(lost, 'photo')} missing or unreadable.")
        if notes:
            (draft / "notes.md").write_text("".join(f"- {note}\n" for note in notes), "utf-8")
    return notes


def write_log(log: pd.DataFrame, dataset: Dataset, folder: Path, *, overwrite: bool) -> Path:
    """Write `Audit.log` as `log.csv`, for a spreadsheet."""
    with staged(folder, dataset, kind="log", overwrite=overwrite) as draft:
        (draft / "log.csv").write_bytes(spreadsheet_csv(log))
    return folder / "log.csv"


def _merged(state: State, truth: Boxes) -> tuple[Boxes, int, int]:
    """The truth with the confirmed detections that it lacks; how many it has; how many moved it."""
    boxes = state.reviewed[~np.isin(state.reviewed.id, truth.id)]
    by_hand = [
        int(id)
        for id, fact in state.facts(BOX).items()
        if fact.value.new_box or fact.value.origin == "added"
    ]
    redrawn = np.isin(boxes.id, by_hand)
    doubled = doubles.overlapping(boxes, truth, doubles.MATCH_IOU)
    doubled |= doubles.overlapping(boxes, truth, COINCIDE_IOU, any_class=True)
    # A box that somebody drew is not loose.
    if len(unsure := np.flatnonzero(~doubled & ~redrawn)):
        doubled[unsure] = doubles.loosely_boxed(boxes[unsure], truth, state.dataset.detections)
    drawn = boxes[redrawn]
    row, true = doubles.closest_matches(drawn, truth)
    free = ~np.isin(truth.id[true], by_hand) & ~truth.crowd[true]
    free &= (drawn.xywh[row] != truth.xywh[true]).any(axis=1)
    xywh, area = truth.xywh.copy(), truth.area.copy()
    xywh[true[free]], area[true[free]] = drawn.xywh[row[free]], drawn.area[row[free]]
    merged = Boxes.join(replace(truth, xywh=xywh, area=area), boxes[~doubled])
    return merged, int(doubled.sum() - free.sum()), int(free.sum())


def _beyond_truth(state: State) -> Mask:
    """(detections,) those that are no true object, not even boxed loosely."""
    detections, truth = state.dataset.detections, state.truth
    if truth is None:
        return np.ones(len(detections), bool)
    return state.memo(
        "beyond truth", lambda: ~doubles.overlapping(detections, truth, doubles.LOOSE_IOU)
    )


def _have_area(boxes: Boxes, sizes: Ints) -> Mask:
    """Whether `_clipped` would leave anything of each box. A count need not wait for that."""
    x, y, width, height = boxes.xywh.T
    right, bottom = (side.take(boxes.photo) for side in np.where(sizes > 0, sizes, np.inf).T)
    across = (width > 0) & (x < right) & (x + width > 0)
    return across & (height > 0) & (y < bottom) & (y + height > 0)


def _clipped(boxes: Boxes, sizes: Ints) -> Boxes:
    xywh = clip(boxes.xywh, np.where(sizes > 0, sizes, np.inf)[boxes.photo])
    same = (xywh == boxes.xywh).all(axis=1)
    return replace(boxes, xywh=xywh, area=np.where(same, boxes.area, xywh[:, 2] * xywh[:, 3]))


def _selection(plan: ExportPlan) -> Selection:
    dataset, labels, boxes = plan.state.dataset, plan.state.labels, plan.content
    table = dataset.photos.iloc[plan.rows]
    return Selection(
        table["image"].tolist(),
        dataset.sizes[plan.rows],
        table["caption"].tolist(),
        [dataset.source_labels.get(label, label) for label in labels],
        replace(boxes, photo=np.searchsorted(plan.rows, boxes.photo)),
        [dataset.photo_ids[row] if dataset.photo_ids else row + 1 for row in plan.rows.tolist()],
        [*dataset.label_ids, *[None] * (len(labels) - len(dataset.label_ids))],
        _source_ids(dataset, boxes),
        max((id for id in dataset.truth_ids if isinstance(id, int)), default=0),
    )


def _source_ids(dataset: Dataset, boxes: Boxes) -> list:
    if dataset.truth is None or not dataset.truth_ids:
        return [None] * len(boxes)
    return np.array([*dataset.truth_ids, None], object)[dataset.truth.rows_of(boxes.id)].tolist()


def _copy_upright(file: str, target: Path) -> bool:
    """Trainers differ on EXIF rotation, so a turned photo is saved upright. Others are copied."""
    try:
        pictures.upright_size(file)
        with Image.open(file) as photo:
            turned, kind = photo.getexif().get(ExifTags.Base.Orientation, 1) != 1, photo.format
        upright = pictures.decode(file) if turned else None
    except (InputError, OSError):
        return False
    if upright is None:
        shutil.copyfile(file, target)
    else:
        upright.save(target, kind, quality=95)
    return True
