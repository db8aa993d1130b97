"""Plays a program for a search. `probe/scouting.py` is the other end."""

from collections.abc import Mapping
from copy import copy
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from simcore import limits
from simcore.geometry.maths import Point
from simcore.model.program import Program
from simcore.model.scenario import Scenario
from simcore.model.variables import Value, full_name
from simcore.probe.keys import KEYS
from simcore.subjects.program.outcome import OutcomeTracker
from simcore.subjects.program.playthrough import ProgramPlaythrough
from simcore.subjects.program.process import Message
from simcore.subjects.program.recording import Recording
from simcore.subjects.program.runtime import Process
from simcore.subjects.protocol import STRIDE, Controls, Coverage, Detail, Leads, Line, Scout

_controls_in = lru_cache(maxsize=8)(lambda find, files, scout: find(files))


class _Sketch(Recording):
    """Keeps only the latest state, and the coverage."""

    def __init__(self, program: Program) -> None:
        self.frames, self.outcome, self.facts = 0, "undecided", {}
        self.statements: dict[str, list[int]] = {}
        self.lines: dict[Line, int] = {}
        self.leads: list[Point] = []
        self.places: dict[str, Point] = {}
        self.values: dict[str, Value | None] = {}
        self.news: tuple[dict[str, Point], dict[str, Value | None]] = {}, {}
        self._outcome_tracker = OutcomeTracker(program)

    def add(self, message: Message) -> None:
        tick = message.get("tick", self.frames)
        self.facts |= message.get("facts", {})
        self.statements |= message.get("statements", {})
        for file, lines in message.get("blocks", ()):
            for line in lines:
                self.lines.setdefault((file, line), tick)
        self.frames = tick if "end" in message else tick + 1
        self.leads = message.get("leads", self.leads)
        changes = {
            (body, name): tuple(value) if isinstance(value, list) else value
            for body, name, value in message.get("vars", ())
        }
        self.outcome = self._outcome_tracker.after(changes)
        for name in message.get("gone", ()):
            self.places.pop(name, None)
        self.places |= (places := {name: (box[0], box[1]) for name, box in message.get("bodies", {}).items()})
        self.values |= (values := {full_name(*address): value for address, value in changes.items()})
        self.news[0].update(places)
        self.news[1].update(values)

    @property
    def hash(self) -> int:
        return hash((self.frames, len(self.lines)))

    def copy(self) -> Self:
        twin = copy(self)
        twin._outcome_tracker = copy(self._outcome_tracker)
        for holder in (twin, twin._outcome_tracker):
            vars(holder).update((k, v.copy()) for k, v in vars(holder).items() if isinstance(v, dict))
        twin.news = {}, {}
        return twin

    def poses(self) -> dict[str, tuple[float, float, float]]:
        return {name: (x, y, 0.0) for name, (x, y) in self.places.items()}

    def variable(self, name: str) -> Value | None:
        return self.values.get(name)


class ProgramScout(ProgramPlaythrough, Scout):
    recording: _Sketch

    def __init__(self, scenario: Scenario, draws: bool) -> None:
        self.stride = 1 if scenario.expect.always else STRIDE
        self._asked = {"scout": {"stride": self.stride, "draws": draws}, "screen": False}
        self._room = limits.SNAPSHOT_BYTES  # At least so much is left.
        super().__init__(scenario, Detail.STATE, pictures=draws)

    @property
    def y_down(self) -> bool:
        return bool(self.recording.facts.get("y_down"))

    def coverage(self) -> Coverage:
        return Coverage(
            Path(self.recording.facts.get("root", "")), self.recording.statements, self.recording.lines
        )

    def take_news(self) -> tuple[Mapping[str, Point], Mapping[str, Value | None]]:
        news, self.recording.news = self.recording.news, ({}, {})
        return news

    def controls(self) -> Controls:
        root, files, _ = self.coverage()
        window = self.recording.facts.get("window")
        paths = tuple(filter(Path.is_file, map(root.joinpath, files)))
        found: Controls = _controls_in(self._runtime.find_controls, paths, self._identity)
        return found._replace(window=window and tuple(window))

    def leads(self) -> Leads:
        return Leads([*self.recording.leads, *list(self.recording.places.values())[-24:]], list(KEYS))

    def _new_recording(self) -> _Sketch:
        return _Sketch(self._program)

    def _start_game(self, recording: Recording) -> Process:
        self._job |= self._asked
        return super()._start_game(recording)

    def _running(self) -> Process:
        """A snapshot that has lost its process gets one again, so that it is played up to only once."""
        if self._moment and not self._standing() and self._forks_work is not False:
            super()._running()
            self._save()
        return super()._running()

    def _save(self) -> Any:
        """Lets waiting games go while they hold more than the limit: the oldest first, but a start last."""
        saved = super()._save()
        self._room -= process.memory("Anonymous") if (process := self._waiting.get(saved)) else 0
        if self._room < 0:  # That counted shared pages in full, since to measure every game is slow.
            sizes = {moment: process.memory("Pss_Anon") for moment, process in self._waiting.items()}
            for moment in sorted(sizes, key=lambda one: one is saved or not one.span.previous):
                if len(sizes) > 2 and sum(sizes.values()) > limits.SNAPSHOT_BYTES:
                    del self._waiting[moment], sizes[moment]
            self._room = limits.SNAPSHOT_BYTES - sum(sizes.values())
        return saved
