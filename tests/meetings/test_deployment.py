"""Each way to run the server that docs/deployment.md describes, on loopback."""

import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPSConnection
from types import SimpleNamespace

import psutil
import pytest

from boxaudit import limits
from dashboard.serving import GUNICORN_SETTINGS
from tests.meetings.albums import write_album
from tests.meetings.clients import adding, ask, logged
from tests.servers import ROOT

MANUAL = (ROOT / "docs" / "deployment.md").read_text(encoding="utf-8")
GUNICORN = [sys.executable, "-m", "gunicorn", "app:server", "--bind=127.0.0.1:0", "--workers=2"]
AS_ON_WINDOWS = """
from dashboard import serving
from dashboard.factory import create_site
from dashboard.settings import DataOptions, ServerOptions
import socket
options, listener = ServerOptions.from_environment(), socket.create_server(("127.0.0.1", 0))
site = create_site(DataOptions.from_environment().open(), options)
serving.announce(site, options, listener.getsockname()[1])
serving.run_waitress(site.app.server, listener)
"""
WAYS = {
    "gunicorn": GUNICORN,
    "python": [sys.executable, "app.py"],
    "waitress": [sys.executable, "-c", AS_ON_WINDOWS],
}


@pytest.fixture
def launch(tmp_path, workspace):
    """Runs a program in the checkout, with the settings in its environment, until the test ends."""
    write_album(tmp_path / "album")
    settings = {
        "BOXAUDIT_DATA": str(tmp_path / "album"),
        "BOXAUDIT_WORKSPACE": str(workspace),
        "BOXAUDIT_TOKEN": "secret",
        "BOXAUDIT_PREFIX": "audit",
        "BOXAUDIT_PORT": "0",
        "BOXAUDIT_INDEX": "off",
        "BROWSER": "true",
    }
    processes = []

    def launch(program, **variables):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        env = os.environ | settings | variables
        processes.append(
            subprocess.Popen(program, cwd=ROOT, env=env, start_new_session=True, **output)
        )
        return processes[-1]

    yield launch
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def listening(process):
    output = ""
    for line in process.stdout:
        output += line
        if found := re.search(r"(http://127.0.0.1:(\d+))", line):
            return SimpleNamespace(address=f"{found[1]}/audit/", port=int(found[2]), token="secret")
    raise AssertionError(output)


@pytest.mark.parametrize("way", WAYS)
def test_each_way_to_run_serves_guards_and_saves(launch, workspace, way):
    server = listening(launch(WAYS[way]))
    assert ask(server, "health", token=None).json == {"status": "ok"}
    assert ask(server, "photo/0", token=None).status == 401
    assert ask(server, "photo/0").headers["Content-Type"] == "image/jpeg"
    assert ask(server, "decide", adding("Ann/photo_0.jpg", 5)).json["decision"] == 1
    assert logged(workspace) == {"Ann:5": 1}
    too_long = {"Content-Length": limits.REQUEST_BYTES + 1}
    assert ask(server, "decide", b"", headers=too_long).status == 413
    proxied = ask(server, "?token=secret", token=None, headers={"X-Forwarded-Proto": "https"})
    assert "Secure" in proxied.headers["Set-Cookie"]


def test_gunicorn_has_its_settings_and_its_workers_agree_on_a_random_token(launch, workspace):
    printed = launch([*GUNICORN, "--print-config"]).stdout.read()
    for name in ("threads", "preload_app", "limit_request_line"):
        assert re.search(rf"^{name} += {GUNICORN_SETTINGS[name]}$", printed, re.M)
    server = listening(launch(GUNICORN, BOXAUDIT_TOKEN=""))
    server.token = (workspace / "token").read_text()
    assert {ask(server, "log.csv").status for _ in range(20)} == {200}


@pytest.mark.parametrize("way", ["gunicorn", "python"])
def test_a_wrong_setting_stops_the_server_with_one_line(launch, tmp_path, way):
    process = launch(WAYS[way], BOXAUDIT_DATA=str(tmp_path / "absent"))
    (line,) = process.communicate(timeout=120)[0].splitlines()
    assert process.returncode
    assert line.startswith("boxaudit: ")
    assert "absent" in line


def test_stopping_the_server_leaves_no_process(launch):
    process = launch(WAYS["python"])
    assert ask(listening(process), "health").status == 200
    workers = psutil.Process(process.pid).children()
    process.terminate()
    assert process.wait(60) == 0
    assert psutil.wait_procs(workers, 30)[1] == []


@pytest.mark.skipif(not (shutil.which("nginx") and shutil.which("openssl")), reason="needs nginx")
def test_the_documented_nginx_block_gives_tls_under_a_prefix(launch, tmp_path):
    backend = listening(launch(GUNICORN))
    certificate, key = tmp_path / "audit.pem", tmp_path / "audit.key"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ["-out", certificate, "-keyout", key]
    subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    block = re.search(r"```nginx\n(.*?)```", MANUAL, re.S)[1]
    local = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8050;": f"127.0.0.1:{backend.port};",
        "/etc/ssl": str(tmp_path),
    }
    for documented, used in local.items():
        assert documented in block
        block = block.replace(documented, used)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f"http {{ access_log off; {scratch} {block} }}"
    )
    nginx = launch(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
    while not (tmp_path / "nginx.pid").exists():  # written once it listens
        assert nginx.poll() is None, nginx.stdout.read()
        time.sleep(0.05)

    def through(route, body=None, **headers):
        trusting = ssl.create_default_context(cafile=certificate)
        connection = HTTPSConnection("127.0.0.1", port, context=trusting, timeout=60)
        return ask(backend, route, body, token=None, headers=headers, connection=connection)

    assert through("health").status == 200
    assert through("photo/0").status == 401
    page = through("meeting?token=secret")
    cookie, *rules = page.headers["Set-Cookie"].split("; ")
    assert {"Secure", "HttpOnly", "Path=/audit/"} <= set(rules)
    needed = re.findall(r'(?:src|href)="(.*?)"', page.body.decode())
    assert len(needed) > 10
    for path in [*needed, "_dash-layout", "photo/0", "report.html"]:
        route = path.removeprefix("/audit/")
        assert not route.startswith(("/", "http")), path
        assert through(route, Cookie=cookie).status == 200, path

    order, origin = adding("Ann/photo_0.jpg", 5), f"https://127.0.0.1:{port}"
    assert through("decide", order, Cookie=cookie, Origin="https://elsewhere.invalid").status == 403
    nameless = through("decide", order | {"who": None}, Cookie=cookie, Origin=origin)
    assert "Give your name" in nameless.json["error"]
    padded = order | {"padding": " " * 2 * 1024**2}  # past nginx's own limit
    assert through("decide", padded, Cookie=cookie, Origin=origin).json["decision"] == 1


def test_every_limit_is_documented_with_its_value():
    units = {"": 1, "MiB": 1024**2, "GiB": 1024**3}
    rows = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+) ?(\w*) \|", MANUAL, re.M)
    documented = {name: int(number.replace(",", "")) * units[unit] for name, number, unit in rows}
    assert documented == {name: value for name, value in vars(limits).items() if name.isupper()}
    assert f"client_max_body_size {limits.REQUEST_BYTES // units['MiB']}m" in MANUAL


def test_every_setting_of_gunicorn_is_documented():
    assert [name for name in GUNICORN_SETTINGS if f"| `{name}` |" not in MANUAL] == []
