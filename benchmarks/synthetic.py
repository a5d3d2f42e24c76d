"""A seeded COCO data set and a simulated detector's results, of any size.

python -m benchmarks.synthetic FOLDER [PHOTOS]
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image, ImageChops, ImageDraw

from boxaudit.boxes import XYWH, Boxes, Floats, clip, iou
from boxaudit.dataset import Dataset

SIZE = np.array([640, 480])
_PICTURES = 48
_ROWS_PER_WRITE = 200_000


@dataclass(frozen=True)
class Files:
    """Open with `boxaudit.open(files.truth, predictions=files.results, images=files.images)`."""

    truth: Path
    results: Path
    images: Path | None


class _Result(msgspec.Struct, gc=False):
    image_id: int
    category_id: int
    bbox: list[float]
    score: float


def write_coco(
    folder: Path,
    photos: int = 5_000,
    *,
    classes: int = 80,
    detections: int = 100,
    pictures: bool = False,
    owners: int = 0,
    seed: int = 0,
) -> Files:
    """Write about 7 true boxes and exactly `detections` detections a photo.

    With `pictures`, each photo is a link to one of a few dozen JPEGs, unrelated to its boxes.
    With `owners`, photos lie in that many sub-folders.
    """
    rng = np.random.default_rng(seed)
    truth = _objects(rng, photos, classes)
    found = _detect(rng, truth, photos, classes, detections)
    names = [
        f"{f'owner{row * owners // photos:03d}/' if owners else ''}{row + 1:06d}.jpg"
        for row in range(photos)
    ]
    folder.mkdir(parents=True, exist_ok=True)
    images = folder / "images" if pictures else None
    files = Files(folder / "truth.json", folder / "results.json", images)
    _write_truth(files.truth, truth, names, classes)
    _write_results(files.results, found)
    if images:
        _write_pictures(rng, images, names)
    return files


def write_enlarged(folder: Path, dataset: Dataset, times: int) -> None:
    """A data set in the VAST layout, with photos and boxes that many times as wide and high."""
    table = dataset.detections.frame(dataset.images, dataset.labels)
    table[XYWH] *= times
    names = {"width": "Width", "height": "Height", "score": "Score", "label": "Label"}
    rows = table.set_index("image")[["x", "y", *names]].rename(columns=names)
    firsts: dict[tuple[int, int], Path] = {}
    for photo in dataset.photos.itertuples():
        file, size = folder / photo.image, (photo.width * times, photo.height * times)
        file.parent.mkdir(parents=True, exist_ok=True)
        rows[rows.index == photo.image].to_csv(file.with_suffix(".csv"), index=False)
        file.unlink(missing_ok=True)
        if (first := firsts.setdefault(size, file)) != file:
            file.hardlink_to(first)
            continue
        # Without a camera's grain, the file would be a fraction of the size and quick to decode.
        smooth, grain = Image.open(photo.file).convert("RGB"), Image.effect_noise(size, 4)
        picture = ImageChops.add(smooth.resize(size), grain.convert("RGB"), offset=-128)
        picture.save(file, quality=90)


def _objects(rng: np.random.Generator, photos: int, classes: int) -> Boxes:
    """As in COCO, a few photos are crowded, a few classes are common, and classes go together."""
    photo = np.repeat(np.arange(photos), rng.negative_binomial(1.5, 1.5 / 8.7, photos))
    n, common = len(photo), 1 / np.arange(1, classes + 1)
    themes = rng.choice(classes, (photos, 4), p=common / common.sum())
    label = themes[photo, rng.integers(4, size=n)]
    xywh = _anywhere(rng, n).round(2)
    area = (xywh[:, 2] * xywh[:, 3] * rng.uniform(0.5, 0.9, n)).round(2)
    return Boxes.build(np.arange(n) + 1, photo, label, xywh, area=area, crowd=rng.random(n) < 0.01)


def _anywhere(rng: np.random.Generator, n: int) -> Floats:
    sides = (rng.lognormal(4, 0.9, (n, 1)) * rng.lognormal(0, 0.3, (n, 2))).clip(4, SIZE)
    return np.hstack([rng.random((n, 2)) * (SIZE - sides), sides])


def _detect(rng: np.random.Generator, truth: Boxes, photos: int, classes: int, each: int) -> Boxes:
    """Most objects get one good box; loose, doubled, mislabelled and stray boxes fill the rest."""
    seen = np.flatnonzero(rng.random(len(truth)) < 0.9)
    source = np.concatenate([seen, np.repeat(seen, rng.poisson(each / 18, len(seen)))])
    n, first = len(source), np.arange(len(source)) < len(seen)
    true = truth.xywh[source]
    noise = rng.normal(size=(n, 4)) * np.where(first, 0.08, 0.3)[:, None]
    near = np.hstack([true[:, :2] + noise[:, :2] * true[:, 2:], true[:, 2:] * np.exp(noise[:, 2:])])
    swapped = rng.random(n) < np.where(first, 0.08, 0.4)
    label = (truth.label[source] + swapped * rng.integers(1, 4, n)) % classes
    logit = 4 * iou(near, true) - np.where(first, 2, 4) - swapped + rng.normal(size=n)

    spare = (each - np.bincount(truth.photo[source], minlength=photos)).clip(min=0)
    strays = spare.sum()
    photo = np.concatenate([truth.photo[source], np.repeat(np.arange(photos), spare)])
    label = np.concatenate([label, (classes * rng.random(strays) ** 2).astype(int)])
    xywh = clip(np.vstack([near, _anywhere(rng, strays)]), SIZE).round(2)
    xywh[:, 2:] = xywh[:, 2:].clip(min=1)
    score = 1 / (1 + np.exp(-np.concatenate([logit, rng.normal(-3.2, 1, strays)])))

    order = np.argsort(photo - score)
    best = order[np.arange(len(order)) - np.searchsorted(photo[order], photo[order]) < each]
    return Boxes.build(best, photo[best], label[best], xywh[best], score=score[best].round(5))


def _write_truth(file: Path, truth: Boxes, names: list[str], classes: int) -> None:
    width, height = SIZE.tolist()
    keys = ("id", "image_id", "category_id", "bbox", "area", "iscrowd")
    columns = (truth.id, truth.photo + 1, truth.label + 1, truth.xywh, truth.area, truth.crowd * 1)
    document = {
        "info": {"description": "Synthetic"},
        "images": [
            {"id": row + 1, "file_name": name, "width": width, "height": height}
            for row, name in enumerate(names)
        ],
        "categories": [{"id": i + 1, "name": f"class{i + 1:02d}"} for i in range(classes)],
        "annotations": [
            dict(zip(keys, row, strict=True))
            for row in zip(*(column.tolist() for column in columns), strict=True)
        ],
    }
    file.write_bytes(msgspec.json.encode(document))


def _write_results(file: Path, found: Boxes) -> None:
    with file.open("wb") as stream:
        stream.write(b"[")
        for start in range(0, len(found), _ROWS_PER_WRITE):
            part = found[start : start + _ROWS_PER_WRITE]
            columns = (part.photo + 1, part.label + 1, part.xywh, part.score)
            rows = list(map(_Result, *(column.tolist() for column in columns)))
            stream.write(b"," * bool(start) + msgspec.json.encode(rows)[1:-1])
        stream.write(b"]")


def _write_pictures(rng: np.random.Generator, folder: Path, names: list[str]) -> None:
    for row, name in enumerate(names):
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        if row >= _PICTURES:
            file.hardlink_to(folder / names[row % _PICTURES])
            continue
        picture = Image.new("RGB", tuple(SIZE.tolist()), tuple(rng.integers(90, 200, 3).tolist()))
        pen = ImageDraw.Draw(picture)
        for x, y, width, height in _anywhere(rng, 60).tolist():
            pen.ellipse((x, y, x + width, y + height), tuple(rng.integers(256, size=3).tolist()))
        picture.save(file)


if __name__ == "__main__":
    print(write_coco(Path(sys.argv[1]), *map(int, sys.argv[2:3]), pictures=True, owners=40))
