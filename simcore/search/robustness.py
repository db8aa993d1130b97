"""Measures and raises a script's robustness: how often it still wins when a human hand plays it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import sqrt
from typing import NamedTuple

from simcore.engine.cache import BuildCache
from simcore.engine.scene import Scene
from simcore.geometry.maths import norm
from simcore.model.inputs import Input, Place
from simcore.model.level import Level, bodies_in
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.rng import SeededRandom
from simcore.runner.expectations import check
from simcore.search.attempts import Attempt, play
from simcore.search.core.budget import Budget
from simcore.search.core.climb import Climber, best_first, generations
from simcore.search.core.reduce import Pass, reduce
from simcore.search.edits import Edit, apply_edit, gestures, points_of, with_points
from simcore.search.scripts import Script
from simcore.subjects import subject_of

RUNS = 100
_TICKS = 2  # The most by which a hand is early or late.
_PX = 6.0  # The most by which it misplaces a whole stroke. Each point is off by up to half as much again.
_DEGREES = 3.0  # The most by which it turns a placed object.
_MAX_SHARE_OF_LEVEL = 0.02  # Of its diagonal. This limits `_PX` in a level with tiny units.
_Z = 1.96  # Standard deviations, for 95% confidence.

# Of a race's jitters in turn. Weak ones rank fragile scripts, and strong ones rank those that seldom fail.
_STRENGTHS = 1.5, 0.5, 2.0, 1.0
_RACE_RUNS, _MAX_RUNS = 12, 48  # The jittered runs that a script gets at a time, and in all.
_OFFSPRING = 16
_CLIMBER = Climber(survivors=4, patience=4, min_gain=0.03, goal=0.15)
_EFFORT = 2_000_000  # What raising robustness may cost, in ticks of a world with one moving body.
_ENDLESS_EMITTER = 100  # The bodies that one with no `count` is taken to let out.
_CHARACTER_COST = 16  # Of a character, or of game code, in dynamic bodies.


class WinRate(NamedTuple):
    wins: int = 0
    runs: int = 0

    @property
    def losses(self) -> int:
        return self.runs - self.wins

    @property
    def share(self) -> float | None:
        return self.wins / self.runs if self.runs else None

    def interval(self) -> tuple[float, float]:
        """Returns Wilson's 95% confidence interval for the share."""
        if not self.runs:
            return 0.0, 1.0
        centre, total = self.wins + _Z * _Z / 2.0, self.runs + _Z * _Z
        spread = _Z * sqrt(self.wins * self.losses / self.runs + _Z * _Z / 4.0)
        return max(0.0, (centre - spread) / total), min(1.0, (centre + spread) / total)


def win_rate(attempts: Iterable[Attempt]) -> WinRate:
    wins = [one.won for one in attempts]
    return WinRate(sum(wins), len(wins))


def play_all(budget: Budget, scenario: Scenario, scripts: Iterable[Script]) -> Iterator[Attempt]:
    """Plays each script while the budget lasts. With no hero, a run ends once the level is at rest."""
    setting = scenario if scenario.level.hero_start() else with_changes(scenario, stop_at_rest=True)
    return budget.map(play, setting, scripts)


def measure_robustness(budget: Budget, scenario: Scenario, seed: int, runs: int = RUNS) -> WinRate:
    """Runs jittered copies of the scenario's script. No search is tuned on these jitters."""
    px = jitter_px(scenario.level, budget.cache)
    scripts = (_jittered(scenario.script, SeededRandom(seed, "jitter", n), px) for n in range(runs))
    return win_rate(play_all(budget, scenario, scripts))


def jitter_px(level: Level, cache: BuildCache) -> float:
    """Returns the most by which a whole stroke or placement is moved."""
    x0, y0, x1, y1 = cache.get("jitter", level, lambda: level.bounds or Scene(level, cache).extent)
    return min(_PX, _MAX_SHARE_OF_LEVEL * norm(x1 - x0, y1 - y0))


def _jittered(script: Script, rng: SeededRandom, px: float, strength: float = 1.0) -> Script:
    """Moves each of the player's inputs a little in time and place. Small errors are the most common."""
    ticks, px, degrees = strength * _TICKS + 0.5, strength * px, strength * _DEGREES
    error = rng.triangular

    def reshaped(item: Input) -> Input:
        if isinstance(item, Place):  # One with no angle has its prefab's, and the player does not turn it.
            return item if item.angle is None else replace(item, angle=item.angle + error(degrees))
        return with_points(item, [(x + error(px / 2.0), y + error(px / 2.0)) for x, y in points_of(item)])

    for items in gestures(script):
        start, end = round(error(ticks)), round(error(ticks))
        script = apply_edit(script, Edit(items, start, end, error(px), error(px)))
    return list(map(reshaped, script))


