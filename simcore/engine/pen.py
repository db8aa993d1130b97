"""Turns the player's touches into lines that overlap nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf
from typing import Final, NamedTuple

from simcore import limits
from simcore.engine.bodies import Collider
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Saved
from simcore.errors import SimulationError
from simcore.geometry.bezier import flatten
from simcore.geometry.boxes import BoxIndex, box_around, grown
from simcore.geometry.convex import Convex, cast_disc, point_gap
from simcore.geometry.maths import TOUCH, Point, distance, lerp
from simcore.geometry.strokes import line_length, simplify
from simcore.model import inputs
from simcore.model.level import PenSettings

_MIN_LENGTH: Final = 1.0  # px of line.
_MIN_TOLERANCE: Final = 0.001  # px. A curve is followed no more closely than this, whatever the tolerance.


class _FreeSpace:
    """What is in the pen's way near some points, at this instant."""

    def __init__(self, scene: Scene, settings: PenSettings, name: str, points: Sequence[Point]) -> None:
        self._radius = settings.width / 2.0
        self._area = grown(settings.area or scene.bounds, -self._radius)
        category = scene.category((name, "stroke", "solid", settings.group or "default"))
        mask = scene.mask(settings.collides_with)
        self._obstacles: BoxIndex[tuple[Collider, Convex]] = BoxIndex(
            (piece.box, (collider, piece))
            for collider, piece in scene.near(box_around(points, self._radius))
            if collider.role == "no_draw"
            or (collider.is_obstacle and collider.mask & category and collider.category & mask)
        )

    def refusal_at(self, point: Point) -> str | None:
        """Returns why a stroke cannot start here, if it cannot."""
        x0, y0, x1, y1 = grown(self._area, TOUCH)
        if not (x0 <= point[0] <= x1 and y0 <= point[1] <= y1):
            return "outside_area"
        for collider, piece in self._obstacles.near(box_around([point], self._radius)):
            if point_gap(point, piece) < self._radius - TOUCH:
                return "no_draw" if collider.role == "no_draw" else "blocked"
        return None

    def stop(self, start: Point, end: Point) -> float | None:
        """Returns the share of the way at which the pen is stopped, if it is."""
        near = self._obstacles.near(box_around((start, end), self._radius))
        shares = [cast_disc(start, end, self._radius, piece) for _, piece in near]
        for axis in (0, 1):
            edge = min(max(end[axis], self._area[axis]), self._area[axis + 2])
            if abs(edge - end[axis]) > TOUCH and end[axis] != start[axis]:
                shares.append(max(0.0, (edge - start[axis]) / (end[axis] - start[axis])))
        return min((share for share in shares if share is not None), default=None)


@dataclass
class Touch:
    """A stroke being drawn."""

    number: int  # Tells it from the touches before it.
    pointer: int
    spacing: float
    tolerance: float
    kept: list[Point]
    tip: Point  # The latest sample, kept or not.
    farthest: Point  # From the start. It saves a scribble that never leaves the spacing.
    length: float = 0.0


class DrawnLine(NamedTuple):
    name: str
    points: list[Point]
    length: float


PenResult = DrawnLine | str | None  # A finished line, the reason for a refusal, or neither yet.


