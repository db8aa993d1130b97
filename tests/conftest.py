"""Fixtures and markers for all tests."""

import os
import re
import shutil

import pytest

BROWSER_TIMEOUT_MS = 30_000  # Only a failing test waits this long.
FIREFOX = os.environ.get("SIMCORE_FIREFOX")  # A stock Firefox to test in, in place of Chromium.
# The headless shell comes first, since it opens a page in a fifth of the time.
CHROMIUMS = os.environ.get("SIMCORE_CHROMIUM", "chromium-headless-shell"), "chromium", "chromium-browser"

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Else numpy's idle threads spin, in every process.


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker("browser")
        if FIREFOX and item.get_closest_marker("chromium_only"):
            item.add_marker(pytest.mark.skip("Playwright cannot drive this in a stock Firefox"))


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    program = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    if not program and not FIREFOX:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH; see SIMCORE_CHROMIUM")
    expect.set_options(timeout=BROWSER_TIMEOUT_MS)
    with sync_playwright() as playwright:
        if FIREFOX:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=shutil.which(FIREFOX))
        else:
            yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """The test fails if the page reports any error, or asks for anything but itself."""
    page, faults = browser.new_page(viewport={"width": 1200, "height": 760}), []
    page.set_default_timeout(BROWSER_TIMEOUT_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    yield page
    page.context.close()
    assert [fault for fault in faults if not re.search("^data:|/live($|[?])", str(fault))] == []
