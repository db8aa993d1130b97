"""The hero of an imported level: values that suit its tiles, and a start that is clear of its solids."""

from simcore.engine.scene import Scene
from simcore.formats.importers.draft import Draft, Marker
from simcore.formats.importers.shapes import Data, neat, pair
from simcore.geometry.convex import Convex, edges, gap, rectangle
from simcore.geometry.maths import TOUCH, Point
from simcore.geometry.sweeps import faceted
from simcore.model.level import Hero, Level

_USUAL_TILE = 32.0  # What the default hero is made for.
_SCALED = ("max_speed", "acceleration", "gravity", "jump_speed", "max_fall_speed")
_NEAR_COLUMNS = 16  # A tile's shapes may reach past its cell.
_NUDGES = ((0.0, 0.0), (0.5, 0.0), (-0.5, 0.0), (0.0, -0.5), (1.0, 0.0), (-1.0, 0.0))  # In the hero's sizes.


def scaled_hero(cell: Point) -> Data:
    """The default hero, as large and as quick in tiles as it is among tiles of 32 px."""
    usual, scale = Hero(), min(cell) / _USUAL_TILE
    size = pair((usual.size[0] * scale, usual.size[1] * scale))
    return {"size": size, **{key: neat(getattr(usual, key) * scale) for key in _SCALED}}


def marked_hero(draft: Draft, size: Point | None) -> Data:
    """The hero at the draft's best marker. `size` is the user's own, if there is one."""
    marker, *others = sorted(draft.markers, key=_doubt)
    draft.report.verdict(marker.where, marker.what, marker.verdict)
    for other in others:
        draft.report.leave(other.where, other.what, "the hero starts at another marker")
    hero = scaled_hero(draft.cell)
    hero["size"] = pair(size or marker.size or hero["size"])
    width, height = hero["size"]
    x0, y0, x1, y1 = marker.box
    start = (x0 + x1) / 2.0, (y0 if y0 == y1 else y0 + height / 2.0)
    clear = _clear_of_solids(_stage_near(draft, start[0], width), start, (width, height), draft.cell[1])
    if clear != start:
        text = f"moved by ({clear[0] - start[0]:g}, {clear[1] - start[1]:g}) px, out of what it sank into"
        draft.report.guess(marker.where, marker.what, text)
    return {"position": pair(clear), **hero}


def _doubt(marker: Marker) -> tuple[bool, bool]:
    return not marker.verdict.given, marker.verdict.why.startswith("layer")


def _stage_near(draft: Draft, x: float, reach: float) -> Scene:
    """Only the columns round the start are built, however large the map."""
    layers = []
    for layer in draft.tiles:
        left, bottom = layer["origin"]
        step = layer["size"][0] if isinstance(layer["size"], list) else layer["size"]
        first = max(int((x - 2.0 * reach - left) / step) - _NEAR_COLUMNS, 0)
        end = max(int((x + 2.0 * reach - left) / step) + _NEAR_COLUMNS, 0)
        if first < min(end, len(layer["rows"][0])):
            rows = [row[first:end] for row in layer["rows"]]
            layers.append({**layer, "rows": rows, "origin": [left + first * step, bottom]})
    return Scene(Level.model_validate({"tiles": layers, "bodies": draft.bodies}))


def _clear_of_solids(scene: Scene, start: Point, size: Point, tile: float) -> Point:
    """On top of what it sinks into; or a little aside, if that is a wall or a ceiling."""
    for across, up in _NUDGES:
        x, y = start[0] + across * size[0], start[1] + up * size[1]
        if (lifted := _lifted(scene, x, y, size)) - start[1] <= max(size[1], tile) + size[1] / 2.0:
            return x, lifted
    return start[0], _lifted(scene, *start, size)


def _lifted(scene: Scene, x: float, y: float, size: Point) -> float:
    half_width, half_height = size[0] / 2.0, size[1] / 2.0
    while True:
        body = rectangle((x - half_width, y - half_height, x + half_width, y + half_height))
        tops = []
        for part, piece in scene.near(body.box):
            if part.blocks and gap(body, outline := faceted(piece)) < -TOUCH / 2.0:
                top = _top_between(outline, x - half_width, x + half_width)
                if top > y - half_height + TOUCH / 4.0 and (part.role == "solid" or top < y):
                    tops.append(top)
        if not tops:
            return y
        y = max(tops) + half_height


def _top_between(piece: Convex, left: float, right: float) -> float:
    heights = [y for x, y in piece.points if left <= x <= right]
    for (x0, y0), (x1, y1) in edges(piece.points):
        heights += [y0 + (y1 - y0) * (x - x0) / (x1 - x0) for x in (left, right) if (x0 < x) != (x1 < x)]
    return max(heights, default=piece.box[3])
