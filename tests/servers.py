"""Real servers on loopback, each in a process group of its own."""

import json
import os
import re
import signal
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "data" / "demo"
DEMO_TRUTH = ROOT / "data" / "demo-truth.json"


class Server:
    """`boxaudit ARGUMENTS`, ready when made. `link` has the token, and `address` does not."""

    def __init__(self, *arguments, env=None, command=(sys.executable, "-m", "dashboard")):
        self._command = [str(argument) for argument in (*command, *arguments)]
        self._env = os.environ | {"PYTHONPATH": str(ROOT), "BOXAUDIT_TOKEN": "secret"} | (env or {})
        self.token = self._env["BOXAUDIT_TOKEN"]
        self.port = 0
        self.start()

    def start(self):
        """Start, or start again on the same port."""
        self.process = subprocess.Popen(
            [*self._command, "--port", str(self.port), "--no-browser"],
            env=self._env,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.output = ""
        for line in self.process.stdout:
            self.output += line
            if found := re.match(r"Open +(http://[^:]+:(\d+)/[^?\s]*)", line):
                self.address, self.port, self.link = found[1], int(found[2]), line.split()[1]
                return
        raise RuntimeError(f"The server ended with {self.process.wait()}: {self.output}")

    def stop(self):
        """Kill it and its workers, with no chance to tidy up."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.process.stdout.close()

    def url(self, view=""):
        """A view such as `people?size=3`, with the token."""
        return f"{self.address}{view}{'&' if '?' in view else '?'}token={self.token}"

    def post(self, route, **body):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(self.address + route, json.dumps(body).encode(), headers)
        with urllib.request.urlopen(request, timeout=60) as response:
            return json.load(response)
