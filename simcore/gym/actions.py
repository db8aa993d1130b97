"""Turns an agent's actions into a script's inputs."""

from collections.abc import Sequence
from math import isfinite
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces

from simcore.errors import SimcoreError
from simcore.geometry.maths import Box, Point
from simcore.model.inputs import Input, Place, Press, Release, Stroke
from simcore.subjects.protocol import Controls, Playthrough


class Actions(Protocol):
    space: spaces.Space[Any]
    names: list[str]  # Of the numbers in an action.
    turns: int | None  # After so many actions the run plays itself out; None for never.

    def inputs(self, action: Any, tick: int) -> list[Input]: ...


class KeyActions:
    """An action says which keys are held."""

    def __init__(self, playthrough: Playthrough, keys: Sequence[str]) -> None:
        if not keys:
            raise SimcoreError('actions="keys" needs a hero, or code that reads keys, and there is neither')
        self._playthrough, self.names = playthrough, list(keys)
        self.space: spaces.Space[Any] = spaces.MultiBinary(len(self.names))
        self.turns: int | None = None

    def inputs(self, action: Any, tick: int) -> list[Input]:
        wanted, holds = zip(self.names, _numbers(action, self.names), strict=True), self._playthrough.holds
        return [
            (Press if down else Release)(key, tick=tick) for key, down in wanted if (down != 0) != holds(key)
        ]


class StrokeActions:
    """An action is the points of a stroke, from -1 to 1 across the pen's area."""

    def __init__(self, controls: Controls, points: int) -> None:
        if not controls.pen:
            raise SimcoreError('actions="stroke" needs a level, which has a pen')
        self._area = controls.pen
        self.names = [f"{axis}{number}" for number in range(points) for axis in "xy"]
        self.space: spaces.Space[Any] = spaces.Box(-1.0, 1.0, (len(self.names),), np.float32)
        self.turns = None if controls.strokes == 0 else controls.strokes or 1  # With 0, code takes each.

    def inputs(self, action: Any, tick: int) -> list[Input]:
        numbers = _clipped(action, self.names)
        return [
            Stroke(
                [_within(self._area, x, y) for x, y in zip(numbers[::2], numbers[1::2], strict=True)],
                tick=tick,
            )
        ]


class PlaceActions:
    """An action is a point of the area, an angle and a choice of prefab, each from -1 to 1."""

    def __init__(self, controls: Controls) -> None:
        if not controls.place:
            raise SimcoreError('actions="place" needs `level.place`, and the level has none')
        self._area, self._prefabs = controls.place, controls.prefabs
        self.names = ["x", "y", "angle", "prefab"]
        self.space: spaces.Space[Any] = spaces.Box(-1.0, 1.0, (len(self.names),), np.float32)
        self.turns: int | None = controls.placements or 1

    def inputs(self, action: Any, tick: int) -> list[Input]:
        x, y, angle, choice = _clipped(action, self.names)
        prefab = self._prefabs[min(int((choice + 1.0) / 2.0 * len(self._prefabs)), len(self._prefabs) - 1)]
        return [Place(prefab, _within(self._area, x, y), 180.0 * angle, tick=tick)]


def _numbers(action: Any, names: list[str]) -> list[float]:
    array = np.asarray(action, np.float64)
    numbers: list[float] = array.tolist()
    if array.shape != (len(names),) or not all(map(isfinite, numbers)):
        raise SimcoreError(f"an action is {len(names)} finite numbers ({', '.join(names)}), not {action!r}")
    return numbers


def _clipped(action: Any, names: list[str]) -> list[float]:
    return [max(-1.0, min(number, 1.0)) for number in _numbers(action, names)]


def _within(area: Box, x: float, y: float) -> Point:
    x0, y0, x1, y1 = area
    return x0 + (x + 1.0) / 2.0 * (x1 - x0), y0 + (y + 1.0) / 2.0 * (y1 - y0)
