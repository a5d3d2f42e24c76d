"""The manual's examples run, its links lead somewhere, and it leaves nothing out."""

import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import typer

import boxaudit
from dashboard.cli import create_cli
from tests.servers import DEMO, DEMO_TRUTH, ROOT, Server

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SERVING = ("serve", "demo", "teach")


def examples(page):
    return re.findall(r"^```(python|console)\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    """In order, in a folder that holds `demo/` and `demo-truth.json`."""
    shutil.copytree(DEMO, tmp_path / "demo")
    for file in (DEMO_TRUTH, *DEMO.parent.glob("*.csv")):
        shutil.copy(file, tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(compile(text, str(page), "exec"), names)
        for line in re.findall(r"^\$ boxaudit(.*)", text.replace("\\\n", ""), re.M):
            arguments = shlex.split(line, comments=True) or ["demo"]
            if arguments[0] in SERVING:
                Server(*arguments, env={"BOXAUDIT_INDEX": "off"}).stop()
            else:
                env = os.environ | {"PYTHONPATH": str(ROOT)}
                subprocess.run([sys.executable, "-m", "dashboard", *arguments], env=env, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_command_and_option_is_in_the_reference():
    reference = (ROOT / "docs" / "commands.md").read_text()
    for name, command in typer.main.get_command(create_cli()).commands.items():
        assert f"boxaudit {name}" in reference
        for option in command.params:
            spellings = [*option.opts, *option.secondary_opts]
            assert not option.opts[0].startswith("--") or any(s in reference for s in spellings), (
                spellings
            )


def test_every_public_name_of_an_audit_is_in_the_reference():
    reference = (ROOT / "docs" / "python.md").read_text()
    names = [name for name, _ in inspect.getmembers(boxaudit.Audit) if not name.startswith("_")]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", reference)] == []
