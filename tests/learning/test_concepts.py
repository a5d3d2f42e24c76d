"""Concepts on photos that are each dark or bright, with a red and a blue patch that are boxed."""

import numpy as np
import pytest
from PIL import Image

from boxaudit.errors import InputError
from boxaudit.learning.teaching import concepts
from boxaudit.learning.teaching.concepts import Concept
from boxaudit.review.filter import Filter
from tests.builders import audit_of, make_dataset

IMAGES = [f"{n}.png" for n in range(24)]
DARK = np.arange(24) % 2 == 0
RED = np.arange(48) % 2 == 0


def save(audit, name, concept):
    audit.decide(lambda state: concepts.save(state, name, concept))


@pytest.fixture
def audit(tmp_path):
    boxes = [(image, "ball", (x, 30, 30, 30), 0.5) for image in IMAGES for x in (10, 60)]
    dataset, rng = make_dataset(boxes), np.random.default_rng(0)
    for image, dark in zip(IMAGES, DARK, strict=True):
        pixels = np.full((100, 100, 3), 30 if dark else 200)
        pixels[30:60, 10:40], pixels[30:60, 60:90] = (200, 20, 20), (20, 20, 120)
        noisy = pixels + rng.integers(0, 40, pixels.shape)
        Image.fromarray(noisy.astype(np.uint8)).save(tmp_path / image)
    dataset.photos["file"] = [str(tmp_path / image) for image in IMAGES]
    audit = audit_of(dataset, tmp_path / "workspace")
    audit.index()
    ids = audit.detections["id"].astype(str)
    save(audit, "red", Concept("crops", dict(zip(ids, [1, -1, 1, -1], strict=False)), "ball"))
    save(audit, "night", Concept("photos", dict(zip(IMAGES, [1, -1, 1, -1], strict=False))))
    return audit


def test_a_concept_filters_detections_and_photos(audit):
    assert audit.select(Filter(concept="red")).tolist() == RED.tolist()
    assert audit.select_photos(Filter(concept="red")).all()
    assert audit.select_photos(Filter(concept="night")).tolist() == DARK.tolist()
    assert audit.select(Filter(concept="night")).tolist() == DARK.repeat(2).tolist()


def test_scores_tell_each_samples_label_and_confidence(audit):
    crops, photos = (audit.parts.concepts.scores(name) for name in ("red", "night"))
    assert crops["id"].tolist() == audit.detections["id"].tolist()
    assert crops["taught"].dropna().tolist() == [1, -1, 1, -1]
    assert (crops["confidence"] > 0).tolist() == crops["positive"].tolist() == RED.tolist()
    assert photos.loc[photos["positive"], "image"].tolist() == IMAGES[::2]


def test_verdicts_spare_the_reviewed_and_only_labelled_crops_are_evidence(audit):
    audit.confirm(audit.detections["id"][47])
    proposal = audit.parts.concepts.propose("red", positive=False)
    audit.decide(lambda state: concepts.judge(state, proposal, "rejected"))
    verdicts = audit.detections["verdict"]
    assert verdicts[~RED].tolist() == ["rejected"] * 23 + ["confirmed"]
    assert (verdicts[RED] == "unreviewed").all()
    assert np.flatnonzero(audit.state().evidence == -1).tolist() == [1, 3]
    audit.undo()
    assert (audit.detections["verdict"] == "rejected").sum() == 0


def test_a_proposal_keeps_to_its_sureness_and_its_mask(audit):
    engine, ids = audit.parts.concepts, audit.detections["id"]
    assert set(engine.propose("red", positive=True, sureness=1).ids) == {ids[0], ids[2]}
    masked = engine.propose("night", positive=True, among=RED)
    assert set(masked.ids) == set(ids[RED & DARK.repeat(2)])


def test_no_concept_is_lost_to_a_name_or_a_deletion(audit):
    engine = audit.parts.concepts
    red, night = engine.get("red"), engine.get("night")
    with pytest.raises(InputError, match="already a concept red"):
        save(audit, " red ", night)
    audit.decide(lambda state: concepts.delete(state, "red"))
    with pytest.raises(InputError, match="no concept 'red'"):
        audit.select(Filter(concept="red"))
    audit.undo()
    assert engine.saved() == {"night": night, "red": red}


@pytest.mark.parametrize(
    ("name", "concept", "message"),
    [
        ("one side", Concept("photos", {"0.png": 1}), "a negative and a positive"),
        ("too far", Concept("photos", {"0.png": 2, "1.png": -1}), "from -1"),
        ("no table", Concept("table", {"a": 1, "b": -1}), "names a table"),
        (" ", Concept("photos", {"0.png": 1, "1.png": -1}), "empty"),
    ],
)
def test_unusable_concepts_are_not_saved(audit, name, concept, message):
    with pytest.raises(InputError, match=message):
        save(audit, name, concept)


def test_a_concept_whose_examples_are_gone_says_so(audit):
    save(audit, "old", Concept("crops", {"1": 1, "2": -1}))
    with pytest.raises(InputError, match="no longer in the data"):
        audit.select(Filter(concept="old"))
