"""Finding a script that wins a level."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from simcore.engine.world import World
from simcore.errors import SimcoreError
from simcore.files import FilePath
from simcore.model.inputs import Hold
from simcore.model.scenario import Expect, Scenario
from simcore.replay.replay import Replay
from simcore.runner.expectations import check
from simcore.runner.simulation import run
from simcore.search import BUDGET
from simcore.search.attempts import InkTape, Lead, attempt
from simcore.search.branching import branch
from simcore.search.lab import Lab
from simcore.search.roaming import roam
from simcore.search.scripts import INK, KEYS, Script, changed, is_drawn, save_scenario, scenario_data, without
from simcore.search.sketching import sketch

Means = Literal["keys", "pen"]

_TIDYING = 200_000  # The most ticks to spend on it: the cost grows with the square of a script's length.
_OPEN_ENDED = 36_000  # The most ticks that a hero may take, in a scenario that does not give `ticks`.


@dataclass(frozen=True)
class SearchResult:
    """What `solve` or `repair` came to. If nothing was found, the scenario is the closest attempt."""

    found: bool
    scenario: Scenario = field(repr=False)
    replay: Replay = field(repr=False)  # An ordinary run of the scenario.
    searched: int  # Ticks.
    timed_out: bool
    edits: list[str] = field(default_factory=list)

    def save(self, path: FilePath) -> None:
        """Writes the scenario as JSON that needs no other file."""
        save_scenario(self.scenario, path)


def solve(
    scenario: Scenario,
    *,
    using: Means | None = None,
    seed: int = 0,
    budget: int = BUDGET,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SearchResult:
    """Searches for keys or strokes that win. The script's inputs of other kinds are kept."""
    with Lab(budget, time_limit, workers, scheduler) as lab:
        return solve_in(lab, scenario, using, seed)


def solve_in(lab: Lab, scenario: Scenario, using: Means | None, seed: int) -> SearchResult:
    script = search(lab, scenario, using, seed).script
    expect = Expect(outcome="won", by_tick=scenario.expect.by_tick)
    result = confirmed(lab, changed(scenario, script=script, expect=expect, ticks=horizon(scenario)), [])
    if "ticks" in scenario.model_fields_set or horizon(scenario) <= scenario.ticks:
        return result
    ends = [(item.tick or 0) + (item.ticks if isinstance(item, Hold) else 0) for item in script]
    needed = result.replay.ticks if result.found else max(ends, default=0)
    return confirmed(lab, changed(result.scenario, ticks=max(scenario.ticks, needed + needed // 4)), [])


def confirmed(lab: Lab, scenario: Scenario, edits: list[str]) -> SearchResult:
    """Nothing counts as found but by an ordinary run of the very data that would be saved."""
    scenario = Scenario.model_validate(scenario_data(scenario))
    replay = run(scenario)
    return SearchResult(not check(replay), scenario, replay, lab.spent, lab.timed_out, edits)


def search(lab: Lab, scenario: Scenario, using: Means | None, seed: int, pickup: int | None = None) -> Lead:
    """The whole script that comes closest to a win, or to the pickup with this part number."""
    leads, means = list[Lead](), _means(scenario, using)
    for number, one in enumerate(means):
        kept = without(scenario.script, KEYS if one == "keys" else INK)
        ticks = horizon(scenario) if one == "keys" else min(scenario.ticks, horizon(scenario))
        setting = changed(scenario, script=kept, ticks=ticks)
        with lab.allowing(lab.share(len(means) - number)):
            if one == "pen":
                lead = sketch(setting, lab, pickup, seed)
            elif not kept and World(scenario.level, InkTape(), lab.memo).can_snapshot:
                lead = branch(setting, lab, pickup)
            else:
                lead = roam(setting, lab, pickup, seed)
        if one == "keys" and not lead.remaining and pickup is None:
            with lab.allowing(min(lab.share(1), _TIDYING)):
                lead = lead._replace(script=_tidied(lab, setting, lead.script))
        script = lead.script + kept if one == "pen" else kept + lead.script
        leads.append(lead._replace(script=sorted(script, key=lambda item: item.tick or 0)))
        if not lead.remaining:
            break
    found = frozenset[int]().union(*(lead.collected for lead in leads))
    return min(leads, key=lambda lead: lead.remaining)._replace(collected=found)


def _means(scenario: Scenario, using: Means | None) -> list[Means]:
    has_hero = scenario.level.hero_start() is not None
    if using not in (None, "keys", "pen"):
        raise SimcoreError(f"using must be keys or pen, not {using!r}")
    if using == "keys" and not has_hero:
        raise SimcoreError("the level has no hero for keys to move; give it one, or search using the pen")
    if not has_hero and scenario.level.win is None:
        raise SimcoreError("level.win: a level with no hero and no `win` has nothing to search for")
    if using or not has_hero:
        return [using or "pen"]
    return ["keys", "pen"] if is_drawn(scenario.level) else ["keys"]


def horizon(scenario: Scenario) -> int:
    stated = "ticks" in scenario.model_fields_set or scenario.level.hero_start() is None
    ticks, by_tick = scenario.ticks if stated else _OPEN_ENDED, scenario.expect.by_tick
    return ticks if by_tick is None else min(ticks, by_tick)


def _tidied(lab: Lab, setting: Scenario, script: Script) -> Script:
    """Drops and joins holds for as long as the script still wins, and about as soon."""
    won = attempt(setting, setting.script + script, lab.memo).ticks
    setting = changed(setting, ticks=min(setting.ticks, won + won // 4))
    lab.pay(won)
    before = len(script) + 1
    while len(script) < before:
        before = len(script)
        for number in reversed(range(len(script))):
            for simpler in _simpler(script, number):
                if lab.open:
                    result = attempt(setting, setting.script + simpler, lab.memo)
                    lab.pay(result.ticks)
                    if result.outcome == "won":
                        script = simpler
                        break
    return script


def _simpler(script: Script, number: int) -> Iterator[Script]:
    """Without this hold; then with the last hold of the same key lasting to its end, and nothing opposing."""
    item = script[number] if number < len(script) else None
    if not isinstance(item, Hold):
        return
    yield script[:number] + script[number + 1 :]
    for earlier in reversed(range(number)):
        first = script[earlier]
        if isinstance(first, Hold) and first.hold == item.hold != "jump":
            joined = replace(first, ticks=(item.tick or 0) + item.ticks - (first.tick or 0))
            between = script[earlier + 1 : number]
            jumps: Script = [other for other in between if isinstance(other, Hold) and other.hold == "jump"]
            yield [*script[:earlier], joined, *jumps, *script[number + 1 :]]
            return
