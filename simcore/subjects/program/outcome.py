"""Judges a program's `win` and `lose` after each tick."""

from collections.abc import Mapping

from simcore.errors import ScenarioError
from simcore.model.conditions import holds
from simcore.model.program import Program
from simcore.model.scenario import Outcome
from simcore.model.variables import Value, full_name, suggest_variable


class OutcomeTracker:
    def __init__(self, program: Program) -> None:
        # A loss comes first, since it beats a win on the same tick.
        self._conditions = {key: test for key, test in (("lose", program.lose), ("win", program.win)) if test}
        self._values: dict[str, Value | None] = {}  # None for a variable that has gone.

    def after(self, changes: Mapping[tuple[str | None, str], Value | None]) -> Outcome:
        """Takes a tick's changes to the variables, and returns the outcome."""
        if self._conditions:
            # Those that go come first: a variable may pass from the world to a body under one full name.
            ordered = sorted(changes.items(), key=lambda change: change[1] is not None)
            self._values.update((full_name(*address), value) for address, value in ordered)
        for key, condition in self._conditions.items():
            present = all(self._values.get(part.var) is not None for _, part in condition.walk() if part.var)
            if (present or not condition.not_) and holds(condition, self._values.get):
                return "lost" if key == "lose" else "won"
        return "undecided"

    def check_names(self) -> None:
        """Refuses a condition on a variable that the game never had, which is likely misspelt."""
        for key, condition in self._conditions.items():
            for _, part in condition.walk():
                if part.var and part.var not in self._values:
                    hint = suggest_variable(part.var, self._values)
                    raise ScenarioError(f"program.{key}: the game never had a variable {part.var!r}{hint}")
