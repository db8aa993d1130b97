"""Plays a user's program at random, and recognises the bugs that it meets.

Each run starts a new process, and follows the scenario's script to some point.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Literal

from simcore.engine.cache import BuildCache
from simcore.errors import Fault
from simcore.model.inputs import Hold, Input, Pen, Press, Release
from simcore.model.scenario import Scenario, with_changes
from simcore.model.timeline import key_of, tick_of
from simcore.rng import SeededRandom
from simcore.runner.expectations import first_breaches
from simcore.search.audit import bugs
from simcore.search.audit.bugs import Bug, Observation, bug_of, together
from simcore.search.core.budget import Budget, costs_of
from simcore.search.scripts import Script, before
from simcore.subjects import subject_of
from simcore.subjects.protocol import Controls, Detail

_RANDOM_TICKS = 600
_REPEAT_EVERY = 6  # Runs. These are made twice, and compared.
_GAPS = 1, 2, 4, 8, 12, 16, 32
_HOLDS = 1, 2, 4, 8, 16, 32, 64, 128
_QUITTING_KEYS = "escape", "q"  # Most likely. They are pressed in few runs.


def observe(scenario: Scenario, kind: str, cache: BuildCache) -> Observation:
    """Runs a program, and looks for bugs of this kind."""
    if kind == "unrepeatable":
        repeated = bugs.observe(scenario, kind, cache)
        return repeated._replace(ticks=repeated.ticks + costs_of(scenario).start_ticks)  # Its second start.
    found, always = [], scenario.expect.always
    with subject_of(scenario).start(Detail.REPLAY if always else Detail.OUTCOME) as playthrough:
        try:
            playthrough.play(scenario.script, scenario.ticks)
            replay = playthrough.replay() if always else None
        except Fault as fault:
            if not (fault.cause or fault.quit):  # Quitting is the player's right.
                raise
            replay = fault.replay
            found += [Bug("crash", fault.cause, playthrough.tick + 1, str(fault))] if fault.cause else []
    found += map(bug_of, first_breaches(replay, always, {}) if replay and always else ())
    return Observation(scenario.script, playthrough.tick + 1, found)


def play_program(budget: Budget, scenario: Scenario, seed: int) -> Iterator[Observation]:
    """Runs the scenario's own script, and then random ones."""
    with subject_of(scenario).start(Detail.OUTCOME) as start:
        player = _RandomPlayer(scenario, start.controls())
    return budget.map(_observe_run, scenario, player.runs(seed))


def _observe_run(scenario: Scenario, run: tuple[int, Script, int], cache: BuildCache) -> Observation:
    number, script, ticks = run
    seen = observe(scenario := with_changes(scenario, script=script, ticks=ticks), "crash", cache)
    return together(seen, observe(scenario, "unrepeatable", cache)) if number % _REPEAT_EVERY == 1 else seen


class _RandomPlayer:
    def __init__(self, scenario: Scenario, controls: Controls) -> None:
        self._scenario, self._window = scenario, controls.window or (1, 1)
        self._script = sorted(scenario.script, key=tick_of)
        scripted = sorted({key_of(item) for item in self._script if isinstance(item, Press | Release | Hold)})
        self._keys = [*scripted, *scripted, *controls.keys]
        self._clicks = [item.at for item in self._script if isinstance(item, Pen) and item.pen == "down"]
        self._mouse = controls.mouse or bool(self._clicks)

    def runs(self, seed: int) -> Iterator[tuple[int, Script, int]]:
        """Yields each run's number, script and length in ticks."""
        yield 0, self._scenario.script, self._scenario.ticks
        for number in count(1) if self._keys or self._mouse else [1]:
            rng = SeededRandom(seed, "program", number)
            # Early points are the cheapest to reach, and those just after an input are past its menu.
            tick = min(tick_of(rng.choice(self._script)) for _ in range(2)) if self._script else 0
            tick = min(tick + rng.randint(1, 60), self._scenario.ticks)
            yield number, [*self._script_until(tick), *self._random_inputs(rng, tick)], tick + _RANDOM_TICKS

    def _script_until(self, tick: int) -> Iterator[Input]:
        """Yields the script's inputs before a tick, and lets go of every key at it."""
        pressed: dict[str, None] = {}
        for item in before(self._script, tick):
            yield (
                replace(item, ticks=min(item.ticks, tick - tick_of(item))) if isinstance(item, Hold) else item
            )
            if isinstance(item, Press):
                pressed[item.press] = None
            elif isinstance(item, Release):
                pressed.pop(item.release, None)
        yield from (Release(key, tick=tick) for key in pressed)

    def _random_inputs(self, rng: SeededRandom, start: int) -> Iterator[Input]:
        may_quit = rng.random() < 0.25
        keys = [key for key in self._keys if may_quit or key not in _QUITTING_KEYS]
        free_at: dict[str, int] = {}  # When each key, and the mouse under "", is up again.
        tick = start
        while tick < start + _RANDOM_TICKS and (keys or self._mouse):
            key = "" if self._mouse and (not keys or rng.random() < 0.3) else rng.choice(keys)
            if free_at.get(key, 0) <= tick:
                ticks = rng.choice(_HOLDS if key else _GAPS)
                free_at[key] = tick + ticks + 1
                yield from [Hold(key, ticks, tick=tick)] if key else self._click(rng, tick, ticks)
            tick += rng.choice(_GAPS)

    def _click(self, rng: SeededRandom, tick: int, ticks: int) -> Iterator[Input]:
        """Yields a click or a drag. Half of them start where the script clicked, since a button is there."""
        start, end = (
            (rng.randint(0, self._window[0] - 1), rng.randint(0, self._window[1] - 1)) for _ in "ab"
        )
        at = rng.choice(self._clicks) if self._clicks and rng.random() < 0.5 else start
        button: Literal["right"] | None = "right" if rng.random() < 0.2 else None
        yield Pen("down", at, button=button, tick=tick)
        if rng.random() < 0.3:
            yield Pen("move", end, tick=tick + ticks // 2)
        yield Pen("up", button=button, tick=tick + ticks)
