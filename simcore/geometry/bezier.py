"""Bézier curves of any degree, and routes made of them."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from simcore.geometry.maths import Point, distance, heading, lerp, norm, segment_distance

Number = TypeVar("Number", float, NDArray[np.float64])

_INTERVALS = 1024  # Of the arc-length table. Even pace is then right to about a millionth of the length.
_MOST_HALVINGS = 14


def _blend(values: Sequence[float], t: Number) -> Number:
    """De Casteljau's method on one coordinate, for one parameter or an array of them."""
    row: list[Any] = list(values)
    for count in range(len(row) - 1, 0, -1):
        for i in range(count):
            row[i] = row[i] + (row[i + 1] - row[i]) * t
    blended: Number = row[0] + 0.0 * t
    return blended


def _derivative(values: Sequence[float]) -> list[float]:
    return [(b - a) * (len(values) - 1) for a, b in pairwise(values)]


class Curve:
    """One curve, of degree one less than its number of control points."""

    def __init__(self, controls: Sequence[Point]) -> None:
        self.controls = controls
        self._xs, self._ys = [p[0] for p in controls], [p[1] for p in controls]
        self._lengths = [0.0, distance(*controls)] if len(controls) == 2 else self._measure()
        self.length = self._lengths[-1]

    def _measure(self) -> list[float]:
        """The distance to the end of each interval, by Simpson's rule."""
        t = np.arange(2 * _INTERVALS + 1, dtype=np.float64) / (2 * _INTERVALS)
        dx, dy = _blend(_derivative(self._xs), t), _blend(_derivative(self._ys), t)
        speed = np.sqrt(dx * dx + dy * dy)
        steps = (speed[:-2:2] + 4.0 * speed[1::2] + speed[2::2]) / (6.0 * _INTERVALS)
        return list(accumulate(steps.tolist(), initial=0.0))

    def point(self, t: float) -> Point:
        return self.controls[-1] if t == 1.0 else (_blend(self._xs, t), _blend(self._ys, t))

    def heading(self, t: float) -> float:
        """The tangent's direction in degrees. Where the curve pauses: the way it leaves, or last arrives."""
        xs, ys, sign = self._xs, self._ys, 1.0
        while len(xs) > 1:
            xs, ys = _derivative(xs), _derivative(ys)
            dx, dy = _blend(xs, t), _blend(ys, t)
            if norm(dx, dy) > 1e-12 * max(map(abs, xs + ys)):
                return heading(sign * dx, sign * dy)
            if t == 1.0:
                sign = -sign
        return 0.0

    def parameter(self, way: float) -> float:
        """The parameter at a distance along the curve."""
        if way >= self.length:
            return 1.0
        lengths = self._lengths
        i = bisect_right(lengths, way) - 1
        return (i + (way - lengths[i]) / (lengths[i + 1] - lengths[i])) / (len(lengths) - 1)


class Route:
    """Curves followed one after another."""

    def __init__(self, curves: Sequence[Sequence[Point]]) -> None:
        every = [Curve(controls) for controls in curves]
        self._curves = [curve for curve in every if curve.length > 0.0] or every[:1]
        self._starts = list(accumulate((curve.length for curve in self._curves), initial=0.0))
        self.length = self._starts.pop()

    def locate(self, share: float, even: bool) -> tuple[Curve, float]:
        """The curve and its parameter at a share of the length (`even`) or of the parameters."""
        if share >= 1.0:
            return self._curves[-1], 1.0
        if even:
            way = share * self.length
            i = bisect_right(self._starts, way) - 1
            return self._curves[i], self._curves[i].parameter(way - self._starts[i])
        place = share * len(self._curves)
        i = min(int(place), len(self._curves) - 1)
        return self._curves[i], place - i


def flatten(controls: Sequence[Point], tolerance: float) -> list[Point]:
    """Points on the curve, whose line strays from it by no more than `tolerance`."""
    line, pending = [controls[0]], [(list(controls), 0)]
    while pending:
        part, depth = pending.pop()
        if depth == _MOST_HALVINGS or all(segment_distance(p, part[0], part[-1]) <= tolerance for p in part):
            line.append(part[-1])
            continue
        left, right = [], []
        while part:
            left.append(part[0])
            right.append(part[-1])
            part = [lerp(a, b, 0.5) for a, b in pairwise(part)]
        pending += [(right[::-1], depth + 1), (left, depth + 1)]
    return line
