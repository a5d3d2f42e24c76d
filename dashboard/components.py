"""The few building blocks from which every page is laid out."""

import json
from collections.abc import Mapping
from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
from dash import dcc, html

from boxaudit.audit import Audit
from dashboard.figures import style
from dashboard.view import View, query


def panel(id: str, title: str, *body: Any, tools: Any = None, about: str = "") -> html.Section:
    """A card. `about` says what it shows; a callback says what it found in `{id}-finding`."""
    heading = [html.H2(title), html.Div(tools, className="panel-tools")]
    return html.Section(
        [
            html.Header(heading),
            html.P(about, className="panel-about", title=about) if about else None,
            html.P(id=f"{id}-finding", className="panel-finding"),
            html.Div(list(body), className="panel-body"),
        ],
        id=f"{id}-panel",
        className="panel",
    )


def graph(id: str) -> dcc.Graph:
    """A chart that fills its place."""
    return dcc.Graph(
        id=id, figure=style.empty(""), config=style.CONFIG, responsive=True, className="chart"
    )


def fragment(name: str, className: str = "", **extra: str) -> html.Div:
    """The place of a piece of HTML that `Site.fragment` serves. `extra` goes into its view."""
    return html.Div(
        className=f"fragment {className}", **data(fragment=name, extra=json.dumps(extra))
    )


def icon(name: str) -> html.I:
    return html.I(className=f"bi bi-{name}", **aria(hidden="true"))


def button(
    text: str,
    *,
    symbol: str | None = None,
    key: str | None = None,
    tone: str = "quiet",
    title: str | None = None,
    id: str | None = None,
    args: Mapping[str, Any] | None = None,
    **does: str,
) -> html.Button:
    """A button that `does` one of: action=NAME (with `args`), go=QUERY, dialog=FRAGMENT.

    `key` presses it. `tone` is "quiet", "primary", "confirm" or "reject". With needs="items" it is
    off while no tile is selected.
    """
    hint = title or text
    named: dict[str, Any] = {"id": id} if id else {}
    return html.Button(
        [symbol and icon(symbol), text and html.Span(text), text and key and html.Kbd(key)],
        className=f"button {tone}",
        title=f"{hint} ({key})" if key else hint,
        **named,
        **data(key=key, hint=hint, args=json.dumps(args) if args else None, **does),
        **aria(label=None if text else hint),
    )


def choice(parameter: str, options: Mapping[str, str]) -> html.Div:
    """Buttons side by side that set a URL parameter. The first is the default."""
    buttons = [
        html.Button(text, **data(go=query(**{parameter: value}), choice=parameter, value=value))
        for value, text in options.items()
    ]
    return html.Div(buttons, className="choice", role="group")


def select(parameter: str, options: Mapping[str, str], view: View, label: str) -> html.Label:
    """A drop-down list that sets a URL parameter. The first option is the default."""
    control = dbc.Select(
        id=f"set-{parameter}",
        options=select_options(options),
        value=view.choice(parameter, options),
        placeholder=options.get(""),
        size="sm",
    )
    return bound(parameter, control, label, default=next(iter(options)), show_label=False)


def text_field(
    parameter: str, label: str, *, placeholder: str = "", suggestions: str | None = None
) -> html.Label:
    """A field that sets a URL parameter. `suggestions` is the id of a datalist."""
    control = dbc.Input(
        id=f"set-{parameter}", placeholder=placeholder, list=suggestions, size="sm", value=""
    )
    return bound(parameter, control, label, show_label=False)


def select_options(options: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"value": value, "label": text} for value, text in options.items()]


def bound(
    parameter: str, control: Any, label: str, *, default: str = "", show_label: bool = True
) -> html.Label:
    """Tie a dbc.Input or dbc.Select, which needs an id, to a URL parameter, both ways."""
    name = html.Span(label, className="" if show_label else "visually-hidden")
    tie = data(parameter=parameter, control=control.id, default=default)
    return html.Label([name, control], className="bound", title=label, **tie)


def empty(text: str, *offers: Any, symbol: str = "info-circle") -> html.Div:
    """What stands in a panel that has nothing to show: why, and what to do next."""
    return html.Div([icon(symbol), html.P(text), *offers], className="empty")


def no_scores(audit: Audit) -> str:
    """Why a chart of scores is empty."""
    if not len(audit.dataset.detections):
        return "There are no predictions.<br>Pass --predictions."
    if np.isnan(audit.dataset.detections.score).all():
        return "The detections have no scores."
    return "No detection passes the filter.<br>Lower the score, or clear the filter."


def truth_switch() -> html.Button:
    """Switches the demo's truth on. It shows only in the demo."""
    return button("Switch on the demo's truth", symbol="toggle-off", tone="primary", truth="on")


def data(**attributes: str | None) -> dict[str, Any]:
    return {f"data-{name}": value for name, value in attributes.items() if value is not None}


def aria(**attributes: str | None) -> dict[str, Any]:
    return {f"aria-{name}": value for name, value in attributes.items() if value is not None}
