"""The review's result as annotation files: what goes in, and writing it."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import ExifTags, Image

from boxaudit import photos as pictures
from boxaudit.boxes import Boxes, Ints, Mask, clip, iou
from boxaudit.dataset import Dataset
from boxaudit.errors import InputError
from boxaudit.formats import coco, vast, voc, yolo
from boxaudit.formats.selection import Selection
from boxaudit.formats.staging import put, staged
from boxaudit.progress import Progress, silent
from boxaudit.review.facts import Verdict
from boxaudit.review.heirs import COINCIDE_IOU
from boxaudit.review.state import State
from boxaudit.spreadsheet import spreadsheet_csv
from boxaudit.wording import count

FORMATS = {"coco": "COCO", "yolo": "YOLO", "voc": "Pascal VOC", "csv": "CSV, one a photo"}
_WRITERS = {"coco": coco.write, "yolo": yolo.write, "voc": voc.write, "csv": vast.write}

SAME_OBJECT_IOU = 0.1
"""From this overlap with a true box of its class, a detection is that object, boxed loosely."""

_DETECTIONS_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class ExportPlan:
    """What an export holds, and what it does not."""

    state: State
    content: Boxes  # inside their photos, in the photos' order
    rows: Ints  # of the photos
    unreviewed_left_out: int
    photos_not_done: int  # of those that qualify; with `only_done` they are left out
    only_done: bool
    doubles_left_out: int  # confirmed detections of objects that the truth has
    outside_left_out: int  # boxes with no area in their photo

    @property
    def boxes(self) -> int:
        return len(self.content)

    @property
    def photos(self) -> int:
        return len(self.rows)

    @property
    def summary(self) -> str:
        what = "" if self.state.truth is None else "The corrected truth: "
        said = f"{what}{count(self.boxes, 'box')} in {count(self.photos, 'photo')}"
        if self.photos_not_done and not self.only_done:
            said += f", {self.photos_not_done:,} of them not marked done"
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
    open_rows = state.verdict == Verdict.UNREVIEWED
    boxes, doubles = state.reviewed, 0
    if truth is not None:
        boxes = boxes[~np.isin(boxes.id, truth.id)]
        doubling = _doubling(boxes, truth) | _doubling(boxes, truth, any_class=True)
        boxes, doubles = Boxes.join(truth, boxes[~doubling]), int(doubling.sum())
    if unreviewed:
        more = dataset.detections[open_rows]
        boxes = Boxes.join(boxes, more if truth is None else more[~_doubling(more, truth)])
    boxes = _clipped(boxes, dataset.sizes)
    has_area = (boxes.xywh[:, 2:] > 0).all(axis=1)
    wanted = state.done | (truth is not None)
    wanted[boxes.photo[has_area]] = True
    chosen = wanted & state.done if only_done else wanted
    kept = np.flatnonzero(has_area & chosen[boxes.photo])
    return ExportPlan(
        state,
        boxes[kept[np.argsort(boxes.photo[kept], kind="stable")]],
        np.flatnonzero(chosen),
        0 if unreviewed else int(open_rows.sum()),
        int((wanted & ~state.done).sum()),
        only_done,
        doubles,
        int((~has_area).sum()),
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


def _doubling(detections: Boxes, truth: Boxes, *, any_class: bool = False) -> Mask:
    """Which detections overlap a true box of their class, or coincide with one of any."""
    found = np.zeros(len(detections), bool)
    for start in range(0, len(detections), _DETECTIONS_AT_ONCE):
        row, true = truth.beside(detections.photo[start : start + _DETECTIONS_AT_ONCE])
        row += start
        if not any_class:
            alike = np.flatnonzero(detections.label[row] == truth.label[true])
            row, true = row[alike], true[alike]
        overlap = iou(detections.xywh.take(row, axis=0), truth.xywh.take(true, axis=0))
        found[row[overlap >= (COINCIDE_IOU if any_class else SAME_OBJECT_IOU)]] = True
    return found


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
