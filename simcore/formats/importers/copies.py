"""Places the copies of prefabs that `roles` asks for, and gives them their variables."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from simcore.formats.importers.builder import LevelBuilder
from simcore.formats.importers.hero import clear_of_solids, scene_between, standing_in
from simcore.formats.importers.roles import as_flag
from simcore.formats.importers.shapes import rounded_pair
from simcore.model.bodies import Body
from simcore.model.problems import explained


def place_copies(builder: LevelBuilder, prefabs: Mapping[str, Any]) -> None:
    """Stands each character where its object is, clear of the solids, and centres any other copy on it."""
    specs = {}
    for name in dict.fromkeys(body["prefab"] for body, _ in builder.copies):
        with explained(prefabs[name], "level", "prefabs", name):
            specs[name] = Body.model_validate(prefabs[name])
    reach = 2.0 * max((spec.character.size[0] for spec in specs.values() if spec.character), default=0.0)
    boxes = [item.box for _, item in builder.copies]
    left, right = min(box[0] for box in boxes), max(box[2] for box in boxes)
    scene = scene_between(builder, left - reach, right + reach) if reach else None
    for (body, item), box in zip(builder.copies, boxes, strict=True):
        spec = specs[body["prefab"]]
        if scene and spec.character:
            size = spec.character.size
            position = clear_of_solids(scene, standing_in(box, size[1]), size, builder.cell[1])
        else:
            position = (box[0] + box[2]) / 2.0, (box[1] + box[3]) / 2.0
            body |= {"angle": item.angle} if item.angle else {}
        body["position"] = rounded_pair(position)
        declared = spec.vars or {}
        if given := {
            key: _like(value, declared[key]) for key, value in item.properties.items() if key in declared
        }:
            body["vars"] = {key: value for key, value in given.items() if value is not None}


def _like(value: object, default: object) -> object:
    """Returns a property as the type of a variable, or None if it is not one. Old files hold only text."""
    if isinstance(default, bool):
        return as_flag(value)
    if isinstance(default, int | float):
        for number in (int, float):
            with suppress(ValueError):
                return number(str(value))
        return None
    return value if isinstance(value, type(default)) else None
