"""Damage sample files at random. Reading must give data or a one-line InputError.

python -m tests.formats.fuzzing SECONDS [SEED]
"""

import json
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from boxaudit import exporting, formats
from boxaudit.cache import Cache
from boxaudit.errors import InputError
from boxaudit.formats import rescored
from boxaudit.review.state import State
from tests.formats.writing import coco, lay, picture, results, voc

BOX = [10, 20, 30, 40]
PHOTO = picture((40, 30))
TABLE = pd.DataFrame(
    {"image": ["a.jpg", "b"], "label": ["cat", "dog"], "score": 0.5, "x": 5, "y": 6, "w": 7, "h": 8}
)
SAMPLES = [
    {
        "truth.json": json.dumps(coco([(1, 1, BOX), (2, 2, BOX)])),
        "found.json": json.dumps(results((1, 1, BOX, 0.5), (2, 2, BOX, 0.25))),
    },
    {
        "data.yaml": "names:\n  0: cat\n  1: dog\nval: images\ntrain: [list.txt]\n",
        "list.txt": "./images/a.jpg\n",
        "labels/a.txt": "0 0.5 0.5 0.2 0.2\n1 0.1 0.1 0.3 0.1 0.2 0.4\n",
        "runs/detect/predict/labels/b.txt": "1 0.5 0.5 0.2 0.2 0.9\n0 0.5 0.5 0.1 0.2 0.8\n",
    },
    {"classes.txt": "cat\nbig dog\n", "a.txt": "big dog 0.5 1 2 30 40\ncat 0.5 1 2 30 40\n"},
    {
        "a.xml": voc(("cat", (1, 2, 30, 40)), ("dog", (1, 2, 3, 4)), filename="a.jpg"),
        "b.xml": voc(),
    },
    {
        "task.xml": '<annotations><image name="a.jpg" width="40" height="30"><box label="cat"'
        ' xtl="1" ytl="2" xbr="9" ybr="9"/><polygon label="dog" points="1,2;9,3;5,9"/></image>'
        "</annotations>",
        "found.csv": TABLE.to_csv(index=False),
    },
    {
        "found.parquet": TABLE.to_parquet(),
        "truth.tsv": TABLE.drop(columns="score").to_csv(sep="\t"),
    },
    {
        "images/a.csv": '"x","y","Width","Height","Score","Label"\r\n"1","2",3,4,0.5,"cat"\r\n',
        "images/b.csv": "x;y;Width;Height;Score;Label\n1,5;2;3;4;0,5;dog\n",
        "images/acaption.txt": "A cat",
        "images/b.jpg": PHOTO,
    },
]
WORDS = [
    *b'NaN -Infinity inf 1e999 1e-999 -1 0 0.5 null true [] {} "" [[1]] "a"'.split(),
    *(b'"\\ud800"', b'"\\u0000"'),
    *b'" , ; | < > & * : / .. \\ \xff \x00 \xef\xbb\xbf \xc2\xb2 \xd9\xa3 % - 1,5 a.jpg'.split(),
    *(b"", b" ", b"\n", b"\r", b"\t", b"9" * 30, b"9" * 5000, b"x" * 300),
]


def damaged(content, rng):
    parts = re.findall(rb'"[\w.]*"|[\w.]+|.', content, re.DOTALL)
    words = [at for at, part in enumerate(parts) if re.search(rb"\w", part)]
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, way = rng.choice(words if rng.random() < 0.7 else range(len(parts))), rng.random()
        if way < 0.7:
            parts[at] = rng.choice(WORDS if way < 0.55 else parts)
        elif way < 0.85:
            parts[at] += rng.choice(WORDS)
        else:
            end = rng.choice([len(parts), min(at + rng.randrange(12), len(parts))])
            parts[at:end] = [b""] * (end - at)
    return b"".join(parts)


def try_seed(seed, folder):
    """Read, cache, rescore and export one damaged sample. Whether it gave data."""
    rng = random.Random(seed)
    files = dict(SAMPLES[seed % len(SAMPLES)])
    name = rng.choice(list(files))
    files[name] = damaged(
        files[name] if isinstance(files[name], bytes) else files[name].encode(), rng
    )
    photos = {"images/a.jpg": PHOTO, "images/b.jpg": PHOTO} if rng.random() < 0.8 else {}
    data = lay(folder / "data", photos | files)
    source = formats.Source.of(
        data / name if rng.random() < 0.3 else data, box_format="xywh" if "a.txt" in files else None
    )
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            dataset = formats.read(source)
            formats.remember(dataset, Cache(folder / "cache"))
            assert formats.recall(source, Cache(folder / "cache")).labels == dataset.labels
            assert len(set(dataset.labels)) == len(dataset.labels)
            assert len(set(dataset.images)) == len(dataset.images)
            for boxes in filter(None, [dataset.truth, *dataset.runs.values()]):
                assert np.isfinite(boxes.xywh).all() and (boxes.xywh[:, 2:] >= 0).all()
                assert min(boxes.photo.min(), boxes.label.min()) >= 0
                boxes.frame(dataset.images, dataset.labels)
            plan = exporting.plan(State.unreviewed(dataset), unreviewed=True)
            exporting.write(plan, rng.choice(list(exporting.FORMATS)), folder / "out", photos=True)
            if dataset.runs:
                rescored.write(dataset, np.zeros(len(dataset.detections)), folder / "new")
    except InputError as error:
        assert "\n" not in str(error), error
        return False
    return True


if __name__ == "__main__":
    end, first = time.monotonic() + float(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    seed, seen = first, set()
    while time.monotonic() < end:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                try_seed(seed, Path(scratch))
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                place = [f for f in frames if "site-packages" not in f.filename][-1]
                if (place.filename, place.lineno) not in seen:
                    seen.add((place.filename, place.lineno))
                    print(
                        f"seed {seed}: {place.filename}:{place.lineno}: {error!r:.200}", flush=True
                    )
        seed += 1
    print(f"{seed - first:,} cases, {len(seen)} faults")
    sys.exit(bool(seen))
