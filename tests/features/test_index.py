import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from boxaudit.errors import InputError, WorkspaceError
from boxaudit.features import building, extraction
from boxaudit.features.index import Index
from boxaudit.workspace import Workspace
from tests.builders import make_dataset
from tests.features.pictures import all_vectors, paint, painted, scattered
from tests.servers import DEMO, ROOT

SCENES = scattered(30)
DETECTIONS = [(image, name, box, 0.5) for image, [(name, box)] in SCENES.items()]


@pytest.fixture
def dataset(tmp_path):
    return painted(tmp_path / "data", SCENES, DETECTIONS, references=["red"])


@pytest.fixture
def jobs(monkeypatch):
    """Every photo that is decoded for the index."""
    done = []

    def extract(job, model):
        done.append(job)
        return extraction.extract(job, model)

    monkeypatch.setattr(building, "extract", extract)
    return done


def built(dataset, folder, **options):
    index = Index(dataset, Workspace(folder))
    index.build(**options)
    return index


def test_status_and_progress_from_nothing_to_ready(dataset, workspace):
    index, other = Index(dataset, Workspace(workspace)), Index(dataset, Workspace(workspace))
    assert (index.status().done, index.status().total, index.features()) == (0, 30, None)
    with pytest.raises(InputError, match="boxaudit index"):
        index.require()
    told = []
    index.build(progress=lambda step, done, total: told.append((done, other.status().running)))
    assert told[-1] == (30, True)
    assert told == sorted(told)
    status = other.status()
    assert (status.done, status.running, status.ready, status.wanted) == (30, False, True, False)
    assert other.features() is other.require()


def test_only_new_and_changed_photos_are_redone(dataset, workspace, tmp_path, jobs):
    before = built(dataset, workspace).require()
    jobs.clear()
    first, second = dataset.photos["file"][:2]
    os.utime(first, (0, 0))
    paint(second, [("green", (0, 0, 100, 100))])
    larger = painted(tmp_path / "data", SCENES | {"new.png": []}, DETECTIONS, references=["red"])
    assert not Index(larger, Workspace(workspace)).status().ready
    after = built(larger, workspace).require()
    assert sorted(Path(job.file).name for job in jobs) == ["1.png", "new.png"]
    assert after.key != before.key
    same = (after.photos("colour", range(30)) == before.photos("colour", range(30))).all(axis=1)
    assert np.flatnonzero(~same).tolist() == [1]


def test_a_moved_data_set_is_not_redone(dataset, workspace, tmp_path, jobs):
    key = built(dataset, workspace).require().key
    jobs.clear()
    shutil.move(tmp_path / "data", tmp_path / "moved")
    moved = painted(tmp_path / "moved", SCENES, DETECTIONS, references=["red"])
    assert built(moved, workspace).require().key == key
    assert jobs == []


def test_a_folder_stays_indexed_when_moved_or_linked(dataset, workspace, tmp_path):
    key = built(dataset, workspace).require().key
    (tmp_path / "data").rename(tmp_path / "moved")
    (tmp_path / "link").symlink_to(tmp_path / "moved")
    for name in ("moved", "link"):
        photos, references = (
            table.assign(file=table["file"].str.replace(f"{tmp_path}/data", f"{tmp_path}/{name}"))
            for table in (dataset.photos, dataset.references)
        )
        there = replace(dataset, photos=photos, references=references)
        assert Index(there, Workspace(workspace)).require().key == key


def test_new_predictions_need_no_new_patches(dataset, workspace, tmp_path, jobs):
    built(dataset, workspace)
    jobs.clear()
    more = [*DETECTIONS, ("owner0/0.png", "red", (1, 2, 30, 40), 0.9)]
    built(painted(tmp_path / "data", SCENES, more, references=["red"]), workspace).require()
    assert [(len(job.spans), job.grid) for job in jobs] == [(1, False)]


def test_an_interrupted_run_resumes_to_the_same_index(dataset, workspace, tmp_path, jobs):
    def interrupt(step, done, total):
        if step == building.STEP and done == 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        built(dataset, workspace, progress=interrupt)
    status = Index(dataset, Workspace(workspace)).status()
    assert (status.done, status.running, status.ready) == (20, False, False)
    jobs.clear()
    resumed = built(dataset, workspace).require()
    assert len(jobs) == 10
    whole = built(dataset, tmp_path / "whole", threads=1).require()
    assert np.array_equal(all_vectors(resumed), all_vectors(whole))


