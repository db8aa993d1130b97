"""Describes a graded difference in game terms."""

from collections.abc import Iterator

from simcore.compare.blame import BlamedEdit
from simcore.compare.events import EventChange
from simcore.compare.formatting import (
    format_pair,
    format_size,
    format_value,
    pluralize,
    spell_number,
    truncate,
)
from simcore.compare.grading import Grade
from simcore.compare.motion import Motion
from simcore.compare.verdicts import Divergence, Tolerance

_UNITS = {"x": " px", "y": " px", "angle": "°", "vx": " px/s", "vy": " px/s", "spin": "°/s"}
_MAX_BLAMED_SHOWN = 6


def describe_effect(found: Grade) -> str:
    """Describes what a change does, in words that follow its name: `turns won into lost`."""
    a, b, motion = found.a, found.b, found.motion
    if found.verdict == "identical":
        return "changes nothing"
    if found.verdict == "outcome":
        return f"turns {a.outcome} into {b.outcome}"
    if found.events:
        gained, lost = (sum(getattr(e, side) is None for e in found.events) for side in "ab")
        counts = {"gains": gained, "loses": lost, "retimes": len(found.events) - gained - lost}
        return ", ".join(f"{verb} {pluralize(count, 'event')}" for verb, count in counts.items() if count)
    if motion and motion.one_sided:
        return f"adds or removes {', '.join(truncate(list(motion.one_sided), 3))}"
    if a.ticks != b.ticks and not (motion and motion.apart):
        return f"ends the run at tick {b.ticks}, not {a.ticks}"
    if motion and motion.first and (motion.distance.size or motion.turn.size):
        if motion.distance.size >= min(motion.turn.size, 0.01):
            return f"moves {motion.distance.body} by up to {format_size(motion.distance.size)} px"
        return f"turns {motion.turn.body} by up to {format_size(motion.turn.size)}°"
    if found.first and found.first.field == "frame":
        return "differs only in which ticks are recorded"
    return "changes the state, but no pose that can be seen"


def describe_first_difference(first: Divergence) -> str:
    at, a, b = f"tick {first.tick}", first.a, first.b
    side = "the first" if a else "the second"
    if isinstance(a, float) and isinstance(b, float):
        values = " → ".join(format_pair(a, b))
        return (
            f"{at}, {first.body}.{first.field} {values} (by {format_size(abs(a - b))}{_UNITS[first.field]})"
        )
    return f"{at}, " + {
        "present": f"{first.body} is only in {side} run",
        "removed": f"{first.body} is removed only in {side} run",
        "frame": f"which only {side} run records",
        "events": f"{a or b}{f' ({first.body})' if first.body else ''} happens only in {side} run",
        "ticks": f"where only the {'first' if a != first.tick - 1 else 'second'} run goes on",
        "hash": "in the exact state, by less than the stored poses show or in the order of the bodies",
    }.get(
        first.field,
        f"{first.body + '.' if first.body else ''}{first.field} {format_value(a)} → {format_value(b)}",
    )


def describe_motion(motion: Motion, tolerance: Tolerance) -> str:
    """Describes how far apart the runs get, and whether they rejoin."""
    gaps = [
        f"{gap.body} is {format_size(gap.size)}{unit} off at tick {gap.tick}"
        for gap, unit, allowed in (
            (motion.distance, " px", tolerance.pixels),
            (motion.turn, "°", tolerance.degrees),
        )
        if motion.first and gap.size > (allowed if motion.apart else 0.0)
    ]
    widest = f"; at most, {' and '.join(gaps)}" if gaps else ""
    if not motion.apart:
        return f"every pose stays within the tolerance{widest}"
    start, end = motion.apart
    if end == motion.last:
        return f"the runs are apart from tick {start} and do not rejoin{widest}"
    return f"the runs are apart from tick {start} and rejoin at tick {end + 1}{widest}"


def trace_notes(motion: Motion) -> Iterator[str]:
    if motion.unmatched:
        yield "ticks that only one run records are not compared"
    if len(motion.one_sided) > 1:
        names = ", ".join(truncate(list(motion.one_sided), 6))
        yield f"at times only one run has {names}; does a body need renaming?"


def describe_event_change(change: EventChange) -> str:
    name = change.type + (f" ({', '.join(change.bodies)})" if change.bodies else "")
    if change.a is None or change.b is None:
        return f"{'gained' if change.a is None else 'missing'}: {name} at tick {change.tick}"
    shift = f"{pluralize(abs(change.b - change.a), 'tick')} {'later' if change.b > change.a else 'sooner'}"
    return f"retimed: {name} from tick {change.a} to {change.b}, {shift}"


def describe_blame(found: list[BlamedEdit], edits: int) -> list[str]:
    """Describes each blamed edit with its effect, and counts the edits that change nothing."""
    parts = [
        f"{blamed.edit} {describe_effect(blamed.effect) if blamed.effect else 'could not be tried alone'}"
        for blamed in found
    ]
    parts = truncate(parts, _MAX_BLAMED_SHOWN)
    if rest := edits - len(found):
        which = "edit changes" if rest == 1 else f"{spell_number(rest)} edits change"
        parts.append(f"the {'other ' * bool(found)}{which} nothing")
    return parts if len(found) > 1 else ["; ".join(parts)]
