"""The pen: turning touches into lines that overlap nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf

from simcore import limits
from simcore.engine.bodies import Collider
from simcore.engine.scene import Scene
from simcore.errors import SimulationError
from simcore.geometry.bezier import flatten
from simcore.geometry.boxes import BoxIndex, box_around, grown
from simcore.geometry.convex import Convex, cast_disc, point_gap
from simcore.geometry.maths import TOUCH, Point, distance, lerp
from simcore.geometry.strokes import line_length, simplify
from simcore.model import inputs
from simcore.model.level import PenSettings

_SHORTEST = 1.0  # px of line.
_FINEST = 0.001  # px. A curve is followed no more closely than this, whatever the tolerance.


class _Room:
    """What is in the pen's way near some points, at this instant."""

    def __init__(self, scene: Scene, settings: PenSettings, name: str, points: Sequence[Point]) -> None:
        self._radius = settings.width / 2.0
        self._area = grown(settings.area or scene.bounds, -self._radius)
        ink = scene.category((name, "stroke", "solid", "default"))
        self._obstacles: BoxIndex[tuple[Collider, Convex]] = BoxIndex(
            (piece.box, (collider, piece))
            for collider, piece in scene.near(box_around(points, self._radius))
            if collider.role == "no_draw"
            or ((collider.blocks or collider.body.dynamic) and _stops_ink(collider, ink))
        )

    def objection(self, point: Point) -> str | None:
        """Why a stroke cannot start here, if it cannot."""
        x0, y0, x1, y1 = grown(self._area, TOUCH)
        if not (x0 <= point[0] <= x1 and y0 <= point[1] <= y1):
            return "outside_area"
        for collider, piece in self._obstacles.near(box_around([point], self._radius)):
            if point_gap(point, piece) < self._radius - TOUCH:
                return "no_draw" if collider.role == "no_draw" else "blocked"
        return None

    def stop(self, start: Point, end: Point) -> float | None:
        """The share of the way at which the pen is stopped, if it is."""
        near = self._obstacles.near(box_around((start, end), self._radius))
        shares = [cast_disc(start, end, self._radius, piece) for _, piece in near]
        for axis in (0, 1):
            edge = min(max(end[axis], self._area[axis]), self._area[axis + 2])
            if abs(edge - end[axis]) > TOUCH and end[axis] != start[axis]:
                shares.append(max(0.0, (edge - start[axis]) / (end[axis] - start[axis])))
        return min((share for share in shares if share is not None), default=None)


def _stops_ink(collider: Collider, ink: int) -> bool:
    """A dynamic body with nothing that blocks is still stopped by ink, so ink must not be born on it."""
    solid = collider.blocks or not any(other.blocks for other in collider.body.colliders)
    return solid and bool(collider.mask & ink)


@dataclass
class _Touch:
    """A stroke being drawn."""

    pointer: int
    spacing: float
    tolerance: float
    kept: list[Point]
    tip: Point  # The latest sample, kept or not.
    farthest: Point  # From the start. It saves a scribble that never leaves the spacing.
    length: float = 0.0