def flip(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


@pytest.mark.parametrize("pattern", ["digests*", "looks*", "palette-*.table", "*-basis/1.npy"])
@pytest.mark.parametrize(
    "damage", [flip, Path.unlink, lambda file: os.truncate(file, file.stat().st_size // 2 + 1)]
)
def test_damage_is_noticed_and_mended(dataset, workspace, pattern, damage):
    index = built(dataset, workspace)
    expected = all_vectors(index.require())
    damage(next(index.folder.glob(pattern)))
    assert index.features() is None
    index.build()
    assert np.array_equal(all_vectors(index.require()), expected)


def test_a_deleted_cache_is_made_again(dataset, workspace):
    index = built(dataset, workspace)
    shutil.rmtree(workspace / "cache")
    assert index.status().wanted
    index.build()
    assert index.status().ready


def test_records_of_photos_that_are_gone_are_dropped(dataset, workspace, tmp_path):
    index = built(dataset, workspace)
    expected = index.require().patches.vectors([0, 1])
    size = sum(file.stat().st_size for file in index.folder.glob("*.table"))
    few = built(painted(tmp_path / "data", dict(list(SCENES.items())[:2])), workspace)
    assert sum(file.stat().st_size for file in index.folder.glob("*.table")) < size / 10
    assert np.array_equal(few.require().patches.vectors([0, 1]), expected)


def test_axes_fitted_on_two_photos_are_fitted_again_on_many(dataset, workspace, tmp_path):
    built(painted(tmp_path / "data", dict(list(SCENES.items())[:2])), workspace)
    grown, fresh = (built(dataset, folder).require() for folder in (workspace, tmp_path / "new"))
    assert np.array_equal(all_vectors(grown), all_vectors(fresh))


def test_unreadable_and_missing_photos_are_left_out(dataset, workspace):
    cut, gone = map(Path, dataset.photos["file"][:2])
    cut.write_bytes(cut.read_bytes()[:200])
    gone.unlink()
    index = built(dataset, workspace)
    features = index.require()
    assert np.flatnonzero(~features.indexed).tolist() == [0, 1]
    assert "28 photos indexed (1 cannot be read)" in index.status().sentence
    for kind in features.kinds:
        assert not features.detections(kind, [0, 1]).any()
        assert not features.boxes(kind, [0, 1], [(0, 0, 9, 9)] * 2).any()
    assert not features.patches.vectors([0, 1]).any()


def test_nothing_readable_and_then_mended(workspace, tmp_path):
    dataset = painted(tmp_path, {"a.png": []})
    (tmp_path / "a.png").write_text("not a picture")
    with pytest.raises(InputError, match="None of the photos"):
        built(dataset, workspace).require()
    paint(tmp_path / "a.png")
    assert built(dataset, workspace).require().indexed.all()


def test_a_data_set_with_no_files_says_so(workspace):
    index = built(make_dataset(DETECTIONS), workspace)
    assert not index.status().wanted
    with pytest.raises(InputError, match="--images"):
        index.require()


def test_a_workspace_that_cannot_be_written_gives_a_clear_error(dataset, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(WorkspaceError, match="Cannot write the index"):
        built(dataset, tmp_path / "file")


def test_a_second_builder_waits_and_repeats_nothing(dataset, workspace, jobs):
    waiting = threading.Event()
    options = {"progress": lambda step, *_: step.startswith("Waiting") and waiting.set()}
    second = threading.Thread(target=built, args=(dataset, workspace), kwargs=options)

    def start_second(step, done, total):
        if second.ident is None:
            second.start()
            assert waiting.wait(60)

    built(dataset, workspace, progress=start_second)
    second.join()
    assert len(jobs) == 31


def test_the_command_resumes_after_being_killed(workspace):
    kill = (
        "import boxaudit, os, sys; boxaudit.open(sys.argv[1], workspace=sys.argv[2]).index("
        "progress=lambda step, done, total: step.startswith('Ind') and done > 150 and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", kill, DEMO, workspace], cwd=ROOT).returncode == 9
    command = [sys.executable, "-m", "dashboard", "index", DEMO, "--workspace", workspace]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "photos indexed by colour and texture only" in result.stdout


def test_asking_for_the_status_loads_nothing_heavy():
    code = "import boxaudit.features.index, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"onnxruntime", "onnx", "sklearn", "scipy", "huggingface_hub"} & set(loaded)
