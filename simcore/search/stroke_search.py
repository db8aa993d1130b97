"""Searches for strokes: seeded lines, arcs and curves, refined toward the goal and then toward less ink."""

from functools import partial
from itertools import count
from math import fsum, inf

from simcore.batch.strokes import pen_area
from simcore.engine.cache import BuildCache
from simcore.engine.scene import Scene
from simcore.geometry.bezier import flatten
from simcore.geometry.maths import Box, Point, lerp, norm, sincos_degrees
from simcore.geometry.strokes import line_length
from simcore.model.inputs import Curve, Stroke
from simcore.model.level import Level
from simcore.model.scenario import Scenario
from simcore.rng import SeededRandom
from simcore.search.attempts import Attempt, Candidate, attempt
from simcore.search.budget import SearchBudget
from simcore.search.scripts import Script, with_changes

Strokes = tuple[tuple[Point, ...], ...]  # The control points of each stroke.

_ROUND_SIZE = 48
_BEST_KEPT = 12  # The best candidates, which the next round varies.
_RESTART_AFTER = 8  # Rounds without gain, after which the search starts afresh.
_STOP_REFINING_AFTER = 3  # The same, after which it stops saving ink.
_MIN_GAIN = 1.0  # px. Less is no gain.
_MAX_STROKES = 3


def drawing_area(level: Level) -> Box:
    """Returns where strokes may go: the pen's area, or the level's extent with room above it."""
    x0, y0, x1, y1 = pen_area(level)
    return x0, y0, x1, y1 + (0.0 if level.pen.area or level.bounds else max(x1 - x0, y1 - y0) / 2.0)


class StrokeGenerator:
    """Makes and mutates strokes within a level's pen area."""

    def __init__(self, level: Level, scene: Scene) -> None:
        self._area = x0, y0, x1, y1 = drawing_area(level)
        self._size = norm(x1 - x0, y1 - y0)
        self._longest = min(0.8 * self._size, level.pen.ink or inf)
        self._most = min(level.pen.strokes or _MAX_STROKES, _MAX_STROKES)
        self._digits = 0 if self._size > 100.0 else 3
        self._bodies = [body.world_centre() for body in scene.moving] or [((x0 + x1) / 2.0, (y0 + y1) / 2.0)]

    def _clamped(self, point: Point) -> Point:
        x0, y0, x1, y1 = self._area
        inset = 0.0 if self._digits else 0.5  # So that rounding stays inside.
        x, y = min(max(point[0], x0 + inset), x1 - inset), min(max(point[1], y0 + inset), y1 - inset)
        return self._rounded((x, y))

    def _rounded(self, point: Point) -> Point:
        return round(point[0], self._digits) + 0.0, round(point[1], self._digits) + 0.0

    def random_stroke(self, rng: SeededRandom) -> tuple[Point, ...]:
        """Returns a new stroke. Half are near a moving body, and most are nearer level than upright."""
        x0, y0, x1, y1 = self._area
        x, y = x0 + rng.random() * (x1 - x0), y0 + rng.random() * (y1 - y0)
        if rng.random() < 0.5:
            x, y = self._jittered(rng.choice(self._bodies), rng, self._size / 3.0)
        half = (0.05 + 0.45 * rng.random()) * self._longest
        sin, cos = sincos_degrees(rng.triangular(rng.choice([30.0, 120.0])) + rng.choice([0.0, 180.0]))
        start, end = (x - half * cos, y - half * sin), (x + half * cos, y + half * sin)
        inner = []
        for share in rng.choice([(), (0.5,), (1.0 / 3.0, 2.0 / 3.0)]):
            (mx, my), bulge = lerp(start, end, share), rng.triangular(3.0 * half)
            inner.append((mx - bulge * sin, my + bulge * cos))
        return self._stroke([start, *inner, end])

    def mutated(self, strokes: Strokes, rng: SeededRandom) -> Strokes:
        number, kind = rng.randrange(len(strokes)), rng.random()
        points, radius = list(strokes[number]), self._size * rng.choice([0.01, 0.03, 0.1, 0.25])
        if kind < 0.05 and len(strokes) < self._most:
            return (*strokes, self.random_stroke(rng))
        if kind < 0.15 and len(points) < 4:
            points.insert(1, self._jittered(lerp(points[0], points[1], 0.5), rng, radius))
        elif kind < 0.35:
            dx, dy = rng.triangular(radius), rng.triangular(radius)
            points = [(x + dx, y + dy) for x, y in points]
        elif kind < 0.55:
            points = [self._jittered(point, rng, radius) for point in points]
        else:
            one = rng.randrange(len(points))
            points[one] = self._jittered(points[one], rng, radius)
        return (*strokes[:number], self._stroke(points), *strokes[number + 1 :])

    def shortened(self, strokes: Strokes, rng: SeededRandom) -> Strokes:
        number = rng.randrange(len(strokes))
        points = list(strokes[number])
        if len(strokes) > 1 and rng.random() < 0.2:
            return strokes[:number] + strokes[number + 1 :]
        if len(points) > 2 and rng.random() < 0.2:
            del points[rng.randrange(len(points))]
        else:
            anchor, share = lerp(points[0], points[-1], rng.choice([0.0, 0.5, 1.0])), abs(rng.triangular(0.5))
            points = [lerp(point, anchor, share) for point in points]
        strokes = (*strokes[:number], self._stroke(points), *strokes[number + 1 :])
        return self.mutated(strokes, rng) if rng.random() < 0.5 else strokes

    def _jittered(self, point: Point, rng: SeededRandom, radius: float) -> Point:
        return point[0] + rng.triangular(radius), point[1] + rng.triangular(radius)

    def _stroke(self, points: list[Point]) -> tuple[Point, ...]:
        """Rounds the points, and clamps the two ends to the area."""
        return self._clamped(points[0]), *map(self._rounded, points[1:-1]), self._clamped(points[-1])


