"""Builds the app around an audit. Nothing is global, so several can live in one process."""

import functools
import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dash
from flask import Flask, Response, jsonify, request, send_from_directory
from werkzeug.exceptions import HTTPException

from boxaudit import limits
from boxaudit.audit import Audit
from boxaudit.errors import BoxauditError, InputError, ReadOnlyError, StaleEditError
from dashboard import actions, pictures, shell
from dashboard.access import Access, stored_token
from dashboard.markup import render
from dashboard.pages import all_pages
from dashboard.panels import dialogs, export, grid
from dashboard.settings import ASSETS, DEMO_TRUTH, DataOptions, ServerOptions
from dashboard.site import Page, Site
from dashboard.view import View

_STATUS = {InputError: 400, ReadOnlyError: 403, StaleEditError: 409}
_STYLES = ("bootstrap/bootstrap.min.css", "bootstrap/font/bootstrap-icons.min.css")
_DAY_SECONDS = 24 * 3600


class _Dash(dash.Dash):
    """Without the script for old browsers, which replaces built-ins with slower ones."""

    def interpolate_index(self, *arguments: Any, **parts: Any) -> str:
        page = super().interpolate_index(*arguments, **parts)
        return re.sub(r'<script src="[^"]*/polyfill@[^"]*"></script>', "", page)


def create_site(
    audit: Audit,
    options: ServerOptions | None = None,
    *,
    data: DataOptions | None = None,
    pages: Sequence[Page] | None = None,
) -> Site:
    """The whole dashboard, or only some `pages`. Its WSGI app is `site.app.server`."""
    options = options or ServerOptions()
    base_path, demo = options.base_path, bool(data and data.is_demo)
    server = Flask(__name__, static_folder=None)
    server.config["MAX_CONTENT_LENGTH"] = limits.REQUEST_BYTES
    app = _Dash(
        __name__,
        server=server,  # type: ignore[arg-type]  # Dash's annotation leaves Flask out
        title="Boxaudit",
        update_title=None,
        index_string=render("index.html"),
        assets_folder=str(ASSETS),
        url_base_pathname=base_path,
        external_stylesheets=[base_path + style for style in _STYLES],
        suppress_callback_exceptions=True,
        on_error=_show_error,
        enable_mcp=False,
        use_async=False,
    )

    @functools.cache
    def other_demo() -> Audit:
        assert data
        return replace(data, truth=None if data.truth else DEMO_TRUTH).open()

    access = Access(options.token or stored_token(audit.workspace), base_path, demo)
    by_path = {page.path: page for page in pages or all_pages()}
    site = Site(app, audit, access, by_path, demo, other_demo)
    for part in (actions, pictures, grid, dialogs, export):
        part.wire(site)
    for page in by_path.values():
        page.wire(replace(site, page=page.path))
    shell.wire(site)
    _wire_routes(site)
    access.guard(server, list(app.csp_hashes()))
    return site


def _wire_routes(site: Site) -> None:
    server = site.app.server
    spec = find_spec("flask_bootstrap")
    assert spec and spec.origin
    bootstrap = Path(spec.origin).parent / "static" / "bootstrap5" / "css"

    @site.route("health", endpoint="health")
    def health() -> Response:
        site.base.history(1)
        return jsonify(status="ok")

    @site.route("bootstrap/<path:file>")
    def styles(file: str) -> Response:
        return send_from_directory(bootstrap, file, max_age=_DAY_SECONDS)

    @site.route("fragment/<name>", methods=["POST"])
    def fragment(name: str) -> Response:
        view = View(actions.read_body(dict))
        if name not in site.fragments:
            raise InputError("There is no such part of the page.")
        audit = site.audit()
        revision = audit.state().revision  # read first: the HTML is at least this new
        return jsonify(html=site.fragments[name][0](audit, view), revision=revision)

    @server.errorhandler(BoxauditError)
    def refuse(error: BoxauditError) -> tuple[Response, int]:
        public = request.endpoint == "health"
        message = "The review log cannot be read." if public else str(error)
        return jsonify(error=message), _STATUS.get(type(error), 503)

    @server.errorhandler(HTTPException)
    def explain(error: HTTPException) -> tuple[Response, int]:
        too_large = f"The request is larger than {limits.REQUEST_BYTES // 1024**2} MB."
        return jsonify(
            error=too_large if error.code == 413 else error.description
        ), error.code or 500


def _show_error(error: Exception) -> None:
    if not isinstance(error, BoxauditError):
        raise error
    dash.set_props("failure", {"data": str(error)})
