from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boxaudit.errors import InputError
from boxaudit.formats.tables import read_table
from tests.formats.writing import PHOTO, coco, detections, lay, read, reasons, said, truth

CLEAN = [("007.jpg", "NA", 10.5, 20, 30, 40, 0.9), ("7.jpg", "big cat", 1, 2, 3, 4, 0.25)]
HEADER = "image,label,score,x,y,width,height\n"
ROWS = "007,NA,0.9,10.5,20,30,40\n7,big cat,0.25,1,2,3,4\n"


def opened(folder, table, **options):
    lay(folder, {"data/007.jpg": PHOTO, "data/7.jpg": PHOTO})
    if not isinstance(table, pd.DataFrame):
        table = lay(folder, {"found.csv": table}) / "found.csv"
    return read(folder / "data", predictions=table, **options)


@pytest.mark.parametrize(
    "table",
    [
        HEADER + ROWS,
        "\ufeff" + (HEADER + ROWS).replace("\n", "\r\n"),
        (HEADER + ROWS).replace("\n", "\r"),
        (HEADER + ROWS).replace(",", "\t"),
        (HEADER + ROWS).replace(",", ", "),
        (HEADER + ROWS).replace(",", ";").replace(".", ","),
        "Detections, run 4\n\n" + HEADER + "\n,,,,,,\n" + ROWS + "\n\n",
        HEADER + ROWS.replace("\n", ",\n"),
        HEADER + ROWS.replace("0.9", "90%").replace("0.25", "25 %"),
        HEADER + ROWS.replace("0.9", "90").replace("0.25", "25"),
        "Conf,Class,Left,Top,Right,Bottom,File Name\n"
        "0.9,NA,10.5,20,40.5,60,007.jpg\n0.25,big cat,1,2,4,6,7.jpg",
        "filename,width,height,class,xmin,ymin,xmax,ymax,confidence,name\n"
        "007.jpg,200,100,3,10.5,20,40.5,60,0.9,NA\n7.jpg,200,100,4,1,2,4,6,0.25,big cat".replace(
            ",class,", ",class_id,"
        ),
        "path,category,x_center,y_center,w,h,prob\n"
        "007.jpg,NA,25.5,40,30,40,0.9\n7.jpg,big cat,2.5,4,3,4,0.25",
        "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax\n"
        '007,NA,"0,9","0,0525","0,2025","0,2","0,6"\n7,big cat,"0,25","0,005","0,02","0,02","0,06"',
        "image,name,class,confidence,xmin,ymin,xmax,ymax\n"
        "007,NA,3,0.9,10.5,20,40.5,60\n7,big cat,4,0.25,1,2,4,6",
    ],
)
def test_any_usual_table_reads_as_the_clean_one(tmp_path, table):
    dataset = opened(tmp_path, table)
    assert (detections(dataset), reasons(dataset)) == (CLEAN, "")


def test_dataframes_and_parquet(tmp_path):
    frame = pd.DataFrame(CLEAN, columns=["image", "label", "x", "y", "width", "height", "score"])
    paths = frame.assign(image=frame["image"].map(Path), label=frame["label"].astype("category"))
    assert detections(opened(tmp_path, paths)) == CLEAN
    frame.to_parquet(tmp_path / "data/found.parquet")
    assert detections(read(tmp_path / "data")) == CLEAN
    assert truth(read(tmp_path / "data", truth=frame)) == [row[:-1] for row in CLEAN]


def test_a_column_of_lists_needs_its_format(tmp_path):
    frame = pd.DataFrame(
        [(i, label, box, score) for i, label, *box, score in CLEAN],
        columns=["image", "label", "bbox", "score"],
    )
    with pytest.raises(InputError, match="--box-format"):
        opened(tmp_path, frame)
    for table in frame, frame.to_csv():
        assert detections(opened(tmp_path, table, box_format="xywh")) == CLEAN


def test_x_and_y_that_may_be_centres(tmp_path):
    table = HEADER + "7,cat,0.5,0.8,0.8,0.3,0.4"
    with pytest.raises(InputError, match="--box-format cxcywh"):
        opened(tmp_path, table)
    assert detections(opened(tmp_path, table, box_format="cxcywh"))[0][2:6] == (130, 60, 60, 40)


