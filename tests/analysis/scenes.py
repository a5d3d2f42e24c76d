"""Random scenes full of ties, crowds and empty classes, and what pycocotools makes of them."""

import contextlib
import io
from dataclasses import replace

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from boxaudit.analysis.kinds import ERROR_NAMES
from tests.builders import make_dataset

LABELS = ("cat", "dog", "owl", "unseen")


def tangled(seed, *, photos=4, detections=60, objects=25):
    """Boxes on a coarse grid, so that overlaps, areas and scores tie and land on thresholds."""
    rng = np.random.default_rng(seed)
    images = [f"{'ab'[i % 2]}/{i}.jpg" for i in range(photos)]

    def row(labels):
        box = [*rng.integers(-1, 2, 2) * 8, *rng.choice([16, 24, 32, 40, 80, 96, 112], 2)]
        return images[rng.integers(photos)], labels[rng.integers(len(labels))], box

    truth = [row(LABELS[:2] if seed % 3 else LABELS[:3]) for _ in range(rng.integers(objects))]
    found = [(*row(LABELS[:3]), rng.integers(1, 6) / 5) for _ in range(rng.integers(1, detections))]
    dataset = make_dataset(found, truth, images=images, labels=LABELS)
    area = dataset.truth.area * rng.choice([1, 1, 0.5], len(truth))
    return replace(
        dataset,
        truth=replace(dataset.truth, area=area, crowd=rng.random(len(truth)) < 0.15),
        photo_ids=tuple((rng.permutation(photos) * 7 + 1).tolist()),
        signature=f"seed {seed}" if seed % 2 else "",
    )


def plausible(seed, photos=40):
    """A fair detector's output, with every kind of error and no ties."""
    rng = np.random.default_rng(seed)
    images = [f"{'abc'[i % 3]}/{i}.jpg" for i in range(photos)]
    truth, found = [], []
    for image in images:
        for _ in range(rng.integers(6)):
            label, box = rng.choice(LABELS[:3]), np.r_[rng.uniform(0, 60, 2), rng.uniform(9, 40, 2)]
            truth.append((image, str(label), box))
            for _ in range(rng.integers(4)):
                named = label if rng.random() < 0.75 else rng.choice(LABELS[:3])
                found.append((image, str(named), box + rng.uniform(-6, 6, 4), rng.random()))
        found.append((image, "cat", rng.uniform(5, 60, 4), rng.random()))
    return make_dataset(found, truth, images=images, labels=LABELS[:3])


def pycocotools_result(dataset, truth=None, photos=None):
    """A finished COCOeval; `stats` has NaN in place of -1."""
    truth = dataset.truth if truth is None else truth
    ids = dataset.photo_ids or range(1, len(dataset.photos) + 1)

    def rows(boxes):
        return [
            {
                "id": row + 1,
                "image_id": ids[boxes.photo[row]],
                "category_id": int(boxes.label[row]),
                "bbox": boxes.xywh[row].tolist(),
                "area": boxes.area[row],
                "iscrowd": int(boxes.crowd[row]),
                "score": boxes.score[row],
            }
            for row in range(len(boxes))
        ]

    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO()
        coco.dataset = {
            "info": {},
            "images": [{"id": id} for id in ids],
            "categories": [{"id": i} for i in range(len(dataset.labels) + 1)],
            "annotations": rows(truth),
        }
        coco.createIndex()
        result = COCOeval(coco, coco.loadRes(rows(dataset.detections)), "bbox")
        if photos is not None:
            result.params.imgIds = [ids[row] for row in np.flatnonzero(photos)]
        result.evaluate()
        result.accumulate()
        result.summarize()
    result.stats = np.where(result.stats < 0, np.nan, result.stats)
    return result


def tidecv_result(dataset):
    """The count and the gain of each error, by our names."""
    import tidecv  # slow: it loads OpenCV, Matplotlib and seaborn

    boxes, run = dataset.truth, dataset.detections
    # Its own limit is 100 a photo, where COCO's is 100 of each class in a photo.
    truth, found = tidecv.Data("truth", max_dets=len(run)), tidecv.Data("found")
    for photo in range(len(dataset.photos)):
        truth.add_image(photo, str(photo))
    for label, name in enumerate(dataset.labels):
        truth.add_class(label, name)
    for row in range(len(boxes)):
        add = truth.add_ignore_region if boxes.crowd[row] else truth.add_ground_truth
        add(int(boxes.photo[row]), int(boxes.label[row]), boxes.xywh[row].tolist())
    for row in range(len(run)):
        box = run.xywh[row].tolist()
        found.add_detection(int(run.photo[row]), int(run.label[row]), run.score[row], box)
    result = tidecv.TIDE().evaluate(truth, found)
    names = dict(zip(("Cls", "Loc", "Both", "Dupe", "Bkg", "Miss"), ERROR_NAMES, strict=True))
    return (
        {names[error.short_name]: n for error, n in result.count_errors().items()},
        {names[error.short_name]: gain / 100 for error, gain in result.fix_main_errors().items()},
    )
