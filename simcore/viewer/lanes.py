"""A script as the timeline shows it: a lane for each key's meaning, one for the pen and one for the game."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from simcore.model import inputs


class Mark(NamedTuple):
    tick: int
    lane: str
    action: Literal["down", "up", "tap"]
    key: str = ""  # Two keys with one meaning are held separately.


def marks(script: Iterable[inputs.Input]) -> list[Mark]:
    """In the order that they act. A hold ends before the inputs of its last tick."""
    found = [(mark, mark.tick == item.tick) for item in script for mark in _marks(item, item.tick or 0)]
    return [mark for mark, _ in sorted(found, key=lambda entry: (entry[0].tick, entry[1]))]


def _marks(item: inputs.Input, tick: int) -> Iterator[Mark]:
    match item:
        case inputs.Press(press=key):
            yield Mark(tick, inputs.KEY_MEANINGS[key], "down", key)
        case inputs.Release(release=key):
            yield Mark(tick, inputs.KEY_MEANINGS[key], "up", key)
        case inputs.Hold(hold=key):
            yield Mark(tick, inputs.KEY_MEANINGS[key], "down", key)
            yield Mark(tick + item.ticks, inputs.KEY_MEANINGS[key], "up", key)
        case inputs.Pen():
            if item.pen != "move":
                yield Mark(tick, "pen", "down" if item.pen == "down" else "up", str(item.pointer))
        case inputs.Stroke() | inputs.Curve():
            yield Mark(tick, "pen", "tap")
        case _:
            yield Mark(tick, "game", "tap")
