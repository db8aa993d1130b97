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

_SINGLY = 16  # More edits than this are undone in halves first, to clear many at once.
_MOST_RUNS = 100


@dataclass(frozen=True)
class Charge:
    """An edit that matters, and what it does; None if that could not be tried apart from the others."""

    edit: Edit
    effect: Grade | None

    @property
    def weight(self) -> int:
        return severity(self.effect.verdict) if self.effect else 0


def blame(edits: Edits, whole: Grade, tolerance: Tolerance) -> list[Charge]:
    """The edits that matter, worst first. `whole` compares this simcore's runs of the two scenarios."""
    if whole.verdict == "identical":
        return []
    assert isinstance(whole.a, Replay) and isinstance(whole.b, Replay)
    effects = _Trials(edits, whole.a, whole.b, tolerance).effects() if len(edits.all) > 1 else {0: None}
    charges = [Charge(edits.all[n], whole if len(effects) == 1 else effect) for n, effect in effects.items()]
    return sorted(charges, key=lambda charge: -charge.weight)


class _Trials:
    def __init__(self, edits: Edits, before: Replay, after: Replay, tolerance: Tolerance) -> None:
        self._edits, self._before, self._after, self._tolerance = edits, before, after, tolerance
        self._every = frozenset(range(len(edits.all)))
        self._runs: dict[frozenset[int], Replay | None] = {frozenset(): after, self._every: before}

    def effects(self) -> dict[int, Grade | None]:
        numbers = sorted(self._every)
        suspects = set(self._matter(numbers, undo=True))
        if self._accounts_for_all(fewer := suspects - self._cleared(suspects)):
            suspects = fewer
        elif not self._accounts_for_all(suspects) and not self._spent:
            # Edits hide each other: either would have done it.
            suspects.update(self._matter([n for n in numbers if n not in suspects], undo=False))
            if not self._accounts_for_all(suspects) and not self._spent:
                suspects = self._fewest()
        return {n: self._effect(n) if len(suspects) > 1 else None for n in sorted(suspects)}

    @property
    def _spent(self) -> bool:
        return len(self._runs) >= _MOST_RUNS

    def _cleared(self, suspects: set[int]) -> set[int]:
        """Some edits cannot be undone alone, as the rest would name something absent. Are they harmless?"""
        bound = {n for n in sorted(suspects) if not self._undone([n])}
        if self._harmless(bound, undo=True):
            return bound
        return {n for n in sorted(bound) if self._harmless([n], undo=False)}

    def _matter(self, numbers: list[int], undo: bool) -> Iterator[int]:
        if len(numbers) <= _SINGLY:
            yield from (n for n in numbers if not self._harmless([n], undo))
            return
        for half in (numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]):
            if not self._harmless(half, undo):
                yield from self._matter(half, undo)

    def _harmless(self, numbers: Collection[int], undo: bool) -> bool:
        """Whether undoing these edits, or else making only these, changes nothing."""
        trial = self._undone(numbers if undo else self._every.difference(numbers))
        return trial is not None and identical(trial, self._after if undo else self._before)

    def _accounts_for_all(self, suspects: Collection[int]) -> bool:
        return self._harmless(self._every.difference(suspects), undo=False)

    def _fewest(self) -> set[int]:
        """Edits that must all be undone to get the first run back."""
        needed = set(self._every)
        for n in sorted(self._every):
            if self._accounts_for_all(needed - {n}):
                needed.remove(n)
        return needed

    def _effect(self, number: int) -> Grade | None:
        """The worse of what an edit does after the others, and what it does alone."""
        pairs = (self._undone([number]), self._after), (self._before, self._undone(self._every - {number}))
        grades = [grade(a, b, self._tolerance) for a, b in pairs if a and b and not identical(a, b)]
        return max(grades, key=lambda found: severity(found.verdict), default=None)

    def _undone(self, numbers: Collection[int]) -> Replay | None:
        """None if that is no valid scenario, or the runs allowed are used up."""
        key = frozenset(numbers)
        if key not in self._runs and not self._spent:
            try:
                self._runs[key] = run(Scenario.model_validate(self._edits.undoing(key)))
            except SimcoreError:
                self._runs[key] = None
        return self._runs.get(key)
