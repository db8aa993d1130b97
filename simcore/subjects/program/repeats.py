"""Runs a program twice, to see whether it repeats and whether its input matters."""

from collections.abc import Generator
from contextlib import closing, suppress
from itertools import zip_longest
from typing import Any

from simcore.model.scenario import Scenario
from simcore.model.variables import full_name
from simcore.subjects.program.failures import ProgramError
from simcore.subjects.program.jobs import Job, job_for, program_of
from simcore.subjects.program.recording import Recording
from simcore.subjects.program.running import messages_of

_Changes = dict[str, Any]  # What changed in a tick, by name.

_NAMES_SHOWN = 3
_ADVICE = "a thread may be the cause, and `program.ignore` leaves a name out"


def find_difference(scenario: Scenario) -> tuple[int, tuple[int, str] | None]:
    """Returns the ticks run, and the first tick at which a second run differs, with a sentence about it."""
    first = list(_changes(scenario, job_for(scenario)))
    with closing(_changes(scenario, job_for(scenario))) as second:
        for tick, (one, other) in enumerate(zip_longest(first, second, fillvalue={"the end": True})):
            if one != other:
                names = sorted(
                    (name for name in one | other if one.get(name, ...) != other.get(name, ...)), key=len
                )
                shown = ", ".join(f"`{name}`" for name in names[:_NAMES_SHOWN])
                return len(first) + tick, (
                    tick,
                    f"a second run differs at tick {tick}, in {shown}; {_ADVICE}",
                )
    return 2 * len(first), None


def input_has_effect(scenario: Scenario) -> bool:
    """Runs a program with its script and without, side by side, until the two differ."""
    job = job_for(scenario)
    with (
        closing(_changes(scenario, job)) as scripted,
        closing(_changes(scenario, job | {"script": []})) as idle,
    ):
        return any(one != other for one, other in zip_longest(scripted, idle))


def _changes(scenario: Scenario, job: Job) -> Generator[_Changes, None, None]:
    recording = Recording(program_of(scenario))  # It says where a win or a loss ends the run.
    with suppress(ProgramError), closing(messages_of(scenario, job)) as messages:
        for message in messages:
            if recording.outcome != "undecided":
                break
            recording.add(message)
            if "end" not in message:
                variables = {full_name(body, name): value for body, name, value in message.get("vars", ())}
                yield message.get("bodies", {}) | dict.fromkeys(message.get("gone", ())) | variables
