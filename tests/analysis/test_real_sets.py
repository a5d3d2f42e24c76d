"""The public data sets, opened as they lie."""

from dataclasses import astuple, replace

import numpy as np
import pytest

import boxaudit
from tests.analysis.scenes import pycocotools_result, tidecv_result
from tests.builders import audit_of

# Paths, then the photos, true boxes, detections, AP and AP50 that come with the sets.
SETS = {
    "vast-mc2": ({"truth": "../vast-mc2-truth.json"}, 907, 1358, 4417, 0.014878, 0.039471),
    "ppe-yolo": (
        {"predictions": "runs/detect/val/predictions.json"},
        *(425, 1794, 6620, 0.607957, 0.873827),
    ),
    "voc100": (
        {
            "truth": "gts/coco_format_v1/instances_default.json",
            "predictions": "dets/coco_format/coco_dets.json",
        },
        *(100, 273, 452, 0.346958, 0.610030),
    ),
    "retail-coco": (
        {"predictions": "output/coco_instances_results.json"},
        *(75, 166, 186, 0.908922, 0.983603),
    ),
    "coco-100": (
        {
            "truth": "instances_val2014_100.json",
            "predictions": "instances_val2014_fakebbox100_results.json",
        },
        *(100, 839, 734, 0.504581, 0.696973),
    ),
}


@pytest.fixture(scope="module", params=SETS)
def opened(request, real_data, tmp_path_factory):
    folder, (paths, *expected) = real_data / request.param, SETS[request.param]
    options = {option: folder / path for option, path in paths.items()}
    return boxaudit.open(folder, **options, workspace=tmp_path_factory.mktemp("real")), expected


def test_counts_and_ap_are_the_published_ones(opened):
    audit, expected = opened
    sizes = map(len, (audit.images, audit.truth, audit.detections))
    assert [*sizes, audit.metrics().ap, audit.metrics().ap50] == pytest.approx(expected, abs=5e-7)


def test_the_12_numbers_are_those_of_pycocotools(opened):
    audit, _ = opened
    expected = pycocotools_result(audit.dataset).stats
    np.testing.assert_allclose(astuple(audit.metrics()), expected, rtol=0, atol=1e-9)


def test_error_counts_and_gains_are_those_of_tidecv(opened, tmp_path):
    audit, _ = opened
    dataset, (counts, gains) = audit.dataset, tidecv_result(audit.dataset)
    assert audit.scorecard().errors().set_index("error")["count"].to_dict() == counts
    # tidecv's mean takes in classes that have no true box, and COCO's does not.
    if not (known := np.isin(dataset.detections.label, dataset.truth.label)).all():
        dataset = replace(dataset, runs={"known": dataset.detections[known]}, signature="")
        audit, (_, gains) = audit_of(dataset, tmp_path), tidecv_result(dataset)
    ours = audit.scorecard().errors().set_index("error")["gain"]
    assert ours.to_dict() == pytest.approx(gains, abs=1e-3)
