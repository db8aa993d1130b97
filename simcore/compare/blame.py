"""Finding which edits make a difference, by running the scenario with some of them undone."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from simcore.compare.edits import Edit, Edits
from simcore.compare.grading import Grade, grade, identical
from simcore.compare.verdicts import Tolerance, severity
from simcore.errors import SimcoreError
from simcore.model.scenario import Scenario
from simcore.replay.replay import Replay
from simcore.runner.simulation import run

_MAX_TRIED_SINGLY = 16  # More edits than this are undone in halves first, to clear many at once.
_MAX_RUNS = 100


@dataclass(frozen=True)
class BlamedEdit:
    """An edit that makes a difference. `effect` is None if it could not be tried apart from the others."""

    edit: Edit
    effect: Grade | None

    @property
    def severity(self) -> int:
        return severity(self.effect.verdict) if self.effect else 0


def blame(edits: Edits, whole: Grade, tolerance: Tolerance) -> list[BlamedEdit]:
    """Returns the edits that matter, worst first. `whole` compares this build's runs of both scenarios."""
    if whole.verdict == "identical":
        return []
    assert isinstance(whole.a, Replay) and isinstance(whole.b, Replay)
    effects = _UndoTrials(edits, whole.a, whole.b, tolerance).effects() if len(edits.all) > 1 else {0: None}
    blamed_edits = [
        BlamedEdit(edits.all[n], whole if len(effects) == 1 else effect) for n, effect in effects.items()
    ]
    return sorted(blamed_edits, key=lambda blamed: -blamed.severity)


class _UndoTrials:
    def __init__(self, edits: Edits, before: Replay, after: Replay, tolerance: Tolerance) -> None:
        self._edits, self._before, self._after, self._tolerance = edits, before, after, tolerance
        self._every = frozenset(range(len(edits.all)))
        self._runs: dict[frozenset[int], Replay | None] = {frozenset(): after, self._every: before}

    def effects(self) -> dict[int, Grade | None]:
        numbers = sorted(self._every)
        suspects = set(self._relevant(numbers, undo=True))
        if self._accounts_for_all(fewer := suspects - self._harmless_dependents(suspects)):
            suspects = fewer
        elif not self._accounts_for_all(suspects) and not self._out_of_runs:
            # Edits hide each other: either would have done it.
            suspects.update(self._relevant([n for n in numbers if n not in suspects], undo=False))
            if not self._accounts_for_all(suspects) and not self._out_of_runs:
                suspects = self._minimal_set()
        return {n: self._effect(n) if len(suspects) > 1 else None for n in sorted(suspects)}

    @property
    def _out_of_runs(self) -> bool:
        return len(self._runs) >= _MAX_RUNS

    def _harmless_dependents(self, suspects: set[int]) -> set[int]:
        """Returns the harmless edits among those that cannot be undone alone, since others refer to them."""
        bound = {n for n in sorted(suspects) if not self._run_without([n])}
        if self._harmless(bound, undo=True):
            return bound
        return {n for n in sorted(bound) if self._harmless([n], undo=False)}

    def _relevant(self, numbers: list[int], undo: bool) -> Iterator[int]:
        if len(numbers) <= _MAX_TRIED_SINGLY:
            yield from (n for n in numbers if not self._harmless([n], undo))
            return
        for half in (numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]):
            if not self._harmless(half, undo):
                yield from self._relevant(half, undo)

    def _harmless(self, numbers: Collection[int], undo: bool) -> bool:
        """Tells whether undoing these edits, or else making only these, changes nothing."""
        trial = self._run_without(numbers if undo else self._every.difference(numbers))
        return trial is not None and identical(trial, self._after if undo else self._before)

    def _accounts_for_all(self, suspects: Collection[int]) -> bool:
        return self._harmless(self._every.difference(suspects), undo=False)

    def _minimal_set(self) -> set[int]:
        """Returns a minimal set of edits that must all be undone to get the first run back."""
        needed = set(self._every)
        for n in sorted(self._every):
            if self._accounts_for_all(needed - {n}):
                needed.remove(n)
        return needed

    def _effect(self, number: int) -> Grade | None:
        """Grades an edit by the worse of what it does after the others and what it does alone."""
        pairs = (
            (self._run_without([number]), self._after),
            (self._before, self._run_without(self._every - {number})),
        )
        grades = [grade(a, b, self._tolerance) for a, b in pairs if a and b and not identical(a, b)]
        return max(grades, key=lambda found: severity(found.verdict), default=None)

    def _run_without(self, numbers: Collection[int]) -> Replay | None:
        """Runs the scenario with these edits undone. Returns None if it is invalid, or no runs are left."""
        key = frozenset(numbers)
        if key not in self._runs and not self._out_of_runs:
            try:
                self._runs[key] = run(Scenario.model_validate(self._edits.undoing(key)))
            except SimcoreError:
                self._runs[key] = None
        return self._runs.get(key)
