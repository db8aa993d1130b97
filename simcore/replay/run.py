"""`Run`: all that checking, comparing and showing ask of a replay, a trace or a summary."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from simcore.engine.frames import Command
from simcore.errors import ReplayError
from simcore.files import FilePath
from simcore.model.level import Level
from simcore.model.scenario import Expect, Outcome, Scenario
from simcore.model.variables import Value, full_name
from simcore.replay.frames import Event, Frame
from simcore.replay.poses import TickWindow, empty_windows
from simcore.replay.presentation import Presentation
from simcore.replay.tables import same_value
from simcore.usercode import Fingerprints
from simcore.usercode.dependencies import Dependencies

VarKey = tuple[str | None, str]  # A body's id, or None for the world, and the variable's name.
VarChanges = dict[VarKey, Value | None]


class Run(ABC):
    """Frames by tick, and how they ended. The defaults are those of a run that holds nothing but frames."""

    label = "the run"  # For messages; a file's path, if it came from one.
    exhaustive = False  # Whether it holds all that happened, so that what it lacks did not happen.
    live_scenario: Scenario | None = None  # If this process has just run one to make it.
    dependencies: Dependencies | None = None  # Of such a run, if its subject can say all of them.
    fit_for_golden = True  # False for one that was made only to be compared with a certain golden.
    pose_step = 0.0  # What its poses are rounded to, in px and degrees.
    pose_error = 0.0  # How far converting its units may have moved a value.
    without_angle: Collection[str] = ()  # Bodies whose angle it never gives.
    ignored_keys: Sequence[str] = ()  # What its file has that was passed over, such as `bodies.*.health`.

    @property
    @abstractmethod
    def ticks(self) -> int:
        """The last frame's tick. The first is frame 0."""

    @abstractmethod
    def frames(self, start: int = 0) -> Iterator[Frame]:
        """Yields the frames from a tick on."""

    @property
    def hash(self) -> str | None:
        """A hash of the exact state at every tick, if simcore made the run."""
        return None

    @property
    def complete(self) -> bool:
        return True

    @property
    def outcome(self) -> Outcome:
        """The outcome, by the first `won` or `lost` event. A loss beats a win on the same tick."""
        return min(self._endings(), default=(0, "undecided"))[1]

    @property
    def end_tick(self) -> int:
        """The tick of the win or loss, after which a trace may go on; or else the last."""
        return min(self._endings(), default=(self.ticks,))[0]

    @property
    def recorded_ticks(self) -> Collection[int]:
        return {frame.tick for frame in self.frames()}

    @property
    def own_expect(self) -> Expect | None:
        return self.scenario.expect if self.scenario else None

    @property
    def scenario(self) -> Scenario | None:
        return None

    @property
    def program_facts(self) -> dict[str, Any]:
        """What a program's run says of its Python, its library, its window and its saves."""
        return {}

    @property
    def level(self) -> Level | None:
        """The level that it was played on, if it holds one."""
        return None

    @property
    def fingerprints(self) -> Fingerprints | None:
        """Those of the user's code and data files, if any made the run."""
        return None

    @property
    def presentation(self) -> Presentation:
        """What its player sees and hears, as far as it holds that."""
        return Presentation()

    def frame(self, tick: int) -> Frame:
        found = next(self.frames(tick), None)
        if found is None or found.tick != tick:
            raise ReplayError(f"{self.label}: there is no frame for tick {tick}")
        return found

    def events(self) -> Iterator[tuple[int, Event]]:
        """Yields every event with its tick."""
        return ((frame.tick, event) for frame in self.frames() for event in frame.events)

    def var_changes(self) -> Iterator[tuple[int, VarChanges]]:
        """Yields each tick at which variables change, with their new values; None for one that is gone."""
        last: VarChanges = {}
        for frame in self.frames():
            now = _variables(frame)
            if changes := {k: now.get(k) for k in last | now if not same_value(last.get(k), now.get(k))}:
                yield frame.tick, changes
            last = now

    def final_vars(self) -> dict[str, Any]:
        """Returns the variables of the last frame, by their full names."""
        return {full_name(*key): value for key, value in _variables(self.frame(self.ticks)).items()}

    def body_names(self) -> set[str]:
        return {body for frame in self.frames() for body in frame.bodies}

    def pose_windows(self, last: int) -> Iterator[TickWindow]:
        """Yields the bodies as columns of numbers, some ticks at a time, up to a tick."""
        for window in empty_windows(last):
            window.recorded[:] = False
            for frame in self.frames(window.first):
                if frame.tick >= window.end:
                    break
                row = frame.tick - window.first
                window.recorded[row] = True
                for name, s in frame.bodies.items():
                    angle = None if name in self.without_angle else s.angle
                    window.table(name)[row] = s.x, s.y, angle, s.vx, s.vy, s.spin, s.grounded
            yield window

    def game_commands(self) -> Iterator[tuple[int, Command]]:
        """Yields what game code did, in order, each with the tick of the frame that it led to."""
        return iter(())

    def save(self, path: FilePath) -> None:
        """Writes the run whole, or leaves what was there."""
        raise ReplayError(f"{path}: too little of {self.label} was kept to save it")

    def _endings(self) -> Iterator[tuple[int, Outcome]]:
        return ((tick, event.type) for tick, event in self.events() if event.type in ("won", "lost"))


def _variables(frame: Frame) -> VarChanges:
    owners = [(None, frame.vars), *((name, body.vars) for name, body in frame.bodies.items())]
    return {(owner, name): value for owner, values in owners for name, value in (values or {}).items()}


class FrameList(Run):
    """A run that is a list of frames in memory. It may leave ticks out."""

    def __init__(self, frames: Sequence[Frame]) -> None:
        self._frames = frames

    @property
    def ticks(self) -> int:
        return self._frames[-1].tick

    def frames(self, start: int = 0) -> Iterator[Frame]:
        first = bisect_left(self._frames, start, key=lambda frame: frame.tick)
        return (self._frames[number] for number in range(first, len(self._frames)))


class Summary(FrameList):
    """Just enough of a run to check `expect`: its events, a few whole frames, the last one, and its hash."""

    def __init__(self, frames: Sequence[Frame], hash: str) -> None:
        super().__init__(frames)
        self._hash = hash

    @property
    def hash(self) -> str:
        return self._hash
