from playwright.sync_api import expect

import boxaudit
from tests.browser.gestures import drag
from tests.servers import DEMO


def test_a_synonym_finds_photos_and_can_be_removed(serve, visit, workspace):
    page = visit(serve(), "find?score=1")
    page.locator(".captions .list").get_by_role("button", name="coffeeCup").click()
    expect(page.locator(".captions-class")).to_contain_text("latte")
    expect(page.get_by_alt_text("Reference of coffeeCup").first).to_be_visible()
    lattes = page.locator("figure mark", has_text="latte")
    expect(lattes).to_have_count(0)

    page.get_by_label("A synonym").fill("Lattes")
    page.keyboard.press("Enter")
    captions = [file.read_text("utf-8") for file in DEMO.glob("*/*caption.txt")]
    expect(lattes).to_have_count(sum("latte" in caption for caption in captions))
    page.get_by_role("button", name="Remove lattes").click()
    expect(lattes).to_have_count(0)
    assert len(boxaudit.open(DEMO, workspace=workspace).history()) == 2


def test_a_missed_mention_is_dismissed_or_boxed(serve, visit, workspace):
    audit = boxaudit.open(DEMO, workspace=workspace)
    page = visit(serve(), "find")
    page.get_by_text("The detector never predicts").click()
    unpredicted = set(audit.labels) - set(audit.detections["label"])
    expect(page.locator(".unpredicted button")).to_have_text(sorted(unpredicted))

    cards = page.locator(".caption-cards figure")
    (wrong, _), (image, label) = cards.evaluate_all(
        "cards => cards.slice(0, 2).map(card => [card.dataset.image, card.dataset.label])"
    )
    cards.first.get_by_role("button", name="Not there").click()
    expect(cards.first).to_have_attribute("data-image", image)
    assert wrong in audit.history()["summary"].iloc[0]

    cards.first.get_by_role("button", name="Box").click()
    expect(page.locator(".editor-photo")).to_have_attribute("data-shown", image)
    drag(page, "#stage", (0.4, 0.4), (0.6, 0.6))
    expect(page.locator("#toast")).to_contain_text("Added")
    assert audit.reviewed[["image", "label"]].to_numpy().tolist() == [[image, label]]
    page.go_back()
    expect(cards.first).to_be_visible()
    expect(page.locator(f"figure[data-image='{image}'][data-label='{label}']")).to_have_count(0)
