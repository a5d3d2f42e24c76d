import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import boxaudit
from benchmarks.queue import Trial, real_ones, tiles_until
from boxaudit import Filter, InputError
from boxaudit.learning.queueing.alike import DOUBTFUL
from boxaudit.learning.queueing.clues import CLASS, CLUES
from boxaudit.learning.queueing.model import Model
from tests.builders import audit_of, make_dataset
from tests.servers import DEMO, ROOT

BOX = (10, 10, 20, 20)


def chances(audit):
    return audit.parts.queue.probabilities()


def scattered(n=600, *, scores=True):
    """One detection a photo. Whether it is real depends on its size, and not on its score."""
    random = np.random.default_rng(0)
    sides = random.uniform(5, 60, n)
    rows = [
        (f"{i}.jpg", "ab"[i % 2], (0, 0, side, side), *[random.uniform(0.3, 0.7)] * scores)
        for i, side in enumerate(sides)
    ]
    return make_dataset(rows), random.random(n) < 1 / (1 + (45 / sides) ** 4)


@pytest.fixture(scope="module")
def demo_real(tmp_path_factory):
    truth, folder = DEMO.with_name("demo-truth.json"), tmp_path_factory.mktemp("truth")
    return real_ones(boxaudit.open(DEMO, truth=truth, workspace=folder).dataset, 0.5)


@pytest.fixture
def demo(indexed, demo_real):
    return Trial(boxaudit.open(DEMO, workspace=indexed), demo_real)


def test_with_nothing_else_to_go_by_the_orders_follow_the_score(tmp_path):
    scores = [0.3, 0.95, 0.02, 0.55, 0.8]
    audit = audit_of(make_dataset([(f"{s}.jpg", "a", BOX, s) for s in scores]), tmp_path)
    assert audit.queue(9)["score"].tolist() == sorted(scores, reverse=True)
    assert audit.queue(9, order="wrong")["score"].tolist() == sorted(scores)
    assert audit.queue(1, order="unsure")["score"].tolist() == [0.55]
    assert audit.queue(1)["reason"].tolist() == ["High score"]
    assert audit.queue(1, order="wrong")["reason"].tolist() == ["Low score"]
    assert list(audit.queue(0).columns) == [*audit.detections.columns, "probability", "reason"]


@pytest.mark.parametrize("scores", [True, False])
def test_it_learns_what_the_score_does_not_tell(tmp_path, scores):
    dataset, real = scattered(scores=scores)
    trial = Trial(audit_of(dataset, tmp_path), real)
    assert tiles_until(trial.batches("real"), 0.7 * real.sum()) < 0.5 * len(real)
    assert "Size of wrong ones" in trial.audit.queue(24, order="wrong")["reason"].tolist()


def test_it_learns_which_class_is_wrong(tmp_path):
    rows = [(f"{i}.jpg", "ab"[i % 2], BOX, 0.5) for i in range(200)]
    trial = Trial(audit_of(make_dataset(rows), tmp_path), np.arange(200) % 2 == 1)
    trial.review(1)
    batch = trial.audit.queue(24)
    assert set(zip(batch["label"], batch["reason"], strict=True)) == {("b", "Class often real")}
    assert set(trial.audit.queue(24, label="a")["label"]) == {"a"}


def test_captions_and_the_owners_history_raise_a_detection(tmp_path):
    images = ["ann/1.jpg", "bob/1.jpg", "cy/1.jpg", "bob/2.jpg"]
    rows = [(image, "cat", BOX, 0.5) for image in images]
    audit = audit_of(make_dataset(rows, captions={"cy/1.jpg": "Two cats asleep"}), tmp_path)
    audit.confirm(audit.detections["id"][3])
    batch = audit.queue(3)
    assert batch["image"].tolist() == ["cy/1.jpg", "bob/1.jpg", "ann/1.jpg"]
    assert batch["reason"].tolist()[:2] == ["In the caption", "Owner has one"]


