"""Plays a subject from any point of any script, by way of snapshots, and notes what it meets."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf, isfinite, nan
from typing import Any, Literal, NamedTuple, Self

from simcore import limits
from simcore.engine.cache import BuildCache
from simcore.errors import Fault, SimulationError
from simcore.geometry.maths import Point
from simcore.model.conditions import Condition, accepts
from simcore.model.inputs import Input
from simcore.model.scenario import Scenario, with_changes
from simcore.model.timeline import tick_of
from simcore.model.variables import Value
from simcore.runner.expectations import breaches_at
from simcore.search.scripts import Script, before
from simcore.subjects import subject_of
from simcore.subjects.protocol import STRIDE, Coverage, Line, Scout, Snapshot

BugKind = Literal["crash", "broken_always", "unrepeatable", "inside_solid"]
Sort = Literal["place", "axis", "value", "goal", "code"]
# A coarse fact of a state: its sort, the name of a body or a variable, and a bucket.
Cell = tuple[Sort, str, Hashable]

GRID = 48  # px.
_FALL, FLIGHT = 3 * GRID, 8 * GRID  # Between two looks, down or sideways. No player steers such a body.
_SPARE_SNAPSHOTS = 6  # Room for those that are about to be made, so that a start is never pushed out.
_MENU_CELLS = 16
_BRANCH_TICKS = 20  # What a quick restore is charged.
_HANG_TICKS = 20_000  # Likewise for waiting out a hang.
_LONG_REPLAY = 200  # Ticks. A longer one leaves a snapshot halfway too.
_CLOCK = re.compile(r"time|clock|tick|frame|anim", re.IGNORECASE)


class Bug(NamedTuple):
    kind: BugKind
    place: str  # Tells it from others of its kind, however it is reached.
    tick: int
    text: str  # Its first line sums it up.

    @property
    def identity(self) -> tuple[str, str]:
        return self.kind, self.place


class Way(NamedTuple):
    """How to get to a state. The script is in order, and has only inputs that come before the tick."""

    seed: int
    script: Script
    tick: int

    def until(self, tick: int) -> "Way":
        return Way(self.seed, before(self.script, tick), tick)

    def agrees_until(self, other: "Way") -> int:
        """Returns the last tick at which two ways are in the same state, or -1."""
        same = next(
            (n for n, (a, b) in enumerate(zip(self.script, other.script, strict=False)) if a != b), None
        )
        same = min(len(self.script), len(other.script)) if same is None else same
        parting = map(tick_of, self.script[same : same + 1] + other.script[same : same + 1])
        return min(self.tick, other.tick, *parting) if self.seed == other.seed else -1

    def scenario(self, subject: Scenario) -> Scenario:
        return with_changes(subject, seed=self.seed or None, script=self.script, ticks=self.tick)


@dataclass
class Walk:
    """One stretch of play, and what it met."""

    way: Way  # To its end.
    start: int
    ticks: int  # What it is charged.
    sound_until: int = 0  # The last tick up to which it makes a passing test.
    won: bool = False
    quit: bool = False
    coverage: Coverage | None = None  # Of the whole way.
    cells: dict[Cell, int] = field(default_factory=dict)  # Each with its first tick.
    bugs: dict[tuple[str, str], Bug] = field(default_factory=dict)
    style: Any = None  # The player's, if it made the input up.
    trouble: str = ""  # What stopped it, if that is no fault of the game's.

    @property
    def lines(self) -> dict[Line, int]:
        return dict(self.coverage.ran) if self.coverage else {}


Inputs = Callable[[Scout, int], Iterable[Input]]  # Gives those from the scout's tick until another.


class Walker:
    """What it returns never depends on the snapshots that it happens to hold. Only its speed does."""

    def __init__(self, scenario: Scenario, cache: BuildCache | None = None, draws: bool = False) -> None:
        self.scenario, subject = scenario, subject_of(scenario)
        self._subject = subject
        self.scout = subject.scout(cache, draws)
        self.scout.restart(seed := scenario.seed or 0)
        self._starts = {seed: self.scout.snapshot()}
        self._kept: list[tuple[Way, Snapshot]] = []  # The least recently used first.
        self._goals = [part for _, part in subject.goal.walk() if part.var] if subject.goal else []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.scout.close()

    def fare(self, way: Way) -> int:
        """Returns what it is charged to get to a state. That never depends on the snapshots that are held."""
        return self._subject.start_ticks + way.tick if self._subject.restores_by_replay else _BRANCH_TICKS

    def follow(self, way: Way, start: int = 0, notes_cells: bool = False) -> Walk:
        """Plays a given way, and watches it from `start` on."""

        def inputs(scout: Scout, until: int) -> Script:
            return [item for item in way.script if scout.tick <= tick_of(item) < until]

        return self.walk(way.until(start), way.tick, inputs, notes_cells)

    def walk(
        self,
        start: Way,
        end: int,
        inputs: Inputs,
        notes_cells: bool = True,
        goes_on: Callable[[Walk, Scout], bool] = lambda walk, scout: True,
    ) -> Walk:
        """Goes to a state, and plays on from there until `end`, or until the game is over."""
        scout, script, walk = self.scout, list(start.script), Walk(start, start.tick, self.fare(start))
        tick = start.tick
        try:
            self._go(start)
            is_look = notes_cells and not start.tick % STRIDE
            places = {name: motion[:2] for name, motion in scout.bodies().items()} if is_look else {}
            self._watch(walk)
            while (tick := scout.tick) < end and not scout.over and goes_on(walk, scout):
                until = min(tick - tick % STRIDE + STRIDE, end)
                script += (due := sorted(inputs(scout, until), key=tick_of))
                while scout.tick < until and not scout.over:
                    scout.play(due, min(scout.tick + scout.stride, until))
                    self._watch(walk)
                if notes_cells:
                    for cell in self._cells(places):
                        walk.cells.setdefault(cell, scout.tick)
            walk.sound_until, walk.won = tick, scout.outcome == "won"
        except SimulationError as error:
            tick = scout.tick + 1
            if isinstance(error, Fault) and error.cause:
                tick = error.tick or 0
                walk.bugs["crash", error.cause] = Bug("crash", error.cause, tick, str(error))
                walk.ticks += _HANG_TICKS if error.cause == "hang" else 0
            elif isinstance(error, Fault) and error.quit:  # That is the player's right.
                walk.quit = True
            else:
                walk.trouble = str(error).partition("\n")[0]
            walk.sound_until = tick - 1
        failing = (bug.tick - 1 for bug in walk.bugs.values() if bug.kind == "broken_always")
        walk.sound_until = min([walk.sound_until, *failing])
        walk.way = Way(start.seed, before(script, tick), tick)
        walk.ticks += max(tick - start.tick, 0)
        coverage = scout.coverage()
        walk.coverage = coverage._replace(statements=dict(coverage.statements), ran=dict(coverage.ran))
        return walk

    def _go(self, way: Way) -> None:
        scout = self.scout
        if way.seed not in self._starts:
            scout.restart(way.seed)
            self._starts[way.seed] = scout.snapshot()
        usable = [
            one for one in self._kept if one[0].tick <= way.tick and way.agrees_until(one[0]) == one[0].tick
        ]
        if nearest := max(usable, key=lambda one: one[0].tick, default=None):
            self._kept = [*(one for one in self._kept if one is not nearest), nearest]
        scout.restore(nearest[1] if nearest else self._starts[way.seed])
        del self._kept[: len(self._starts) + _SPARE_SNAPSHOTS - limits.LIVE_SNAPSHOTS]
        halfway = [(scout.tick + way.tick) // 2] if way.tick - scout.tick > _LONG_REPLAY else []
        for tick in (*halfway, way.tick):
            if scout.tick < tick and not scout.over:
                scout.play(way.script, tick)
                self._kept.append((way.until(tick), scout.snapshot()))
        scout.take_news()

    def _watch(self, walk: Walk) -> None:
        scout, tick = self.scout, self.scout.tick
        for breach in breaches_at(tick, self.scenario.expect.always or [], scout.variable):
            bug = Bug("broken_always", breach.place, tick, f"{breach.place} is {breach.text}")
            walk.bugs.setdefault(bug.identity, bug)
        for place, text in scout.overlaps():
            bug = Bug("inside_solid", place, tick, f"{text} at tick {tick}")
            walk.bugs.setdefault(bug.identity, bug)

    def _cells(self, places: dict[str, Point]) -> Iterator[Cell]:
        """A body's place counts anew with each part of the goal that is met, and not in a fall or flight."""
        bodies, values = self.scout.take_news()
        gaps = [_gap(goal, self.scout.variable(goal.var or "")) for goal in self._goals]
        unmet = sum(gap != 0 for gap in gaps)
        if gaps:
            yield "goal", "", (unmet, float(f"{sum(gaps):.2g}"))
        for name, (x, y) in bodies.items():
            if not (isinstance(x, int | float) and isfinite(x + y)):
                continue
            last_x, last_y = places.get(name, (x, nan))
            is_steered = abs(x - last_x) < FLIGHT  # After a flight, the rest of the walk is luck.
            places[name] = x if is_steered else inf, y
            if is_steered and (y - last_y if self.scout.y_down else last_y - y) < _FALL:
                kind, column, row = kind_of(name), int(x // GRID), int(y // GRID)
                yield "place", kind, (column, row, unmet)
                yield "axis", kind, (column, None, unmet)
                yield "axis", kind, (None, row, unmet)
        for name, value in values.items():
            if value is not None and not _is_clock(name) and (bucket := _bucket(value)) is not None:
                yield "value", kind_of(name), bucket


@lru_cache(maxsize=65_536)
def kind_of(name: str) -> str:
    """Leaves the numbers out of a name, so that `Goomba#3` and `Goomba#4` are one kind."""
    return re.sub(r"(?<=[#[])\d+", "", name)


@lru_cache(maxsize=65_536)
def _is_clock(name: str) -> bool:
    return bool(_CLOCK.search(name.rpartition(".")[2]))


def _bucket(value: Value) -> Hashable:
    """Small numbers count exactly, and large ones by half octaves. A pair counts if it may index a menu."""
    if isinstance(value, tuple):
        return value if all(one in range(_MENU_CELLS) for one in value) else None
    if isinstance(value, str) or not abs(value) < 1e18:
        return str(value)
    return round(value) if abs(value) <= 8 else (value > 0, int(value * value).bit_length())


def _gap(goal: Condition, value: Value | None) -> float:
    """Returns how far a value is from meeting a condition on it."""
    if accepts(goal, value):
        return 0
    wanted: Sequence[object] = goal.at_least, goal.at_most, goal.equals
    with suppress(ValueError, OverflowError):
        if isinstance(value, int | float) and isfinite(value):
            return min(abs(value - one) for one in wanted if isinstance(one, int | float))
    return 1e9 if value is None else 1
