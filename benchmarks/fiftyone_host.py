"""Starts FiftyOne and its MongoDB, both on loopback and with tracking off."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.inputs import ROOT
from benchmarks.measuring import kill_family

_PYTHON = os.environ.get("BENCHMARK_FIFTYONE")
_MONGOD = os.environ.get("BENCHMARK_MONGOD") or shutil.which("mongod")


@dataclass(frozen=True)
class FiftyOne:
    """A running database, against which the functions of `fiftyone_side` are run."""

    mongod: subprocess.Popen[str]
    variables: dict[str, str]

    def call(self, function: str, *arguments: object) -> Any:
        with self._running(function, *arguments) as process:
            output, _ = process.communicate()
        if process.returncode:
            raise RuntimeError(f"FiftyOne's {function} ended with {process.returncode}.")
        return json.loads(output.splitlines()[-1])

    @contextmanager
    def serving_vast(self, folder: Path, truth: Path) -> Iterator[tuple[int, str]]:
        """The App's process id and address, once it answers."""
        port = _free_port()
        with self._running("serve_vast", folder, truth, port) as process:
            if not any(line == "ready\n" for line in process.stdout):
                raise RuntimeError("FiftyOne's App did not start.")
            yield process.pid, f"http://127.0.0.1:{port}/"

    def _running(self, function: str, *arguments: object) -> Any:
        command = [_PYTHON, "-m", "benchmarks.fiftyone_side", function, *arguments]
        return _process(command, cwd=ROOT, env=self.variables, stdout=subprocess.PIPE)


@contextmanager
def fiftyone(folder: Path) -> Iterator[FiftyOne]:
    """FiftyOne with its database in `folder`."""
    if not (_PYTHON and _MONGOD):
        sys.exit("Set BENCHMARK_FIFTYONE and BENCHMARK_MONGOD, as docs/performance.md says.")
    port = _free_port()
    folder.mkdir(parents=True, exist_ok=True)
    command = [_MONGOD, "--dbpath", folder, "--bind_ip", "127.0.0.1", "--port", port]
    variables = {
        "FIFTYONE_DO_NOT_TRACK": "true",
        "FIFTYONE_DATABASE_URI": f"mongodb://127.0.0.1:{port}",
        "FIFTYONE_SHOW_PROGRESS_BARS": "false",
    }
    with _process([*command, "--nounixsocket"], stdout=subprocess.DEVNULL) as mongod:
        while not _listens(port):
            if mongod.poll() is not None:
                raise RuntimeError(f"mongod ended with {mongod.returncode}.")
            time.sleep(0.2)
        yield FiftyOne(mongod, os.environ | variables)
        mongod.terminate()  # so that it writes out what is kept
        mongod.wait()


@contextmanager
def _process(command: list[object], **options: Any) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen([str(part) for part in command], text=True, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                kill_family(process.pid)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