class PenTool:
    """Follows the player's touches, and keeps count of the ink and the strokes."""

    def __init__(self, scene: Scene, settings: PenSettings) -> None:
        self._scene, self.settings = scene, settings
        self.ink = inf if settings.ink is None else settings.ink  # What is left.
        self._stroke_ink = inf if settings.stroke_ink is None else settings.stroke_ink
        self._min_length = max(settings.min_length or 0.0, _MIN_LENGTH)
        self._strokes = self._touches = 0
        self.touch: Touch | None = None

    def save(self) -> Saved:
        return self.ink, self._strokes, self._touches, _copy(self.touch)

    def restore(self, saved: Saved) -> None:
        self.ink, self._strokes, self._touches, touch = saved
        self.touch = _copy(touch)

    def sample(self, item: inputs.Pen) -> PenResult:
        touch = self.touch
        if touch is None:
            if item.pen == "down" and item.at:
                return self._begin(item.at, self._free_space([item.at]), item.pointer, self.settings.spacing)
        elif item.pointer == touch.pointer and item.pen == "abort":
            self.touch = None
        elif item.pointer == touch.pointer and item.pen != "down":
            stopped = item.at and self._extend(touch, item.at, self._free_space([touch.kept[-1], item.at]))
            if stopped or item.pen != "move":
                return self._finish(touch, None)
        return None

    def stroke(self, points: Sequence[Point]) -> PenResult:
        return self._draw(points, self.settings.spacing, 1.0)

    def curve(self, controls: Sequence[Point]) -> PenResult:
        """Draws a Bézier curve. Half the tolerance goes to following it, and half to thinning the line."""
        return self._draw(flatten(controls, max(self.settings.tolerance / 2.0, _MIN_TOLERANCE)), 0.0, 0.5)

    def _free_space(self, points: Sequence[Point]) -> _FreeSpace:
        return _FreeSpace(self._scene, self.settings, f"stroke-{self._strokes + 1}", points)

    def _draw(self, points: Sequence[Point], spacing: float, tolerance_share: float) -> PenResult:
        if self.touch:
            return "busy"
        space = self._free_space(points)
        refusal, touch = self._begin(points[0], space, 0, spacing), self.touch
        if touch is None:
            return refusal
        touch.tolerance *= tolerance_share
        any(self._extend(touch, point, space) for point in points[1:])
        return self._finish(touch, space)

    def _begin(self, at: Point, space: _FreeSpace, pointer: int, spacing: float) -> str | None:
        """Starts a touch, or returns why it cannot."""
        if self._strokes == self.settings.strokes:
            return "no_strokes"
        if min(self.ink, self._stroke_ink) < self._min_length:
            return "no_ink"
        if reason := space.refusal_at(at):
            return reason
        self._touches += 1
        self.touch = Touch(self._touches, pointer, spacing, self.settings.tolerance, [at], at, at)
        return None

    def _extend(self, touch: Touch, at: Point, space: _FreeSpace) -> bool:
        """Takes a sample, and tells whether the stroke ends with it."""
        last = touch.kept[-1]
        way = distance(last, at)
        share = space.stop(last, at)
        ink = min(self.ink, self._stroke_ink)
        if way and touch.length + way * (1.0 if share is None else share) >= ink:
            share = (ink - touch.length) / way
        touch.tip = at if share is None else lerp(last, at, share)
        if distance(touch.kept[0], touch.tip) > distance(touch.kept[0], touch.farthest):
            touch.farthest = touch.tip
        if share is None and way > touch.spacing:
            if len(touch.kept) == limits.STROKE_POINTS:
                raise SimulationError(f"a stroke has passed the limit of {limits.STROKE_POINTS:,} points")
            touch.kept.append(at)
            touch.length += way
        return share is not None

    def _finish(self, touch: Touch, space: _FreeSpace | None) -> PenResult:
        """Ends a touch. `space` is given if the whole stroke was drawn in it, just now."""
        self.touch = None
        line = [*touch.kept, touch.tip] if distance(touch.kept[-1], touch.tip) > TOUCH else touch.kept
        if line_length(line) < _MIN_LENGTH:
            line = [line[0], touch.farthest]
        if space is None:  # Things have moved since the line began.
            space = self._free_space(line)
            if reason := space.refusal_at(line[0]):
                return reason
            line = _cut(line, space)
        if line_length(line) >= _MIN_LENGTH:
            line = simplify(line, touch.tolerance, lambda a, b: space.stop(a, b) is None)
        if (length := line_length(line)) < max(self._min_length - TOUCH, _MIN_LENGTH):
            return "too_short"
        self.ink -= length
        self._strokes += 1
        return DrawnLine(f"stroke-{self._strokes}", line, length)


def _copy(touch: Touch | None) -> Touch | None:
    return touch and replace(touch, kept=touch.kept.copy())


def _cut(line: list[Point], space: _FreeSpace) -> list[Point]:
    for count, (start, end) in enumerate(pairwise(line), 1):
        if (share := space.stop(start, end)) is not None:
            stop = lerp(start, end, share)
            return [*line[:count], stop] if distance(start, stop) > TOUCH else line[:count]
    return line
