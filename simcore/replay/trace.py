"""Traces: frames as JSON Lines."""

import json
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields

from simcore.errors import ReplayError
from simcore.files import FilePath, atomic_write
from simcore.model.scenario import Outcome
from simcore.replay.frames import BodyState, Event, Frame
from simcore.replay.replay import Replay

_FIELDS = [field.name for field in fields(BodyState)]


def trace_line(frame: Frame, without_angle: Collection[str] = ()) -> str:
    bodies = {
        name: {
            key: value
            for key in _FIELDS
            if (value := getattr(state, key)) not in (None, {})
            and (key != "angle" or name not in without_angle)
        }
        for name, state in frame.bodies.items()
    }
    extras = {key: value for key in ("vars", "drawing", "removed", "tiles") if (value := getattr(frame, key))}
    return json.dumps({"tick": frame.tick, "bodies": bodies, "events": frame.events, **extras})


class Trace:
    """A run that any engine recorded. It comes from `load_trace`, and may leave ticks out."""

    def __init__(
        self,
        frames: list[Frame],
        name: str,
        without_angle: frozenset[str],
        error: float,
        ignored: Sequence[str] = (),
    ) -> None:
        self._frames, self._name = frames, name
        self._without_angle = without_angle  # Bodies whose angle the file never gives.
        self._error = error  # How far converting its units may have moved a value.
        self._ignored = ignored

    @property
    def outcome(self) -> Outcome:
        """The outcome, by the first `won` or `lost` event. A loss beats a win on the same tick."""
        endings = [(tick, event.type) for tick, event in self.events() if event.type in ("won", "lost")]
        return min(endings)[1] if endings else "undecided"

    @property
    def ticks(self) -> int:
        """The last frame's tick."""
        return self._frames[-1].tick

    def frames(self, start: int = 0) -> Iterator[Frame]:
        first = bisect_left(self._frames, start, key=lambda frame: frame.tick)
        return (self._frames[number] for number in range(first, len(self._frames)))

    def frame(self, tick: int) -> Frame:
        found = next(self.frames(tick), None)
        if found is None or found.tick != tick:
            raise ReplayError(f"{self._name}: there is no frame for tick {tick}")
        return found

    def events(self) -> Iterator[tuple[int, Event]]:
        return ((frame.tick, event) for frame in self._frames for event in frame.events)

    def save(self, path: FilePath) -> None:
        """Writes the trace, in simcore's axes, units and names, whole or not at all."""
        with atomic_write(path) as file:
            file.writelines(f"{trace_line(frame, self._without_angle)}\n".encode() for frame in self._frames)

    def __repr__(self) -> str:
        return f"<Trace {self.outcome} at tick {self.ticks}>"


Run = Replay | Trace


def precision_of(trace: Trace) -> tuple[float, frozenset[str]]:
    """Returns how far a trace's values may be off, and the bodies that have no angle."""
    return trace._error, trace._without_angle


def ignored_keys(trace: Trace) -> Sequence[str]:
    """Returns the keys in a trace's file that were passed over, such as `score` or `bodies.*.health`."""
    return trace._ignored
