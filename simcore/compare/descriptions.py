"""Describes a graded difference in game terms."""

from collections.abc import Iterator, Sequence

from simcore.compare.blame import BlamedEdit
from simcore.compare.chance import ShiftedChance
from simcore.compare.code import CodeEdit, CommandChange
from simcore.compare.events import EventChange
from simcore.compare.exact_blame import LIKELIEST, MAX_RUNS, ExactBlame
from simcore.compare.formatting import (
    GOLDEN,
    NEW,
    format_pair,
    format_size,
    format_value,
    from_difference,
    pluralize,
    spell_number,
    truncate,
)
from simcore.compare.grading import Grade
from simcore.compare.motion import MotionDiff
from simcore.compare.verdicts import Divergence, Tolerance
from simcore.engine.frames import Command

_UNITS = {"x": " px", "y": " px", "angle": "°", "vx": " px/s", "vy": " px/s", "spin": "°/s"}
_VERBS = {"var": "set", "setting": "set", "key": "hold", "tile": "set tile", "end": "end as"}
_NO_VALUE = ("remove", "wake", "end as")
_MAX_BLAMED_SHOWN = 6


def describe_effect(found: Grade) -> str:
    """Describes what a change does, in words that follow its name: `turns won into lost`."""
    if found.verdict == "identical":
        return "changes nothing"
    if found.verdict == "outcome":
        return f"turns {found.a.outcome} into {found.b.outcome}"
    return ", ".join(text for text, _ in _effects(found))


def describe_effect_and_start(found: Grade) -> str:
    """The same, with when it starts. What the player notices comes first, if the state differs sooner."""
    assert found.first
    if found.verdict == "outcome" or not found.shown.first or found.shown.first.tick == found.first.tick:
        return f"{describe_effect(found)}, from tick {found.first.tick}"
    effects = _effects(found)[::-1]
    if found.first_in_state in found.variables.one_sided:  # A new name is no news beside that.
        del effects[1:]
    return "; ".join(f"{text}, from tick {tick}" for text, tick in effects)


def _effects(found: Grade) -> list[tuple[str, int]]:
    state, shown = found.first_in_state, found.shown.first
    parts = [(_describe_state_effect(found, state), state.tick)] if state else []
    senses = {"the picture": found.shown.pictures, "the sound": found.shown.sounds}
    if shown:
        parts.append(("changes " + " and ".join(sense for sense in senses if senses[sense]), shown.tick))
    return parts


def _describe_state_effect(found: Grade, first: Divergence) -> str:
    a, b, motion = found.a, found.b, found.motion
    parts = [f"changes {list_fields(changed, 2)}"] if (changed := found.variables.changed) else []
    changes, noun = (found.events, "event") if found.events else (found.removals, "removal")
    gained, lost = (sum(getattr(change, side) is None for change in changes) for side in "ab")
    counts = {"gains": gained, "loses": lost, "retimes": len(changes) - gained - lost}
    parts += [f"{verb} {pluralize(count, noun)}" for verb, count in counts.items() if count]
    if parts:
        return ", ".join(parts)
    # A body that comes or goes after others have moved is an effect of that.
    if motion and motion.one_sided and (len(motion.one_sided) <= 3 or not motion.distance.size):
        return f"adds or removes {', '.join(truncate(list(motion.one_sided), 3))}"
    if a.ticks != b.ticks and not (motion and motion.apart):
        return f"ends the run at tick {b.ticks}, not {a.ticks}"
    if motion and motion.first and (motion.distance.size or motion.turn.size):
        if motion.distance.size >= min(motion.turn.size, 0.01):
            return f"moves {motion.distance.body} by up to {format_size(motion.distance.size)} px"
        return f"turns {motion.turn.body} by up to {format_size(motion.turn.size)}°"
    if found.variables.one_sided:
        return f"adds or removes {list_fields(found.variables.one_sided, 2)}"
    if "." in first.field or first.field in ("size", "tiles", "id", "prefab", "class"):
        return f"changes {first.subject}"
    if first.field == "frame":
        return "differs only in which ticks are recorded"
    return "changes the state, but no pose that can be seen"


def list_fields(found: Sequence[Divergence], most: int = 6) -> str:
    return ", ".join(truncate([one.subject for one in found], most))


def describe_first_difference(first: Divergence) -> str:
    at, a, b = f"tick {first.tick}", first.a, first.b
    side = f"the {GOLDEN if a else NEW}"
    if isinstance(a, float) and isinstance(b, float):
        gap = f" (by {format_size(abs(a - b))}{_UNITS[first.field]})" if first.field in _UNITS else ""
        return f"{at}, {first.subject} {' → '.join(format_pair(a, b))}{gap}"
    if isinstance(a, str) and isinstance(b, str):
        a, b = from_difference(a, b)
    missing = "not set" if first.field.startswith("settings.") else "absent"
    values = " → ".join(missing if value is None else format_value(value) for value in (a, b))
    return f"{at}, " + {
        "present": f"{first.body} is only in {side}",
        "removed": f"{first.body} is removed only in {side}",
        "frame": f"which only {side} records",
        "events": f"{a or b}{f' ({first.body})' if first.body else ''} happens only in {side}",
        "ticks": f"where only the {GOLDEN if a != first.tick - 1 else NEW} goes on",
        "hash": "in the exact state, by less than the stored poses show or in the order of the bodies",
    }.get(first.field, f"{first.subject} {values}")


def describe_names(found: Grade) -> Iterator[str]:
    """Describes the bodies that were renamed, and the variables that only one run has, a line for each."""
    if found.renamed:
        yield "renamed: " + ", ".join(truncate([f"{one.a} → {one.b}" for one in found.renamed], 3))
    if added := [one for one in found.variables.one_sided if one.a is None]:
        yield f"only in the {NEW}: {list_fields(added, 3)}"
    if removed := [one for one in found.variables.one_sided if one.a is not None]:
        yield f"only in the {GOLDEN}: {list_fields(removed, 3)}"


