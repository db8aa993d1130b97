"""Plays a page, and gives the messages that the probe of a Python game would."""

import io
import json
import re
import weakref
from collections import deque
from pathlib import Path
from typing import Any

from simcore.files import os_errors_as
from simcore.model.program import Program
from simcore.probe.capture.changes import Patterns
from simcore.probe.isolation.overlay import HOME
from simcore.probe.masking import Masker
from simcore.probe.picture.messages import BY_LIST
from simcore.probe.secrets import learn_this_machine
from simcore.subjects.page.input import Devices, find_controls
from simcore.subjects.page.names import Names
from simcore.subjects.page.scripts import calls_in
from simcore.subjects.page.senses import Senses
from simcore.subjects.page.site import Site, can_replace
from simcore.subjects.page.tab import PROBE, WINDOW, Frame, Tab
from simcore.subjects.program.jobs import Job, Step
from simcore.subjects.program.process import Message
from simcore.subjects.program.recording import Recording
from simcore.subjects.program.runtime import Runtime
from simcore.subjects.program.scratch import Scratch, check_saves
from simcore.usercode.fingerprints import CodeIndex, Fingerprint, Fingerprints
from simcore.usercode.javascript import Mark, read_script

_STORAGE = Path(HOME, "storage.json")
_BATCH_TICKS = 120  # That the page plays at a time. Reading V8's coverage after each costs some ms,
_GOLDEN_BATCH_TICKS = 20  # and a function is taken to have first run at the batch's start.
_TAB_BYTES = 250 << 20  # Roughly, with its part of the GPU's process.
_ASSET = re.compile(r"(?i)\.(png|jpe?g|gif|webp|svg|mp3|ogg|wav|m4a|json|xml|fnt|atlas|tmx|wasm|bin)$")
# Unlike the browser's refusal of a call that a stand-in has passed on.
_BEGAN_IN_PROBE = re.compile(rf"(Type|Reference)Error: (?!Failed to|Illegal).*\n +at .*{PROBE}")
_reading_pixels: set[str | None] = set()  # The pages that are known to read back what they draw.


