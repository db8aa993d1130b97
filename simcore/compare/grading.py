"""Finds what differs between two runs, and grades it. `blame` finds the cause."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from simcore.compare import columns
from simcore.compare.columns import TickWindow
from simcore.compare.events import EventChange, event_changes
from simcore.compare.motion import Motion
from simcore.compare.verdicts import Divergence, Tolerance, Verdict
from simcore.errors import ReplayError
from simcore.replay.poses import STEPS
from simcore.replay.records import CHECK_BYTES
from simcore.replay.replay import Replay, reader_of
from simcore.replay.trace import Run, Trace, precision_of


@dataclass(frozen=True)
class Grade:
    a: Run
    b: Run
    verdict: Verdict = "identical"
    first: Divergence | None = None
    motion: Motion | None = None  # None if the hashes are the same.
    events: list[EventChange] = field(default_factory=list)


def same_state(a: Run, b: Run) -> bool:
    return isinstance(a, Replay) and isinstance(b, Replay) and (a.hash, a.ticks) == (b.hash, b.ticks)


def identical(a: Replay, b: Replay) -> bool:
    return same_state(a, b) and a.outcome == b.outcome and not event_changes(a, b)


def grade(a: Run, b: Run, tolerance: Tolerance, exact: bool = False) -> Grade:
    """Grades two runs. `exact` simulates replays again for their full state; they must be reproducible."""
    events = event_changes(a, b)
    motion = None if same_state(a, b) else _motion(a, b, tolerance, exact)
    found = [*_state_differences(a, b, motion), *map(_event_divergence, events[:1])]
    if a.ticks != b.ticks:
        found.append(Divergence(min(a.ticks, b.ticks) + 1, None, "ticks", a.ticks, b.ticks))
    if a.outcome != b.outcome:
        found.append(Divergence(max(a.ticks, b.ticks) + 1, None, "outcome", a.outcome, b.outcome))
    first = min(found, key=lambda one: one.tick, default=None)
    if motion and isinstance(a, Replay) and isinstance(b, Replay):
        # Rounded poses can hide where the runs part. Exact ones hide only the order of the bodies.
        hidden = _hash_difference(a, b)
        if first is None or (not exact and hidden.tick < first.tick):
            first = hidden
    first = first or (motion.unmatched if motion else None)
    verdict: Verdict = "drift" if first else "identical"
    if a.outcome != b.outcome:
        verdict = "outcome"
    elif events:
        verdict = "events"
    elif a.ticks != b.ticks or (motion and motion.apart):
        verdict = "motion"
    return Grade(a, b, verdict, first, motion, events)


def _motion(a: Run, b: Run, tolerance: Tolerance, exact: bool) -> Motion:
    last = min(a.ticks, b.ticks)
    read = columns.exact_windows if exact else columns.stored_windows
    one, other = (
        columns.trace_windows(run, last) if isinstance(run, Trace) else read(run, last) for run in (a, b)
    )
    error = sum(precision_of(run)[0] for run in (a, b) if isinstance(run, Trace))
    if not exact and isinstance(a, Replay) != isinstance(b, Replay):
        error += 0.5 / STEPS
    elif not exact and isinstance(a, Replay):  # Rounding alone can put two poses a step apart on each axis.
        tolerance = Tolerance(max(tolerance.pixels, 1.5 / STEPS), max(tolerance.degrees, 1 / STEPS))
    pairs: Iterable[tuple[TickWindow, TickWindow]] = zip(one, other, strict=True)
    if exact and isinstance(a, Trace) != isinstance(b, Trace):
        pairs = (_ignore_rounding(pair, isinstance(a, Trace), error) for pair in pairs)
    motion = Motion(pairs, tolerance, error)
    if motion.last is None:
        spans = [f"from {next(run.frames()).tick} to {run.ticks}" for run in (a, b)]
        raise ReplayError(
            f"the runs share no tick: one runs {spans[0]}, the other {spans[1]}; offset the ticks"
        )
    return motion


def _ignore_rounding(
    pair: tuple[TickWindow, TickWindow], trace_first: bool, error: float
) -> tuple[TickWindow, TickWindow]:
    """Treats a trace's pose as exact if it is the replay's rounded one, as in a plain dump."""
    traced, exact = pair if trace_first else pair[::-1]
    for name in traced.bodies.keys() & exact.bodies.keys():
        theirs, ours = traced.bodies[name][:, :3], exact.bodies[name][:, :3]
        np.copyto(ours, theirs, where=np.abs(theirs - np.rint(ours * STEPS) / STEPS) <= error)
    return pair


def _state_differences(a: Run, b: Run, motion: Motion | None) -> Iterator[Divergence]:
    if motion and motion.first:
        yield motion.first
    if motion and isinstance(a, Replay) and isinstance(b, Replay):
        one, other = _removals(a), _removals(b)
        if one_sided := (one - other) + (other - one):
            tick, _ = entry = min(one_sided)
            if tick <= min(a.ticks, b.ticks):
                address = json.loads(entry[1])
                name = address.get("body") or address.get("joint") or "tiles"
                yield Divergence(tick, str(name), "removed", one[entry] > 0, other[entry] > 0)


def _removals(replay: Replay) -> Counter[tuple[int, str]]:
    chunks = reader_of(replay).chunks()
    return Counter((tick, json.dumps(address)) for chunk in chunks for tick, address in chunk.removed)


def _event_divergence(change: EventChange) -> Divergence:
    a, b = (change.type if tick == change.tick else None for tick in (change.a, change.b))
    return Divergence(change.tick, next(iter(change.bodies), None), "events", a, b)


def _hash_difference(a: Replay, b: Replay) -> Divergence:
    count = min(a.ticks, b.ticks) + 1
    one, other = (
        np.frombuffer(b"".join(chunk.checks for chunk in reader_of(run).chunks()), f"<u{CHECK_BYTES}", count)
        for run in (a, b)
    )
    ticks = np.flatnonzero(one != other)
    tick = int(ticks[0]) if len(ticks) else count - (a.ticks == b.ticks)
    return Divergence(tick, None, "hash", a.hash, b.hash)
