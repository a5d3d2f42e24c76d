"""FiftyOne's half of `benchmarks.peers`, run by the Python of FiftyOne's own environment.

python -m benchmarks.fiftyone_side FUNCTION [ARGUMENT ...] prints the function's result as JSON.
"""

import csv
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import fiftyone as fo
from fiftyone import ViewField
from fiftyone.utils.coco import add_coco_labels

_FOUND, _TRUE = "predictions", "ground_truth"


def serve_vast(folder: str, truth: str, port: str) -> None:
    """Import and evaluate, unless the database has it already, and serve until killed."""
    if fo.dataset_exists("vast"):
        dataset = fo.load_dataset("vast")
    else:
        dataset = _import_truth("vast", truth, folder)
        photos = zip(*dataset.values(["filepath", "metadata"]), strict=True)
        dataset.set_values(_FOUND, [_read_csv(Path(file), size) for file, size in photos])
        dataset.evaluate_detections(_FOUND, gt_field=_TRUE, eval_key="eval")
    session = fo.launch_app(dataset, address="127.0.0.1", port=int(port), remote=True)
    print("ready", flush=True)
    session.wait(-1)


def evaluate_and_export(truth: str, results: str, images: str, out: str) -> dict[str, float]:
    start = time.perf_counter()
    dataset = _import_coco("evaluated", truth, results, images)
    found = dataset.evaluate_detections(_FOUND, gt_field=_TRUE, eval_key="eval", compute_mAP=True)
    ap, evaluated = found.mAP(), time.perf_counter()
    dataset.export(
        dataset_type=fo.types.COCODetectionDataset,
        labels_path=f"{out}/annotations.json",
        label_field=_FOUND,
        extra_attrs=False,
    )
    return {"evaluate": evaluated - start, "ap": ap, "export": time.perf_counter() - evaluated}


def false_positives(truth: str, results: str, images: str, label: str) -> dict[str, object]:
    """The 60 surest of a class. Only that class is evaluated, as all would take most of an hour."""
    of_class = ViewField("label") == label
    if not fo.dataset_exists(label):
        draft = _import_coco("draft", truth, results, images)
        view = draft.filter_labels(_FOUND, of_class).filter_labels(_TRUE, of_class, False)
        view.evaluate_detections(_FOUND, gt_field=_TRUE, eval_key="eval")
        draft.create_index(f"{_FOUND}.detections.label")
        draft.name = label
    dataset = fo.load_dataset(label)

    def query() -> list[float]:
        false = dataset.filter_labels(_FOUND, of_class & (ViewField("eval") == "fp"))
        paths = [f"{_FOUND}.detections.{name}" for name in ("confidence", "id")]
        rows = zip(*false.values(paths, unwind=True), strict=True)
        return [score for score, _ in sorted(rows, reverse=True)[:60]]

    return {"scores": query(), "seconds": sorted(_seconds(query) for _ in range(5))[2]}


def version() -> str:
    return fo.__version__


def _import_truth(name: str, truth: str, images: str) -> fo.Dataset:
    return fo.Dataset.from_dir(
        dataset_type=fo.types.COCODetectionDataset,
        data_path=images,
        labels_path=truth,
        label_types="detections",
        label_field=_TRUE,
        name=name,
        persistent=True,
        overwrite=True,
    )


def _import_coco(name: str, truth: str, results: str, images: str) -> fo.Dataset:
    dataset = _import_truth(name, truth, images)
    add_coco_labels(dataset, _FOUND, results, dataset.info["categories"])
    return dataset


def _read_csv(photo: Path, size: fo.ImageMetadata) -> fo.Detections:
    found = []
    with photo.with_suffix(".csv").open() as stream:
        for row in csv.DictReader(stream):
            try:
                x, y, width, height = (float(row[key]) for key in ("x", "y", "Width", "Height"))
            except ValueError:
                continue
            box = [x / size.width, y / size.height, width / size.width, height / size.height]
            score = float(row["Score"])
            found.append(fo.Detection(label=row["Label"], bounding_box=box, confidence=score))
    return fo.Detections(detections=found)


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
