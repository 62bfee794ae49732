"""Fixtures for a page in real headless Chromium, on a laptop's screen.

A test that uses `visit` also fails on a script error, a console message or a request.
"""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from covegraph import viewer

LAPTOP = {"width": 1366, "height": 768}


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    page, surprises, path = browser.new_page(viewport=LAPTOP), [], tmp_path / "page.html"
    page.set_default_timeout(15_000)
    page.on("pageerror", lambda error: surprises.append(error.stack))
    page.on("console", lambda message: surprises.append(message.text))  # CSP refusals too
    page.on("request", lambda sent: sent.url == path.as_uri() or surprises.append(sent.url))

    def visit(shown):
        path.write_text(shown if isinstance(shown, str) else viewer.html(shown), "utf-8")
        page.goto("about:blank")
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert surprises == []