def test_bad_rows_are_listed_with_their_lines(tmp_path):
    table = """image,label,score,x1,y1,x2,y2

        7,cat,0.9,40,60,10,20
        7,cat,0.9,10,20,10,60
        7,cat,0.9,NaN,20,40,60
        7,cat,high,10,20,40,60
        7,cat,0.9,10,20
        7,cat,0,9,10,20,40,60
        ,cat,0.9,10,20,40,60
        7,cat,,10,20,40,60
        007,,,,,,"""
    dataset = opened(tmp_path, table)
    assert detections(dataset) == [
        ("7.jpg", "cat", 10, 20, 30, 40, 0.9),
        ("7.jpg", "cat", 10, 20, 30, 40),
    ]
    assert dataset.problems["line"].tolist() == [0, 3, 4, 5, 6, 7, 8, 9]
    assert "1 detection of 2 with no score" in said(dataset)


def test_open_images_truth(tmp_path):
    table = (
        "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax,IsGroupOf\na,/m/01,1,0.05,0.2,0.2,0.6,1"
    )
    dataset = read(lay(tmp_path, {"a.jpg": PHOTO, "b.jpg": PHOTO, "boxes.csv": table}))
    assert truth(dataset) == [("a.jpg", "/m/01", 10, 20, 30, 40)]
    assert (dataset.truth.crowd.tolist(), len(dataset.images)) == ([True], 2)


def test_class_names_meet_across_spellings(tmp_path):
    table = HEADER + "a,CRE\N{COMBINING GRAVE ACCENT}ME\N{NO-BREAK SPACE}pot,0.5,5,5,5,5"
    dataset = read(lay(tmp_path, {"truth.json": coco(labels=["crème_pot"]), "found.csv": table}))
    assert dataset.labels == ("crème_pot",)


def test_a_table_of_coco_ids(tmp_path):
    table = "image_id,category_id,x,y,w,h,score\n2,1,5,5,5,5,0.5\n2,2,5,5,5,5,0.5"
    dataset = read(lay(tmp_path, {"truth.json": coco(), "found.csv": table}))
    assert [row[:2] for row in detections(dataset)] == [("b.jpg", "cat"), ("b.jpg", "dog")]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (ROWS, "no columns for a box"),
        ("", "no columns for a box"),
        (HEADER.replace("image", "when") + ROWS, "names the photo"),
        (HEADER + ROWS.replace("NA", '"NA'), "line 2: a quote is not closed"),
        ((HEADER + ROWS.replace("cat", "café")).encode("cp1252"), "line 3: .*not UTF-8"),
    ],
)
def test_unusable_tables(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        opened(tmp_path, table)


@pytest.mark.parametrize(
    "text",
    [
        'name,code,legs,kg\nfox,007,4,"1,204.5"\n"owl,\nbarn",12,2,\n',
        'Animals;;;\n\nname;code;legs;kg\nfox;007;4;1.204,5\n;;;\n"owl,\nbarn";12;2;n/a',
        'name\tcode\tlegs\tkg\t\nfox\t007\t4\t1204.5\t\n"owl,\nbarn"\t12\t2\tNA\t\n',
    ],
)
def test_any_table_with_its_types(text):
    expected = pd.DataFrame(
        {
            "name": ["fox", "owl,\nbarn"],
            "code": ["007", "12"],
            "legs": [4, 2],
            "kg": [1204.5, np.nan],
        }
    )
    pd.testing.assert_frame_equal(read_table(Path("animals.csv"), text.encode()), expected)


def test_a_table_keeps_an_unnamed_first_column_and_refuses_a_long_row():
    assert read_table(Path("t"), b",a\nfox,1\nowl,2").values.tolist() == [["fox", 1], ["owl", 2]]
    with pytest.raises(InputError, match="line 3"):
        read_table(Path("t"), b"a,b\n1,2\n1,2,3\n4,5")
