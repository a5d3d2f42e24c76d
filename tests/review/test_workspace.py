"""Where the default workspace is, and how it is found again."""

import shutil

import boxaudit
from tests.servers import DEMO


def copy_of_demo(folder):
    for owner in sorted(path for path in DEMO.iterdir() if path.is_dir())[:2]:
        shutil.copytree(owner, folder / owner.name)
    return folder


def reject_one(data):
    audit = boxaudit.open(data)
    audit.reject(audit.detections["id"].iloc[0])


def rejected(data):
    return (boxaudit.open(data).detections["verdict"] == "rejected").sum()


def test_a_moved_folder_keeps_its_review(tmp_path):
    reject_one(copy_of_demo(tmp_path / "here"))
    assert rejected((tmp_path / "here").rename(tmp_path / "there")) == 1


def test_a_copy_beside_its_original_has_a_review_of_its_own(tmp_path):
    reject_one(copy_of_demo(tmp_path / "first" / "photos"))
    assert rejected(copy_of_demo(tmp_path / "second" / "photos")) == 0


def test_the_data_folder_is_never_written_to(tmp_path):
    data = copy_of_demo(tmp_path / "data")
    before = {path: path.stat().st_mtime_ns for path in data.rglob("*")}
    reject_one(data)
    assert {path: path.stat().st_mtime_ns for path in data.rglob("*")} == before
