"""Finds a level's bodies and joints that have another name in the second of two runs."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from typing import Any

from simcore.compare.verdicts import Divergence
from simcore.replay.replay import Replay

Item = dict[str, Any]  # A body or a joint of a level.
Renames = Mapping[str, str]  # From an id in the second run to that in the first.


def find_renames(a: Replay, b: Replay) -> list[Divergence]:
    """Returns each change of id. A program's are found by `matching`."""
    renames = (renamed_items(_items(a, key), _items(b, key)) for key in ("bodies", "joints"))
    return [Divergence(0, was, "id", was, name) for found in renames for name, was in found.items()]


def renamed_items(old: list[Item], new: list[Item]) -> Renames:
    """Pairs a level's bodies or joints that differ only in names, and then bodies in the same place."""
    if {item["id"] for item in old} == {item["id"] for item in new}:
        return {}
    same = _match(_contents(old), _contents(new))
    before, after = _placements(old, same.values()), _placements(new, same.keys())
    return same | _match(before, after)


def as_mapping(renamed: list[Divergence]) -> Renames:
    return {str(one.b): str(one.a) for one in renamed}


def _match(old: Mapping[str, Hashable], new: Mapping[str, Hashable]) -> dict[str, str]:
    """Pairs the ids that only one side has, in order, where their values are equal."""
    vacant: dict[Hashable, list[str]] = defaultdict(list)
    for name, value in old.items():
        if name not in new:
            vacant[value].append(name)
    return {name: vacant[value].pop(0) for name, value in new.items() if name not in old and vacant[value]}


def _items(replay: Replay, key: str) -> list[Item]:
    """Returns the level's bodies or joints that have ids. The stored scenario need not be valid."""
    level = replay.reader.header.scenario.get("level")
    items = level.get(key) if isinstance(level, dict) else None
    if not isinstance(items, list):
        return []
    return [item for item in items if isinstance(item, dict) and isinstance(item.get("id"), str)]


def _contents(items: list[Item]) -> dict[str, Hashable]:
    return {item["id"]: repr(item | {"id": None, "bodies": None}) for item in items}


def _placements(items: list[Item], matched: Collection[str]) -> dict[str, Hashable]:
    return {
        item["id"]: repr((index, item.get("position"), item.get("path"), item.get("role")))
        for index, item in enumerate(items)
        if ("position" in item or "path" in item) and item["id"] not in matched
    }
