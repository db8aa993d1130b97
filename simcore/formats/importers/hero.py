"""Fits the hero to an imported level: scales it to the tiles, and starts it clear of the solids."""

from simcore.engine.scene import Scene
from simcore.formats.importers.builder import LevelBuilder, SourceObject
from simcore.formats.importers.roles import RoleDecision
from simcore.formats.importers.shapes import Data, rounded, rounded_pair
from simcore.formats.overlay import without_unused_groups
from simcore.geometry.convex import Convex, edges, gap, rectangle
from simcore.geometry.maths import TOUCH, Box, Point
from simcore.geometry.sweeps import faceted
from simcore.model.character import Hero
from simcore.model.level import Level

_USUAL_TILE = 32.0  # What the default hero is made for.
_SCALED = ("max_speed", "acceleration", "gravity", "jump_speed", "max_fall_speed")
_NEAR_COLUMNS = 16  # A tile's shapes may reach past its cell.
# Where to try the start, in the hero's own sizes from its marker.
_SPAWN_OFFSETS = ((0.0, 0.0), (0.5, 0.0), (-0.5, 0.0), (0.0, -0.5), (1.0, 0.0), (-1.0, 0.0))
_MARKER_ORDER = ("player", "spawn", "entrance", "spawner")  # By meaning, the surest first.


def scaled_hero(cell: Point) -> Data:
    """Returns the default hero, scaled from tiles of 32 px to these."""
    usual, scale = Hero(), min(cell) / _USUAL_TILE
    size = rounded_pair((usual.size[0] * scale, usual.size[1] * scale))
    return {"size": size, **{key: rounded(getattr(usual, key) * scale) for key in _SCALED}}


def marked_hero(builder: LevelBuilder, size: Point | None) -> Data:
    """Returns the hero at the best spawn marker. `size` is the user's own, if there is one."""
    marker, *others = sorted(builder.markers, key=_marker_rank)
    builder.report.decision(marker.where, marker.what, marker.decision)
    for other in others:
        builder.report.leave_out(other.where, other.what, "the hero starts at another marker")
        other.decision = RoleDecision("empty", "the hero starts at another marker", meaning="spawn")
    builder.markers = [marker]
    scale = marker.hero_size[1] / Hero().size[1] if marker.hero_size else 1.0
    # A collider far from the default hero's size shows that the whole scene is drawn to another scale.
    if not 0.5 <= scale <= 2.0:
        builder.cell = (_USUAL_TILE * scale,) * 2
    hero = scaled_hero(builder.cell)
    hero["size"] = rounded_pair(size or marker.hero_size or hero["size"])
    width, height = hero["size"]
    x0, _, x1, _ = marker.box
    start = standing_in(marker.box, height)
    clear = clear_of_solids(
        scene_between(builder, x0 - 2.0 * width, x1 + 2.0 * width), start, (width, height), builder.cell[1]
    )
    if clear != start:
        text = f"moved by ({clear[0] - start[0]:g}, {clear[1] - start[1]:g}) px, out of what it sank into"
        builder.report.guess(marker.where, marker.what, text)
    return {"position": rounded_pair(clear), **hero}


def standing_in(box: Box, height: float) -> Point:
    """Returns the centre of a character that stands on the bottom of a box, or is centred on a point."""
    x0, y0, x1, y1 = box
    return (x0 + x1) / 2.0, (y0 if y0 == y1 else y0 + height / 2.0)


def _marker_rank(marker: SourceObject) -> tuple[int, bool]:
    decision = marker.decision
    return -1 if decision.given else _MARKER_ORDER.index(decision.meaning), decision.why.startswith("layer")


def scene_between(builder: LevelBuilder, x0: float, x1: float) -> Scene:
    """Builds the scene from only the columns between two places, however large the map."""
    layers = []
    for layer in builder.tiles:
        left, bottom = layer["origin"]
        step = layer["size"][0] if isinstance(layer["size"], list) else layer["size"]
        first = max(int((x0 - left) / step) - _NEAR_COLUMNS, 0)
        end = max(int((x1 - left) / step) + _NEAR_COLUMNS, 0)
        if first < min(end, len(layer["rows"][0])):
            rows = [row[first:end] for row in layer["rows"]]
            layers.append({**layer, "rows": rows, "origin": [left + first * step, bottom]})
    bodies = [body for body in builder.bodies if "prefab" not in body]
    nearby = without_unused_groups({**builder.settings, "tiles": layers, "bodies": bodies})
    return Scene(Level.model_validate(nearby))


def clear_of_solids(scene: Scene, start: Point, size: Point, tile: float) -> Point:
    """Returns a start on top of what the hero overlaps, or a little aside if that is a wall or ceiling."""
    for across, up in _SPAWN_OFFSETS:
        x, y = start[0] + across * size[0], start[1] + up * size[1]
        if (lifted := _height_clear_of_solids(scene, x, y, size)) - start[1] <= max(size[1], tile) + size[
            1
        ] / 2.0:
            return x, lifted
    return start[0], _height_clear_of_solids(scene, *start, size)


def _height_clear_of_solids(scene: Scene, x: float, y: float, size: Point) -> float:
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
