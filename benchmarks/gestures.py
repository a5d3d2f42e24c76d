"""Every kind of click on every page, for `benchmarks.clicks`.

A gesture is given its turn, and aims at something new in each, so that no answer is recalled.
"""

from collections.abc import Callable
from dataclasses import dataclass

from playwright.sync_api import Page

from tests.browser.gestures import drag, lasso

Gesture = Callable[[Page, int], object]


@dataclass(frozen=True)
class Kind:
    name: str
    gesture: Gesture
    before: tuple[Gesture, ...] = ()  # made in each turn, and not timed
    view: str = ""  # where it starts, as a query string


def click(selector: str, start: int = 0) -> Gesture:
    def gesture(page: Page, turn: int) -> None:
        targets = page.locator(selector)
        targets.nth((start + turn) % max(1, targets.count())).click()

    return gesture


def press(key: str) -> Gesture:
    return lambda page, _: page.keyboard.press(key)


def choose(selector: str) -> Gesture:
    def gesture(page: Page, turn: int) -> None:
        others = page.locator(f"{selector} option:not([hidden])").evaluate_all(
            "options => options.map(option => option.index)"
        )
        page.locator(selector).select_option(index=others[(turn + 1) % len(others)])

    return gesture


def switch(parameter: str) -> Gesture:
    return click(f"[data-choice={parameter}]", 1)


def mark(selector: str) -> Gesture:
    """Plotly listens on a layer above its marks."""
    return lambda page, turn: page.locator(selector).nth(turn).click(force=True)


def encircle(graph: str) -> Gesture:
    """Each starts outside the last, as a drag that starts on an outline would move it."""
    area = f"#{graph} .nsewdrag"
    return lambda page, turn: lasso(page, area, (0.45 - turn / 10, 0.2), (0.9, 0.9))


def type_in(selector: str, text: Callable[[int], object]) -> Gesture:
    return lambda page, turn: page.locator(selector).fill(str(text(turn)))


def _draw(page: Page, turn: int) -> None:
    drag(page, "#stage img", (0.1, 0.1), (0.3 + turn / 20, 0.4))


def _open_tile(page: Page, turn: int) -> None:
    page.locator(".tile").nth(turn).dblclick()


def _drag_sample(page: Page, turn: int) -> None:
    canvas = page.locator("#teach-canvas").bounding_box()
    page.locator(".sample").nth(turn).hover()
    page.mouse.down()
    page.mouse.move(
        canvas["x"] + canvas["width"] * (0.05, 0.95)[turn % 2], canvas["y"] + 200, steps=2
    )
    page.mouse.up()


def _update_layout(page: Page, _: int) -> None:
    page.get_by_role("button", name="Update layout").click()


def _ask_spot_check(page: Page, _: int) -> None:
    """Its button is gone while an earlier draw waits for verdicts."""
    page.evaluate("boxaudit.openDialog('spot-check')")


def _go(view: str) -> Gesture:
    return lambda page, _: page.evaluate("view => boxaudit.go(view)", view)


_TILE = click(".tile:not([data-status=rejected], [data-status=confirmed])")
_ENTER, _ESCAPE = press("Enter"), press("Escape")
_LIKED = (click("#matches .tile"), press("p"))
_SCORE = Kind("Filter by score", type_in("#set-score", lambda turn: (turn + 1) / 20 + 0.01))
_CLASS = Kind("Filter by class", choose("#set-label"))
_OWNER = Kind("Filter by owner", choose("#set-owner"))
_REJECT = Kind("Reject a tile", press("r"), (_TILE,))

KINDS = {
    "": [
        Kind("A bar", click("a.bar")),
        Kind("Select a tile", _TILE),
        _REJECT,
        Kind("Reject a tile, within a class", press("r"), (_TILE,), "label=class02"),
        Kind("Confirm one, reject the rest", press("x"), (_TILE,), "label=class02"),
        Kind("Undo", press("z")),
        Kind("Next page", press("]")),
        Kind("Another order", choose("[data-parameter=order] select")),
        Kind("Crops or photos", switch("show")),
        _SCORE,
        _OWNER,
        Kind("Filter by verdict", choose("#set-verdict")),
        Kind("Size by class or detection", switch("points")),
        Kind("A class in the size chart", mark("#size .point"), (_go("?label="),)),
        Kind("Lasso by size", encircle("size"), view="points=detection"),
        Kind("Lasso by clutter", encircle("clutter")),
        Kind("Preview of all like these", press("s"), (_ESCAPE, _ESCAPE, _TILE)),
        Kind("History", press("h"), (_ESCAPE,)),
        Kind("Export dialog", click("[data-dialog=export]"), (_ESCAPE,)),
        Kind("Draw a spot check", _ENTER, (_ask_spot_check,)),
        Kind("Open a tile in the editor", _open_tile, (_go("./"),)),
    ],
    "annotate": [
        Kind("Next photo", press("]")),
        Kind("Select a box", click(".editor-boxes [data-item]")),
        Kind("Draw a box", _draw, (_ESCAPE, press("w"))),
        Kind("Delete a box", press("Delete"), (click(".editor-boxes [data-origin=truth]"),)),
        Kind("Mark done", press("d")),
    ],
    "find": [
        Kind("A class", click(".finder-classes button"), (_go("?label="),), "part=finder"),
        Kind("Accept one, dismiss the rest", press("x"), (_TILE,), "part=finder&label=class09"),
        Kind("Captions or finder", switch("part")),
    ],
    "people": [
        Kind("A totem", click(".totem", 1)),
        Kind("An owner of it", click(".case .owner")),
        Kind("Another map", switch("map")),
        Kind("Totems or cliques", switch("list")),
        Kind("Group size", _ENTER, (type_in("#set-size", lambda turn: turn + 2),)),
        _SCORE,
        Kind("Reject a tile", press("r"), (_TILE,), "source=detections"),
    ],
    "metrics": [
        Kind("A number", click(".stat", 1)),
        Kind("A class", click("#classes-panel .name button")),
        Kind("A kind of error", click("#errors-panel .name button")),
        Kind("Another tab", switch("tab")),
        _SCORE,
        _OWNER,
        Kind("Mend the truth", press("t"), (_TILE,), "tab=truth&pick=mistake"),
    ],
    "teach": [
        _CLASS,
        Kind("Drag a sample", _drag_sample, view="samples=crops"),
        Kind("Update layout", _update_layout, (_drag_sample,), "samples=crops"),
        Kind("Other samples", switch("samples")),
    ],
    "browse": [
        Kind("Another varied selection", press("s")),
        Kind("Like these", press("p"), (click("#matches .tile"),)),
        Kind("Not like these", press("n"), (*_LIKED, click("#matches .tile"))),
        Kind("Up a tree", click("[aria-label='Up the tree']:enabled"), _LIKED),
    ],
    "meeting": [
        Kind("Flag the view", _ENTER, (press("f"), type_in("dialog [name=note]", str))),
        Kind("Another item", click(".agenda a", 1)),
        Kind("Resolve", press("d")),
    ],
}