def test_a_box_on_a_rejected_one_is_likely_wrong(tmp_path):
    rows = [
        ("1.jpg", "a", BOX, 0.5),
        ("2.jpg", "a", BOX, 0.5),
        ("2.jpg", "a", (11, 10, 20, 20), 0.5),
    ]
    audit = audit_of(make_dataset(rows), tmp_path)
    audit.reject(audit.detections["id"][2])
    first = audit.queue(1, order="wrong").iloc[0]
    assert (first["image"], first["reason"]) == ("2.jpg", "On a rejected box")


def test_unseen_rejections_leave_the_queue_and_teach_nothing(demo):
    audit = demo.audit
    demo.review(2)
    before, batch = chances(audit), audit.queue(100)["id"]
    audit.reject([], unseen=batch)
    assert np.array_equal(chances(boxaudit.open(DEMO, workspace=audit.workspace.folder)), before)
    assert not audit.queue(10_000)["id"].isin(batch).any()


def test_the_truth_changes_nothing(demo, tmp_path):
    demo.review(2)
    copy = shutil.copytree(demo.audit.workspace.folder, tmp_path / "copy")
    informed = boxaudit.open(DEMO, truth=DEMO.with_name("demo-truth.json"), workspace=copy)
    assert informed.queue(48)["id"].tolist() == demo.audit.queue(48)["id"].tolist()


def test_a_new_worker_agrees_with_one_that_followed_every_decision(demo, monkeypatch):
    monkeypatch.setattr("boxaudit.learning.queueing.history._EXAMPLES", 5)
    audit, random = demo.audit, np.random.default_rng(0)
    ids = audit.dataset.detections.id
    for _ in range(12):
        demo.judge(random.choice(ids, 40, replace=False))
        chances(audit)
        audit.restore(random.choice(ids, 100, replace=False))
        audit.relabel(random.choice(ids), "another class")
        audit.parts.queue.like(random.choice(ids, 3), audit.select())
        fresh = boxaudit.open(DEMO, workspace=audit.workspace.folder)
        assert np.array_equal(chances(audit), chances(fresh))


def test_undo_brings_the_old_order_back(demo):
    before = demo.audit.queue(24)
    demo.audit.reject(before["id"])
    assert (chances(demo.audit) == 0).sum() == 24
    demo.audit.undo()
    assert demo.audit.queue(24).equals(before)


def test_threads_share_one_fit_a_change_of_evidence(demo, monkeypatch):
    fits, fit = [], Model.fit
    monkeypatch.setattr(Model, "fit", lambda *given: fits.append(1) or fit(*given))
    demo.judge(demo.audit.dataset.detections.id[:50])
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(chances, [demo.audit] * 6))
    demo.audit.mark_done(demo.audit.dataset.images[0])
    assert all(answer is chances(demo.audit) for answer in answers)
    assert len(fits) == 1


def test_it_picks_up_the_index_when_that_is_ready(workspace, demo_index, demo_real):
    audit = boxaudit.open(DEMO, workspace=workspace)
    assert "Like the reference" not in audit.queue(100)["reason"].tolist()
    shutil.copytree(demo_index / "cache/index", workspace / "cache/index")
    assert "Like the reference" in audit.queue(100)["reason"].tolist()


def test_the_demo_is_ranked_better_than_by_score(demo):
    demo.review(5)
    rest = demo.audit.state().evidence == 0
    by_score, learnt = (
        average_precision_score(demo.real[rest], merit[rest])
        for merit in (demo.audit.dataset.detections.score, chances(demo.audit))
    )
    assert learnt > by_score + 0.05


