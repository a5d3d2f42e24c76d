"""Draw the demo: `python -m data.draw` writes `data/demo/` and `data/demo-truth.json` afresh."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from data import cast, writing
from data.detector import Detection, detect
from data.objects import OBJECTS
from data.scenes import reference, scene
from data.tables import TABLES

SEED = 2020
_REFERENCES_EACH = 2
_FREE_TEXTS = {"Person3": 2, "Person8": 1, "Person14": 2, "Person19": 1, "Person22": 2}
_DAMAGED = ("Person2_4", "Person9_7", "Person13_2", "Person17_5", "Person21_9")


def draw(folder: Path, owners: Sequence[str] = cast.OWNERS) -> dict[str, Any]:
    """Write the data folder, and return its truth as COCO.

    Each photo has a seed of its own for the picture, and another for what is said of it, so a
    change to the detector or the captions leaves the pictures as they are.
    """
    labels = list(OBJECTS)
    albums = cast.albums(np.random.default_rng(SEED))
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for owner in owners:
        person = cast.OWNERS.index(owner)
        for number, objects in enumerate(albums[owner], 1):
            camera, detector, writer = np.random.default_rng([SEED, person, number]).spawn(3)
            at_home = camera.random() < 0.4
            table = TABLES[person % len(TABLES) if at_home else camera.integers(len(TABLES))]
            shot = scene(camera, table, objects)
            name = f"{owner}/{owner}_{number}"
            _save(shot.photo, folder / f"{name}.jpg", quality=68)
            _write(folder / f"{name}.csv", _table(detect(detector, shot), name))
            _write(folder / f"{name}caption.txt", writing.caption(writer, objects))
            width, height = shot.photo.size
            id = len(images) + 1
            images.append({"id": id, "file_name": f"{name}.jpg", "width": width, "height": height})
            annotations += [
                {
                    "image_id": id,
                    "category_id": labels.index(thing.name) + 1,
                    "bbox": thing.box,
                    "area": thing.box[2] * thing.box[3],
                    "iscrowd": 0,
                }
                for thing in shot.things
                if thing.name in OBJECTS
            ]
        belongings = sorted({name for objects in albums[owner] for name in objects})
        for number in range(1, _FREE_TEXTS.get(owner, 0) + 1):
            text = writing.free_text(np.random.default_rng([SEED, person, 0, number]), belongings)
            _write(folder / owner / f"{owner}_text{number}.txt", text)
    for label in labels:
        for view in range(_REFERENCES_EACH):
            file = folder / "TrainingImages" / label / f"{label}_{view + 1}.jpg"
            _save(reference(label, view), file, quality=80)
    return {
        "info": {"description": "Boxaudit's synthetic demo"},
        "images": images,
        "annotations": [{"id": id, **box} for id, box in enumerate(annotations, 1)],
        "categories": [{"id": id, "name": label} for id, label in enumerate(labels, 1)],
    }


def _table(detections: Sequence[Detection], name: str) -> str:
    rows = [[*(f"{n:.1f}" for n in one.box), f"{one.score:.5f}", one.label] for one in detections]
    if name.endswith(_DAMAGED):
        rows.append(["", "", "84.0", "61.5", "0.31250", "pencil"])
    return "\n".join(["x,y,Width,Height,Score,Label", *map(",".join, rows)])


def _save(photo: Image.Image, file: Path, quality: int) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    photo.save(file, quality=quality, optimize=True, progressive=True)


def _write(file: Path, text: str) -> None:
    if text:
        file.write_text(text + "\n", encoding="utf-8", newline="\n")


def main() -> None:
    folder = Path(__file__).parent / "demo"
    if folder.exists():
        shutil.rmtree(folder)
    truth = draw(folder)
    _write(folder.with_name("demo-truth.json"), json.dumps(truth, separators=(",", ":")))
    print(f"Drew {len(truth['images'])} photos in {folder}.")


if __name__ == "__main__":
    main()
