"""Filters and builds scripts."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from simcore.model.inputs import Curve, Hold, Input, Pen, Place, Press, Release, Stroke
from simcore.model.scenario import Scenario
from simcore.model.timeline import tick_of
from simcore.subjects.level.controls import uses_keys, uses_pen

Script = list[Input]
HERO = "hero"
OPPOSITE_KEYS = {"left": "right", "right": "left", "up": "down", "down": "up"}


class Key(NamedTuple):
    who: str
    name: str

    @property
    def addressee(self) -> str | None:
        """The `who` of an input, which is left out for the hero."""
        return None if self.who == HERO else self.who


Keys = tuple[Key, ...]  # Sorted, as the order in which a script presses them.
Move = tuple[Keys, int]  # The keys that are down, and for how many ticks.

InputKind = Literal["keys", "pen", "place"]
INPUT_TYPES: dict[InputKind, tuple[type, ...]] = {
    "keys": (Press, Release, Hold),
    "pen": (Pen, Stroke, Curve),
    "place": (Place,),
}

DOT_WIDTHS = 2.0  # A stroke no longer than so many widths of the pen is a dot.


def is_of(item: Input | None, *kinds: InputKind) -> bool:
    return any(isinstance(item, INPUT_TYPES[kind]) for kind in kinds)


def without(script: Script, *kinds: InputKind) -> Script:
    return [item for item in script if not is_of(item, *kinds)]


def before(script: Script, tick: int) -> Script:
    return [item for item in script if tick_of(item) < tick]


def kinds_of(scenario: Scenario) -> list[InputKind]:
    """Returns the kinds of input that a level is played with."""
    used = {"keys": uses_keys(scenario), "pen": uses_pen(scenario), "place": scenario.level.place}
    return [kind for kind in INPUT_TYPES if used[kind]] or ["pen"]


def moves_to_holds(moves: Iterable[Move]) -> Script:
    """Returns a `hold` for each unbroken time that a key is down."""
    spans: list[tuple[int, Key, int]] = []
    since: dict[Key, int] = {}
    tick = 0
    for keys, ticks in (*moves, ((), 0)):
        spans += [(since.pop(key), key, tick) for key in list(since) if key not in keys]
        since |= {key: tick for key in keys if key not in since}
        tick += ticks
    return [Hold(key.name, end - start, tick=start, who=key.addressee) for start, key, end in sorted(spans)]
