"""Makes up input: keys, clicks, drags, strokes and placements, in one style for each walk."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from string import ascii_lowercase, digits
from typing import Any, NamedTuple

from simcore.batch.placements import MAX_PLACED
from simcore.batch.strokes import random_drawing
from simcore.geometry.maths import Point
from simcore.model.inputs import Hold, Input, Pen, Place, Press, Release, Stroke
from simcore.model.timeline import end_of, key_of, tick_of
from simcore.rng import SeededRandom
from simcore.search.explore.walker import Walk, Way
from simcore.search.scripts import Script
from simcore.subjects.protocol import Controls, Scout

_Key = tuple[str, str | None]  # Its name, and whose it is.


class _Rhythm(NamedTuple):
    """The ticks for which a key may be down, and then up."""

    holds: Sequence[int]
    gaps: Sequence[int]


Style = dict[_Key, _Rhythm]

_STEADY = _Rhythm((40, 60, 120), (1, 1, 4, 16))
_PULSING = _Rhythm((4, 10, 20, 30, 45), (2, 4, 8, 16, 24))
_TAPPING = _Rhythm((1, 2, 3), (2, 4, 8, 16, 32))
_SELDOM = _Rhythm((1, 2, 8, 24, 60), (16, 40, 80, 160))
_RHYTHMS = _STEADY, _STEADY, _PULSING, _PULSING, _TAPPING, _SELDOM
# The usual keys for each axis: the way that it falls, and the way that it rises.
_STEERING = (("left", "a"), ("right", "d")), (("down", "s"), ("up", "w"))
_RECENT = 8  # So many of a way's last inputs make their keys likelier.


class Heading(NamedTuple):
    """A way to push on: a body along an axis, or with no name, the variables towards the goal."""

    record: tuple[float, ...]  # How far it has got.
    name: str = ""
    axis: int = 0
    sign: int = 1

    def farthest(self, walk: Walk) -> tuple[tuple[float, ...], int]:
        """Returns how far a walk gets, and at which tick."""
        group = "axis" if self.name else "goal", self.name
        cells: list[tuple[Any, int]] = [
            (one[2], tick) for one, tick in walk.cells.items() if one[:2] == group
        ]
        if self.name:
            reach = [((-at[2], self.sign * at[self.axis]), t) for at, t in cells if at[self.axis] is not None]
        else:
            reach = [((-unmet, -gap), tick) for (unmet, gap), tick in cells]
        return max(reach, default=((), 0))


class Lore(NamedTuple):
    """What earlier play has taught."""

    habits: Sequence[Input] = ()  # Inputs that have served.
    styles: Sequence[Style] = ()  # Those that have led to new places.
    quitting_keys: Set[str] = frozenset()  # Those that have ended the game. Few walks press them.


class Player:
    """A `wide` player uses most keys, and others a few."""

    def __init__(
        self, rng: SeededRandom, start: Way, lore: Lore, wide: bool, heading: Heading | None = None
    ) -> None:
        self._rng, self._start, self._wide, self._heading = rng, start, wide, heading
        self._habits, self._styles, self._quitting_keys = lore
        self.style: Style = {}
        self._chords = rng.choice([0, 0.1, 0.5] if wide else [0, 0, 0.1])
        self._rhythms: Style = {}
        self._next: dict[_Key, int] = {}  # When each key is pressed next.
        self._free = {_key(item): end_of(item) for item in start.script if isinstance(item, Hold)}
        self._planned: Script = []
        self._controls: Controls | None = None
        self._next_gesture, self._gesture_gaps = (
            start.tick,
            rng.choice([(2, 4, 8), (4, 16, 32), (30, 60, 120)]),
        )
        self._objects = 0  # Strokes and placements left.

    def inputs(self, scout: Scout, until: int) -> Script:
        rng, tick = self._rng, scout.tick
        if not self._controls:
            self._controls = self._choose_style(scout)
        for key, rhythm in self._rhythms.items():
            while (due := max(self._next[key], tick)) < until:
                self._press(key, due, ticks := rng.choice(rhythm.holds))
                self._next[key] = due + ticks + rng.choice(rhythm.gaps)
                if rng.random() < self._chords:  # Two keys in one frame meet code that expects one.
                    self._press(rng.choice(list(self._rhythms)), due, 1)
        while (due := max(self._next_gesture, tick)) < until:
            gesture = list(self._gesture(scout, self._controls, due))
            self._planned += gesture
            self._next_gesture = max(map(tick_of, gesture), default=due) + rng.choice(self._gesture_gaps)
        planned = self._planned
        self._planned = [item for item in planned if tick_of(item) >= until]
        return [item for item in planned if tick_of(item) < until]

    def _choose_style(self, scout: Scout) -> Controls:
        rng, controls, (_, script, tick) = self._rng, scout.controls(), self._start
        known: list[_Key] = [(name, None) for name in controls.keys]
        if not known or rng.random() < 0.3:  # Most keys that the code does not name served by mere chance.
            known += _keys_in(self._habits)
        if (caution := rng.random()) < 0.8:  # Where Escape does not end the game, it most often leads back.
            shunned = {*self._quitting_keys, *(["escape"] if caution < 0.4 else [])}
            known = [key for key in known if key[0] not in shunned]
        likely = known + [key for key in _keys_in(script[-_RECENT:]) if key in known or key[1]]
        if self._wide:  # Without some of the keys, the others get further: one may undo what another does.
            rhythms, share = rng.choice([[_SELDOM], [_TAPPING], _RHYTHMS]), rng.choice([0.5, 0.7, 1])
            self._rhythms = {key: rng.choice(rhythms) for key in dict.fromkeys(known) if rng.random() < share}
        elif self._heading and rng.random() < 0.6:  # One of these may jump or dash over what is in the way.
            self._rhythms = {key: _PULSING for key in known if rng.random() < 0.7}
        if likely and not self._rhythms:
            kept = rng.choice(self._styles) if self._styles and rng.random() < 0.75 else {}
            self._rhythms = {
                key: rhythm for key, rhythm in kept.items() if key in likely and rng.random() < 0.85
            }
            for _ in range(rng.randint(0, 3) if self._rhythms else rng.randint(1, 5)):
                self._rhythms[rng.choice(likely)] = rng.choice(_RHYTHMS)
        if (heading := self._heading) and heading.name and rng.random() < 0.8:
            rises = (heading.sign > 0) != (heading.axis == 1 and scout.y_down)
            pairs = zip(*_STEERING[heading.axis][:: 1 if rises else -1], strict=True)
            for back, ahead in (pair for pair in pairs if set(pair) <= set(controls.keys)):
                self._rhythms.pop((back, None), None)
                self._rhythms[ahead, None] = _STEADY
        self.style = dict(self._rhythms)
        if (
            (others := scout.leads().keys)
            and rng.random() < (0.15 if known or controls.mouse else 1)
            and not heading
        ):
            typed = [
                key for key in (*ascii_lowercase, *digits, "space", "return", "backspace") if key in others
            ]
            for _ in range(rng.choice([2, 6, 12])):
                self._rhythms[rng.choice(rng.choice([typed, typed, others])), None] = _SELDOM._replace(
                    holds=[1]
                )
        for key, rhythm in self._rhythms.items():
            self._next[key] = max(tick + rng.randrange(rng.choice(rhythm.gaps)), self._free.get(key, 0))
        self._let_go()
        self._objects = rng.randint(0 if controls.keys else 1, MAX_PLACED)
        clicks = controls.mouse or any(isinstance(item, Pen) for item in self._habits)
        return controls._replace(mouse=clicks and (not self._rhythms or rng.random() < 0.7))

    def _let_go(self) -> None:
        """Ends what the way here has pressed, and would never release."""
        down: dict[object, Input | None] = {}
        for item in self._start.script:
            if isinstance(item, Press | Release):
                down[_key(item)] = Release(item.press, who=item.who) if isinstance(item, Press) else None
            elif isinstance(item, Pen) and item.pen != "move":
                up = replace(item, pen="up", by=None) if item.pen == "down" else None
                down[item.pointer, item.button] = up
        self._planned += [replace(item, tick=self._start.tick) for item in down.values() if item]

    def _press(self, key: _Key, tick: int, ticks: int) -> None:
        if self._free.get(key, 0) <= tick:
            self._free[key] = tick + ticks
            self._planned.append(Hold(key[0], ticks, tick=tick, who=key[1]))

    def _gesture(self, scout: Scout, controls: Controls, tick: int) -> Iterator[Input]:
        rng = self._rng
        if controls.mouse and controls.window:
            yield from self._click(scout, controls.window, tick)
        elif self._objects and (
            area := rng.choice([controls.pen, controls.place]) or controls.pen or controls.place
        ):
            self._objects -= 1
            (points,) = random_drawing(rng.randrange(1 << 30), 0, area)
            if area is controls.pen:
                yield Stroke(points, tick=tick)
            else:
                yield Place(rng.choice(controls.prefabs), points[0], rng.randint(-179, 180), tick=tick)

    def _click(self, scout: Scout, window: tuple[int, int], tick: int) -> Iterator[Input]:
        """Yields a click or a drag. The mouse gets there first, since many buttons must be hovered over."""
        rng, (width, height) = self._rng, window

        def inside(point: Point) -> Point:
            return float(min(max(round(point[0]), 0), width - 1)), float(
                min(max(round(point[1]), 0), height - 1)
            )

        def somewhere() -> Point:
            leads = [(x, y) for x, y in scout.leads().points if 0 <= x < width and 0 <= y < height]
            habits = [item.at for item in self._habits if isinstance(item, Pen) and item.at]
            anywhere = [(rng.uniform(0, width), rng.uniform(0, height))]
            return inside(rng.choice(rng.choice([leads, leads, habits, anywhere]) or anywhere))

        x, y = at = somewhere()
        button: Any = rng.choice([None] * 14 + ["right"] * 3 + ["middle", "wheel_up", "wheel_down"])
        yield Pen("move", at, tick=tick)
        yield Pen("down", at, button=button, tick=tick + 1)
        if rng.random() < 0.35:
            near = inside((x + rng.uniform(-150, 150), y + rng.uniform(-150, 150)))
            yield Pen("move", rng.choice([near, near, somewhere()]), tick=(tick := tick + rng.choice([3, 6])))
        yield Pen("up", button=button, tick=tick + rng.choice([2, 3, 4, 12]))


def _key(item: Hold | Press | Release) -> _Key:
    return key_of(item), item.who


def _keys_in(script: Sequence[Input]) -> list[_Key]:
    return [_key(item) for item in script if isinstance(item, Hold | Press)]
