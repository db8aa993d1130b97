"""Traces: frames as JSON Lines."""

import json
from collections.abc import Collection, Sequence
from dataclasses import fields

from simcore.files import FilePath, atomic_write
from simcore.replay.frames import BodyState, Frame
from simcore.replay.run import FrameList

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


class Trace(FrameList):
    """A run that any engine recorded. It comes from `load_trace`, and may leave ticks out."""

    def __init__(
        self,
        frames: list[Frame],
        name: str,
        without_angle: frozenset[str],
        error: float,
        ignored: Sequence[str] = (),
    ) -> None:
        super().__init__(frames)
        self.label, self.without_angle = name, without_angle
        self.pose_error, self.ignored_keys = error, ignored

    def save(self, path: FilePath) -> None:
        """Writes the trace, in simcore's axes, units and names, whole or not at all."""
        with atomic_write(path) as file:
            file.writelines(f"{trace_line(frame, self.without_angle)}\n".encode() for frame in self._frames)

    def __repr__(self) -> str:
        return f"<Trace {self.outcome} at tick {self.ticks}>"
