"""Makes random strokes and placements, and random changes to scripts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import fsum, inf
from typing import NamedTuple

from simcore.batch.placements import MAX_PLACED, place_area
from simcore.batch.strokes import pen_area
from simcore.engine.cache import BuildCache
from simcore.engine.scene import Scene
from simcore.errors import SimulationError
from simcore.geometry.bezier import flatten
from simcore.geometry.boxes import box_around
from simcore.geometry.maths import Box, Point, distance, lerp, norm, sincos_degrees
from simcore.geometry.strokes import line_length
from simcore.model.inputs import Curve, Input, Pen, Place, Stroke
from simcore.model.level import Level
from simcore.model.scenario import Scenario, with_changes
from simcore.rng import SeededRandom
from simcore.search.attempts import InkSink
from simcore.search.edits import apply_edit, points_of, unit_edits
from simcore.search.scripts import InputKind, Script, is_of
from simcore.subjects.level.playback import Playback

_MAX_STROKES = 3
_LATE_SHARE = 0.25  # Of new strokes and placements, in a level that moves by itself.
_SURVEY_TICKS, _SURVEYED_BODIES = 8, 8
_BRIDGE_SHARE = 0.6
_RADII = 0.01, 0.03, 0.1, 0.25  # How far a mutation may move a point, as shares of the area's diagonal.
_MIN_INK_SAVED = 0.01  # As a share.
_TICK_SHIFTS = 1, 2, 3, 4, 6, 8, 12, 16


def drawing_area(level: Level) -> Box:
    """Returns where strokes may go: the pen's area, or the level's extent with room above it."""
    x0, y0, x1, y1 = pen_area(level)
    return x0, y0, x1, y1 + (0.0 if level.pen.area or level.bounds else max(x1 - x0, y1 - y0) / 2.0)


def stroke_length(item: Input) -> float:
    """Returns the length of a stroke or curve as given, and 0 for any other input."""
    if isinstance(item, Curve):
        return line_length(flatten(item.curve, 0.5))
    return line_length(item.stroke) if isinstance(item, Stroke) else 0.0


def _ink_of(script: Script) -> float:
    return fsum(map(stroke_length, script))


class _Area:
    """Draws random points in a box, rounded so that scripts stay short."""

    def __init__(self, box: Box, paths: list[Point]) -> None:
        self._box = x0, y0, x1, y1 = box
        self.size = norm(x1 - x0, y1 - y0)
        self._digits = 0 if self.size > 50.0 else 3
        self._paths = [(x, y) for x, y in paths if x0 <= x <= x1 and y0 <= y <= y1] or paths

    def random_point(self, rng: SeededRandom, spread: float) -> Point:
        """Returns a point anywhere, or as often one near a body's path. `spread` is a share of the size."""
        if self._paths and rng.random() < 0.5:
            return _near(rng.choice(self._paths), spread * self.size, rng)
        x0, y0, x1, y1 = self._box
        return rng.uniform(x0, x1), rng.uniform(y0, y1)

    def clamped(self, point: Point) -> Point:
        x0, y0, x1, y1 = self._box
        inset = 0.0 if self._digits else 0.5  # So that rounding stays inside.
        x, y = min(max(point[0], x0 + inset), x1 - inset), min(max(point[1], y0 + inset), y1 - inset)
        return self.rounded((x, y))

    def rounded(self, point: Point) -> Point:
        return round(point[0], self._digits) + 0.0, round(point[1], self._digits) + 0.0


