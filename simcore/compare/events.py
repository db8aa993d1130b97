"""The events that one run has gained, lost or retimed against another."""

from collections import Counter
from dataclasses import dataclass

from simcore.replay.frames import Event
from simcore.replay.trace import Run, Trace

_Key = tuple[str, tuple[str, ...]]


@dataclass(frozen=True)
class EventChange:
    """One event's tick in each run; None in the run that lacks it."""

    type: str
    bodies: tuple[str, ...]
    a: int | None
    b: int | None

    @property
    def tick(self) -> int:
        """The first tick at which the runs disagree about it."""
        return min(tick for tick in (self.a, self.b) if tick is not None)


def bodies_of(event: Event) -> tuple[str, ...]:
    listed = event.get("bodies")
    names = [event.body, *(listed if isinstance(listed, list) else ())]
    return tuple(sorted({str(name) for name in names if name is not None}))


def event_changes(a: Run, b: Run) -> list[EventChange]:
    """Events count by tick, type and bodies; their measurements and their order within a tick do not."""
    if list(a.events()) == list(b.events()):
        return []
    nameless = _nameless(a) | _nameless(b)
    one, other = (
        Counter((tick, (e.type, () if e.type in nameless else bodies_of(e))) for tick, e in run.events())
        for run in (a, b)
    )
    ticks: dict[_Key, tuple[list[int], list[int]]] = {}
    for side, surplus in enumerate((one - other, other - one)):
        for tick, key in surplus.elements():
            ticks.setdefault(key, ([], []))[side].append(tick)
    changes = [EventChange(*key, *pair) for key, (old, new) in ticks.items() for pair in _paired(old, new)]
    return sorted(changes, key=lambda change: change.tick)


def _nameless(run: Run) -> set[str]:
    """The types of event for which a trace never says who it was."""
    events = [event for _, event in run.events()] if isinstance(run, Trace) else []
    return {event.type for event in events} - {event.type for event in events if bodies_of(event)}


def _paired(old: list[int], new: list[int]) -> list[tuple[int | None, int | None]]:
    """Matches ticks in order. Where one list is longer, what is left over is what fits worst."""
    if len(old) < len(new):
        return [(a, b) for b, a in _paired(new, old)]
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
