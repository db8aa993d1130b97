"""Turns a win into one with margin: a script that still wins when it is jittered."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from simcore.engine.cache import BuildCache
from simcore.model.level import bodies_in
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.rng import SeededRandom
from simcore.runner.expectations import check
from simcore.runner.summary import summarise
from simcore.search.attempts import play
from simcore.search.budget import SearchBudget
from simcore.search.jitter import WinRate, jitter_px, jittered
from simcore.search.scripts import Script

Mutate = Callable[[Script, SeededRandom], Script]

# Of the jitters in turn. Weak ones rank fragile scripts, and strong ones rank those that seldom fail.
_STRENGTHS = 1.5, 0.5, 2.0, 1.0
_ROUND_SIZE = 16
_RACE_RUNS = 12  # Jittered runs that a script gets at a time.
_MAX_RUNS = 48
_BEST_KEPT = 4
_GOOD_ENOUGH = 0.85  # For the lower end of the win rate's interval.
_PATIENCE = 4  # Rounds without gain.
_MIN_GAIN = 0.03
_EFFORT = 2_000_000  # What seeking margin may cost, in ticks of a world with one moving body.
_ENDLESS_EMITTER = 100  # The bodies that one with no `count` is taken to let out.
_CHARACTER_COST = 16  # Of a character, or of game code, in dynamic bodies.


@dataclass
class Contender:
    """A script that wins as it is, with its record under jitter."""

    script: Script
    ink: float
    rate: WinRate

    @property
    def score(self) -> float:
        """The win rate that its record makes sure of."""
        return self.rate.interval()[0]

    @property
    def good_enough(self) -> bool:
        return self.score >= _GOOD_ENOUGH


class _Race(NamedTuple):
    script: Script
    seed: int
    runs: range  # The numbers of its jitters. Every script meets the same ones, in the same order.
    losses_allowed: int


class _RaceResult(NamedTuple):
    ticks: int
    ink: float | None  # None if the script, as it is, does not win or breaks `expect`.
    rate: WinRate


def effort(scenario: Scenario) -> int:
    """Returns how many ticks to spend on margin: fewer where a tick costs more."""
    level, bodies = scenario.level, bodies_in(scenario.level)
    characters = bool(level.hero_start()) + sum(bool(body.character) for body in bodies) + bool(scenario.game)
    emitted = sum(body.emitter.count or _ENDLESS_EMITTER for body in bodies if body.emitter) // 2
    return _EFFORT // (1 + sum(body.dynamic for body in bodies) + emitted + _CHARACTER_COST * characters)


def maximise_margin(
    budget: SearchBudget, scenario: Scenario, script: Script, mutate: Mutate, seed: int
) -> Contender:
    """Climbs from a winning script to the one nearby that wins most often under jitter."""
    first = _Race(script, seed, range(_RACE_RUNS), _RACE_RUNS)
    kept = list(_contenders(budget, scenario, [first])) or [Contender(script, 0.0, WinRate())]
    stale, record = 0, 0.0
    for number in count():
        for one in kept[:2]:
            _race_on(budget, scenario, one, seed, one.rate.runs + _RACE_RUNS)
        kept = sorted(kept, key=lambda one: -one.score)[:_BEST_KEPT]
        best = kept[0]
        stale, record = (0, best.score) if best.score > record + _MIN_GAIN else (stale + 1, record)
        if best.good_enough or stale == _PATIENCE or not budget.available:
            break
        if best.rate.wins == best.rate.runs:
            continue  # It needs only more runs.
        rng, allowed = (
            SeededRandom(seed, "margin", number),
            int(_RACE_RUNS * (1.0 - (best.rate.share or 0.0))),
        )
        scripts = [mutate(rng.biased_choice(kept).script, rng) for _ in range(_ROUND_SIZE)]
        races = [_Race(script, seed, range(_RACE_RUNS), allowed) for script in scripts]
        rivals = sorted(_contenders(budget, scenario, races), key=lambda one: -one.score)[:2]
        for one in rivals:
            _race_on(budget, scenario, one, seed, best.rate.runs)
        kept = sorted(kept + rivals, key=lambda one: -one.score)
    return kept[0]


def reduce_keeping_margin(
    budget: SearchBudget,
    scenario: Scenario,
    best: Contender,
    smaller: Callable[[Script], list[Script]],
    seed: int,
) -> Contender:
    """Moves to a smaller script for as long as one wins as often. `smaller` lists those to try, in order."""
    while budget.available:
        allowed = best.rate.runs - best.rate.wins
        races = [_Race(script, seed, range(best.rate.runs), allowed) for script in smaller(best.script)]
        if not (found := next(_contenders(budget, scenario, races), None)):
            break
        best = found
    return best


def _race_on(budget: SearchBudget, scenario: Scenario, contender: Contender, seed: int, total: int) -> None:
    runs = range(contender.rate.runs, min(total, _MAX_RUNS))
    for more in _contenders(
        budget, scenario, [_Race(contender.script, seed, runs, len(runs))] if runs else []
    ):
        contender.rate += more.rate


def _contenders(budget: SearchBudget, scenario: Scenario, races: Iterable[_Race]) -> Iterator[Contender]:
    """Yields the scripts that win as they are, and lose no more of their jittered runs than allowed."""
    for race, (_, ink, rate) in budget.map(run_race, scenario, races):
        if ink is not None and rate.runs - rate.wins <= race.losses_allowed:
            yield Contender(race.script, ink, rate)


def run_race(scenario: Scenario, race: _Race, cache: BuildCache) -> _RaceResult:
    plain = play(scenario, race.script, cache)
    if plain.outcome != "won" or not _meets_expect(with_changes(scenario, script=race.script), cache):
        return _RaceResult(plain.ticks, None, WinRate())
    setting = with_changes(
        scenario, ticks=min(scenario.ticks, plain.ticks * 3 // 2 + scenario.level.tick_rate)
    )
    ticks, rate, px = plain.ticks, WinRate(), jitter_px(scenario.level, cache)
    for number in race.runs:
        rng, strength = SeededRandom(race.seed, "race", number), _STRENGTHS[number % len(_STRENGTHS)]
        result = play(setting, jittered(race.script, rng, px, strength), cache)
        ticks, rate = ticks + result.ticks, rate + WinRate(result.outcome == "won", 1)
        if rate.runs - rate.wins > race.losses_allowed:
            break
    return _RaceResult(ticks, plain.ink, rate)


def _meets_expect(scenario: Scenario, cache: BuildCache) -> bool:
    expect = scenario.expect
    return expect in (Expect(), Expect(outcome="won")) or not check(summarise(scenario, cache)[0], expect)
