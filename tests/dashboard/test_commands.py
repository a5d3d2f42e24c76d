"""The command line, as a shell sees it."""

import os
import socket
import subprocess
import sys

import pytest

from tests.servers import DEMO, ROOT


def run(*arguments, flags=()):
    command = [sys.executable, *flags, "-m", "dashboard", *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, capture_output=True, text=True, env=env, timeout=120)


@pytest.mark.parametrize("command", ["serve", "summary", "index"])
@pytest.mark.parametrize("name", ["missing", "empty"])
def test_a_wrong_path_gets_one_line_that_names_it(tmp_path, command, name):
    (tmp_path / "empty").mkdir()
    done = run(command, tmp_path / name)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert str(tmp_path / name) in line


def test_a_taken_port_gets_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("serve", DEMO, "--port", taken.getsockname()[1], "--no-browser", "--no-index")
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert "--port" in line


def test_help_loads_no_heavy_library():
    done = run("--help", flags=["-X", "importtime"])
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "serve" in done.stdout
    assert not loaded & {"numpy", "pandas", "dash", "flask", "sklearn"}


def test_serving_prints_the_counts_the_workspace_and_a_link_with_the_token(
    serve, real_data, workspace
):
    server = serve(real_data / "vast-mc2")
    assert "907 photos, 4,417 detections, 74 problems" in server.output
    assert str(workspace) in server.output
    assert server.link == f"http://127.0.0.1:{server.port}/?token={server.token}"
