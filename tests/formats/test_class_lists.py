import pytest

from boxaudit.errors import InputError
from tests.formats.writing import PHOTO, lay, read, truth


@pytest.mark.parametrize(
    ("name", "content", "labels"),
    [
        ("list.txt", "0: cat\n1: big dog\n", ("cat", "big dog")),
        ("list.txt", "1 cat\n2 big dog\n", ("cat", "big dog")),
        ("list.txt", "1 euro\n2 euro\n", ("1 euro", "2 euro")),
        ("list.csv", "cat,0\nbig dog,1\n", ("cat", "big dog")),
        ("list.csv", "id,name\n0,cat\n1,big dog\n", ("cat", "big dog")),
        ("list.csv", "cat\nbig dog\n", ("cat", "big dog")),
        ("list.json", ["cat", "big dog"], ("cat", "big dog")),
        ("list.json", {"1": "big dog", "0": "cat"}, ("cat", "big dog")),
    ],
)
def test_usual_class_lists(tmp_path, name, content, labels):
    lay(tmp_path, {"data/a.jpg": PHOTO, "data/a.txt": "1 0.5 0.5 0.1 0.1", name: content})
    assert read(tmp_path / "data", classes=tmp_path / name).labels == labels


def test_other_json_is_no_class_list(tmp_path):
    lay(tmp_path, {"data/a.jpg": PHOTO, "list.json": {"cat": {"id": 0}}})
    with pytest.raises(InputError, match="--classes"):
        read(tmp_path / "data", classes=tmp_path / "list.json")


def test_open_images_codes_get_their_names(tmp_path):
    header = "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax\n"
    files = {
        "data/a.jpg": PHOTO,
        "data/truth.csv": header + "a,/m/01,1,0.1,0.2,0.1,0.2",
        "data/found.csv": header + "a,/m/01,0.5,0.1,0.2,0.1,0.2",
        "names.csv": 'LabelName,DisplayName\n/m/02,Dog\n/m/01,"Cat, wild"\n',
    }
    dataset = read(lay(tmp_path, files) / "data", classes=tmp_path / "names.csv")
    assert dataset.labels == ("Cat, wild",)
    assert truth(dataset) == [("a.jpg", "Cat, wild", 20, 10, 20, 10)]
    assert dataset.problems.empty
