"""Parses `--vary`, and sets a scenario's values by dotted key."""

import json
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

from simcore.errors import ScenarioError, SimcoreError, suggest
from simcore.model.game import GameSource
from simcore.model.scenario import Scenario

_MAX_VALUES = 1_000_000
# Tables of the user's own keys. A new key there could only be a typo.
_DECLARED = ("tuning", "vars", "prefabs")
_INDEX = re.compile(r"\[(\d+)\]")


def parse_vary(options: Sequence[str]) -> dict[str, list[Any]]:
    """Parses options of the forms `KEY=A,B` and `KEY=FROM:TO:STEP`."""
    vary: dict[str, list[Any]] = {}
    for option in options:
        key, _, text = (part.strip() for part in option.partition("="))
        if not key or not text:
            raise SimcoreError(f"--vary {option}: write KEY=A,B or KEY=FROM:TO:STEP")
        if key in vary:
            raise SimcoreError(f"--vary {key}: this key is given twice")
        vary[key] = _range(option, text) if re.fullmatch(r"[-+\d. eE]*(:[-+\d. eE]*)+", text) else _list(text)
    return vary


def _range(option: str, text: str) -> list[Any]:
    """Expands a range in decimal, so that 0:1:0.1 has 0.3 and ends on 1."""
    try:
        start, end, step = map(Decimal, text.split(":"))
        steps = (end - start) / step
    except (ValueError, InvalidOperation, ArithmeticError):
        raise SimcoreError(f"--vary {option}: a range is FROM:TO:STEP, with a step that is not 0") from None
    if not 0 <= steps < _MAX_VALUES:
        cause = "the step leads away from TO" if steps < 0 else f"the limit is {_MAX_VALUES:,} values"
        raise SimcoreError(f"--vary {option}: {cause}")
    values = (float(start + step * number) for number in range(int(steps) + 1))
    return [int(value) if value.is_integer() else value for value in values]


def _list(text: str) -> list[Any]:
    """Parses JSON values, such as `[0,-300],[0,-400]`, or else plain words."""
    try:
        values: list[Any] = json.loads(f"[{text}]", parse_constant=str)
    except (ValueError, RecursionError):
        words = [word.strip() for word in text.split(",")]
        return [word if len(words) == 1 else next(iter(_list(word)), "") for word in words]
    return values


def with_params(data: Any, params: Mapping[str, Any], game: GameSource | str | None = None) -> Scenario:
    """Makes a scenario from its data, with these values. `game` is the loaded code that the data names."""
    for key, value in params.items():
        data = with_value(data, key, value)
    return Scenario.model_validate(data | {"game": game} if game else data)


def with_value(data: Any, key: str, value: Any) -> Any:
    """Copies a scenario's data with one value changed. Items of lists go by id or by number."""
    try:
        return _set_path(data, _INDEX.sub(r".\1", key).split("."), value)
    except LookupError as error:
        raise ScenarioError(f"{key}: {error.args[0]}") from None


def _set_path(data: Any, steps: list[str], value: Any) -> Any:
    if not steps:
        return value
    if isinstance(data, dict):
        step = steps[0] if steps[0] in data or len(steps[0]) == 1 else steps[0].lower()
        if step in _DECLARED and steps[1:] and steps[1] not in (declared := data.get(step) or {}):
            raise LookupError(f"{step} has no {steps[1]!r}{suggest(steps[1], declared)}")
        return {**data, step: _set_path(data.get(step, {}), steps[1:], value)}
    if not isinstance(data, list):
        raise LookupError(f"there is no {steps[0]!r} in the value {data!r}")
    ids = {item["id"]: number for number, item in enumerate(data) if isinstance(item, dict) and "id" in item}
    taken = next((n for n in range(len(steps), 0, -1) if ".".join(steps[:n]) in ids), 0)  # Ids may hold dots.
    if taken:
        place = ids[".".join(steps[:taken])]
    elif steps[0].isdecimal() and int(steps[0]) < len(data):
        place, taken = int(steps[0]), 1
    else:
        hint = suggest(steps[0], ids) if ids else f"; it has {len(data)} items, counted from 0"
        raise LookupError(f"the list has no {steps[0]!r}{hint}")
    return [*data[:place], _set_path(data[place], steps[taken:], value), *data[place + 1 :]]
