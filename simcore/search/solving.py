"""Finds a script that wins a level."""

from dataclasses import dataclass, field, replace
from typing import get_args

from simcore.errors import SimcoreError
from simcore.files import FilePath
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.replay.replay import Replay
from simcore.runner.expectations import check
from simcore.runner.playback import require_level
from simcore.runner.simulation import run
from simcore.search import BUDGET
from simcore.search.budget import SearchBudget
from simcore.search.jitter import RUNS, measure_robustness
from simcore.search.margin import effort
from simcore.search.scripts import Script, end_of, save_scenario, scenario_data, validated
from simcore.search.strategy import Preference, Solver, input_kinds, tick_limit

_ROBUST_ENOUGH = 0.9  # Keys that win this share of jittered runs are left as they are.
_MIN_RUNS = 20  # A script that is costly to run gets fewer jittered runs, down to this.


@dataclass(frozen=True)
class SearchResult:
    """The result of `solve` or `repair`. If nothing was found, the scenario is the closest attempt."""

    found: bool
    scenario: Scenario = field(repr=False)
    replay: Replay = field(repr=False)  # An ordinary run of the scenario.
    searched: int  # Ticks.
    timed_out: bool
    edits: list[str] = field(default_factory=list)
    robustness: float | None = None  # The share of jittered runs that win.

    def save(self, path: FilePath) -> None:
        """Writes the scenario as JSON, with its level written in."""
        save_scenario(self.scenario, path)


def solve(
    scenario: Scenario,
    *,
    using: str | None = None,
    prefer: Preference = "robust",
    seed: int = 0,
    budget: int = BUDGET,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SearchResult:
    """Searches for keys, strokes or placements that win. The script's inputs of other kinds are kept."""
    with SearchBudget(budget, time_limit, workers, scheduler) as search_budget:
        return solve_in(search_budget, scenario, using, prefer, seed)


def solve_in(
    budget: SearchBudget, scenario: Scenario, using: str | None, prefer: Preference, seed: int
) -> SearchResult:
    require_level(scenario, "solve")
    if prefer not in get_args(Preference):
        raise SimcoreError(f"prefer must be robust or ink, not {prefer!r}")
    kinds = input_kinds(scenario, using)
    solver = Solver(budget, scenario, kinds, seed)
    script, remaining, _ = solver.find()
    if remaining or prefer == "ink":
        return measured(
            budget, _result(budget, scenario, script if remaining else solver.least_ink(script)), seed
        )
    if kinds == ["keys"]:
        result = measured(budget, _result(budget, scenario, solver.followed_through(script)), seed)
        if (result.robustness or 0.0) >= _ROBUST_ENOUGH:
            return result
    return measured(budget, _result(budget, scenario, solver.most_margin(script)), seed)


def measured(budget: SearchBudget, result: SearchResult, seed: int) -> SearchResult:
    """Adds a win's robustness. Like the run that confirms an answer, this is not charged to the budget."""
    if not result.found or result.replay.outcome != "won" or result.scenario.program:
        return result
    affordable = effort(result.scenario) // (4 * max(result.replay.ticks, 1))
    runs = min(max(affordable, _MIN_RUNS), RUNS)
    with budget.uncharged():
        return replace(result, robustness=measure_robustness(budget, result.scenario, seed, runs).share)


def _result(budget: SearchBudget, scenario: Scenario, script: Script) -> SearchResult:
    """Confirms the script. A scenario that gives no `ticks` gets as many as it needs."""
    script = sorted(script, key=lambda item: item.tick or 0)
    expect, limit = Expect(outcome="won", by_tick=scenario.expect.by_tick), tick_limit(scenario)
    result = confirm(budget, with_changes(scenario, script=script, expect=expect, ticks=limit), [])
    if "ticks" in scenario.model_fields_set or limit <= scenario.ticks:
        return result
    needed = result.replay.ticks if result.found else max(map(end_of, script), default=0)
    return confirm(budget, with_changes(result.scenario, ticks=max(scenario.ticks, needed + needed // 4)), [])


def confirm(budget: SearchBudget, scenario: Scenario, edits: list[str]) -> SearchResult:
    """Checks a search's answer by an ordinary run of the data that would be saved."""
    scenario = validated(scenario_data(scenario), scenario)
    replay = run(scenario)
    return SearchResult(not check(replay), scenario, replay, budget.spent, budget.timed_out, edits)
