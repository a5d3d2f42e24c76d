"""Small data folders, written by hand, and what comes of reading them."""

import io
import json

from PIL import Image

from boxaudit import formats

SIZE = (200, 100)


def picture(size=SIZE, kind="JPEG", mode="RGB", **options):
    stream = io.BytesIO()
    Image.effect_noise(size, 30).convert(mode).save(stream, kind, **options)
    return stream.getvalue()


PHOTO = picture()


def lay(folder, files):
    """Write files from a mapping of name to bytes, text, or anything else as JSON."""
    for name, content in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(data, **options):
    return formats.read(formats.Source.of(data, **options))


def rows(dataset, boxes):
    """(image, label, x, y, width, height), then the score where there is one."""
    return [
        (image, label, *(round(n, 3) for n in box), *([round(score, 6)] if score == score else []))
        for _, image, label, score, *box in boxes.frame(dataset.images, dataset.labels).values
    ]


def truth(dataset):
    return rows(dataset, dataset.truth)


def detections(dataset):
    return rows(dataset, dataset.detections)


def reasons(dataset):
    return " | ".join(dataset.problems["reason"])


def said(dataset):
    return " ".join(dataset.understood)


def coco(boxes=(), images=("a.jpg", "b.jpg"), labels=("cat", "dog")):
    """A data set whose ids count from 1, with boxes of (image id, category id, bbox)."""
    return {
        "images": [
            {"id": id, "file_name": name, "width": SIZE[0], "height": SIZE[1]}
            for id, name in enumerate(images, 1)
        ],
        "categories": [{"id": id, "name": name} for id, name in enumerate(labels, 1)],
        "annotations": [
            {"id": id, "image_id": image, "category_id": label, "bbox": box}
            for id, (image, label, box) in enumerate(boxes, 1)
        ],
    }


def results(*found):
    return [dict(zip(("image_id", "category_id", "bbox", "score"), f, strict=True)) for f in found]


def voc(*objects, filename="", size=SIZE):
    """From (name, corners) or (name, corners, more tags)."""
    body = "".join(
        f"<object><name>{name}</name>{''.join(more)}<bndbox><xmin>{a}</xmin><ymin>{b}</ymin>"
        f"<xmax>{c}</xmax><ymax>{d}</ymax></bndbox></object>"
        for name, (a, b, c, d), *more in objects
    )
    sides = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return f"<annotation><filename>{filename}</filename>{sides}{body}</annotation>"
