"""The Metrics page's panels and picks, through the server but with no browser."""

import html
import json
import re
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest

from boxaudit.boxes import Boxes
from dashboard import selection
from dashboard.factory import create_site
from dashboard.figures import calibration, confusion, curves, thresholds
from dashboard.pages.metrics import PAGE
from dashboard.summary import as_json, as_text
from dashboard.view import View
from tests.analysis.scenes import plausible, tangled
from tests.builders import audit_of, make_dataset

BOX = (10, 10, 20, 20)
MARKUP = '<a href="x">%{y} & b:c</a>'
TABLES = [("metric-numbers", ""), ("metric-classes", ""), ("metric-errors", "")]
TABLES += [("metric-details", tab) for tab in ("runs", "slices", "truth")]
CHARTS = {
    "curves": curves,
    "confusion": confusion,
    "threshold": thresholds,
    "calibration": calibration,
}


def with_second_run(dataset):
    run = dataset.detections
    second = replace(run, id=run.id + 1, xywh=run.xywh + np.array([2, 0, 0, 0]))
    return replace(dataset, runs={"old": run, "new": second})


class Page:
    def __init__(self, dataset, folder):
        self.audit = audit_of(dataset, folder)
        self.site = create_site(self.audit, pages=[PAGE])

    def fragment(self, name, **view):
        headers = {"Authorization": f"Bearer {self.site.access.token}"}
        client = self.site.app.server.test_client()
        response = client.post(f"/fragment/{name}", json=view, headers=headers)
        assert response.status_code == 200, response.text
        return response.json["html"]

    def picked(self, link):
        return selection.picked(self.site, self.audit, View(dict(parse_qsl(link[1:]))))

    def everything(self, **view):
        """All the HTML and figures of a view, and the grid of each kind of link in them."""
        card = self.audit.scorecard(View(view).filter)
        parts = [self.fragment(name, tab=tab, **view) for name, tab in TABLES]
        parts += [self.fragment("metric-details", tab=tab, **view) for tab in CHARTS]
        parts += [json.dumps(chart.figure(card)) for chart in CHARTS.values()]
        links = re.findall(r'"\?([^"]*pick=[^"]*)"', html.unescape("".join(parts)))
        picks = {(p["pick"], p.get("of")): p for p in (dict(parse_qsl(link)) for link in links)}
        return parts + [self.fragment("grid", **view | pick) for pick in picks.values()]


def test_every_count_opens_as_many_tiles_as_it_says(tmp_path):
    page = Page(with_second_run(plausible(3)), tmp_path)
    markup = "".join(page.fragment(name, tab=tab, score=0.3) for name, tab in TABLES)
    counts = re.findall(r'data-go="(\?[^"]+)"[^>]*>(?:<strong>|All )?(\d+)[< ]', markup)
    heatmap = confusion.figure(page.audit.scorecard(View({"score": 0.3}).filter))["data"][0]
    cells = zip(np.ravel(heatmap["customdata"]), np.ravel(heatmap["text"]), strict=True)
    counts += [(link, text) for link, text in cells if link]
    assert len(counts) > 50
    for link, number in counts:
        assert len(page.picked(f"{html.unescape(link)}&score=0.3")) == int(number), link


def test_each_point_of_the_calibration_plot_opens_its_detections(tmp_path):
    page = Page(plausible(4), tmp_path)
    card = page.audit.scorecard()
    links = calibration.figure(card)["data"][0]["customdata"]
    assert [len(page.picked(link)) for link in links] == card.calibration()["detections"].tolist()


def test_a_point_of_a_class_s_curve_sets_the_score_that_reaches_its_recall(tmp_path):
    audit = audit_of(plausible(4), tmp_path)
    curve = curves.figure(audit.scorecard(View({"label": "dog"}).filter))["data"][0]
    score = float(dict(parse_qsl(curve["customdata"][30][1:]))["score"])
    at, above = (
        audit.scorecard(View({"label": "dog", "score": s}).filter) for s in (score, score + 0.01)
    )
    assert above.rates().recall < curve["x"][30] <= at.rates().recall


def test_a_large_matrix_keeps_the_classes_that_are_confused(tmp_path):
    truth = [(f"{i}", f"class{i}", BOX) for i in range(30)]
    found = [
        (image, "class7" if label == "class25" else label, box, 0.9) for image, label, box in truth
    ]
    figure = confusion.figure(audit_of(make_dataset(found, truth), tmp_path).scorecard(), most=2)
    assert figure["layout"]["yaxis"]["ticktext"] == ["class7", "class25", "background"]
    assert figure["data"][0]["text"] == [["1", "", ""], ["1", "", ""], ["", "", ""]]


ODD = {
    "crowds and empty classes": tangled(1),
    "no detections": make_dataset([], [("a/1", "cat", BOX)], images=["b/1"]),
    "no true boxes": make_dataset([("a/1", "cat", BOX, 0.9)], [], images=["b/1"]),
    "no scores": with_second_run(make_dataset([("a/1", "cat", BOX)] * 2, [("b/1", "cat", BOX)])),
    "nothing wrong": make_dataset(
        [("a/1", "cat", BOX, 1.0)], [("a/1", "cat", BOX)], images=["b/1"]
    ),
    "scores past 1": make_dataset([("a/1", "cat", BOX, 80.0)], [("b/1", "cat", BOX)]),
    "an empty second run": replace(
        plausible(0, 3), runs={"old": plausible(0, 3).detections, "new": Boxes.build()}
    ),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", ODD)
def test_odd_data_shows_dashes_and_never_fails(case, tmp_path):
    page = Page(ODD[case], tmp_path)
    shown = [as_text(page.audit, 0), as_json(page.audit, 0).decode()]
    for view in ({}, {"label": "cat", "owner": "b", "score": 1}):
        shown += page.everything(**view)
    assert not re.findall(r"\b(?:nan|inf|None)\b", " ".join(shown))


def test_users_names_stay_text(tmp_path):
    truth = [(f"{MARKUP}/1", MARKUP, BOX), ("b/1", "cat", BOX)]
    found = [(image, MARKUP, box, 0.9) for image, _, box in truth]
    dataset = make_dataset(found, truth)
    page = Page(
        replace(dataset, runs={"old": dataset.detections, MARKUP: dataset.detections}), tmp_path
    )
    for view in ({}, {"label": MARKUP}):
        shown = " ".join(page.everything(**view))
        assert "&lt;a href" in shown
        assert "<a href" not in shown
