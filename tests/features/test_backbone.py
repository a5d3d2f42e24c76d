"""The real facebook/dinov2-small, which the first test to need it downloads."""

import json
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest

import boxaudit
from boxaudit.features import weights
from boxaudit.features.backbone import Backbone
from boxaudit.features.index import Index
from boxaudit.features.patches import unit
from boxaudit.workspace import Workspace
from tests.features.pictures import painted, scattered
from tests.servers import DEMO, DEMO_TRUTH

# Some rows of `last_hidden_state` for `picture()`, by transformers 5.27 on PyTorch 2.13.
REFERENCE = json.loads(Path(__file__).with_name("dinov2-reference.json").read_text())


def picture():
    y, x = np.indices((15 * 14, 20 * 14))
    pixels = np.dstack([x * 255 // 279, y * 255 // 209, (x // 20 + y // 20) % 2 * 200])
    pixels[(x - 170) ** 2 + (y - 90) ** 2 < 45**2] = 230, 40, 30
    return pixels.astype(np.uint8)


@pytest.fixture(autouse=True)
def with_backbone(no_backbone, monkeypatch):
    monkeypatch.delenv("BOXAUDIT_BACKBONE")


@pytest.fixture
def index(tmp_path, workspace):
    return Index(painted(tmp_path, scattered(3)), Workspace(workspace))


@pytest.fixture
def file():
    return weights.locate(weights.named_folder())


def test_the_graph_gives_the_values_of_the_reference_implementation(file):
    rows, expected = [*map(int, REFERENCE)], np.array([*REFERENCE.values()])
    exact = Backbone(file, int8=False).tokens(picture())
    assert exact[rows] == pytest.approx(expected, abs=5e-3)
    assert (unit(Backbone(file).tokens(picture())) * unit(exact)).sum(axis=1).mean() > 0.97


def test_weights_from_a_folder_need_no_hub_and_take_under_40_kb_a_photo(index, file, monkeypatch):
    monkeypatch.setenv("BOXAUDIT_WEIGHTS", str(file.parent))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", None)
    index.build()
    assert index.status().backbone
    assert np.linalg.norm(index.require().photos("backbone", [0, 1]), axis=1) == pytest.approx(1)
    assert sum(table.stat().st_size for table in index.folder.glob("*.table")) < 3 * 40_000


def test_with_no_hub_the_index_is_classical_until_there_are_weights(
    index, file, monkeypatch, caplog
):
    def offline(*_):
        raise ConnectionError

    monkeypatch.delenv("BOXAUDIT_WEIGHTS", raising=False)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    index.build()
    status = index.status()
    assert (status.ready, status.backbone, status.wanted) == (True, False, True)
    assert "could not be downloaded" in status.sentence
    assert "Downloading facebook/dinov2-small" in caplog.text
    index.build(weights_folder=file.parent)
    assert (index.status().backbone, index.status().wanted) == (True, False)


@pytest.mark.parametrize(("content", "reason"), [(None, "There is no"), (b"x", "does not hold")])
def test_a_folder_without_the_weights_is_named(index, tmp_path, content, reason):
    if content:
        (tmp_path / weights.FILE).write_bytes(content)
    index.build(weights_folder=tmp_path)
    assert index.require().kinds == ("colour", "texture", "components")
    assert reason in index.status().sentence


def test_the_finder_finds_the_demos_objects_from_references_alone(workspace):
    audit = boxaudit.open(DEMO, workspace=workspace)
    audit.index()
    truth = boxaudit.open(DEMO, truth=DEMO_TRUTH).truth
    right = [
        audit.find(label, 6)["image"].isin(boxes["image"]).mean()
        for label, boxes in truth.groupby("label")
    ]
    assert np.mean(right) > 0.8
