"""Checks a run against its scenario's `expect`."""

import json
from collections.abc import Callable, Iterator, Mapping
from math import isclose
from typing import Any, NamedTuple

from simcore.errors import SimcoreError, one_line
from simcore.geometry.maths import distance
from simcore.model.conditions import Condition, is_broken
from simcore.model.problems import explained
from simcore.model.scenario import Checkpoint, Expect
from simcore.model.variables import Value, equal, full_name, suggest_variable
from simcore.probe.masking import fits
from simcore.replay.poses import STEPS
from simcore.replay.run import Run
from simcore.subjects import subject_behind

_ROUNDING = 0.71 / STEPS  # px. The farthest that a stored position lies from the exact one.
_TICKS_SHOWN = 6
_REMOVALS = {"out": "left the bounds", "crushed": "was crushed", "pickup": "was collected"}


def check(run: Run, expect: Expect | Mapping[str, Any] | None = None) -> list[str]:
    """Returns a sentence for each expectation that a replay or trace breaks; none if it meets them all.

    A replay is held to its own scenario's `expect` unless another is given.
    """
    if expect is None:
        if (expect := run.own_expect) is None:
            raise SimcoreError('a trace holds no `expect`; give one: check(trace, {"outcome": "won"})')
    elif not isinstance(expect, Expect):
        with explained(expect, "expect"):
            expect = Expect.model_validate(expect)
    misses = (_miss(run, number, checkpoint) for number, checkpoint in enumerate(expect.at))
    found = [*_ending(run, expect), *_counts(run, expect), *filter(None, misses), *_variables(run, expect)]
    return list(map(one_line, [*found, *(_repeats(run) if expect.repeatable else ())]))


def _repeats(run: Run) -> Iterator[str]:
    """Reruns and rewinds a game that this process has just run. A stored replay's code is never loaded."""
    if (subject := subject_behind(run)) and subject.has_code:
        from simcore.runner.repeatability import check_repeatability

        if difference := check_repeatability(subject.scenario).difference:
            yield f"expect.repeatable: {difference.text}"


def _ending(replay: Run, expect: Expect) -> Iterator[str]:
    if expect.outcome not in (None, replay.outcome):
        yield f"expect.outcome: expected {expect.outcome}, but the run was {ending(replay)}"
    elif expect.by_tick is not None and replay.end_tick > expect.by_tick:
        yield f"expect.by_tick: expected an end by tick {expect.by_tick}, but the run was {ending(replay)}"


def ending(replay: Run) -> str:
    """Describes how a run ended, and why: `lost at tick 9 (hero touched spike)`."""
    if replay.outcome == "undecided":
        return f"undecided after {replay.ticks} ticks"
    found = one_line("; ".join(causes(replay)))
    return f"{replay.outcome} at tick {replay.end_tick}" + (f" ({found})" if found else "")


def causes(replay: Run) -> Iterator[str]:
    """Yields what happened on the tick of a win or a loss. Tiles go by their name in the condition."""
    for event in replay.frame(replay.end_tick).events:
        if event.type == "touch" and event.get("bodies"):
            given = event.get("names")  # A game's own trace may hold anything here.
            names = dict(zip(event.bodies, given if isinstance(given, list) else (), strict=False))
            yield " touched ".join(
                str(names.get(body, body)) if body == "tiles" else body for body in event.bodies
            )
        elif event.type in _REMOVALS and event.body:
            yield f"{event.body} {_REMOVALS[event.type]}"


def _counts(replay: Run, expect: Expect) -> Iterator[str]:
    ticks: dict[str, list[int]] = {name: [] for name in expect.events}
    for tick, event in replay.events() if ticks else ():
        if event.type in ticks:
            ticks[event.type].append(tick)
    for name, found in ticks.items():
        if len(found) != expect.events[name]:
            shown = ", ".join(map(str, found[:_TICKS_SHOWN])) + (", …" if len(found) > _TICKS_SHOWN else "")
            when = f", at tick{'s' if len(found) > 1 else ''} {shown}" if found else ""
            yield f"expect.events.{name}: expected {expect.events[name]}, but found {len(found)}{when}"


class Breach(NamedTuple):
    """A condition of `expect.always` that does not hold."""

    place: str
    tick: int
    text: str


def breaches_at(
    tick: int, always: list[Condition], value_of: Callable[[str], Value | None]
) -> Iterator[Breach]:
    for number, condition in enumerate(always):
        if is_broken(condition, value_of):
            names = dict.fromkeys(inner.var for _, inner in condition.walk() if inner.var)
            found = " and ".join(f"{name} is {_as_text(value_of(name))}" for name in names)
            yield Breach(
                f"expect.always[{number}]", tick, f"broken at tick {tick}, where {found or 'it cannot hold'}"
            )


def first_breaches(run: Run, always: list[Condition], values: dict[str, Value | None]) -> list[Breach]:
    """Returns the first breach of each condition, and leaves the run's last variables in `values`."""
    first: dict[str, Breach] = {}
    for tick, changes in run.var_changes():
        values.update((full_name(*key), value) for key, value in changes.items())
        for breach in breaches_at(tick, always, values.get):
            first.setdefault(breach.place, breach)
    return list(first.values())


def _variables(run: Run, expect: Expect) -> Iterator[str]:
    values: dict[str, Value | None] = {}
    if expect.always or expect.vars:
        yield from (f"{place}: {text}" for place, _, text in first_breaches(run, expect.always or [], values))
    for number, condition in enumerate(expect.always or []):
        for name in (inner.var for _, inner in condition.walk() if inner.var and inner.var not in values):
            hint = suggest_variable(name, values)
            yield f"expect.always[{number}]: the run never has a variable {name!r}{hint}"
    for name, wanted in (expect.vars or {}).items():
        value = values.get(name)
        if value is None:
            hint = "" if name in values else suggest_variable(name, values)
            missing = f"the last frame has no such variable{hint}"
            yield f"expect.vars.{name}: expected {_as_text(wanted)}, but {missing}"
        elif not _close(value, wanted):
            yield f"expect.vars.{name}: expected {_as_text(wanted)}, but found {_as_text(value)}"


def _close(value: Value, wanted: Value) -> bool:
    """Tells whether a value is the one expected. A float is forgiven its rounding, and text its masks."""
    if isinstance(value, str) and isinstance(wanted, str):
        return fits(value, wanted)
    if isinstance(value, tuple) and isinstance(wanted, tuple):
        return all(map(_close, value, wanted))
    if isinstance(value, float) and isinstance(wanted, int | float):
        return isclose(value, wanted, abs_tol=1e-12)
    return equal(value, wanted)


def _as_text(value: Value | None) -> str:
    return json.dumps(value, ensure_ascii=False)


def _miss(replay: Run, number: int, checkpoint: Checkpoint) -> str | None:
    tick, name, (x, y) = checkpoint.tick, checkpoint.body, checkpoint.position
    wanted = f"expect.at[{number}]: expected {name} at ({x:.10g}, {y:.10g}) at tick {tick}"
    if tick > replay.ticks:
        return f"{wanted}, but the run was {ending(replay)}"
    frame = next(replay.frames(tick))
    if frame.tick != tick:
        return f"{wanted}, but the trace has no frame for that tick"
    state = frame.bodies.get(name)
    if state is None:
        return f"{wanted}, but that frame has no moving body with this id"
    off = distance((state.x, state.y), (x, y))
    if off <= checkpoint.within + _ROUNDING:
        return None
    found = f"({state.x:.2f}, {state.y:.2f})"
    return f"{wanted}, but it was at {found}: {off:.3f} px off, with {checkpoint.within:g} allowed"
