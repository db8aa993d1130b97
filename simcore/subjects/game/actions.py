"""What game code can do to a world, as plain data: the same whether code gives it or a replay holds it.

Each action checks its arguments and hands them to the engine's `Commands`. It returns the value to store
in the replay, or None if it changed nothing.
"""

from collections.abc import Callable, Collection, Mapping
from math import inf
from typing import Any

from simcore import limits
from simcore.engine.bodies import Body, DynamicBody
from simcore.engine.character.body import CharacterBody
from simcore.engine.movers import Mover
from simcore.engine.world import World
from simcore.errors import ScenarioError, suggest
from simcore.geometry.maths import DEGREES, Point
from simcore.model.character import Hero
from simcore.model.inputs import EVENT_TYPES, KEY_MEANINGS
from simcore.model.problems import Problem, explained
from simcore.model.variables import Value, as_value, equal, is_number, type_name

Action = Callable[[World, Any, Any, Any], Any]  # Of the world, the body or None, the key and the value.

_SETTINGS = Hero.model_fields.keys() - {"position", "vars"}


def check_declared(name: object, known: Collection[str], what: str) -> None:
    if not isinstance(name, str) or name not in known:
        raise LookupError(f"no {what} is named {name!r}{suggest(str(name), known)}")


def known_key(world: World, key: object) -> str:
    """Returns a key in lower case, if it is built in or one of the level's actions."""
    folded = str(key).lower()
    if folded not in KEY_MEANINGS:
        check_declared(
            folded, [*dict.fromkeys(KEY_MEANINGS.values()), *(world.level.actions or ())], "action"
        )
    return folded


def number(value: Any, what: str, most: float = limits.COORDINATE) -> float:
    if type(value) is not float and not is_number(value):
        raise TypeError(f"{what} must be a number, not {value!r}")
    if not abs(value) <= most:
        raise ValueError(f"{what} must be finite and within ±{most:,.0f}, not {value!r}")
    return float(value)


def point(value: Any, what: str, most: float = limits.COORDINATE) -> Point:
    try:
        x, y = value
    except (TypeError, ValueError):
        raise TypeError(f"{what} must be a pair of numbers, not {value!r}") from None
    return number(x, what, most), number(y, what, most)


def _value(value: object, what: str) -> Value:
    try:
        return as_value(value)
    except Problem as problem:
        raise ValueError(f"{what} {problem}") from None


def _new_value(declared: Mapping[str, Value], name: Any, value: object) -> Value:
    check_declared(name, declared, "variable")
    new = _value(value, f"the variable {name!r}")
    if type(new) is not type(declared[name]) and type_name(new) != type_name(declared[name]):
        raise TypeError(
            f"the variable {name!r} is {type_name(declared[name])}, and cannot be set to {value!r}"
        )
    return new


def _set_variable(world: World, body: Body | None, name: str, value: object) -> Value | None:
    variables = (body or world.scene).vars
    new = _new_value(variables, name, value)
    if equal(new, variables[name]):
        return None
    world.commands.set_variable(body, name, new)
    return new


def _movable(body: Body) -> CharacterBody | DynamicBody | Mover:
    if isinstance(body, Mover) and body.follows_path:
        raise TypeError(f"{body.id!r} follows its path, so code cannot move it")
    if not isinstance(body, CharacterBody | DynamicBody | Mover):
        raise TypeError(f"{body.id!r} is static; a body that code moves needs `kinematic = true`")
    return body


def _set_field(world: World, target: Body, field: str, value: object) -> float | Point | None:
    """Sets x, y, position, angle, vx, vy or spin."""
    body = _movable(target)
    if field == "spin":
        return _set_spin(world, body, number(value, field))
    new = point(value, field) if field == "position" else number(value, field)
    (x, y, radians, *_), (vx, vy) = body.state(), body.current_velocity()
    fields: dict[str, Any] = {
        "x": x,
        "y": y,
        "position": (x, y),
        "angle": radians * DEGREES,
        "vx": vx,
        "vy": vy,
    }
    if fields[field] == new and not (isinstance(body, CharacterBody) and body.crushed):
        return None
    if field == "angle" and isinstance(body, CharacterBody):
        raise TypeError(f"{body.id!r} is a character, and stays upright")
    fields[field] = new
    if field in ("vx", "vy"):
        world.commands.set_velocity(body, (fields["vx"], fields["vy"]))
    else:
        position = fields["position"] if field == "position" else (fields["x"], fields["y"])
        world.commands.set_pose(body, position, fields["angle"])
    return new


def _set_spin(world: World, body: CharacterBody | DynamicBody | Mover, spin: float) -> float | None:
    if spin == body.current_spin():
        return None
    if isinstance(body, CharacterBody):
        raise TypeError(f"{body.id!r} is a character, and stays upright")
    if isinstance(body, DynamicBody) and body.inertia == inf:
        raise TypeError(f"{body.id!r} has `fixed_angle`, so it cannot spin")
    world.commands.set_spin(body, spin)
    return spin


def massive(body: Body) -> CharacterBody | DynamicBody:
    if not isinstance(body, CharacterBody | DynamicBody):
        raise TypeError(f"{body.id!r} has no mass; only a dynamic body or a character can be pushed")
    return body


