"""The frame sink of runs that record nothing."""

from collections.abc import Sequence
from typing import Any

from simcore.engine.frames import Note


class InkSink:
    """A frame sink that keeps only the lengths of the strokes, and whether the level refused an input."""

    def __init__(self) -> None:
        self.lengths: list[float] = []
        self.refused = False

    def set_bodies(self, ids: Sequence[str]) -> None:
        pass

    def note(self, kind: Note, value: Any) -> None:
        if kind == "events" and value["type"] == "stroke_added":
            self.lengths.append(value["length"])
        elif kind == "events" and value["type"] in ("stroke_refused", "place_refused"):
            self.refused = True

    def frames(self, states: bytes, count: int) -> None:
        pass
