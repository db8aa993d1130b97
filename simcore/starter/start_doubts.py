"""Finds what is wrong with where an imported hero starts: it is buried, falls, or is walled in."""

from contextlib import suppress

from simcore.engine.outlines import merged_outlines
from simcore.errors import SimcoreError
from simcore.formats.importers.builder import LevelBuilder
from simcore.geometry.boxes import box_around
from simcore.geometry.convex import edges
from simcore.geometry.maths import Box, Point, distance
from simcore.geometry.polygons import signed_area
from simcore.model.character import Hero
from simcore.model.level import Level
from simcore.runner.simulation import Simulation
from simcore.starter.features import Feature, centre_of, offer, with_role

_SETTLE_SECONDS = 5  # For which the hero is left alone, to see where it lands.
_MIN_ROOM = 12.0  # In the hero's own areas. With less it is walled in.
_MAY_BE_GROUND = ("", "decor", "foreground", "art", "empty", "route")  # Not an enemy or a door.


def start_doubts(builder: LevelBuilder, features: list[Feature], level: Level, start: Point) -> list[str]:
    doubts = [_start_inside_solid(builder, features, level)]
    with suppress(SimcoreError):  # A level that cannot be run can still be imported.
        doubts += _falls(features, level), _walled_in(features, level, start)
    return [doubt for doubt in doubts if doubt]


def _holds(box: Box, point: Point) -> bool:
    return box[0] < point[0] < box[2] and box[1] < point[1] < box[3]


def _encloses(loop: list[Point], point: Point) -> bool:
    x, y = point
    crossings = (
        x0 + (x1 - x0) * (y - y0) / (y1 - y0) for (x0, y0), (x1, y1) in edges(loop) if (y0 > y) != (y1 > y)
    )
    return sum(at > x for at in crossings) % 2 == 1


def _start_inside_solid(builder: LevelBuilder, features: list[Feature], level: Level) -> str | None:
    marker, start = next(iter(builder.markers), None), level.hero_start()
    if not marker or not start or not level.hero:
        return None
    mark = centre_of(marker.box)
    covering = [f for f in with_role(features, "solid") if any(_encloses(loop, mark) for loop in f.loops)]
    if covering and distance(mark, start) > 2.0 * max(level.hero.size[1], marker.box[3] - marker.box[1]):
        text = f"the start lies deep in {covering[0].name}, so the hero was moved far from it"
        is_all = covering == with_role(features, "solid")
        return text if is_all else f"{text}. If that is not solid: {offer(covering, 'empty')}"
    if marker.decision.meaning == "spawner":
        others = [f for f in features if len(f.objects) == 1 and f.decision.meaning in ("", "spawn")]
        others = sorted(with_role(others, "empty"), key=lambda other: other.boxes[0][0])
        mend = f"If it starts elsewhere: {offer(others, 'spawn')}" if others else ""
        return f"the hero starts at {marker.what}, which may spawn something else. {mend}".strip()
    return None


def _falls(features: list[Feature], level: Level) -> str | None:
    simulation = Simulation(level)
    first = last = simulation.frame.bodies["hero"]
    for _ in range(_SETTLE_SECONDS * level.tick_rate):
        if simulation.outcome != "undecided" or (last.grounded and simulation.tick):
            break
        last = simulation.step().bodies.get("hero", last)
    if simulation.outcome == "won":
        goals = with_role(features, "goal")
        goals.sort(key=lambda goal: min(distance(centre_of(box), (last.x, last.y)) for box in goal.boxes))
        return f"the hero wins without moving. If that is no goal: {offer(goals, 'empty')}" if goals else None
    if simulation.outcome == "undecided" and last.grounded:
        return None
    place = first.x, first.y
    if deadly := [f for f in with_role(features, "hazard") if any(_holds(box, place) for box in f.boxes)]:
        return f"the hero starts in {deadly[0].name}. If that is no hazard: {offer(deadly, 'empty')}"
    tops = [
        (max(below), number)
        for number, feature in enumerate(features)
        if feature.decision.role == "empty"
        and feature.decision.meaning in _MAY_BE_GROUND
        and not (feature.decision.given or feature.is_key_shared)
        and not any(_holds(b, place) for b in feature.boxes)
        if (below := [y1 for x0, _, x1, y1 in feature.boxes if x0 <= first.x <= x1 and y1 <= first.y])
    ]
    if under := [features[number] for _, number in sorted(tops, key=lambda top: -top[0])]:
        return f"the hero falls from its start. If {under[0].name} under it is solid: {offer(under, 'solid')}"
    return (
        "the hero falls from its start, and no ground lies under it. "
        "In a scenario, give `hero.position`, or a floor in `bodies`. The hero cannot play a top-down game"
    )


def _walled_in(features: list[Feature], level: Level, start: Point) -> str | None:
    holes = (hole for role, (_, holes) in merged_outlines(level) if role == "solid" for hole in holes)
    room = min(
        (hole for hole in holes if _encloses(hole, start)), key=lambda h: abs(signed_area(h)), default=None
    )
    if room is None:
        return None
    (width, height), (left, bottom, right, top) = (level.hero or Hero()).size, box_around(room)
    goals = [box for feature in with_role(features, "goal") for box in feature.boxes]
    corners = (
        (x, y) for x0, y0, x1, y1 in goals for x in (x0, (x0 + x1) / 2, x1) for y in (y0, (y0 + y1) / 2, y1)
    )
    if abs(signed_area(room)) < _MIN_ROOM * width * height:
        fault = "the hero is walled in"
    elif goals and not any(_encloses(room, point) for point in corners):
        fault = "the hero is walled off from the goal"
    else:
        return None
    walls = [
        feature
        for feature in with_role(features, "solid")
        if any(x0 <= right and left <= x1 and y0 <= top and bottom <= y1 for x0, y0, x1, y1 in feature.boxes)
    ]
    walls.sort(key=lambda feature: (feature.decision.meaning != "door", feature.count))
    return (
        f"{fault}. If {walls[0].name} does not block it: {offer(walls[:-1], 'empty')}" if walls[1:] else fault
    )