def _push(world: World, target: Body, _: None, impulse: Any) -> Point | None:
    body = massive(target)
    (x, y), (vx, vy) = point(impulse, "the impulse", limits.COORDINATE * body.mass), body.current_velocity()
    if not (x or y):
        return None
    world.commands.set_velocity(body, (vx + x / body.mass, vy + y / body.mass))
    return x, y


def _set_key(world: World, body: CharacterBody, key: str, down: bool) -> bool | None:
    return down if world.commands.set_key(body, known_key(world, key), down) else None


def _steer(world: World, body: CharacterBody, _: None, direction: Any) -> int | None:
    if direction not in (-1, 0, 1):
        raise ValueError(f"steer takes -1, 0 or 1, not {direction!r}")
    if direction == body.keys.across:
        return None
    world.commands.steer(body, int(direction))
    return int(direction)


def _set_setting(world: World, body: CharacterBody, name: str, value: tuple[object]) -> tuple[object] | None:
    """Takes the value in a tuple of one, since a setting may be None."""
    check_declared(name, _SETTINGS, "setting")
    (wanted,) = value
    if getattr(body.settings, name) == wanted:
        return None
    data = dict(body.settings) | {name: wanted}
    try:
        with explained(data, "settings"):
            settings = Hero.model_validate(data)
    except ScenarioError as error:
        raise ValueError(str(error)) from None
    world.commands.set_settings(body, settings)
    return (getattr(settings, name),)


def _spawn(world: World, _: None, prefab: str, given: Mapping[str, Any]) -> dict[str, Any]:
    prefabs = world.level.prefabs or {}
    check_declared(prefab, prefabs, "prefab")
    keys: dict[str, Any] = {"position": point(given["position"], "position")}
    if given.get("velocity") is not None:
        keys["velocity"] = point(given["velocity"], "velocity")
    if given.get("angle") is not None:
        keys["angle"] = number(given["angle"], "angle")
    if given.get("vars"):
        keys["vars"] = {n: _new_value(prefabs[prefab].vars or {}, n, v) for n, v in given["vars"].items()}
    world.commands.spawn(prefab, keys)
    return keys


def _remove(world: World, body: Body | None, name: str, _: object) -> bool | None:
    return (world.commands.remove_body(body) if body else world.commands.remove(name)) or None


def _wake(world: World, _: None, name: str, __: object) -> bool | None:
    return world.commands.wake(name) or None


def _set_tile(world: World, _: None, character: str, where: Any) -> tuple[int, int, int] | None:
    layers = world.tiles.layers
    if len(where) != 3 or not all(type(part) is int for part in where):
        raise TypeError(
            f"a cell is a column and a row, and they and the layer are whole numbers; not {where!r}"
        )
    column, row, layer = where
    if not 0 <= layer < len(layers):
        raise LookupError(f"the level has {len(layers)} layers of tiles, so no layer {layer}")
    columns, rows = layers[layer].columns, len(layers[layer].rows)
    if not (0 <= column < columns and 0 <= row < rows):
        raise LookupError(f"the cell ({column}, {row}) is outside the layer, which is {columns} by {rows}")
    if character not in layers[layer].characters:
        raise LookupError(f"{character!r} is not in the layer's legend")
    if prefab := layers[layer].meaning(character).prefab:
        raise ValueError(f"{character!r} stands for the prefab {prefab!r}; use `spawn`")
    return (column, row, layer) if world.commands.set_tile(layer, (column, row), character) else None


def _emit(world: World, _: None, kind: str, values: Mapping[str, object]) -> dict[str, Any]:
    if not isinstance(kind, str) or not 0 < len(kind) <= 256:
        raise TypeError(f"an event's type must be a name, not {kind!r}")
    if kind in EVENT_TYPES:
        raise ValueError(f"{kind!r} is one of simcore's own events; choose another word")
    plain = {str(key): _value(value, f"the event's {key!r}") for key, value in values.items()}
    if not isinstance(plain.get("body", ""), str) or not plain.keys().isdisjoint(("type", "bodies", "tick")):
        raise ValueError(
            "an event's `body` must be a body or an id, and `type`, `bodies` and `tick` are taken"
        )
    world.commands.emit(
        {"type": kind} | {k: list(v) if isinstance(v, tuple) else v for k, v in plain.items()}
    )
    return plain


def _declare(world: World, _: None, outcome: str, __: object) -> bool:
    world.commands.declare("won" if outcome == "won" else "lost")
    return True


ACTIONS: dict[str, Action] = {  # Replays store these names.
    "var": _set_variable,
    "set": _set_field,
    "push": _push,
    "key": _set_key,
    "steer": _steer,
    "setting": _set_setting,
    "spawn": _spawn,
    "remove": _remove,
    "wake": _wake,
    "tile": _set_tile,
    "emit": _emit,
    "end": _declare,
}
WATCH = "watch"  # Stored at frame 0 for each `on_touch`: a watched pair has shapes of its own in the physics.
POINT = "point"  # Stored before those, if the game takes a pen that may draw nothing.
