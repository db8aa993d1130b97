"""Exports a level's colliders for Tiled, Box2D and Cocos."""

from collections.abc import Iterable, Iterator
from math import ceil, inf
from typing import Any
from xml.etree import ElementTree

from simcore import limits
from simcore.engine.outlines import merged_outlines
from simcore.formats.importers.convert import ImportedLevel
from simcore.geometry.convex import edges
from simcore.geometry.maths import TOUCH, Point, distance, orientation
from simcore.geometry.polygons import self_contact
from simcore.geometry.slabs import convex_cover, octagons
from simcore.model.base import each
from simcore.model.level import Level
from simcore.replay.replay import Replay

_MAX_CORNERS = 8  # Box2D's limit.
_WELD = 0.15  # px. Box2D joins corners nearer than 0.08 px, or 0.13 px in some builds of Cocos.
_DIGITS = 6  # Outlines are exact to a millionth of a pixel.
_LAYER = "Colliders"


def _rounded(loop: Iterable[Point]) -> list[list[float]]:
    return [[round(x, _DIGITS) + 0.0, round(y, _DIGITS) + 0.0] for x, y in loop]


def _snapped(loops: list[list[Point]]) -> list[list[Point]]:
    """Raises corners to any higher one within `_WELD`, so that no cut leaves a sliver between them."""
    heights, level = {}, inf
    for y in sorted({y for loop in loops for _, y in loop}, reverse=True):
        heights[y] = level = level if level - y < _WELD else y
    return [[(x, heights[y]) for x, y in loop] for loop in loops]


def _for_box2d(pieces: list[list[Point]]) -> list[list[list[float]]]:
    """Joins corners that Box2D would, and drops slivers, in whose place it would put a box of 2 metres."""
    kept = []
    for piece in pieces:
        loop: list[Point] = []
        for point in piece:
            if all(distance(point, other) >= _WELD for other in loop):
                loop.append(point)
        widths = (max(orientation(a, b, point) for point in loop) / distance(a, b) for a, b in edges(loop))
        if len(loop) > 2 and min(widths) >= _WELD - TOUCH:
            kept.append(_rounded(loop))
    return kept


def convex_polygons(level: Level, replay: Replay | None) -> dict[str, Any]:
    """Returns each region, and each stroke where it was drawn, as counter-clockwise convex polygons."""
    regions = [
        {
            "role": role,
            "polygons": _for_box2d(convex_cover(_snapped([outer, *holes]), _MAX_CORNERS)),
        }
        for role, (outer, holes) in merged_outlines(level)
    ]
    width = max(level.pen.width, 4.0 * _WELD)
    strokes = [
        {
            "id": event["body"],
            "tick": tick,
            "polygons": _for_box2d(octagons([(x, y) for x, y in event["points"]], width)),
        }
        for tick, event in (replay.events() if replay else ())
        if event.type == "stroke_added"
    ]
    return {"regions": regions, "strokes": strokes}


def tiled_map(level: Level, imported: ImportedLevel | None) -> dict[str, Any]:
    """Returns a Tiled JSON map with the outlines as its one layer. Its bottom left corner is (0, 0).

    It has the size of the map that the level came from, so the layer can be pasted into that map.
    """
    loops, layers = list(_simple_loops(level)), each(level.tiles)
    far = (
        [layer.box[2:] for layer in layers] or [point for _, loop in loops for point in loop] or [(0.0, 0.0)]
    )
    cell, size = (imported.builder.cell, imported.builder.size) if imported else (None, None)
    size = size or (max(x for x, _ in far), max(y for _, y in far))
    tile = [max(round(side), 1) for side in cell or (layers[0].cell if layers else (32.0, 32.0))]
    columns, rows = (max(ceil(side / step), 1) for side, step in zip(size, tile, strict=True))
    objects = []
    for number, (role, loop) in enumerate(loops, 1):
        left, top = loop[0]
        ((x, y),) = _rounded([(left, rows * tile[1] - top)])
        corners = [{"x": px, "y": py} for px, py in _rounded((px - left, top - py) for px, py in loop)]
        plain = {"name": "", "width": 0, "height": 0, "rotation": 0, "visible": True}
        objects.append({"id": number, "type": role, "x": x, "y": y, **plain, "polygon": corners})
    layer = {"id": 1, "type": "objectgroup", "name": _LAYER, "draworder": "topdown", "x": 0, "y": 0}
    return {
        "type": "map", "version": "1.10", "tiledversion": "1.10.2", "orientation": "orthogonal",
        "renderorder": "right-down", "infinite": False, "width": columns, "height": rows,
        "tilewidth": tile[0], "tileheight": tile[1], "nextlayerid": 2, "nextobjectid": len(objects) + 1,
        "tilesets": [], "layers": [{**layer, "opacity": 1, "visible": True, "objects": objects}],
    }  # fmt: skip


def _simple_loops(level: Level) -> Iterator[tuple[str, list[Point]]]:
    """Yields each region's outline. A Tiled polygon has no holes, so a region with any is cut up."""
    for role, (outer, holes) in merged_outlines(level):
        for loop in (
            convex_cover([outer, *holes], limits.POLYGON_POINTS) if holes or self_contact(outer) else [outer]
        ):
            yield role, loop


def as_tmx(tiled: dict[str, Any]) -> str:
    """Returns a map from `tiled_map` as XML."""

    def attributes(table: dict[str, Any], keys: str) -> dict[str, str]:
        return {key: str(table[key]) for key in keys.split()}

    keys = "version tiledversion orientation renderorder width height tilewidth tileheight"
    root = ElementTree.Element("map", attributes(tiled, f"{keys} nextlayerid nextobjectid"), infinite="0")
    for layer in tiled["layers"]:
        group = ElementTree.SubElement(root, "objectgroup", attributes(layer, "id name"))
        for item in layer["objects"]:
            element = ElementTree.SubElement(group, "object", attributes(item, "id type x y"))
            points = " ".join(f"{point['x']},{point['y']}" for point in item["polygon"])
            ElementTree.SubElement(element, "polygon", points=points)
    ElementTree.indent(root, " ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
