"""Running the app: gunicorn, or waitress where gunicorn cannot run."""

import errno
import gc
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from importlib import import_module

from flask import Flask

from boxaudit import limits
from boxaudit.audit import Audit
from boxaudit.errors import InputError
from boxaudit.wording import count
from dashboard import indexing
from dashboard.factory import create_site
from dashboard.settings import DataOptions, ServerOptions
from dashboard.site import Page, Site

_USUAL_PORTS = range(8050, 8100)
_THREADS = 6  # as many requests as a browser makes at once

GUNICORN_SETTINGS = {
    "threads": _THREADS,  # with none, a browser's idle connection would hold a whole worker
    "preload_app": True,  # the data is read once, and shared
    "graceful_timeout": 2,
    "timeout": 300,
    "limit_request_line": 8190,  # a view lives in its URL
    "control_socket_disable": True,
}


def serve(
    audit: Audit,
    options: ServerOptions,
    *,
    data: DataOptions | None = None,
    pages: Sequence[Page] | None = None,
) -> None:
    """Serve until stopped. `data` is what the audit was opened from, if it was."""
    site = create_site(audit, options, data=data, pages=pages)
    listener = _listen(options)
    link = announce(site, options, listener.getsockname()[1])
    if data and options.index:
        indexing.start_in_background(audit, data)
    if options.browser:
        # The socket already listens, so the browser's request waits for the first worker.
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    if sys.platform == "win32":
        run_waitress(site.app.server, listener)
    else:
        _run_gunicorn(site.app.server, listener, options.workers)


def announce(site: Site, options: ServerOptions, port: int | None) -> str:
    """Say what is open, where the review is kept, and the links. Returns the reviewers' link."""
    dataset, access = site.base.dataset, site.access
    host = socket.gethostname() if options.host in ("0.0.0.0", "::") else options.host
    origin = f"http://{f'[{host}]' if ':' in host else host}:{port}" if port else ""
    address = f"{origin}{options.base_path}"
    link = access.link(address)
    found = (
        count(len(dataset.photos), "photo"),
        count(len(dataset.detections), "detection"),
        count(len(dataset.problems), "problem"),
    )
    lines = [f"{dataset.name}: {', '.join(found)}"] if len(dataset.photos) else []
    lines += [f"  {sentence}" for sentence in dataset.understood]
    lines += [f"Workspace  {site.base.workspace.folder}", f"Open       {link}"]
    print("\n".join(lines), flush=True)
    return link


def run_waitress(app: Flask, listener: socket.socket) -> None:
    import waitress

    waitress.serve(
        app,
        sockets=[listener],
        threads=_THREADS,
        max_request_body_size=limits.REQUEST_BYTES,
        # As gunicorn does, believe a proxy on this machine: the cookie depends on its scheme.
        trusted_proxy="127.0.0.1",
        trusted_proxy_headers={"x-forwarded-for", "x-forwarded-proto"},
    )


def _run_gunicorn(app: Flask, listener: socket.socket, workers: int) -> None:
    from gunicorn.app.base import BaseApplication

    own = {"bind": f"fd://{listener.detach()}", "workers": workers, "loglevel": "warning"}
    settings = GUNICORN_SETTINGS | own

    class Server(BaseApplication):
        def load_config(self) -> None:
            for name in settings.keys() & self.cfg.settings.keys():
                self.cfg.set(name, settings[name])

        def load(self) -> Flask:
            return app

    # Loaded before the fork, the workers share it, and no first verdict waits for it.
    import_module("sklearn.svm")
    gc.freeze()  # or each worker's collector would copy the pages that the fork shares
    Server().run()


def _listen(options: ServerOptions) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    for port in _USUAL_PORTS if options.port is None else [options.port]:
        try:
            return socket.create_server((options.host, port), family=family)
        except OSError as error:
            failure = error
            if error.errno != errno.EADDRINUSE:
                break
    cause = os.strerror(failure.errno) if failure.errno and failure.errno > 0 else "no such host"
    raise InputError(f"Cannot listen on {options.host}:{port}: {cause}. Change --host or --port.")
