"""One try at a level, which can be rewound to any tick."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import Any

from simcore.errors import SimcoreError
from simcore.model.inputs import script_adapter
from simcore.play.messages import RawInput
from simcore.replay.frames import Event, Frame
from simcore.replay.replay import Replay
from simcore.runner.simulation import Simulation
from simcore.subjects.protocol import Snapshot
from simcore.viewer import lanes
from simcore.viewer.encoder import RunEncoder
from simcore.viewer.run_data import RunData

_SNAPSHOT_TICKS = 120
_MAX_SNAPSHOTS = 256  # Beyond this, every other one is dropped.


class Take:
    """A simulation with its script. It is never left failed: after an error it stays at the tick before."""

    def __init__(self, name: str, simulation: Simulation) -> None:
        self._name, self._simulation = name, simulation
        self._script: list[RawInput] = []  # Each with its tick, in order.
        self._snapshots: list[Snapshot] = [simulation.snapshot()]
        self._show_anew()

    def replay(self, tick: int) -> Replay:
        """Returns the play up to a tick."""
        with self._visiting(tick):
            return self._simulation.replay()

    def play(self, script: Sequence[RawInput], ticks: int) -> dict[str, Any]:
        """Plays a script from tick 0, as far as it will go. Returns the run, and the error that ended it."""
        self._script = [item for item in script if isinstance(item.get("tick"), int)]
        error = None
        try:
            self._run_to(ticks)
        except SimcoreError as failure:
            error = str(failure)
            self._stop_before_failure(ticks)
        self._forget_the_future()
        return {"run": self._show_anew(), "error": error}

    def rewind(self, tick: int) -> dict[str, Any]:
        self._go_back_to(min(tick, self._simulation.tick))
        self._forget_the_future()
        return {"run": self._show_anew()}

    def step(self, ticks: int, inputs: list[RawInput]) -> dict[str, Any]:
        """Runs some ticks, with the inputs in the first. Returns what is new, and any error."""
        simulation, start = self._simulation, self._simulation.tick
        frames: list[Frame] = []
        error = None
        self._script += ({**item, "tick": start} for item in inputs)
        try:
            while not frames or (len(frames) < ticks and simulation.outcome == "undecided"):
                frames.append(simulation.step(() if frames else inputs))
            self._keep_snapshot()
        except SimcoreError as failure:
            error = str(failure)
            self._go_back_to(start + len(frames))
            self._forget_the_future()
        if not frames:
            return {"error": error}
        stamped = script_adapter().validate_python([{**item, "tick": start} for item in inputs])
        self._run.lane_events += lanes.lane_events(stamped)
        self._run.add(frames)
        self._run.outcome = simulation.outcome
        return {"update": self._encoder.update(), "error": error}

    def preview(self, tick: int, inputs: list[RawInput]) -> list[Event]:
        """Returns the events that some inputs would give at a tick."""
        with self._visiting(tick):
            return self._simulation.step([{"pen": "abort"}, *inputs]).events

    @contextmanager
    def _visiting(self, tick: int) -> Iterator[None]:
        """Goes back to a tick for as long as the block lasts."""
        present = self._simulation.snapshot()
        try:
            if tick < present.tick:
                self._go_back_to(tick)
            yield
        finally:
            self._simulation.restore(present)

    def _show_anew(self) -> dict[str, Any]:
        self._run = RunData.from_replay(self._name, self._simulation.replay())
        self._encoder = RunEncoder(self._run)
        return self._encoder.initial()

    def _go_back_to(self, tick: int) -> None:
        latest = bisect_right(self._snapshots, tick, key=lambda snapshot: snapshot.tick) - 1
        self._simulation.restore(self._snapshots[latest])
        self._run_to(tick)

    def _run_to(self, end: int) -> None:
        """Runs the script on, until a tick or the end of the game."""
        simulation = self._simulation
        due = {tick: list(items) for tick, items in groupby(self._script, lambda item: item["tick"])}
        for stop in _stops(simulation.tick, end, due):
            if simulation.outcome != "undecided":
                return
            simulation.advance(stop - simulation.tick, due.get(simulation.tick, ()))
            self._keep_snapshot()

    def _stop_before_failure(self, end: int) -> None:
        """Finds the last tick that can be reached, by going on from the last snapshot a tick at a time."""
        reached = self._snapshots[-1].tick
        self._go_back_to(reached)
        with suppress(SimcoreError):
            while reached < end:
                self._run_to(reached + 1)
                reached += 1
        self._go_back_to(reached)

    def _keep_snapshot(self) -> None:
        if self._simulation.tick >= self._snapshots[-1].tick + _SNAPSHOT_TICKS:
            if len(self._snapshots) == _MAX_SNAPSHOTS:
                del self._snapshots[1::2]
            self._snapshots.append(self._simulation.snapshot())

    def _forget_the_future(self) -> None:
        now = self._simulation.tick
        self._script = [item for item in self._script if item["tick"] < now]
        self._snapshots = [snapshot for snapshot in self._snapshots if snapshot.tick <= now]


def _stops(start: int, end: int, input_ticks: Iterable[int]) -> list[int]:
    """Returns the ticks after `start`, up to `end`, at which an input or a snapshot is due."""
    stops = {end, *input_ticks, *range(start, end, _SNAPSHOT_TICKS)}
    return sorted(tick for tick in stops if start < tick <= end)
