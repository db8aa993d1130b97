"""Finding the smallest change to a script that meets its scenario's `expect` again."""

from collections.abc import Iterable
from itertools import count
from math import fsum, inf
from typing import NamedTuple

from simcore.batch.dice import Dice
from simcore.engine.cache import BuildCache
from simcore.errors import SimcoreError, SimulationError
from simcore.geometry.maths import distance
from simcore.model.scenario import Expect, Scenario
from simcore.replay.trace import Trace
from simcore.runner.expectations import check
from simcore.runner.summary import summarise
from simcore.search import BUDGET, nudges
from simcore.search.attempts import attempt
from simcore.search.lab import Lab
from simcore.search.nudges import Draft, Nudge, nudged, script_of
from simcore.search.scripts import changed
from simcore.search.solving import SearchResult, confirmed, search

_AMOUNTS = (*range(1, 13), 14, 16, 20, 24, 28, 32, 40, 48)  # Ticks or px.
_ROUND = 48
_KEPT = 12
_MISS = 100.0  # px that a wrong count of events, or any other broken expectation, is charged.


class _Verdict(NamedTuple):
    ticks: int
    fault: float  # 0 if, and only if, the run meets `expect`.


def repair(
    scenario: Scenario,
    *,
    seed: int = 0,
    budget: int = BUDGET,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SearchResult:
    """Changes the script's keys and strokes, and nothing else, until the run meets `expect`."""
    with Lab(budget, time_limit, workers, scheduler) as lab:
        return repair_in(lab, scenario, seed)


def repair_in(lab: Lab, scenario: Scenario, seed: int) -> SearchResult:
    if scenario.expect == Expect():
        raise SimcoreError("expect: there is none to meet; write one, or use `simcore solve`")
    script = scenario.script
    if (unchanged := confirmed(lab, scenario, [])).found:
        return unchanged
    mender = _Mender(lab, scenario, seed)
    with lab.allowing(lab.share(3)):
        mender.try_single_edits()
    with lab.allowing(lab.share(2)):
        mender.combine_edits()
    if not mender.mended and scenario.expect.outcome == "won" and lab.open:
        fresh = search(lab, changed(scenario, ticks=scenario.ticks), None, seed).script  # `ticks` is fixed.
        result = confirmed(lab, changed(scenario, script=fresh), nudges.rewritten(script, fresh))
        if result.found:
            return result
    draft = mender.smallest()
    return confirmed(lab, changed(scenario, script=script_of(draft)), nudges.edits(script, draft))


class _Mender:
    def __init__(self, lab: Lab, scenario: Scenario, seed: int) -> None:
        self._lab, self._scenario, self._seed = lab, scenario, seed
        self._script = script = scenario.script
        self._start: Draft = tuple(script)
        self._units = list(nudges.unit_nudges(script))
        verdict = judge(scenario, self._start, lab.memo)
        lab.pay(verdict.ticks)
        self._kept = [(verdict, self._start)]  # The best first.

    @property
    def mended(self) -> bool:
        return not self._kept[0][0].fault

    def try_single_edits(self) -> None:
        """In order of size, so that the first to work is the smallest of them."""
        units = self._before(self._kept[0][0].ticks)
        sized = [(nudges.size(self._script, nudged(self._start, unit)), unit) for unit in units]
        edits = [(size * amount, unit.times(amount)) for size, unit in sized if size for amount in _AMOUNTS]
        for items in nudges.gestures(self._script):
            drop = Nudge(items, drop=True)
            edits.append((nudges.size(self._script, nudged(self._start, drop)), drop))
        edits.sort(key=lambda edit: edit[0])
        self._try(nudged(self._start, nudge) for _, nudge in edits)

    def combine_edits(self) -> None:
        """Adds random edits to the drafts that have come closest."""
        for number in count():
            if self.mended or not self._units or not self._lab.open:
                return
            dice, drafts = Dice(self._seed, "repair", number), []
            for _ in range(_ROUND):
                verdict, draft = dice.favour(self._kept)
                units = self._before(verdict.ticks) or self._units
                for _ in range(dice.pick([1, 1, 2, 3])):
                    draft = nudged(draft, dice.favour(units).times(dice.favour(_AMOUNTS)))
                drafts.append(draft)
            self._try(drafts)

    def smallest(self) -> Draft:
        """The best draft. If it works, it is undone for as long as it goes on working."""
        while self.mended:
            best = self._kept[0][1]
            whole = nudges.size(self._script, best)
            self._try(d for d in nudges.undoings(self._script, best) if nudges.size(self._script, d) < whole)
            if self._kept[0][1] is best:
                break
        return self._kept[0][1]

    def _before(self, tick: int) -> list[Nudge]:
        """The nudges that can matter to a run which ended then; the latest first."""
        return [
            u
            for u in reversed(self._units)
            if (self._script[u.items[0]].tick or 0) < tick + _AMOUNTS[-1] // 4
        ]

    def _try(self, drafts: Iterable[Draft]) -> None:
        """Stops at the first that works. Of drafts that fail alike, the first is kept."""
        for draft, verdict in self._lab.each(judge, self._scenario, drafts):
            if not verdict.fault:
                self._kept = [(verdict, draft)]
                return
            if all(verdict.fault != other.fault for other, _ in self._kept):
                self._kept = sorted([*self._kept, (verdict, draft)], key=lambda kept: kept[0].fault)[:_KEPT]


def judge(scenario: Scenario, draft: Draft, memo: BuildCache) -> _Verdict:
    """A run that should win and does not is measured by how near it came; any other, by its misses."""
    script, expect, ticks = script_of(draft), scenario.expect, 0
    if expect.outcome == "won":
        result = attempt(scenario, script, memo)
        if result.remaining:
            return _Verdict(
                result.ticks, _MISS * (len(expect.events) + len(expect.at) + 1) + result.remaining
            )
        ticks = result.ticks
    try:
        trace, _ = summarise(changed(scenario, script=script), memo)
    except SimulationError:
        return _Verdict(scenario.ticks, inf)
    failed = check(trace, expect)
    return _Verdict(ticks + trace.ticks, _MISS * len(failed) + _misses(trace, expect) if failed else 0.0)


def _misses(trace: Trace, expect: Expect) -> float:
    """How far the run is from its checkpoints and its deadline."""
    misses = [0.0 if expect.by_tick is None else max(0.0, trace.ticks - expect.by_tick)]
    for checkpoint in expect.at:
        state = trace.frame(min(checkpoint.tick, trace.ticks)).bodies.get(checkpoint.body)
        misses.append(distance((state.x, state.y), checkpoint.position) if state else _MISS)
    return fsum(misses)
