"""One table of boxes: CSV, TSV, Parquet or a DataFrame, with any of the usual column names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from boxaudit import limits
from boxaudit.boxes import Boxes, Floats, Ints
from boxaudit.errors import InputError
from boxaudit.formats import cells, tables
from boxaudit.formats.annotations import (
    DAMAGED,
    Annotations,
    Problem,
    are_fractions,
    as_xywh,
    declared_size,
    require_rows,
    share_inside,
)
from boxaudit.formats.files import Files
from boxaudit.formats.names import id_key
from boxaudit.formats.source import Source

FORMAT = "a table"
OVERLONG = "Skipped: it has more cells than the header"

_SPELLINGS = {  # the earlier wins, so a class's name beats its number
    "image": "image imagepath filepath path filename imagename imagefile file photo img imgpath "
    "imgname picture frame",
    "image_id": "imageid imgid photoid frameid",
    "label": "labelname classname categoryname label class category object cls tag "
    "classid categoryid labelid",
    "name": "name",  # of the class, unless another column has that; then of the photo
    "score": "score confidence conf probability prob confidencescore detectionscore",
    "left": "xmin left x1 x0 xtl minx bboxleft bbleft xleft",
    "top": "ymin top y1 y0 ytl miny bboxtop bbtop ytop",
    "right": "xmax right x2 xbr maxx xright",
    "bottom": "ymax bottom y2 ybr maxy ybottom",
    "cx": "cx xc xcenter xcentre centerx centrex",
    "cy": "cy yc ycenter ycentre centery centrey",
    "x": "x bboxx boxx",
    "y": "y bboxy boxy",
    "width": "w bboxwidth boxwidth bbwidth bboxw boxw width",
    "height": "h bboxheight boxheight bbheight bboxh boxh height",
    "box": "bbox box xyxy xywh",
    "photo_width": "imagewidth imgwidth imgw width",
    "photo_height": "imageheight imgheight imgh height",
    "crowd": "iscrowd crowd isgroupof",
    "difficult": "difficult",
    "owner": "owner",
}
_GEOMETRIES = (
    ("xyxy", ("left", "top", "right", "bottom")),
    ("xywh", ("left", "top", "width", "height")),
    ("cxcywh", ("cx", "cy", "width", "height")),
    ("", ("x", "y", "width", "height")),
    ("", ("box",)),
)
_SNIFFED_LINES = 100
_WIDEST = 20  # columns, on average, of a Parquet table at the limit of rows


def roles(names: Sequence[str], owner_column: str = "") -> dict[str, int]:
    """The position of each column that means something. Empty if they do not make a box."""
    position = {_plain(name): at for at, name in reversed(list(enumerate(names)))}
    if {"x0", "x1", "y0", "y1"} <= position.keys():
        position["x2"], position["y2"] = position.pop("x1"), position.pop("y1")
    spellings = _SPELLINGS | ({"owner": _plain(owner_column)} if owner_column else {})
    found = {
        role: position[spelt[0]]
        for role, words in spellings.items()
        if (spelt := [word for word in words.split() if word in position])
    }
    geometry = next((needs for _, needs in _GEOMETRIES if found.keys() >= set(needs)), ())
    unused = {role for _, needs in _GEOMETRIES for role in needs} - set(geometry)
    if "width" in geometry and found.get("photo_width") == found["width"]:
        unused |= {"photo_width", "photo_height"}
    return {role: at for role, at in found.items() if role not in unused} if geometry else {}


def sniff(file: Path, files: Files) -> tuple[set[str], bool]:
    """The roles of a file's columns, and whether it has scores. Open Images' truth has all 1."""
    try:
        content = files.peek(file)
        if tables.is_parquet(content):
            content = files.read(file, limits.ANNOTATION_FILE_BYTES)
        else:
            content = b"\n".join(content.splitlines()[:_SNIFFED_LINES])
            content = content.decode(errors="replace").encode()
        columns = _columns(file, content, "")[0]
    except InputError:
        return set(), False
    if "score" not in columns:
        return set(columns), False
    scores = cells.numbers(columns["score"])
    return set(columns), not len(scores) or bool((np.nan_to_num(scores, nan=1) != 1).any())


def read(file: Path, source: Source, files: Files) -> Annotations:
    content = files.read(file, limits.ANNOTATION_FILE_BYTES)
    columns, lines, overlong = _columns(file, content, source.owners)
    table = _with_photos(file, columns, lines, source)
    return table.reporting(*(Problem(file, line, OVERLONG) for line in overlong))


def read_frame(frame: pd.DataFrame, option: str, source: Source) -> Annotations:
    path = Path(f"the DataFrame of {option}")
    if frame.index.name and frame.index.name not in frame:
        frame = frame.reset_index()
    if not source.box_format and {"image_id", "category_id", "bbox"} <= set(frame.columns):
        source = replace(source, box_format="xywh")  # these are COCO's results
    found = _required_roles(path, list(map(str, frame.columns)), source.owners)
    columns = {role: _arrow(frame.iloc[:, at]) for role, at in found.items()}
    return _with_photos(path, columns, np.arange(1, len(frame) + 1), source)


def boxes_of(
    empty: Annotations, columns: Mapping[str, pa.Array], photo: Ints, lines: Ints, source: Source
) -> Annotations:
    """Fill annotations that have their photos with the rows of a table."""
    require_rows(empty.path, len(lines))
    box_format, needs = next(g for g in _GEOMETRIES if columns.keys() >= set(g[1]))
    if "box" in needs:
        numbers = _listed_numbers(columns["box"])
    else:
        numbers = np.column_stack([cells.numbers(columns[role]) for role in needs])
    fractions = are_fractions(numbers)
    box_format = box_format or _open_format(empty.path, numbers, "box" in needs, source.box_format)
    label, labels = cells.coded(columns.get("label", pa.repeat("object", len(lines))))
    if "name" in columns and ("label" not in columns or _are_numbers(labels)):
        label, labels = cells.coded(columns["name"])
    if any("\n" in name for name in labels):
        raise InputError(f"{empty.path} has a class name of several lines. Close its quote.")
    score = None
    if "score" in columns:
        score = cells.numbers(columns["score"])
        if np.isnan(score).any():
            score = np.where(np.isnan(score) & ~cells.blank(columns["score"]), DAMAGED, score)
    boxes = Boxes.build(
        lines,
        photo,
        label,
        as_xywh(numbers, box_format),
        score=score,
        crowd=cells.flags(columns["crowd"]) if "crowd" in columns else None,
        difficult=cells.flags(columns["difficult"]) if "difficult" in columns else None,
    )
    numbered = _are_numbers(labels)
    labels = [id_key(name) for name in labels] if numbered else labels
    table = replace(empty, labels=labels, boxes=boxes, fractions=fractions, numbered=numbered)
    if "owner" in columns:
        owners = _per_photo(columns["owner"], photo, len(table.images))
        table = replace(table, owners=owners)
    if "photo_width" in columns and "photo_height" in columns:
        sides = (columns[role] for role in ("photo_width", "photo_height"))
        widths, heights = (_per_photo(side, photo, len(table.images)) for side in sides)
        table = replace(table, sizes=list(map(declared_size, widths, heights)))
    # A row with no box and no class only says that its photo exists.
    bare = np.isnan(numbers).all(axis=1)
    if bare.any():
        needed = [cells.blank(columns[role]) for role in (*needs, "label") if role in columns]
        table = table.keeping(~(bare & np.all(needed, axis=0)))
    return table


def rescored(file: Path, content: bytes, lines: Ints, scores: Floats) -> bytes:
    """The same table with new scores on these lines."""
    if tables.is_parquet(content):
        frame = tables.parquet(file, content, limits.BOX_ROWS * _WIDEST).to_pandas()
        return _with_scores(frame, lines - 1, scores, "float64").to_parquet()
    text = tables.decoded(file, content, "replace")
    header = _required_header(file, text)
    rows = tables.parse(file, text, header, range(len(header.names)))
    frame = pa.table(rows.columns, list(map(str, range(len(header.names))))).to_pandas()
    frame = frame.set_axis(header.names, axis="columns")
    frame = _with_scores(frame, np.searchsorted(rows.lines, lines), scores, "str")
    return frame.to_csv(index=False, sep=header.delimiter, lineterminator="\n").encode()


def _with_scores(frame: pd.DataFrame, rows: Ints, scores: Floats, dtype: str) -> pd.DataFrame:
    at = roles(list(map(str, frame.columns))).get("score", frame.shape[1])
    if at == frame.shape[1]:
        frame = frame.assign(score=np.nan)
    column = frame.iloc[:, at].astype(dtype)
    column.iloc[rows] = pd.Series(scores).astype(dtype).array
    frame.isetitem(at, column)
    return frame


def _columns(
    file: Path, content: bytes, owner_column: str
) -> tuple[dict[str, pa.Array], Ints, list[int]]:
    if tables.is_parquet(content):
        table = tables.parquet(file, content, limits.BOX_ROWS * _WIDEST)
        found = _required_roles(file, table.column_names, owner_column)
        columns = {role: table.column(at).combine_chunks() for role, at in found.items()}
        return columns, np.arange(1, len(table) + 1), []
    require_rows(file, content.count(b"\n"))
    text = tables.decoded(file, content)
    header = _required_header(file, text)
    found = roles(header.names, owner_column)
    rows = tables.parse(file, text, header, list(found.values()))
    return dict(zip(found, rows.columns, strict=True)), rows.lines, rows.overlong


def _required_header(file: Path, text: str) -> tables.Header:
    header = tables.find_header(text, roles) or tables.find_header(text)
    _required_roles(file, header.names if header else (), "")
    assert header
    return header


def _required_roles(path: Path, names: Sequence[str], owner_column: str) -> dict[str, int]:
    if found := roles(names, owner_column):
        return found
    raise InputError(
        f"{path} has no columns for a box, only {ascii(list(names))[:200]}. "
        "Name them xmin, ymin, xmax, ymax or x, y, width, height, in a header line."
    )


def _with_photos(
    path: Path, columns: Mapping[str, pa.Array], lines: Ints, source: Source
) -> Annotations:
    if not columns.keys() & {"image", "image_id"} and columns.keys() >= {"name", "label"}:
        columns = {"image" if role == "name" else role: text for role, text in columns.items()}
    naming = columns.get("image", columns.get("image_id"))
    if naming is None:
        raise InputError(f"{path} has no column that names the photo. Name it image.")
    photo, images = cells.coded(naming)
    empty = Annotations(path, FORMAT, images, [], Boxes.build(), keyed="image" not in columns)
    table = boxes_of(empty, columns, photo, lines, source)
    if "" in images:
        table = table.skipping(table.boxes.photo == images.index(""), "it names no photo")
        named = np.array([bool(image) for image in images])
        rows = np.where(named, named.cumsum() - 1, -1)
        table = table.regrouped([image for image in images if image], rows)
    return table.checked()


def _are_numbers(labels: Sequence[str]) -> bool:
    return any(labels) and all(re.fullmatch(r"([0-9]{1,18}(\.0)?)?", name) for name in labels)


def _open_format(path: Path, numbers: Floats, listed: bool, asked: str) -> str:
    """What `x, y, width, height`, or a list of four numbers, stands for."""
    if asked and (listed or asked != "xyxy"):
        return asked
    if listed:
        raise InputError(
            f"The four numbers of a box in {path} could be corners or sizes. "
            "Pass --box-format xyxy, xywh or cxcywh."
        )
    centred = as_xywh(numbers, "cxcywh")
    if are_fractions(numbers) and share_inside(centred) > share_inside(numbers) + 0.1:
        raise InputError(
            f"In {path}, x and y may be the centres of the boxes. "
            "Pass --box-format cxcywh if so, or xywh if they are top left corners."
        )
    return "xywh"


def _listed_numbers(column: pa.Array) -> Floats:
    if not hasattr(column, "value_lengths"):
        column = pc.split_pattern_regex(pc.utf8_trim(cells.texts(column), "[]() "), r"[,;\s]+")
    whole = column.value_lengths().fill_null(0).to_numpy() == 4
    numbers = np.full((len(column), 4), np.nan)
    numbers[whole] = cells.numbers(column.filter(whole).flatten()).reshape(-1, 4)
    return numbers


def _per_photo(column: pa.Array, photo: Ints, photos: int) -> list[str]:
    values = np.full(photos, "", object)
    seen, first = np.unique(photo, return_index=True)
    values[seen] = cells.texts(column.take(first)).to_pylist()
    return values.tolist()


def _arrow(column: pd.Series) -> pa.Array:
    try:
        array = pa.array(column)
    except (pa.ArrowException, OverflowError):  # paths, or numbers among text
        array = pa.array(column.astype("str"))
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _plain(name: str) -> str:
    """`Box Width (px)` is `boxwidth`."""
    return re.sub(r"\([^()]*\)|[\W_]", "", name.lower())
