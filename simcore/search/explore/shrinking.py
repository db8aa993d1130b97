"""Shrinks a way to the few inputs that matter, and each bug to a small scenario that shows it."""

from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise

from simcore.compare.formatting import pluralize
from simcore.errors import Fault, ScenarioError
from simcore.model.inputs import Hold, Pen
from simcore.model.scenario import Expect, Scenario, with_changes
from simcore.model.timeline import end_of, tick_of
from simcore.rng import SeededRandom
from simcore.runner.repeatability import check_repeatability
from simcore.search.audit.findings import Finding
from simcore.search.core.budget import Budget
from simcore.search.core.reduce import Pass, reduce
from simcore.search.edits import apply_edit, gestures, unit_edits
from simcore.search.explore.explorer import Explorer, progress, way_of
from simcore.search.explore.walker import Bug, Walk, Walker, Way
from simcore.search.saving import scenario_data, validated
from simcore.search.scripts import OPPOSITE_KEYS, Script, before
from simcore.subjects import subject_of

_SLACK_TICKS = 90  # A smaller script may take this much longer to get there.
_LEAD_TICKS = 2, 12  # How long an input may take to show.
_SHORT_PAUSE = 16  # Ticks.
_FEW_INPUTS = 6  # With more than these left, random edits look for another way to a bug.
_RANDOM_TRIES = 150


def shortened(
    budget: Budget, walker: Walker, way: Way, arrives: Callable[[Walk], int | None], thorough: bool = False
) -> Way:
    """Shrinks a way for as long as a walk of it `arrives`, at some tick. Each try starts where it differs.

    To lose more inputs, a `thorough` search lets it arrive later, and tries random edits.
    """

    def arrival(candidate: Way, best: Way) -> int | None:
        walk = walker.follow(candidate, max(min(candidate.agrees_until(best), best.tick - 1), 0))
        budget.charge(walk.ticks)
        return arrives(walk)

    if not budget.available:
        return way
    budget.charge((whole := walker.follow(way, max(way.tick - 1, 0))).ticks)
    firsts = {*whole.lines.values(), way.tick}
    way = _reduced(budget, way, arrival, [partial(_keep_causes, way.script, firsts)])
    way = _reduced(budget, way, arrival, _PASSES)
    return _reduced(budget, way, arrival, [*_PASSES, _drop_and_retime], _SLACK_TICKS) if thorough else way


def _reduced(
    budget: Budget,
    best: Way,
    arrival: Callable[[Way, Way], int | None],
    passes: list[Pass[Script]],
    slack: int = 0,
) -> Way:
    def test(script: Script) -> Script | None:
        nonlocal best
        end = best.tick + slack
        candidate = Way(best.seed, sorted(before(script, end), key=tick_of), end)
        if (tick := arrival(candidate, best)) is None:
            return None
        best = candidate.until(tick)
        return best.script

    reduce(budget, best.script, passes, partial(map, test))
    return best


def shrunk_bugs(budget: Budget, explorer: Explorer) -> Iterator[tuple[Bug, Finding]]:
    """Yields each bug that shows again in a run of its own, with drawing on."""
    every = list(explorer.archive.sightings.values())
    for number, sightings in enumerate(every):
        progress(f"shrinking bug {number + 1} of {len(every)}")
        with budget.share(part := 1 / (len(every) - number)), budget.time_share(part):
            shrunk = (_shrink(budget, explorer, way, bug) for way, bug in sightings)
            if found := next(filter(None, shrunk), None):
                yield found[0], _finding(*found)


def _shrink(budget: Budget, explorer: Explorer, way: Way, bug: Bug) -> tuple[Bug, Scenario] | None:
    always = explorer.scenario.expect.always if bug.kind == "broken_always" else None
    subject = with_changes(explorer.scenario, expect=Expect(always=always), stop_at_rest=False)

    def arrives(walk: Walk) -> int | None:
        return again.tick if (again := walk.bugs.get(bug.identity)) else None

    def shown(scenario: Scenario) -> Scenario | None:
        """Keeps a scenario that shows the same bug when it is run afresh, cut off where it does."""
        nonlocal bug
        try:
            with Walker(scenario, budget.cache, draws=True) as walker:
                budget.charge((walk := walker.follow(way_of(scenario))).ticks)
        except ScenarioError:  # With a body gone, the hero may start in a solid.
            return None
        except Fault as fault:  # With this seed, it does not get as far as a frame.
            return scenario if fault.cause == bug.place else None
        bug = walk.bugs.get(bug.identity, bug)
        return walk.way.until(bug.tick).scenario(scenario) if arrives(walk) is not None else None

    short = shortened(budget, explorer.walker, way, arrives, thorough=True) if way.tick else way
    tries = (shown(one.scenario(subject)) for one in ([short] if short == way else [short, way]))
    if not (found := next(filter(None, tries), None)):
        return None
    scenario: Scenario = found
    if bug.kind == "inside_solid":  # The others are faults of code, to be mended with the level whole.
        scenario = reduce(budget, scenario, [_drop_level_parts], partial(map, shown))
        with Walker(scenario, budget.cache) as walker:
            scenario = (
                shown(shortened(budget, walker, way_of(scenario), arrives).scenario(scenario)) or scenario
            )
    return bug, scenario


