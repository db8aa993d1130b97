"""Checks that a game plays the same when it is run again, and when it is rewound."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from simcore.engine.cache import BuildCache
from simcore.engine.frames import Command, Note
from simcore.engine.world import World
from simcore.model.scenario import Scenario
from simcore.model.variables import full_name
from simcore.subjects.game.errors import GameError
from simcore.subjects.game.live import LiveGame
from simcore.subjects.level.playback import ScriptFeed, build_world
from simcore.subjects.program.repeats import find_difference

_SHORTEST_REWIND = 4  # Ticks. Each further one is twice as long.
_SHORT_REPEATS = 24  # Of the shortest rewind, since unseeded chance may well give the same twice.

_Frame = tuple[list[tuple[str, Any]], bytes]  # Its notes, and the bodies' states.


class FrameLog:
    """A frame sink that keeps the frames as they come, to compare with those of another try."""

    def __init__(self) -> None:
        self._frames: list[_Frame] = []
        self._notes: list[tuple[str, Any]] = []

    def set_bodies(self, ids: Sequence[str]) -> None:
        self._notes.append(("bodies", ids))

    def note(self, kind: Note, value: Any) -> None:
        self._notes.append((kind, value))

    def frames(self, states: bytes, count: int) -> None:
        size = len(states) // count
        for number in range(count):
            self._frames.append((self._notes, states[number * size : (number + 1) * size]))
            self._notes = []

    def take(self) -> list[_Frame]:
        """Returns the frames since the last call, and forgets any notes for the next one."""
        frames, self._frames, self._notes = self._frames, [], []
        return frames


class Difference(NamedTuple):
    tick: int
    text: str


class Repeatability(NamedTuple):
    ticks: int  # Simulated.
    difference: Difference | None


def check_repeatability(scenario: Scenario, cache: BuildCache | None = None) -> Repeatability:
    """Runs a scenario twice, and then plays its end again from snapshots, the latest first."""
    if scenario.program:  # It has no snapshots.
        ticks, found = find_difference(scenario)
        return Repeatability(ticks, found and Difference(*found))
    log, feed = FrameLog(), ScriptFeed(scenario.script)
    first = _play(build_world(scenario, log, cache, record_code=True), feed, log, scenario.ticks)
    world, end, snapshots, second = build_world(scenario, log, cache, record_code=True), len(first), {}, []
    if isinstance(world.game, LiveGame):  # The frames say whether any state of its own matters, and where.
        world.game.checks_module_state = False
    for tick in sorted(set(_rewind_ticks(end))):
        second += _play(world, feed, log, tick)
        if world.tick != tick or len(second) != tick:
            break
        snapshots[tick] = world.snapshot()
    else:
        second += _play(world, feed, log, end)
    ticks = 2 * end
    if difference := _compare(first, second, 0, "a second run differs", "use world.random for chance"):
        return Repeatability(ticks, difference)
    for tick in _rewind_ticks(end):
        world.restore(snapshots[tick])
        again, ticks = _play(world, feed, log, end), ticks + end - tick
        advice = "keep all state in `vars`, and use world.random for chance"
        if difference := _compare(first[tick:], again, tick, "a rewound run differs", advice):
            return Repeatability(ticks, difference)
    return Repeatability(ticks, None)


def _rewind_ticks(end: int) -> Iterator[int]:
    """Yields the ticks to rewind to. Tick 1 is among them, as code may reset its state in the first."""
    back = _SHORTEST_REWIND
    while back < end:
        yield from [end - back] * (_SHORT_REPEATS if back == _SHORTEST_REWIND else 1)
        back *= 2
    yield from [1] * (end > 1) + [0] * (_SHORT_REPEATS if 0 < end <= _SHORTEST_REWIND else end > 0)


def _play(world: World, feed: ScriptFeed, log: FrameLog, end: int) -> list[_Frame]:
    """Returns the frames after the world's own, up to `end`. A crash is a last frame."""
    log.take()
    try:
        feed.play(world, end)
    except GameError as error:
        return [*log.take(), ([("crash", error.cause)], b"")]
    return log.take()


def _compare(old: list[_Frame], new: list[_Frame], start: int, what: str, advice: str) -> Difference | None:
    missing: _Frame = [], b""
    for tick, (one, other) in enumerate(zip_longest(old, new, fillvalue=missing), start + 1):
        if one != other:
            return Difference(tick, f"{what} at tick {tick}{_culprit(one, other)}; {advice}")
    return None


def _culprit(one: _Frame, other: _Frame) -> str:
    """Names the first thing that the code did in only one of two frames."""
    notes = [note for note in one[0] if note not in other[0]] + [n for n in other[0] if n not in one[0]]
    for _, command in notes:
        if isinstance(command, Command) and command.source:
            file, function, line = command.source
            name = full_name(command.target, command.key or "") if command.action == "var" else None
            return f", {f'in `{name}`, which is set ' if name else ''}in `{function}` ({file}:{line})"
    return ""
