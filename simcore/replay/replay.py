"""A recorded run."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

from simcore.engine.frames import Command
from simcore.errors import ReplayError, ScenarioError
from simcore.files import FilePath, atomic_write, os_errors_as
from simcore.model.level import Level
from simcore.model.scenario import Outcome, Scenario
from simcore.replay.frames import Event, Frame
from simcore.replay.poses import FIELDS, STEPS, TickWindow, empty_windows
from simcore.replay.presentation import Presentation
from simcore.replay.reader import Reader, check_start
from simcore.replay.run import Run, VarChanges
from simcore.replay.spool import BLOCK, Spool
from simcore.replay.tables import Tables, apply_changes, by_tick
from simcore.usercode import Fingerprints


class Replay(Run):
    """A run's scenario, frames and outcome. It comes from `run`, `load_replay` or a Simulation."""

    exhaustive = True
    pose_step = 1 / STEPS

    def __init__(self, reader: Reader) -> None:
        self.reader, self.label = reader, reader.name

    @property
    def complete(self) -> bool:
        """False for a file that is cut short. Such a replay ends at its last whole chunk, undecided."""
        return self.reader.footer is not None

    @property
    def outcome(self) -> Outcome:
        return self.reader.footer.outcome if self.reader.footer else "undecided"

    @property
    def ticks(self) -> int:
        """The last frame's tick. There is one more frame than this, since the first is frame 0."""
        return self.reader.ticks

    @property
    def hash(self) -> str:
        """A hash of the exact state at every tick."""
        return self.reader.footer.hash if self.reader.footer else self.reader.hash

    @property
    def end_tick(self) -> int:
        return self.ticks

    @property
    def recorded_ticks(self) -> range:
        return range(self.ticks + 1)

    @property
    def fingerprints(self) -> Fingerprints | None:
        footer = self.reader.footer
        return footer.code | footer.data if footer and footer.code is not None else None

    @property
    def program_facts(self) -> dict[str, Any]:
        return (self.reader.footer and self.reader.footer.program) or {}

    @property
    def presentation(self) -> Presentation:
        return Presentation(self.reader)

    @property
    def can_resimulate(self) -> bool:
        """Whether the file is enough to make the run again. A program's is not: that takes the program."""
        footer = self.reader.footer
        return not self.reader.header.scenario.get("program") and (not footer or footer.program is None)

    @property
    def level(self) -> Level | None:
        return self.scenario.level if self.can_resimulate else None

    @cached_property
    def scenario(self) -> Scenario:
        try:
            scenario = Scenario.model_validate(self.reader.header.scenario)
        except ScenarioError as error:
            raise ReplayError(f"{self.label}: the scenario in it is not valid: {error}") from None
        if scenario.program:
            scenario.program._from_replay = True
        return scenario

    def frames(self, start: int = 0) -> Iterator[Frame]:
        """Yields the stored frames from a tick on, with poses rounded to 1/256 px and 1/256°."""
        for chunk in self.reader.chunks(max(start, 0)):
            yield from self.reader.frames(chunk, start)

    def frame(self, tick: int) -> Frame:
        if not 0 <= tick <= self.ticks:
            raise ReplayError(f"{self.label}: there is no tick {tick}; it runs from 0 to {self.ticks}")
        return next(self.frames(tick))

    def events(self) -> Iterator[tuple[int, Event]]:
        """Yields every event with its tick. This is far quicker than walking the frames."""
        return ((tick, Event(event)) for chunk in self.reader.chunks() for tick, event in chunk.events)

    def var_changes(self) -> Iterator[tuple[int, VarChanges]]:
        tables: Tables = {}
        for tick, changes in by_tick(self.reader.entries("vars")).items():
            found: VarChanges = {}
            for (owner, name), value in changes.items():
                if name is None:
                    found.update(dict.fromkeys((owner, each) for each in tables.get(owner, ())))
                else:
                    found[owner, name] = value
            tables = apply_changes(tables, changes)
            yield tick, found

    def property_changes(self) -> Iterator[tuple[int, str, str, Any]]:
        """Yields each change to a body's prefab, size or contacts: the tick, body, field and value.

        The hero's contacts are apart from these, in `Chunk.hero`.
        """
        entries = self.reader.entries("properties")
        return ((tick, body, field, value) for tick, (body, field), value in entries if field)

    def game_commands(self) -> Iterator[tuple[int, Command]]:
        return ((tick, Command._make((*key, value))) for tick, key, value in self.reader.entries("commands"))

    def body_names(self) -> set[str]:
        return {body for chunk in self.reader.chunks() for body, _, _ in chunk.tracks}

    def pose_windows(self, last: int) -> Iterator[TickWindow]:
        for window in empty_windows(last):
            for chunk in self.reader.chunks(window.first):
                for (name, first, _), track in zip(chunk.tracks, self.reader.tracks(chunk), strict=True):
                    window.put(name, first, track.T / STEPS)
                if chunk.end >= window.end:
                    break
            yield self.with_grounded(window)

    def with_grounded(self, window: TickWindow) -> TickWindow:
        """Fills in whether the hero stands on something."""
        if "hero" in window.bodies:
            grounded = window.bodies["hero"][:, FIELDS.index("grounded")]
            for chunk in takewhile(lambda c: c.first < window.end, self.reader.chunks(window.first)):
                for tick, contacts in chunk.hero:
                    grounded[max(tick - window.first, 0) :] = contacts.grounded
        return window

    def save(self, path: FilePath) -> None:
        """Writes the file whole, or leaves what was there."""
        with atomic_write(path) as file:
            file.writelines(self.reader.spool.blocks())

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (bytes_of(self), self.label)

    def __repr__(self) -> str:
        return f"<Replay {self.outcome} at tick {self.ticks}, hash {self.hash}>"


def run_so_far(error: Exception) -> Replay | None:
    """Returns the run until the user's code failed, if the error has one."""
    found: Replay | None = getattr(error, "replay", None)
    return found


def bytes_of(replay: Replay) -> bytes:
    return b"".join(replay.reader.spool.blocks())


def _from_bytes(data: bytes, name: str) -> Replay:
    return Replay(Reader(Spool(data), name))


def load_replay(path: FilePath) -> Replay:
    """Opens a replay file. It takes a copy, so the file may change or go afterwards."""
    name = os.fspath(path)
    with os_errors_as(name, "read", ReplayError), Path(path).open("rb") as file:
        start = file.read(BLOCK)
        check_start(start, name)
        spool = Spool(start)
        while block := file.read(BLOCK):
            spool.append(block)
    return Replay(Reader(spool, name))
