"""Turns pydantic's findings into messages that name the place and the cause."""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from simcore import limits
from simcore.errors import ScenarioError, one_line

Location = tuple[str | int, ...]  # The keys and indices that lead to a value in a file.

_MAX_SHOWN = 5
_WORDING = {
    "missing": "is required",
    "model_type": "must be a table",
    "dict_type": "must be a table",
    "list_type": "must be a list",
    "tuple_type": "must be a list",
    "float_type": "must be a number",
    "int_type": "must be a whole number",
    "float_parsing": "must be a number",
    "int_parsing": "must be a whole number",
    "bool_parsing": "must be true or false",
    "bool_type": "must be true or false",
    "string_type": "must be text",
    "string_too_short": "must not be empty",
    "string_too_long": "has too many characters; the limit is {max_length:,}",
    "finite_number": "must be a finite number",
    "greater_than": "must be more than {gt:,.10g}",
    "greater_than_equal": "must be at least {ge:,.10g}",
    "less_than": "must be less than {lt:,.10g}",
    "less_than_equal": "is over the limit of {le:,.10g}",
    "too_short": "has too few items; it needs {min_length}",
    "too_long": "has too many items; the limit is {max_length:,}",
}


class Problem(ValueError):
    """What a validator raises. `place` leads on from the table being checked to the fault."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place = place


@contextmanager
def explained(data: object, *place: str | int) -> Iterator[None]:
    """Raises a failed validation of `data`, which stands at `place`, as a ScenarioError."""
    try:
        yield
    except ValidationError as error:
        lines = list(dict.fromkeys(_describe(found, data, place) for found in error.errors()))
        if len(lines) > _MAX_SHOWN:
            lines[_MAX_SHOWN:] = [f"and {len(lines) - _MAX_SHOWN:,} more"]
        raise ScenarioError("\n".join(lines)) from None
    except Problem as problem:
        raise ScenarioError(_line(dotted(problem.place, data, place), str(problem))) from None


def _describe(found: ErrorDetails, data: object, start: Location) -> str:
    place = tuple(step for step in found["loc"] if step != "[key]")
    context = found.get("ctx", {})
    if isinstance(cause := context.get("error"), ValueError):
        place += cause.place if isinstance(cause, Problem) else ()
        message = str(cause)
    else:
        wording = _WORDING.get(found["type"])
        message = wording.format(**context) if wording else found["msg"]
        if found["type"] not in ("missing", "too_short", "too_long"):
            message += f" (found {reprlib.repr(found['input'])})"
    return _line(dotted(place, data, start), message)


def _line(place: str, message: str) -> str:
    return one_line(f"{place}: {message}" if place else message)


def dotted(place: Location, data: Any, start: Location = ()) -> str:
    """Returns a place in `data` as users write it: `level.bodies.ball.shape[1]`."""
    steps = list(start)
    for step in place:
        if isinstance(step, str) and step.startswith("<") and step.endswith(">"):
            continue  # A branch of a union, not a place in the file.
        if isinstance(data, Mapping):
            data = data.get(step)
        else:
            data = (
                data[step]
                if isinstance(step, int) and isinstance(data, Sequence) and step < len(data)
                else None
            )
        named = isinstance(step, int) and isinstance(data, Mapping) and isinstance(data.get("id"), str)
        steps.append((data["id"] or step) if named else step)
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).removeprefix(".")


def check_nesting(data: object) -> None:
    """Refuses data that is too deep to walk by recursion, or that holds itself."""
    level = [data]
    for _ in range(limits.NESTING):
        holders = {id(item): item for item in level if isinstance(item, dict | list | tuple)}
        if not holders:
            return
        level = [v for item in holders.values() for v in (item.values() if isinstance(item, dict) else item)]
    if any(isinstance(item, dict | list | tuple) for item in level):
        raise Problem(f"tables and lists are nested too deeply; the limit is {limits.NESTING}")
