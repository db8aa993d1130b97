"""Fixtures for tests in a real browser. A test module names this one in `pytest_plugins`."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 30_000  # ms. Only a failing test waits this long.


@pytest.fixture(scope="module")
def browser():
    program = shutil.which(os.environ.get("SIMCORE_CHROMIUM", "chromium")) or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH; see SIMCORE_CHROMIUM")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """The test fails if the page reports any error, or asks for anything but itself."""
    page, faults = browser.new_page(viewport={"width": 1200, "height": 760}), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    yield page
    page.context.close()
    assert [fault for fault in faults if not str(fault).startswith("data:")] == []
