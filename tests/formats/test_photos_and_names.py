import os
import unicodedata

import pytest
from PIL import Image

from boxaudit.errors import InputError
from tests.formats.writing import (
    PHOTO,
    coco,
    detections,
    lay,
    picture,
    read,
    reasons,
    results,
    said,
    truth,
)

BOX = [10, 20, 30, 40]
HEADER = "x,y,Width,Height,Score,Label\n"
CAT = HEADER + "10,20,30,40,0.9,cat\n"


def table(*images):
    return "image,label,score,x,y,w,h\n" + "".join(f"{i},cat,0.9,10,20,30,40\n" for i in images)


def test_the_vast_layout(tmp_path):
    files = {
        "Person2/Person2_1.jpg": PHOTO,
        "Person2/Person2_1.csv": CAT + '"","",5,5,0.5,"dog"\r\n1,2,3,4,0.3,"big, red"\n',
        "Person2/Person2_1caption.txt": "My café\n",
        "Person2/Person2_text1.txt": "Hello",
        "Person10/Person10_1.jpg": PHOTO,
        "Person10/Person10_1.csv": HEADER,
        "Person11/Person11_text1.txt": "No photos",
        "TrainingImages/turtle/turtle_1.jpg": PHOTO,
    }
    dataset = read(lay(tmp_path, files))
    assert dataset.images == ["Person2/Person2_1.jpg", "Person10/Person10_1.jpg"]
    assert dataset.owners == ("Person2", "Person10", "Person11")
    assert dataset.labels == ("big, red", "cat", "turtle")
    assert detections(dataset) == [
        ("Person2/Person2_1.jpg", "cat", *BOX, 0.9),
        ("Person2/Person2_1.jpg", "big, red", 1, 2, 3, 4, 0.3),
    ]
    assert dataset.problems[["file", "line"]].values.tolist() == [["Person2/Person2_1.csv", 3]]
    assert dataset.photos["caption"].tolist() == ["My café", ""]
    assert dataset.texts["text"].tolist() == ["Hello", "No photos"]
    assert dataset.references["label"].tolist() == ["turtle"]


def test_a_bad_csv_costs_only_its_own_rows(tmp_path):
    files = {f"{name}.jpg": PHOTO for name in "abcd"} | {
        "a.csv": HEADER + '1,2,3,4,0.5,"open\n',
        "b.csv": "Label;Score;x;y;Width;Height\ndog;0,5;1,5;2;3;4\n",
        "c.csv": CAT + "1,2,3,4,0.5,cat,surplus\n",
        "d.csv": "nothing of the kind",
    }
    dataset = read(lay(tmp_path, files))
    assert sorted(detections(dataset)) == [
        ("b.jpg", "dog", 1.5, 2, 3, 4, 0.5),
        ("c.jpg", "cat", *BOX, 0.9),
    ]
    places = dataset.problems[["file", "line"]].values.tolist()
    assert places == [["a.csv", 2], ["c.csv", 3], ["d.csv", 1]]


def test_a_turned_photo_is_measured_upright_and_a_swapped_size_is_reported(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    lay(tmp_path, {"a.jpg": picture(exif=exif), "truth.json": coco(images=["a.jpg"])})
    dataset = read(tmp_path)
    assert dataset.sizes.tolist() == [[100, 200]]
    assert "declared as 200 by 100, but is 100 by 200" in reasons(dataset)


@pytest.mark.parametrize(
    ("name", "kind", "mode"),
    [
        ("a.png", "PNG", "I;16"),
        ("a.PNG", "PNG", "RGBA"),
        ("a.JPG", "JPEG", "CMYK"),
        ("a.gif", "GIF", "P"),
        ("a.bmp", "BMP", "RGB"),
    ],
)
def test_photos_of_any_mode(tmp_path, name, kind, mode):
    dataset = read(lay(tmp_path, {name: picture(kind=kind, mode=mode), "a.csv": CAT}))
    assert (dataset.sizes.tolist(), reasons(dataset)) == ([[200, 100]], "")
    assert detections(dataset) == [(name, "cat", *BOX, 0.9)]


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"comment": b"\xff\xc0" * 9000}])
def test_jpeg_sizes(tmp_path, options):
    assert read(lay(tmp_path, {"a.jpg": picture((301, 7), **options)})).sizes.tolist() == [[301, 7]]


def test_stray_empty_files_are_no_truth(tmp_path):
    dataset = read(lay(tmp_path, {"a.jpg": PHOTO, "a.txt": ""}))
    assert dataset.truth is None
    assert "No annotations were recognised" in said(dataset)