def inputs_of(strokes: Strokes) -> Script:
    return [(Stroke if len(points) == 2 else Curve)(list(points), tick=0) for points in strokes]


def try_strokes(scenario: Scenario, strokes: Strokes, cache: BuildCache, pickup: int | None) -> Attempt:
    return attempt(scenario, inputs_of(strokes) + scenario.script, cache, pickup)


def search_strokes(scenario: Scenario, budget: SearchBudget, pickup: int | None, seed: int) -> Candidate:
    """Returns the best strokes found, to be played along with the scenario's own script."""
    scenario = with_changes(scenario, stop_at_rest=True)
    generator, work = (
        StrokeGenerator(scenario.level, Scene(scenario.level, budget.cache)),
        partial(try_strokes, pickup=pickup),
    )
    kept: list[tuple[float, Strokes]] = []
    best: tuple[float, Strokes] = inf, ()
    found, stale = frozenset[int](), 0
    for number in count():
        if not budget.available:
            break
        rng, before = SeededRandom(seed, "sketch", number), kept[0][0] if kept else inf
        batch = [
            generator.mutated(rng.biased_choice(kept)[1], rng)
            if kept and turn % 3
            else (generator.random_stroke(rng),)
            for turn in range(_ROUND_SIZE)
        ]
        for one, result in budget.map(work, scenario, [()] * (not number) + batch):
            found |= result.collected
            if not result.remaining:
                shortest = (
                    _minimise_ink(scenario, budget, generator, (result.ink, one), seed)
                    if pickup is None
                    else one
                )
                return Candidate(inputs_of(shortest), 0.0, found)
            if result.ink and all(result.remaining != score for score, _ in kept):
                kept.append((result.remaining, one))
        kept = sorted(kept)[:_BEST_KEPT]
        best = min([best, *kept[:1]])
        stale = 0 if kept and kept[0][0] < before - _MIN_GAIN else stale + 1
        if stale == _RESTART_AFTER:
            kept, stale = [], 0
    return Candidate(inputs_of(best[1]), best[0], found)


def _minimise_ink(
    scenario: Scenario,
    budget: SearchBudget,
    generator: StrokeGenerator,
    best: tuple[float, Strokes],
    seed: int,
) -> Strokes:
    stale = 0
    for number in count():
        if stale == _STOP_REFINING_AFTER or not best[1] or not budget.available:
            break
        rng, (before, start) = SeededRandom(seed, "ink", number), best
        longest = _length(start)
        tries = [generator.shortened(start, rng) for _ in range(_ROUND_SIZE)]
        lengths = {one: _length(one) for one in tries}
        shorter = sorted((one for one in tries if lengths[one] < longest), key=lengths.__getitem__)
        for one, result in budget.map(partial(try_strokes, pickup=None), scenario, shorter):
            if not result.remaining and result.ink <= before:
                best = result.ink, one
                break
        stale = 0 if best[0] < 0.99 * before else stale + 1
    return best[1]


def _length(strokes: Strokes) -> float:
    return fsum(line_length(flatten(points, 0.5)) for points in strokes)
