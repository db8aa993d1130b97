"""How forgiving a winning script is, and whether a level can be won with no effort."""

from collections.abc import Iterator
from dataclasses import dataclass

from simcore.batch.dice import Dice
from simcore.model.inputs import Hold, Press, Stroke
from simcore.model.scenario import Scenario
from simcore.search.attempts import attempt
from simcore.search.lab import Lab
from simcore.search.nudges import Draft, Nudge, gestures, nudged, points_of, script_of, with_points
from simcore.search.scripts import INK, Script, changed, without
from simcore.search.sketching import drawing_area

JITTER_RUNS = 100
_JITTER_TICKS = 2  # The most by which a hand is early or late.
_JITTER_PX = 3.0  # The most by which it misses: once for a whole stroke, and once more for each point.
_WINDOW_REACH = 15  # Ticks looked at on each side of a press.
_LAZY_COLUMNS, _LAZY_ROWS = 8, 5
_LAZY_WIDTHS = 2.0  # The length of a lazy stroke, in widths of the pen.


@dataclass(frozen=True)
class Window:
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
        """The width, with a plus if the window goes on past what was tried."""
        return f"{self.width}{'+' * (_WINDOW_REACH in (self.last - self.tick, self.tick - self.first))}"


def windows(lab: Lab, scenario: Scenario, end: int) -> Iterator[Window]:
    """For each press before the tick `end`. A window that the budget cuts short is left out."""
    for number, item in enumerate(scenario.script):
        if isinstance(item, Press | Hold) and (tick := item.tick or 0) < end:
            earlier = _leeway(lab, scenario, number, range(-1, -min(tick, _WINDOW_REACH) - 1, -1))
            later = _leeway(lab, scenario, number, range(1, _WINDOW_REACH + 1))
            if earlier is None or later is None:
                return
            key = item.press if isinstance(item, Press) else item.hold
            yield Window(number, key, tick, tick - earlier, tick + later)


def _leeway(lab: Lab, scenario: Scenario, number: int, shifts: range) -> int | None:
    scripts = (script_of(nudged(tuple(scenario.script), Nudge((number,), by, by))) for by in shifts)
    wins = 0
    for _, result in lab.each(attempt, scenario, scripts):
        if result.outcome != "won":
            return wins
        wins += 1
    return wins if wins == len(shifts) else None


def jitter(lab: Lab, scenario: Scenario, seed: int) -> list[bool]:
    """Whether each shaky copy of the script wins."""
    scripts = (_shaken(scenario.script, Dice(seed, "jitter", number)) for number in range(JITTER_RUNS))
    return [result.outcome == "won" for _, result in lab.each(attempt, scenario, scripts)]


def _shaken(script: Script, dice: Dice) -> Script:
    draft: Draft = tuple(script)
    for items in gestures(script):
        start, end = (round(dice.spread(_JITTER_TICKS + 0.5)) for _ in range(2))
        draft = nudged(draft, Nudge(items, start, end, dice.spread(_JITTER_PX), dice.spread(_JITTER_PX)))
    return [
        with_points(
            item, [(x + dice.spread(_JITTER_PX), y + dice.spread(_JITTER_PX)) for x, y in points_of(item)]
        )
        for item in script_of(draft)
    ]


def lazy_win(lab: Lab, scenario: Scenario) -> Script | None:
    """The script with one short, level dash for its strokes, if that wins anywhere on a coarse grid."""
    x0, y0, x1, y1 = drawing_area(scenario.level)
    half, kept = _LAZY_WIDTHS * scenario.level.pen.width / 2.0, without(scenario.script, INK)
    xs = [round(x0 + (n + 0.5) * (x1 - x0) / _LAZY_COLUMNS, 2) for n in range(_LAZY_COLUMNS)]
    ys = [round(y1 - (n + 0.5) * (y1 - y0) / _LAZY_ROWS, 2) for n in range(_LAZY_ROWS)]
    scripts: list[Script] = [[Stroke([(x - half, y), (x + half, y)], tick=0), *kept] for y in ys for x in xs]
    results = lab.each(attempt, changed(scenario, stop_at_rest=True), scripts)
    return next((script for script, result in results if result.outcome == "won" and result.ink), None)
