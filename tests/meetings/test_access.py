"""Who gets in. These tests walk the URL map and the registries, so a new route is tested too."""

import re
import stat
from urllib.parse import quote

import pytest

from boxaudit import limits
from tests.meetings.albums import write_album
from tests.meetings.clients import adding, ask, contents, logged

ELSEWHERE = "https://elsewhere.invalid"


def callbacks(meeting):
    """A well-formed request for each of Dash's callbacks on the server."""
    for output, callback in meeting.site.app.callback_map.items():
        if "callback" in callback:
            names = [name.rsplit(".", 1) for name in output.strip(".").split("...")]
            outputs = [{"id": id, "property": property} for id, property in names]
            value = {"page": "", "view": {}}
            yield {
                "output": output,
                "outputs": outputs if output.startswith("..") else outputs[0],
                "inputs": [given | {"value": value} for given in callback["inputs"]],
                "state": [given | {"value": None} for given in callback["state"]],
                "changedPropIds": [],
            }


def precious(meeting):
    return {
        path: content
        for path, content in contents(meeting.workspace).items()
        if path.parts[0] != "cache"
    }


@pytest.mark.parametrize("token", [None, "wrong", "secre", "secrets", "SECRET", "sécret"])
def test_no_route_gives_anything_without_the_token(meeting, token):
    locked = ask(meeting, token=None).body
    assert b"This review needs its link" in locked
    routes = [(method, route) for method, route in meeting.routes() if route != "health"]
    assert {("POST", "decide"), ("GET", "photo/0"), ("GET", "_dash-layout")} <= set(routes)
    routes += [("POST", f"fragment/{name}") for name in meeting.site.fragments]
    routes += [
        ("GET", page) for page in (*meeting.site.pages, "assets/0-view.js", "health/../log.csv")
    ]
    for method, route in routes:
        link = f"{route}?token={quote(token)}" if token else route
        for answer in (
            ask(meeting, route, token=token, method=method),
            ask(meeting, link, token=None, method=method),
        ):
            assert (route, answer.status) == (route, 401)
            assert answer.body in (locked, b"")
            assert "Set-Cookie" not in answer.headers


def test_every_callback_answers_with_a_token_and_none_without(meeting):
    requests = list(callbacks(meeting))
    assert len(requests) > 5
    for request in requests:
        statuses = [
            ask(meeting, "_dash-update-component", request, token=token).status
            for token in (None, True, meeting.audience)
        ]
        assert (request["output"], statuses) == (request["output"], [401, 200, 200])


def test_the_health_check_needs_no_token_and_tells_nothing(serve, workspace):
    server = serve()
    assert ask(server, "health", token=None).json == {"status": "ok"}
    (workspace / "review.sqlite").unlink()
    answer = ask(server, "health", token=None)
    assert (answer.status, answer.json) == (503, {"error": "The review log cannot be read."})


def test_a_link_leaves_a_cookie_that_scripts_cannot_read_and_that_is_not_the_token(meeting):
    cookie = ask(meeting, f"?token={meeting.token}", token=None).headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=Lax" in cookie
    assert meeting.token not in cookie
    assert (
        ask(meeting, "log.csv", token=None, headers={"Cookie": cookie.split(";")[0]}).status == 200
    )


def test_the_token_is_random_private_and_outlives_a_restart(serve, workspace, tmp_path):
    write_album(tmp_path / "album")
    server = serve(tmp_path / "album", env={"BOXAUDIT_TOKEN": ""})
    token = server.link.partition("?token=")[2]
    assert len(token) >= 32
    assert stat.S_IMODE((workspace / "token").stat().st_mode) == 0o600
    server.stop()
    server.start()
    assert ask(server, "log.csv", token=token).status == 200
    assert ask(server, "log.csv?token=", token=None).status == 401
    server.stop()
    (workspace / "token").unlink()
    server.start()
    assert ask(server, "log.csv", token=token).status == 401


def test_only_the_demo_is_open_and_only_to_its_own_machine(start, workspace):
    server = start("demo", "--workspace", workspace, "--no-index")
    assert ask(server, "log.csv", token=None).status == 200
    for headers in ({"Host": "elsewhere.invalid"}, {"Host": "["}, {"X-Forwarded-For": "192.0.2.1"}):
        assert ask(server, "log.csv", token=None, headers=headers).status in (400, 401)


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": ELSEWHERE},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1"},  # another port is another origin
    ],
    ids=str,
)
def test_writes_from_another_site_are_refused_even_with_the_token(meeting, headers):
    before, order = precious(meeting), adding(meeting.audit.images["image"][0], 1)
    for method, route in meeting.routes():
        if method not in ("GET", "HEAD") and route != "health":
            answer = ask(meeting, route, order, method=method, headers=headers)
            assert (route, answer.status) == (route, 403)
            assert "Access-Control-Allow-Origin" not in answer.headers
    assert precious(meeting) == before


