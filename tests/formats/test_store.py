import os
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from boxaudit import formats
from boxaudit.cache import Cache
from tests.formats.writing import PHOTO, coco, lay, picture, results

HEADER = "x,y,Width,Height,Score,Label\n"
FILES = {
    "Ann/a.jpg": PHOTO,
    "Ann/a.csv": HEADER + "1,2,3,4,0.5,cat\n,,3,4,0.5,cat\n",
    "Ann/acaption.txt": "A cat",
    "Ann/Ann_text1.txt": "Hello",
    "Ann/b.jpg": PHOTO,
    "TrainingImages/cat/1.jpg": PHOTO,
    "truth.json": coco([(1, 1, [1, 2, 3, 4])], labels=["cat", "cat"]),
}


def remembered(folder, **options):
    source, cache = formats.Source.of(lay(folder / "data", FILES), **options), Cache(folder / "c")
    dataset = formats.read(source)
    formats.remember(dataset, cache)
    return dataset, source, cache


def assert_same(a, b):
    if isinstance(a, pd.DataFrame):
        pd.testing.assert_frame_equal(a, b)
    elif isinstance(a, np.ndarray):
        np.testing.assert_array_equal(a, b, strict=True)
    elif hasattr(a, "__dataclass_fields__"):
        for field in fields(a):
            assert_same(getattr(a, field.name), getattr(b, field.name))
    elif isinstance(a, dict):
        assert list(a) == list(b)
        for key in a:
            assert_same(a[key], b[key])
    else:
        assert a == b


def test_a_recalled_data_set_is_the_one_that_was_read(tmp_path):
    dataset, source, cache = remembered(tmp_path)
    recalled = formats.recall(source, cache)
    assert_same(recalled, dataset)
    assert isinstance(recalled.detections.xywh.base, np.memmap)
    assert formats.read(source).signature == dataset.signature


def keep_size_and_date(data):
    before = (data / "Ann/a.csv").stat()
    lay(data, {"Ann/a.csv": FILES["Ann/a.csv"].replace("1,2", "9,2")})
    os.utime(data / "Ann/a.csv", ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "change",
    [
        keep_size_and_date,
        lambda data: lay(data, {"Ann/b.csv": HEADER}),
        lambda data: lay(data, {"Bo/deep/c.jpg": PHOTO}),
        lambda data: lay(data, {"Ann/b.jpg": picture((9, 9))}),
        lambda data: lay(data, {"Ann/acaption.txt": "A dog"}),
        lambda data: lay(data, {"truth.json": coco()}),
        lambda data: (data / "TrainingImages/cat/1.jpg").unlink(),
    ],
)
def test_any_change_is_noticed(tmp_path, change):
    dataset, source, cache = remembered(tmp_path)
    change(source.data)
    assert formats.recall(source, cache) is None
    assert formats.read(source).signature != dataset.signature


def test_other_options_and_other_dataframes_are_not_recalled(tmp_path):
    frame = pd.DataFrame({"image": ["a"], "label": "cat", "bbox": [[1, 2, 3, 4]], "score": 0.5})
    options = {"predictions": frame, "box_format": "xywh"}
    _, source, cache = remembered(tmp_path, **options)
    for more, recalled in (
        ({"predictions": frame.copy()}, True),
        ({"predictions": frame.assign(bbox=[[1, 2, 3, 5]])}, False),
        ({"box_format": "xyxy"}, False),
    ):
        again = formats.recall(formats.Source.of(source.data, **options | more), cache)
        assert (again is not None) == recalled


def test_ids_survive_reordering_and_moving(tmp_path):
    found = results((1, 1, [1, 2, 3, 4], 0.5), (2, 2, [1, 2, 3, 4], 0.5))
    one, other = (
        formats.read(formats.Source.of(lay(tmp_path / name, {"t.json": coco(), "r.json": entries})))
        for name, entries in (("here", found), ("there", found[::-1]))
    )
    assert one.detections.id.tolist() == other.detections.id.tolist()[::-1]
