"""Finds a small change to a script that meets its scenario's `expect` again."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from math import fsum, inf
from typing import Literal, NamedTuple, get_args

from simcore.engine.cache import BuildCache
from simcore.errors import SimcoreError, SimulationError
from simcore.geometry.maths import distance
from simcore.model.inputs import Hold
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.programs.failures import ProgramError
from simcore.replay.trace import Run
from simcore.rng import SeededRandom
from simcore.runner.expectations import check
from simcore.runner.summary import final_vars, summarise
from simcore.search import BUDGET, START_TICKS, margin, script_edits
from simcore.search.attempts import attempt, controls_for
from simcore.search.budget import SearchBudget
from simcore.search.script_edits import EditedScript, ScriptEdit, apply_edit, script_of
from simcore.search.scripts import Key, Script
from simcore.search.solving import SearchResult, confirm, measured, solve_in

RepairPreference = Literal["robust", "small"]

_AMOUNTS = (*range(1, 13), 14, 16, 20, 24, 28, 32, 40, 48)  # Ticks or px.
_TAP_EVERY = 6  # Ticks.
_ROUND_SIZE = 48
_BEST_KEPT = 12
_FAILURE_COST = 100.0  # px that a wrong count of events, or any other broken expectation, is charged.


class _Score(NamedTuple):
    ticks: int
    fault: float  # 0 if, and only if, the run meets `expect`.


def repair(
    scenario: Scenario,
    *,
    prefer: RepairPreference = "robust",
    seed: int = 0,
    budget: int = BUDGET,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SearchResult:
    """Changes the script's keys and strokes, and nothing else, until the run meets `expect`."""
    with SearchBudget(budget, time_limit, workers, scheduler) as search_budget:
        return repair_in(search_budget, scenario, prefer, seed)


def repair_in(budget: SearchBudget, scenario: Scenario, prefer: RepairPreference, seed: int) -> SearchResult:
    if prefer not in get_args(RepairPreference):
        raise SimcoreError(f"prefer must be robust or small, not {prefer!r}")
    if scenario.expect == Expect():
        raise SimcoreError("expect: there is none to meet; write one, or use `simcore solve`")
    with budget.limited_for(scenario):
        return _repair(budget, scenario, prefer, seed)


def _repair(budget: SearchBudget, scenario: Scenario, prefer: RepairPreference, seed: int) -> SearchResult:
    script = scenario.script
    try:
        if (unchanged := confirm(budget, scenario, [])).found:
            return measured(budget, unchanged, seed)
    except ProgramError as error:
        if error.reason != "exit" or not error.tick:  # Many games exit when the player dies.
            raise
    repairer = _Repairer(budget, scenario, seed)
    with budget.limited_to(budget.fraction(3)):
        repairer.try_single_edits()
    with budget.limited_to(budget.fraction(4)):
        if longer := repairer.try_actions():
            edits = script_edits.describe_rewrite(script, longer)
            return measured(budget, confirm(budget, with_changes(scenario, script=longer), edits), seed)
    with budget.limited_to(budget.fraction(2)):
        repairer.combine_edits()
    # A search can look for a level's win, but not for a program's.
    must_win = scenario.expect.outcome == "won" and not scenario.program
    if must_win and not repairer.repaired and budget.available:
        fixed = with_changes(scenario, ticks=scenario.ticks)  # Stated, so that the search keeps to it.
        fresh = solve_in(budget, fixed, None, "robust" if prefer == "robust" else "ink", seed)
        edits = script_edits.describe_rewrite(script, fresh.scenario.script)
        if (result := confirm(budget, with_changes(scenario, script=fresh.scenario.script), edits)).found:
            return replace(result, robustness=fresh.robustness)
    edited = repairer.smallest()
    if prefer == "robust" and repairer.repaired and must_win:
        with budget.limited_to(min(budget.fraction(1), margin.effort(scenario))):
            edited = _with_margin(budget, scenario, edited, seed)
    repaired = with_changes(scenario, script=script_of(edited))
    return measured(budget, confirm(budget, repaired, script_edits.edits(script, edited)), seed)


def _with_margin(budget: SearchBudget, scenario: Scenario, edited: EditedScript, seed: int) -> EditedScript:
    """Moves the inputs that had to change further, to where they win most often under jitter."""
    old, start = scenario.script, script_of(edited)
    numbers = [number for number, item in enumerate(edited) if item]  # In the old script, of each in the new.
    changed = {place for place, number in enumerate(numbers) if edited[number] != old[number]}
    units = [edit for edit in script_edits.unit_edits(start) if changed.issuperset(edit.items)]
    if not units:
        return edited

    def aligned(script: Script) -> EditedScript:
        return tuple(map(dict(zip(numbers, script, strict=True)).get, range(len(old))))

    def mutate(script: Script, rng: SeededRandom) -> Script:
        return script_of(apply_edit(tuple(script), rng.choice(units).times(rng.biased_choice(_AMOUNTS))))

    def smaller(script: Script) -> list[Script]:
        size, reverts = (
            script_edits.size(old, aligned(script)),
            script_edits.partial_reverts(old, aligned(script)),
        )
        scripts = [script_of(one) for one in reverts if script_edits.size(old, one) < size]
        return [one for one in scripts if len(one) == len(script)]

    with budget.limited_to(budget.fraction(3) * 2):
        best = margin.maximise_margin(budget, scenario, start, mutate, seed)
    return aligned(margin.reduce_keeping_margin(budget, scenario, best, smaller, seed).script)


