import json
from collections import Counter

import numpy as np
from PIL import Image

from data.draw import draw
from tests.conftest import ROOT

DEMO = ROOT / "data" / "demo"
TRUTH = DEMO.with_name("demo-truth.json")


def test_the_demo_is_under_4_mb():
    assert sum(file.stat().st_size for file in [TRUTH, *DEMO.rglob("*.*")]) < 4_000_000


def test_only_the_compass_has_eight_owners_who_each_show_it_twice():
    truth = json.loads(TRUTH.read_bytes())
    owner = {image["id"]: image["file_name"].partition("/")[0] for image in truth["images"]}
    totems = []
    for category in truth["categories"]:
        photos = {b["image_id"] for b in truth["annotations"] if b["category_id"] == category["id"]}
        shown = Counter(owner[photo] for photo in photos)
        if len(shown) == 8 and min(shown.values()) > 1:
            totems.append(category["name"])
    assert totems == ["compass"]


def test_the_seed_draws_the_same_files_again(tmp_path):
    """One owner and the references stand for the rest, which take a minute."""
    boxes = json.loads(json.dumps(draw(tmp_path, ["Person1"])["annotations"]))
    assert boxes == json.loads(TRUTH.read_bytes())["annotations"][: len(boxes)]
    kept = [*DEMO.glob("Person1/*"), *DEMO.glob("TrainingImages/*/*")]
    assert {tmp_path / file.relative_to(DEMO) for file in kept} == set(tmp_path.rglob("*.*"))
    for file in kept:
        again = tmp_path / file.relative_to(DEMO)
        if file.suffix == ".jpg":  # JPEG encoders differ in the last bit
            with Image.open(file) as old, Image.open(again) as new:
                assert np.abs(np.asarray(old, int) - np.asarray(new)).mean() < 1
        else:
            assert again.read_text("utf-8") == file.read_text("utf-8")
