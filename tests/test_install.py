"""Installed outside the checkout, the command runs with its assets and its demo."""

import os
import re
import subprocess
import sys
import tomllib
import urllib.request

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.servers import ROOT, Server


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_serves_the_demo(tmp_path, way):
    if way == "git":
        if not (ROOT / ".git").exists():
            pytest.skip("this is not a git checkout")
        source = f"git+{ROOT.as_uri()}"
    else:
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
        (source,) = tmp_path.glob("*.whl")
    target = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target]
    subprocess.run([*pip, source], check=True)
    env = {"PYTHONPATH": str(target), "BOXAUDIT_INDEX": "off"}
    where = "import dashboard.settings as s; print(s.DEMO, s.ASSETS, sep='\\n')"
    found = subprocess.check_output(
        [sys.executable, "-P", "-c", where], env=os.environ | env, text=True
    )
    assert all(path.startswith(str(target)) for path in found.splitlines())

    server = Server("demo", env=env, command=[target / "bin" / "boxaudit"])
    try:
        page = urllib.request.urlopen(server.address).read().decode()
        files = re.findall(r'(?:href|src)="/((?:assets|bootstrap)/[^"]+)"', page)
        assert len(files) > len(list((ROOT / "assets").glob("*.js")))
        for file in [*files, "photo/0"]:
            assert urllib.request.urlopen(server.address + file).read()
        assert "data-id" in server.post("fragment/grid")["html"]
    finally:
        server.stop()


def test_the_pinned_requirements_satisfy_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pinned = {
        canonicalize_name(r.name): next(iter(r.specifier)).version for r in map(Requirement, lines)
    }
    for wanted in map(Requirement, project["dependencies"]):
        assert pinned[canonicalize_name(wanted.name)] in wanted.specifier
