"""Confirms what a search has found, and measures it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from simcore.files import FilePath
from simcore.model.scenario import Scenario
from simcore.replay.replay import Replay
from simcore.runner.expectations import check
from simcore.runner.simulation import run
from simcore.search.core.budget import Budget
from simcore.search.robustness import RUNS, effort, measure_robustness
from simcore.search.saving import save_scenario, scenario_data, validated
from simcore.subjects import subject_of

if TYPE_CHECKING:
    from simcore.search.stuck import Stuck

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
    stuck: "Stuck | None" = None  # If `solve` found no keys for a hero.

    def save(self, path: FilePath) -> None:
        """Writes the scenario as JSON, with its level written in."""
        save_scenario(self.scenario, path)


def confirm(budget: Budget, scenario: Scenario, edits: Sequence[str] = ()) -> SearchResult:
    """Checks a search's answer by an ordinary run of the data that would be saved."""
    scenario = validated(scenario_data(scenario), scenario)
    replay = run(scenario)
    return SearchResult(not check(replay), scenario, replay, budget.spent, budget.timed_out, list(edits))


def measured(budget: Budget, result: SearchResult, seed: int) -> SearchResult:
    """Adds a win's robustness. Like the run that confirms an answer, this is not charged to the budget."""
    if not (result.found and result.replay.outcome == "won" and subject_of(result.scenario).has_level):
        return result
    runs = min(max(effort(result.scenario) // (4 * max(result.replay.ticks, 1)), _MIN_RUNS), RUNS)
    with budget.uncharged():
        return replace(result, robustness=measure_robustness(budget, result.scenario, seed, runs).share)
