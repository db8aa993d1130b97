"""One run of a page in the browser. `probe/web/main.js` is the other end."""

import asyncio
import json
import posixpath
import re
from base64 import b64decode
from collections.abc import Coroutine
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from playwright.async_api import BrowserContext, Error

from simcore.child.watchdog import waits
from simcore.errors import ScenarioError, SimcoreError
from simcore.model.program import Program
from simcore.subjects.page.browser import driver
from simcore.subjects.page.site import Site
from simcore.subjects.program.jobs import Job
from simcore.usercode.javascript import Mark

T = TypeVar("T")
Frame = dict[str, Any]  # What the probe says of one tick.

WINDOW = 1280, 720
PROBE = "simcore-probe.js"  # Its name in a stack trace.

_AGENT = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)
_JOB_KEYS = ("play", "capture", "pixels", "drawn", "sound", "pictures", "reads_pixels", "scout", "text_sizes")
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";', re.MULTILINE)
_EXPORT = re.compile(r"\bexport (?=(?:const|class|(?:async )?function) (\w+))")
_GRACE_SECONDS = 2  # For a hung page to say where it is.


class Tab:
    """A frame that has `hang` or `closed` is its last. One that has `reset` is of another document."""

    def __init__(self, program: Program, job: Job, site: Site, storage: Path | None) -> None:
        self._program, self._job, self._site, self._driver = program, job, site, driver()
        self.last: dict[str, Any] = {"now": 0}  # The probe's last answer.
        self.printed: list[str] = []
        self._next_url: str | None = site.url
        self._scripts: dict[str, tuple[str, tuple[int, int]]] = {}  # By V8's id: an address, and a start.
        self._probe: str | None = None
        self._context: BrowserContext | None = None
        self._chromium = self._driver.submit(self._driver.chromium(job["play"], program.network)).result()
        self._driver.submit(self._open(storage)).result()

    def play(self, first: int, events: list[Any], until: int) -> list[Frame]:
        """Plays a tick for each list of events, or fewer if something ends the document."""
        batch = json.dumps({"first": first, "events": events, "until": until})
        try:
            work = self._load(self._next_url) if self._next_url else self._call(f"play({batch})")
            frames = self._wait(work)
        except TimeoutError:
            return self._driver.submit(self._interrupt()).result()
        except Error as error:
            return [{"closed": error.message.partition("\n")[0]}]
        self._next_url = frames[-1].get("navigate")
        return frames

    def take_coverage(self) -> list[Mark]:
        """Returns statements that have run since the last call. Unless for a search, whole functions do."""
        with suppress(Error, TimeoutError):
            found = self._wait(self._session.send("Profiler.takePreciseCoverage"))["result"]
            known = [
                (self._scripts[one["scriptId"]], one) for one in found if one["scriptId"] in self._scripts
            ]
            return [mark for at, one in known for mark in self._site.scripts.covered(*at, one["functions"])]
        return []

    def screenshot(self) -> bytes:
        with suppress(Error, TimeoutError):
            shot = self._session.send("Page.captureScreenshot", {"optimizeForSpeed": True})
            return b64decode(self._wait(shot)["data"])
        return b""

    def storage(self) -> Any:
        assert self._context
        with suppress(Error):
            return self._driver.submit(self._context.storage_state(indexed_db=True)).result()
        return None

    def close(self) -> None:
        """Does not wait, since the garbage collector may call it on the browser's own thread."""
        if self._context:
            self._driver.submit(self._context.close())

    async def _open(self, storage: Path | None) -> None:
        width, height = self._program.size or WINDOW
        try:
            self._context = await self._chromium.browser.new_context(
                viewport={"width": width, "height": height},
                has_touch=bool(self._program.touch),
                storage_state=storage,
                user_agent=_AGENT,
                locale="en-US",
                timezone_id="UTC",
                service_workers="block",
                accept_downloads=False,
                bypass_csp=True,
            )
        except (Error, ValueError, TypeError, AttributeError, OSError) as error:
            cause = str(error).partition("\n")[0]
            if not storage:
                raise SimcoreError(f"Chromium cannot open a page: {cause}") from None
            raise ScenarioError(f"program.saves: {storage} is not a browser's storage: {cause}") from None
        await self._context.route("**/*", self._site.answer)
        self._page = await self._context.new_page()
        self._session = session = await self._context.new_cdp_session(self._page)
        self._paused: asyncio.Future[Any] = asyncio.Future()
        session.on("Debugger.scriptParsed", self._note_script)
        session.once("Debugger.paused", self._paused.set_result)
        self._page.on("crash", lambda page: page.close())
        # A page that hangs can be paused only if its debugger is already on.
        domains = "Page", "Debugger", "Profiler", "Animation"
        await asyncio.gather(*(session.send(f"{domain}.enable") for domain in domains))
        await session.send("Animation.setPlaybackRate", {"playbackRate": 0})
        await session.send("Debugger.setBreakpointsActive", {"active": False})
        if self._job["coverage"]:
            by_block = "scout" in self._job
            await session.send("Profiler.startPreciseCoverage", {"callCount": by_block, "detailed": by_block})

    def _note_script(self, script: Any) -> None:
        if script["url"].startswith("http"):
            self._scripts[script["scriptId"]] = script["url"], (script["startLine"], script["startColumn"])

    async def _load(self, url: str) -> list[Frame]:
        chance = Random(f"{self._job['seed']} {self.last['now']}")
        job = {key: self._job[key] for key in _JOB_KEYS if key in self._job}
        job |= {"seed": [chance.getrandbits(31) for _ in range(4)], "now": self.last["now"]}
        job |= {"touch": bool(self._program.touch)}
        source = f"if (window === top) {{ window.__simcoreJob = {json.dumps(job)};\n{_probe_source()} }}"
        source += f"\n//# sourceURL={PROBE}"
        if self._probe:
            await self._session.send("Page.removeScriptToEvaluateOnNewDocument", {"identifier": self._probe})
        added = await self._session.send("Page.addScriptToEvaluateOnNewDocument", {"source": source})
        self._probe = added["identifier"]
        await self._page.goto(url, wait_until="commit", timeout=0)
        await self._evaluate("load()")
        names = (await self._session.send("Runtime.globalLexicalScopeNames"))["names"]
        return [frame | {"reset": True} for frame in await self._call(f"start({json.dumps(names)})")]

    async def _call(self, call: str) -> list[Frame]:
        return self._frames_in(await self._evaluate(call))

    async def _evaluate(self, call: str) -> Any:
        answer = await self._session.send(
            "Runtime.evaluate", {"expression": f"__simcore.{call}", "awaitPromise": True}
        )
        if "exceptionDetails" in answer:
            return json.dumps(
                self.last | {"frames": [{"probe_error": answer["result"].get("description", "")}]}
            )
        return answer["result"].get("value")

    def _frames_in(self, text: str) -> list[Frame]:
        self.last = json.loads(text)
        self.printed = (self.printed + self.last.pop("printed", []))[-20:]
        return list(self.last.pop("frames"))

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        future = self._driver.submit(work)
        for seconds in waits(self._chromium.pid, None if self._job["play"] else self._program.timeout):
            with suppress(TimeoutError):
                return future.result(seconds or 0.5)
        future.cancel()
        raise TimeoutError

    async def _interrupt(self) -> list[Frame]:
        """Returns the frames before a hang, and where it hangs. A page that only waits is nowhere."""
        session, frames, calls = self._session, [], []
        with suppress(Error, TimeoutError, KeyError):
            async with asyncio.timeout(5 * _GRACE_SECONDS):
                await session.send("Debugger.setBreakpointsActive", {"active": True})
                await session.send("Debugger.pause")
                # This wakes a page that is idle, and is answered even while one is paused.
                taking = asyncio.ensure_future(
                    session.send("Runtime.evaluate", {"expression": "__simcore.take()"})
                )
                for call in (await self._paused)["callFrames"]:
                    if script := self._scripts.get((at := call["location"])["scriptId"]):
                        calls.append((call["functionName"], script[0], at["lineNumber"], at["columnNumber"]))
                if not calls:
                    await session.send("Debugger.resume")
                frames = self._frames_in((await taking)["result"]["value"])
        return [*frames, {"hang": calls}]


@cache
def _probe_source() -> str:
    """Joins the probe's modules into one plain script, since a module would run after the page's own."""
    modules: dict[str, str] = {}

    def add(path: str) -> str:
        if path not in modules:
            code = files("simcore.probe").joinpath(f"web/{path}").read_text("utf-8")
            here = posixpath.dirname(path)
            code = _IMPORT.sub(
                lambda one: f"const {one[1]} = {add(posixpath.normpath(posixpath.join(here, one[2])))};", code
            )
            modules[path] = f"{_EXPORT.sub('', code)}\nreturn {{ {', '.join(_EXPORT.findall(code))} }};"
        return f'modules["{path}"]'

    add("main.js")
    parts = (f'modules["{path}"] = (() => {{ "use strict";\n{code} }})();' for path, code in modules.items())
    return "\n".join(["const modules = {};", *parts])
