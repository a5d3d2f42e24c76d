"""Markup and formulas in names, through every fragment, table and export of a real server."""

import csv
import io
import json
import re
import zipfile
from html.parser import HTMLParser
from pathlib import PurePosixPath
from urllib.parse import urlencode

import pytest

from tests.meetings.albums import CLASSES, MARKUP, OWNERS
from tests.meetings.clients import ask


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.injected, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.injected += [tag for name, _ in attributes if "injected" in name]

    def handle_data(self, data):
        self.text += data


def test_no_fragment_turns_text_into_markup(meeting):
    audit, showing = meeting.audit, set()
    chosen = {"ids": str(audit.detections["id"][2]), "image": audit.images["image"][0]}
    views = [{"label": label, "owner": OWNERS[0], "here": label} | chosen for label in CLASSES[:3]]
    views += [{"item": key} for key in audit.agenda["key"]]
    views += [{"pick": pick, "of": f"{MARKUP}Ann"} for pick in meeting.site.picks]
    for name in meeting.site.fragments:
        for view in views if name == "grid" else [view for view in views if "pick" not in view]:
            answer = ask(meeting, f"fragment/{name}", view | {"width": 900, "height": 500})
            assert answer.status in (200, 400), (name, view)
            page = Page(answer.json.get("html", ""))
            assert page.injected == [], (name, view)
            showing |= {name} if MARKUP in page.text else set()
    assert {
        "grid",
        "history",
        "problems",
        "editor",
        "agenda",
        "agenda-item",
        "reviewers",
    } <= showing


def test_the_report_keeps_text_as_text(meeting):
    answer = ask(meeting, "report.html?size=3")
    page = Page(answer.body.decode())
    assert page.injected == []
    for text in (*CLASSES, *OWNERS, f"={MARKUP}box", f"={MARKUP}outcome", f"{MARKUP}album"):
        assert text in page.text
    assert re.fullmatch(r"attachment; filename=[\w.-]+", answer.headers["Content-Disposition"])


def test_no_cell_of_any_table_is_a_formula(meeting):
    quoted = set()
    asked = urlencode({"name": f"={MARKUP}concept", "size": 3, "common": 100})
    for method, route in meeting.routes():
        if method == "GET" and route.endswith(".csv"):
            answer = ask(meeting, f"{route}?{asked}")
            assert answer.status == 200, route
            for row in csv.reader(io.StringIO(answer.body.decode("utf-8-sig"))):
                formulas = [c for c in row if re.match(r"\s*([=+@]|-(?![\d.e-]+$))", c)]
                assert formulas == [], route
                quoted |= {route for cell in row if cell.startswith("'=")}
    assert {"log.csv", "agenda.csv", "people/totems.csv", "people/similarity.csv"} <= quoted


@pytest.mark.parametrize("format", ["coco", "yolo", "voc", "csv"])
def test_an_export_keeps_names_exact_and_stays_inside_its_folder(meeting, tmp_path, format):
    answer = ask(meeting, f"export.zip?format={format}&unreviewed=1&photos=1")
    with zipfile.ZipFile(io.BytesIO(answer.body)) as bundle:
        paths = list(map(PurePosixPath, bundle.namelist()))
        assert not any(path.is_absolute() or ".." in path.parts for path in paths)
        assert not any(path.name.startswith(".boxaudit") for path in paths)
        if format == "coco":
            names = {c["name"] for c in json.loads(bundle.read("annotations.json"))["categories"]}
            assert set(CLASSES) <= names
    out = tmp_path / "a" / "b" / "export"
    meeting.audit.export(format, out, unreviewed=True, photos=True)
    assert all(file.is_relative_to(out) for file in tmp_path.rglob("*") if file.is_file())
