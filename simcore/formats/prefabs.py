"""Makes a prefab of what another file holds, such as a Cocos `.prefab`."""

from typing import Any

from simcore.errors import ScenarioError, suggest
from simcore.formats.importers import shapes
from simcore.formats.importers.shapes import Data, rounded_pair
from simcore.formats.overlay import lowercase_keys
from simcore.geometry.affine import Affine
from simcore.geometry.maths import Point
from simcore.model.base import each
from simcore.model.bodies import Body
from simcore.model.problems import explained

_PLACE_KEYS = ("id", "position", "path")  # These belong to a copy.
_SHAPE_KEYS = ("role", "friction", "bounce")


def prefab_from(level: Data, origin: Point, chosen: Any) -> Data:
    """Returns a level's one body, the `chosen` one, or all its static bodies as one about `origin`."""
    listed = level.get("bodies")
    bodies = (
        [lowercase_keys(body) for body in listed if isinstance(body, dict)]
        if isinstance(listed, list)
        else []
    )
    ids = [str(body.get("id", f"body-{number}")) for number, body in enumerate(bodies, 1)]
    if chosen is not None:
        if chosen not in ids:
            raise ScenarioError(f"has no body {chosen!r}{suggest(str(chosen), ids)}")
        bodies = [bodies[ids.index(chosen)]]
    if not bodies:
        if not isinstance(hero := level.get("hero"), dict):
            raise ScenarioError(
                "holds no body to make a prefab of; to join its tiles, list it in `level.source`"
            )
        return {"character": {key: value for key, value in hero.items() if key != "position"}}
    first = {key: value for key, value in bodies[0].items() if key not in _PLACE_KEYS}
    if len(bodies) == 1:
        return first
    with explained(bodies, "bodies"):
        specs = [Body.model_validate(body) for body in bodies]
    if any(spec.dynamic or spec.is_mover or not spec.shape for spec in specs):
        raise ScenarioError(f"holds bodies that move apart; name one with `body`: {', '.join(ids[:24])}")
    merged = [shape for spec in specs for shape in _shapes_about(origin, spec)]
    return {**{key: first[key] for key in ("group", "collides_with") if key in first}, "shape": merged}


def _shapes_about(origin: Point, body: Body) -> list[Data]:
    """Returns a body's shapes as seen from `origin`, each with the body's role, material and names."""
    found = []
    for shape in each(body.shape):
        place = (
            Affine()
            .moved(*shape.offset)
            .turned(body.angle)
            .moved(*body.position)
            .moved(-origin[0], -origin[1])
        )
        if shape.circle:
            placed = [{"circle": shape.circle, "offset": rounded_pair((place.x, place.y))}]
        elif shape.line:
            placed = [{"line": list(map(rounded_pair, place.each(shape.line))), "width": shape.width}]
        elif shape.box:
            x, y = shape.box[0] / 2.0, shape.box[1] / 2.0
            placed = shapes.rectangle((-x, -y, x, y), place)
        else:
            placed = shapes.polygon(shape.polygon or [], place)
        own = {key: getattr(body if getattr(shape, key) is None else shape, key) for key in _SHAPE_KEYS}
        tags = list(dict.fromkeys(filter(None, [body.id, *body.tags, *shape.tags])))
        found += [{**piece, **own, "tags": tags} for piece in placed]
    return found
