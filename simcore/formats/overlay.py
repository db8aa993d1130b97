"""Merges a level table's own keys into the level that its `source` names."""

from itertools import count
from typing import Any

from simcore.errors import suggest
from simcore.model.base import each
from simcore.model.character import Hero
from simcore.model.problems import Problem, explained

_REPLACED = ("shape", "path", "win", "lose")  # Tables that mean nothing when mixed.
_NAMED = ("legend", "vars", "tuning", "prefabs")  # Tables whose keys are the user's, in exact letter case.


def lowercase_keys(table: dict[str, Any]) -> dict[str, Any]:
    """Returns the table with lower-case keys. If two would clash it is left for the schema to refuse."""
    folded = {key.lower(): value for key, value in table.items()}
    return folded if len(folded) == len(table) else table


def overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Returns the level with the changes applied.

    Tables merge, bodies merge by id, `remove` drops bodies and joints by id, and all else replaces.
    """
    level, changes = lowercase_keys(base), dict(changes)
    _remove(level, changes.pop("remove", []))
    if isinstance(changes.get("bodies"), list) and isinstance(level.get("bodies"), list):
        level["bodies"] = _merge_bodies(level["bodies"], changes.pop("bodies"))
    if isinstance(changes.get("collision_groups"), list):
        changes["collision_groups"] = [*each(level.get("collision_groups")), *changes["collision_groups"]]
    layers, change = level.get("tiles"), changes.get("tiles")
    if isinstance(layers, list) and isinstance(change, dict) and "rows" not in lowercase_keys(change):
        changes["tiles"] = [_merge(layer, change) if isinstance(layer, dict) else layer for layer in layers]
    return _merge(level, changes)


def joined(base: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """Returns a level with the tiles, bodies and joints of both. In all else `other` is laid over `base`."""
    base, other = lowercase_keys(base), lowercase_keys(other)
    keys = (key for key in ("tiles", "bodies", "joints", "collision_groups") if key in base and key in other)
    return _merge(base, other) | {key: [*each(base[key]), *each(other[key])] for key in keys}


def without_file_keys(level: dict[str, Any]) -> dict[str, Any]:
    """Applies and drops the keys that only a file may hold, once all its sources are merged."""
    return without_unused_groups(_with_hero_defaults(level))


def _with_hero_defaults(level: dict[str, Any]) -> dict[str, Any]:
    """Merges `hero` into `hero_defaults`, which by itself gives a level no hero."""
    if "hero_defaults" not in level:
        return level
    level = dict(level)
    defaults = level.pop("hero_defaults")
    with explained(defaults, "level", "hero_defaults"):
        Hero.model_validate(defaults)
    return (
        {**level, "hero": _merge(defaults, level["hero"])} if isinstance(level.get("hero"), dict) else level
    )


def without_unused_groups(level: dict[str, Any]) -> dict[str, Any]:
    """Drops `collision_groups`, and takes out of each `collides_with` those of them that nothing is in."""
    if "collision_groups" not in level:
        return level
    level = dict(level)
    declared = level.pop("collision_groups")
    if not isinstance(declared, list):
        raise Problem("must be a list of names", "collision_groups")
    bodies = level["bodies"] if isinstance(level.get("bodies"), list) else []
    prefabs = level["prefabs"] if isinstance(level.get("prefabs"), dict) else {}
    tables = [*bodies, *prefabs.values(), level.get("pen")]
    used = [lowercase_keys(table).get("group") for table in tables if isinstance(table, dict)]

    def pruned(body: Any) -> Any:
        if not isinstance(body, dict) or not isinstance(listed := body.get("collides_with"), list):
            return body
        return {**body, "collides_with": [name for name in listed if name in used or name not in declared]}

    changed = {"bodies": list(map(pruned, bodies)), "prefabs": {k: pruned(v) for k, v in prefabs.items()}}
    return level | {key: value for key, value in changed.items() if value}


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = lowercase_keys(base)
    for key, value in lowercase_keys(changes).items():
        old = merged.get(key)
        if isinstance(old, dict) and isinstance(value, dict) and key not in _REPLACED:
            value = _merge_named(old, value, deep=key == "prefabs") if key in _NAMED else _merge(old, value)
        merged[key] = value
    return merged


def _merge_named(base: dict[str, Any], changes: dict[str, Any], deep: bool) -> dict[str, Any]:
    both = (name for name in changes if isinstance(base.get(name), dict) and isinstance(changes[name], dict))
    return base | changes | {name: _merge(base[name], changes[name]) for name in both if deep}


def _with_default_ids(items: list[Any], kind: str) -> list[Any]:
    """Adds the ids that the schema would give, so that they can be named and do not shift."""
    return [
        {"id": f"{kind}-{number}", **lowercase_keys(item)} if isinstance(item, dict) else item
        for number, item in enumerate(items, 1)
    ]


def _id(item: Any) -> str | None:
    name = lowercase_keys(item).get("id") if isinstance(item, dict) else None
    return name if isinstance(name, str) else None


def _remove(level: dict[str, Any], ids: Any) -> None:
    ids = [ids] if isinstance(ids, str) else ids
    if not isinstance(ids, list) or not all(isinstance(name, str) for name in ids):
        raise Problem("must be a list of ids", "remove")
    known = set()
    for key, kind in (("bodies", "body"), ("joints", "joint")):
        if isinstance(level.get(key), list):
            items = _with_default_ids(level[key], kind)
            known |= {name for item in items if (name := _id(item))}
            level[key] = [item for item in items if _id(item) not in ids]
    for name in ids:
        if name not in known:
            raise Problem(f"the source has no body or joint {name!r}{suggest(name, known)}", "remove")


def _merge_bodies(bodies: list[Any], changes: list[Any]) -> list[Any]:
    merged, places = list(bodies), {_id(body): number for number, body in enumerate(bodies) if _id(body)}
    ids = {_id(body) for body in bodies + changes}
    spare = (name for number in count(len(bodies) + 1) if (name := f"body-{number}") not in ids)
    for change in changes:
        place = places.pop(_id(change), None)
        if place is None:
            merged.append(
                {"id": next(spare), **lowercase_keys(change)} if isinstance(change, dict) else change
            )
            continue
        # A path stands in place of a position, and a position in place of a path.
        displaced = {"path": "position", "position": "path"}
        dropped = {displaced[key] for key in lowercase_keys(change) if key in displaced}
        merged[place] = _merge({k: v for k, v in merged[place].items() if k not in dropped}, change)
    return merged