def unrepeatable(budget: Budget, walker: Walker, ways: Sequence[Way]) -> Finding | None:
    """Runs each way twice, while the budget lasts. The first that differs is shrunk."""
    subject, text = with_changes(walker.scenario, expect=Expect(repeatable=True), stop_at_rest=False), ""

    def differs_at(way: Way, _: object = None) -> int | None:
        nonlocal text
        ticks, difference = check_repeatability(way.scenario(subject), budget.cache)
        budget.charge(ticks + 2 * subject_of(subject).start_ticks)
        text = difference.text if difference else text
        return difference and difference.tick

    starts = (way.until(way.tick >> halvings) for way in ways for halvings in (1, 0))
    for number, way in enumerate(starts):  # The first half is tried first, as a short way is cheap to shrink.
        if (budget.available or number < 2) and (tick := differs_at(way)) is not None:
            short = _to_its_newest_code(budget, walker, way := way.until(tick))
            way = short if short != way and differs_at(short) is not None else way
            way = _reduced(budget, way, differs_at, _PASSES)
            return _finding(Bug("unrepeatable", "", way.tick, text), way.scenario(subject))
    return None


def _to_its_newest_code(budget: Budget, walker: Walker, way: Way) -> Way:
    """That code is the likely cause of a difference, and is far cheaper to test for."""
    if not (lines := walker.follow(way).lines):
        return way
    newest = max(reversed(lines), key=lines.__getitem__)
    with budget.share(0.9):
        way = way.until(lines[newest])
        return shortened(budget, walker, way, lambda walk: walk.lines.get(newest), thorough=True)


def _finding(bug: Bug, scenario: Scenario) -> Finding:
    summary, newline, details = bug.text.partition("\n")
    summary = f"the game crashes {summary}" if summary.startswith("at tick") else summary
    return Finding(
        bug.kind, f"{summary} (after {pluralize(len(scenario.script), 'input')}){newline}{details}", scenario
    )


def _keep_causes(whole: Script, firsts: Set[int], script: Script) -> Iterator[Script]:
    """Keeps only the gestures that came just before some code first ran, or before the end."""
    for lead in _LEAD_TICKS if script == whole else ():
        ticks = {first - back for first in firsts for back in range(1, lead + 1)}
        idle = [items for items in gestures(script) if ticks.isdisjoint(tick_of(script[n]) for n in items)]
        if idle:
            rest = _without_gestures(script, idle)
            for start, end in _pauses(hasty := rest):
                hasty = _without_ticks(hasty, start, end)
            yield from (hasty, rest)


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


def _drop_moves(script: Script) -> Iterator[Script]:
    """Drops the moves of the mouse, which most clicks do without."""
    if len(rest := [item for item in script if not (isinstance(item, Pen) and item.pen == "move")]) < len(
        script
    ):
        yield rest


def _shorten_pauses(script: Script) -> Iterator[Script]:
    """Cuts most of each long pause between inputs."""
    return (_without_ticks(script, start, end) for start, end in _pauses(script))


def _pauses(script: Script) -> Iterator[tuple[int, int]]:
    """Yields all but the start of each long pause, the last first."""
    for end, start in pairwise(sorted({0, *map(tick_of, script)}, reverse=True)):
        if end - start > 2 * _SHORT_PAUSE:
            yield start + _SHORT_PAUSE, end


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


_PASSES: list[Pass[Script]] = [_drop_gestures, _drop_moves, _shorten_pauses, _join_holds]


def _drop_and_retime(script: Script) -> Iterator[Script]:
    """Drops a random gesture, and moves one or two others in time."""
    rng, every = SeededRandom("shrink", script), gestures(script)
    for _ in range(_RANDOM_TRIES if len(every) > _FEW_INPUTS else 0):
        smaller = _without_gestures(script, [rng.choice(every)])
        edits = [edit for edit in unit_edits(smaller) if edit.start or edit.end]
        for _ in range(rng.randint(1, 2) if edits else 0):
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
