"""The Chromium that all of a process's pages share, and the thread on which Playwright drives it."""

import asyncio
import atexit
import os
import shutil
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple, TypeVar
from unittest.mock import patch

from playwright.async_api import Browser, Error, async_playwright

from simcore.errors import SimcoreError
from simcore.subjects.program.scratch import temporary_folder

T = TypeVar("T")

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_FLAGS = ["--autoplay-policy=no-user-gesture-required", "--enable-unsafe-swiftshader"]
# `Site` answers every request that Playwright sees. These stop the rest, such as sockets and prefetches.
_OFFLINE_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_SECONDS_TO_CLOSE = 5


class Chromium(NamedTuple):
    browser: Browser
    pid: int


class Driver:
    """Playwright's own process ends its browsers when this one ends, however that comes."""

    def __init__(self) -> None:
        self._loop, self._stack = asyncio.new_event_loop(), ExitStack()
        self._browsers: dict[object, Chromium] = {}
        self._launching = asyncio.Lock()
        Thread(target=self._loop.run_forever, name="simcore-browser", daemon=True).start()
        with patch.dict(os.environ, TMPDIR=temporary_folder(self._stack)):  # For the browsers' profiles.
            self._playwright = self.submit(async_playwright().start()).result()
        atexit.register(self._stop, os.getpid())

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def chromium(self, has_window: bool, network: bool) -> Chromium:
        key = (path := self._find(has_window)), has_window, network
        async with self._launching:
            if key not in self._browsers or not self._browsers[key].browser.is_connected():
                self._browsers[key] = await self._launch(path, has_window, network)
        return self._browsers[key]

    async def _launch(self, path: str, has_window: bool, network: bool) -> Chromium:
        try:
            browser = await self._playwright.chromium.launch(
                executable_path=path,
                headless=not has_window,
                args=_FLAGS if network else _FLAGS + _OFFLINE_FLAGS,
                handle_sigint=False,  # A play goes on to save its test.
            )
        except Error as error:
            no_display = has_window and "X server" in error.message.replace("XServer", "X server")
            cause = (
                "there is no display to open its window on" if no_display else error.message.split("\n")[0]
            )
            raise SimcoreError(f"{path} cannot be started: {cause}") from None
        found = await (await browser.new_browser_cdp_session()).send("SystemInfo.getProcessInfo")
        return Chromium(browser, next(one["id"] for one in found["processInfo"] if one["type"] == "browser"))

    def _find(self, has_window: bool) -> str:
        if chosen := os.environ.get("SIMCORE_BROWSER"):
            if not (path := shutil.which(chosen)):
                raise SimcoreError(f"SIMCORE_BROWSER: there is no program {chosen}")
            return path
        commands = _COMMANDS if has_window else ("chromium-headless-shell", *_COMMANDS)  # It starts sooner.
        path = next(filter(None, map(shutil.which, commands)), self._playwright.chromium.executable_path)
        if not Path(path).is_file():
            raise SimcoreError(
                "a web page needs Chromium. Install it with your system's packages or with "
                "`playwright install chromium`, or set SIMCORE_BROWSER to its path"
            )
        return path

    def _stop(self, owner: int) -> None:
        if os.getpid() == owner:
            with self._stack, suppress(Exception):
                self.submit(self._playwright.stop()).result(_SECONDS_TO_CLOSE)


def driver() -> Driver:
    return _driver_of(os.getpid())


@cache
def _driver_of(pid: int) -> Driver:
    """A fork has none of its parent's threads, so it needs its own."""
    return Driver()
