"""Axis-aligned boxes, and an index that finds those near a place."""

from collections.abc import Iterable, Sequence
from math import floor, frexp, inf, ldexp, sqrt
from typing import Generic, TypeVar

from simcore.geometry.maths import Box, Point

T = TypeVar("T")


def box_around(points: Iterable[Sequence[float]], margin: float = 0.0) -> Box:
    x0, y0, x1, y1 = inf, inf, -inf, -inf
    for point in points:
        x, y = point[0], point[1]
        x0, y0, x1, y1 = min(x0, x), min(y0, y), max(x1, x), max(y1, y)
    return x0 - margin, y0 - margin, x1 + margin, y1 + margin


def box_of_boxes(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def grown(box: Box, margin: float) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def corners(box: Box) -> tuple[Point, ...]:
    """Returns the corners, counter-clockwise from the bottom left."""
    x0, y0, x1, y1 = box
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def boxes_meet(a: Box, b: Box) -> bool:
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


def box_holds(outer: Box, inner: Box) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def clip_segment(a: Point, b: Point, box: Box) -> tuple[float, float] | None:
    """Returns the fractions of the way from a to b between which it is in a box; None if it misses."""
    enter, leave = 0.0, 1.0
    for start, end, low, high in zip(a, b, box[:2], box[2:], strict=True):
        if start != end:
            first, second = sorted(((low - start) / (end - start), (high - start) / (end - start)))
            enter, leave = max(enter, first), min(leave, second)
        elif not low <= start <= high:
            return None
    return (enter, leave) if enter < leave else None


class BoxIndex(Generic[T]):
    """A spatial hash of items by their bounding boxes. Queries return items in the order of insertion.

    Each box is stored under its bottom left corner, in a grid whose cells are at least as wide and as
    high as it is, so that a mile-long floor costs what a coin does.
    """

    _LINEAR_SCAN_LIMIT = 16  # Up to this many items, looking at each is quicker than the grids.

    def __init__(self, entries: Iterable[tuple[Box, T]] = ()) -> None:
        self._entries = list(entries)
        self._grids: dict[tuple[float, float], dict[tuple[int, int], list[int]]] = {}
        self._indexed = 0

    def add(self, box: Box, item: T) -> None:
        self._entries.append((box, item))

    def near(self, box: Box) -> list[T]:
        """Returns the items whose boxes touch or overlap this one."""
        entries = self._entries
        if len(entries) > self._LINEAR_SCAN_LIMIT:
            entries = [self._entries[number] for number in self._candidates(box)]
        x0, y0, x1, y1 = box
        return [item for b, item in entries if b[0] <= x1 and x0 <= b[2] and b[1] <= y1 and y0 <= b[3]]

    def _candidates(self, box: Box) -> list[int]:
        if self._indexed < len(self._entries):
            self._index_new()
        found: list[int] = []
        for (width, height), grid in self._grids.items():
            columns = range(floor(box[0] / width) - 1, floor(box[2] / width) + 1)
            rows = range(floor(box[1] / height) - 1, floor(box[3] / height) + 1)
            if len(columns) * len(rows) > len(grid):
                for numbers in grid.values():
                    found += numbers
                continue
            for column in columns:
                for row in rows:
                    if (column, row) in grid:
                        found += grid[column, row]
        found.sort()
        return found

    def _index_new(self) -> None:
        x0, y0, x1, y1 = box_of_boxes(box for box, _ in self._entries[self._indexed :])
        spread = max(x1 - x0, y1 - y0) / (4.0 * sqrt(len(self._entries)))  # A cell's size for mere points.
        for number in range(self._indexed, len(self._entries)):
            x0, y0, x1, y1 = self._entries[number][0]
            least = max(x1 - x0, y1 - y0) / 64.0 or spread  # Keeps each sliver from making its own grid.
            width, height = _cell_size(max(x1 - x0, least)), _cell_size(max(y1 - y0, least))
            grid = self._grids.setdefault((width, height), {})
            grid.setdefault((floor(x0 / width), floor(y0 / height)), []).append(number)
        self._indexed = len(self._entries)


def _cell_size(size: float) -> float:
    """Returns the power of four above a size."""
    return ldexp(1.0, (frexp(size)[1] + 1) & ~1)
