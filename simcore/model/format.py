"""Decides which replay format a scenario needs."""

from functools import cache

from simcore.model.base import FORMAT_2, Table
from simcore.model.inputs import KeyInput


def replay_format(scenario: Table) -> int:
    """Returns 1 if the scenario uses only what the first release had, and else 2."""
    return 2 if _needs_format_2(scenario) else 1


def _needs_format_2(value: object) -> bool:
    if isinstance(value, list):
        return bool(value) and not isinstance(value[0], str | tuple) and any(map(_needs_format_2, value))
    if isinstance(value, dict):
        return any(map(_needs_format_2, value.values()))
    if isinstance(value, Table):
        added = _added_keys(type(value))
        return value._has_new_value() or any(
            key in added or _needs_format_2(item) for key, item in value if item is not None
        )
    return isinstance(value, KeyInput) and value.who is not None


@cache
def _added_keys(table: type[Table]) -> frozenset[str]:
    return frozenset(key for key, field in table.model_fields.items() if FORMAT_2 in field.metadata)
