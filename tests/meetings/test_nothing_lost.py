"""What goes wrong under a running gunicorn, and what is left of the review afterwards."""

import json
import os
import random
import shutil
import socket
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException

import psutil
import pytest

import boxaudit
from boxaudit.review.log import FORMAT_VERSION
from tests.meetings.albums import write_album
from tests.meetings.clients import adding, ask, command, contents, logged
from tests.servers import Server

PHOTO = "Ann/photo_0.jpg"


@pytest.fixture
def album(tmp_path):
    write_album(tmp_path / "album")
    return tmp_path / "album"


def workers_of(server):
    return psutil.Process(server.process.pid).children()


def widths(album, workspace):
    boxes = boxaudit.open(album, workspace=workspace).reviewed
    return sorted(boxes["width"][boxes["label"] == "drawn"])


def test_every_acknowledged_decision_outlives_sigkill_once(serve, album, workspace):
    server, answers, retried = serve(album, "--workers", 4), {}, []
    progress, given_up = threading.Condition(), threading.Event()

    def review(reviewer):
        for number in range(1 + reviewer, 2001, 8):
            order = adding(PHOTO, number, f"reviewer {reviewer}")
            while not given_up.is_set():
                try:
                    answer = ask(server, "decide", order)
                    answers[order["request"]] = answer.json["decision"]
                    break
                except (OSError, HTTPException, json.JSONDecodeError):
                    retried.append(number)
                    time.sleep(0.1)
            with progress:
                progress.notify()

    def reach(decisions):
        with progress:
            assert progress.wait_for(lambda: len(answers) >= decisions, timeout=300)

    choose = random.Random(0).choice
    with ThreadPoolExecutor(8) as pool:
        reviewers = [pool.submit(review, reviewer) for reviewer in range(8)]
        try:
            for decisions in range(100, 1300, 100):
                reach(decisions)
                with suppress(psutil.NoSuchProcess):
                    choose(workers_of(server)).kill()
            for decisions in (1400, 1700):
                reach(decisions)
                server.stop()
                server.start()
            for reviewer in reviewers:
                reviewer.result(timeout=300)
        finally:
            given_up.set()
    server.stop()

    assert retried, "no kill met a request"
    assert logged(workspace) == answers
    assert widths(album, workspace) == list(range(1, 2001))


def test_a_request_repeated_at_once_and_after_a_restart_is_applied_once(serve, album, workspace):
    server = serve(album, "--workers", 4)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: server.post("decide", **adding(PHOTO, 7)), range(16)))
    server.stop()
    server.start()
    answers.append(server.post("decide", **adding(PHOTO, 7)))
    assert {answer["decision"] for answer in answers} == {1}

    server.post("decide", **adding(PHOTO, 8))
    for _ in range(2):
        server.post("decide", action="undo", who="Ann", request="Ann:undo")
    assert widths(album, workspace) == [7]


def test_of_eight_edits_on_one_view_one_is_saved_and_seven_are_refused(serve, album, workspace):
    server, audit = serve(album, "--workers", 4), boxaudit.open(album, workspace=workspace)
    item = {"id": int(audit.detections["id"][0])}

    def move(width):
        order = {"action": "move", "items": [item], "args": {"box": [0, 0, width, 5]}, "seen": 0}
        return ask(server, "decide", order | {"who": f"reviewer {width}"})

    with ThreadPoolExecutor(8) as pool:
        answers = dict(enumerate(pool.map(move, range(1, 9)), 1))
    (winner,) = (width for width, answer in answers.items() if answer.status == 200)
    del answers[winner]
    assert {answer.status for answer in answers.values()} == {409}
    assert all(f"reviewer {winner} changed" in answer.json["error"] for answer in answers.values())
    assert audit.reviewed["width"].tolist() == [winner]


