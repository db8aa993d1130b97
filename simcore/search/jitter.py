"""Measures how often a script still wins when a human hand plays it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import sqrt

from simcore.engine.cache import BuildCache
from simcore.engine.scene import Scene
from simcore.geometry.maths import norm
from simcore.model.inputs import Input, Place
from simcore.model.level import Level
from simcore.model.scenario import Scenario, with_changes
from simcore.rng import SeededRandom
from simcore.search.attempts import play
from simcore.search.budget import SearchBudget
from simcore.search.script_edits import (
    EditedScript,
    ScriptEdit,
    apply_edit,
    gestures,
    points_of,
    script_of,
    with_points,
)
from simcore.search.scripts import Script

RUNS = 100
_TICKS = 2  # The most by which a hand is early or late.
_PX = 6.0  # The most by which it misplaces a whole stroke. Each point is off by up to half as much again.
_DEGREES = 3.0  # The most by which it turns a placed object.
_MAX_SHARE_OF_LEVEL = 0.02  # Of its diagonal. This limits `_PX` in a level with tiny units.
_Z = 1.96  # Standard deviations, for 95% confidence.


@dataclass(frozen=True)
class WinRate:
    wins: int = 0
    runs: int = 0

    def __add__(self, other: "WinRate") -> "WinRate":
        return WinRate(self.wins + other.wins, self.runs + other.runs)

    @property
    def share(self) -> float | None:
        return self.wins / self.runs if self.runs else None

    def interval(self) -> tuple[float, float]:
        """Returns Wilson's 95% confidence interval for the share."""
        if not self.runs:
            return 0.0, 1.0
        centre = self.wins + _Z * _Z / 2.0
        spread = _Z * sqrt(self.wins * (self.runs - self.wins) / self.runs + _Z * _Z / 4.0)
        total = self.runs + _Z * _Z
        return max(0.0, (centre - spread) / total), min(1.0, (centre + spread) / total)


def jitter_px(level: Level, cache: BuildCache) -> float:
    """Returns the most by which a whole stroke or placement is moved."""
    x0, y0, x1, y1 = cache.get("jitter", level, lambda: level.bounds or Scene(level, cache).extent)
    return min(_PX, _MAX_SHARE_OF_LEVEL * norm(x1 - x0, y1 - y0))


def jittered(script: Script, rng: SeededRandom, px: float, strength: float = 1.0) -> Script:
    """Moves each of the player's inputs a little in time and place. Small errors are the most common."""
    edited: EditedScript = tuple(script)
    ticks, px = strength * _TICKS + 0.5, strength * px
    for items in gestures(script):
        start, end = round(rng.triangular(ticks)), round(rng.triangular(ticks))
        edited = apply_edit(edited, ScriptEdit(items, start, end, rng.triangular(px), rng.triangular(px)))
    return [_jittered_shape(item, rng, px / 2.0, strength * _DEGREES) for item in script_of(edited)]


def _jittered_shape(item: Input, rng: SeededRandom, px: float, degrees: float) -> Input:
    """Turns a placement, or moves each point of a stroke by itself."""
    if isinstance(item, Place):  # One with no angle has its prefab's, and the player does not turn it.
        return item if item.angle is None else replace(item, angle=item.angle + rng.triangular(degrees))
    return with_points(item, [(x + rng.triangular(px), y + rng.triangular(px)) for x, y in points_of(item)])


def measure_robustness(budget: SearchBudget, scenario: Scenario, seed: int, runs: int = RUNS) -> WinRate:
    """Runs jittered copies of the scenario's script. No search is tuned on these jitters."""
    px = jitter_px(scenario.level, budget.cache)
    scripts = (jittered(scenario.script, SeededRandom(seed, "jitter", n), px) for n in range(runs))
    return win_rate(budget, scenario, scripts)


def win_rate(budget: SearchBudget, scenario: Scenario, scripts: Iterable[Script]) -> WinRate:
    """Runs each script, while the budget lasts."""
    setting = scenario if scenario.level.hero_start() else with_changes(scenario, stop_at_rest=True)
    outcomes = [result.outcome for _, result in budget.map(play, setting, scripts)]
    return WinRate(outcomes.count("won"), len(outcomes))
