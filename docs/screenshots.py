"""Take the manual's screenshots of the demo, part of the way through a simulated review.

python -m docs.screenshots
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

import boxaudit
from tests.servers import DEMO, DEMO_TRUTH, Server

IMAGES = Path(__file__).parent / "images"
_SETTLE_MS = 4000


def review(folder: Path) -> tuple[boxaudit.Audit, set[int]]:
    """Give verdicts as the demo's truth has them. Returns the audit, and the real detections."""
    audit = boxaudit.open(DEMO, workspace=folder / "review", reviewer="Reviewer")
    audit.index()
    scored = boxaudit.open(DEMO, truth=DEMO_TRUTH, workspace=folder / "truth")
    real = set(audit.detections["id"][scored.parts.evaluation.matches().true_positive])

    def judge(ids: list[int]) -> None:
        audit.confirm(set(ids) & real)
        audit.reject(set(ids) - real)

    judge(audit.spot_check(100, seed=0)["id"].tolist())
    for order in ("real", "wrong", "unsure") * 3:
        judge(audit.queue(24, order=order)["id"].tolist())
    return audit, real


def save(page: Page, name: str) -> None:
    page.wait_for_timeout(_SETTLE_MS)
    page.mouse.move(0, 0)
    Image.open(io.BytesIO(page.screenshot())).save(IMAGES / f"{name}.webp", quality=82)


def tour(page: Page, server: Server, audit: boxaudit.Audit, real: set[int]) -> None:
    def visit(view: str, shows: str) -> None:
        page.goto(server.url(view))
        page.locator(shows).first.wait_for()

    visit("?label=donut&order=unsure", "#size .point")
    for tile in page.locator(".tile").all()[:7]:
        if int(tile.get_attribute("data-id") or 0) not in real:
            tile.click()
    save(page, "audit")

    table = audit.detections
    busy = table[table["image"] == table["image"].value_counts().index[12]].iloc[0]
    visit(f"annotate?image={busy['image']}&box={busy['id']}", "#stage .chosen")
    save(page, "annotate")
    visit("find?label=scissors", ".tile")
    save(page, "find")
    visit("people", ".tile")
    save(page, "people")

    visit("teach?label=apple", "#teach-canvas:not([aria-busy]) .sample")
    for sample in page.locator(".sample").evaluate_all("all => all.map(s => s.dataset.sample)")[
        :10
    ]:
        page.locator(f'.sample[data-sample="{sample}"]').click()
        page.keyboard.press("p" if int(sample) in real else "n")
    page.keyboard.press("u")
    save(page, "teach")
    duck = audit.reviewed.query("label == 'rubberDuck'")["id"].iloc[0]
    visit(f"browse?like={duck}", ".tile")
    save(page, "browse")

    audit.flag("Do we box an object that is half hidden?", id=busy["id"])
    audit.by("Colleague").reject(duck)
    audit.flag("Sunglasses are predicted in half of all photos.", view="./?label=sunglasses")
    visit("meeting", "main img")
    save(page, "meeting")
    page.context.add_cookies(
        [{"name": "boxaudit-demo-truth", "value": "on", "url": server.address}]
    )
    visit("metrics", ".tile")
    save(page, "metrics")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        audit, real = review(Path(scratch))
        home = {"XDG_DATA_HOME": scratch}
        server = Server("demo", "--workspace", audit.workspace.folder, "--no-index", env=home)
        try:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
            )
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.set_default_timeout(120_000)
            name = {"name": "boxaudit-name", "value": "Reviewer", "url": server.address}
            page.context.add_cookies([name])
            tour(page, server, audit, real)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
