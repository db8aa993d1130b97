"""Finds a small change to a script that meets its scenario's `expect` again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from math import fsum, inf
from typing import Literal, NamedTuple, get_args

from simcore.engine.cache import BuildCache
from simcore.errors import Fault, SimcoreError, SimulationError
from simcore.geometry.maths import distance
from simcore.model.inputs import Hold
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.model.timeline import tick_of
from simcore.replay.replay import Replay
from simcore.replay.run import Run
from simcore.rng import SeededRandom
from simcore.runner.expectations import check
from simcore.search import edits
from simcore.search.answers import SearchResult, confirm, measured
from simcore.search.attempts import attempt, players_of
from simcore.search.core.budget import Budget
from simcore.search.core.climb import Climber, generations, with_distinct
from simcore.search.core.reduce import reduce
from simcore.search.edits import Edited, apply_edit, script_of
from simcore.search.retime import retime
from simcore.search.robustness import Races, effort
from simcore.search.scripts import Key, Script
from simcore.search.solve import solve_in
from simcore.subjects import subject_of

RepairPreference = Literal["robust", "small"]

_AMOUNTS = (*range(1, 13), 14, 16, 20, 24, 28, 32, 40, 48)  # Ticks or px.
_LATE_TICKS = 12  # An input so soon after a run's end may yet be moved into it.
_TAP_EVERY = 6  # Ticks.
_OFFSPRING = 48
_CLIMBER = Climber(survivors=12)
_FAILURE_COST = 100.0  # px that a wrong count of events, or any other broken expectation, is charged.


class _Judged(NamedTuple):
    edited: Edited
    ticks: int
    cost: float  # 0 if, and only if, the run meets `expect`.


def repair(
    scenario: Scenario,
    *,
    golden: Replay | None = None,
    prefer: RepairPreference = "robust",
    seed: int = 0,
    budget: int | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SearchResult:
    """Changes the script's keys and strokes, and nothing else, until the run meets `expect`."""
    with Budget(budget, time_limit, workers, scheduler) as search_budget:
        return repair_in(search_budget, scenario, prefer, seed, golden)


def repair_in(
    budget: Budget, scenario: Scenario, prefer: RepairPreference, seed: int, golden: Replay | None = None
) -> SearchResult:
    if prefer not in get_args(RepairPreference):
        raise SimcoreError(f"prefer must be robust or small, not {prefer!r}")
    if golden and (retimed := retime(budget, scenario, golden)):
        return retimed
    if scenario.expect == Expect():
        untimed = ", and no change of timing gives the golden's play" if golden else ""
        raise SimcoreError(f"expect: there is none to meet{untimed}; write one, or use `simcore solve`")
    try:
        if (unchanged := confirm(budget, scenario)).found:
            return measured(budget, unchanged, seed)
    except Fault as error:
        if not error.quit or not error.tick:  # Many games exit when the player dies.
            raise
    with budget.renewed_for(scenario):
        return _Repairer(budget, scenario, seed).run(prefer)


