"""Explains a failed search for a hero's keys: where it stopped, what is in the way, and what gets past."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from json import dumps
from math import ceil, inf
from textwrap import dedent, indent
from typing import Any, NamedTuple

from simcore.engine.raycast import raycast
from simcore.engine.scene import Scene
from simcore.engine.world import World
from simcore.errors import SimcoreError
from simcore.geometry.boxes import box_around
from simcore.geometry.convex import point_gap
from simcore.geometry.maths import Point, distance
from simcore.model.base import BLOCKING, each
from simcore.model.character import Hero
from simcore.model.scenario import Scenario, with_changes
from simcore.model.timeline import end_of
from simcore.search.attempts import InkSink, heuristic_of, players_of
from simcore.search.core.budget import Budget
from simcore.search.distance_field import DistanceField, Grid
from simcore.search.explore.explorer import MAX_TICK
from simcore.search.keys.best_first import KeySearch
from simcore.search.robustness import effort
from simcore.search.scripts import Script, without
from simcore.subjects.level.playback import Playback

_TAIL = 120  # Ticks for which a script is watched after its last input.
_SLACK = 4  # Ticks by which a tuned jump over a gap may be early, so that a short search finds it.
_MOST_PERCENT = 400  # Of a setting. No larger tuning is tried.
_COLUMNS, _ROWS = 30, 7  # Cells that are drawn on each side of the hero.
_SYMBOLS = {"goal": "G", "hazard": "^", "pickup": "o", "solid": "#", "one_way": "=", "ladder": "H"}


@dataclass(frozen=True)
class Stuck:
    position: Point  # Of the hero, at its closest to the goal.
    reason: str
    picture: str  # In a tile layer's characters. `@` is the hero, and `X` where it must get next.
    tuning: dict[str, Any]  # Keys of the scenario, with which a run got past. Empty if none was found.
    tuning_wins: bool

    def __str__(self) -> str:
        lines = [f"stuck at x = {self.position[0]:.0f}, y = {self.position[1]:.0f}: {self.reason}"]
        lines.append(indent(self.picture, "    "))
        if tuning := " and ".join(f"{key} = {dumps(value)}" for key, value in self.tuning.items()):
            lines.append(f"with {tuning}, a run {'wins' if self.tuning_wins else 'gets past'}")
        return "\n".join(lines)


class _Obstacle(NamedTuple):
    """What lies between the hero's last floor and the next place on its way."""

    beyond: Point
    rise: float
    gap: float
    headroom: float
    is_wall: bool
    is_sealed: bool  # The wall goes up to the ceiling.


