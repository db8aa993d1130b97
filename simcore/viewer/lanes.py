"""Turns a script into the timeline's lanes: one for each key's meaning, the pen and the game."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from simcore.model import inputs
from simcore.model.timeline import tick_of, timeline


class LaneEvent(NamedTuple):
    """A press, a release or a tap on one lane."""

    tick: int
    lane: str
    action: Literal["down", "up", "tap"]
    key: str = ""  # Two keys with one meaning are held separately.


def lane_events(script: Iterable[inputs.Input], aliases: bool = True) -> list[LaneEvent]:
    """Returns a script's events in the order that they act.

    A program has no `aliases`: its `a` is not `left`.
    """
    return [event for item in timeline(script) for event in _events_of(item, tick_of(item), aliases)]


def _events_of(item: inputs.Input, tick: int, aliases: bool) -> Iterator[LaneEvent]:
    match item:
        case inputs.Press(press=key):
            yield LaneEvent(tick, _lane(key, item, aliases), "down", key)
        case inputs.Release(release=key):
            yield LaneEvent(tick, _lane(key, item, aliases), "up", key)
        case inputs.Pen():
            if item.pen != "move":
                yield LaneEvent(tick, "pen", "down" if item.pen == "down" else "up", str(item.pointer))
        case inputs.Stroke() | inputs.Curve():
            yield LaneEvent(tick, "pen", "tap")
        case inputs.Place():
            yield LaneEvent(tick, "place", "tap")
        case _:
            yield LaneEvent(tick, "game", "tap")


def _lane(key: str, item: inputs.Press | inputs.Release, aliases: bool) -> str:
    meaning = inputs.KEY_MEANINGS.get(key, key) if aliases else key
    return meaning if item.who in (None, "hero") else f"{item.who}: {meaning}"