class PageProcess:
    is_fork = False

    def __init__(self, program: Program, job: Job, scratch: Scratch | None = None) -> None:
        self._program, self._site, self.files = program, Site(program), scratch or Scratch(program)
        self._job: Job = job | {"coverage": "scout" in job or "sound" in job}
        self._masker = learn_this_machine(Masker(), self._site.root)
        self._names = Names(program.watch, program.ignore, self._masker)
        self._senses = Senses(job.get("pixels", False), job.get("drawn", False), self._masker)
        self._devices = Devices(bool(program.touch))
        self._script: dict[int, list[Step]] = {}
        self._events: list[Any] = [[]]  # Those that lead to each frame.
        self._frames = deque[Frame]()  # Played, and not yet received.
        self._tick, self._until = 0, 0  # Of the next frame to be received, and of the last.
        self._told: dict[str, set[Any]] = {"code": set(), "data": set(), "marks": set()}
        self._facts: dict[str, Any] = {}
        self.can_play = True
        if program.saves:
            check_saves(Path(program.saves))
        self._open()

    def send(self, command: Message) -> None:
        self._until = command["until"]
        for step in command["play"]:
            self._script.setdefault(step["tick"], []).append(step)

    def receive(self) -> Message:
        if not self.can_play:
            return {"end": "died", "status": None}
        while not self._frames:
            self._play()
        frame, tick = self._frames.popleft(), self._tick
        self._tick += 1
        message = self._news(frame, tick)
        if end := self._end(frame):
            self.can_play = False
            return message | end
        message |= self._names.changes(frame)
        self._senses.report(frame, message)
        if self._job["play"]:
            message["inputs"] = self._script[tick] = self._devices.inputs_of(frame.get("played", ()))
        return message | {"waiting": True} if tick == self._until else message

    def picture(self) -> Message:
        from PIL import Image

        if not (self._job["pictures"] and (file := self._tab.screenshot())):
            return {}
        picture = Image.open(io.BytesIO(file)).convert("RGB")
        return {"size": picture.size, "view": self._tab.last["view"], "bytes": picture.tobytes()}

    def fork(self) -> None:
        return None

    def memory(self, measure: str) -> int:
        return _TAB_BYTES

    def output(self) -> str:
        return self._masked("\n".join(self._tab.printed))

    def close(self) -> None:
        if (
            self._job["play"]
            and self._close_tab.alive
            and (kept := self._tab.storage())
            and any(kept.values())
        ):
            with os_errors_as(file := self.files.written(_STORAGE), "written"):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(json.dumps(kept, indent=1), "ascii")
        self._close_tab()

    def _open(self) -> None:
        storage = self.files.original(_STORAGE)
        job = self._job | {"reads_pixels": self._program.page in _reading_pixels}
        self._tab = Tab(self._program, job, self._site, storage if storage.is_file() else None)
        self._close_tab = weakref.finalize(self, self._tab.close)
        self._close_tab.atexit = False
        self._played = 0  # Frames.

    def _play(self) -> None:
        job, first = self._job, self._played
        size = _GOLDEN_BATCH_TICKS if job.get("drawn") else _BATCH_TICKS
        if "scout" in job:
            size = job["scout"]["stride"]
        if job["pictures"] and job["deciders"]:  # The page must not get ahead of a win.
            size = 1
        last = first if job["play"] else min(-(-first // size) * size, self._until)
        while len(self._events) <= last:
            self._events.append(self._devices.events_of(self._script.pop(len(self._events) - 1, ())))
        frames = self._tab.play(first, self._events[first : last + 1], self._until)
        if frames[-1].get("reads_pixels"):  # It starts again with real drawing, and catches up.
            _reading_pixels.add(self._program.page)
            self._close_tab()
            self._open()
            return
        if job["coverage"] and "hang" not in frames[-1]:
            frames[-1 if "scout" in job else 0]["marks"] = self._tab.take_coverage()
        self._played += len(frames)
        self._frames += frames[max(self._tick - first, 0) :]

    def _news(self, frame: Frame, tick: int) -> Message:
        """Returns what has become known of the game's files and code, and the facts that have changed."""
        site, told = self._site, self._told
        message: Message = {"tick": tick}
        for key, known in (("code", site.scripts.code), ("data", site.data)):
            if len(known) > len(told[key]):
                message[key] = {name: one for name, one in known.copy().items() if name not in told[key]}
                told[key].update(message[key])
        marks: list[Mark] = [mark for mark in frame.get("marks", ()) if mark not in told["marks"]]
        told["marks"].update(marks)
        if "scout" in self._job:
            message["blocks"] = [(mark.owner.file, [mark.line]) for mark in marks]
            message |= {"statements": site.scripts.statements()} if "code" in message else {}
            message |= {"leads": list(map(tuple, frame["leads"]))} if "leads" in frame else {}
        else:
            message["ran"] = [(name, "<module>", 0) for name in message.get("code", ())]
            message["ran"] += [(mark.owner.file, mark.owner.name, mark.owner.line) for mark in marks]
        facts = {
            "root": str(site.root),
            "window": list(self._program.size or WINDOW),
            "library": self._tab.last.get("library") or "canvas",
            "canary": {BY_LIST: ""},
            "y_down": True,
            "reads_input": True,
        }
        if site.refused:
            facts["offline"] = sorted(
                {self._masker.mask(url.partition("?")[0]) for url in site.refused.copy()}
            )
        if facts != self._facts:
            message["facts"] = self._facts = facts
        return message

    def _end(self, frame: Frame) -> Message | None:
        scripts = self._site.scripts
        if "closed" in frame and self._job["play"] and self._tick > 1:
            return {"end": "done"}
        if failed := self._failed_load(frame):
            return {"end": "load", "error": failed}
        if "closed" in frame:
            return {"end": "died", "status": None}
        if "probe_error" in frame:
            return {"end": "probe", "error": self._masked(frame["probe_error"]), "place": None}
        if "error" in frame or "hang" in frame:
            text, stack = frame.get("error", ("", ""))
            trace, place = scripts.trace(frame.get("hang") or calls_in(stack))
            reason = "hang" if "hang" in frame else "probe" if _BEGAN_IN_PROBE.match(stack) else "crash"
            error = self._masked(stack if reason == "probe" else text)
            return {"end": reason, "error": error, "traceback": trace, "place": place}
        return {"end": "blank"} if "blank" in frame else None

    def _failed_load(self, frame: Frame) -> str | None:
        """Another machine's file counts only if the game asks for it as an asset, so no advert does."""
        site, urls = self._site, frame.get("asked", [])
        if "reset" in frame or "closed" in frame:
            kinds = ("document", "script", "stylesheet")
            urls += [url for url, kind in site.missing.copy().items() if kind in kinds]
        for url in urls:
            name = site.name_of(url)
            if Patterns(self._program.ignore).match(name):
                continue
            if url in site.missing:
                return f"{self._masker.mask(name)}: {site.why_missing(url)}"
            if url in site.refused and _ASSET.search(name):
                return f"{self._masker.mask(name)}: it is on another machine"
        return None

    def _masked(self, text: str) -> str:
        return self._masker.mask(text.replace(f"{self._site.origin}/", ""))


class PageRecording(Recording):
    """Fingerprints what was served, since a source map or a dev server may differ from the files on disk."""

    def __init__(self, program: Program, job: Job) -> None:
        super().__init__(program, job)
        self._code: dict[str, str] = {}
        self._data: Fingerprints = {}

    def add(self, message: Message) -> None:
        self._code |= message.get("code", {})
        for name, hash in message.get("data", {}).items():
            self._data[name] = Fingerprint("data", hash, self.frames, 0, b"", ())
        super().add(message)

    def fingerprints(self) -> Fingerprints:
        code = [one for name in sorted(self._code) for one in read_script(name, self._code[name]).definitions]
        return CodeIndex(code).fingerprints(self._ran, saw_import=True) | dict(sorted(self._data.items()))


PAGE = Runtime(
    PageProcess,
    PageRecording,
    find_controls,
    start_ticks=1000,
    pictures_share=0.25,
    restores_by_replay=True,
    can_replace=can_replace,
)
