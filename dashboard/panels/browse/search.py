"""A search by example, which lives in the URL: its examples, its best matches and its covers."""

from dataclasses import replace

import numpy as np
from markupsafe import Markup

from boxaudit.audit import Audit
from boxaudit.boxes import Ints
from boxaudit.learning.browsing.search import Search
from boxaudit.learning.pictures import Pictures
from boxaudit.learning.samples import Key
from boxaudit.review.edits import records_of
from dashboard.markup import render
from dashboard.panels.browse.covers import COLUMNS, cover_panels
from dashboard.panels.samples import NAMES, NOUNS, keys_in, kinds, passing, sample_tiles, tokens
from dashboard.selection import Picked
from dashboard.site import Site
from dashboard.tiles import render_tiles
from dashboard.view import FILTER, View, query

_SEARCH = ("samples", "yes", "no", "like", "like_photo")
_PATIENCE_SECONDS = 2
_MOST_EXAMPLES = 24  # shown of each side: the latest
_GRID_MATCHES = 200


def wire(site: Site) -> None:
    @site.fragment("browse-kinds", follows=_SEARCH)
    def choices(audit: Audit, view: View) -> str:
        return render(
            "browse/kinds.html",
            kinds=kinds(audit),
            chosen=_kind(audit, view),
            anew=dict.fromkeys((*_SEARCH[1:], "at", "seed")),
            searching=any(view.get(name) for name in _SEARCH[1:]),
        )

    @site.fragment("browse", follows=(*FILTER, *_SEARCH, "at", "from", "seed"))
    def results(audit: Audit, view: View) -> str:
        kind = _kind(audit, view)
        if audit.parts.index.features() is None:
            return render("browse/waiting.html", reason=audit.parts.index.status().sentence)
        if not audit.parts.browser.ready(kind, _PATIENCE_SECONDS):
            reason = f"Growing the trees of {kind}. This is done once, and they will show here."
            return render("browse/waiting.html", reason=reason)
        return _render(audit, view, _search(audit, view))

    @site.pick("cover")
    def cover(audit: Audit, view: View) -> Picked:
        kind, _, address = view.get("of").partition(":")
        forest = audit.parts.browser.forest(kind)
        name, node = forest.locate(address)
        title = " · ".join([f"From the {NAMES[name].lower()} tree", *forest.terms(name, node)])
        source = forest.samples.source[forest.trees[name].leaves(node)]
        return _picked(title, kind, source[passing(audit, view, kind)[source]])

    @site.pick("matches")
    def matches(audit: Audit, view: View) -> Picked:
        examples = dict(zip(_SEARCH, view.get("of").split(":"), strict=False))
        search = _search(audit, View({**view.parameters, **examples}))
        samples = search.forest.samples
        return _picked("Best matches", samples.kind, samples.source[search.results(_GRID_MATCHES)])


def _picked(title: str, kind: str, source: Ints) -> Picked:
    return Picked(title, source, ranked=True) if kind == "crops" else Picked(title, photos=source)


def _kind(audit: Audit, view: View) -> str:
    options = kinds(audit)
    return "photos" if view.get("like_photo") or not options else view.choice("samples", options)


def _search(audit: Audit, view: View) -> Search:
    kind = _kind(audit, view)
    yes, no = (keys_in(audit, view, side, kind) for side in ("yes", "no"))
    return audit.parts.browser.search(
        kind, [*_liked(audit, view, kind), *yes], no, passing(audit, view, kind)
    )


def _liked(audit: Audit, view: View, kind: str) -> list[Key]:
    """The sample for which "More like this" was pressed."""
    if image := view.get("like_photo"):
        audit.dataset.photo_row(image)
        return [image]
    if not view.get("like"):
        return []
    id = view.whole("like")
    if kind == "crops":
        return [audit.parts.browser.stand_in(id)]
    return [record.image for record in records_of(audit.state(), id).values()]


def _render(audit: Audit, view: View, search: Search) -> str:
    samples = search.forest.samples
    marks = dict.fromkeys(search.positives.tolist(), "yes")
    marks |= dict.fromkeys(search.negatives.tolist(), "no")

    def tiles(rows: Ints) -> Markup:
        found = zip(
            sample_tiles(audit, samples, rows), tokens(samples, rows), rows.tolist(), strict=True
        )
        marked = [
            replace(tile, data={"sample": token, "example": marks.get(row, "")})
            for tile, token, row in found
        ]
        return render_tiles(audit.dataset, marked, side=192)

    yes, no = (",".join(tokens(samples, side)) for side in (search.positives, search.negatives))
    seed = view.whole("seed", high=2**31)
    searching = len(search.positives) > 0
    rows = search.results(2 * COLUMNS) if searching else search.varied(5 * COLUMNS, seed)
    trust = search.matches.trust if searching else {}
    return render(
        "browse/search.html",
        kind=samples.kind,
        noun=NOUNS[samples.kind],
        total=int(search.among.sum()),
        yes=yes,
        no=no,
        stand_in=_stands_in(view, samples, search),
        sides=[
            (title, len(side), tiles(side[::-1][:_MOST_EXAMPLES]))
            for title, side in (("positive", search.positives), ("negative", search.negatives))
            if len(side)
        ],
        trust=[
            {"name": NAMES[name], "share": trust[name]}
            for name in sorted(trust, key=trust.__getitem__, reverse=True)
        ],
        searching=searching,
        columns=COLUMNS,
        tiles=len(rows) and tiles(rows),
        shuffle=query(seed=seed + 1),
        covers=cover_panels(search, view, tiles) if searching else None,
    )


def _stands_in(view: View, samples: Pictures, search: Search) -> bool:
    asked = samples.kind == "crops" and bool(view.get("like"))
    return asked and not np.isin(view.whole("like"), samples.keys[search.positives])
