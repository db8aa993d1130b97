"""Explores for a script that meets a program's `win`."""

from simcore.errors import Fault
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.search.answers import SearchResult, confirm
from simcore.search.core.budget import Budget
from simcore.search.explore.explorer import Explorer, way_of
from simcore.search.explore.shrinking import shortened
from simcore.search.explore.walker import Walk, Way

_TIDYING_TICKS = 6_000


def explore_to_win(budget: Budget, scenario: Scenario, limit: int, seed: int) -> SearchResult:
    """Returns the first win by tick `limit` that an ordinary run confirms, or else the closest attempt."""
    scenario = with_changes(scenario, expect=Expect(outcome="won", by_tick=scenario.expect.by_tick))

    def answer(way: Way, ticks: int) -> SearchResult:
        return confirm(budget, with_changes(way.scenario(scenario), ticks=ticks))

    def wins_at(walk: Walk) -> int | None:
        return walk.way.tick if walk.won and walk.way.tick <= limit else None

    with (
        budget.share(at_most=budget.allowance(scenario)),
        Explorer(budget, scenario, seed, limit) as explorer,
    ):
        for walk in explorer.walks([way_of(with_changes(scenario, ticks=min(scenario.ticks, limit)))]):
            if walk.won:
                with budget.share(at_most=_TIDYING_TICKS):
                    short = shortened(budget, explorer.walker, walk.way, wins_at)
                for way in [short] if short == walk.way else [short, walk.way]:
                    try:
                        result = answer(way, min(max(scenario.ticks, way.tick + way.tick // 4), limit))
                    except Fault:
                        continue
                    if result.found:
                        return result
        goals = explorer.archive.groups.get(("goal", ""))
    closest = goals[min(goals)].way.until(goals[min(goals)].tick) if goals else Way(scenario.seed or 0, [], 1)
    return answer(closest, closest.tick)
