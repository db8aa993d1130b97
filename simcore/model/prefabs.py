"""Prefabs: filling in their copies, and naming them."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from simcore import limits
from simcore.errors import suggest
from simcore.model.base import ROLES
from simcore.model.bodies import Body
from simcore.model.problems import Location, Problem
from simcore.model.tiles import TileLayer

Prefabs = Mapping[str, Body]


def copy_id(prefab: str, counts: dict[str, int], taken: Container[str | None]) -> str:
    """Returns the next free id of a prefab's copies, `shot-1` first, and counts it."""
    number = counts.get(prefab, 0) + 1
    while f"{prefab}-{number}" in taken:
        number += 1
    counts[prefab] = number
    return f"{prefab}-{number}"


def resolved(body: Body, prefabs: Prefabs) -> Body:
    """Returns a prefab's copy with the prefab's keys under its own, or any other body as it is."""
    if not body.prefab:
        return body
    return copy_of(prefabs, {key: getattr(body, key) for key in body.model_fields_set})


def copy_of(prefabs: Prefabs, keys: Mapping[str, Any]) -> Body:
    """Returns the prefab that a body's valid keys name, with those keys over its own."""
    prefab, own = prefabs[keys["prefab"]], {key: value for key, value in keys.items() if value is not None}
    own["tags"] = list(dict.fromkeys([own["prefab"], *prefab.tags, *own.get("tags", ())]))
    if prefab.vars and own.get("vars"):
        own["vars"] = prefab.vars | own["vars"]
    if prefab.character and (character := own.get("character")):
        own["character"] = prefab.character.model_copy(update=character.model_dump(exclude_unset=True))
    return prefab.model_copy(update=own)


def tile_copies(prefabs: Prefabs, bodies: Sequence[Body], layers: Sequence[TileLayer]) -> Iterator[Body]:
    """Yields a copy for each cell that names a prefab. A character stands on its cell's floor."""
    taken, counts = {body.id for body in bodies}, dict[str, int]()
    for layer in layers:
        for tile, (x, y) in layer.floors_of(lambda tile: tile.prefab is not None):
            name = tile.prefab or ""
            character = prefabs[name].character
            position = x, y + (character.size[1] if character else layer.cell[1]) / 2.0
            yield Body.model_construct(
                id=copy_id(name, counts, taken), prefab=name, position=position, tags=tile.tags
            )


def check_prefabs(prefabs: Prefabs, bodies: Sequence[Body], layers: Sequence[TileLayer]) -> None:
    """Checks the prefabs, and all that names one."""
    for name, prefab in prefabs.items():
        if name.lower() in ROLES:
            raise Problem(f"{name!r} is a role; choose another name", "prefabs", name)
        for key, given in (
            ("id", prefab.id),
            ("prefab", prefab.prefab),
            ("path", prefab.path),
            ("position", any(prefab.position)),
        ):
            if given:
                raise Problem("belongs to a copy, and not to the prefab", "prefabs", name, key)
        if prefab.emitter:
            check_prefab_named(prefab.emitter.prefab, prefabs, "prefabs", name, "emitter", "prefab")
    for number, body in enumerate(bodies):
        if body.emitter:
            check_prefab_named(body.emitter.prefab, prefabs, "bodies", number, "emitter", "prefab")
        if body.prefab:
            check_prefab_named(body.prefab, prefabs, "bodies", number, "prefab")
            try:
                resolved(body, prefabs)._check_keys()
            except Problem as problem:
                raise Problem(str(problem), "bodies", number, *problem.place) from None
    copies = 0
    for number, layer in enumerate(layers):
        for character, meaning in layer.legend.items():
            place: Location = ("tiles", *([number] if len(layers) > 1 else []), "legend", character)
            if isinstance(meaning, str) and meaning not in (*ROLES, *prefabs):
                raise Problem(f"unknown value {meaning!r}{suggest(meaning, [*ROLES, *prefabs])}", *place)
            if name := layer.meaning(character).prefab or "":
                check_prefab_named(name, prefabs, *place, "prefab")
                copies += sum(row.count(character) for row in layer.rows)
    if len(bodies) + copies > limits.BODIES:
        raise Problem(f"places {copies:,} copies of prefabs; the limit is {limits.BODIES:,} bodies", "tiles")


def check_prefab_named(name: str, prefabs: Prefabs, *place: str | int) -> None:
    if name not in prefabs:
        raise Problem(f"no prefab is named {name!r}{suggest(name, prefabs)}", *place)
