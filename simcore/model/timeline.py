"""Puts a script's inputs in the order in which they act."""

from collections.abc import Iterable

from simcore.model.inputs import Hold, Input, Press, Release


def tick_of(item: Input) -> int:
    return item.tick or 0


def end_of(item: Input) -> int:
    """Returns the tick at which an input is over."""
    return tick_of(item) + (item.ticks if isinstance(item, Hold) else 0)


def key_of(item: Press | Release | Hold) -> str:
    return item.press if isinstance(item, Press) else item.hold if isinstance(item, Hold) else item.release


def with_releases(script: Iterable[Input]) -> list[Input]:
    """Returns the inputs in order of time, and a release for each hold, before the inputs of its tick."""
    inputs = sorted(script, key=tick_of)
    ends = [Release(item.hold, tick=end_of(item), who=item.who) for item in inputs if isinstance(item, Hold)]
    return sorted([*ends, *inputs], key=tick_of)


def timeline(script: Iterable[Input]) -> list[Input]:
    """Returns a script that does the same, in order of time, with a press and a release for each hold."""
    return [
        Press(item.hold, item.types, tick=item.tick, who=item.who) if isinstance(item, Hold) else item
        for item in with_releases(script)
    ]
