"""A recorded run."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from simcore.engine.frames import Command
from simcore.errors import ReplayError, ScenarioError
from simcore.files import FilePath, atomic_write, os_errors_as
from simcore.model.scenario import Outcome, Scenario
from simcore.replay.frames import Event, Frame
from simcore.replay.reader import Reader, check_start
from simcore.replay.spool import BLOCK, Spool


class Replay:
    """A run's scenario, frames and outcome. It comes from `run`, `load_replay` or a Simulation."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._live = False

    @property
    def complete(self) -> bool:
        """False for a file that is cut short. Such a replay ends at its last whole chunk, undecided."""
        return self._reader.footer is not None

    @property
    def outcome(self) -> Outcome:
        return self._reader.footer.outcome if self._reader.footer else "undecided"

    @property
    def ticks(self) -> int:
        """The last frame's tick. There is one more frame than this, since the first is frame 0."""
        return self._reader.ticks

    @property
    def hash(self) -> str:
        """A hash of the exact state at every tick."""
        return self._reader.footer.hash if self._reader.footer else self._reader.hash

    @cached_property
    def scenario(self) -> Scenario:
        try:
            scenario = Scenario.model_validate(self._reader.header.scenario)
        except ScenarioError as error:
            raise ReplayError(f"{self._reader.name}: the scenario in it is not valid: {error}") from None
        if scenario.program:
            scenario.program._from_replay = True
        return scenario

    def frames(self, start: int = 0) -> Iterator[Frame]:
        """Yields the stored frames from a tick on, with poses rounded to 1/256 px and 1/256°."""
        for chunk in self._reader.chunks(max(start, 0)):
            yield from self._reader.frames(chunk, start)

    def frame(self, tick: int) -> Frame:
        if not 0 <= tick <= self.ticks:
            raise ReplayError(f"{self._reader.name}: there is no tick {tick}; it runs from 0 to {self.ticks}")
        return next(self.frames(tick))

    def events(self) -> Iterator[tuple[int, Event]]:
        """Yields every event with its tick. This is far quicker than walking the frames."""
        return ((tick, Event(event)) for chunk in self._reader.chunks() for tick, event in chunk.events)

    def save(self, path: FilePath) -> None:
        """Writes the file whole, or leaves what was there."""
        with atomic_write(path) as file:
            file.writelines(self._reader.spool.blocks())

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (bytes_of(self), self._reader.name)

    def __repr__(self) -> str:
        return f"<Replay {self.outcome} at tick {self.ticks}, hash {self.hash}>"


def reader_of(replay: Replay) -> Reader:
    """Returns a replay's stored records, for the rest of simcore."""
    return replay._reader


def set_live_scenario(replay: Replay, scenario: Scenario) -> None:
    """Gives a new replay the scenario that this process has just run to make it."""
    replay.scenario, replay._live = scenario, True


def live_scenario(replay: Replay) -> Scenario | None:
    """Returns the scenario if this process ran it. The code that any other names must never be run."""
    return replay.scenario if replay._live else None


def run_so_far(error: Exception) -> Replay | None:
    """Returns the run until the user's code failed, if the error has one."""
    found = getattr(error, "replay", None)
    return found if isinstance(found, Replay) else None


def commands_of(replay: Replay) -> Iterator[tuple[int, Command]]:
    """Yields what game code did, in order, each with the tick of the frame that it led to."""
    for chunk in replay._reader.chunks():
        for tick, key, value in replay._reader.log(chunk, "commands"):
            yield tick, Command._make((*key, value))


def property_changes(replay: Replay) -> Iterator[tuple[int, str, str, Any]]:
    """Yields each change to a body's prefab, size or contacts: the tick, body, field and value.

    The hero's contacts are apart from these, in `Chunk.hero`.
    """
    for chunk in replay._reader.chunks():
        for tick, (body, field), value in replay._reader.log(chunk, "properties"):
            if tick >= chunk.first and field:
                yield tick, body, field, value


def bytes_of(replay: Replay) -> bytes:
    return b"".join(replay._reader.spool.blocks())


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
