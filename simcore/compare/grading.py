"""Finds what differs between two runs, and grades it. `blame` finds the cause."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter

import numpy as np

from simcore.compare.commands import command_differences
from simcore.compare.events import EventChange, event_changes, removal_changes
from simcore.compare.matching import match
from simcore.compare.motion import MotionDiff, compare_motion
from simcore.compare.presentation import PresentationDiff, compare_presentation
from simcore.compare.renames import Renames, as_mapping, find_renames
from simcore.compare.variables import VariableChanges, compare_variables
from simcore.compare.verdicts import Divergence, Tolerance, Verdict, severity
from simcore.probe.masking import MASK
from simcore.replay.records import CHECK_BYTES
from simcore.replay.replay import Replay
from simcore.replay.run import Run


@dataclass(frozen=True)
class Grade:
    a: Run
    b: Run
    verdict: Verdict = "identical"
    first: Divergence | None = None
    motion: MotionDiff | None = None  # None if the hashes are the same.
    events: list[EventChange] = field(default_factory=list)
    variables: VariableChanges = field(default_factory=VariableChanges)
    renamed: list[Divergence] = field(default_factory=list)
    removals: list[EventChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # On what differs and does not count, or was not compared.
    error: str | None = None  # What the scenario needs, and the second run has lost.
    shown: PresentationDiff = field(default_factory=PresentationDiff)
    first_in_state: Divergence | None = None  # `first`, if picture and sound are left aside.


def as_replays(a: Run, b: Run) -> tuple[Replay, Replay] | None:
    """Returns the two if both hold their inputs and all that happened, so that more than frames compares."""
    return (a, b) if isinstance(a, Replay) and isinstance(b, Replay) else None


def same_state(a: Run, b: Run) -> bool:
    return a.hash is not None and (a.hash, a.ticks) == (b.hash, b.ticks)


def identical(a: Replay, b: Replay) -> bool:
    if not same_state(a, b) or a.outcome != b.outcome or compare_presentation(a, b).differs:
        return False
    runs = a, b, as_mapping(find_renames(a, b))
    return not (event_changes(*runs) or removal_changes(*runs) or command_differences(*runs, 0.0))


def grade(a: Run, b: Run, tolerance: Tolerance, exact: bool = False) -> Grade:
    """Grades two runs. `exact` simulates replays again for their full state; they must be reproducible."""
    shown = compare_presentation(a, b)
    if "state" in b.presentation.compared or not shown.compared:
        found = _grade_state(a, b, tolerance, exact, shown)
    else:
        ends = _ending_differences(a, b)
        verdict: Verdict = "outcome" if a.outcome != b.outcome else "motion" if ends else "identical"
        found = Grade(a, b, verdict, ends[0] if ends else None)
    firsts = [one for one in (found.first, shown.first) if one]
    return replace(
        found,
        verdict=max(found.verdict, shown.verdict, key=severity),
        first=min(firsts, key=lambda one: one.tick, default=None),
        notes=[*found.notes, *shown.notes],
        shown=shown,
        first_in_state=found.first,
    )


def _ending_differences(a: Run, b: Run) -> list[Divergence]:
    ends = [
        Divergence(min(a.ticks, b.ticks) + 1, None, "ticks", a.ticks, b.ticks),
        Divergence(max(a.ticks, b.ticks) + 1, None, "outcome", a.outcome, b.outcome),
    ]
    return [end for end in ends if end.a != end.b]


def _grade_state(a: Run, b: Run, tolerance: Tolerance, exact: bool, shown: PresentationDiff) -> Grade:
    replays = as_replays(a, b)
    renamed = find_renames(*replays) if replays else []
    renames = as_mapping(renamed)
    events = event_changes(a, b, renames)
    removals = removal_changes(*replays, renames) if replays else []
    # Where the state is the same to the bit, nothing can have drifted.
    slack = 0.0 if same_state(a, b) else tolerance.pixels
    commands = command_differences(*replays, renames, slack) if replays else []
    motion, variables, details = None, VariableChanges(), list[Divergence]()
    matching = None
    if not same_state(a, b):
        if replays and not any(run.can_resimulate for run in replays):
            matching = match(*replays, shown.is_same)
            replays = matching.a, matching.b
        old, new = replays or (a, b)
        motion = compare_motion(old, new, tolerance, exact, renames)
        variables = compare_variables(old, new, tolerance.pixels, renames)
        if shown.pictures or not shown.pixels_comparable:
            _set_aside_screen(variables, b)
        details = list(_other_differences(*replays, renames)) if replays else []
        if matching:
            variables.masked += (one for one in matching.renamed if MASK in f"{one.a}{one.b}")
            details += matching.other_class[:1]
    found = [one for one in (variables.first, motion.first if motion else None) if one]
    found += (_removal_divergence(one) for one in removals[:1] if one.tick <= min(a.ticks, b.ticks))
    found += [*details, *map(_event_divergence, events[:1]), *commands[:1], *_ending_differences(a, b)]
    # A change of names must not hide what else changed, so it comes first only if it is all there is.
    names = variables.one_sided[:1]
    first = min(found or names, key=_rank, default=None)
    if motion and replays and not (names or variables.masked or (matching and matching.rewritten)):
        # Rounded poses can hide where the runs part. Exact ones hide only the order of the bodies.
        hidden = _hash_difference(*replays)
        if first is None or (not exact and hidden.tick < first.tick):
            first = hidden
    first = first or (motion.unmatched if motion else None)
    settings = [one for one in commands if one.field.startswith("settings.")]
    verdict: Verdict = "drift" if first else "identical"
    if a.outcome != b.outcome:
        verdict = "outcome"
    elif events or removals or variables.changed or variables.one_sided or commands != settings:
        verdict = "events"
    elif a.ticks != b.ticks or (motion and motion.apart) or details or settings:
        verdict = "motion"
    notes, error = (matching.notes, matching.error) if matching else ([], None)
    return Grade(a, b, verdict, first, motion, events, variables, renamed, removals, notes, error)


def _set_aside_screen(variables: VariableChanges, run: Run) -> None:
    """The checksum of `program.screen` says less than the picture, and depends on the machine."""
    if (program := run.scenario and run.scenario.program) and program.screen:
        variables.masked.append(Divergence(0, None, "vars.screen", MASK, MASK))
        variables.changed = [one for one in variables.changed if one.subject != "vars.screen"]


def _rank(found: Divergence) -> tuple[int, bool]:
    """Orders by tick. A variable that is absent from one run follows the absence of its body."""
    return found.tick, found.is_variable and (found.a is None or found.b is None)


def _other_differences(a: Replay, b: Replay, renames: Renames) -> Iterator[Divergence]:
    """Yields the first difference in the tiles that were set, and in sizes."""
    last = min(a.ticks, b.ticks)
    old, new = _tiles(a), _tiles(b)
    if ticks := [tick for tick in old | new if tick <= last and old.get(tick) != new.get(tick)]:
        yield Divergence(min(ticks), None, "tiles", old.get(min(ticks)), new.get(min(ticks)))
    if resized := _size_difference(a, b, renames):
        yield resized


def _tiles(replay: Replay) -> dict[int, list[object]]:
    found: dict[int, list[object]] = {}
    for chunk in replay.reader.chunks():
        for tick, tile in chunk.tiles:
            found.setdefault(tick, []).append(tile)
    return found


def _size_difference(a: Replay, b: Replay, renames: Renames) -> Divergence | None:
    changes = sorted(
        (tick, renames.get(body, body) if side else body, side, size)
        for side, run in enumerate((a, b))
        for tick, body, key, size in run.property_changes()
        if key == "size" and tick <= min(a.ticks, b.ticks)
    )
    sizes: dict[str, dict[int, object]] = {}
    for (tick, body), group in groupby(changes, itemgetter(0, 1)):
        now = sizes.setdefault(body, {})
        now.update((side, size) for _, _, side, size in group)
        if len(now) == 2 and now[0] != now[1]:
            return Divergence(tick, body, "size", now[0], now[1])
    return None


def _removal_divergence(change: EventChange) -> Divergence:
    return Divergence(
        change.tick, change.bodies[0], "removed", change.a == change.tick, change.b == change.tick
    )


def _event_divergence(change: EventChange) -> Divergence:
    a, b = (change.type if tick == change.tick else None for tick in (change.a, change.b))
    return Divergence(change.tick, next(iter(change.bodies), None), "events", a, b)


def _hash_difference(a: Replay, b: Replay) -> Divergence:
    count = min(a.ticks, b.ticks) + 1
    one, other = (
        np.frombuffer(b"".join(chunk.checks for chunk in run.reader.chunks()), f"<u{CHECK_BYTES}", count)
        for run in (a, b)
    )
    ticks = np.flatnonzero(one != other)
    tick = int(ticks[0]) if len(ticks) else count - (a.ticks == b.ticks)
    return Divergence(tick, None, "hash", a.hash, b.hash)
