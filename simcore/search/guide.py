"""How far a world is from being won: the measure that every search descends."""

from collections.abc import Hashable, Iterator
from functools import partial
from math import fsum
from typing import NamedTuple

from simcore.engine.conditions import Check
from simcore.engine.stage import Stage
from simcore.engine.things import Part
from simcore.engine.world import World
from simcore.geometry.convex import middle, point_gap
from simcore.geometry.maths import DEGREES, Point, distance, norm, wrap
from simcore.model.level import Level, conditions_in
from simcore.search.field import Field, Grid

_PX_A_DEGREE = 3.0
_HERDING = 0.25  # How much it counts that the hero is near a body which has to be moved.
_MOST_FIELDS = 64


class _Aim(NamedTuple):
    gap: float  # What a body other than the hero has yet to cover.
    targets: list[Part]  # What the hero should make for.
    weight: float = 1.0
    fetch: bool = False  # Pickups come before the rest of a win.


class Guide:
    """Serves every world of one level. The goal is a win, or else the pickup with this part number.

    What is yet to be done is a list of aims: the conditions of the rules that have not fired, then those of
    the win. Each open aim costs `step`. The hero makes for the first of its own; other bodies, for all.
    """

    def __init__(self, level: Level, stage: Stage, pickup: int | None) -> None:
        self._pickup = pickup
        self._grid = Grid(level, stage) if stage.hero else None
        self._fields: dict[tuple[int, ...], Field] = {}
        self._counts_pickups = any(condition.collected is not None for _, condition in conditions_in(level))
        x0, y0, x1, y1 = stage.extent
        self.step = 2.0 * norm(x1 - x0, y1 - y0) + 1000.0

    def reached(self, world: World) -> bool:
        return world.outcome == "won" if self._pickup is None else world.stage.parts[self._pickup].gone

    def progress(self, world: World) -> Hashable:
        """What has been done for good. Pickups that no condition counts make no difference."""
        referee = world.referee
        parts = (part for part in world.stage.removed if self._counts_pickups or part.role != "pickup")
        checks = referee.win, *(check for check, _ in referee.rules)
        memory = tuple(inner.met for check in checks for inner in check.family() if inner.spec.once)
        return frozenset(part.number for part in parts), len(referee.rules), memory

    def remaining(self, world: World) -> float:
        """In px, more or less; 0 once the goal is reached."""
        if self.reached(world):
            return 0.0
        stage, referee = world.stage, world.referee
        aims = [aim for check, _ in referee.rules for aim in self._aims(check, stage)]
        if self._pickup is None:
            aims += sorted(self._aims(referee.win, stage), key=lambda aim: not aim.fetch)
        else:
            aims.append(self._fetching([stage.parts[self._pickup]], stage))
        if not aims:
            return 1.0 + min(referee.facts.due - world.tick, self.step)
        errand = next((aim for aim in aims if aim.targets), None)
        way = errand.weight * self._way(stage, errand.targets) if errand else 0.0
        return self.step * (len(aims) + len(referee.rules)) + way + fsum(aim.gap for aim in aims)

    def _aims(self, check: Check, stage: Stage) -> list[_Aim]:
        spec = check.spec
        if check.met or spec.not_ or spec.event:
            return []
        if pair := spec.touch or spec.inside:
            first, second = pair if spec.inside or stage.moving_named(pair[0]) else pair[::-1]
            if "hero" in pair:
                return [_Aim(0.0, stage.named(pair[pair[0] == "hero"]))]
            return [self._herding(stage, first, self._gap(stage, first, stage.named(second)))]
        if spec.tilted:
            tilts = [abs(wrap(b.state()[2] - b.start_angle)) for b in stage.moving_named(spec.tilted)]
            short = (spec.beyond or 0.0) - max(tilts, default=0.0) * DEGREES
            return [self._herding(stage, spec.tilted, _PX_A_DEGREE * short)]
        if spec.out:
            x0, y0, x1, y1 = stage.bounds
            gaps = (min(x - x0, y - y0, x1 - x, y1 - y) for x, y in _centres(stage, spec.out))
            return [self._herding(stage, spec.out, min(gaps, default=0.0))]
        if spec.collected is not None:
            return self._collecting(spec.collected, stage)
        choices = [self._aims(child, stage) for child in check.children]
        if spec.any:
            return min(choices, key=partial(self._cost, stage))
        return [aim for aims in choices for aim in aims]

    def _cost(self, stage: Stage, aims: list[_Aim]) -> float:
        return fsum(self.step + aim.gap + self._way(stage, aim.targets) for aim in aims)

    def _collecting(self, what: int | str, stage: Stage) -> list[_Aim]:
        left = stage.named("pickup" if isinstance(what, int) or what == "all" else what)
        if isinstance(what, int):
            count = what - sum(part.role == "pickup" for part in stage.removed)
        else:
            count = len(left) if what == "all" else 1
        if what == "all" and stage.hero and left:  # The one nearest the start, so as to leave none behind.
            start = stage.hero.start.x, stage.hero.start.y
            left = [min(left, key=lambda part: distance(start, middle(part.placed()[0])))]
        return [self._fetching(left, stage), *[_Aim(0.0, [])] * (count - 1)] if count > 0 else []

    def _fetching(self, pickups: list[Part], stage: Stage) -> _Aim:
        if stage.hero:
            return _Aim(0.0, pickups, fetch=True)
        names = [body.id for body in stage.moving if body.dynamic and not body.id.startswith("stroke-")]
        return _Aim(min((self._gap(stage, name, pickups) for name in names), default=self.step), [])

    def _herding(self, stage: Stage, name: str, gap: float) -> _Aim:
        return _Aim(gap, stage.named(name) if stage.hero else [], _HERDING)

    def _gap(self, stage: Stage, name: str, targets: list[Part]) -> float:
        pieces = [piece for part in targets for piece in part.placed()]
        gaps = (point_gap(centre, piece) for centre in _centres(stage, name) for piece in pieces)
        return max(0.0, min(gaps, default=self.step))

    def _way(self, stage: Stage, targets: list[Part]) -> float:
        if not (stage.hero and self._grid and targets):
            return 0.0
        at = stage.hero.pose[:2]
        ways = [max(0.0, point_gap(at, p)) for part in targets if part.body.moves for p in part.placed()]
        if fixed := [part for part in targets if not part.body.moves]:
            key = tuple(part.number for part in fixed)
            if key not in self._fields:
                if len(self._fields) == _MOST_FIELDS:
                    self._fields.clear()
                self._fields[key] = self._grid.field(p.box for part in fixed for p in part.placed())
            ways.append(self._grid.way(self._fields[key], at))
        return min(ways)


def _centres(stage: Stage, name: str) -> Iterator[Point]:
    return (body.world_centre() for body in stage.moving_named(name))
