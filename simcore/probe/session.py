"""One run of a game: what happens at the end of each tick."""

from __future__ import annotations

import faulthandler
import math
import sys
import traceback
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn, Protocol

from .capture.graph import Capture
from .controls import Input
from .determinism.clock import Clock
from .forks import Forks
from .isolation.files import flush_files
from .pipe import Pipe, exit_now
from .source import GameSource

_PROBE_FOLDER = str(Path(__file__).parent)
_STALL_SECONDS = 600  # Of the game's time without a tick. No pause between two frames is this long.
_SECONDS_TO_QUIT = 5  # Real ones, for a game to save after a play.


class Library(Protocol):
    """What the probe needs from pygame or pyglet."""

    def deliver(self, item: Input) -> None:
        """Gives the game one input."""

    def read_player(self) -> list[Input] | None:
        """Returns what the player did in the real window since the last call, or None if it was closed."""

    def close_window(self) -> None:
        """Tells the game that the player has closed its window."""

    def screenshot(self) -> tuple[int, int, bytes]:
        """Returns the window's width, height and RGB pixels, top row first."""


class Session:
    def __init__(self, pipe: Pipe, source: GameSource) -> None:
        self.job = job = pipe.job
        self.source = source
        self.playing: bool = job["play"]
        self.clock = Clock(real_time=self.playing, on_advance=self._check_stall)
        self.library: Library | None = None
        self.facts: dict[str, Any] = {"python": sys.version.split()[0]}  # Sent with the next message.
        self.view = (0.0, 0.0)  # The game's point at the window's origin. Known only for pictures.
        self.flipped_space: Any = None  # A pymunk space whose y runs the other way from the window's.
        self._pipe = pipe
        self._capture = Capture(source, job["watch"], job["ignore"]) if job["capture"] else None
        self.reporters: list[Callable[[dict[str, Any]], None]] = []  # Each adds to a frame's message.
        self._quitting = False
        self.is_quiet: Callable[[], bool] = bool  # Whether a search has no use for this frame's state.
        self.sign: Callable[[dict[str, Any]], object] = id  # Adds a search's keys to a frame or an end.
        self._forks = Forks(pipe, self.clock.threads)
        self._script: dict[int, list[Input]] = {}
        self._until = math.inf if self.playing else 0  # The tick after which it waits for a command.
        self._deciders = set(job["deciders"])  # It also waits once one of these variables has changed.

    @property
    def tick(self) -> int:
        """The tick in progress."""
        return self.clock.frame

    @property
    def tick_started(self) -> float:
        return self.clock.frame_started

    @property
    def wants_pixels(self) -> bool:
        may_wait = self.tick == self._until or bool(self._deciders)
        return self.playing or self.job["screen"] or (self.job["pictures"] and may_wait)

    def release_dropped(self) -> None:
        if self._capture and self.tick:
            self._capture.release()

    def end_tick(self) -> None:
        """Reports the frame, then gives the game the inputs that lead to the next."""
        try:
            inputs = self._report_frame()
            for item in inputs:
                if self.library:
                    self.library.deliver(item)
        except Exception:  # Ours, so the game must not catch it or be blamed for it.
            self.end("probe", error=traceback.format_exc())
        self.clock.start_frame()

    def main_returned(self) -> None:
        threads = self.clock.threads
        if not (self.tick and threads.main_draws()):  # The loop may be in a thread.
            self.clock.wait(threads.all_done, None)
        if not self.playing:
            self.end("exit")
        self._end_play("exit")
        self.clock.wait(threads.all_done, None)  # Python's own wait for them would give them no turns.
        flush_files()

    def end(self, reason: str, **details: Any) -> NoReturn:
        self._send({"end": reason, **details})
        while self._forks.made:  # The keeper would end them with this process.
            self._pipe.receive()
        exit_now()

    def fail(self, reason: str, error: str, stack: Iterable[traceback.FrameSummary]) -> NoReturn:
        """Ends the run with a traceback that starts in the game's code and has none of the probe's."""
        frames = [frame for frame in stack if not frame.filename.startswith((_PROBE_FOLDER, "<frozen"))]
        own = [frame for frame in frames if frame.filename in self.source.files]
        frames = frames[frames.index(own[0]) :] if own else []
        place = [self.source.files[own[-1].filename].name, own[-1].lineno, own[-1].name] if own else None
        self.end(reason, error=error, traceback="".join(traceback.format_list(frames)), place=place)

    def _report_frame(self) -> list[Input]:
        if (quiet := self.is_quiet()) and self.tick < self._until:
            return self._script.pop(self.tick, [])
        message = self._capture.changes() if self._capture and not quiet else {}
        if self.library and self.job["screen"]:
            pixels = self.library.screenshot()[2]
            message.setdefault("vars", []).append([None, "screen", f"{zlib.crc32(pixels):08x}"])
        for report in self.reporters:
            report(message)
        if self.playing:
            inputs = self.library.read_player() if self.library else []
            self._send({**message, "inputs": inputs or []})
            if inputs is None and self.library and not self._quitting:
                self._end_play("done")
                self.library.close_window()
            return inputs or []
        changed = (f"{body}.{name}" if body else name for body, name, _ in message.get("vars", ()))
        if self.tick >= self._until or (self._deciders and not self._deciders.isdisjoint(changed)):
            self._send({**message, "waiting": True})
            self._obey()
        else:
            self._send(message)
        return self._script.pop(self.tick, [])

    def _end_play(self, reason: str) -> None:
        """Ends the recording, but lets the game finish as it would without simcore: it may save then."""
        self._quitting = True
        self._send({"end": reason})
        faulthandler.dump_traceback_later(_SECONDS_TO_QUIT, exit=True, file=2)

    def _obey(self) -> None:
        """Carries out simcore's commands, until one says to play on."""
        while "play" not in (command := self._pipe.receive()):
            if "fork" in command:
                self._forks.fork(command["fork"])
            else:
                width, height, pixels = self.library.screenshot() if self.library else (0, 0, b"")
                self._pipe.send({"size": [width, height], "view": self.view}, pixels)
        self._until = command["until"]
        for item in command["play"]:
            self._script.setdefault(item["tick"], []).append(item)

    def _send(self, message: dict[str, Any]) -> None:
        if self.facts:
            message["facts"], self.facts = self.facts, {}
        if ran := self.source.take_first_calls():
            message["ran"] = ran
        self.sign(message)
        self._pipe.send(message)

    def _check_stall(self) -> None:
        if self.clock.now - self.tick_started > _STALL_SECONDS:
            self.fail("stall", "", traceback.extract_stack())
