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
from simcore.model.conditions import Condition, accepts
from simcore.model.level import conditions_in
from simcore.model.variables import Value
from simcore.search.distance_field import DistanceField, Grid
from simcore.search.players import Players
from simcore.search.scripts import HERO

_PX_PER_DEGREE = 3.0
_PUSH_WEIGHT = 0.25  # How much it counts that the hero is near a body which has to be moved.
_CRATE_WEIGHT = 2.0  # Of the way that a crate has yet to be pushed.
_DANGER_COST = 300.0  # px, for a variable that has all but reached the value that loses.
_MAX_FIELDS = 64


class _Subgoal(NamedTuple):
    gap: float  # What a variable, or a body that no player moves, has yet to cover.
    targets: list[Collider]  # What a player should make for.
    weight: float = 1.0
    is_pickup: bool = False  # Pickups come before the rest of a win.
    who: str = HERO


class Heuristic:
    """Estimates the distance to a win, or to the pickup with this collider number, in one level.

    What is left to do is a list of subgoals: the conditions of the rules that have not fired, then those of
    the win. Each open subgoal costs `step`. A player heads for the first of its own; other bodies, for all.
    """

    def __init__(self, world: World, players: Players, pickup: int | None) -> None:
        level, scene, self._pickup, self._players = world.level, world.scene, pickup, players
        self._original_colliders = len(scene.colliders)
        conditions = [condition for _, condition in conditions_in(level)]
        # The variables that conditions read, with their first values.
        self.variables = {c.var: scene.variable(c.var) for c in conditions if c.var}
        self._limits = [c for _, c in level.lose.walk() if c.var] if level.lose else []
        self._sources = {
            name: self._touched_for(name.rpartition(".")[2]) for name in (*self.variables, "win")
        }
        self.grid = Grid(level, scene) if scene.hero else None
        self._fields: dict[tuple[int, ...], DistanceField] = {}
        self._counts_pickups = any(condition.collected is not None for condition in conditions)
        self._jointed = {name for joint in level.joints for name in joint.bodies}
        x0, y0, x1, y1 = scene.extent
        self.step = 2.0 * norm(x1 - x0, y1 - y0) + 1000.0

    def is_original(self, collider: Collider) -> bool:
        """Tells whether it was there at the start, rather than drawn or spawned."""
        return collider.number < self._original_colliders

    def reached(self, world: World) -> bool:
        return world.outcome == "won" if self._pickup is None else world.scene.colliders[self._pickup].gone

    def progress(self, world: World) -> Hashable:
        """Returns a key for the world's permanent changes, but for pickups that no condition counts."""
        rules = world.rules
        removed = filter(self.is_original, world.scene.removed)
        colliders = (collider for collider in removed if self._counts_pickups or collider.role != "pickup")
        checks = rules.win, *(check for check, _ in rules.rules)
        memory = tuple(inner.met for check in checks for inner in check.family() if inner.spec.once)
        gone = frozenset(collider.number for collider in colliders)
        return gone, frozenset(world.tiles.edits.items()), len(rules.rules), memory

    def remaining(self, world: World) -> float:
        """Returns the estimate, roughly in px; 0 once the goal is reached."""
        if self.reached(world):
            return 0.0
        scene, rules = world.scene, world.rules
        if not (subgoals := self._open_subgoals(world)):
            return 1.0 + min(rules.context.due - world.tick, self.step)
        current = {subgoal.who: subgoal for subgoal in reversed(subgoals) if subgoal.targets}
        paths = fsum(one.weight * self._path_length(scene, one) for one in current.values())
        danger = fsum(1.0 - min(self._shortfall(limit, scene), 1.0) for limit in self._limits)
        gaps = fsum(subgoal.gap for subgoal in subgoals)
        return self.step * (len(subgoals) + len(rules.rules)) + paths + gaps + _DANGER_COST * danger

    def field(self, world: World) -> DistanceField | None:
        """Returns the distances to what the hero should make for now, unless that moves."""
        own = (one.targets for one in self._open_subgoals(world) if one.who == HERO and one.targets)
        return self._field_to(next(own, []))

    def _open_subgoals(self, world: World) -> list[_Subgoal]:
        scene, rules = world.scene, world.rules
        subgoals = [subgoal for check, _ in rules.rules for subgoal in self._subgoals(check, scene)]
        if self._pickup is None:
            return subgoals + sorted(self._subgoals(rules.win, scene), key=lambda one: not one.is_pickup)
        return [*subgoals, self._pickup_goal([scene.colliders[self._pickup]], scene)]

    def _subgoals(self, check: ConditionTracker, scene: Scene) -> list[_Subgoal]:
        spec = check.spec
        if check.met or spec.not_ or spec.event:
            return []
        if pair := spec.touch or spec.inside:
            first, second = pair if spec.inside or scene.moving_named(pair[0]) else pair[::-1]
            players = [body for body in scene.characters if body.id in self._players.names]
            for name, target in (pair, pair[::-1]):
                if who := next((body.id for body in players if name in body.collider.names), None):
                    return [_Subgoal(0.0, scene.named(target) or self._named(scene, "win"), who=who)]
            gap = self._gap(scene, first, scene.named(second), spec.count or 1)
            return [self._push_goal(scene, first, gap)]
        if spec.var:
            gap = self.step * self._shortfall(spec, scene)
            return [_Subgoal(gap, self._named(scene, spec.var), is_pickup=True)]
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
        return fsum(self.step + subgoal.gap + self._path_length(scene, subgoal) for subgoal in subgoals)

    def _touched_for(self, word: str) -> list[str]:
        """Returns the names of what must be touched for the handlers to run that mention this word."""
        handlers = [one for one in self._players.handlers if one.trigger == "on_touch"]
        names = {name for one in handlers if one.mentions(word) for name in one.names}
        return sorted(names - {"solid", *self._players.names})

    def _named(self, scene: Scene, word: str) -> list[Collider]:
        """Returns the level's colliders that may change a variable, or bring a win by code."""
        return [one for name in self._sources[word] for one in scene.named(name) if self.is_original(one)]

    def _shortfall(self, condition: Condition, scene: Scene) -> float:
        """Returns how far a variable is from meeting a condition, as a share of how far it began."""
        name = condition.var or ""
        return _miss(condition, scene.variable(name)) / (_miss(condition, self.variables[name]) or 1.0)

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

    def _gap(self, scene: Scene, name: str, targets: list[Collider], count: int = 1) -> float:
        """Returns the mean distance to the targets of the nearest so many bodies with this name."""
        pieces = [piece for collider in targets for piece in collider.placed()]
        gaps = sorted(
            max(0.0, min((point_gap(centre, piece) for piece in pieces), default=self.step))
            for centre in _centres(scene, name)
        )[:count]
        return (fsum(gaps) + self.step * (count - len(gaps))) / count

    def _path_length(self, scene: Scene, subgoal: _Subgoal) -> float:
        player, targets = scene.bodies.get(subgoal.who), subgoal.targets
        if not (player and self.grid and targets):
            return 0.0
        at = player.pose.position
        ways = [max(0.0, point_gap(at, p)) for one in targets if one.body.moves for p in one.placed()]
        if (field := self._field_to(targets)) is not None:
            ways.append(self._path_with_crates(scene, self.grid, field, at))
        return min(ways, default=0.0)

    def _field_to(self, targets: list[Collider]) -> DistanceField | None:
        fixed = [collider for collider in targets if not collider.body.moves]
        key = tuple(collider.number for collider in fixed)
        if fixed and self.grid and key not in self._fields:
            if len(self._fields) == _MAX_FIELDS:
                self._fields.clear()
            self._fields[key] = self.grid.field(p.box for collider in fixed for p in collider.placed())
        return self._fields.get(key)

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


def _miss(condition: Condition, value: Value | None) -> float:
    """Returns how far a number is from meeting a condition. Any other value is 0 or 1 away."""
    if accepts(condition, value) or not isinstance(value, int | float) or isinstance(value, bool):
        return float(not accepts(condition, value))
    low, high, wanted = condition.at_least, condition.at_most, condition.equals
    misses = [0.0 if low is None else low - value, 0.0 if high is None else value - high]
    return max(*misses, abs(value - wanted) if isinstance(wanted, int | float) else 0.0)


def _centres(scene: Scene, name: str) -> Iterator[Point]:
    return (body.world_centre() for body in scene.moving_named(name))
