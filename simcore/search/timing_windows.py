"""Measures by how many ticks each press of a winning script may be early or late."""

from collections.abc import Iterator
from dataclasses import dataclass

from simcore.model.inputs import Hold, Press
from simcore.model.scenario import Scenario
from simcore.search.attempts import play
from simcore.search.budget import SearchBudget
from simcore.search.script_edits import (
    ScriptEdit,
    apply_edit,
    script_of,
)

_WINDOW_RANGE = 15  # Ticks looked at on each side of a press.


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
    scripts = (script_of(apply_edit(tuple(scenario.script), ScriptEdit((number,), by, by))) for by in shifts)
    wins = 0
    for _, result in budget.map(play, scenario, scripts):
        if result.outcome != "won":
            return wins
        wins += 1
    return wins if wins == len(shifts) else None
