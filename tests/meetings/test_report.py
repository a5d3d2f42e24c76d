"""What the report says, against answers that are known from how its data was made."""

import html
import io
import json
import re
import sqlite3
from base64 import b64decode
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

import boxaudit
from boxaudit.review.activity import moment
from dashboard.report.document import report
from tests.builders import audit_of, make_dataset
from tests.meetings.albums import write_album
from tests.meetings.clients import command, contents

BOX = (10, 10, 20, 20)


def sections(content):
    """Each section's text, by its anchor."""
    found = re.findall(r'<section id="(\w+)">(.*?)</section>', content.decode(), re.S)
    return {
        name: " ".join(html.unescape(re.sub(r"<.*?>", " ", body, flags=re.S)).split())
        for name, body in found
    }


def pictures(content):
    return [b64decode(text) for text in re.findall(rb'"data:image/jpeg;base64,(.+?)"', content)]


CASES = {
    "nothing but photos": ({"images": ["a.jpg"]}, set()),
    "truth alone": ({"truth": [("a.jpg", "cup", BOX)]}, set()),
    "one detection": ({"detections": [("a.jpg", "cup", BOX, 0.5)]}, {"classes", "confidence"}),
    "no scores": (
        {"detections": [("a.jpg", "cup", BOX)], "truth": [("a.jpg", "cup", BOX)]},
        {"classes"},
    ),
    "empty truth": (
        {"detections": [("a.jpg", "cup", BOX, 0.5)], "truth": []},
        {"classes", "confidence"},
    ),
    "owners": (
        {"detections": [(f"{owner}/a.jpg", "cup", BOX, 0.5) for owner in "AB"]},
        {"classes", "confidence", "totem"},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_report_has_the_sections_that_its_data_allows_before_and_after_all_is_rejected(
    workspace, case
):
    rows, extra = CASES[case]
    audit = audit_of(make_dataset(**rows), workspace)
    first = sections(report(audit))
    assert first.keys() == {"findings", "accuracy", "reviewers", "data"} | extra
    audit.reject(audit.detections["id"])
    audit.mark_done(audit.images["image"])
    later = sections(report(audit))
    assert "changes" in later
    for text in (*first.values(), *later.values()):
        assert not re.search(r"\b(nan|None|inf)\b", text), text


def test_the_findings_follow_the_data(tmp_path):
    def findings(label, wrong):
        rows = [(f"{n}.jpg", name, BOX, 0.9) for n in range(4) for name in ("cup", "pen")]
        truth = [row[:3] for row in rows if row[1] != label or int(row[0][0]) >= wrong]
        audit = audit_of(make_dataset(rows, truth), tmp_path / label)
        return sections(report(audit))["findings"]

    assert "The most false detections are of pen (3)." in (text := findings("pen", 3))
    assert "62.5% are right, and they find 100.0% of the objects" in text
    assert "The most false detections are of cup (1)." in (text := findings("cup", 1))
    assert "87.5% are right" in text


def test_precision_is_given_only_from_a_random_sample(workspace):
    rows = [(f"{n}.jpg", "cup", BOX, 0.3 + n / 400) for n in range(200)]
    audit = audit_of(make_dataset(rows), workspace)
    audit.confirm(audit.detections["id"][:10])
    assert "no random sample" in sections(report(audit))["accuracy"]
    drawn = audit.spot_check(40, seed=0)["id"]
    audit.confirm(drawn[:10])
    audit.reject(drawn[10:])
    found = audit.precision()
    said = f"about {found.estimate:.1%}, with a 95% interval of {found.low:.1%} to {found.high:.1%}"
    assert f"{said}, from 40 random checks" in sections(report(audit))["findings"]


def test_a_stray_caption_does_not_unseat_a_totem_that_reviewers_have_checked(workspace):
    images = [f"{owner}/{n}.jpg" for owner in "ABC" for n in range(2)]
    dataset = make_dataset(images=images, labels=["cup", "pen"], captions={"C/0.jpg": "A cup."})
    audit = audit_of(dataset, workspace)
    for image in images[:4]:
        audit.add(image, "cup", BOX)
    for image in images[3:5]:
        audit.add(image, "pen", BOX)
    findings = sections(report(audit, group_size=2))["findings"]
    assert "The best fit for a group of 2 owners is cup: A, B." in findings
    assert "By captions and reviewed boxes, pen would lead." in findings


def test_what_changed_is_counted_from_the_chosen_moment_in_its_zone(workspace):
    audit = audit_of(make_dataset([(f"{n}.jpg", "cup", BOX, 0.5) for n in range(9)]), workspace)
    ids, ann, bob = audit.detections["id"], audit.by("Ann"), audit.by("Bob")
    ann.confirm(ids[:4])
    bob.reject(ids[3:6])
    bob.resolve(audit.agenda["key"][0], "A shadow.", "rejected")
    ann.confirm(ids[8])
    ann.undo()
    with closing(sqlite3.connect(workspace / "review.sqlite")) as log, log:
        log.execute("UPDATE decisions SET at = '2026-03-0' || number || 'T23:30:00+00:00'")
    audit = audit_of(audit.dataset, workspace)

    def since(text):
        return sections(report(audit, since=moment(text)))

    said = since("2026-03-02T00:00+00:00")
    assert "Since 2 Mar 2026, 4 decisions by 2 reviewers" in said["findings"]
    assert "Boxes confirmed 4 3 -1 Boxes rejected 0 3 +3" in said["changes"]
    assert "Rejected. A shadow. Bob, 3 Mar 2026, 23:30" in said["agenda"]
    said = since("2026-03-02T00:00+01:00")
    assert "5 decisions by 2 reviewers: boxes confirmed +3" in said["changes"]
    assert "Bob, 4 Mar 2026, 00:30" in said["agenda"]
    assert "Nothing has been decided since 1 Apr 2026." in since("2026-04-01")["findings"]


def test_a_long_agenda_of_noisy_photos_stays_under_ten_megabytes(tmp_path, workspace):
    truth, random = (
        write_album(tmp_path / "album", [f"class {n}" for n in range(5)]),
        np.random.default_rng(0),
    )
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    for file in (tmp_path / "album").rglob("*.jpg"):
        Image.fromarray(255 * random.integers(0, 2, (208, 208, 3), np.uint8)).save(
            file, quality=100
        )
    audit = boxaudit.open(tmp_path / "album", workspace=workspace)
    for number in range(90):
        audit.flag(f"Item {number}", image="Ann/photo_0.jpg")
    content = report(audit)
    assert len(content) < 10**7
    assert "Item 89" in sections(content)["agenda"]
    assert Image.open(io.BytesIO(pictures(content)[-1])).size == (208, 208)


def test_the_command_replaces_a_report_and_nothing_else(tmp_path, workspace):
    write_album(album := tmp_path / "album")
    (album / "Ann" / "photo_1.jpg").write_bytes((album / "Ann" / "photo_1.jpg").read_bytes()[:700])
    out, before = tmp_path / "new folder" / "report.html", contents(album)
    for size in (2, 3):
        result = command(
            "report", album, "--workspace", workspace, "--out", out, "--group-size", size
        )
        assert result.stdout.startswith(f"Wrote {out}")
        assert f"a group of {size} owners" in sections(out.read_bytes())["findings"]
    assert pictures(out.read_bytes())
    for options, cause in (
        (["--out", album / "Ann" / "photo_0.csv"], "must name an HTML file"),
        (["--out", out, "--since", "Monday"], "is not a date"),
        (["--out", out / "report.html"], "Cannot write"),
    ):
        result = command("report", album, "--workspace", workspace, *options)
        assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
        assert cause in result.stderr
    assert contents(album) == before
    assert list(out.parent.iterdir()) == [out]


REAL = {
    "vast-mc2": ({"data": "vast-mc2"}, "74 problems in the files"),
    "vast-mc2 with truth": (
        {"data": "vast-mc2", "truth": "vast-mc2-truth.json"},
        "8 owners is canadaPencil",
    ),
    "ppe-yolo": ({"data": "ppe-yolo"}, "AP is 0.608 and AP50 0.874"),
    "voc100": (
        {
            "data": "voc100",
            "truth": "voc100/gts/coco_format_v2",
            "predictions": "voc100/dets/coco_format",
        },
        "AP is 0.347 and AP50 0.610",
    ),
    "retail-coco": ({"data": "retail-coco"}, "AP is 0.909 and AP50 0.984"),
    "coco-100": ({"data": "coco-100"}, "AP is 0.505 and AP50 0.697"),
}


@pytest.mark.parametrize("name", REAL)
def test_public_data_sets(real_data, workspace, name):
    paths, known = REAL[name]
    audit = boxaudit.open(
        **{key: real_data / path for key, path in paths.items()}, workspace=workspace
    )
    content = report(audit)
    assert known in sections(content)["findings"]
    assert len(content) < 10**7
    assert (len(pictures(content)) > 10) == (name != "coco-100")
