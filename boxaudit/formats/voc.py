"""Pascal VOC: one XML file a photo.

Its corners count pixels from 1 and include both ends: `x = xmin - 1`, `width = xmax - xmin + 1`.
"""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pyarrow as pa

from boxaudit.boxes import Boxes, Floats, Ints
from boxaudit.errors import InputError
from boxaudit.formats import cells, markup, small_files
from boxaudit.formats.annotations import Annotations, Problem, declared_size
from boxaudit.formats.files import Files
from boxaudit.formats.names import file_name, folder_of, stem_of, tidy
from boxaudit.formats.selection import Selection, Written, class_list, flattened, paired_paths

FORMAT = "Pascal VOC"
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_NO_BOX = Element("bndbox")


def sniff(head: bytes) -> bool | None:
    """Whether a file has scores. None if it is not VOC."""
    if b"<annotation>" not in head and b"<annotation " not in head:
        return None
    return b"<score>" in head or b"<confidence>" in head


def read(folder: Path, names: Sequence[str], files: Files) -> Annotations:
    """A box's line is its number in the file. The file's own name tells its photo."""
    problems: list[Problem] = []
    kept, aliases, sizes, counts = [], [], [], []
    fields: dict[str, list[str | None]] = {
        tag: [] for tag in (*_CORNERS, "name", "score", "confidence", "difficult", "iscrowd")
    }
    for name, content in zip(
        names, small_files.contents(folder, names, files, problems), strict=True
    ):
        try:
            root = markup.parse(folder / name, content)
        except InputError as error:
            if len(names) == 1:
                raise
            problems.append(small_files.skipped(folder / name, error))
            continue
        objects = root.findall("object")
        corners = [next(iter(o.findall("bndbox")), _NO_BOX) for o in objects]
        for tag, texts in fields.items():
            texts += [
                element.findtext(tag) for element in (corners if tag in _CORNERS else objects)
            ]
        kept.append(name)
        counts.append(len(objects))
        aliases.append(folder_of(name) + file_name(tidy(root.findtext("filename", "").strip())))
        sizes.append(declared_size(root.findtext("size/width"), root.findtext("size/height")))
    if not kept:
        raise InputError(f"No XML file in {folder} can be read. {problems[0].reason}.")
    columns = {tag: markup.column(texts) for tag, texts in fields.items()}
    first, last = np.hsplit(np.column_stack([cells.numbers(columns[c]) for c in _CORNERS]), 2)
    near, far = np.minimum(first, last), np.maximum(first, last)
    # A box of one pixel has equal corners, and a smaller one has them less than 1 apart.
    backwards = last - first <= -1
    near, far = np.where(backwards, far, first - 1), np.where(backwards, near - 1, last)
    photo = np.repeat(np.arange(len(kept)), counts)
    label, labels = cells.coded(columns["name"])
    boxes = Boxes.build(
        np.arange(len(photo)) - np.searchsorted(photo, photo) + 1,
        photo,
        label,
        np.hstack([near, far - near]),
        score=np.fmax(markup.scores(fields["score"]), markup.scores(fields["confidence"])),
        crowd=cells.flags(columns["iscrowd"]),
        difficult=cells.flags(columns["difficult"]),
    )
    stems = small_files.stems(kept)
    return Annotations(
        folder, FORMAT, stems, labels, boxes, problems, sizes=sizes, aliases=aliases, files=kept
    ).checked()


def write(selection: Selection) -> Written:
    """A crowd is marked difficult, which is VOC's way to ignore a box."""
    boxes = selection.boxes
    near, sides = boxes.xywh[:, :2], boxes.xywh[:, 2:]
    corners = [
        cells.joined(f"      <{tag}>", cells.decimals(values, 6), f"</{tag}>\n")
        for tag, values in zip(_CORNERS, np.hstack([near + 1, near + sides]).T, strict=True)
    ]
    objects = cells.joined(
        "  <object>\n    <name>",
        pa.array(map(markup.escaped, selection.labels), pa.string()).take(boxes.label),
        "</name>\n    <pose>Unspecified</pose>\n    <truncated>0</truncated>\n    <difficult>",
        cells.decimals((boxes.difficult | boxes.crowd) * 1.0, 0),
        "</difficult>\n",
        pa.array(["", "    <iscrowd>1</iscrowd>\n"]).take(boxes.crowd * 1),
        "    <bndbox>\n",
        *corners,
        "    </bndbox>\n  </object>\n",
    )
    paths = paired_paths(flattened(selection.images))
    files: dict[str, str | bytes] = {
        "classes.txt": class_list(selection.labels),
        "ImageSets/Main/trainval.txt": "".join(f"{stem_of(path)}\n" for path in paths),
    }
    texts = cells.by_photo(objects, boxes.photo, len(paths))
    for path, (width, height), text in zip(paths, selection.sizes.tolist(), texts, strict=True):
        files[f"Annotations/{stem_of(path)}.xml"] = (
            f"<annotation>\n  <filename>{markup.escaped(file_name(path))}</filename>\n"
            f"  <size>\n    <width>{width}</width>\n    <height>{height}</height>\n"
            f"    <depth>3</depth>\n  </size>\n{text}</annotation>\n"
        )
    return Written(files, [f"JPEGImages/{path}" for path in paths])


def rescored(file: Path, content: bytes, numbers: Ints, scores: Floats) -> bytes:
    """The same file with new scores in these objects."""
    root = markup.parse(file, content)
    objects = root.findall("object")
    for number, score in zip(numbers.tolist(), scores.tolist(), strict=True):
        found = objects[number - 1]
        tags = found.findall("score") + found.findall("confidence")
        for tag in tags or [SubElement(found, "score")]:
            tag.text = str(score)
    return tostring(root, "utf-8")