def test_a_connection_lost_midway_saves_all_or_nothing(serve, album, workspace):
    server = serve(album)
    for number, missing in ((1, 1), (2, 0)):
        body = json.dumps(adding(PHOTO, number))
        head = f"POST /decide HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
        message = f"{head}Authorization: Bearer {server.token}\r\n\r\n{body}"
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(message[: len(message) - missing].encode())
    server.post("decide", **adding(PHOTO, 2))
    assert logged(workspace) == {"Ann:2": 1}


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux")
def test_a_full_disk_refuses_visibly_and_work_goes_on_once_there_is_room(serve, album, workspace):
    """A cap on the size of the worker's files fails a write midway, as a full disk does."""
    server, unlimited = serve(album, "--workers", 1), psutil.RLIM_INFINITY
    server.post("decide", **adding(PHOTO, 1))
    (worker,) = workers_of(server)
    worker.rlimit(psutil.RLIMIT_FSIZE, ((workspace / "review.sqlite").stat().st_size, unlimited))

    answers = {n: ask(server, "decide", adding(PHOTO, n)) for n in range(2, 80)}
    saved = [1, *(n for n, answer in answers.items() if answer.status == 200)]
    assert answers[79].status == 503
    assert answers[79].json["error"].startswith("Not saved: cannot write to the review log")
    assert server.post("poll")["revision"] == len(saved) == len(logged(workspace))

    worker.rlimit(psutil.RLIMIT_FSIZE, (0, unlimited))
    assert ask(server, "photo/0").headers["Content-Type"] == "image/jpeg"
    worker.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
    server.post("decide", **adding(PHOTO, 79))
    assert widths(album, workspace) == [*saved, 79]


