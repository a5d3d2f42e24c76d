"""Indexing beside a running server.

It runs in a process of its own at the lowest priority, so that pages stay quick and the model's
memory is given back afterwards. It ends when the server does, and resumes at the next start.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from boxaudit.errors import BoxauditError
from dashboard.settings import DataOptions

if TYPE_CHECKING:
    from boxaudit.audit import Audit

_SESSION_NICE = 10  # on a machine that is full of other work, it still gets a tenth
_HEAD_START_SECONDS = 4  # the first page loads before the work begins
_children: list[subprocess.Popen[bytes]] = []  # holding one keeps its standard input open


def start_in_background(audit: Audit, data: DataOptions) -> None:
    """Index what is not indexed yet, without waiting for it."""
    status = audit.parts.index.status()
    if status.running or not status.wanted:
        return
    variables = os.environ | data.environment()
    variables["BOXAUDIT_WORKSPACE"] = str(audit.workspace.folder)
    variables["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-P", "-m", __name__]
    # A session of its own, to be ended whole and to have its own priority.
    _children.append(
        subprocess.Popen(command, stdin=subprocess.PIPE, env=variables, start_new_session=True)
    )


def _end_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the last server process is gone
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def _give_way() -> None:
    if sys.platform != "win32":
        os.nice(19)
    if sys.platform == "linux":
        # Linux shares time between sessions first, and the browser is in another.
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(_SESSION_NICE))
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def _main() -> None:
    threading.Thread(target=_end_with_server, daemon=True).start()
    _give_way()
    threading.Event().wait(_HEAD_START_SECONDS)
    try:
        DataOptions.from_environment().open().index()
    except (BoxauditError, OSError) as error:
        print(f"boxaudit: indexing stopped: {error}", file=sys.stderr)


if __name__ == "__main__":
    _main()