def effort(scenario: Scenario) -> int:
    """Returns how many ticks to spend on robustness: fewer where a tick costs more."""
    level, bodies = scenario.level, bodies_in(scenario.level)
    characters = bool(level.hero_start()) + sum(bool(body.character) for body in bodies) + bool(scenario.game)
    emitted = sum(body.emitter.count or _ENDLESS_EMITTER for body in bodies if body.emitter) // 2
    return _EFFORT // (1 + sum(body.dynamic for body in bodies) + emitted + _CHARACTER_COST * characters)


class Contender(NamedTuple):
    """A script, with its record under jitter."""

    script: Script
    rate: WinRate = WinRate()
    ticks: int = 0
    qualified: bool = False  # Whether it meets `expect` as it is, and lost no more often than it might.

    @property
    def cost(self) -> float:
        """The most often that it may lose, by its record."""
        return 1.0 - self.rate.interval()[0]

    @property
    def good_enough(self) -> bool:
        return self.cost <= _CLIMBER.goal


class Races(NamedTuple):
    """Compares winning scripts by racing them. Every script meets the same jitters, in the same order."""

    budget: Budget
    scenario: Scenario
    seed: int

    def most_robust(self, script: Script, mutate: Callable[[Script, SeededRandom], Script]) -> Contender:
        """Climbs from a winning script to the one nearby that wins most often under jitter."""

        def breed(kept: list[Contender], rng: SeededRandom) -> list[Contender]:
            if (record := kept[0].rate).losses:  # Otherwise it needs only more runs.
                scripts = [mutate(rng.biased_choice(kept).script, rng) for _ in range(_OFFSPRING)]
                raced = self._race(scripts, range(_RACE_RUNS), _RACE_RUNS * record.losses // record.runs)
                rivals = best_first(one for one in raced if one.qualified)[:2]
                kept = best_first(kept + [self._raced_on(one, record.runs) for one in rivals])
            return [self._raced_on(one, one.rate.runs + _RACE_RUNS) for one in kept[:2]] + kept[2:]

        first = self._raced_on(Contender(script), 2 * _RACE_RUNS)
        return _CLIMBER.climb(self.budget, [first], breed, generations(self.seed, "margin"))[0]

    def smallest(self, best: Contender, passes: Sequence[Pass[Script]]) -> Script:
        """Reduces a script for as long as it wins as often. One with no record need only win as it is."""

        def wins_as_often(scripts: Iterable[Script]) -> Iterator[Script | None]:
            nonlocal best
            for one in self._race(scripts, range(best.rate.runs), best.rate.losses):
                best = one if one.qualified else best
                yield one.script if one.qualified else None

        return reduce(self.budget, best.script, passes, wins_as_often)

    def _raced_on(self, one: Contender, total: int) -> Contender:
        """Lengthens a script's record to so many runs."""
        runs = range(one.rate.runs, min(total, _MAX_RUNS))
        wins, count = next(self._race([one.script] if runs else [], runs, len(runs)), Contender([])).rate
        return one._replace(rate=WinRate(one.rate.wins + wins, one.rate.runs + count))

    def _race(self, scripts: Iterable[Script], runs: range, losses: int) -> Iterator[Contender]:
        return self.budget.map(
            partial(race, seed=self.seed, runs=runs, losses=losses), self.scenario, scripts
        )


def race(
    scenario: Scenario, script: Script, cache: BuildCache, seed: int, runs: range, losses: int
) -> Contender:
    """Plays a script as it is, and then under the jitters with these numbers, until it loses too often."""
    plain, expect = play(scenario, script, cache), scenario.expect
    if not plain.won or (
        expect not in (Expect(), Expect(outcome="won"))
        and check(subject_of(with_changes(scenario, script=script)).summarise(cache), expect)
    ):
        return Contender(script, ticks=plain.ticks)
    setting = with_changes(
        scenario, ticks=min(scenario.ticks, plain.ticks * 3 // 2 + scenario.level.tick_rate)
    )
    played, px = list[Attempt](), jitter_px(scenario.level, cache)
    for number in runs:
        rng, strength = SeededRandom(seed, "race", number), _STRENGTHS[number % len(_STRENGTHS)]
        played.append(play(setting, _jittered(script, rng, px, strength), cache))
        if win_rate(played).losses > losses:
            break
    rate = win_rate(played)
    return Contender(script, rate, plain.ticks + sum(one.ticks for one in played), rate.losses <= losses)
