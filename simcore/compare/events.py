"""The events that one run has gained, lost or retimed against another."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from simcore.compare.formatting import format_value
from simcore.compare.renames import Renames
from simcore.replay.frames import Event
from simcore.replay.replay import Replay
from simcore.replay.run import Run

_Key = tuple[str, tuple[str, ...]]


@dataclass(frozen=True)
class EventChange:
    """An event that is gained, lost or retimed, with its tick in each run, or None."""

    type: str
    bodies: tuple[str, ...]
    a: int | None
    b: int | None
    tile: str | None = None  # Which of the tiles it is about, as `tile_of` gives it.

    @property
    def tick(self) -> int:
        """The first tick at which the runs disagree about it."""
        return min(tick for tick in (self.a, self.b) if tick is not None)


def bodies_of(event: Event, renames: Renames | None = None) -> tuple[str, ...]:
    listed = event.get("bodies")
    names = {
        str(name) for name in (event.body, *(listed if isinstance(listed, list) else ())) if name is not None
    }
    return tuple(sorted((renames.get(name, name) for name in names) if renames else names))


def tile_of(event: Event) -> str | None:
    """Says which tiles an event is about, since all are one body: their name in a condition, or a cell."""
    if event.type == "touch" and isinstance(names := event.get("names"), list):
        return dict(zip(event.bodies, map(str, names), strict=False)).get("tiles")
    return f"tile {format_value(cell)}" if event.type == "pickup" and (cell := event.get("cell")) else None


def event_changes(a: Run, b: Run, renames: Renames) -> list[EventChange]:
    """Lists the events that differ by tick, type or bodies. Measurements and order in a tick are ignored."""
    if list(a.events()) == list(b.events()):
        return []
    anonymous = _types_without_bodies(a) | _types_without_bodies(b)
    one, other = (
        Counter(
            (tick, (e.type, () if e.type in anonymous else bodies_of(e, names))) for tick, e in run.events()
        )
        for run, names in ((a, None), (b, renames))
    )
    if not (a.exhaustive and b.exhaustive):  # A trace need not say which tiles it means.
        return _changes(one, other)
    tiles = [
        {(tick, (e.type, bodies_of(e, names))): tile_of(e) for tick, e in run.events()}
        for run, names in ((a, None), (b, renames))
    ]
    return _changes(one, other, tiles)


def removal_changes(a: Replay, b: Replay, renames: Renames) -> list[EventChange]:
    """Lists the bodies, joints and tiles that are removed in only one run, or at another tick."""
    return _changes(_removals(a, {}), _removals(b, renames))


def _removals(replay: Replay, renames: Renames) -> Counter[tuple[int, _Key]]:
    entries = (entry for chunk in replay.reader.chunks() for entry in chunk.removed)
    return Counter({(tick, ("removal", _removed_names(address, renames))): 1 for tick, address in entries})


def _removed_names(address: dict[str, Any], renames: Renames) -> tuple[str, ...]:
    """Returns the id of what was removed, and for tiles also their cell or their characters."""
    name = str(address.get("body") or address.get("joint") or "tiles")
    tiles = address.get("cell") or address.get("characters")
    return (renames.get(name, name), *([format_value(tiles)] if tiles else []))


def _changes(
    one: Counter[tuple[int, _Key]],
    other: Counter[tuple[int, _Key]],
    tiles: Sequence[Mapping[tuple[int, _Key], str | None]] = ({}, {}),
) -> list[EventChange]:
    """Only an event about the same tiles can be another one retimed."""
    ticks: dict[tuple[_Key, str | None], tuple[list[int], list[int]]] = {}
    for side, surplus in enumerate((one - other, other - one)):
        for tick, key in surplus.elements():
            ticks.setdefault((key, tiles[side].get((tick, key))), ([], []))[side].append(tick)
    changes = [
        EventChange(*key, *pair, tile)
        for (key, tile), (old, new) in ticks.items()
        for pair in pair_ticks(old, new)
    ]
    return sorted(changes, key=lambda change: change.tick)


def _types_without_bodies(run: Run) -> set[str]:
    """Returns the event types for which a trace never names a body."""
    events = [] if run.exhaustive else [event for _, event in run.events()]
    return {event.type for event in events} - {event.type for event in events if bodies_of(event)}


def pair_ticks(old: list[int], new: list[int]) -> list[tuple[int | None, int | None]]:
    """Matches ticks in order. Where one list is longer, what is left over is what fits worst."""
    if len(old) < len(new):
        return [(a, b) for b, a in pair_ticks(new, old)]
    pairs: list[tuple[int | None, int | None]] = []
    spare, taken = len(old) - len(new), 0
    for number, tick in enumerate(old):
        if taken == len(new) or (spare and abs(old[number + 1] - new[taken]) < abs(tick - new[taken])):
            pairs.append((tick, None))
            spare -= 1
        else:
            pairs.append((tick, new[taken]))
            taken += 1
    return pairs
