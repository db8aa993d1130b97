"""Measures a character's distance to a target along a path round the level's walls."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from math import inf, sqrt
from typing import NamedTuple

from simcore.engine.scene import Scene
from simcore.geometry.boxes import box_around, grown
from simcore.geometry.convex import point_gap
from simcore.geometry.maths import Box, Point, distance
from simcore.model.base import BLOCKING, each
from simcore.model.character import Hero
from simcore.model.level import Level, bodies_in

_MAX_CELLS = 60_000
_MARGIN = 4  # Cells round the level: the hero can jump over its top.
# The grid is coarse, so nothing is impassable. These multiply the length of a step.
_THROUGH_WALL = 40.0
_THROUGH_HAZARD = 4.0
_OUT_OF_REACH = 2.0  # Higher above any floor than a jump goes.
_RISING_OUT_OF_REACH = 12.0
_STEPS = [(dx, dy, sqrt(dx * dx + dy * dy)) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]

Cell = tuple[int, int]


class _Waypoint(NamedTuple):
    """Where the path goes from one cell."""

    towards: Point
    left: float  # The length of the path from there on.
    climb: Point | None  # Where it next rises higher than a jump goes, if it does.


DistanceField = dict[Cell, _Waypoint]


class Grid:
    """A coarse grid of the level, with a cost for crossing each cell.

    What a rule removes is no wall, and a mover's whole route is a floor.
    """

    def __init__(self, level: Level, scene: Scene) -> None:
        hero, layers = level.hero or Hero(), each(level.tiles)
        x0, y0, x1, y1 = scene.extent
        self._origin = layers[0].origin if layers else (x0, y0)
        self.size = min(layers[0].cell) if layers else min(hero.size)
        while ((x1 - x0) / self.size + 2 * _MARGIN) * ((y1 - y0) / self.size + 2 * _MARGIN) > _MAX_CELLS:
            self.size *= 2.0
        whole = grown(scene.extent, _MARGIN * self.size)
        self._low, self._high = self.cell(whole[0], whole[1]), self.cell(whole[2], whole[3])
        bottom = self.cell(x0, y0)[1]  # No way leads under the level, where there is nothing to stand on.
        self._costs = {cell: 1.0 if cell[1] >= bottom else _THROUGH_WALL for cell in self._cells(whole)}
        floors = self._mark(level, scene)
        jump = hero.jump_speed * hero.jump_speed / (2.0 * hero.gravity) if hero.gravity else inf
        self._too_high = self._out_of_reach(floors, jump / self.size + 1.0)

    def cell(self, x: float, y: float) -> Cell:
        return int((x - self._origin[0]) // self.size), int((y - self._origin[1]) // self.size)

    def field(self, targets: Iterable[Box]) -> DistanceField:
        """Returns each cell's distance to the nearest target, by Dijkstra's search."""
        cells = [cell for box in targets for cell in self._cells(grown(box, -1e-3)) if cell in self._costs]
        queue = [(0.0, cell, 0.0, cell) for cell in cells]
        heapify(queue)
        field: DistanceField = {}
        best, costs = dict.fromkeys(cells, 0.0), self._costs
        while queue:
            far, cell, left, towards = heappop(queue)
            if cell in field:
                continue
            x, y = cell
            here, there = self.centre(cell), self.centre(towards)
            climb = field[towards].climb if towards in field else None
            if towards in self._too_high and towards[1] > y:
                climb = there
            field[cell] = _Waypoint(there, max(left, far - distance(here, there)), climb)
            for dx, dy, length in _STEPS:
                source = x - dx, y - dy
                if source in costs and source not in field:
                    cost = (
                        max(costs[source], costs[x - dx, y], costs[x, y - dy]) if dx and dy else costs[source]
                    )
                    if cell in self._too_high:
                        cost = max(cost, _RISING_OUT_OF_REACH if dy > 0 else 1.0 if dy else _OUT_OF_REACH)
                    if (path_length := far + cost * length * self.size) < best.get(source, inf):
                        best[source] = path_length
                        heappush(queue, (path_length, source, far, cell))
        return field

    def path_length(self, field: DistanceField, at: Point) -> float:
        towards, left, _ = field.get(self._nearest_cell(at)) or (at, 0.0, None)
        return left + distance(at, towards)

    def route(self, field: DistanceField, at: Point) -> list[Point]:
        """Returns the centres of the cells that the path goes through next."""
        points, cell = list[Point](), self._nearest_cell(at)
        while cell in field and (towards := field[cell].towards) != self.centre(cell):
            points.append(towards)
            cell = self.cell(*towards)
        return points

    def next_climb(self, field: DistanceField, at: Point) -> Point | None:
        """Returns where the path next rises higher than a jump goes. In a jump, that is from the landing."""
        x, y = self._nearest_cell(at)
        while (x, y) in self._too_high:
            y -= 1
        return field[x, y].climb if (x, y) in field else None

    def _nearest_cell(self, at: Point) -> Cell:
        x, y = self.cell(*at)
        return min(max(x, self._low[0]), self._high[0]), min(max(y, self._low[1]), self._high[1])

    def centre(self, cell: Cell) -> Point:
        return self._origin[0] + (cell[0] + 0.5) * self.size, self._origin[1] + (cell[1] + 0.5) * self.size

    def _cells(self, box: Sequence[float]) -> Iterator[Cell]:
        (x0, y0), (x1, y1) = self.cell(box[0], box[1]), self.cell(box[2], box[3])
        return ((x, y) for x in range(x0, x1 + 1) for y in range(y0, y1 + 1))

    def _mark(self, level: Level, scene: Scene) -> set[Cell]:
        """Sets the costs of walls and hazards, and gives the cells that may hold the hero up."""
        doors = {name for rule in level.rules for name in each(rule.remove)}
        floors: set[Cell] = set()
        for collider in scene.colliders:
            if collider.body.moves or not (collider.blocks or collider.role in ("ladder", "hazard")):
                continue
            cost = {"solid": _THROUGH_WALL, "hazard": _THROUGH_HAZARD}.get(collider.role, 1.0)
            for piece in collider.placed():
                for cell in self._cells(grown(piece.box, -1e-3)):
                    if collider.role != "hazard":
                        floors.add(cell)
                    if cell in self._costs and doors.isdisjoint(collider.names):
                        if point_gap(self.centre(cell), piece) < 0.0:
                            self._costs[cell] = max(self._costs[cell], cost)
        for spec in bodies_in(level):
            if spec.path and spec.role in BLOCKING:
                floors.update(self._cells(box_around(p for curve in spec.path.curves() for p in curve)))
        return floors

    def _out_of_reach(self, floors: set[Cell], rise: float) -> set[Cell]:
        """Returns the cells too high above every floor in their own column and the two on each side."""
        near: set[Cell] = set()
        for x in range(self._low[0], self._high[0] + 1):
            height = inf
            for y in range(self._low[1], self._high[1] + 1):
                height = 0.0 if (x, y) in floors else height + 1.0
                if height <= rise and self._costs[x, y] < _THROUGH_WALL:
                    near.update((x + dx, y) for dx in range(-2, 3))
        return self._costs.keys() - near
