"""Measures how forgiving a winning script is, and whether a lazy stroke wins."""

from collections.abc import Iterator
from dataclasses import dataclass

from simcore.model.inputs import Hold, Press, Stroke
from simcore.model.scenario import Scenario
from simcore.rng import SeededRandom
from simcore.search.attempts import attempt
from simcore.search.budget import SearchBudget
from simcore.search.script_edits import (
    Edit,
    EditedScript,
    apply_edit,
    gestures,
    points_of,
    script_of,
    with_points,
)
from simcore.search.scripts import PEN_INPUTS, Script, with_changes, without
from simcore.search.stroke_search import drawing_area

JITTER_RUNS = 100
_JITTER_TICKS = 2  # The most by which a hand is early or late.
_JITTER_PX = 3.0  # The most by which it misses: once for a whole stroke, and once more for each point.
_WINDOW_RANGE = 15  # Ticks looked at on each side of a press.
_LAZY_COLUMNS, _LAZY_ROWS = 8, 5
_LAZY_WIDTHS = 2.0  # The length of a lazy stroke, in widths of the pen.


@dataclass(frozen=True)
class TimingWindow:
    """The unbroken ticks, both included, at which one press still wins while the others stay as they are."""

    input: int
    key: str
    tick: int
    first: int
    last: int

    @property
    def width(self) -> int:
        return self.last - self.first + 1

    @property
    def size(self) -> str:
        """Returns the width as text, with a plus if the window goes on past what was tried."""
        return f"{self.width}{'+' * (_WINDOW_RANGE in (self.last - self.tick, self.tick - self.first))}"


def windows(budget: SearchBudget, scenario: Scenario, end: int) -> Iterator[TimingWindow]:
    """Yields the window of each press before the tick `end`, until the budget runs out."""
    for number, item in enumerate(scenario.script):
        if isinstance(item, Press | Hold) and (tick := item.tick or 0) < end:
            earlier = _winning_shifts(budget, scenario, number, range(-1, -min(tick, _WINDOW_RANGE) - 1, -1))
            later = _winning_shifts(budget, scenario, number, range(1, _WINDOW_RANGE + 1))
            if earlier is None or later is None:
                return
            key = item.press if isinstance(item, Press) else item.hold
            yield TimingWindow(number, key, tick, tick - earlier, tick + later)


def _winning_shifts(budget: SearchBudget, scenario: Scenario, number: int, shifts: range) -> int | None:
    scripts = (script_of(apply_edit(tuple(scenario.script), Edit((number,), by, by))) for by in shifts)
    wins = 0
    for _, result in budget.map(attempt, scenario, scripts):
        if result.outcome != "won":
            return wins
        wins += 1
    return wins if wins == len(shifts) else None


def jitter(budget: SearchBudget, scenario: Scenario, seed: int) -> list[bool]:
    """Returns whether each jittered copy of the script wins."""
    scripts = (
        _jittered(scenario.script, SeededRandom(seed, "jitter", number)) for number in range(JITTER_RUNS)
    )
    return [result.outcome == "won" for _, result in budget.map(attempt, scenario, scripts)]


def _jittered(script: Script, rng: SeededRandom) -> Script:
    edited: EditedScript = tuple(script)
    for items in gestures(script):
        start, end = (round(rng.triangular(_JITTER_TICKS + 0.5)) for _ in range(2))
        edited = apply_edit(
            edited, Edit(items, start, end, rng.triangular(_JITTER_PX), rng.triangular(_JITTER_PX))
        )
    return [
        with_points(
            item,
            [(x + rng.triangular(_JITTER_PX), y + rng.triangular(_JITTER_PX)) for x, y in points_of(item)],
        )
        for item in script_of(edited)
    ]


def lazy_win(budget: SearchBudget, scenario: Scenario) -> Script | None:
    """Returns a script that wins with one short, level stroke, trying each place on a coarse grid."""
    x0, y0, x1, y1 = drawing_area(scenario.level)
    half, kept = _LAZY_WIDTHS * scenario.level.pen.width / 2.0, without(scenario.script, PEN_INPUTS)
    xs = [round(x0 + (n + 0.5) * (x1 - x0) / _LAZY_COLUMNS, 2) for n in range(_LAZY_COLUMNS)]
    ys = [round(y1 - (n + 0.5) * (y1 - y0) / _LAZY_ROWS, 2) for n in range(_LAZY_ROWS)]
    scripts: list[Script] = [[Stroke([(x - half, y), (x + half, y)], tick=0), *kept] for y in ys for x in xs]
    results = budget.map(attempt, with_changes(scenario, stop_at_rest=True), scripts)
    return next((script for script, result in results if result.outcome == "won" and result.ink), None)
