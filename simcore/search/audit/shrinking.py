"""Gathers the bugs that random play meets, and shrinks each to a small scenario that shows it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise

from simcore.errors import ScenarioError
from simcore.model.inputs import Hold
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.model.timeline import end_of, tick_of
from simcore.rng import SeededRandom
from simcore.search.audit.bugs import Bug, Observation
from simcore.search.core.budget import Budget, Trial
from simcore.search.core.reduce import Pass, reduce
from simcore.search.edits import apply_edit, gestures, unit_edits
from simcore.search.saving import scenario_data, validated
from simcore.search.scripts import OPPOSITE_KEYS, Script, before

_MAX_BUGS = 8  # Of one kind.
_SCRIPTS_KEPT = 3  # For each bug: the shortest that met it. One may fail to reproduce it from the start.
_SLACK_TICKS = 90  # A smaller script may take this much longer to show the bug.
_SHORT_PAUSE = 16  # Ticks.
_FEW_INPUTS = 6  # With more than these left, random edits look for another way to the bug.
_RANDOM_TRIES = 150

Observe = Trial[str, Observation]  # Runs a scenario with its code loaded afresh, looking for one kind of bug.


def shrunk_bugs(
    budget: Budget, scenario: Scenario, plays: Iterable[Observation], observe: Observe, seed: int
) -> Iterator[tuple[Bug, Scenario]]:
    """Yields each bug of the plays that shows again in a run of its own, with a scenario that shows it."""
    seen: dict[tuple[str, str], list[tuple[Script, Bug]]] = {}
    for play in plays:
        for bug in play.bugs:
            if bug.identity in seen or sum(kind == bug.kind for kind, _ in seen) < _MAX_BUGS:
                seen.setdefault(bug.identity, []).append((before(play.script, bug.tick), bug))
    for number, sightings in enumerate(seen.values()):
        with budget.share(1 / (len(seen) - number)):
            for script, bug in sorted(sightings, key=lambda one: len(one[0]))[:_SCRIPTS_KEPT]:
                if small := _shrink(budget, with_changes(scenario, script=script), bug, observe, seed):
                    yield small
                    break


def _shrink(
    budget: Budget, scenario: Scenario, bug: Bug, observe: Observe, seed: int
) -> tuple[Bug, Scenario] | None:
    def shows_bug(candidate: Scenario) -> Scenario | None:
        """Keeps a scenario that shows the same bug, cut off where it does."""
        nonlocal scenario, bug
        with suppress(ScenarioError):  # With a body gone, the hero may start in a solid.
            for again in budget.run(observe, candidate, bug.kind).bugs:
                if again.identity == bug.identity:
                    script = sorted(before(candidate.script, again.tick), key=tick_of)
                    scenario, bug = with_changes(candidate, script=script, ticks=again.tick), again
                    return scenario
        return None

    def script_shows_bug(script: Script) -> Script | None:
        shown = shows_bug(with_changes(scenario, script=script, ticks=bug.tick + _SLACK_TICKS))
        return shown.script if shown else None

    always = scenario.expect.always if bug.kind == "broken_always" else None
    expect = Expect(always=always, repeatable=bug.kind == "unrepeatable" or None)
    if not shows_bug(with_changes(scenario, ticks=bug.tick, expect=expect, stop_at_rest=False)):
        return None
    passes: list[Pass[Script]] = [
        _drop_gestures,
        _shorten_pauses,
        _join_holds,
        partial(_drop_and_retime, seed),
    ]
    reduce(budget, scenario.script, passes, lambda scripts: map(script_shows_bug, scripts))
    if bug.kind == "inside_solid":  # The others are faults of code, to be mended with the level whole.
        reduce(budget, scenario, [_drop_level_parts], lambda scenarios: map(shows_bug, scenarios))
        reduce(budget, scenario.script, passes, lambda scripts: map(script_shows_bug, scripts))
    return bug, scenario


def _drop_gestures(script: Script) -> Iterator[Script]:
    """Drops runs of gestures, the longest first: with the time that they took, or else without."""
    size = len(every := gestures(script))
    while size:
        for start in reversed(range(0, len(every), size)):
            rest = _without_gestures(script, every[start : start + size])
            if later := every[start + size :]:
                yield _without_ticks(rest, tick_of(script[every[start][0]]), tick_of(script[later[0][0]]))
            yield rest
        size //= 2


def _shorten_pauses(script: Script) -> Iterator[Script]:
    """Cuts most of each long pause between inputs."""
    for end, start in pairwise(sorted({0, *map(tick_of, script)}, reverse=True)):
        if end - start > 2 * _SHORT_PAUSE:
            yield _without_ticks(script, start + _SHORT_PAUSE, end)


def _join_holds(script: Script) -> Iterator[Script]:
    """Lets one hold take the place of later ones of its key and the opposite key."""
    for number, first in enumerate(script):
        if isinstance(first, Hold) and (opposite := OPPOSITE_KEYS.get(first.hold)):
            rest, keys = script[number + 1 :], ((first.who, first.hold), (first.who, opposite))
            later = [item for item in rest if isinstance(item, Hold) and (item.who, item.hold) in keys]
            for count in (len(later), len(later) // 2, 2, 1):
                if 0 < count <= len(later):
                    end = end_of(later[count - 1]) + (_SLACK_TICKS if count == len(later) else 0)
                    joined = replace(first, ticks=end - tick_of(first))
                    yield [*script[:number], joined, *(item for item in rest if item not in later[:count])]


def _drop_and_retime(seed: int, script: Script) -> Iterator[Script]:
    """Drops a random gesture, and moves one or two others in time."""
    rng, every = SeededRandom(seed, "shrink", script), gestures(script)
    for _ in range(_RANDOM_TRIES if len(every) > _FEW_INPUTS else 0):
        smaller = _without_gestures(script, [rng.choice(every)])
        edits = [edit for edit in unit_edits(smaller) if edit.start or edit.end]
        for _ in range(rng.randint(1, 2)):
            smaller = apply_edit(smaller, rng.choice(edits).times(rng.randint(1, 20)))
        yield smaller


def _drop_level_parts(scenario: Scenario) -> Iterator[Scenario]:
    """Takes out joints, rules and bodies, one at a time."""
    for key in ("joints", "rules", "bodies"):
        for number in reversed(range(len(getattr(scenario.level, key)))):
            data = scenario_data(scenario)
            del data["level"][key][number]
            with suppress(ScenarioError):  # Something else names it.
                yield validated(data, scenario)


def _without_gestures(script: Script, dropped: list[tuple[int, ...]]) -> Script:
    numbers = {number for items in dropped for number in items}
    return [item for number, item in enumerate(script) if number not in numbers]


def _without_ticks(script: Script, start: int, end: int) -> Script:
    """Cuts a span of time out of a script."""

    def moved(tick: int) -> int:
        return tick - (min(max(tick, start), end) - start)

    return [
        replace(item, tick=moved(tick_of(item)), ticks=max(moved(end_of(item)) - moved(tick_of(item)), 1))
        if isinstance(item, Hold)
        else replace(item, tick=moved(tick_of(item)))
        for item in script
    ]