def describe_setter(change: CommandChange, edits: Sequence[CodeEdit]) -> str:
    """Says where a field was set: `set in stomp (rules.py:23), which has changed`."""
    only = "" if change.new else f"only by the {GOLDEN}, "
    return f"set {only}in {_describe_source(change.command, edits)}"


def describe_command_change(change: CommandChange, edits: Sequence[CodeEdit]) -> str:
    command = change.command
    key = f"vars.{command.key}" if command.action == "var" else command.key
    subject = ".".join(filter(None, [command.target, None if command.action == "spawn" else key]))
    action = _VERBS.get(command.action, command.action)
    given = [one.value for one in (change.old, change.new) if one and action not in _NO_VALUE]
    given = [] if action == "spawn" and len(given) < 2 else given
    given = [value[0] if isinstance(value, tuple) and len(value) == 1 else value for value in given]
    words = " ".join(filter(None, [action, subject, " → ".join(map(format_value, given))]))
    only = "" if change.old and change.new else f" only in the {GOLDEN if change.old else NEW}"
    return f"tick {change.tick}, {words}{only}, from {_describe_source(command, edits)}"


def _describe_source(command: Command, edits: Sequence[CodeEdit]) -> str:
    if command.source is None:
        return "game code"
    file, function, line = command.source
    changed = ", which has changed" if any(edit.covers(command) for edit in edits) else ""
    return f"{function} ({file}:{line}){changed}"


def describe_code_edit(edit: CodeEdit) -> str:
    if edit.role or edit.first_tick is None:
        return f"{edit}; {edit.role or 'it was not seen to run, but nothing else changed'}"
    return f"{edit}; it {'first ran' if edit.is_function else 'is first used'} at tick {edit.first_tick}"


def describe_exact_blame(found: ExactBlame, harmless: int = 0, is_all: bool = True) -> list[str]:
    """`harmless` counts edits to the scenario, and `is_all` says that none of those matters."""
    left, unseen = found.left, found.edits[len(found.noticed) :]
    is_whole = left is not None and left.first is None
    looks_same = left is not None and not left.shown.differs
    if is_whole:
        effect = "makes the test pass" if is_all else "leaves only what the scenario's edits do"
    elif found.goal == "fault":
        effect = (
            "lets the game run on, though not as it did"
            if left
            else "gets the game past that, though it fails later"
        )
    elif found.goal == "senses" and looks_same and not unseen:
        effect = "gives back the picture and the sound. Other edits still change the state"
    else:
        later = left and (left.shown.first or left.first)
        effect = "removes the first difference"
        effect += f". Other edits make one at tick {later.tick}" if later else ", but not every later one"
    if is_whole and (others := found.others + (harmless if is_all else 0)):
        effect += f". Your other {'edit changes' if others == 1 else f'{others:,} edits change'} nothing"
    names, it = _paths(found.noticed), "it" if len(found.noticed) == 1 else "them"
    if found.is_guess:
        count = len(found.edits) + len(found.companions)
        return [
            f"{names}; the likeliest of {count:,} edits that {MAX_RUNS} runs could not tell apart",
            f"undoing them all {effect}",
        ]
    if unseen:
        lines = [
            f"{names}; undoing {it} gives back the picture and the sound",
            f"{_paths(unseen)}; undoing {'it' if len(unseen) == 1 else 'them'} too {effect}",
        ]
    else:
        lines = [f"{names}; undoing {it}{'' if found.companions else ' alone'} {effect}"]
    if found.companions:
        lines.append(f"what goes with {'them' if unseen else it}: {_paths(found.companions, LIKELIEST)}")
    return lines


def _paths(edits: list[CodeEdit], most: int = _MAX_BLAMED_SHOWN) -> str:
    return ", ".join(truncate([edit.path + (f" ({edit.role})" if edit.role else "") for edit in edits], most))


def describe_chance(found: ShiftedChance) -> Iterator[str]:
    calls = ", ".join(truncate([f"random.{one.function} at {one.file}:{one.line}" for one in found.calls], 3))
    which, its, verb = (
        ("a new call", "its", "shifts") if len(found.calls) == 1 else ("new calls", "their", "shift")
    )
    draws = pluralize(sum(one.draws for one in found.calls), "draw")
    yield f"tick {found.calls[0].first_tick}, {which}, {calls}, {verb} every later random value ({draws})"
    if not (rest := found.rest):
        return
    if not rest.first:
        yield f"with a stream of {its} own the run is as before, so nothing else changed"
        return
    effect = f"{describe_effect(rest)}, from tick {rest.first.tick}"
    if found.only_adds:
        yield f"with a stream of {its} own, the new code only {effect}; nothing else changed"
    else:
        yield f"that is not all: with a stream of {its} own, the new code still {effect}"


def describe_motion(motion: MotionDiff, tolerance: Tolerance) -> str:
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


def trace_notes(motion: MotionDiff) -> Iterator[str]:
    if motion.unmatched:
        yield "ticks that only one run records are not compared"
    if len(motion.one_sided) > 1:
        names = ", ".join(truncate(list(motion.one_sided), 6))
        yield f"at times only one run has {names}; does a body need renaming?"


def describe_event_change(change: EventChange) -> str:
    names = [change.tile if body == "tiles" and change.tile else body for body in change.bodies]
    name = change.type + (f" ({', '.join(names)})" if names else "")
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
        parts.append(f"the {'other ' if found else ''}{which} nothing")
    return parts if len(found) > 1 else ["; ".join(parts)]
