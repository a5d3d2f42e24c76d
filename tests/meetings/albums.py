"""Tiny data sets on disk, in the VAST layout."""

import csv
import json

from PIL import Image

MARKUP = "<img src=x data-injected>"
CLASSES = (
    f"{MARKUP}cup",
    "=SUM(1+1)",
    '"></script><a href="#injected" data-injected>it\'s</a>',
    "<b>%{x}{{7*7}}&amp;",
    "../../out",
)
OWNERS = (f"{MARKUP}Ann", "=Bob", "@Cy\"'")


def write_album(folder, labels=("cup", "pen"), owners=("Ann", "Bob"), stem="photo", caption=""):
    """Three photos an owner, a box of each class in each, and a damaged row. Returns their truth.

    The truth agrees with two detections in three, and gives the third the next class.
    """
    images, annotations = [], []
    for place, owner in enumerate(owners):
        (folder / owner).mkdir(parents=True)
        for number in range(3):
            name, shift = f"{owner}/{stem}_{number}", 3 * place + number
            Image.effect_mandelbrot((120, 90), (-2, -1, 1, 1), 9 + shift).convert("RGB").save(
                folder / f"{name}.jpg"
            )
            images.append({"id": shift, "file_name": f"{name}.jpg", "width": 120, "height": 90})
            with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                rows = csv.writer(file)
                rows.writerow(["x", "y", "Width", "Height", "Score", "Label"])
                for at, label in enumerate(labels):
                    box = [22 * at, 4 + shift, 12 + at, 20 + 3 * shift]
                    rows.writerow([*box, round(0.9 - 0.05 * shift - 0.02 * at, 2), label])
                    true = (at + (number == 2)) % len(labels)
                    ids = {"id": len(annotations) + 1, "image_id": shift, "category_id": true + 1}
                    annotations.append(ids | {"bbox": box, "area": box[2] * box[3], "iscrowd": 0})
                if not shift:
                    rows.writerow([caption or "damaged", 1, 1, 1, 0.5, labels[0]])
            if caption:
                (folder / f"{name}caption.txt").write_text(caption, encoding="utf-8")
    categories = [{"id": at + 1, "name": label} for at, label in enumerate(labels)]
    return {"images": images, "annotations": annotations, "categories": categories}


def write_marked_up_album(parent):
    """Every name is markup or a formula. Returns the keywords of `boxaudit.open`."""
    folder, truth = parent / f"{MARKUP}album", parent / "truth.json"
    caption = f"=1+1 {MARKUP} my mug, {CLASSES[0]} and SUM"
    truth.write_text(json.dumps(write_album(folder, CLASSES, OWNERS, f"={MARKUP}", caption)))
    return {"data": folder, "truth": truth}


def review_with_markup(audit):
    """Names, notes, outcomes, a class, a synonym and a concept that are markup or formulas."""
    from boxaudit.learning.teaching import concepts
    from boxaudit.people import synonyms

    ann, bob = audit.by(f"{MARKUP}Ann"), audit.by("=Bob")
    ids, images = audit.detections["id"].tolist(), audit.images["image"].tolist()
    ann.flag(f"={MARKUP}box", id=ids[0])
    bob.flag(f"-{MARKUP}photo", image=images[1])
    bob.flag(f"+{MARKUP}view", view=f"metrics?label={CLASSES[0]}")
    ann.confirm(ids[:3])
    bob.reject(ids[2:6])
    ann.add(images[0], f"@{MARKUP}new", (5, 50, 20, 20))
    bob.resolve(audit.agenda["key"][1], f"={MARKUP}outcome")
    ann.decide(lambda state: synonyms.add(state, CLASSES[1], f"{MARKUP} mug"))
    taught = concepts.Concept("photos", {images[0]: 1, images[-1]: -1})
    ann.decide(lambda state: concepts.save(state, f"={MARKUP}concept", taught))
