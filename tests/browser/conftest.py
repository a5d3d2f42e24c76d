"""A test here does what a person does. Its console stays clean, and nothing leaves the machine."""

import re
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

_PATIENCE_MS = 30_000
_REFUSED = re.compile("Failed to load|did not respond|^Event$")  # the last is a lost script
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=found, args=_QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, start):
    """`visit(server, "people?size=3", name="Ann")` opens a view in a browser of its own.

    Pass `refusals=True` where the test makes requests fail. `link` replaces the reviewers' link.
    """
    contexts, faults = [], []

    def visit(server, view="", *, name=None, link=None, refusals=False, **options):
        context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        contexts.append(context)
        context.set_default_timeout(_PATIENCE_MS)
        if name:
            context.add_cookies([{"name": "boxaudit-name", "value": name, "url": server.address}])

        def fault(text):
            if not (refusals and _REFUSED.search(text)):
                faults.append(text)

        def requested(request):
            url = urlsplit(request.url)
            if url.scheme.startswith("http") and url.hostname != "127.0.0.1":
                faults.append(f"A request left the machine: {request.url}")

        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and fault(message.text))
        page.on("pageerror", lambda error: fault(error.stack or str(error)))
        page.on("request", requested)
        page.goto(link or server.url(view))
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
