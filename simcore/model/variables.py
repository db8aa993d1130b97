"""Variables: the values that they may hold, and how a scenario names one."""

from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from numbers import Integral, Real
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator

from simcore import limits
from simcore.errors import suggest
from simcore.model.base import Name
from simcore.model.problems import Problem

Value = bool | int | float | str | tuple[float, float]


def as_value(value: Any) -> Value:
    """Returns a variable's value as plain data, or raises a `Problem` that says why it cannot be one."""
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        if len(value) > limits.VARIABLE_TEXT:
            raise Problem(f"has {len(value):,} characters; the limit is {limits.VARIABLE_TEXT:,}")
        return value.encode(errors="replace").decode()
    if isinstance(value, int | Integral):
        if abs(int(value)) > limits.VARIABLE_INTEGER:
            raise Problem(f"is over the limit on whole numbers, ±{limits.VARIABLE_INTEGER:,}")
        return int(value)
    if isinstance(value, Sequence) and len(value) == 2 and all(map(is_number, value)):
        return _finite(value[0]), _finite(value[1])
    if is_number(value):
        return _finite(value)
    raise Problem(f"must be a number, true or false, text or a point, not a {type(value).__name__}")


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Real) and not isinstance(value, bool)


def _finite(number: Any) -> float:
    if abs(number) > 1e308 or not isfinite(number):
        raise Problem("must be a finite number")
    return float(number)


def type_name(value: Value) -> str:
    """Returns the type that a variable keeps for good. Whole numbers and floats are one type."""
    if isinstance(value, bool):
        return "true or false"
    return "text" if isinstance(value, str) else "a point" if isinstance(value, tuple) else "a number"


def equal(first: Value, second: Value) -> bool:
    """Tells whether two values are the same. True is not 1."""
    return first == second and isinstance(first, bool) == isinstance(second, bool)


def full_name(body: str | None, name: str) -> str:
    """Returns what conditions and `expect` call a variable: `score`, or `hero.health` for a body's."""
    return name if body is None else f"{body}.{name}"


def suggest_variable(name: str, known: Iterable[str]) -> str:
    """Returns the end of a message about an unknown variable. A program's often has a longer path."""
    names = sorted(known, key=len)
    longer = [other for other in names if other.endswith(f".{name}")]
    return f"; did you mean {' or '.join(map(repr, longer[:4]))}?" if longer else suggest(name, names)


def flattened(table: Any, prefix: str = "") -> Any:
    """Joins nested keys with dots, since TOML reads `hero.health = 3` as a table in a table."""
    if not isinstance(table, Mapping):
        return table
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat.update(
            flattened(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
        )
    return flat


def _no_dot(name: str) -> str:
    if "." in name:
        raise Problem("a variable's name may not hold a dot, which stands between a body and its variable")
    return name


AnyValue = Annotated[
    Value,
    PlainValidator(as_value, json_schema_input_type=Value),
    PlainSerializer(lambda value: value, return_type=Any),
]
Variables = Annotated[
    dict[Annotated[Name, AfterValidator(_no_dot)], AnyValue], Field(max_length=limits.VARIABLES)
]