class _Repairer:
    def __init__(self, budget: Budget, scenario: Scenario, seed: int) -> None:
        self._budget, self._scenario, self._seed, self._script = budget, scenario, seed, scenario.script
        self._units = list(edits.unit_edits(self._script))[::-1]  # The latest first.
        self._judged = partial(budget.map, judge, scenario)

    def run(self, prefer: RepairPreference) -> SearchResult:
        """Tries one edit, then one more press, then several edits, and at last a new script."""
        budget, scenario, old = self._budget, self._scenario, self._script
        unedited: Edited = list(old)
        kept = [failure := budget.run(judge, scenario, unedited)]
        with budget.share(1 / 3):
            kept = with_distinct(kept, self._judged(self._single_edits(failure.ticks)))
        with budget.share(1 / 4):
            for one in self._judged(self._with_a_tap(failure.ticks)) if kept[0].cost else ():
                if not one.cost:
                    return measured(
                        budget, self._rewritten(sorted(script_of(one.edited), key=tick_of)), self._seed
                    )
        with budget.share(1 / 2 if self._units else 0):
            best = _CLIMBER.climb(budget, kept, self._breed, generations(self._seed, "repair"))[0]
        if best.cost and scenario.expect.outcome == "won" and budget.available:
            fixed = with_changes(scenario, ticks=scenario.ticks)  # Stated, so that the search keeps to it.
            fresh = solve_in(budget, fixed, None, "robust" if prefer == "robust" else "ink", self._seed)
            if (result := self._rewritten(fresh.scenario.script)).found:
                return replace(result, robustness=fresh.robustness)
        edited = best.edited
        if not best.cost:
            edited = reduce(budget, edited, [partial(edits.partial_reverts, old)], self._meeting_expect)
            if prefer == "robust" and _must_win(scenario):
                with budget.share(at_most=effort(scenario)):
                    edited = self._most_robust(edited)
        repaired = with_changes(scenario, script=script_of(edited))
        return measured(budget, confirm(budget, repaired, edits.describe_edits(old, edited)), self._seed)

    def _rewritten(self, script: Script) -> SearchResult:
        changes = edits.describe_rewrite(self._script, script)
        return confirm(self._budget, with_changes(self._scenario, script=script), changes)

    def _meeting_expect(self, candidates: Iterable[Edited]) -> Iterator[Edited | None]:
        return (None if one.cost else one.edited for one in self._judged(candidates))

    def _units_before(self, end: int) -> list[edits.Edit]:
        """Returns the edits that can matter to a run which ended at this tick."""
        return [unit for unit in self._units if tick_of(self._script[unit.items[0]]) < end + _LATE_TICKS]

    def _single_edits(self, end: int) -> Iterator[Edited]:
        """Yields the script with each single edit, in order of size, so the first to work is the smallest."""
        old: Edited = list(self._script)
        sized = list[tuple[float, edits.Edit]]()
        for unit in self._units_before(end):
            if step := edits.size(self._script, apply_edit(old, unit)):
                sized += [(step * amount, unit.times(amount)) for amount in _AMOUNTS]
        sized += [(edits.DROP_SIZE * len(items), edits.Edit(items)) for items in edits.gestures(self._script)]
        for _, edit in sorted(sized, key=lambda entry: entry[0]):
            dropped = [None if number in edit.items else item for number, item in enumerate(old)]
            yield apply_edit(old, edit) if any(edit.amounts) else dropped

    def _with_a_tap(self, end: int) -> Iterator[Edited]:
        """Yields the script with one more press of each action, the latest first."""
        if actions := self._scenario.level.actions:
            players = players_of(self._scenario, self._budget.cache).names
            for tick in range(min(end, self._scenario.ticks), -1, -_TAP_EVERY):
                for key in (Key(who, action) for who in players for action in actions):
                    yield [*self._script, Hold(key.name, 2, tick=tick, who=key.addressee)]

    def _breed(self, kept: list[_Judged], rng: SeededRandom) -> list[_Judged]:
        """Adds random edits to the edited scripts that have come closest."""
        offspring = []
        for _ in range(_OFFSPRING):
            edited, ticks, _ = rng.biased_choice(kept)
            units = self._units_before(ticks) or self._units
            for _ in range(rng.choice([1, 1, 2, 3])):
                edited = apply_edit(edited, rng.biased_choice(units).times(rng.biased_choice(_AMOUNTS)))
            offspring.append(edited)
        return with_distinct(kept, self._judged(offspring))

    def _most_robust(self, edited: Edited) -> Edited:
        """Moves the inputs that had to change further, to where they win most often under jitter."""
        old, new = [was for was, now in zip(self._script, edited, strict=True) if now], script_of(edited)
        units = [unit for unit in edits.unit_edits(new) if all(old[n] != new[n] for n in unit.items)]
        if not units:
            return edited

        def mutate(script: Script, rng: SeededRandom) -> Script:
            return apply_edit(script, rng.choice(units).times(rng.biased_choice(_AMOUNTS)))

        races = Races(self._budget, self._scenario, self._seed)
        with self._budget.share(2 / 3):
            best = races.most_robust(new, mutate)
        moved = iter(races.smallest(best, [partial(edits.partial_reverts, old)]))
        return [item and next(moved) for item in edited]


def _must_win(scenario: Scenario) -> bool:
    return scenario.expect.outcome == "won" and subject_of(scenario).has_level


def judge(scenario: Scenario, edited: Edited, cache: BuildCache) -> _Judged:
    """Costs an edited script: by the heuristic if it should win and does not, and else by what it fails."""
    script, expect, ticks = script_of(edited), scenario.expect, 0
    if _must_win(scenario):
        result = attempt(scenario, script, cache)
        if result.cost:  # It counts as failing everything.
            checks = 1 + sum(len(one or ()) for one in (expect.events, expect.at, expect.vars, expect.always))
            return _Judged(edited, result.ticks, _FAILURE_COST * checks + result.cost)
        ticks = result.ticks
    try:
        run = subject_of(with_changes(scenario, script=script)).summarise(cache)
    except SimulationError:
        return _Judged(edited, ticks + scenario.ticks, inf)
    failed = len(check(run, expect))
    return _Judged(
        edited, ticks + run.ticks, _FAILURE_COST * failed + _misses(run, expect) if failed else 0.0
    )


def _misses(run: Run, expect: Expect) -> float:
    """Returns how far the run is from its checkpoints, its deadline and its variables."""
    misses = [0.0 if expect.by_tick is None else max(0.0, run.ticks - expect.by_tick)]
    for checkpoint in expect.at:
        state = run.frame(min(checkpoint.tick, run.ticks)).bodies.get(checkpoint.body)
        misses.append(distance((state.x, state.y), checkpoint.position) if state else _FAILURE_COST)
    found = run.final_vars() if expect.vars else {}
    for name, wanted in (expect.vars or {}).items():
        if isinstance(value := found.get(name), int | float) and isinstance(wanted, int | float):
            misses.append(_FAILURE_COST * abs(value - wanted) / (abs(wanted) or 1.0))
    return fsum(misses)
