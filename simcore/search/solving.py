"""Finds a script that wins a level."""

from dataclasses import dataclass, field
from typing import Literal

from simcore.errors import SimcoreError
from simcore.files import FilePath
from simcore.model.inputs import Hold
from simcore.model.scenario import Expect, Scenario
from simcore.replay.replay import Replay
from simcore.runner.expectations import check
from simcore.runner.playback import require_level
from simcore.runner.simulation import run
from simcore.search import BUDGET
from simcore.search.attempts import Candidate, controls_for
from simcore.search.best_first import search_keys
from simcore.search.budget import SearchBudget
from simcore.search.scripts import (
    KEY_INPUTS,
    PEN_INPUTS,
    is_drawing_level,
    save_scenario,
    scenario_data,
    validated,
    with_changes,
    without,
)
from simcore.search.stroke_search import search_strokes

InputKind = Literal["keys", "pen"]

_DEFAULT_TICK_LIMIT = 36_000  # The most ticks that a hero may take, in a scenario that does not give `ticks`.


@dataclass(frozen=True)
class SearchResult:
    """The result of `solve` or `repair`. If nothing was found, the scenario is the closest attempt."""

    found: bool
    scenario: Scenario = field(repr=False)
    replay: Replay = field(repr=False)  # An ordinary run of the scenario.
    searched: int  # Ticks.
    timed_out: bool
    edits: list[str] = field(default_factory=list)

    def save(self, path: FilePath) -> None:
        """Writes the scenario as JSON, with its level written in."""
        save_scenario(self.scenario, path)


def solve(
    scenario: Scenario,
    *,
    using: InputKind | None = None,
    seed: int = 0,
    budget: int = BUDGET,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SearchResult:
    """Searches for keys or strokes that win. The script's inputs of other kinds are kept."""
    with SearchBudget(budget, time_limit, workers, scheduler) as search_budget:
        return solve_in(search_budget, scenario, using, seed)


def solve_in(budget: SearchBudget, scenario: Scenario, using: InputKind | None, seed: int) -> SearchResult:
    require_level(scenario, "solve")
    script = search(budget, scenario, using, seed).script
    expect = Expect(outcome="won", by_tick=scenario.expect.by_tick)
    result = confirm(
        budget, with_changes(scenario, script=script, expect=expect, ticks=tick_limit(scenario)), []
    )
    if "ticks" in scenario.model_fields_set or tick_limit(scenario) <= scenario.ticks:
        return result
    ends = [(item.tick or 0) + (item.ticks if isinstance(item, Hold) else 0) for item in script]
    needed = result.replay.ticks if result.found else max(ends, default=0)
    return confirm(budget, with_changes(result.scenario, ticks=max(scenario.ticks, needed + needed // 4)), [])


def confirm(budget: SearchBudget, scenario: Scenario, edits: list[str]) -> SearchResult:
    """Checks a search's answer by an ordinary run of the data that would be saved."""
    scenario = validated(scenario_data(scenario), scenario)
    replay = run(scenario)
    return SearchResult(not check(replay), scenario, replay, budget.spent, budget.timed_out, edits)


def search(
    budget: SearchBudget, scenario: Scenario, using: InputKind | None, seed: int, pickup: int | None = None
) -> Candidate:
    """Returns the whole script that comes closest to a win, or to the pickup with this collider number."""
    candidates, kinds = list[Candidate](), _input_kinds(scenario, using)
    for number, one in enumerate(kinds):
        kept = without(scenario.script, KEY_INPUTS if one == "keys" else PEN_INPUTS)
        ticks = tick_limit(scenario) if one == "keys" else min(scenario.ticks, tick_limit(scenario))
        setting = with_changes(scenario, script=kept, ticks=ticks)
        with budget.limited_to(budget.fraction(len(kinds) - number)):
            if one == "pen":
                candidate = search_strokes(setting, budget, pickup, seed)
            else:
                candidate = search_keys(setting, controls_for(scenario, budget.cache), budget, pickup)
        script = candidate.script + kept if one == "pen" else kept + candidate.script
        candidates.append(candidate._replace(script=sorted(script, key=lambda item: item.tick or 0)))
        if not candidate.remaining:
            break
    found = frozenset[int]().union(*(candidate.collected for candidate in candidates))
    return min(candidates, key=lambda candidate: candidate.remaining)._replace(collected=found)


def _input_kinds(scenario: Scenario, using: InputKind | None) -> list[InputKind]:
    has_hero = scenario.level.hero_start() is not None
    if using not in (None, "keys", "pen"):
        raise SimcoreError(f"using must be keys or pen, not {using!r}")
    if using == "keys" and not has_hero:
        raise SimcoreError("the level has no hero for keys to move; give it one, or search using the pen")
    if not has_hero and scenario.level.win is None:
        raise SimcoreError("level.win: a level with no hero and no `win` has nothing to search for")
    if using or not has_hero:
        return [using or "pen"]
    return ["keys", "pen"] if is_drawing_level(scenario.level) else ["keys"]


def tick_limit(scenario: Scenario) -> int:
    """Returns the last tick at which a win counts."""
    stated = "ticks" in scenario.model_fields_set or scenario.level.hero_start() is None
    ticks, by_tick = scenario.ticks if stated else _DEFAULT_TICK_LIMIT, scenario.expect.by_tick
    return ticks if by_tick is None else min(ticks, by_tick)
