"""Puts together the labelled lines that explain a difference."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from simcore.compare import descriptions
from simcore.compare.causes import Causes
from simcore.compare.code import command_behind, is_reordered
from simcore.compare.context import last_contact, last_input, with_touch_events
from simcore.compare.formatting import truncate
from simcore.compare.grading import Grade
from simcore.compare.presentation import PresentationDiff
from simcore.compare.presentation_text import describe_picture, describe_sounds
from simcore.compare.verdicts import Divergence, Tolerance
from simcore.errors import ReplayError
from simcore.replay.replay import Replay
from simcore.runner.expectations import ending

Finding = tuple[str, Sequence[str | None]]  # A label and its lines. None is no line.

_MAX_LINES = 8  # Under one label.
_MAX_SHOWN = 3  # Of the sounds, and of the things in one picture.
_PARTICIPLES = {"picture": "seen", "sound": "heard"}
_NOT_REPEATED = (
    "nothing that simcore can see; the code may read a file that changed, use unseeded randomness, or keep "
    "state between runs. `simcore audit` looks for those"
)


def findings(causes: Causes, tolerance: Tolerance) -> Iterator[Finding]:
    if retiming := causes.retiming:  # Whatever differs at one tick of both runs follows from this.
        yield "timing", [retiming.describe_unlike()]
    else:
        yield from _effects(causes, tolerance)
        yield "names", list(descriptions.describe_names(causes.grade))
    yield "note", notes(causes.grade)
    yield "build", [causes.build]
    if causes.replays:
        yield from _edits(causes, *causes.replays)


def _effects(causes: Causes, tolerance: Tolerance) -> Iterator[Finding]:
    if causes.chance:
        yield "chance", list(descriptions.describe_chance(causes.chance))
    if causes.grade.first and ending(causes.a) != ending(causes.b):
        yield "ending", [f"{ending(causes.a)} → {ending(causes.b)}"]
    yield from _seen_and_heard(causes.grade.shown)
    if first := causes.grade.first_in_state:
        yield from _differences(causes, first, tolerance)


def _seen_and_heard(shown: PresentationDiff) -> list[Finding]:
    """Whichever of the two differs sooner comes first."""
    pictures = [line for one in shown.pictures for line in truncate(describe_picture(one), _MAX_SHOWN)]
    found: list[Finding] = [
        ("picture", pictures),
        ("sound", truncate(describe_sounds(shown.sounds), _MAX_SHOWN)),
    ]
    return found[::-1] if shown.first and shown.first.field == "sound" else found


def _differences(causes: Causes, first: Divergence, tolerance: Tolerance) -> Iterator[Finding]:
    found, motion = causes.grade, causes.grade.motion
    label = "first" if first is found.first else "state"
    if first.field == "hash" and motion and motion.first:
        yield label, [descriptions.describe_first_difference(first)]
        label, first = "shows at", motion.first
    text = descriptions.describe_first_difference(first)
    change = command_behind(*causes.replays, first) if causes.replays else None
    if change and change.sets(first):
        yield label, [f"{text}, {descriptions.describe_setter(change, causes.code_edits)}"]
    else:
        yield label, [text]
        yield "code", [descriptions.describe_command_change(change, causes.code_edits) if change else None]
    yield from _context(causes, first)
    others = [one for one in found.variables.changed if one is not first]
    yield "vars", truncate([descriptions.describe_first_difference(one) for one in others], _MAX_LINES // 2)
    if motion and (motion.first or not first.is_variable):
        yield "motion", [descriptions.describe_motion(motion, tolerance)]
    told = {(one.tick, body) for one in found.events for body in one.bodies}  # Such as a pickup's removal.
    changes = [*found.events, *(one for one in found.removals if (one.tick, one.bodies[0]) not in told)]
    yield "events", truncate([descriptions.describe_event_change(one) for one in changes], _MAX_LINES)


def _context(causes: Causes, first: Divergence) -> Iterator[Finding]:
    sides, inputs = (causes.a, causes.b), []
    for side in sides:
        with suppress(ReplayError):  # Its scenario may be valid no longer.
            inputs += [last_input(side.scenario, first.tick)] if side.scenario else []
    yield "input", [_join_sides(inputs)]
    if first.body:
        # Only a run that can be simulated tells all its contacts; the silence of another means nothing.
        names = (
            first.body,
            next((str(one.b) for one in causes.grade.renamed if one.a == first.body), first.body),
        )
        known = [
            last_contact(with_touch_events(rerun, name, first.tick), name, first.tick)
            for rerun, name in zip(causes.reproduced, names, strict=True)
            if rerun
        ]
        contacts = known or [
            last_contact(side, name, first.tick) for side, name in zip(sides, names, strict=True)
        ]
        yield "contact", [_join_sides(contacts)]


def _join_sides(texts: list[str | None]) -> str | None:
    return " → ".join(text or "none" for text in dict.fromkeys(texts)) if any(texts) else None


def notes(found: Grade) -> list[str]:
    """Says what differs and does not count, and what was not compared."""
    lines = [*found.notes, *_trace_notes(found)]
    if found.first and found.shown.compared and not found.shown.differs and found.a.ticks == found.b.ticks:
        senses = " or ".join(word for sense, word in _PARTICIPLES.items() if sense in found.shown.compared)
        lines.insert(0, f"nothing {senses} differs")
    if not all(change.gone or change.come for change in found.shown.pictures):
        lines += found.b.presentation.unseen
    return lines


def _trace_notes(found: Grade) -> Iterator[str]:
    if found.first and found.motion and not (found.a.exhaustive and found.b.exhaustive):
        yield from descriptions.trace_notes(found.motion)
    if uncompared := found.variables.uncompared:
        yield f"only one run records these, so they are not compared: {descriptions.list_fields(uncompared)}"
    if keys := list(dict.fromkeys([*found.a.ignored_keys, *found.b.ignored_keys])):
        yield (
            f"these keys are passed over: {', '.join(truncate(keys, _MAX_LINES))}; "
            "to compare a number, a boolean, text or a point, put it in `vars`"
        )


def _edits(causes: Causes, a: Replay, b: Replay) -> Iterator[Finding]:
    changed = [*map(str, causes.edits), *map(str, causes.code_edits)]
    blamed = causes.blamed_edits
    tried = sum(edit.path != "ticks" for edit in causes.edits)
    if exact := causes.exact_blame:
        yield "changed", truncate(list(map(str, exact.edits)), _MAX_LINES)
    elif len(changed) > 1 or not (blamed or causes.blamed_code):
        yield "changed", truncate(changed, _MAX_LINES)
    if not causes.has_code:
        if not changed and causes.grade.first:
            yield "changed", ["nothing: the level and the script are the same"]
        elif changed and blamed is not None:
            yield "blame", descriptions.describe_blame(blamed, len(changed))
        return
    lines = truncate([descriptions.describe_code_edit(edit) for edit in causes.blamed_code], _MAX_LINES)
    if exact:
        lines = descriptions.describe_exact_blame(exact, tried, not blamed)
    elif causes.code_effect and not (lines or blamed or causes.build):
        lines = ["functions or assignments are in another order" if is_reordered(a, b) else _NOT_REPEATED]
    if blamed:
        lines += descriptions.describe_blame(blamed, max(tried, len(blamed)))
    yield "blame", lines
