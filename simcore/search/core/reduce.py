"""Makes a script, or anything else, as small as it can be while it passes a test."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from simcore.search.core.budget import Budget

T = TypeVar("T")

# Proposes smaller candidates, the boldest first. For one value it always proposes the same.
Pass = Callable[[T], Iterable[T]]
# Tries candidates in order, and may read ahead. For each it yields None if it fails, or else what to keep.
Test = Callable[[Iterable[T]], Iterable[T | None]]


def reduce(budget: Budget, best: T, passes: Sequence[Pass[T]], test: Test[T]) -> T:
    """Applies the passes until none gains, or the budget ends. No candidate is tested twice.

    A pass that gains goes on from the same place in its list. A later pass waits until the earlier are stuck.
    """
    tried = set[str]()

    def untried(candidates: Iterable[T], start: int, waiting: dict[str, int]) -> Iterator[T]:
        for place, candidate in islice(enumerate(candidates), start, None):
            if not budget.available:
                return
            if (key := repr(candidate)) in tried or key in waiting:
                budget.reducer_hits += 1
            else:
                waiting[key] = place
                yield candidate

    def gains(propose: Pass[T], start: int) -> int | None:
        """Keeps the first candidate from this place on that passes, and returns its place."""
        nonlocal best
        waiting: dict[str, int] = {}  # The place of each candidate that the test has read and not answered.
        for kept in test(untried(propose(best), start, waiting)):
            place = waiting.pop(key := next(iter(waiting)))
            tried.add(key)
            budget.reducer_runs += 1
            if kept is not None:
                best = kept
                return place
        return None

    number = 0
    while number < len(passes):
        place = gains(propose := passes[number], 0)
        number = number + 1 if place is None else 0
        while place is not None:
            place = gains(propose, place)
    return best
