"""Several browsers on one review."""

import re

import psutil
import pytest
from playwright.sync_api import expect

import boxaudit
from tests.browser.gestures import tile_ids
from tests.meetings.clients import logged
from tests.servers import DEMO

BY_SCORE = "?order=high"  # not a queue, so that all see the same tiles


@pytest.fixture
def audit(workspace):
    return boxaudit.open(DEMO, workspace=workspace, reviewer="Cy")


def tile(page, id):
    return page.locator(f'.tile[data-id="{id}"]')


def judge(page, id, key):
    tile(page, id).click()
    page.keyboard.press(key)


def shows(page, note):
    expect(page.locator("[data-fragment=agenda-item]:not([aria-busy]) h2")).to_have_text(note)


def flag(page, note, subject):
    page.keyboard.press("f")
    page.get_by_role("radio", name=subject).check()
    page.get_by_label("What should the meeting look at?").fill(note)
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_be_hidden()


def test_two_reviewers_disagree_and_settle_it_in_a_meeting(serve, visit, audit):
    server = serve(DEMO, "--prefix", "/team/")
    ann, bob = visit(server, BY_SCORE, name="Ann"), visit(server, BY_SCORE)
    ids = tile_ids(ann)
    assert tile_ids(bob) == ids
    bob.locator("#who").click()
    bob.get_by_label("Your name", exact=True).and_(bob.locator("input")).fill("Bob")
    bob.keyboard.press("Enter")

    place = tile(bob, ids[0]).bounding_box()
    judge(ann, ids[0], "c")
    expect(tile(bob, ids[0])).to_have_attribute("data-status", "confirmed")
    assert (tile_ids(bob), tile(bob, ids[0]).bounding_box()) == (ids, place)
    judge(bob, ids[0], "r")
    expect(tile(ann, ids[0])).to_have_attribute("data-status", "rejected")
    tile(ann, ids[1]).click()
    flag(ann, "Too crowded?", "The photo")
    flag(bob, "The surest ones", "This view")

    for page in (ann, bob):
        page.get_by_role("link", name="Meeting").click()
        shows(page, re.compile("Ann confirmed this .*; Bob rejected it."))
    expect(ann.locator(".about-item")).to_contain_text("rejected by Bob")
    expect(ann.locator(".subject .box")).to_have_count(2)
    ann.keyboard.press("p")
    ann.wait_for_function("() => document.fullscreenElement")
    expect(ann.locator(".top-bar")).to_be_hidden()
    ann.keyboard.press("n")
    ann.keyboard.type("A real one, cropped.")
    ann.keyboard.press("Escape")
    ann.keyboard.press("c")
    shows(ann, "Too crowded?")
    expect(bob.locator(".outcome")).to_contain_text("Confirmed. A real one, cropped. Ann")

    ann.keyboard.press("ArrowRight")
    shows(ann, "The surest ones")
    expect(ann.frame_locator("iframe").locator(".tile").first).to_have_attribute(
        "data-id", str(ids[0])
    )
    ann.keyboard.press("d")
    shows(ann, "Too crowded?")
    ann.keyboard.press("n")
    ann.keyboard.type("Box it all")
    ann.keyboard.press("Enter")
    expect(ann.get_by_text("Nothing is left open.")).to_be_visible()
    ann.keyboard.press("u")
    expect(bob.locator(".agenda-count")).to_contain_text("1 open, 2 resolved")
    ann.keyboard.press("Escape")
    expect(ann.locator(".top-bar")).to_be_visible()

    assert audit.agenda[["kind", "outcome", "resolved_by"]].to_numpy().tolist() == [
        ["dispute", "Confirmed. A real one, cropped.", "Ann"],
        ["flag", "", ""],
        ["flag", "Discussed.", "Ann"],
    ]
    assert audit.reviewed["id"].tolist() == [ids[0]]
    expect(bob.locator(".reviewer").first).to_contain_text("1 confirmed, 1 flagged, 2 resolved")
    bob.get_by_label("Changes since").fill("2026-03-31")
    with bob.expect_download() as saved:
        bob.get_by_role("button", name="Download the report").click()
    assert saved.value.suggested_filename == "demo-report.html"
    assert "Since 31 Mar 2026, 8 decisions by 2 reviewers" in saved.value.path().read_text("utf-8")
    bob.locator(".reviewer").first.click()
    assert tile_ids(bob) == [ids[0]]


def test_the_queue_gives_two_reviewers_different_tiles_and_their_views_are_their_own(serve, visit):
    server = serve()
    first = tile_ids(ann := visit(server, name="Ann"))
    second = tile_ids(bob := visit(server, name="Bob"))
    assert set(second).isdisjoint(first)
    bob.locator("a.bar").first.click()
    expect(bob).to_have_url(re.compile("label="))
    assert (ann.url, tile_ids(ann)) == (server.address, first)


