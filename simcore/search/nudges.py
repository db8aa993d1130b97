"""Small changes to the inputs of a script: making them, measuring them and putting them in words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import fsum
from typing import NamedTuple

from simcore import limits
from simcore.compare.words import counted, shown
from simcore.geometry.maths import Point
from simcore.model.inputs import Curve, Hold, Input, Pen, Stroke
from simcore.search.scripts import INK, KEYS, Script, input_data

_MOST_POINTS = 8  # A stroke with more is nudged only as a whole, or by its ends.
_DROP_SIZE = 20.0
_COMPASS = (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)


class Nudge(NamedTuple):
    """A change to some inputs, by their numbers. `start` and `end` are in ticks, `dx` and `dy` in px."""

    items: tuple[int, ...]
    start: int = 0
    end: int = 0  # Of a hold.
    dx: float = 0.0
    dy: float = 0.0
    point: int | None = None  # Of a stroke; all of them if None.
    drop: bool = False

    def times(self, amount: int) -> "Nudge":
        return self._replace(
            start=self.start * amount, end=self.end * amount, dx=self.dx * amount, dy=self.dy * amount
        )


Draft = tuple[Input | None, ...]  # A script, input for input; None for one that is dropped.


def script_of(draft: Draft) -> Script:
    return [item for item in draft if item]


def nudged(draft: Draft, nudge: Nudge) -> Draft:
    items = list(draft)
    for number in nudge.items:
        item = items[number]
        items[number] = None if item is None or nudge.drop else _nudged(item, nudge)
    return tuple(items)


def _nudged(item: Input, nudge: Nudge) -> Input:
    old = item.tick or 0
    tick = min(max(old + nudge.start, 0), limits.TICKS)
    if isinstance(item, Hold):
        return replace(item, tick=tick, ticks=min(max(old + item.ticks + nudge.end - tick, 1), limits.TICKS))
    points = [
        (round(x + nudge.dx, 6), round(y + nudge.dy, 6))
        if (nudge.dx or nudge.dy) and nudge.point in (None, n)
        else (x, y)
        for n, (x, y) in enumerate(points_of(item))
    ]
    return with_points(replace(item, tick=tick), points)


def points_of(item: Input) -> Sequence[Point]:
    if isinstance(item, Pen):
        return [item.at] if item.at else []
    return item.stroke if isinstance(item, Stroke) else item.curve if isinstance(item, Curve) else []


def with_points(item: Input, points: list[Point]) -> Input:
    if isinstance(item, Pen) and points:
        return replace(item, at=points[0])
    if isinstance(item, Stroke):
        return replace(item, stroke=points)
    return replace(item, curve=points) if isinstance(item, Curve) else item


def gestures(script: Script) -> list[tuple[int, ...]]:
    """The player's inputs in order of time. The samples of a recorded touch make one gesture."""
    found: list[list[int]] = []
    touches: dict[int, list[int]] = {}
    for number, item in sorted(enumerate(script), key=lambda entry: entry[1].tick or 0):
        if isinstance(item, Pen) and item.pen != "down" and item.pointer in touches:
            touches[item.pointer].append(number)
        elif isinstance(item, KEYS + INK):
            found.append([number])
            if isinstance(item, Pen):
                touches[item.pointer] = found[-1]
    return list(map(tuple, found))


def unit_nudges(script: Script) -> Iterator[Nudge]:
    """Each way to change the script by one tick or one px. What the game's code did is left alone."""
    every = gestures(script)
    for place, items in enumerate(every):
        first = script[items[0]]
        for sign in (-1, 1):
            if isinstance(first, Hold):
                yield from (Nudge(items, end=sign), Nudge(items, start=sign))
            yield Nudge(items, sign, sign)
            if place + 1 < len(every):
                yield Nudge(tuple(number for later in every[place:] for number in later), sign, sign)
        for dx, dy in _COMPASS if isinstance(first, INK) else ():
            yield Nudge(items, dx=dx, dy=dy)
            if isinstance(first, Pen):
                yield from (Nudge((items[n],), dx=dx, dy=dy) for n in _handles(len(items)))
            else:
                yield from (Nudge(items, dx=dx, dy=dy, point=n) for n in _handles(len(points_of(first))))


def _handles(points: int) -> Sequence[int]:
    return range(points) if points <= _MOST_POINTS else (0, points - 1)


def undoings(script: Script, draft: Draft) -> Iterator[Draft]:
    """Drafts a little nearer to the script: an input put back, or one of its changes halved or eased."""
    for number, (old, new) in enumerate(zip(script, draft, strict=True)):
        if old != new:
            yield (*draft[:number], old, *draft[number + 1 :])
        for change in _changes(number, old, new) if new else ():
            for share in (1.0, 0.5, 0.0):
                start, end, dx, dy = (-_part(value, share) for value in change[1:5])
                yield nudged(draft, change._replace(start=int(start), end=int(end), dx=dx, dy=dy))


def _part(value: float, share: float) -> float:
    """So much of it, in whole units, and at least one."""
    return max(int(abs(value) * share), 1) * ((value > 0) - (value < 0))


def _changes(number: int, old: Input, new: Input) -> list[Nudge]:
    start = end = (new.tick or 0) - (old.tick or 0)
    if isinstance(old, Hold) and isinstance(new, Hold):
        end += new.ticks - old.ticks
    items = (number,)
    shifts = [
        (round(b[0] - a[0], 4), round(b[1] - a[1], 4))
        for a, b in zip(points_of(old), points_of(new), strict=True)
    ]
    changes = [Nudge(items, start, end)] if start == end else [Nudge(items, start), Nudge(items, 0, end)]
    if len(set(shifts)) == 1:
        changes.append(Nudge(items, 0, 0, *shifts[0]))
    else:
        changes += [Nudge(items, 0, 0, dx, dy, point) for point, (dx, dy) in enumerate(shifts)]
    return [change for change in changes if any(change[1:5])]


def size(script: Script, draft: Draft) -> float:
    """The ticks and px of all the edits together."""
    return fsum(
        fsum(max(abs(c.start), abs(c.end)) + abs(c.dx) + abs(c.dy) for c in _changes(n, old, new))
        if new
        else _DROP_SIZE
        for n, (old, new) in enumerate(zip(script, draft, strict=True))
        if old is not new
    )


def edits(script: Script, draft: Draft) -> list[str]:
    return [
        f"script[{number}], {named(old)}: "
        + (", ".join(map(_worded, _changes(number, old, new))) if new else "remove it")
        for number, (old, new) in enumerate(zip(script, draft, strict=True))
        if old != new
    ]


def named(item: Input) -> str:
    kind = type(item).__name__.lower()
    what = getattr(item, kind)
    return f"{kind}{f' {what}' * isinstance(what, str)} at tick {item.tick}"


def rewritten(old: Script, new: Script) -> list[str]:
    """The edits that make one script of another, where they have little in common."""
    removed = [f"script[{n}], {named(item)}: remove it" for n, item in enumerate(old) if item not in new]
    return removed + [f"add {shown(input_data(item))}" for item in new if item not in old]


def _worded(change: Nudge) -> str:
    if ticks := change.start or change.end:
        which = "" if change.start == change.end else "press " if change.start else "release "
        return f"{which}{counted(abs(ticks), 'tick')} {'later' if ticks > 0 else 'earlier'}"
    which = "" if change.point is None else f"point {change.point} "
    return f"move {which}by [{change.dx + 0.0:g}, {change.dy + 0.0:g}]"
