"""Search for strokes: seeded lines, arcs and curves, refined toward the goal and then toward less ink."""

from functools import partial
from itertools import count
from math import fsum, inf

from simcore.batch.dice import Dice
from simcore.batch.strokes import canvas
from simcore.engine.cache import BuildCache
from simcore.engine.scene import Scene
from simcore.geometry.bezier import flatten
from simcore.geometry.maths import Box, Point, lerp, norm, sincos_degrees
from simcore.geometry.strokes import line_length
from simcore.model.inputs import Curve, Stroke
from simcore.model.level import Level
from simcore.model.scenario import Scenario
from simcore.search.attempts import Attempt, Lead, attempt
from simcore.search.lab import Lab
from simcore.search.scripts import Script, changed

Sketch = tuple[tuple[Point, ...], ...]  # The control points of each stroke.

_ROUND = 48
_KEPT = 12  # The best sketches, which the next round varies.
_PATIENCE = 8  # Rounds without gain, after which the search starts afresh.
_THRIFT_PATIENCE = 3  # The same, after which it stops saving ink.
_GAIN = 1.0  # px. Less is no gain.
_MOST_STROKES = 3


def drawing_area(level: Level) -> Box:
    """Where the level sets no limit, that is its extent and room above it to drop things from."""
    x0, y0, x1, y1 = canvas(level)
    return x0, y0, x1, y1 + (0.0 if level.pen.area or level.bounds else max(x1 - x0, y1 - y0) / 2.0)


class Sketcher:
    """Makes and varies sketches within a level's pen area."""

    def __init__(self, level: Level, scene: Scene) -> None:
        self._area = x0, y0, x1, y1 = drawing_area(level)
        self._size = norm(x1 - x0, y1 - y0)
        self._longest = min(0.8 * self._size, level.pen.ink or inf)
        self._most = min(level.pen.strokes or _MOST_STROKES, _MOST_STROKES)
        self._digits = 0 if self._size > 100.0 else 3
        self._bodies = [body.world_centre() for body in scene.moving] or [((x0 + x1) / 2.0, (y0 + y1) / 2.0)]

    def _placed(self, point: Point) -> Point:
        x0, y0, x1, y1 = self._area
        inset = 0.0 if self._digits else 0.5  # So that rounding stays inside.
        x, y = min(max(point[0], x0 + inset), x1 - inset), min(max(point[1], y0 + inset), y1 - inset)
        return self._rounded((x, y))

    def _rounded(self, point: Point) -> Point:
        return round(point[0], self._digits) + 0.0, round(point[1], self._digits) + 0.0

    def fresh(self, dice: Dice) -> tuple[Point, ...]:
        """Half are near a body that moves, and most are nearer level than upright."""
        x0, y0, x1, y1 = self._area
        x, y = x0 + dice.share() * (x1 - x0), y0 + dice.share() * (y1 - y0)
        if dice.share() < 0.5:
            x, y = self._shaken(dice.pick(self._bodies), dice, self._size / 3.0)
        half = (0.05 + 0.45 * dice.share()) * self._longest
        sin, cos = sincos_degrees(dice.spread(dice.pick([30.0, 120.0])) + dice.pick([0.0, 180.0]))
        start, end = (x - half * cos, y - half * sin), (x + half * cos, y + half * sin)
        inner = []
        for share in dice.pick([(), (0.5,), (1.0 / 3.0, 2.0 / 3.0)]):
            (mx, my), bulge = lerp(start, end, share), dice.spread(3.0 * half)
            inner.append((mx - bulge * sin, my + bulge * cos))
        return self._stroke([start, *inner, end])

    def varied(self, sketch: Sketch, dice: Dice) -> Sketch:
        number, kind = dice.below(len(sketch)), dice.share()
        points, reach = list(sketch[number]), self._size * dice.pick([0.01, 0.03, 0.1, 0.25])
        if kind < 0.05 and len(sketch) < self._most:
            return (*sketch, self.fresh(dice))
        if kind < 0.15 and len(points) < 4:
            points.insert(1, self._shaken(lerp(points[0], points[1], 0.5), dice, reach))
        elif kind < 0.35:
            dx, dy = dice.spread(reach), dice.spread(reach)
            points = [(x + dx, y + dy) for x, y in points]
        elif kind < 0.55:
            points = [self._shaken(point, dice, reach) for point in points]
        else:
            one = dice.below(len(points))
            points[one] = self._shaken(points[one], dice, reach)
        return (*sketch[:number], self._stroke(points), *sketch[number + 1 :])

    def shortened(self, sketch: Sketch, dice: Dice) -> Sketch:
        number = dice.below(len(sketch))
        points = list(sketch[number])
        if len(sketch) > 1 and dice.share() < 0.2:
            return sketch[:number] + sketch[number + 1 :]
        if len(points) > 2 and dice.share() < 0.2:
            del points[dice.below(len(points))]
        else:
            anchor, share = lerp(points[0], points[-1], dice.pick([0.0, 0.5, 1.0])), abs(dice.spread(0.5))
            points = [lerp(point, anchor, share) for point in points]
        sketch = (*sketch[:number], self._stroke(points), *sketch[number + 1 :])
        return self.varied(sketch, dice) if dice.share() < 0.5 else sketch

    def _shaken(self, point: Point, dice: Dice, reach: float) -> Point:
        return point[0] + dice.spread(reach), point[1] + dice.spread(reach)

    def _stroke(self, points: list[Point]) -> tuple[Point, ...]:
        """Only the ends need lie in the area."""
        return self._placed(points[0]), *map(self._rounded, points[1:-1]), self._placed(points[-1])


