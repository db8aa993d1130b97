"""Measures how much skill a level takes: with no input, lazy or random strokes, and early or late presses."""

from collections.abc import Iterator

from simcore.batch.blocks import with_drawing
from simcore.batch.placements import place_area, random_placements, with_placements
from simcore.batch.strokes import pen_area, random_drawing
from simcore.engine.cache import BuildCache
from simcore.errors import ScenarioError
from simcore.model.inputs import Hold, Press, Stroke
from simcore.model.scenario import Scenario, with_changes
from simcore.model.timeline import key_of, tick_of
from simcore.rng import SeededRandom
from simcore.search.attempts import Attempt, play
from simcore.search.audit.findings import WINDOW_RANGE, TimingWindow
from simcore.search.core.budget import Budget
from simcore.search.edits import Edit, apply_edit
from simcore.search.robustness import WinRate, jitter_px, play_all, win_rate
from simcore.search.scripts import DOT_WIDTHS, Script, without
from simcore.search.strokes.mutations import drawing_area

_LAZY_COLUMNS, _LAZY_ROWS = 8, 5
_RANDOM_RUNS = 200
_IDLE_RUNS = 20


def lazy_win(budget: Budget, scenario: Scenario) -> Script | None:
    """Returns a script that wins with one short, level stroke, trying each place on a coarse grid."""
    x0, y0, x1, y1 = drawing_area(scenario.level)
    half, kept = DOT_WIDTHS * scenario.level.pen.width / 2.0, without(scenario.script, "pen")
    xs = [round(x0 + (n + 0.5) * (x1 - x0) / _LAZY_COLUMNS, 2) for n in range(_LAZY_COLUMNS)]
    ys = [round(y1 - (n + 0.5) * (y1 - y0) / _LAZY_ROWS, 2) for n in range(_LAZY_ROWS)]
    scripts: list[Script] = [[Stroke([(x - half, y), (x + half, y)], tick=0), *kept] for y in ys for x in xs]
    results = budget.map(play, with_changes(scenario, stop_at_rest=True), scripts)
    return next((result.script for result in results if result.won and result.ink), None)


def random_win_rate(budget: Budget, scenario: Scenario, seed: int) -> WinRate:
    """Plays the random strokes or placements of a batch with this seed, in place of the script's own."""
    level, numbers = scenario.level, range(_RANDOM_RUNS)
    if level.place:
        area = place_area(level)
        tries = (with_placements(scenario, random_placements(seed, n, level, area)) for n in numbers)
    else:
        area = pen_area(level)
        tries = (with_drawing(scenario, random_drawing(seed, n, area)) for n in numbers)
    return win_rate(play_all(budget, scenario, (one.script for one in tries)))


def idle_win_rate(budget: Budget, scenario: Scenario, seed: int) -> WinRate:
    """Runs the scenario with its loose bodies moved a little, since there is no input to jitter."""
    rngs = (SeededRandom(seed, "idle", number) for number in range(_IDLE_RUNS))
    return win_rate(budget.map(play_with_bodies_moved, scenario, rngs))


def play_with_bodies_moved(scenario: Scenario, rng: SeededRandom, cache: BuildCache) -> Attempt:
    level, px = scenario.level, jitter_px(scenario.level, cache) / 2.0
    jointed = {name for joint in level.joints for name in joint.bodies}
    bodies = [
        body.model_copy(update={"position": (body.position[0] + rng.triangular(px), body.position[1])})
        if body.dynamic and body.id not in jointed
        else body
        for body in level.bodies
    ]
    moved = with_changes(scenario, level=level.model_copy(update={"bodies": bodies}))
    try:
        return play(moved, scenario.script, cache)
    except ScenarioError:  # A body has been moved into the hero.
        return play(scenario, scenario.script, cache)


def timing_windows(budget: Budget, scenario: Scenario, end: int) -> Iterator[TimingWindow]:
    """Yields the window of each press before the tick `end`, until the budget runs out."""

    def leeway(number: int, shifts: range) -> int | None:
        scripts = (apply_edit(scenario.script, Edit((number,), by, by)) for by in shifts)
        wins = 0
        for result in budget.map(play, scenario, scripts):
            if not result.won:
                return wins
            wins += 1
        return wins if wins == len(shifts) else None

    for number, item in enumerate(scenario.script):
        if isinstance(item, Press | Hold) and (tick := tick_of(item)) < end:
            earlier = leeway(number, range(-1, -min(tick, WINDOW_RANGE) - 1, -1))
            later = leeway(number, range(1, WINDOW_RANGE + 1))
            if earlier is None or later is None:
                return
            yield TimingWindow(number, key_of(item), tick, tick - earlier, tick + later)
