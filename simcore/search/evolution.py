"""Searches for strokes and placements, by mutating those that come closest to the goal."""

from functools import partial
from itertools import count
from math import inf

from simcore.model.scenario import Scenario
from simcore.rng import SeededRandom
from simcore.search.attempts import Candidate, attempt, play
from simcore.search.budget import SearchBudget
from simcore.search.mutations import Mutator, ink_of
from simcore.search.scripts import Script

_ROUND_SIZE = 48
_BEST_KEPT = 12  # The next round mutates these.
_RESTART_AFTER = 8  # Rounds without gain.
_STOP_SHORTENING_AFTER = 3  # Likewise.
_MIN_GAIN = 1.0  # px


def evolve(
    budget: SearchBudget, scenario: Scenario, mutator: Mutator, seed: object, pickup: int | None = None
) -> Candidate:
    """Returns the scenario's script with the best additions found. It stops at the first that succeed."""
    kept, best = list[Candidate](), Candidate(scenario.script, inf)
    found, stale = frozenset[int](), 0
    for number in count():
        if not budget.available:
            break
        rng, before = SeededRandom(seed, "evolve", number), kept[0].remaining if kept else inf
        scripts = [scenario.script] * (not number) + [
            mutator.mutated(rng.biased_choice(kept).script, rng)
            if kept and turn % 3
            else mutator.extended(scenario.script, rng)
            for turn in range(_ROUND_SIZE)
        ]
        for script, result in budget.map(partial(attempt, pickup=pickup), scenario, scripts):
            found |= result.collected
            if not result.remaining:
                return Candidate(script, 0.0, found)
            if not result.refused and all(result.remaining != one.remaining for one in kept):
                kept.append(Candidate(script, result.remaining))
        kept = sorted(kept, key=lambda one: one.remaining)[:_BEST_KEPT]
        best = min([best, *kept[:1]], key=lambda one: one.remaining)
        stale = 0 if kept and kept[0].remaining < before - _MIN_GAIN else stale + 1
        if stale == _RESTART_AFTER:
            kept, stale = [], 0
    return best._replace(collected=found)


def shorter_scripts(script: Script, mutator: Mutator, rng: SeededRandom, count: int) -> list[Script]:
    """Returns the script less each stroke or placement, and up to so many with shorter strokes."""
    ink = ink_of(script)
    tries = [mutator.shortened(script, rng) for _ in range(count if ink else 0)]
    return mutator.each_dropped(script) + sorted((one for one in tries if ink_of(one) < ink), key=ink_of)


def minimise_ink(
    budget: SearchBudget, scenario: Scenario, script: Script, mutator: Mutator, seed: int
) -> Script:
    """Shortens a winning script's strokes for as long as it wins at all."""
    rng, stale, ink = SeededRandom(seed, "ink"), 0, play(scenario, script, budget.cache).ink
    while stale < _STOP_SHORTENING_AFTER and budget.available:
        before = ink
        for one, result in budget.map(play, scenario, shorter_scripts(script, mutator, rng, _ROUND_SIZE)):
            if result.outcome == "won" and result.ink <= ink:
                script, ink = one, result.ink
                break
        stale = 0 if ink < 0.99 * before else stale + 1
    return script