def test_missing_cut_and_unreadable_photos_are_problems_and_keep_their_boxes(tmp_path):
    photos = {
        "p/cut.jpg": PHOTO[: len(PHOTO) // 2],
        "p/fine.jpg": PHOTO + b"a trailer, as phones add",
        "p/half.png": picture(kind="PNG")[:900],
        "p/junk.jpg": b"junk",
    }
    tables = {f"p/{stem}.csv": CAT for stem in ("cut", "fine", "gone", "half", "junk")}
    dataset = read(lay(tmp_path, photos | tables))
    assert len(dataset.detections) == 5
    assert list(dataset.problems["file"]) == ["p/cut.jpg", "p/gone.jpg", "p/half.png", "p/junk.jpg"]


def test_owners_who_number_their_photos_alike_with_one_photo_missing(tmp_path):
    stems = [f"{owner}/{number}" for owner in "xy" for number in "123"]
    lay(tmp_path, {f"{stem}.csv": CAT for stem in stems} | {f"{s}.jpg": PHOTO for s in stems[1:]})
    assert [row[0] for row in detections(read(tmp_path))] == [f"{stem}.jpg" for stem in stems]


def test_awkward_names_stay_apart(tmp_path):
    names = ["x/a.jpg", "y/a.jpg", "a.png", "b.jpg", "b.png", "c.1.jpg", "c.2.jpg", "é é.jpg"]
    written = [name.replace("/", "\\") for name in names]
    written[-1] = unicodedata.normalize("NFD", written[-1])
    lay(tmp_path, dict.fromkeys(names, PHOTO) | {"found.csv": table(*written)})
    dataset = read(tmp_path)
    assert [row[0] for row in detections(dataset)] == names
    assert reasons(dataset) == ""


def test_an_ambiguous_name_is_reported_and_not_guessed(tmp_path):
    lay(tmp_path, dict.fromkeys(["x/a.jpg", "y/a.jpg", "b.jpg", "b.png", "x/c.jpg"], PHOTO))
    dataset = read(lay(tmp_path, {"found.csv": table("a.jpg", "b", "c")}))
    assert [row[0] for row in detections(dataset)] == ["x/c.jpg"]
    assert reasons(dataset).count("could be any of several photos") == 2


def test_a_missing_photo_does_not_take_its_namesake(tmp_path):
    document = coco([(1, 1, BOX), (2, 2, BOX)], images=["x/a.jpg", "y/a.jpg"])
    dataset = read(lay(tmp_path, {"y/a.jpg": PHOTO, "truth.json": document}))
    assert truth(dataset) == [("x/a.jpg", "cat", *BOX), ("y/a.jpg", "dog", *BOX)]
    assert dataset.photos["file"].tolist() == ["", str(tmp_path / "y/a.jpg")]


@pytest.mark.parametrize("folder", ["C:\\Users\\me\\shots\\", "/content/drive/other/"])
def test_paths_of_another_machine(tmp_path, folder):
    lay(tmp_path, {"photos/a.jpg": PHOTO, "found.csv": table(f"{folder}a.jpg")})
    assert detections(read(tmp_path)) == [("photos/a.jpg", "cat", *BOX, 0.9)]


def test_litter_and_a_workspace_are_passed_over(tmp_path):
    litter = [".hidden/a.jpg", "__MACOSX/a.jpg", "._a.jpg", ".DS_Store", "Thumbs.db"]
    litter += ["review/review.sqlite", "review/cache/tile.jpg"]
    dataset = read(lay(tmp_path, dict.fromkeys(["a.jpg", *litter], PHOTO)))
    assert (dataset.images, reasons(dataset), dataset.runs) == (["a.jpg"], "", {})


def test_linked_folders_work_and_a_loop_ends(tmp_path):
    lay(tmp_path, {"elsewhere/a.jpg": PHOTO, "data/b.jpg": PHOTO, "private.jpg": PHOTO})
    (tmp_path / "data/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "data/up").symlink_to(tmp_path)
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "data")
    assert read(tmp_path / "data").images == ["b.jpg", "linked/a.jpg"]


def test_a_pipe_named_like_a_photo_is_not_opened(tmp_path):
    os.mkfifo(lay(tmp_path, {"a.jpg": PHOTO}) / "b.jpg")
    assert "not an ordinary file" in reasons(read(tmp_path))


@pytest.mark.parametrize("opened", ["", "truth.json"])
def test_a_file_cannot_name_a_photo_outside_the_data(tmp_path, opened):
    secret = lay(tmp_path, {"private/secret.jpg": PHOTO}) / "private/secret.jpg"
    names = ["a.jpg", "../private/secret.jpg", str(secret), "..\\private\\secret.jpg"]
    data = lay(tmp_path / "data", {"a.jpg": PHOTO, "truth.json": coco(images=names)})
    assert set(read(data / opened).photos["file"]) == {str(data / "a.jpg"), ""}


@pytest.mark.parametrize("split", ["../private", "{}/private", "list.txt"])
def test_a_yaml_file_cannot_either(tmp_path, split):
    files = {
        "private/secret.jpg": PHOTO,
        "data/images/train/a.jpg": PHOTO,
        "data/list.txt": f"../private/secret.jpg\n{tmp_path}/private/secret.jpg\n",
        "data/data.yaml": f"names: [cat]\ntrain: images/train\nval: {split.format(tmp_path)}",
    }
    assert read(lay(tmp_path, files) / "data/data.yaml").images == ["images/train/a.jpg"]


@pytest.mark.parametrize(
    "folder", ["set/annotations", "set/annotations/images", "set/val2017", "set/images/val2017"]
)
def test_photos_are_found_near_a_coco_file(tmp_path, folder):
    files = {f"{folder}/a.jpg": PHOTO, "set/annotations/instances_val2017.json": coco()}
    files[f"{folder.replace('val', 'train')}/a.jpg"] = PHOTO
    dataset = read(lay(tmp_path, files) / "set/annotations/instances_val2017.json")
    assert dataset.photos["file"].tolist() == [str(tmp_path / folder / "a.jpg"), ""]


def test_predictions_that_match_no_photo(tmp_path):
    found = results((1, 1, BOX, 0.9), (8, 1, BOX, 0.9), (8, 1, BOX, 0.8))
    lay(tmp_path, {"truth.json": coco(), "some.json": found, "none.json": found[1:]})
    dataset = read(tmp_path / "truth.json", predictions=tmp_path / "some.json")
    assert len(dataset.detections) == 1
    assert "2 detections in 1 photo" in said(dataset)
    with pytest.raises(InputError, match=r"No prediction in .*none\.json matches a photo"):
        read(tmp_path / "truth.json", predictions=tmp_path / "none.json")


@pytest.mark.parametrize(
    ("option", "owners"),
    [
        (None, ["east", "west"]),
        ("folder", ["east", "west"]),
        ("{owner}_*", ["cam1", "cam2"]),
        (r"cam(\d)", ["1", "2"]),
        ("Taken by", ["Ann", "Bo"]),
    ],
)
def test_owners(tmp_path, option, owners):
    names = ["trip/images/east/cam1_7.jpg", "trip/images/west/cam2_7.jpg"]
    found = "file,class,x,y,w,h,Taken by\ncam1_7,cat,5,5,5,5,Ann\ncam2_7,cat,5,5,5,5,Bo\n"
    lay(tmp_path, dict.fromkeys(names, PHOTO) | {"boxes.csv": found})
    assert read(tmp_path, owners=option).photos["owner"].tolist() == owners


def test_references_lie_in_class_folders_or_are_named_for_their_class(tmp_path):
    lay(tmp_path, dict.fromkeys(["a.jpg", "examples/cat/1.jpg", "examples/dog_2.jpg"], PHOTO))
    dataset = read(tmp_path, references=tmp_path / "examples")
    assert (dataset.images, list(dataset.references["label"])) == (["a.jpg"], ["cat", "dog"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "nowhere"}, "no file or folder .*Check --truth"),
        ({"box_format": "ltrb"}, "--box-format is one of"),
        ({"class_ids": "2"}, "--class-ids is one of"),
        ({"owners": "camera"}, "has a column 'camera'"),
        ({"owners": "{owner}-x"}, "finds no owner"),
        ({"owners": "(("}, "not a pattern"),
        ({"split": "val"}, "no split 'val'"),
    ],
)
def test_wrong_options(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        read(lay(tmp_path, {"a.jpg": PHOTO}), **options)


def test_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match="no photos and no annotations"):
        read(tmp_path)


def test_several_truths_are_not_chosen_from_and_several_runs_are_left_closed(tmp_path):
    found = results((1, 1, BOX, 0.9))
    lay(tmp_path, {"one.json": coco(), "two.json": coco(), "x/r.json": found, "y/r.json": found})
    with pytest.raises(InputError, match=r"one\.json.*two\.json.*--truth"):
        read(tmp_path)
    dataset = read(tmp_path, truth=tmp_path / "one.json")
    assert not dataset.runs
    assert "--predictions" in said(dataset)
    both = read(tmp_path / "one.json", predictions=[tmp_path / "y", tmp_path / "x/r.json"])
    assert list(both.runs) == ["y", "x"]
