"""Measuring and simplifying polylines."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import fsum
from typing import Final

from simcore.geometry.maths import Point, distance, segment_distance

_LONG_SPAN: Final = 256  # Longer spans split near their middle, which keeps a spiral from costing n².


def line_length(line: Sequence[Point]) -> float:
    return fsum(distance(a, b) for a, b in pairwise(line))


def simplify(
    line: Sequence[Point], tolerance: float, clear: Callable[[Point, Point], bool] = lambda a, b: True
) -> list[Point]:
    """Drops points while the line stays within `tolerance` of them and each short cut is `clear`.

    This is Douglas and Peucker's method, after a split at every point where the line turns back.
    """
    last = len(line) - 1
    fixed = [0, *(i for i in range(1, last) if _turns_back(*line[i - 1 : i + 2])), last]
    kept, spans = set(fixed), list(pairwise(fixed))
    while spans:
        first, end = spans.pop()
        if end - first < 2:
            continue
        a, b = line[first], line[end]
        deviations = [segment_distance(point, a, b) for point in line[first + 1 : end]]
        if max(deviations) <= tolerance and clear(a, b):
            continue
        margin = len(deviations) // 4 if len(deviations) > _LONG_SPAN else 0
        split = first + 1 + max(range(margin, len(deviations) - margin), key=deviations.__getitem__)
        kept.add(split)
        spans += [(first, split), (split, end)]
    return [line[i] for i in sorted(kept)]


def _turns_back(a: Point, b: Point, c: Point) -> bool:
    return (b[0] - a[0]) * (c[0] - b[0]) + (b[1] - a[1]) * (c[1] - b[1]) < 0.0
