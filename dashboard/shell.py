"""What surrounds every page: the top bar, the shared filter, and the stores that follow the URL."""

from dataclasses import asdict
from typing import Any

import dash_bootstrap_components as dbc
from dash import ClientsideFunction, Input, Output, State, dcc, html, no_update
from flask import g, has_request_context

from boxaudit.audit import Audit
from boxaudit.ids import hash_names
from boxaudit.review.facts import VERDICT_NAMES
from dashboard import components as ui
from dashboard.access import reviewer_name
from dashboard.site import Site
from dashboard.view import FILTER, View, query


def wire(site: Site) -> None:
    app = site.app

    @app.callback(Output("page", "children"), Input("route", "data"), prevent_initial_call=True)
    def show_page(route: dict[str, Any]) -> Any:
        page = site.pages.get(route["page"])
        if page is None:
            home = ui.button("Go to the first page", go=query(next(iter(site.pages))))
            return ui.empty("There is no such page.", home, symbol="signpost")
        layout = page.layout(site.audit(), View(route["view"]))
        return html.Div(
            layout, key=page.path, className=f"page page-{page.title.split()[0].lower()}"
        )

    @app.callback(
        Output("set-label", "options"),
        Output("set-concept", "options"),
        Input("vocabulary", "data"),
        State("set-label", "options"),
        prevent_initial_call=True,
    )
    def list_names(_: str, shown: list[dict[str, str]]) -> Any:
        labels, concepts = _classes(site.audit()), _concepts(site.audit())
        return no_update if labels == shown else labels, concepts

    app.clientside_callback(
        ClientsideFunction("boxaudit", "start"), Input("url", "href"), State("settings", "data")
    )
    app.clientside_callback(
        ClientsideFunction("boxaudit", "fail"), Input("failure", "data"), prevent_initial_call=True
    )
    app.layout = lambda: (
        _layout(site) if has_request_context() and g.get("admitted") else html.Div()
    )


def _layout(site: Site) -> html.Div:
    audit = site.audit()
    settings = {
        "base": site.access.base_path,
        "dataset": audit.dataset.name,
        # Tells workspaces apart in the browser's storage, without giving their paths.
        "workspace": f"{hash_names([str(audit.workspace.folder)])[0]:016x}",
        "name": reviewer_name(),
        "readOnly": audit.reviewer.read_only,
        "demo": site.demo,
        "revision": audit.state().revision,
        "filter": FILTER,
        "pages": {
            path: {"title": page.title, "filters": list(page.filters), "keys": page.keys}
            for path, page in site.pages.items()
        },
        "drawings": {store: asdict(follower) for store, follower in site.drawings.items()},
        "fragments": {name: asdict(follower) for name, (_, follower) in site.fragments.items()},
    }
    stores = ("route", "revision", "vocabulary", "failure", "painted", *site.drawings)
    return html.Div(
        [
            dcc.Location(id="url", refresh=False),
            dcc.Store(id="settings", data=settings),
            *(dcc.Store(id=store) for store in stores),
            _top_bar(site, audit),
            _filter_bar(site, audit),
            html.Main(id="page"),
        ],
        className="shell",
    )


def _top_bar(site: Site, audit: Audit) -> html.Header:
    tabs = [
        html.A(
            [ui.icon(page.icon), html.Span(page.title)],
            href=f"./{path}",
            **ui.data(go=query(path), page=path),
        )
        for path, page in site.pages.items()
    ]
    who = "Read-only" if audit.reviewer.read_only else reviewer_name() or "Your name"
    has_photos = len(audit.dataset.photos) > 0
    tools = [
        ui.button("", symbol="arrow-counterclockwise", title="Undo", key="z", action="undo"),
        ui.button("", symbol="arrow-clockwise", title="Redo", key="y", action="redo"),
        ui.button("", symbol="clock-history", title="History", key="h", dialog="history"),
        ui.button("", symbol="flag", title="Flag for the meeting", key="f", dialog="flag"),
        ui.button("", symbol="link-45deg", title="Share this view", dialog="share"),
        ui.button("", symbol="circle-half", title="Light or dark", theme="switch"),
        ui.button("", symbol="keyboard", title="List the keys", key="?", keys="list"),
        ui.button(who, symbol="person-circle", title="Your name", id="who", dialog="name"),
        has_photos and ui.button("Export", symbol="download", tone="primary", dialog="export"),
    ]
    brand = html.Span([html.Img(src="assets/icon.svg", alt=""), "Boxaudit"], className="brand")
    return html.Header(
        [brand, html.Nav(tabs), html.Div([t for t in tools if t], className="tools")],
        className="top-bar",
    )


def _filter_bar(site: Site, audit: Audit) -> html.Div:
    dataset = audit.dataset
    lists = {
        "label": ("Class", _classes(audit)),
        "owner": ("Owner", _any("All owners", dataset.owners)),
        "verdict": ("Verdict", _any("Any verdict", VERDICT_NAMES)),
        "concept": ("Concept", _concepts(audit)),
    }
    score = dbc.Input(
        id="set-score", type="range", min=0, max=1, step=0.01, value=0, class_name="form-range"
    )
    controls = [ui.bound("score", score, "Score ≥", default="0"), html.Output(id="score-value")]
    for name, (title, options) in lists.items():
        control = dbc.Select(
            id=f"set-{name}", options=options, value="", placeholder=options[0]["label"], size="sm"
        )
        controls.append(ui.bound(name, control, title, show_label=False))
    clear = query(**dict.fromkeys((*FILTER, "pick", "of")))
    controls.append(
        ui.button("Clear", symbol="x-lg", title="Clear the filter", id="clear", go=clear)
    )
    about: list[Any] = [html.Span(id="index-status"), html.Strong(dataset.name)]
    if site.demo:
        on = dataset.truth is not None
        about += [
            html.Span("synthetic data", className="pill"),
            ui.button(
                "Truth",
                symbol="toggle-on" if on else "toggle-off",
                title=f"Switch the demo's truth {'off' if on else 'on'}",
                truth="off" if on else "on",
            ),
        ]
    return html.Div(
        [html.Div(controls, className="filter", role="search"), html.Div(about, className="about")],
        className="filter-bar",
    )


def _any(everything: str, names: Any) -> list[dict[str, str]]:
    return ui.select_options({"": everything} | {name: name for name in names})


def _classes(audit: Audit) -> list[dict[str, str]]:
    return _any("All classes", sorted(audit.labels, key=str.casefold))


def _concepts(audit: Audit) -> list[dict[str, str]]:
    concepts = audit.state().facts("concept")
    return _any(
        "Any concept", sorted(n for n, c in concepts.items() if c.value["samples"] != "table")
    )
