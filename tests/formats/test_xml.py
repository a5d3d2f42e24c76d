import pytest

from boxaudit.errors import InputError
from tests.formats.writing import PHOTO, detections, lay, read, reasons, truth, voc

CORNERS, BOX = (11, 21, 40, 60), (10, 20, 30, 40)


def test_an_untidy_voc_file(tmp_path):
    untidy = """<annotation><object>
        <part><name>head</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax>
        </bndbox></part>
        <bndbox><ymax>60</ymax><xmax> 40.5 </xmax><ymin>21.0</ymin><xmin>11.25</xmin></bndbox>
        <difficult>1</difficult><name> cat </name></object>
        <filename>b.jpg</filename><size><width>0</width><height>0</height></size></annotation>"""
    files = {"JPEGImages/a.jpg": PHOTO, "JPEGImages/b.jpg": PHOTO, "Annotations/a.xml": untidy}
    dataset = read(lay(tmp_path, files | {"SegmentationClass/a.png": PHOTO}))
    assert truth(dataset) == [("JPEGImages/a.jpg", "cat", 10.25, 20, 30.25, 40)]
    assert dataset.truth.difficult.tolist() == [True]
    assert dataset.sizes.tolist() == [[200, 100]] * 2
    assert "names the photo 'b.jpg'" in reasons(dataset)


def test_the_filename_tag_serves_where_the_files_own_name_does_not(tmp_path):
    files = {"a.jpg": PHOTO, "a.png": PHOTO, "b.jpg": PHOTO}
    files |= {"a.xml": voc(("cat", CORNERS), filename="a.png")}
    files |= {"7.xml": voc(("dog", CORNERS), filename="C:\\b.jpg")}
    assert sorted(truth(read(lay(tmp_path, files)))) == [
        ("a.png", "cat", *BOX),
        ("b.jpg", "dog", *BOX),
    ]


def test_bad_objects_and_files_are_listed(tmp_path):
    objects = [("cat", (40, 60, 11, 21)), ("cat", ("x", 1, 2, 3)), ("", CORNERS)]
    files = {"a.jpg": PHOTO, "b.jpg": PHOTO, "a.xml": voc(*objects), "b.xml": "<annotation><obj"}
    dataset = read(lay(tmp_path, files))
    assert (truth(dataset), len(dataset.images)) == ([("a.jpg", "cat", *BOX)], 2)
    places = dataset.problems[["file", "line"]].values.tolist()
    assert places == [["a.xml", 1], ["a.xml", 2], ["a.xml", 3], ["b.xml", 0]]


def test_image_sets_and_scored_objects(tmp_path):
    files = {f"set/JPEGImages/{stem}.jpg": PHOTO for stem in "abc"}
    files |= {f"set/Annotations/{stem}.xml": voc(("cat", CORNERS)) for stem in "abc"}
    lists = {"train": "a\n", "val": "b\nc\n", "trainval": "a\nb\nc\n"}
    files |= {f"set/ImageSets/Main/{name}.txt": stems for name, stems in lists.items()}
    lay(tmp_path, files | {"found/b.xml": voc(("cat", CORNERS, "<score>0.5</score>"))})
    dataset = read(tmp_path / "set", predictions=tmp_path / "found")
    assert dataset.images == ["JPEGImages/b.jpg", "JPEGImages/c.jpg"]
    assert detections(dataset) == [("JPEGImages/b.jpg", "cat", *BOX, 0.5)]
    assert read(tmp_path / "set", split="train").images == ["JPEGImages/a.jpg"]


def test_cvat(tmp_path):
    document = """<?xml version="1.0"?><annotations><meta><job><labels>
        <label><name>dog</name></label><label><name>cat</name></label></labels></job></meta>
        <image id="0" name="x/a.jpg" width="200" height="100">
          <box label="cat" xtl="10" ytl="20" xbr="40" ybr="60"/>
          <polygon label="dog" points="10,20;40,30;20,60"/>
          <box label="cat" xtl="5" ytl="25" xbr="45" ybr="55" rotation="90"/>
          <points label="cat" points="1,1"/><tag label="cat"/>
        </image><image id="1" name="b.jpg" width="200" height="100"/></annotations>"""
    dataset = read(lay(tmp_path, {"annotations.xml": document}))
    assert (dataset.labels, dataset.images) == (("dog", "cat"), ["x/a.jpg", "b.jpg"])
    assert truth(dataset) == [("x/a.jpg", label, *BOX) for label in ("cat", "dog", "cat")]
    assert dataset.problems["line"].tolist() == [4]


def test_cvat_video_tracks_are_refused(tmp_path):
    with pytest.raises(InputError, match="CVAT for images"):
        read(lay(tmp_path, {"annotations.xml": "<annotations><track/></annotations>"}))
