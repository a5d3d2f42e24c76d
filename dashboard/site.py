"""What pages plug into: the Dash app, the audit of the current request, and the registries."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from dash import ClientsideFunction, Dash, Input, Output
from flask import g, request

from boxaudit.audit import Audit
from boxaudit.review.review import Reviewer
from dashboard.access import Access, reviewer_name
from dashboard.view import FILTER, View

if TYPE_CHECKING:
    from dash.development.base_component import Component

    from dashboard.actions import Action
    from dashboard.selection import Picked

F = TypeVar("F", bound=Callable[..., Any])
_TRUTH_COOKIE = "boxaudit-demo-truth"


@dataclass(frozen=True)
class Page:
    """A module of `dashboard.pages` holds one as PAGE."""

    path: str
    title: str
    icon: str  # the name of a Bootstrap icon
    order: int
    layout: Callable[[Audit, View], Component]  # quick: the panels fill themselves in afterwards
    wire: Callable[[Site], None]
    keys: Mapping[str, str] = field(default_factory=dict)  # for `?`; buttons list their own
    filters: Collection[str] = FILTER  # the parts of the shared filter that it obeys


@dataclass(frozen=True)
class Follower:
    """Something drawn again when these URL parameters change or, if `live`, the review does."""

    page: str | None
    follows: tuple[str, ...]
    live: bool


@dataclass(frozen=True)
class Site:
    app: Dash
    base: Audit
    access: Access
    pages: Mapping[str, Page]
    demo: bool
    other_demo: Callable[[], Audit]  # the demo with its truth switched the other way
    page: str | None = None  # the page that is being wired
    drawings: dict[str, Follower] = field(default_factory=dict)
    fragments: dict[str, tuple[Callable[[Audit, View], str], Follower]] = field(
        default_factory=dict
    )
    picks: dict[str, Callable[[Audit, View], Picked]] = field(default_factory=dict)
    actions: dict[str, Action] = field(default_factory=dict)

    def audit(self) -> Audit:
        """The audit as the person behind the current request has it."""
        audit = self.base
        truth = request.cookies.get(_TRUTH_COOKIE)
        if self.demo and truth and (truth == "on") == (audit.dataset.truth is None):
            audit = self.other_demo()
        return Audit(audit.parts, Reviewer(reviewer_name() or "Guest", read_only=g.read_only))

    def draws(
        self, *outputs: Output, follows: Collection[str] = FILTER, live: bool = True
    ) -> Callable[[F], F]:
        """Make `draw(audit, view)` a callback. Its view holds only the parameters it follows."""

        def register(draw: F) -> F:
            store = f"view-of-{len(self.drawings)}"
            self.drawings[store] = Follower(self.page, tuple(follows), live)

            @self.app.callback(*outputs, Input(store, "data"))
            @functools.wraps(draw)
            def callback(parameters: dict[str, str] | None) -> Any:
                return draw(self.audit(), View(parameters or {}))

            return draw

        return register

    def fragment(
        self, name: str, *, follows: Collection[str] = FILTER, live: bool = False
    ) -> Callable[[F], F]:
        """Serve `render(audit, view)`, a piece of HTML, to `components.fragment` or a dialog.

        It is for what has many parts, such as tiles, where Dash's components are too slow.
        """

        def register(render: F) -> F:
            self.fragments[name] = render, Follower(self.page, tuple(follows), live)
            return render

        return register

    def pick(self, name: str) -> Callable[[F], F]:
        """Let `?pick=name&of=...` fill the grid with `resolve(audit, view)`."""
        return lambda resolve: self.picks.setdefault(name, resolve)  # type: ignore[return-value]

    def action(self, name: str) -> Callable[[F], F]:
        """Let the browser decide `name`, which runs `act(audit, order)`."""
        return lambda act: self.actions.setdefault(name, act)  # type: ignore[return-value]

    def route(self, path: str, **options: Any) -> Callable[[F], F]:
        """A Flask route under the prefix. Pages reach it by the relative URL `path`."""
        rule = self.access.base_path + path
        return self.app.server.route(rule, **{"endpoint": path} | options)

    def links(self, graph: str, *, lasso: str | None = None) -> None:
        """Make a click on a mark follow the `query` in its customdata, and a lasso make a pick."""
        self.app.clientside_callback(
            ClientsideFunction("boxaudit", "followMark"),
            Input(graph, "clickData"),
            prevent_initial_call=True,
        )
        if lasso:
            self.app.clientside_callback(
                f"selected => boxaudit.followLasso({lasso!r}, selected)",
                Input(graph, "selectedData"),
                prevent_initial_call=True,
            )
