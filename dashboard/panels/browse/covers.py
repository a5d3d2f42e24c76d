"""A panel for each cover: why its tree won, and the levels around it, nearest first."""

from collections.abc import Callable
from dataclasses import dataclass

from markupsafe import Markup

from boxaudit.boxes import Ints
from boxaudit.learning.browsing.covers import Cover
from boxaudit.learning.browsing.search import Level, Search
from boxaudit.wording import count
from dashboard.panels.samples import NAMES, NOUNS
from dashboard.view import View, query

COLUMNS = 12
"""Tiles across the page. Two covers side by side have half each."""

_PER_PAGE = 4
_LEVELS = 3


@dataclass(frozen=True)
class CoverPanel:
    number: int
    tree: str
    title: str
    why: str
    node: int  # the one in sight, which is the cover's until somebody moves
    levels: list[tuple[Level, Markup, str | None]]  # with its tiles, and the way into its branch
    up: str | None
    down: str | None
    back: str | None


@dataclass(frozen=True)
class CoverPage:
    panels: list[CoverPanel]
    total: int
    columns: int
    previous: str | None
    next: str | None


def cover_panels(search: Search, view: View, tiles: Callable[[Ints], Markup]) -> CoverPage:
    """The covers from `from` on. `at` lists the number and node of each one that was moved."""
    covers, numbers = search.covers, [int(number) for number in view.numbers("at")]
    start = view.whole("from", high=len(covers) - 1)
    moved = dict(zip(numbers[::2], numbers[1::2], strict=False))
    columns = COLUMNS // min(len(covers), 2)

    def panel(number: int, cover: Cover) -> CoverPanel:
        name, home = cover.best.tree, cover.best.node
        tree = search.forest.trees[name]
        node = moved[number] if 0 <= moved.get(number, -1) < len(tree.parent) else home

        def move(to: int | None) -> str | None:
            at = ",".join(f"{key},{value}" for key, value in (moved | {number: to}).items())
            return None if to is None else query(at=at, **{"from": start or None})

        levels = search.levels(name, node, _LEVELS, columns)
        return CoverPanel(
            number,
            name,
            " · ".join([f"{NAMES[name]} tree", *search.forest.terms(name, node)]),
            _why(search, cover),
            node,
            [(level, tiles(level.shown), move(level.branch)) for level in levels],
            move(search.up(name, node, columns)),
            move(search.down(name, node)),
            move(home) if node != home else None,
        )

    def turn(to: int) -> str:
        return query(**{"from": to or None})

    shown = covers[start : start + _PER_PAGE]
    return CoverPage(
        [panel(number, cover) for number, cover in enumerate(shown, start + 1)],
        len(covers),
        columns,
        turn(max(start - _PER_PAGE, 0)) if start else None,
        turn(start + _PER_PAGE) if start + _PER_PAGE < len(covers) else None,
    )


def _why(search: Search, cover: Cover) -> str:
    best, rival = cover.offers[:2]
    other, noun = f"the {NAMES[rival.tree].lower()} tree", NOUNS[search.forest.samples.kind]
    if best.positives == 1 and not best.unlabelled:
        if len(search.positives) == 1:
            return "One positive is its own cover in every tree. Mark another to tell them apart."
        return "No tree joins this positive to another uncovered one without a negative."
    holds = (
        f"It covers {best.positives} of your {count(len(search.positives), 'positive')} with "
        f"{count(best.unlabelled, f'unlabelled {noun}')} and no negative"
    )
    if rival.positives < best.positives:
        return f"{holds}. The next best, {other}, covers only {rival.positives}."
    if rival.unlabelled > best.unlabelled:
        return f"{holds}, where {other} needs {rival.unlabelled:,}."
    return f"{holds}, as {other} does too."
