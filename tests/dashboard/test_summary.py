import json
import sys

import pytest

import boxaudit
from dashboard.cli import main
from dashboard.summary import as_json, as_text
from tests.builders import audit_of, make_dataset
from tests.servers import DEMO, DEMO_TRUTH

BOX = (10, 10, 20, 20)


@pytest.fixture
def summary(monkeypatch, capsys, workspace):
    """Runs the command, and gives its status, its output and its errors."""

    def run(*arguments):
        command = ["boxaudit", "summary", *arguments, "--workspace", workspace]
        monkeypatch.setattr(sys, "argv", [str(word) for word in command])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def strict(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def test_without_truth_it_says_what_was_read_and_lists_each_problem(summary, workspace):
    status, text, _ = summary(DEMO)
    audit = boxaudit.open(DEMO, workspace=workspace)
    assert status == 0
    assert f"{len(audit.images)} photos, {len(audit.detections):,} detections" in text
    assert audit.dataset.understood
    assert all(sentence in text for sentence in audit.dataset.understood)
    assert len(audit.problems)
    for file, line, reason in audit.problems.itertuples(index=False):
        assert f"{file}:{line}: {reason}" in text
    assert "Pass --truth" in text


def test_json_has_the_same_keys_with_and_without_truth(summary, workspace):
    bare = strict(summary(DEMO, "--json")[1])
    full = strict(summary(DEMO, "--truth", DEMO_TRUTH, "--json", "--score", 0.5)[1])
    audit = boxaudit.open(DEMO, truth=DEMO_TRUTH, workspace=workspace)
    assert list(bare) == list(full)
    assert bare["metrics"] is bare["evaluation"] is bare["truth"] is None
    assert bare["problems"] == audit.problems.to_dict("records")
    by_class = {row["label"]: row["detections"] for row in bare["detections_by_class"]}
    assert by_class == audit.detections["label"].value_counts().to_dict()
    assert full["metrics"]["ap"] == audit.metrics().ap
    counts = full["evaluation"]
    assert counts["true"] + counts["false"] == (audit.detections["score"] >= 0.5).sum()
    assert counts["true"] + counts["unfound"] == full["truth"] == len(audit.truth)


def test_it_fails_a_pipeline_below_the_bar_and_still_prints(summary, workspace):
    ap = boxaudit.open(DEMO, truth=DEMO_TRUTH, workspace=workspace).metrics().ap
    status, text, error = summary(DEMO, "--truth", DEMO_TRUTH, "--fail-under", ap)
    assert (status, error) == (0, "")
    assert f"{ap:.4f}" in text
    status, text, error = summary(DEMO, "--truth", DEMO_TRUTH, "--json", "--fail-under", ap + 1e-6)
    assert status == 3
    assert strict(text)["metrics"]["ap"] == ap
    assert "below" in error


def test_a_bar_that_cannot_be_checked_never_passes(summary):
    status, _, error = summary(DEMO, "--fail-under", 0)
    assert status == 1
    assert "--truth" in error
    assert summary(DEMO, "--truth", DEMO_TRUTH, "--fail-under", 50)[0] == 2


def test_a_wrong_path_gets_one_line(summary, tmp_path):
    status, text, error = summary(tmp_path / "absent", "--json")
    assert (status, text, error.count("\n")) == (1, "", 1)
    assert "absent" in error


def test_done_photos_stand_in_for_truth_with_a_caution(tmp_path):
    audit = audit_of(make_dataset([("a", "cat", BOX, 0.9), ("b", "cat", BOX, 0.8)]), tmp_path)
    audit.confirm(audit.detections["id"][0])
    audit.mark_done("a")
    assert "1 of 2 photos marked done, with 1 box: too few" in as_text(audit, 0)
    assert strict(as_json(audit, 0))["evaluation"]["against"] == "done photos"


def test_names_cannot_steer_the_terminal(tmp_path):
    label = "cat\x1b[2J\n"
    text = as_text(audit_of(make_dataset([("a", label, BOX, 0.9)]), tmp_path), 0)
    assert "\x1b" not in text
    assert r"cat\x1b[2J\n" in text