def test_a_read_only_workspace_can_be_read_and_refuses_decisions_visibly(request, album, workspace):
    # Root writes anywhere unless it gives that right up.
    humbled = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] * (os.geteuid() == 0)
    if humbled and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv for this")
    boxaudit.open(album, workspace=workspace).add(PHOTO, "drawn", (0, 0, 1, 1))
    before = contents(workspace)
    paths = [workspace, *workspace.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    program = (*humbled, sys.executable, "-m", "dashboard")
    server = Server("serve", album, "--workspace", workspace, "--no-index", command=program)
    request.addfinalizer(server.stop)

    refusal = ask(server, "decide", adding(PHOTO, 2))
    assert (refusal.status, refusal.json["error"][:9]) == (503, "Not saved")
    assert "data-item" in server.post("fragment/grid", width=900, height=400)["html"]
    assert b"1 reviewer made 1 decision" in ask(server, "report.html").body
    assert contents(workspace) == before

    for path in paths:
        path.chmod(0o755)
    server.post("decide", **adding(PHOTO, 2))
    assert widths(album, workspace) == [1, 2]


def flip(file):
    content = bytearray(file.read_bytes())
    for at in range(len(content) // 2, len(content) - 2, 7):
        content[at] ^= 0x55
    file.write_bytes(content)


DAMAGES = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "overwritten": lambda file: file.write_bytes(random.Random(0).randbytes(file.stat().st_size)),
    "corrupted": flip,
}


def shown(server):
    """What rests on the parsed files, the features, the crops and the analyses."""
    view = {"width": 900, "height": 400}
    parts = [server.post(f"fragment/{name}", **view) for name in ("totals", "shares", "grid")]
    return [*parts, *(ask(server, route).body for route in ("photo/3", "people/totems.csv"))]


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_cache_is_rebuilt(serve, album, workspace, damage):
    audit = boxaudit.open(album, workspace=workspace)
    audit.index()
    audit.confirm(audit.detections["id"][:3])
    audit.reject(audit.detections["id"][3:6])
    server = serve(album, "--workers", 1)
    before = shown(server)
    server.stop()
    files = [file for file in (workspace / "cache").rglob("*") if file.is_file()]
    assert len(files) > 10
    for file in files:
        DAMAGES[damage](file)

    server.start()
    assert not server.post("poll")["index"]["ready"]
    assert shown(server)[3:] == before[3:]
    boxaudit.open(album, workspace=workspace).index()
    assert shown(server) == before


def test_a_cache_deleted_under_a_server_stops_no_work_and_is_back_after_a_restart(
    serve, album, workspace
):
    boxaudit.open(album, workspace=workspace).index()
    server = serve(album, "--workers", 1, "--index")
    before = shown(server)
    shutil.rmtree(workspace / "cache")
    assert shown(server)[3:] == before[3:]
    assert server.post("decide", **adding(PHOTO, 5))["decision"] == 1
    assert "data-item" in shown(server)[2]["html"]

    server.stop()
    server.start()
    deadline = time.monotonic() + 300
    while not server.post("poll")["index"]["ready"]:
        assert time.monotonic() < deadline
        time.sleep(0.5)


@pytest.mark.parametrize(
    "run",
    [
        ["serve", "--no-browser", "--port", 0],
        ["report", "--out", "r.html"],
        ["backup", "--out", "b"],
    ],
)
def test_a_newer_workspace_is_refused_untouched(album, workspace, tmp_path, run):
    boxaudit.open(album, workspace=workspace).mark_done(PHOTO)
    with closing(sqlite3.connect(workspace / "review.sqlite")) as log:
        log.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    (album / "Ann" / "photo_1.csv").unlink()  # so that the cache would be written again
    before = contents(tmp_path)
    result = command(run[0], album, "--workspace", workspace, *run[1:], cwd=tmp_path)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert "Upgrade Boxaudit" in result.stderr
    assert contents(tmp_path) == before


def test_a_log_that_is_no_database_is_refused_untouched(album, workspace):
    workspace.mkdir()
    (workspace / "review.sqlite").write_bytes(b"not a database " * 100)
    before = contents(workspace)
    result = command("serve", album, "--workspace", workspace, "--no-browser", "--port", 0)
    assert result.stderr.startswith("boxaudit: Cannot read the review log")
    assert contents(workspace) == before


def test_a_backup_taken_during_decisions_is_a_prefix_of_them_and_opens(
    serve, start, album, workspace, tmp_path
):
    server, copy, finished = serve(album), tmp_path / "backups" / "first", threading.Event()
    (workspace / "tables").mkdir()
    (workspace / "tables" / "dishes.csv").write_text("name,salt\nsoup,1\n")
    server.post("decide", **adding(PHOTO, 1))

    def review():
        number = 1
        while not finished.wait(0.005):
            server.post("decide", **adding(PHOTO, number := number + 1))

    with ThreadPoolExecutor(1) as pool:
        reviewing = pool.submit(review)
        result = command("backup", album, "--workspace", workspace, "--out", copy)
        finished.set()
        reviewing.result()

    copied = len(logged(copy))
    assert f"Copied {copied:,} decisions" in result.stdout
    assert logged(copy).items() <= logged(workspace).items()
    assert sorted(map(str, contents(copy))) == ["review.sqlite", "tables/dishes.csv"]
    assert widths(album, copy) == list(range(1, copied + 1))
    restored = start("serve", album, "--workspace", copy, "--no-index")
    assert restored.post("decide", **adding(PHOTO, 1, "Bob"))["decision"] == copied + 1


def test_a_backup_never_overwrites_a_review(album, workspace, tmp_path):
    boxaudit.open(album, workspace=workspace).mark_done(PHOTO)
    boxaudit.open(album, workspace=tmp_path / "other").add(PHOTO, "drawn", (0, 0, 1, 1))
    (tmp_path / "file").write_text("kept")
    before = contents(tmp_path)
    causes = {"workspace": "holds a review", "other": "holds a review", "file": "Cannot write to"}
    for out, cause in causes.items():
        result = command("backup", album, "--workspace", workspace, "--out", tmp_path / out)
        assert result.returncode == 1
        assert cause in result.stderr
    assert contents(tmp_path) == before


def test_decisions_that_no_longer_match_the_files_are_kept_and_listed(serve, album, workspace):
    audit = boxaudit.open(album, workspace=workspace, reviewer="Ann")
    cups = audit.detections.query("label == 'cup'").set_index("image")["id"]
    audit.reject(cups[[PHOTO, "Ann/photo_1.jpg", "Bob/photo_0.jpg"]])
    audit.flag("Edited later", id=cups["Ann/photo_1.jpg"])
    audit.flag("Never judged", id=cups["Ann/photo_2.jpg"])
    audit.flag("Deleted later", image="Bob/photo_0.jpg")
    server, original = serve(album), contents(album)
    server.stop()
    for name in ("photo_1.csv", "photo_2.csv"):
        (album / "Ann" / name).write_text("x,y,Width,Height,Score,Label\n90,70,9,9,0.5,cup\n")
    for file in (album / "Bob").glob("photo_0.*"):
        file.unlink()
    server.start()

    listed = ask(server, "unmatched.csv").body.decode().splitlines()[1:]
    assert [row.split(",")[2:] for row in listed] == [
        ["Ann", "Ann/photo_1.jpg", "cup", "rejected", "The detection is no longer in the files."],
        ["Ann", "Bob/photo_0.jpg", "cup", "rejected", "The photo is no longer in the data."],
    ]
    assert "2 unmatched decisions" in server.post("fragment/totals")["html"]
    assert b"2 decisions no longer matching the files" in ask(server, "report.html").body
    items = [server.post("fragment/agenda-item", item=key)["html"] for key in audit.agenda["key"]]
    assert "rejected by Ann" in items[0]
    assert "The box is no longer in the files." in items[1]
    assert "The photo is no longer in the data." in items[2]

    for name, content in original.items():
        (album / name).write_bytes(content)
    again = boxaudit.open(album, workspace=workspace)
    assert again.unmatched.empty
    assert (again.detections["verdict"] == "rejected").sum() == 3
