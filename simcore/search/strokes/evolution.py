"""Searches for strokes and placements, by mutating those that come closest to the goal."""

from collections.abc import Iterator
from functools import partial

from simcore.model.scenario import Scenario
from simcore.rng import SeededRandom
from simcore.search.attempts import Attempt, attempt
from simcore.search.core.budget import Budget
from simcore.search.core.climb import Climber, generations, with_distinct
from simcore.search.scripts import Script
from simcore.search.strokes.mutations import Mutator

_OFFSPRING = 48  # In a generation. One in three is new, rather than a mutation.
_CLIMBER = Climber(survivors=12, patience=8, min_gain=1.0)


def evolve(budget: Budget, scenario: Scenario, mutator: Mutator, seed: object, pickup: int | None) -> Attempt:
    """Returns the scenario's script with the best additions found. A climb that is stuck starts afresh."""
    rngs, bests, found = generations(seed, "evolve"), [Attempt(scenario.script)], set[int]()
    untried = [scenario.script]  # It may need no addition.

    def accepted(scripts: list[Script]) -> Iterator[Attempt]:
        for one in budget.map(partial(attempt, pickup=pickup), scenario, scripts):
            found.update(one.collected)
            if not (one.refused and one.cost):
                yield one

    def breed(kept: list[Attempt], rng: SeededRandom) -> list[Attempt]:
        scripts = untried + [
            mutator.mutated(rng.biased_choice(kept).script, rng)
            if kept and turn % 3
            else mutator.extended(scenario.script, rng)
            for turn in range(_OFFSPRING)
        ]
        untried.clear()
        return with_distinct(kept, accepted(scripts))

    while bests[-1].cost and budget.available:
        bests += _CLIMBER.climb(budget, [], breed, rngs)[:1]
    return min(bests, key=lambda one: one.cost)._replace(collected=frozenset(found))