class _Repairer:
    def __init__(self, budget: SearchBudget, scenario: Scenario, seed: int) -> None:
        self._budget, self._scenario, self._seed = budget, scenario, seed
        self._script = script = scenario.script
        self._start: EditedScript = tuple(script)
        self._units = list(script_edits.unit_edits(script))
        score = judge(scenario, self._start, budget.cache)
        budget.charge(score.ticks)
        self._failed_at = min(score.ticks, scenario.ticks)
        self._kept = [(score, self._start)]  # The best first.

    @property
    def repaired(self) -> bool:
        return not self._kept[0][0].fault

    def try_single_edits(self) -> None:
        """Tries single edits in order of size, so that the first to work is the smallest."""
        units = self._before(self._kept[0][0].ticks)
        sized = [(script_edits.size(self._script, apply_edit(self._start, unit)), unit) for unit in units]
        edits = [(size * amount, unit.times(amount)) for size, unit in sized if size for amount in _AMOUNTS]
        for items in script_edits.gestures(self._script):
            drop = ScriptEdit(items, drop=True)
            edits.append((script_edits.size(self._script, apply_edit(self._start, drop)), drop))
        edits.sort(key=lambda edit: edit[0])
        self._try(apply_edit(self._start, edit) for _, edit in edits)

    def try_actions(self) -> Script | None:
        """Tries one more press of each action, the latest first. Returns the first script that passes."""
        end, actions = self._failed_at, [] if self.repaired else self._scenario.level.actions or []
        if not actions:
            return None
        players = controls_for(self._scenario, self._budget.cache).players
        keys = [Key(who, action) for who in players for action in actions]
        taps = (
            Hold(key.name, 2, tick=tick, who=key.addressee)
            for tick in range(end, -1, -_TAP_EVERY)
            for key in keys
        )
        scores = self._budget.map(judge, self._scenario, ((*self._script, tap) for tap in taps))
        passed = next((script_of(edited) for edited, score in scores if not score.fault), None)
        return passed and sorted(passed, key=lambda item: item.tick or 0)

    def combine_edits(self) -> None:
        """Adds random edits to the edited scripts that have come closest."""
        for number in count():
            if self.repaired or not self._units or not self._budget.available:
                return
            rng, variants = SeededRandom(self._seed, "repair", number), []
            for _ in range(_ROUND_SIZE):
                score, edited = rng.biased_choice(self._kept)
                units = self._before(score.ticks) or self._units
                for _ in range(rng.choice([1, 1, 2, 3])):
                    edited = apply_edit(edited, rng.biased_choice(units).times(rng.biased_choice(_AMOUNTS)))
                variants.append(edited)
            self._try(variants)

    def smallest(self) -> EditedScript:
        """Returns the best edited script, with its edits reverted as far as it goes on passing."""
        while self.repaired:
            best = self._kept[0][1]
            whole = script_edits.size(self._script, best)
            self._try(
                d
                for d in script_edits.partial_reverts(self._script, best)
                if script_edits.size(self._script, d) < whole
            )
            if self._kept[0][1] is best:
                break
        return self._kept[0][1]

    def _before(self, tick: int) -> list[ScriptEdit]:
        """Returns the edits that can matter to a run which ended at this tick, the latest first."""
        return [
            u
            for u in reversed(self._units)
            if (self._script[u.items[0]].tick or 0) < tick + _AMOUNTS[-1] // 4
        ]

    def _try(self, variants: Iterable[EditedScript]) -> None:
        """Runs the variants until one passes. Of those that fail alike, it keeps the first."""
        for edited, score in self._budget.map(judge, self._scenario, variants):
            if not score.fault:
                self._kept = [(score, edited)]
                return
            if all(score.fault != other.fault for other, _ in self._kept):
                self._kept = sorted([*self._kept, (score, edited)], key=lambda kept: kept[0].fault)[
                    :_BEST_KEPT
                ]


def judge(scenario: Scenario, edited: EditedScript, cache: BuildCache) -> _Score:
    """Scores an edited script: by the heuristic if it should win and does not, and else by what it fails."""
    script, expect, ticks = script_of(edited), scenario.expect, 0
    if scenario.program:
        ticks = START_TICKS
    elif expect.outcome == "won":
        result = attempt(scenario, script, cache)
        if result.remaining:
            return _Score(
                result.ticks,
                _FAILURE_COST
                * (
                    len(expect.events)
                    + len(expect.at)
                    + len(expect.vars or ())
                    + len(expect.always or ())
                    + 1
                )
                + result.remaining,
            )
        ticks = result.ticks
    try:
        trace, _ = summarise(with_changes(scenario, script=script), cache)
    except SimulationError:
        return _Score(ticks + scenario.ticks, inf)
    failed = check(trace, expect)
    return _Score(
        ticks + trace.ticks, _FAILURE_COST * len(failed) + _misses(trace, expect) if failed else 0.0
    )


def _misses(trace: Run, expect: Expect) -> float:
    """Returns how far the run is from its checkpoints, its deadline and its variables."""
    misses = [0.0 if expect.by_tick is None else max(0.0, trace.ticks - expect.by_tick)]
    for checkpoint in expect.at:
        state = trace.frame(min(checkpoint.tick, trace.ticks)).bodies.get(checkpoint.body)
        misses.append(distance((state.x, state.y), checkpoint.position) if state else _FAILURE_COST)
    found = final_vars(trace) if expect.vars else {}
    for name, wanted in (expect.vars or {}).items():
        if isinstance(value := found.get(name), int | float) and isinstance(wanted, int | float):
            misses.append(_FAILURE_COST * abs(value - wanted) / (abs(wanted) or 1.0))
    return fsum(misses)
