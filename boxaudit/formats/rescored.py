"""A run's own files with new scores in them. All else in the files stays as it was."""

from pathlib import Path

import numpy as np
import pandas as pd

from boxaudit import limits
from boxaudit.boxes import Floats
from boxaudit.dataset import Dataset
from boxaudit.errors import InputError
from boxaudit.formats import box_table, coco, cvat, text, vast, voc, yolo
from boxaudit.formats.files import Files
from boxaudit.formats.staging import put, require_room, staged

_REWRITERS = {
    coco.FORMAT: coco.rescored,
    coco.RESULTS: coco.rescored,
    cvat.FORMAT: cvat.rescored,
    voc.FORMAT: voc.rescored,
    box_table.FORMAT: box_table.rescored,
    vast.FORMAT: box_table.rescored,
}
_PER_PHOTO = (text.FORMAT, yolo.FORMAT, voc.FORMAT, vast.FORMAT)
_TABLE = "predictions.csv"


def check(dataset: Dataset, folder: Path, *, overwrite: bool) -> None:
    """Refuse a folder that `write` would, before the scores are worked out."""
    names = dataset.origin.files if dataset.origin else ()
    require_room(folder, dataset, filter(None, names or [_TABLE]), overwrite=overwrite)


def write(dataset: Dataset, scores: Floats, folder: Path, *, overwrite: bool = False) -> Path:
    """Copy the detections' files into `folder` with new scores, and return the copy's path."""
    if not dataset.runs:
        raise InputError(f"{dataset.name} has no predictions to score. Pass --predictions.")
    origin, detections, files = dataset.origin, dataset.detections, Files()
    scores = np.asarray(scores, float).round(8)
    with staged(folder, dataset, kind="predictions", overwrite=overwrite) as draft:
        if origin is None or not origin.files:
            table = detections.frame(dataset.images, dataset.labels).assign(score=scores)
            table.drop(columns="id").to_csv(draft / _TABLE, index=False, lineterminator="\n")
            return folder / _TABLE
        rows_of = pd.Series(origin.file).groupby(origin.file).indices
        for number, name in enumerate(origin.files):
            file, rows = origin.folder / name, rows_of.get(number, [])
            if not name or (not len(rows) and not files.is_file(file)):
                continue
            if files.watch(file) != dataset.provenance.stamps[str(file)]:
                raise InputError(f"{file} has changed since it was read. Open it again.")
            content = files.read(file, limits.ANNOTATION_FILE_BYTES)
            if len(rows) and origin.format in _REWRITERS:
                content = _REWRITERS[origin.format](file, content, origin.line[rows], scores[rows])
            elif len(rows):
                at = np.where(np.isnan(detections.score[rows]), 0, origin.score_at)
                content = text.rescored(file, content, origin.line[rows], scores[rows], at)
            put(draft, name).write_bytes(content)
    return folder if origin.format in _PER_PHOTO else folder / origin.files[0]
