"""Small data sets of coloured shapes on noise, with photo files."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from tests.builders import make_dataset

COLOURS = {"red": (220, 30, 30), "blue": (30, 60, 220), "green": (30, 190, 60)}


def paint(file, things=(), *, seed=0, size=(100, 100)):
    """`things` are pairs of a colour's name and a box."""
    noise = np.random.default_rng(seed).integers(90, 150, size[::-1], np.uint8)
    photo = Image.fromarray(noise).convert("RGB")
    for name, (x, y, width, height) in things:
        ImageDraw.Draw(photo).rectangle([x, y, x + width - 1, y + height - 1], COLOURS[name])
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    photo.save(file)
    return str(file)


def painted(folder, scenes, detections=(), *, references=(), **more):
    """From the things in each photo, by its name. Files that exist are left as they are."""
    examples = [
        (name, paint(folder / f"references/{name}.png", [(name, (30, 30, 40, 40))]))
        for name in references
    ]
    more["references"] = pd.DataFrame(examples, columns=["label", "file"], dtype="str")
    dataset = make_dataset(detections, images=scenes, labels=COLOURS, **more)
    for seed, (image, things) in enumerate(scenes.items()):
        if not (folder / image).exists():
            paint(folder / image, things, seed=seed)
    dataset.photos["file"] = [str(folder / image) for image in dataset.images]
    return dataset


def scattered(n, owners=4):
    """One thing a photo, of each colour in turn."""
    corners = np.random.default_rng(0).integers(5, 65, (n, 2)).tolist()
    return {
        f"owner{i % owners}/{i}.png": [(list(COLOURS)[i % 3], (x, y, 30, 24))]
        for i, (x, y) in enumerate(corners)
    }


def all_vectors(features):
    """Everything that an index answers, side by side."""
    dataset = features.dataset
    photos, detections = np.arange(len(dataset.photos)), np.arange(len(dataset.detections))
    parts = [features.patches.vectors(photos)]
    for kind in features.kinds:
        parts += [features.photos(kind, photos), features.detections(kind, detections)]
        parts.append(features.references(kind))
    return np.concatenate([part.ravel() for part in parts])
