"""Checks that the user's code plays the same when it is run again, and when it is rewound."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from simcore.engine.cache import BuildCache
from simcore.errors import Fault
from simcore.model.scenario import Scenario, with_changes
from simcore.subjects import subject_of
from simcore.subjects.protocol import Detail, Playthrough

_SHORTEST_REWIND = 4  # Ticks. Each further one is twice as long.
_SHORT_REPEATS = 24  # Of the shortest rewind, since unseeded chance may well give the same twice.


class Difference(NamedTuple):
    tick: int
    text: str


class Repeatability(NamedTuple):
    ticks: int  # Simulated.
    difference: Difference | None


def check_repeatability(scenario: Scenario, cache: BuildCache | None = None) -> Repeatability:
    """Runs a scenario twice, and then plays its end again from snapshots, the latest first."""
    subject = subject_of(scenario)

    def compare(new: list[Any], start: int, what: str) -> Difference | None:
        for tick, pair in enumerate(zip_longest(first[start:], new), start):
            if pair[0] != pair[1]:
                one, other = (None if isinstance(frame, str) else frame for frame in pair)
                where = subject.describe_difference(one, other, rewound=start > 0)
                return Difference(tick, f"a {what} run differs at tick {tick}{where}")
        return None

    with subject.start(Detail.CHANGES, cache) as playthrough:
        first = _play(playthrough, scenario, scenario.ticks)
    end = len(first) - 1
    rewinds = list(_rewind_ticks(end)) if subject.code_escapes_snapshots else []
    with subject.start(Detail.CHANGES, cache) as playthrough:
        snapshots, second, ticks = {}, [], 2 * end
        for tick in sorted(set(rewinds)):
            second += _play(playthrough, scenario, tick)
            if playthrough.tick != tick or len(second) != tick + 1:
                break
            snapshots[tick] = playthrough.snapshot()
        else:
            second += _play(playthrough, scenario, end)
        difference = compare(second, 0, "second")
        for tick in rewinds:
            if not difference:
                playthrough.restore(snapshots[tick])
                difference = compare(_play(playthrough, scenario, end), tick + 1, "rewound")
                ticks += end - tick
    return Repeatability(ticks, difference)


def input_has_effect(scenario: Scenario) -> bool:
    """Plays a scenario with its script and without, side by side, until the two differ."""
    idle = with_changes(scenario, script=[])
    with subject_of(scenario).start(Detail.CHANGES) as one, subject_of(idle).start(Detail.CHANGES) as other:
        for until in range(0, scenario.ticks + 60, 60):
            frames = _play(one, scenario, min(until, scenario.ticks))
            if frames != _play(other, idle, min(until, scenario.ticks)):
                return True
            if one.over or isinstance(frames[-1], str):
                break
    return False


def _rewind_ticks(end: int) -> Iterator[int]:
    """Yields the ticks to rewind to. Tick 1 is among them, as code may reset its state in the first."""
    back = _SHORTEST_REWIND
    while back < end:
        yield from [end - back] * (_SHORT_REPEATS if back == _SHORTEST_REWIND else 1)
        back *= 2
    if end > 1:
        yield 1
    if end > 0:
        yield from [0] * (_SHORT_REPEATS if end <= _SHORTEST_REWIND else 1)


def _play(playthrough: Playthrough, scenario: Scenario, end: int) -> list[Any]:
    """Returns the frames that are new, up to `end`. A fault's cause is a last frame."""
    try:
        playthrough.play(scenario.script, end)
    except Fault as fault:
        return [*playthrough.take_changes(), fault.cause]
    return playthrough.take_changes()