def test_an_edit_on_a_stale_view_is_refused_and_the_current_state_is_shown(serve, visit, audit):
    bob = visit(serve(), BY_SCORE, name="Bob", refusals=True)
    id, held = tile_ids(bob)[0], []
    with bob.expect_request("**/poll"):
        bob.route("**/poll", lambda route: held.append(route))
    while not held:
        bob.wait_for_timeout(100)
    audit.confirm(id)
    judge(bob, id, "r")
    expect(bob.get_by_role("alert")).to_contain_text("Not saved: Cy changed this first")
    bob.unroute("**/poll")
    expect(tile(bob, id)).to_have_attribute("data-status", "confirmed")
    assert audit.reviewed["id"].tolist() == [id]
    assert audit.agenda["kind"].tolist() == ["dispute"]


def test_an_outcome_typed_while_a_colleague_decides_overrides_nothing(serve, visit, audit):
    id = int(audit.detections["id"][0])
    audit.flag("Look", id=id)
    bob = visit(serve(), "meeting", name="Bob", refusals=True)
    shows(bob, "Look")
    bob.get_by_label("Outcome").fill("Nothing there")
    audit.move(id, (1, 1, 30, 30))
    expect(bob.locator(".reviewer")).to_contain_text("1 corrected")
    bob.get_by_label("Outcome").evaluate("field => field.form.requestSubmit(field.form[3])")
    expect(bob.get_by_role("alert")).to_contain_text("Cy changed this first")
    expect(bob.locator(".about-item")).to_contain_text("confirmed by Cy")
    expect(bob.get_by_label("Outcome")).to_have_value("Nothing there")
    assert audit.agenda["outcome"].tolist() == [""]


def test_a_key_held_down_resolves_one_item_and_a_flagged_editor_takes_no_keys(serve, visit, audit):
    audit.flag("First", image=audit.images["image"][0])
    audit.flag("Second", view="annotate")
    page = visit(serve(), "meeting?score=0.9", name="Ann")
    shows(page, "First")
    page.keyboard.down("d")
    shows(page, "Second")
    expect(page.frame_locator("iframe").locator("[data-shown]")).to_be_visible()
    page.keyboard.down("d")
    page.keyboard.up("d")
    page.keyboard.press("PageUp")
    shows(page, "First")
    assert audit.history()["action"].tolist() == ["resolve", "flag", "flag"]
    page.keyboard.press("o")
    expect(page).to_have_url(re.compile(r"annotate\?image=[^&]*$"))
    expect(page.locator("[data-shown]")).to_have_attribute("data-shown", audit.images["image"][0])


def test_the_audience_follows_the_review_and_cannot_decide(serve, visit, audit):
    server = serve()
    ann = visit(server, "meeting", name="Ann")
    expect(ann.get_by_text("Nothing is on the agenda yet")).to_be_visible()
    assert "token" not in ann.url
    ann.get_by_role("button", name="Share this view").click()
    guest = visit(server, link=ann.get_by_label("Audience").input_value(), refusals=True)
    expect(guest.locator("#who")).to_have_text("Read-only")
    audit.flag("Look", id=audit.detections["id"][0])
    shows(guest, "Look")
    expect(guest.locator("#resolve, [data-action]").locator("visible=true")).to_have_count(0)
    guest.evaluate(
        "key => boxaudit.decide({action: 'resolve', args: {key}})", audit.agenda["key"][0]
    )
    expect(guest.get_by_role("alert")).to_contain_text("this link is read-only")
    assert audit.state().revision == 1


def test_a_lost_connection_is_shown_and_the_decision_is_saved_once(serve, visit, workspace):
    server = serve()
    page = visit(server, BY_SCORE, name="Ann", refusals=True)
    ids, notice = tile_ids(page), page.get_by_role("alert")
    expect(page.locator("#size .point").first).to_be_visible()
    server.stop()
    judge(page, ids[0], "r")
    expect(notice).to_contain_text("Not saved yet")
    expect(tile(page, ids[0])).to_have_attribute("data-status", "unreviewed")
    server.start()
    expect(tile(page, ids[0])).to_have_attribute("data-status", "rejected")
    expect(notice).to_be_hidden()

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/decide", lose_the_answer, times=1)
    judge(page, ids[1], "c")
    expect(tile(page, ids[1])).to_have_attribute("data-status", "confirmed")
    assert sorted(logged(workspace).values()) == [1, 2]


def test_charts_come_after_a_connection_lost_while_they_loaded(serve, visit):
    page = visit(serve(), "meeting", refusals=True)
    expect(page.locator("main .page")).to_be_visible()
    lost = re.compile(r"/poll$|plotly\.min\.js")
    page.route(lost, lambda route: route.abort())
    with page.expect_event("requestfailed", lambda request: "plotly" in request.url):
        page.get_by_role("link", name="Audit").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.unroute(lost)
    expect(page.locator("#size .point").first).to_be_visible()


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux")
def test_a_full_disk_is_shown_and_the_tile_keeps_its_verdict(serve, visit, workspace):
    server = serve(DEMO, "--workers", 1)
    page = visit(server, BY_SCORE, name="Ann", refusals=True)
    id = tile_ids(page)[0]
    (worker,) = psutil.Process(server.process.pid).children()
    worker.rlimit(psutil.RLIMIT_FSIZE, (0, 0))
    judge(page, id, "r")
    expect(page.get_by_role("alert")).to_contain_text("Not saved: cannot write to the review log")
    expect(tile(page, id)).to_have_attribute("data-status", "unreviewed")
    assert logged(workspace) == {}
