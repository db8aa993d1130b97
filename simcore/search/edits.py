"""Makes, measures and describes small edits to a script's inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import fsum
from typing import NamedTuple, TypeVar

from simcore import limits
from simcore.compare.formatting import format_value, pluralize
from simcore.geometry.maths import Point
from simcore.model.inputs import Curve, Hold, Input, KeyInput, Pen, Place, Stroke
from simcore.model.timeline import end_of, tick_of
from simcore.search.saving import input_data
from simcore.search.scripts import INPUT_TYPES, Script, is_of

_MAX_EDITED_POINTS = 8  # A stroke with more is nudged only as a whole, or by its ends.
DROP_SIZE = 20.0  # What dropping an input counts for, in ticks or px.
_DIRECTIONS = (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)


class Edit(NamedTuple):
    """A change to some inputs, by their numbers. `start` and `end` are in ticks, `dx` and `dy` in px."""

    items: tuple[int, ...]
    start: int = 0
    end: int = 0  # Of a hold.
    dx: float = 0.0
    dy: float = 0.0
    point: int | None = None  # Of a stroke; all of them if None.

    @property
    def amounts(self) -> tuple[int, int, float, float]:
        return self.start, self.end, self.dx, self.dy

    def times(self, by: int) -> "Edit":
        return Edit(self.items, self.start * by, self.end * by, self.dx * by, self.dy * by, self.point)


Edited = list[Input | None]  # A script, input for input; None for one that is dropped.
Inputs = TypeVar("Inputs", Script, Edited)


def script_of(edited: Edited) -> Script:
    return [item for item in edited if item]


def apply_edit(script: Inputs, edit: Edit) -> Inputs:
    edited = script.copy()
    for number in edit.items:
        if item := edited[number]:
            edited[number] = _edited_input(item, edit)
    return edited


def _edited_input(item: Input, edit: Edit) -> Input:
    tick = min(max(tick_of(item) + edit.start, 0), limits.TICKS)
    if isinstance(item, Hold):
        return replace(item, tick=tick, ticks=min(max(end_of(item) + edit.end - tick, 1), limits.TICKS))
    points = [
        (round(x + edit.dx, 6), round(y + edit.dy, 6))
        if (edit.dx or edit.dy) and edit.point in (None, n)
        else (x, y)
        for n, (x, y) in enumerate(points_of(item))
    ]
    return with_points(replace(item, tick=tick), points)


def points_of(item: Input) -> Sequence[Point]:
    if isinstance(item, Pen | Place):
        return [item.at] if item.at else []
    return item.stroke if isinstance(item, Stroke) else item.curve if isinstance(item, Curve) else []


def with_points(item: Input, points: list[Point]) -> Input:
    if isinstance(item, Pen | Place) and points:
        return replace(item, at=points[0])
    if isinstance(item, Stroke):
        return replace(item, stroke=points)
    return replace(item, curve=points) if isinstance(item, Curve) else item


def gestures(script: Script) -> list[tuple[int, ...]]:
    """Returns the numbers of the player's inputs in order of time, with a touch's samples grouped."""
    found: list[list[int]] = []
    touches: dict[int, list[int]] = {}
    for number, item in sorted(enumerate(script), key=lambda entry: tick_of(entry[1])):
        if isinstance(item, Pen) and item.pen != "down" and item.pointer in touches:
            touches[item.pointer].append(number)
        elif is_of(item, *INPUT_TYPES):
            found.append([number])
            if isinstance(item, Pen):
                touches[item.pointer] = found[-1]
    return list(map(tuple, found))


def unit_edits(script: Script) -> Iterator[Edit]:
    """Yields each way to change the player's inputs by one tick or one px."""
    every = gestures(script)
    for place, items in enumerate(every):
        first = script[items[0]]
        for sign in (-1, 1):
            if isinstance(first, Hold):
                yield from (Edit(items, end=sign), Edit(items, start=sign))
            yield Edit(items, sign, sign)
            if place + 1 < len(every):
                yield Edit(tuple(number for later in every[place:] for number in later), sign, sign)
        for dx, dy in _DIRECTIONS if not isinstance(first, KeyInput) else ():
            yield Edit(items, dx=dx, dy=dy)
            if isinstance(first, Pen):
                yield from (Edit((items[n],), dx=dx, dy=dy) for n in _editable_points(len(items)))
            elif not isinstance(first, Place):
                yield from (
                    Edit(items, dx=dx, dy=dy, point=n) for n in _editable_points(len(points_of(first)))
                )


