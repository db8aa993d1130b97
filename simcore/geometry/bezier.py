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
_MAX_DEPTH = 14


def _de_casteljau(values: Sequence[float], t: Number) -> Number:
    """Evaluates one coordinate of a curve, at one parameter or an array of them."""
    row: list[Any] = list(values)
    for count in range(len(row) - 1, 0, -1):
        for i in range(count):
            row[i] = row[i] + (row[i + 1] - row[i]) * t
    blended: Number = row[0] + 0.0 * t
    return blended


def _derivative(values: Sequence[float]) -> list[float]:
    return [(b - a) * (len(values) - 1) for a, b in pairwise(values)]


class BezierCurve:
    """A Bézier curve, of degree one less than its number of control points."""

    def __init__(self, controls: Sequence[Point]) -> None:
        self.controls = controls
        self._xs, self._ys = [p[0] for p in controls], [p[1] for p in controls]
        self._lengths = [0.0, distance(*controls)] if len(controls) == 2 else self._arc_lengths()
        self.length = self._lengths[-1]

    def _arc_lengths(self) -> list[float]:
        """Returns the arc length to the end of each interval, by Simpson's rule."""
        t = np.arange(2 * _INTERVALS + 1, dtype=np.float64) / (2 * _INTERVALS)
        dx, dy = _de_casteljau(_derivative(self._xs), t), _de_casteljau(_derivative(self._ys), t)
        speed = np.sqrt(dx * dx + dy * dy)
        steps = (speed[:-2:2] + 4.0 * speed[1::2] + speed[2::2]) / (6.0 * _INTERVALS)
        return list(accumulate(steps.tolist(), initial=0.0))

    def point(self, t: float) -> Point:
        return self.controls[-1] if t == 1.0 else (_de_casteljau(self._xs, t), _de_casteljau(self._ys, t))

    def heading(self, t: float) -> float:
        """Returns the tangent's direction in degrees.

        Where the derivative is zero, this is the direction in which the curve leaves or, at its end, arrives.
        """
        xs, ys, sign = self._xs, self._ys, 1.0
        while len(xs) > 1:
            xs, ys = _derivative(xs), _derivative(ys)
            dx, dy = _de_casteljau(xs, t), _de_casteljau(ys, t)
            if norm(dx, dy) > 1e-12 * max(map(abs, xs + ys)):
                return heading(sign * dx, sign * dy)
            if t == 1.0:
                sign = -sign
        return 0.0

    def parameter(self, travelled: float) -> float:
        """Returns the parameter at a distance along the curve."""
        if travelled >= self.length:
            return 1.0
        lengths = self._lengths
        i = bisect_right(lengths, travelled) - 1
        return (i + (travelled - lengths[i]) / (lengths[i + 1] - lengths[i])) / (len(lengths) - 1)


class Route:
    """A path made of Bézier curves, end to end."""

    def __init__(self, curves: Sequence[Sequence[Point]]) -> None:
        every = [BezierCurve(controls) for controls in curves]
        self._curves = [curve for curve in every if curve.length > 0.0] or every[:1]
        self._starts = list(accumulate((curve.length for curve in self._curves), initial=0.0))
        self.length = self._starts.pop()

    def locate(self, fraction: float, even: bool) -> tuple[BezierCurve, float]:
        """Returns the curve and its parameter at a fraction of the length (`even`) or of the parameters."""
        if fraction >= 1.0:
            return self._curves[-1], 1.0
        if even:
            travelled = fraction * self.length
            i = bisect_right(self._starts, travelled) - 1
            return self._curves[i], self._curves[i].parameter(travelled - self._starts[i])
        place = fraction * len(self._curves)
        i = min(int(place), len(self._curves) - 1)
        return self._curves[i], place - i


def flatten(controls: Sequence[Point], tolerance: float) -> list[Point]:
    """Returns a polyline that is within `tolerance` of the curve."""
    line, pending = [controls[0]], [(list(controls), 0)]
    while pending:
        part, depth = pending.pop()
        if depth == _MAX_DEPTH or all(segment_distance(p, part[0], part[-1]) <= tolerance for p in part):
            line.append(part[-1])
            continue
        left, right = [], []
        while part:
            left.append(part[0])
            right.append(part[-1])
            part = [lerp(a, b, 0.5) for a, b in pairwise(part)]
        pending += [(right[::-1], depth + 1), (left, depth + 1)]
    return line