def inputs_of(sketch: Sketch) -> Script:
    return [(Stroke if len(points) == 2 else Curve)(list(points), tick=0) for points in sketch]


def try_sketch(scenario: Scenario, sketch: Sketch, memo: BuildCache, pickup: int | None) -> Attempt:
    return attempt(scenario, inputs_of(sketch) + scenario.script, memo, pickup)


def sketch(scenario: Scenario, lab: Lab, pickup: int | None, seed: int) -> Lead:
    """The scenario's own script is played in every run, and is not part of the result."""
    scenario = changed(scenario, stop_at_rest=True)
    sketcher, work = (
        Sketcher(scenario.level, Scene(scenario.level, lab.memo)),
        partial(try_sketch, pickup=pickup),
    )
    kept: list[tuple[float, Sketch]] = []
    best: tuple[float, Sketch] = inf, ()
    found, stale = frozenset[int](), 0
    for number in count():
        if not lab.open:
            break
        dice, before = Dice(seed, "sketch", number), kept[0][0] if kept else inf
        sketches = [
            sketcher.varied(dice.favour(kept)[1], dice) if kept and turn % 3 else (sketcher.fresh(dice),)
            for turn in range(_ROUND)
        ]
        for one, result in lab.each(work, scenario, [()] * (not number) + sketches):
            found |= result.collected
            if not result.remaining:
                thrifty = (
                    _less_ink(scenario, lab, sketcher, (result.ink, one), seed) if pickup is None else one
                )
                return Lead(inputs_of(thrifty), 0.0, found)
            if result.ink and all(result.remaining != score for score, _ in kept):
                kept.append((result.remaining, one))
        kept = sorted(kept)[:_KEPT]
        best = min([best, *kept[:1]])
        stale = 0 if kept and kept[0][0] < before - _GAIN else stale + 1
        if stale == _PATIENCE:
            kept, stale = [], 0
    return Lead(inputs_of(best[1]), best[0], found)


def _less_ink(
    scenario: Scenario, lab: Lab, sketcher: Sketcher, best: tuple[float, Sketch], seed: int
) -> Sketch:
    stale = 0
    for number in count():
        if stale == _THRIFT_PATIENCE or not best[1] or not lab.open:
            break
        dice, (before, start) = Dice(seed, "ink", number), best
        longest = _length(start)
        tries = [sketcher.shortened(start, dice) for _ in range(_ROUND)]
        lengths = {one: _length(one) for one in tries}
        shorter = sorted((one for one in tries if lengths[one] < longest), key=lengths.__getitem__)
        for one, result in lab.each(partial(try_sketch, pickup=None), scenario, shorter):
            if not result.remaining and result.ink <= before:
                best = result.ink, one
                break
        stale = 0 if best[0] < 0.99 * before else stale + 1
    return best[1]


def _length(sketch: Sketch) -> float:
    return fsum(line_length(flatten(points, 0.5)) for points in sketch)
