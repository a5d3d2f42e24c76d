"""The VAST layout and COCO files as a `Dataset`."""

import csv
import re
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd

from boxaudit import photos
from boxaudit.boxes import Boxes
from boxaudit.dataset import PHOTO_COLUMNS, PROBLEM_COLUMNS, Dataset
from boxaudit.errors import InputError
from boxaudit.formats.source import Source
from boxaudit.ids import content_ids
from boxaudit.progress import Progress, silent


def read(source: Source, progress: Progress = silent) -> Dataset:
    folder = source.data if source.data.is_dir() else None
    root = source.images or folder or source.data.parent
    truth_file = source.truth or (None if folder else source.data)
    coco = orjson.loads(truth_file.read_bytes()) if truth_file else None
    references, texts, problems, rows, table = [], [], [], [], []
    labels = [c["name"] for c in coco["categories"]] if coco else []
    if folder:
        for file in sorted(folder.rglob("*"), key=_natural):
            name = file.relative_to(folder).as_posix()
            owner = name.split("/")[0] if "/" in name else ""
            if re.search(r"_text\d+\.txt$", name):
                texts.append((owner, name, file.read_text().strip()))
            elif file.suffix.lower() not in photos.SUFFIXES:
                continue
            elif owner == "TrainingImages":
                references.append((file.parent.name, str(file)))
            else:
                caption = file.with_name(f"{file.stem}caption.txt")
                words = caption.read_text().strip() if caption.exists() else ""
                if (beside := file.with_suffix(".csv")).exists():
                    lines = list(csv.reader(beside.read_text().splitlines()))
                    for line, cells in enumerate(lines[1:], 2):
                        try:
                            rows.append((len(table), cells[5], *map(float, cells[:5])))
                        except ValueError:
                            where = beside.relative_to(folder).as_posix()
                            problems.append((where, line, "Skipped: x or y is not a number"))
                table.append((name, owner, *photos.upright_size(file), str(file), words))
    elif coco:
        for image in coco["images"]:
            name = image["file_name"]
            lies = str(root / name) if (root / name).exists() else ""
            owner = name.split("/")[0] if "/" in name else ""
            table.append((name, owner, image["width"], image["height"], lies, ""))
    if not table:
        raise InputError(f"There are no photos in {source.data}.")
    images = [row[0] for row in table]
    labels += sorted(({r[1] for r in rows} | {r[0] for r in references}) - set(labels))

    def boxes(role: Any, photo: Any, label: Any, xywh: Any, **more: Any) -> Boxes:
        b = Boxes.build(np.zeros(len(photo)), photo, label, xywh, **more)
        b.id[:] = content_ids(role, images, labels, b.photo, b.label, b.xywh, b.score)
        return b

    runs, truth = {}, None
    if coco:
        at = {name: row for row, name in enumerate(images)}
        photo_of = {i["id"]: at[i["file_name"]] for i in coco["images"]}
        label_of = {c["id"]: row for row, c in enumerate(coco["categories"])}

        def columns(items: list[dict[str, Any]]) -> tuple[Any, Any, Any]:
            return (
                [photo_of[a["image_id"]] for a in items],
                [label_of[a["category_id"]] for a in items],
                [a["bbox"] for a in items],
            )

        true = coco["annotations"]
        truth = boxes(
            "truth",
            *columns(true),
            area=[a.get("area", a["bbox"][2] * a["bbox"][3]) for a in true],
            crowd=[a.get("iscrowd", 0) for a in true],
        )
        for file in source.predictions:
            found = orjson.loads(file.read_bytes())
            runs[file.stem] = boxes("detection", *columns(found), score=[a["score"] for a in found])
    if rows and not runs:
        runs["detections"] = boxes(
            "detection",
            [r[0] for r in rows],
            [labels.index(r[1]) for r in rows],
            [r[2:6] for r in rows],
            score=[r[6] for r in rows],
        )
    digest = blake2b(repr((source, table, labels)).encode(), digest_size=16)
    for part in (*runs.values(), *([truth] if truth else [])):
        digest.update(part.id.tobytes())
    return Dataset(
        name=source.data.stem,
        root=root,
        photos=pd.DataFrame(table, columns=PHOTO_COLUMNS),
        labels=tuple(labels),
        runs=runs,
        truth=truth,
        references=pd.DataFrame(references, columns=["label", "file"], dtype="str"),
        texts=pd.DataFrame(texts, columns=["owner", "file", "text"], dtype="str"),
        problems=pd.DataFrame(problems, columns=PROBLEM_COLUMNS),
        signature=digest.hexdigest(),
    )


def _natural(file: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(file))
