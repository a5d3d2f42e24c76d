"""Requests and commands as a person's programs would make them, with nothing added or retried."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.servers import ROOT


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def ask(server, route="", body=None, *, token=True, method=None, headers=None, connection=None):
    """GET, or POST if there is a body. `token` is the reviewers' by default, and None for none."""
    headers = {"Content-Type": "application/json"} | (headers or {})
    if token:
        headers["Authorization"] = f"Bearer {server.token if token is True else token}"
    content = json.dumps(body) if isinstance(body, dict) else body
    with closing(connection or HTTPConnection("127.0.0.1", server.port, timeout=60)) as link:
        method = method or ("GET" if body is None else "POST")
        link.request(method, urlsplit(server.address).path + route, content, headers)
        response = link.getresponse()
        return Answer(response.status, response.headers, response.read())


def adding(image, number, who="Ann"):
    """An order that would add a second box if it were applied twice. Its width is its number."""
    args = {"image": image, "label": "drawn", "box": [0, 0, number, 1]}
    return {"action": "add", "args": args, "who": who, "request": f"{who}:{number}"}


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "dashboard", *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=120,
        **options,
    )


def logged(workspace):
    """Each decision's number by its request, read without the product from a log that is whole."""
    with closing(sqlite3.connect(workspace / "review.sqlite")) as log:
        assert log.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        changes = "SELECT count(*) FROM changes WHERE decision = number"
        assert log.execute(f"SELECT * FROM decisions WHERE count != ({changes})").fetchall() == []
        return dict(log.execute("SELECT coalesce(request, number), number FROM decisions"))


def contents(folder):
    return {
        file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }
