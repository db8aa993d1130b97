"""Named values by owner, and the changes to them: the form of both variables and body properties.

The owner is a body's id, or None for the world. Tables are never changed in place, so frames and
snapshots share them.
"""

from collections.abc import Iterable, Mapping
from typing import Any

Tables = Mapping[str | None, Mapping[str, Any]]

# From an owner and a name to the new value, or None if it is deleted. No name deletes the whole table.
Changes = dict[tuple[str | None, str | None], Any]


def same_value(a: object, b: object) -> bool:
    """Tells whether two values are equal, where 1 equals 1.0 but not True."""
    return a == b and (type(a) is bool) == (type(b) is bool)


def real_changes(tables: Tables, updates: Changes, gone: Iterable[str] = ()) -> Changes:
    """Returns the updates that change something, and the deletion of each table whose owner is gone."""
    dropped = dict.fromkeys(gone)
    changes: Changes = {(owner, None): None for owner in dropped if owner in tables}
    empty: Mapping[Any, Any] = {}
    for key, value in updates.items():
        owner, name = key
        if owner not in dropped and not same_value(tables.get(owner, empty).get(name or ""), value):
            changes[key] = value
    return changes


def apply_changes(tables: Tables, changes: Changes) -> Tables:
    """Returns new tables, which share those that did not change."""
    result = dict(tables)
    copies: dict[str | None, dict[str, Any]] = {}
    for (owner, name), value in changes.items():
        if name is None:
            result.pop(owner, None)
            copies.pop(owner, None)
            continue
        if owner not in copies:
            result[owner] = copies[owner] = dict(result.get(owner, ()))
        if value is None:
            copies[owner].pop(name, None)
        else:
            copies[owner][name] = value
    return result


def as_changes(tables: Tables) -> Changes:
    """Returns the changes that build these tables from nothing."""
    return {(owner, name): value for owner, table in tables.items() for name, value in table.items()}


def by_tick(entries: Iterable[tuple[int, Any, Any]]) -> dict[int, Changes]:
    """Groups the entries of a change log by their tick."""
    groups: dict[int, Changes] = {}
    for tick, key, value in entries:
        groups.setdefault(tick, {})[key] = value
    return groups
