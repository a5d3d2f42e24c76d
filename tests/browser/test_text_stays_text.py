"""Every page, chart and tooltip, and the report, on data in which every name is markup."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from dashboard.pages import all_pages
from tests.meetings.albums import CLASSES, MARKUP
from tests.meetings.clients import ask
from tests.meetings.venue import Meeting

INJECTED = '[data-injected], img[src="x"], .js-plotly-plot a'
BUSY = (
    "[aria-busy=true], [data-dash-is-loading=true], [data-fragment]:not([data-revision]):empty,"
    ".panel:empty, .chart:not(:has(.main-svg))"
)
HOVER_EVERY_TRACE = """() => [...document.querySelectorAll(".js-plotly-plot")].flatMap((plot) =>
  plot.data.flatMap((trace, curveNumber) => [0, 1, 2, 3, 4].map((n) => {
    if (n >= (trace.z ?? trace.x ?? []).length) return "";
    Plotly.Fx.unhover(plot);
    Plotly.Fx.hover(plot, [{curveNumber, pointNumber: trace.z ? [n, n] : n}]);
    const layer = plot.querySelector(".hoverlayer");
    return layer.querySelector("a") ? "a link" : layer.textContent;
  })))"""


@pytest.fixture(scope="module")
def meeting(tmp_path_factory):
    server = Meeting(tmp_path_factory.mktemp("meeting"))
    yield server
    server.stop()


def settle(page):
    expect(page.locator("main .page")).to_be_visible()
    for _ in range(2):  # what has come may ask for more
        page.wait_for_timeout(300)
        expect(page.locator(BUSY)).to_have_count(0)


def tooltips(page):
    """Of all charts, once the page is known to hold no element that a name made."""
    assert page.locator(INJECTED).count() == 0
    said = page.evaluate(HOVER_EVERY_TRACE)
    assert "a link" not in said
    return " ".join(said)


@pytest.mark.parametrize("path", [page.path for page in all_pages()])
def test_a_page_shows_names_as_they_are(meeting, visit, path):
    page = visit(meeting, f"{path}?size=3&common=100", name=f"{MARKUP}Ann", refusals=True)
    settle(page)
    seen = tooltips(page)
    assert path not in ("", "metrics") or CLASSES[3] in seen
    views = page.locator("main :is([data-choice], .agenda a)").evaluate_all(
        "all => all.map(choice => choice.dataset.go)"
    )
    for view in [*views, *(f"?{urlencode({'label': label})}" for label in CLASSES[2:4])]:
        page.evaluate("target => boxaudit.go(target)", view)
        settle(page)
        seen += tooltips(page) + page.locator("main").text_content()
    assert MARKUP in seen or CLASSES[2] in seen
    assert page.title().endswith(f"{MARKUP}album · Boxaudit")


def test_the_report_draws_offline_keeps_names_as_they_are_and_prints(meeting, visit, tmp_path):
    file = tmp_path / "report.html"
    file.write_bytes(ask(meeting, "report.html?size=3").body)
    page = visit(meeting, link=file.as_uri(), offline=True)
    charts = page.locator("[data-figure]").count()
    assert charts == 8
    expect(page.locator("[data-figure]:has(.main-svg :is(.trace, .hm))")).to_have_count(charts)
    assert all(name in tooltips(page) for name in CLASSES)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert page.locator("img").count() > 10

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
    assert 4 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 12
