"""Finding which edits make a difference, by running the subject with some of them undone."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from simcore.compare.edits import Edit
from simcore.compare.formatting import progress
from simcore.compare.grading import Grade, grade, identical
from simcore.compare.verdicts import Tolerance, severity
from simcore.replay.replay import Replay

_MAX_TRIED_SINGLY = 16  # More edits than this are undone in halves first, to clear many at once.


@dataclass(frozen=True)
class BlamedEdit:
    """An edit that makes a difference. `effect` is None if it could not be tried apart from the others."""

    edit: Edit
    effect: Grade | None

    @property
    def severity(self) -> int:
        return severity(self.effect.verdict) if self.effect else 0


class Trials:
    """The runs that lie between two. `run` takes the numbers of the edits to undo, and may return None."""

    def __init__(
        self,
        count: int,
        before: Replay,
        after: Replay | None,
        tolerance: Tolerance,
        run: Callable[[frozenset[int]], Replay | None],
        max_runs: int,
    ) -> None:
        self._before, self._after, self._tolerance = before, after, tolerance
        self._run, self._max_runs = run, max_runs
        self._every = frozenset(range(count))
        self._runs: dict[frozenset[int], Replay | None] = {frozenset(): after, self._every: before}

    def blame(self, edits: Sequence[Edit], whole: Grade) -> list[BlamedEdit]:
        """Returns the edits that matter, worst first. `whole` grades the runs before and after them all."""
        if whole.verdict == "identical":
            return []
        effects = self._effects() if len(self._every) > 1 else {0: None}
        found = [BlamedEdit(edits[n], whole if len(effects) == 1 else effects[n]) for n in effects]
        return sorted(found, key=lambda blamed: -blamed.severity)

    def blame_singly(self, edits: Sequence[Edit]) -> list[BlamedEdit]:
        """Returns the edits that cannot be undone unseen, where more than they differs between the runs."""
        self._runs[self._every] = None
        found = []
        for n in self._relevant(sorted(self._every), undo=True):
            undone = self._run_without([n])
            effect = grade(undone, self._after, self._tolerance) if undone and self._after else None
            found.append(BlamedEdit(edits[n], effect))
        return sorted(found, key=lambda blamed: -blamed.severity)

    def _effects(self) -> dict[int, Grade | None]:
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
        return len(self._runs) >= self._max_runs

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
        other = self._after if undo else self._before
        return trial is not None and other is not None and identical(trial, other)

    def _accounts_for_all(self, suspects: Collection[int]) -> bool:
        return self._harmless(self._every.difference(suspects), undo=False)

    def _minimal_set(self) -> set[int]:
        """Returns a minimal set of edits that must all be undone to get the first run back.

        It tries to do without halves of them, down to single edits.
        """
        needed = set(self._every)
        waiting = [sorted(needed)]
        while waiting:
            part = waiting.pop()
            if needed.difference(part) and self._accounts_for_all(needed.difference(part)):
                needed.difference_update(part)
            elif len(part) > 1:
                size = 1 if len(part) <= _MAX_TRIED_SINGLY // 2 else -(-len(part) // 2)
                waiting += (part[start : start + size] for start in range(0, len(part), size))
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
            progress.info("finding the edit to blame: run %d of at most %d", len(self._runs), self._max_runs)
            self._runs[key] = self._run(key)
        return self._runs.get(key)