def explain(budget: Budget, given: Scenario, attempt: Script, limit: int) -> Stuck:
    """Takes the closest attempt to win by tick `limit`. Its own searches are not charged to the budget."""
    scenario = with_changes(given, script=attempt, ticks=limit)
    heuristic, cache = heuristic_of(scenario, None, budget.cache), budget.cache
    ticks = max(budget.spent // 20, 1 if budget.timed_out else effort(scenario) // 5)  # For each search.

    def watch(setting: Scenario) -> Iterator[World]:
        playback = Playback(setting, InkSink(), cache)
        end = max(map(end_of, setting.script), default=0) + _TAIL
        with suppress(SimcoreError):
            while playback.world.scene.hero and playback.world.outcome != "lost":
                yield playback.world
                if playback.over or playback.world.tick >= end:
                    return
                playback.advance(1)

    least, closest = min((heuristic.remaining(world), world.tick) for world in watch(scenario))

    def gets_past(setting: Scenario) -> tuple[int, bool] | None:
        """Searches again. Returns when a run wins, or else stands nearer than before, and whether it wins."""
        setting, found = with_changes(setting, script=without(scenario.script, "keys")), None
        with suppress(SimcoreError), budget.uncharged(), budget.share(at_most=ticks):
            script = KeySearch(budget, setting, players_of(setting, cache), None).run().script
            for world in watch(with_changes(setting, script=script)):
                stands = world.scene.characters[0].grounded and not found
                if world.outcome == "won" or (stands and heuristic.remaining(world) < least - 1.0):
                    found = world.tick, world.outcome == "won"
        return found

    for world in watch(with_changes(scenario, ticks=closest)):
        hero = world.scene.characters[0]
        if hero.grounded or not world.tick:
            floor = hero.x, hero.y - hero.settings.size[1] / 2.0
    grid = heuristic.grid
    assert grid
    level, at, settings, field = scenario.level, (hero.x, hero.y), hero.settings, heuristic.field(world)
    obstacle = _obstacle(world.scene, grid, field, at, floor, settings.size) if field else None
    picture = _picture(world.scene, grid, at, obstacle and obstacle.beyond)

    if not obstacle or _clears(settings, level.tick_rate, obstacle):
        if past := gets_past(with_changes(scenario, ticks=max(limit, MAX_TICK))):
            if past[0] > limit:
                limits = {"ticks": given.ticks, "expect.by_tick": given.expect.by_tick}
                longer = {key: past[0] for key, old in limits.items() if old is not None and old < past[0]}
                return Stuck(at, f"the win must come by tick {limit:,}", picture, longer, past[1])
            return Stuck(at, "the search ended too soon; a longer one gets further", picture, {}, False)
    reason = _describe(scenario, settings, obstacle)
    for key, value in _tunings(settings, level.tick_rate, obstacle) if obstacle else ():
        tuned = (level.hero or Hero()).model_copy(update={key: value})
        if past := gets_past(with_changes(scenario, level=level.model_copy(update={"hero": tuned}))):
            return Stuck(at, reason, picture, {f"level.hero.{key}": value}, past[1])
    return Stuck(at, reason, picture, {}, False)


def _obstacle(
    scene: Scene, grid: Grid, field: DistanceField, at: Point, floor: Point, size: Point
) -> _Obstacle | None:
    """Measures the way from `floor` to the first safe floor that is nearer the target than `at` is."""
    width, height = size

    def ray(start: Point, end: Point, *roles: str) -> list[Point]:
        return [hit[1] for role in roles if (hit := raycast(scene, start, end, role))]

    def safe_floor(x: float, y: float, lowest: float) -> float | None:
        """Returns the height of the floor under a point, or of the top of the solid that it is in."""
        while "solid" in _roles_at(scene, (x, y), 0.01):
            y += grid.size / 4.0
        top = max((hit[1] for hit in ray((x, y), (x, lowest), *sorted(BLOCKING))), default=None)
        return None if top is None or scene.near((x, top + 0.1, x, top + height), "hazard") else top

    route, left = grid.route(field, at), grid.path_length(field, at)
    for x, y in route:
        top = safe_floor(x, y, scene.extent[1])
        if top is not None and distance(stance := (x, top + height / 2.0), at) > width / 2.0:
            if grid.path_length(field, stance) < left - 1.0:
                break
    else:
        if not route:
            return None
        top = y - grid.size / 2.0 - height  # From here its head would touch the target.
    step = grid.size / 32.0 if x > floor[0] else -grid.size / 32.0
    low, high = min(top, floor[1]) - height / 2.0, max(top, floor[1]) + height / 2.0
    steps = range(int((x - floor[0]) / step))
    gap = abs(step) * sum(safe_floor(floor[0] + (n + 0.5) * step, high, low) is None for n in steps)
    headroom = min((hit[1] - top for hit in ray((x, top + 0.1), (x, top + height), "solid")), default=inf)
    beyond, waist, is_sealed = (x, max(y, top + 0.1)), (floor[0], floor[1] + height / 2.0), False
    if walls := ray(waist, (x, waist[1]), "solid"):
        wall_top = safe_floor(walls[0][0] + step, waist[1], floor[1]) or top
        before = walls[0][0] - step
        top, is_sealed = max(top, wall_top), bool(ray((before, waist[1]), (before, wall_top), "solid"))
    return _Obstacle(beyond, top - floor[1], gap, headroom, bool(walls), is_sealed)


def _jump(hero: Hero, rate: int, rise: float) -> tuple[float, float]:
    """Returns a jump's height, and the widest gap that it crosses to a floor so much higher."""
    y, speed, highest, jumps, ticks = 0.0, hero.jump_speed, 0.0, 1 + (hero.air_jumps or 0), 0
    while (speed > 0.0 or y >= rise / jumps) and ticks < MAX_TICK:
        speed = max(speed - hero.gravity / rate, -hero.max_fall_speed)
        y, ticks = y + speed / rate, ticks + 1
        highest = max(highest, y)
    return jumps * highest, (jumps * ticks + hero.coyote_ticks) * hero.max_speed / rate + hero.size[0]


def _clears(hero: Hero, rate: int, obstacle: _Obstacle) -> bool:
    height, width = _jump(hero, rate, obstacle.rise)
    crosses = not obstacle.gap or width - _SLACK * hero.max_speed / rate >= obstacle.gap
    fits = obstacle.headroom >= hero.size[1] and not obstacle.is_sealed
    return height >= obstacle.rise and crosses and fits


def _tunings(hero: Hero, rate: int, obstacle: _Obstacle) -> list[tuple[str, Any]]:
    """Returns the settings that should clear an obstacle, the least change first."""
    if obstacle.headroom < hero.size[1]:
        return [("size", (hero.size[0], round(obstacle.headroom * 0.95, 2)))]
    found = []
    for key in ("jump_speed", "max_speed") if obstacle.gap else ("jump_speed",):
        values = {n: ceil(getattr(hero, key) * n / 100) for n in range(105, _MOST_PERCENT, 5)}
        enough = [
            (percent, key, value)
            for percent, value in values.items()
            if _clears(hero.model_copy(update={key: value}), rate, obstacle)
        ]
        found += enough[:6:5]  # The least, and one with a margin: the run-up may be short.
    return [(key, value) for _, key, value in sorted(found)]


def _describe(scenario: Scenario, hero: Hero, obstacle: _Obstacle | None) -> str:
    layers = each(scenario.level.tiles)
    wide, tall = layers[0].cell if layers else (1.0, 1.0)

    def compared(what: str, size: float, own: str, own_size: float, cell: float) -> str:
        unit = "px" if not layers else "tile" if round(size / cell, 2) == 1 else "tiles"
        return f"{what} of {round(size / cell, 2):g} {unit}, and {own} of {round(own_size / cell, 2):g}"

    if obstacle:
        height, width = _jump(hero, scenario.level.tick_rate, obstacle.rise)
        if obstacle.is_sealed:
            return "a wall that reaches the ceiling"
        if obstacle.headroom < hero.size[1]:
            return compared("an opening", obstacle.headroom, "a hero", hero.size[1], tall)
        if obstacle.rise > height:
            return compared(
                "a wall" if obstacle.is_wall else "a climb", obstacle.rise, "a jump", height, tall
            )
        if obstacle.gap:
            return compared("a gap", obstacle.gap, "a running jump", width, wide)
    return "no wall or gap explains it, so look at what moves, at the rules and at `win`"


def _roles_at(scene: Scene, point: Point, within: float) -> set[str]:
    near = scene.near(box_around([point], within))
    return {one.role for one, piece in near if one.role in one.names and point_gap(point, piece) < within}


def _picture(scene: Scene, grid: Grid, at: Point, beyond: Point | None) -> str:
    marks = ({grid.cell(*beyond): "X"} if beyond else {}) | {grid.cell(*at): "@"}

    def symbol(cell: tuple[int, int]) -> str:
        roles = _roles_at(scene, grid.centre(cell), 0.49 * grid.size)
        return marks.get(cell) or next((symbol for role, symbol in _SYMBOLS.items() if role in roles), " ")

    x, y = grid.cell(*at)
    columns, heights = range(x - _COLUMNS, x + _COLUMNS + 1), range(y + _ROWS, y - _ROWS - 1, -1)
    rows = ("".join(symbol((column, row)) for column in columns).rstrip() for row in heights)
    return dedent("\n".join(rows)).strip("\n")
