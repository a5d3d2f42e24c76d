import numpy as np
import pytest

import boxaudit
from boxaudit.errors import InputError
from tests.formats.writing import detections, read, truth

VOC_CLASSES = [
    "aeroplane",
    "bicycle",
    "bird",
    "boat",
    "bottle",
    "bus",
    "car",
    "cat",
    "chair",
    "cow",
    "diningtable",
    "dog",
    "horse",
    "motorbike",
    "person",
    "pottedplant",
    "sheep",
    "sofa",
    "train",
    "tvmonitor",
]


@pytest.mark.parametrize(
    ("data", "options", "counts", "ap"),
    [
        ("vast-mc2", {"truth": "vast-mc2-truth.json"}, (907, 1358, 4417), 0.014878),
        ("ppe-yolo", {}, (425, 1794, 6620), 0.607957),
        ("ppe-yolo/data.yaml", {"predictions": "ppe-yolo/runs"}, (425, 1794, 6620), 0.607957),
        (
            "voc100",
            {"truth": "voc100/gts/coco_format_v2", "predictions": "voc100/dets/coco_format"},
            (100, 273, 452),
            0.346958,
        ),
        ("retail-coco", {}, (75, 166, 186), 0.908922),
        ("coco-100", {}, (100, 839, 734), 0.504581),
    ],
)
def test_each_set_opens_as_it_lies(real_data, data, options, counts, ap):
    audit = boxaudit.open(real_data / data, **{k: real_data / v for k, v in options.items()})
    assert (len(audit.images), len(audit.truth), len(audit.detections)) == counts
    assert audit.metrics().ap == pytest.approx(ap, abs=1e-6)


def test_vast(real_data):
    dataset = read(real_data / "vast-mc2")
    assert (len(dataset.problems), dataset.problems["file"].nunique()) == (74, 13)
    assert (len(dataset.owners), len(dataset.labels), len(dataset.references)) == (40, 43, 43)
    assert ((dataset.photos["caption"] != "").sum(), len(dataset.texts)) == (171, 22)


def assert_close(found, expected, pixels):
    found, expected = (
        sorted(r, key=lambda x: (x[:2], np.round(x[2:], 1).tolist())) for r in (found, expected)
    )
    assert [row[:2] for row in found] == [row[:2] for row in expected]
    np.testing.assert_allclose([r[2:] for r in found], [r[2:] for r in expected], atol=pixels)


@pytest.mark.parametrize(
    ("format", "pixels"),
    [
        ("coco_format_v2", 0),
        ("cvat_format", 0),
        ("openimages_format", 0.01),
        ("yolo_format", 0.01),
        ("pascalvoc_format", 1),
    ],
)
def test_the_truths_of_voc100_agree(real_data, format, pixels):
    data = real_data / "voc100"
    found, expected = (
        truth(read(data, truth=data / "gts" / f)) for f in (format, "coco_format_v1")
    )
    assert_close(found, expected, pixels)


@pytest.mark.parametrize(
    ("folder", "box_format"), [("abs_xywh", "xywh"), ("abs_xyx2y2", "xyxy"), ("rel_xywh", "cxcywh")]
)
def test_the_text_detections_of_voc100(real_data, folder, box_format):
    data = real_data / "voc100"
    options = {"truth": data / "gts/coco_format_v1", "predictions": data / "dets" / folder}
    with pytest.raises(InputError, match="--box-format"):
        read(data, **options)
    with pytest.raises(InputError, match="--classes"):
        read(data, box_format=box_format, **options)
    found = detections(read(data, box_format=box_format, classes=VOC_CLASSES, **options))
    options["predictions"] = data / "dets/coco_format"
    assert_close(found, detections(read(data, **options)), 0.01)