def test_the_first_page_needs_neither_scikit_learn_nor_scipy(indexed):
    code = (
        f"import sys, boxaudit; boxaudit.open({str(DEMO)!r}, workspace={str(indexed)!r}).queue(24);"
        "print([name for name in ('sklearn', 'scipy') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "[]\n"


def test_photos_with_no_pixels_and_no_references_are_ranked_too(tmp_path):
    dataset = boxaudit.open(DEMO, workspace=tmp_path / "read").dataset
    files = dataset.photos["file"].where(dataset.photos.index < 3, "")
    photos = dataset.photos.assign(file=files)
    audit = audit_of(replace(dataset, photos=photos, references=dataset.references[:0]), tmp_path)
    audit.index()
    audit.confirm(dataset.detections.id[:5])
    rest = chances(audit)[5:]
    assert ((rest > 0) & (rest < 1)).all()


def test_real_left_waits_for_verdicts_and_then_holds_the_true_number(tmp_path):
    dataset, real = scattered()
    trial = Trial(audit_of(dataset, tmp_path), real)
    queue, everything = trial.audit.parts.queue, trial.audit.select()
    trial.review(1)
    assert queue.real_left(everything) is None
    held = []
    for _ in trial.batches("real"):
        left, waiting = queue.real_left(everything), trial.audit.state().evidence == 0
        assert 0 <= left.low <= left.estimate <= left.high <= waiting.sum()
        held.append(left.low <= real[waiting].sum() <= left.high)
        by_class = [queue.real_left(trial.audit.select(Filter(label=c))).estimate for c in "ab"]
        assert sum(by_class) == pytest.approx(left.estimate)
    assert np.mean(held) >= 0.8 and left.high == 0


def test_like_offers_doubtful_ones_of_the_class_and_decides_nothing(demo):
    demo.review(6)
    audit, boxes = demo.audit, demo.audit.dataset.detections
    revision, offered = audit.state().revision, []
    for id, label in audit.queue(20, order="wrong")[["id", "label"]].to_numpy():
        mask = audit.select(Filter(score=0.28))
        alike = audit.parts.queue.like([id], mask)
        rows = boxes.rows_of(alike.ids)
        assert id not in alike.ids and mask[rows].all() and not audit.state().verdict[rows].any()
        assert set(audit.detections["label"][rows]) <= {label}
        assert alike.expected_real <= DOUBTFUL * len(rows)
        offered += rows.tolist()
    assert len(offered) >= 20 and demo.real[offered].mean() < DOUBTFUL
    assert audit.state().revision == revision


def test_with_no_index_like_goes_by_shape(tmp_path):
    boxes = [BOX, (50, 50, 21, 21), (0, 0, 90, 5), BOX, *[BOX] * 20]
    rows = [(f"{i}.jpg", "a", box, 0.9 if i == 3 else 0.01) for i, box in enumerate(boxes)]
    audit = audit_of(make_dataset(rows), tmp_path)
    ids = audit.detections["id"]
    audit.reject(ids[4:])
    assert audit.parts.queue.like([ids[0]], audit.select()).ids.tolist() == [ids[1]]


def test_reasons_fit_under_a_tile():
    assert max(len(words) for clue in (CLASS, *CLUES.values()) for words in clue.words) <= 20


def test_no_detections(tmp_path):
    audit = audit_of(make_dataset(images=["a.jpg"]), tmp_path)
    assert audit.queue(5).empty
    assert not len(audit.parts.queue.like([], audit.select()).ids)


def test_odd_boxes_and_scores(tmp_path):
    boxes = [(0, 0, 0, 0), (-500, 5, 1e9, 1e-9), BOX, BOX]
    rows = [("1.jpg", "a", box, s) for box, s in zip(boxes, [0, 1, np.nan, 0.5], strict=True)]
    dataset = make_dataset(rows)
    dataset.photos[["width", "height"]] = 0
    audit = audit_of(dataset, tmp_path)
    audit.confirm(audit.detections["id"][0])
    assert audit.queue(9)["probability"].between(0, 1, "neither").tolist() == [True] * 3


@pytest.mark.parametrize("arguments", [(-1,), (1.5,), (5, "no such class"), (5, None, "best")])
def test_bad_arguments(tmp_path, arguments):
    with pytest.raises(InputError):
        audit_of(scattered(5)[0], tmp_path).queue(*arguments)