class Pen:
    """Calls `commit` with each finished line and its name, and `refuse` with each reason."""

    def __init__(
        self,
        scene: Scene,
        settings: PenSettings,
        commit: Callable[[str, list[Point]], None],
        refuse: Callable[[str], None],
    ) -> None:
        self._scene, self._settings, self._commit, self._refuse = scene, settings, commit, refuse
        self._ink = inf if settings.ink is None else settings.ink
        self._strokes = 0
        self._touch: _Touch | None = None
        self._shown: tuple[_Touch | None, int, Point | None] = None, 0, None

    @property
    def drawing(self) -> bool:
        return self._touch is not None

    def sample(self, item: inputs.Pen) -> None:
        touch = self._touch
        if touch is None:
            if item.pen == "down" and item.at:
                self._begin(item.at, self._room([item.at]), item.pointer, self._settings.spacing)
        elif item.pointer == touch.pointer and item.pen == "abort":
            self._touch = None
        elif item.pointer == touch.pointer and item.pen != "down":
            stopped = item.at is not None and self._extend(
                touch, item.at, self._room([touch.kept[-1], item.at])
            )
            if stopped or item.pen != "move":
                self._finish(touch, None)

    def stroke(self, points: Sequence[Point]) -> None:
        self._draw(points, self._settings.spacing, 1.0)

    def curve(self, controls: Sequence[Point]) -> None:
        """Half the tolerance goes to following the curve, and half to thinning the line."""
        self._draw(flatten(controls, max(self._settings.tolerance / 2.0, _FINEST)), 0.0, 0.5)

    def change(self) -> tuple[int, list[Point]] | None:
        """How the unfinished line differs since the last call: the points that stay, and those after."""
        touch, (shown, count, tip) = self._touch, self._shown
        if touch is shown and (touch is None or (count, tip) == (len(touch.kept), touch.tip)):
            return None
        if touch is None:
            self._shown = None, 0, None
            return 0, []
        self._shown = touch, len(touch.kept), touch.tip
        stay = count if touch is shown else 0
        return stay, touch.kept[stay:] + ([touch.tip] if touch.tip != touch.kept[-1] else [])

    def _room(self, points: Sequence[Point]) -> _Room:
        return _Room(self._scene, self._settings, f"stroke-{self._strokes + 1}", points)

    def _draw(self, points: Sequence[Point], spacing: float, tolerance_share: float) -> None:
        if self._touch:
            self._refuse("busy")
            return
        room = self._room(points)
        if touch := self._begin(points[0], room, 0, spacing):
            touch.tolerance *= tolerance_share
            any(self._extend(touch, point, room) for point in points[1:])
            self._finish(touch, room)

    def _begin(self, at: Point, room: _Room, pointer: int, spacing: float) -> _Touch | None:
        if self._strokes == self._settings.strokes:
            self._refuse("no_strokes")
        elif self._ink < _SHORTEST:
            self._refuse("no_ink")
        elif reason := room.objection(at):
            self._refuse(reason)
        else:
            self._touch = _Touch(pointer, spacing, self._settings.tolerance, [at], at, at)
        return self._touch

    def _extend(self, touch: _Touch, at: Point, room: _Room) -> bool:
        """Takes a sample, and tells whether the stroke ends with it."""
        last = touch.kept[-1]
        way = distance(last, at)
        share = room.stop(last, at)
        if way and touch.length + way * (1.0 if share is None else share) >= self._ink:
            share = (self._ink - touch.length) / way
        touch.tip = at if share is None else lerp(last, at, share)
        if distance(touch.kept[0], touch.tip) > distance(touch.kept[0], touch.farthest):
            touch.farthest = touch.tip
        if share is None and way > touch.spacing:
            if len(touch.kept) == limits.STROKE_POINTS:
                raise SimulationError(f"a stroke has passed the limit of {limits.STROKE_POINTS:,} points")
            touch.kept.append(at)
            touch.length += way
        return share is not None

    def _finish(self, touch: _Touch, room: _Room | None) -> None:
        """`room` is given if the whole stroke was drawn in it, just now."""
        self._touch = None
        line = [*touch.kept, touch.tip] if distance(touch.kept[-1], touch.tip) > TOUCH else touch.kept
        if line_length(line) < _SHORTEST:
            line = [line[0], touch.farthest]
        if room is None:  # Things have moved since the line began.
            room = self._room(line)
            if reason := room.objection(line[0]):
                self._refuse(reason)
                return
            line = _cut(line, room)
        if line_length(line) >= _SHORTEST:
            line = simplify(line, touch.tolerance, lambda a, b: room.stop(a, b) is None)
        if (length := line_length(line)) < _SHORTEST:
            self._refuse("too_short")
            return
        self._ink -= length
        self._strokes += 1
        self._commit(f"stroke-{self._strokes}", line)


def _cut(line: list[Point], room: _Room) -> list[Point]:
    for count, (start, end) in enumerate(pairwise(line), 1):
        if (share := room.stop(start, end)) is not None:
            stop = lerp(start, end, share)
            return [*line[:count], stop] if distance(start, stop) > TOUCH else line[:count]
    return line
