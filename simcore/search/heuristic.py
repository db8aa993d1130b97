"""Estimates how far a world is from being won. Every search minimises this."""

from collections.abc import Hashable, Iterator
from functools import partial
from math import copysign, fsum
from typing import NamedTuple

from simcore.engine.bodies import Collider, Kind
from simcore.engine.rules.conditions import ConditionTracker
from simcore.engine.scene import Scene
from simcore.engine.world import World
from simcore.geometry.convex import middle, point_gap
from simcore.geometry.maths import DEGREES, Point, distance, norm, wrap
from simcore.model.level import Level, conditions_in
from simcore.search.distance_field import DistanceField, Grid

_PX_PER_DEGREE = 3.0
_PUSH_WEIGHT = 0.25  # How much it counts that the hero is near a body which has to be moved.
_CRATE_WEIGHT = 2.0  # Of the way that a crate has yet to be pushed.
_MAX_FIELDS = 64


class _Subgoal(NamedTuple):
    gap: float  # What a body other than the hero has yet to cover.
    targets: list[Collider]  # What the hero should make for.
    weight: float = 1.0
    is_pickup: bool = False  # Pickups come before the rest of a win.


class Heuristic:
    """Estimates the distance to a win, or to the pickup with this collider number, in one level.

    What is left to do is a list of subgoals: the conditions of the rules that have not fired, then those of
    the win. Each open subgoal costs `step`. The hero heads for the first of its own; other bodies, for all.
    """

    def __init__(self, level: Level, scene: Scene, pickup: int | None) -> None:
        self._pickup = pickup
        self._grid = Grid(level, scene) if scene.hero else None
        self._fields: dict[tuple[int, ...], DistanceField] = {}
        self._counts_pickups = any(condition.collected is not None for _, condition in conditions_in(level))
        self._jointed = {name for joint in level.joints for name in joint.bodies}
        x0, y0, x1, y1 = scene.extent
        self.step = 2.0 * norm(x1 - x0, y1 - y0) + 1000.0

    def reached(self, world: World) -> bool:
        return world.outcome == "won" if self._pickup is None else world.scene.colliders[self._pickup].gone

    def progress(self, world: World) -> Hashable:
        """Returns a key for the world's permanent changes, but for pickups that no condition counts."""
        rules = world.rules
        colliders = (
            collider for collider in world.scene.removed if self._counts_pickups or collider.role != "pickup"
        )
        checks = rules.win, *(check for check, _ in rules.rules)
        memory = tuple(inner.met for check in checks for inner in check.family() if inner.spec.once)
        return frozenset(collider.number for collider in colliders), len(rules.rules), memory

    def remaining(self, world: World) -> float:
        """Returns the estimate, roughly in px; 0 once the goal is reached."""
        if self.reached(world):
            return 0.0
        scene, rules = world.scene, world.rules
        subgoals = [subgoal for check, _ in rules.rules for subgoal in self._subgoals(check, scene)]
        if self._pickup is None:
            subgoals += sorted(self._subgoals(rules.win, scene), key=lambda subgoal: not subgoal.is_pickup)
        else:
            subgoals.append(self._pickup_goal([scene.colliders[self._pickup]], scene))
        if not subgoals:
            return 1.0 + min(rules.context.due - world.tick, self.step)
        current = next((subgoal for subgoal in subgoals if subgoal.targets), None)
        path_length = current.weight * self._path_length(scene, current.targets) if current else 0.0
        return (
            self.step * (len(subgoals) + len(rules.rules))
            + path_length
            + fsum(subgoal.gap for subgoal in subgoals)
        )

    def _subgoals(self, check: ConditionTracker, scene: Scene) -> list[_Subgoal]:
        spec = check.spec
        if check.met or spec.not_ or spec.event:
            return []
        if pair := spec.touch or spec.inside:
            first, second = pair if spec.inside or scene.moving_named(pair[0]) else pair[::-1]
            if "hero" in pair:
                return [_Subgoal(0.0, scene.named(pair[pair[0] == "hero"]))]
            return [self._push_goal(scene, first, self._gap(scene, first, scene.named(second)))]
        if spec.tilted:
            tilts = [abs(wrap(b.state()[2] - b.start_angle)) for b in scene.moving_named(spec.tilted)]
            short = (spec.beyond or 0.0) - max(tilts, default=0.0) * DEGREES
            return [self._push_goal(scene, spec.tilted, _PX_PER_DEGREE * short)]
        if spec.out:
            x0, y0, x1, y1 = scene.bounds
            gaps = (min(x - x0, y - y0, x1 - x, y1 - y) for x, y in _centres(scene, spec.out))
            return [self._push_goal(scene, spec.out, min(gaps, default=0.0))]
        if spec.collected is not None:
            return self._collection_goals(spec.collected, scene)
        choices = [self._subgoals(child, scene) for child in check.children]
        if spec.any:
            return min(choices, key=partial(self._cost, scene))
        return [subgoal for subgoals in choices for subgoal in subgoals]

    def _cost(self, scene: Scene, subgoals: list[_Subgoal]) -> float:
        return fsum(
            self.step + subgoal.gap + self._path_length(scene, subgoal.targets) for subgoal in subgoals
        )

    def _collection_goals(self, what: int | str, scene: Scene) -> list[_Subgoal]:
        left = scene.named("pickup" if isinstance(what, int) or what == "all" else what)
        if isinstance(what, int):
            count = what - sum(collider.role == "pickup" for collider in scene.removed)
        else:
            count = len(left) if what == "all" else 1
        if what == "all" and scene.hero and left:  # The one nearest the start, so as to leave none behind.
            start = scene.hero.start.x, scene.hero.start.y
            left = [min(left, key=lambda collider: distance(start, middle(collider.placed()[0])))]
        return [self._pickup_goal(left, scene), *[_Subgoal(0.0, [])] * (count - 1)] if count > 0 else []

    def _pickup_goal(self, pickups: list[Collider], scene: Scene) -> _Subgoal:
        if scene.hero:
            return _Subgoal(0.0, pickups, is_pickup=True)
        names = [body.id for body in scene.moving if body.dynamic and body.kind is not Kind.STROKE]
        return _Subgoal(min((self._gap(scene, name, pickups) for name in names), default=self.step), [])

    def _push_goal(self, scene: Scene, name: str, gap: float) -> _Subgoal:
        return _Subgoal(gap, scene.named(name) if scene.hero else [], _PUSH_WEIGHT)

    def _gap(self, scene: Scene, name: str, targets: list[Collider]) -> float:
        pieces = [piece for collider in targets for piece in collider.placed()]
        gaps = (point_gap(centre, piece) for centre in _centres(scene, name) for piece in pieces)
        return max(0.0, min(gaps, default=self.step))

    def _path_length(self, scene: Scene, targets: list[Collider]) -> float:
        if not (scene.hero and self._grid and targets):
            return 0.0
        at = scene.hero.pose[:2]
        ways = [
            max(0.0, point_gap(at, p))
            for collider in targets
            if collider.body.moves
            for p in collider.placed()
        ]
        if fixed := [collider for collider in targets if not collider.body.moves]:
            key = tuple(collider.number for collider in fixed)
            if key not in self._fields:
                if len(self._fields) == _MAX_FIELDS:
                    self._fields.clear()
                self._fields[key] = self._grid.field(p.box for collider in fixed for p in collider.placed())
            ways.append(self._path_with_crates(scene, self._grid, self._fields[key], at))
        return min(ways)

    def _path_with_crates(self, scene: Scene, grid: Grid, field: DistanceField, at: Point) -> float:
        """Returns the path's length. Where it is too high to jump, a crate must first be pushed there."""
        length, climb = grid.path_length(field, at), grid.next_climb(field, at)
        detours = []
        for crate in scene.moving if climb else ():
            x, y = crate.world_centre()
            if climb and crate.dynamic and crate.id not in self._jointed and y < climb[1]:
                short, behind = abs(climb[0] - x), (x - copysign(crate.radius, climb[0] - x), y)
                if short < crate.radius + grid.size:
                    return length
                detours.append(distance(at, behind) + _CRATE_WEIGHT * short + grid.path_length(field, (x, y)))
        return min(detours, default=length)


def _centres(scene: Scene, name: str) -> Iterator[Point]:
    return (body.world_centre() for body in scene.moving_named(name))
