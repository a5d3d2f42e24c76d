"""Input past a limit is refused quickly, in a process that could not hold it."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from boxaudit import limits
from boxaudit.errors import InputError
from tests.formats.writing import PHOTO, coco, lay, picture, read, reasons, results, voc
from tests.servers import ROOT

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from boxaudit import errors, formats
for data in sys.argv[1:]:
    try:
        print(*formats.read(formats.Source.of(data)).problems["reason"])
    except errors.InputError as error:
        print(error)
"""
HEADER = "image,label,x,y,w,h\n"


def hollow(file, start, size):
    """A file of any size that takes no room on the disk."""
    with (lay(file.parent, {file.name: start}) / file.name).open("ab") as stream:
        stream.truncate(size)


def claiming(side):
    png = bytearray(picture(kind="PNG"))
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    return bytes(png)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_refusals_under_a_memory_cap(tmp_path):
    deep = limits.NESTING_LEVELS + 1
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))
    files = {
        "deep.json": '{"info": ' + "[" * deep + "]" * deep + "}",
        "late.json": '{"images": [], "info": ["' + "x" * 2**20 + '", ' + "[" * 10**6,
        "deep.xml": "<annotations>" + "<a>" * deep + "</a>" * deep + "</annotations>",
        "deep.yaml": "names: " + "[" * 10**6,
        "laughs.xml": f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><annotations>&e12;</annotations>',
        "laughs.yaml": f"a0: &a0 [ha]\n{aliases}names: *a12",
        "classes.yaml": "names: {999999999: cat}",
        "rows.csv": HEADER + "\n" * (limits.BOX_ROWS + 1),
        "pixels/a.png": claiming(60_000),
        "label/a.jpg": PHOTO,
        "class/a.jpg": PHOTO,
        "class/a.txt": "999999999999 0.5 0.5 0.1 0.1",
    }
    lay(tmp_path, files)
    hollow(tmp_path / "huge.json", "[", limits.ANNOTATION_FILE_BYTES + 1)
    hollow(tmp_path / "large.json", "[", 2**31)
    hollow(tmp_path / "label/a.txt", "0 0.5 0.5 0.1 0.1\n", limits.SMALL_FILE_BYTES + 1)
    part = pa.table(dict.fromkeys(["image", "x", "y", "w", "h"], pa.nulls(10**7, pa.int8())))
    with pa.parquet.ParquetWriter(tmp_path / "rows.parquet", part.schema) as writer:
        for _ in range(limits.BOX_ROWS // len(part) + 1):
            writer.write(part)
    expected = dict.fromkeys(["deep.json", "late.json", "deep.xml", "deep.yaml"], "nest")
    expected |= {
        "laughs.xml": "entities",
        "laughs.yaml": "neither a list of names",
        "classes.yaml": "limit of 100,000 classes",
        "rows.csv": "limit of 50,000,000",
        "rows.parquet": "limit of 50,000,000",
        "huge.json": "larger than the limit",
        "large.json": "not enough memory",
        "label": "larger than the limit",
        "class": "not a class and four numbers",
        "pixels": "pixels",
    }
    command = [sys.executable, "-c", CAPPED, *(tmp_path / name for name in expected)]
    answers = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    for (name, words), answer in zip(expected.items(), answers, strict=True):
        assert words in answer, name


@pytest.mark.parametrize(
    "files",
    [
        {"r.json": results(*[(1, 1, [1, 2, 3, 4], 0.5)] * 4)},
        {"a.txt": "0 0.5 0.5 0.1 0.1\n" * 4},
        {"a.xml": voc(*[("cat", (1, 2, 3, 4))] * 4)},
    ],
)
def test_the_limit_on_boxes_holds_for_each_reader(tmp_path, monkeypatch, files):
    monkeypatch.setattr(limits, "BOX_ROWS", 3)
    with pytest.raises(InputError, match="limit of 3 boxes"):
        read(lay(tmp_path, files | {"a.jpg": PHOTO}))


def test_a_flood_of_bad_rows_is_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LISTED_PROBLEMS", 2)
    found = results((1, 1, [1, 2, 3, 4], 0.5), *[(1, 1, [np.inf] * 4, 0.5)] * 5)
    dataset = read(lay(tmp_path, {"truth.json": coco(), "found.json": found}))
    assert len(dataset.problems) == 3
    assert "in 3 more rows" in reasons(dataset)