def test_a_request_from_the_page_itself_is_not_cross_site(meeting):
    for headers in ({"Sec-Fetch-Site": "same-origin"}, {"Origin": meeting.address.rstrip("/")}):
        assert ask(meeting, "poll", {}, headers=headers).status == 200


def test_every_answer_carries_a_policy_that_allows_only_our_own_scripts(meeting):
    for method, route in meeting.routes():
        for token in (True, None) if method == "GET" else (None,):
            headers = ask(meeting, route, token=token, method=method).headers
            policy = dict(
                part.split(maxsplit=1) for part in headers["Content-Security-Policy"].split(";")
            )
            assert policy["default-src"] == policy["frame-ancestors"] == "'self'"
            assert re.fullmatch(r"'self'( 'sha256-\S+')*", policy["script-src"])
            assert headers["X-Content-Type-Options"] == "nosniff"


def test_a_request_past_the_limit_is_refused_before_its_body_is_sent(meeting):
    for route in ("decide", "poll", "fragment/grid", "_dash-update-component"):
        answer = ask(meeting, route, b"", headers={"Content-Length": limits.REQUEST_BYTES + 1})
        assert (answer.status, answer.json) == (413, {"error": "The request is larger than 64 MB."})


def test_a_body_of_no_stated_length_is_cut_off_at_the_limit(serve, workspace):
    server, order = serve(), b'{"action": "add-class", "args": {"label": "late"}}'
    padding = [b" " * 1024**2] * (limits.REQUEST_BYTES // 1024**2)
    assert ask(server, "decide", iter([*padding, order])).status in (400, 413)
    assert logged(workspace) == {}
    assert ask(server, "decide", iter([padding[0], order])).status == 200


@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b"\xff", b"[" * 100_000, b'{"action": "flag", "args": ' + b'{"a":' * 100_000],
    ids=["empty", "list", "binary", "nested", "nested arguments"],
)
def test_a_malformed_request_gets_a_reason(meeting, body):
    for route in ("decide", "poll", "fragment/grid"):
        answer = ask(meeting, route, body)
        assert (route, answer.status) == (route, 400)
        assert answer.json["error"]


def test_text_past_its_limit_is_refused(meeting):
    flag = {"action": "flag", "args": {"subject": "view", "view": "people", "note": "fine"}}
    long_note = flag["args"] | {"note": "n" * (limits.NOTE_CHARACTERS + 1)}
    for order in (flag | {"who": "n" * (limits.NAME_CHARACTERS + 1)}, flag | {"args": long_note}):
        answer = ask(meeting, "decide", order)
        assert answer.status == 400
        assert "is longer than" in answer.json["error"]


def test_the_audience_is_refused_every_action(meeting):
    order = adding(meeting.audit.images["image"][0], 1)
    order["items"] = [{"id": int(meeting.audit.detections["id"][9])}]
    cookie = ask(meeting, f"?token={meeting.audience}", token=None).headers["Set-Cookie"]
    before = precious(meeting)
    assert {"resolve", "reopen", "undo", "confirm"} <= meeting.site.actions.keys()
    for action in meeting.site.actions:
        for way in (
            {"token": meeting.audience},
            {"token": None, "headers": {"Cookie": cookie.split(";")[0]}},
        ):
            answer = ask(meeting, "decide", order | {"action": action}, **way)
            assert (answer.status, answer.json) == (
                403,
                {"error": "Not saved: this link is read-only."},
            )
    assert precious(meeting) == before


def test_the_audience_changes_nothing_by_any_route_and_is_never_told_the_token(meeting):
    table = "name,salt,fat\nsoup,1,2\npie,3,4\nstew,2,2\n"
    part = 'Content-Disposition: form-data; name="table"; filename="t.csv"'
    upload = f"--cut\r\n{part}\r\n\r\n{table}\r\n--cut--\r\n"
    form, before = {"Content-Type": "multipart/form-data; boundary=cut"}, precious(meeting)
    routes = [*meeting.routes(), *(("POST", f"fragment/{name}") for name in meeting.site.fragments)]
    for method, route in routes:
        if route.startswith("_dash-") and route != "_dash-layout":
            continue
        bodies = [({}, {}), (upload, form)] if method == "POST" else [(None, {})]
        for body, headers in bodies:
            answer = ask(
                meeting, route, body, method=method, token=meeting.audience, headers=headers
            )
            assert answer.status < 500, route
            assert route == "report.html" or meeting.token.encode() not in answer.body, route
    assert precious(meeting) == before
    assert ask(meeting, "photo/0", token=meeting.audience).status == 200


def test_no_route_serves_a_file_by_its_path(meeting):
    for route in (
        "assets/../app.py",
        "assets/%2e%2e/app.py",
        "bootstrap/..%2f..%2f..%2f__init__.py",
        "photo/99",
    ):
        assert (route, ask(meeting, route).status) == (route, 404)