class _Strokes:
    """Makes and mutates lines, arcs and curves within a level's pen area."""

    def __init__(self, level: Level, scene: Scene, paths: list[Point]) -> None:
        self._area = _Area(drawing_area(level), paths)
        self._longest = min(0.8 * self._area.size, level.pen.ink or inf, level.pen.stroke_ink or inf)
        self._longest = max(self._longest, level.pen.min_length or 0.0)
        self._ledges = _ledges(scene, level.pen.width) if level.hero_start() else []
        self.limit = min(level.pen.strokes or _MAX_STROKES, _MAX_STROKES)

    def random(self, rng: SeededRandom) -> Input:
        """Returns a new stroke. Most are nearer level than upright, and for a hero many join two ledges."""
        if self._ledges and rng.random() < _BRIDGE_SHARE:
            x, y = rng.choice(self._ledges)
            ends = [end for end in self._ledges if 0.0 < distance((x, y), end) <= self._longest]
            if ends:
                end = rng.choice(ends)
                way = distance((x, y), end)
                overhang = rng.random() * min(self._longest - way, way) / (2.0 * way)
                return self._stroke([lerp((x, y), end, -overhang), lerp((x, y), end, 1.0 + overhang)], 0)
        (x, y), half = self._area.random_point(rng, 0.3), rng.uniform(0.05, 0.5) * self._longest
        sin, cos = sincos_degrees(rng.triangular(rng.choice([30.0, 120.0])) + rng.choice([0.0, 180.0]))
        start, end = (x - half * cos, y - half * sin), (x + half * cos, y + half * sin)
        inner = []
        for share in rng.choice([(), (0.5,), (1.0 / 3.0, 2.0 / 3.0)]):
            (mx, my), bulge = lerp(start, end, share), rng.triangular(3.0 * half)
            inner.append((mx - bulge * sin, my + bulge * cos))
        return self._stroke([start, *inner, end], 0)

    def mutated(self, item: Input, rng: SeededRandom) -> Input:
        points, radius, kind = list(points_of(item)), self._area.size * rng.choice(_RADII), rng.random()
        if kind < 0.1 and len(points) < 4:
            points.insert(1, _near(lerp(points[0], points[1], 0.5), radius, rng))
        elif kind < 0.35:
            dx, dy = _near((0.0, 0.0), radius, rng)
            points = [(x + dx, y + dy) for x, y in points]
        elif kind < 0.55:
            points = [_near(point, radius, rng) for point in points]
        else:
            one = rng.randrange(len(points))
            points[one] = _near(points[one], radius, rng)
        return self._stroke(points, item.tick)

    def shortened(self, item: Input, rng: SeededRandom) -> Input:
        points = list(points_of(item))
        points = points if len(points) <= 4 else [points[(len(points) - 1) * n // 3] for n in range(4)]
        if len(points) > 2 and rng.random() < 0.2:
            del points[rng.randrange(len(points))]
        else:
            anchor, share = lerp(points[0], points[-1], rng.choice([0.0, 0.5, 1.0])), abs(rng.triangular(0.5))
            points = [lerp(point, anchor, share) for point in points]
        return self._stroke(points, item.tick)

    def _stroke(self, points: list[Point], tick: int | None) -> Input:
        """Rounds the points, and clamps the two ends to the area."""
        area = self._area
        points = [area.clamped(points[0]), *map(area.rounded, points[1:-1]), area.clamped(points[-1])]
        return (Stroke if len(points) == 2 else Curve)(points, tick=tick)


class _Placements:
    """Makes and mutates placements within a level's area for them."""

    def __init__(self, level: Level, paths: list[Point]) -> None:
        self._area = _Area(place_area(level), paths)
        assert level.place
        self._prefabs, self.limit = level.place.prefabs, min(level.place.count or MAX_PLACED, MAX_PLACED)

    def random(self, rng: SeededRandom) -> Input:
        """Returns a new placement. Half are turned by less than 60°."""
        at = self._area.random_point(rng, 0.1)
        angle = 5 * rng.choice([rng.randint(-12, 12), rng.randint(-35, 36)])
        return Place(rng.choice(self._prefabs), self._area.clamped(at), float(angle), tick=0)

    def mutated(self, item: Input, rng: SeededRandom) -> Input:
        assert isinstance(item, Place)
        radius, kind = rng.choice(_RADII), rng.random()
        if kind < 0.05:
            return replace(item, place=rng.choice(self._prefabs))
        at = self._area.clamped(_near(item.at, radius * self._area.size, rng)) if kind < 0.7 else item.at
        turn = round(rng.triangular(360.0 * radius)) if kind > 0.35 else 0
        return replace(item, at=at, angle=((item.angle or 0.0) + turn + 180.0) % 360.0 - 180.0)


class Survey(NamedTuple):
    """What a level does when it is left to itself."""

    last_tick: int  # By which it has ended or come to rest. Nothing is drawn or placed later.
    paths: list[Point]  # Places that its bodies pass through.


def survey(scenario: Scenario, cache: BuildCache) -> Survey:
    playback = Playback(with_changes(scenario, stop_at_rest=True), InkSink(), cache)
    world, paths = playback.world, dict[Point, None]()
    with suppress(SimulationError):
        while not playback.over:
            centres = (body.world_centre() for body in world.scene.moving[:_SURVEYED_BODIES])
            paths |= {(round(x, 1), round(y, 1)): None for x, y in centres}
            playback.advance(_SURVEY_TICKS)
    rested = world.outcome == "undecided" and world.tick < scenario.ticks  # That takes a second to see.
    return Survey(max(world.tick - (scenario.level.tick_rate if rested else 0) - 1, 0), list(paths))


class Mutator:
    """Changes a script's inputs of some kinds, and leaves the others as they are."""

    def __init__(self, level: Level, scene: Scene, kinds: Sequence[InputKind], survey: Survey) -> None:
        self._kinds, self._last_tick = kinds, survey.last_tick
        self._strokes = _Strokes(level, scene, survey.paths)
        self._makers: dict[InputKind, _Strokes | _Placements] = {
            kind: self._strokes if kind == "pen" else _Placements(level, survey.paths)
            for kind in kinds
            if kind != "keys"
        }

    def extended(self, script: Script, rng: SeededRandom) -> Script:
        """Adds a stroke or a placement, if the level allows one more."""
        kinds = [kind for kind, maker in self._makers.items() if len(_numbers(script, kind)) < maker.limit]
        if not kinds:
            return script
        item = self._makers[rng.choice(kinds)].random(rng)
        late, tick = rng.random() < _LATE_SHARE, rng.randint(0, self._last_tick)
        return [*script, replace(item, tick=tick if late else 0)]

    def mutated(self, script: Script, rng: SeededRandom) -> Script:
        choices = [(kind, number) for kind in self._kinds for number in _numbers(script, kind)]
        if not choices or (rng.random() < 0.05 and self._makers):
            return self.extended(script, rng)
        kind, number = rng.choice(choices)
        item = script[number]
        given = isinstance(item, Pen) or (isinstance(item, Stroke) and len(item.stroke) != 2)  # By the user.
        if kind == "keys" or given or (item.tick and rng.random() < 0.25):
            edits = [
                edit
                for edit in unit_edits(script)
                if number in edit.items and (given or edit.start or edit.end)
            ]
            return apply_edit(script, rng.choice(edits).times(rng.biased_choice(_TICK_SHIFTS)))
        return [*script[:number], self._makers[kind].mutated(item, rng), *script[number + 1 :]]

    def drop_objects(self, script: Script) -> Iterator[Script]:
        """Yields the script less each of its strokes and placements in turn."""
        for number, item in enumerate(script):
            if is_of(item, *self._makers) and not isinstance(item, Pen):
                yield script[:number] + script[number + 1 :]

    def shorten_strokes(self, seed: int, tries: int, script: Script) -> list[Script]:
        """Returns scripts with a stroke shortened, and perhaps moved; those with least ink first."""
        rng, found = SeededRandom(seed, "shorter", script), []
        numbers = [number for number, item in enumerate(script) if stroke_length(item)]
        for _ in range(tries if numbers and "pen" in self._kinds else 0):
            item = self._strokes.shortened(script[number := rng.choice(numbers)], rng)
            item = self._strokes.mutated(item, rng) if rng.random() < 0.5 else item
            found.append([*script[:number], item, *script[number + 1 :]])
        most = (1.0 - _MIN_INK_SAVED) * _ink_of(script)
        return sorted((one for one in found if _ink_of(one) < most), key=_ink_of)


def _ledges(scene: Scene, pen_width: float) -> list[Point]:
    """Returns the points just above each end of a solid's top, where nothing else is in the pen's way."""
    solids = [piece for one in scene.colliders if one.blocks and not one.body.moves for piece in one.placed()]
    ends = {(x, piece.box[3] + 0.75 * pen_width) for piece in solids for x in (piece.box[0], piece.box[2])}
    return sorted(
        end
        for end in ends
        if not any(one.blocks for one, _ in scene.static_near(box_around([end], pen_width / 2.0)))
    )


def _numbers(script: Script, kind: InputKind) -> list[int]:
    return [number for number, item in enumerate(script) if is_of(item, kind)]


def _near(point: Point, radius: float, rng: SeededRandom) -> Point:
    return point[0] + rng.triangular(radius), point[1] + rng.triangular(radius)
