"""Climbs towards a cost of zero, by breeding each generation from the best so far."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from math import inf
from typing import NamedTuple, Protocol, TypeVar

from simcore.rng import SeededRandom
from simcore.search.core.budget import Budget


class _HasCost(Protocol):
    @property
    def cost(self) -> float: ...


T = TypeVar("T", bound=_HasCost)


class Climber(NamedTuple):
    survivors: int  # Of each generation.
    patience: float = inf  # Generations with no gain, after which it gives up.
    min_gain: float = 0.0
    goal: float = 0.0  # A cost that is good enough.

    def climb(
        self,
        budget: Budget,
        kept: list[T],
        breed: Callable[[list[T], SeededRandom], list[T]],
        rngs: Iterator[SeededRandom],
    ) -> list[T]:
        """Returns the last survivors, the best first. `breed` gives the old ones with their offspring."""
        stale, record = 0, inf
        while True:
            kept = best_first(kept)[: self.survivors]
            cost = kept[0].cost if kept else inf
            stale, record = (0, cost) if cost < record - self.min_gain else (stale + 1, record)
            if cost <= self.goal or stale >= self.patience or not budget.available:
                return kept
            kept = breed(kept, next(rngs))


def best_first(members: Iterable[T]) -> list[T]:
    return sorted(members, key=lambda one: one.cost)


def generations(*seed: object) -> Iterator[SeededRandom]:
    """Yields the random numbers of each generation."""
    return (SeededRandom(*seed, number) for number in count())


def with_distinct(kept: list[T], offspring: Iterable[T]) -> list[T]:
    """Adds offspring until one succeeds. Of those that fail alike, only the first is kept."""
    by_cost = {one.cost: one for one in kept}
    for one in offspring:
        by_cost.setdefault(one.cost, one)
        if not one.cost:
            break
    return best_first(by_cost.values())