def _editable_points(points: int) -> Sequence[int]:
    return range(points) if points <= _MAX_EDITED_POINTS else (0, points - 1)


def partial_reverts(script: Script, edited: Inputs) -> Iterator[Inputs]:
    """Yields edited scripts a little nearer to the original: an input put back, or a change reduced."""
    whole = size(script, edited)
    number: int
    for number, old in enumerate(script):
        new = edited[number]
        if new != old:
            yield [*edited[:number], old, *edited[number + 1 :]]
            for change, share in product(_changes(number, old, new) if new else (), (1.0, 0.5, 0.0)):
                start, end, dx, dy = (-_portion(value, share) for value in change.amounts)
                nearer = apply_edit(edited, Edit(change.items, int(start), int(end), dx, dy, change.point))
                if size(script, nearer) < whole:
                    yield nearer


def _portion(value: float, share: float) -> float:
    """Returns that share of the value in whole units, and at least one."""
    return max(int(abs(value) * share), 1) * ((value > 0) - (value < 0))


def _changes(number: int, old: Input, new: Input) -> list[Edit]:
    items, start, end = (number,), tick_of(new) - tick_of(old), end_of(new) - end_of(old)
    changes = [Edit(items, start, end)] if start == end else [Edit(items, start), Edit(items, 0, end)]
    pairs = zip(points_of(old), points_of(new), strict=True)
    shifts = [(round(b[0] - a[0], 4), round(b[1] - a[1], 4)) for a, b in pairs]
    if len(set(shifts)) == 1:
        changes.append(Edit(items, 0, 0, *shifts[0]))
    else:
        changes += [Edit(items, 0, 0, dx, dy, point) for point, (dx, dy) in enumerate(shifts)]
    return [change for change in changes if any(change.amounts)]


def size(script: Script, edited: Sequence[Input | None]) -> float:
    """Returns the ticks and px of all the edits together."""
    return fsum(
        fsum(max(abs(c.start), abs(c.end)) + abs(c.dx) + abs(c.dy) for c in _changes(n, old, new))
        if new
        else DROP_SIZE
        for n, (old, new) in enumerate(zip(script, edited, strict=True))
        if old != new
    )


def describe_edits(script: Script, edited: Edited) -> list[str]:
    return [
        f"script[{number}], {_describe_input(old)}: "
        + (", ".join(map(_describe_edit, _changes(number, old, new))) if new else "remove it")
        for number, (old, new) in enumerate(zip(script, edited, strict=True))
        if old != new
    ]


def _describe_input(item: Input) -> str:
    kind = type(item).__name__.lower()
    what, who = getattr(item, kind), f" for {item.who}" if isinstance(item, KeyInput) and item.who else ""
    return f"{kind}{f' {what}' if isinstance(what, str) else ''}{who} at tick {item.tick}"


def describe_rewrite(old: Script, new: Script) -> list[str]:
    """Lists the removals and additions that turn one script into a very different one."""
    removed = [
        f"script[{n}], {_describe_input(item)}: remove it" for n, item in enumerate(old) if item not in new
    ]
    return removed + [f"add {format_value(input_data(item))}" for item in new if item not in old]


def _describe_edit(change: Edit) -> str:
    if ticks := change.start or change.end:
        which = "" if change.start == change.end else "press " if change.start else "release "
        return f"{which}{pluralize(abs(ticks), 'tick')} {'later' if ticks > 0 else 'earlier'}"
    which = "" if change.point is None else f"point {change.point} "
    return f"move {which}by [{change.dx + 0.0:g}, {change.dy + 0.0:g}]"
