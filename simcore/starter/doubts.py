"""Finds what looks wrong in an imported level, and the `--role` that would mend it.

A warning names a flag only where a name or the layout speaks for it, as a wrong flag makes a level worse.
"""

import re
from collections.abc import Iterator
from math import inf

from simcore.engine.scene import Scene
from simcore.formats.importers.builder import LevelBuilder
from simcore.formats.importers.roles import role_flag
from simcore.formats.importers.shapes import rounded_pair
from simcore.formats.importers.structure import collision_layers
from simcore.formats.importers.vocabulary import meaning_of, words_of
from simcore.formats.scenarios import LoadedLevel
from simcore.geometry.convex import gap, rectangle
from simcore.geometry.maths import TOUCH, Box, Point, distance
from simcore.geometry.sweeps import faceted
from simcore.model.base import each
from simcore.model.bodies import Body
from simcore.model.level import Level, bodies_in
from simcore.model.tiles import Tile
from simcore.starter.features import Feature, centre_of, find_features, offer, with_role
from simcore.starter.start_doubts import start_doubts

_MAX_GOAL_CELLS = 8
_MIN_WALL_CELLS = 3
_MAX_BLOCK_CELLS = 4
_MAX_LIFT_CELLS = 6
_MAX_PROBES = 200  # Of a feature's boxes.
_MAX_NAMED = 7
_FLAT_SHARE = 0.75
_START_SHARE = 0.25  # Of the level's width.
_MIN_GROUND_SHARE = 0.25  # Of the map's width.
_ENDS = frozenset({"castle", "teleport", "teleporter", "trophy", "warp"})
_MOVERS = frozenset({"lift", "elevator", "moving"})
_DOORS = ("door", "portal")
_ROLE_BY_VALUE = {
    "solid": "solid",
    "collision": "solid",
    "one_way": "one_way",
    "hazard": "hazard",
    "goal": "goal",
}
_UNEXPLAINED = (("empty", ""), ("zone", "zone"))  # Roles, and the meanings that gave them.
_IDENTIFIER = re.compile(r"\w+")  # Not a sentence or a file's name.
_UNNAMED = re.compile("value [0-9]+")  # Of an IntGrid layer.


def find_doubts(loaded: LoadedLevel) -> list[str]:
    """Returns warnings about an import, the gravest first. A level in our own format has none."""
    imported, level = loaded.loader.imported, loaded.level
    if imported is None:
        return []
    builder, start, scene = imported.builder, level.hero_start(), Scene(level)
    features = find_features(builder, level)
    has_player = start or level.win or any(body.character for body in level.bodies)
    no_start = [] if has_player else [_no_start(features, level)]
    if imported.report.warning:
        return [*builder.doubts, imported.report.warning, *no_start]
    doubts = start_doubts(builder, features, level, start) if start else no_start
    doubts += *builder.doubts, *_doubtful_solids(features), *_unexplained(builder, features, scene)
    doubts += (
        *_no_ground(builder, scene),
        *_contrary_properties(features),
        *_pickups_set_in_solids(features),
        *_invisible_blocks(builder, features),
        *_still_movers(features, level, builder.cell[0]),
    )
    doors = [f for f in with_role(features, "empty") if f.decision.meaning == "door"]
    if not level.win and not _has_goal(level):
        doubts += [_no_goal(features, start)] if start or lacks_hero(loaded) else []
    elif doors := [door for door in doors if any(_plugs_a_gap(scene, box) for box in door.boxes)]:
        doubts.append(f"{doors[0].name} is left out. If it blocks the way: {offer(doors, 'solid')}")
    return list(dict.fromkeys(doubts))


def _has_goal(level: Level) -> bool:
    tiles = (tile for layer in each(level.tiles) for tile in layer.tiles().values())
    holders: list[Body | Tile] = [*bodies_in(level), *tiles]
    return any("goal" in (one.role, *(shape.role for shape in each(one.shape))) for one in holders)


def lacks_hero(loaded: LoadedLevel) -> bool:
    """Tells whether an import has no hero though it looks like a platformer's level, not a puzzle's."""
    imported, level = loaded.loader.imported, loaded.level
    if imported is None or level.hero_start() or level.win:
        return False
    return bool(imported.builder.tiles) or not any(body.dynamic for body in level.bodies)


def _no_start(features: list[Feature], level: Level) -> str:
    """Offers an object with the player's property, the one upright body, or the one object at the left."""
    text = "nothing marks the start, so there is no hero. For one, give `hero.position` in a scenario"
    lone = [f for f in features if len(f.objects) == 1 and not (f.decision.given or f.decision.meaning)]
    upright = [list(body.position) for body in level.bodies if body.dynamic and body.fixed_angle]
    found = [f for f in lone if _has_player_property(f)]
    if len(upright) == 1:
        found += [f for f in lone if f.decision.dynamic and rounded_pair(f.objects[0].position) in upright]
    xs = [x for feature in features for box in feature.boxes for x in box[::2]]
    # Most levels run from left to right.
    early = [
        f for f in with_role(lone, "empty") if f.boxes[0][2] < min(xs) + _START_SHARE * (max(xs) - min(xs))
    ]
    found = found or (early if len(early) == 1 else [])
    return f"{text}; or if it is {found[0].name}: {offer(found, 'spawn')}" if found else text


def _no_ground(builder: LevelBuilder, scene: Scene) -> Iterator[str]:
    """Doubts a level in which nothing fixed is solid, or whose solids span little of its map."""
    blocks = (part for part in scene.colliders if part.blocks and not part.body.dynamic)
    covered, reached = 0.0, -inf
    for left, right in sorted(piece.box[::2] for part in blocks for piece in part.placed()):
        covered, reached = covered + max(right - max(left, reached), 0.0), max(reached, right)
    if not covered or (builder.size and covered < _MIN_GROUND_SHARE * builder.size[0]):
        yield "there is little or no ground. Give what the hero should stand on the role `solid`"


def _has_player_property(feature: Feature) -> bool:
    return any(meaning_of(str(value)) == "player" for value in feature.objects[0].properties.values())


def _still_movers(features: list[Feature], level: Level, cell: float) -> Iterator[str]:
    """Doubts platforms that stand still or are left out, though a name or a `speed` says that they move."""
    if any(body.path or any(body.velocity) for body in level.bodies):
        return
    for feature in (f for f in features if f.objects and not (f.decision.given or f.decision.dynamic)):
        words = {word for item in feature.objects for key in item.properties for word in words_of(key)}
        is_mover = "speed" in words or not _MOVERS.isdisjoint(words_of(feature.key))
        if is_mover and feature.decision.role in ("solid", "one_way"):
            text = f"{feature.name} stands still, but the game may move it. In a scenario, give it a `path`"
            mend = f"; or if its rectangle is only its route: {offer([feature], 'empty')}"
            sizes = ((x1 - x0, y1 - y0) for x0, y0, x1, y1 in feature.boxes)
            is_long = all(high > 2.0 * wide or wide > _MAX_LIFT_CELLS * cell for wide, high in sizes)
            yield text + mend if is_long else text
        elif is_mover and feature.decision.meaning == "route":
            text = f"{feature.name} marks a mover's route. In a scenario, add a body with that `path`"
            yield f"{text}; or if the hero does not ride it: {offer([feature], 'empty')}"


def _doubtful_solids(features: list[Feature]) -> Iterator[str]:
    """Doubts solids that a weak clue sets apart from the main ones."""
    guessed = [f for f in with_role(features, "solid") if f.decision.meaning and not f.decision.dynamic]
    guessed.sort(key=lambda feature: -feature.count)
    others = guessed[1:]
    if unnamed := [f for f in reversed(others) if f.layer == guessed[0].layer and _UNNAMED.fullmatch(f.what)]:
        mend = offer(unnamed, "empty")
        yield f"{unnamed[0].name} has no name, and is taken as solid. If it is not: {mend}"
    for feature in (f for f in others if f.decision.meaning == "solid" and f not in unnamed):
        text = f"{feature.name} is solid only by {feature.decision.why}"
        if not feature.objects and not meaning_of(feature.layer) and feature.layer != guessed[0].layer:
            yield f"{text}, in layer {feature.layer!r}. If it is art: {offer([feature], 'empty')}"
        elif not feature.objects and "slope" in words_of(feature.what):
            yield f"{feature.name} fills whole cells. In a scenario, give it a `shape` in `tiles.legend`"
        elif "platform" in words_of(feature.decision.why) and _is_flat(feature):
            yield f"{text}. If the hero can jump up through it: {offer([feature], 'one_way')}"


def _is_solid_at(scene: Scene, x: float, y: float) -> bool:
    spot = rectangle((x - TOUCH, y - TOUCH, x + TOUCH, y + TOUCH))
    near = scene.near(spot.box)
    return any(
        part.blocks and not part.body.dynamic and gap(spot, faceted(piece)) <= 0.0 for part, piece in near
    )


def _plugs_a_gap(scene: Scene, box: Box) -> bool:
    """Tells whether a box is clear of the solids, and has them on two opposite sides."""
    (x0, y0, x1, y1), (x, y) = box, centre_of(box)
    sides = ((x0 - 1.0, y), (x1 + 1.0, y)), ((x, y0 - 1.0), (x, y1 + 1.0))
    is_held = any(all(_is_solid_at(scene, *point) for point in pair) for pair in sides)
    return is_held and not _is_solid_at(scene, x, y)


def _looks_solid(feature: Feature, scene: Scene) -> bool:
    """Tells whether it plugs gaps, or makes ledges. Scenery is tall, or stands on the ground."""
    boxes = feature.boxes[:_MAX_PROBES]
    return all(_plugs_a_gap(scene, box) for box in boxes) or (
        _is_flat(feature)
        and not any(_is_solid_at(scene, (x0 + x1) / 2.0, y0 - 1.0) for x0, y0, x1, _ in boxes)
    )


def _is_flat(feature: Feature) -> bool:
    """Tells whether most of it is wider than tall, and has no more of itself on top."""
    boxes = feature.boxes[:_MAX_PROBES]
    flat = [
        x1 - x0 > y1 - y0 and not any(b[1] == y1 and b[0] < x1 and x0 < b[2] for b in boxes)
        for x0, y0, x1, y1 in boxes
    ]
    return sum(flat) > _FLAT_SHARE * len(flat)


def _unexplained(builder: LevelBuilder, features: list[Feature], scene: Scene) -> Iterator[str]:
    """Doubts what is left out though it could be solid: whole tile layers and wide objects."""
    used = {feature.layer for feature in features if feature.decision.role != "empty"}
    left_out = [f for f in with_role(features, "empty") if not f.decision.given]
    unknown = [
        feature
        for feature in sorted(left_out, key=lambda feature: -feature.count)
        if not feature.decision.meaning
        if _has_wide_object(feature, builder) or not (feature.objects or feature.layer in used)
        if feature.objects or feature.count >= _MIN_WALL_CELLS
    ]
    declared = collision_layers(builder)
    unknown = [] if declared else unknown
    if likely := [
        feature for feature in unknown if not feature.is_key_shared and _looks_solid(feature, scene)
    ]:
        mend = offer(likely, "solid")
        yield f"nothing says what {likely[0].name} is, so it is left out. If it is solid: {mend}"
    if rest := [feature.name for feature in unknown if feature not in likely]:
        yield f"left out as scenery, by a guess: {', '.join(rest[:_MAX_NAMED])}. See `import --report`"
    if odd := [
        f for f in left_out if f.layer in declared and f.decision.meaning == "decor" and not f.objects
    ]:
        mend = offer(odd, "solid")
        yield f"{odd[0].name} is left out as decoration, but lies in {odd[0].layer!r}. If it is solid: {mend}"


def _contrary_properties(features: list[Feature]) -> Iterator[str]:
    """Doubts objects with a property such as `loader = platform`, whose key only the game understands."""
    for feature in features:
        decision = feature.decision
        is_weak = decision.meaning == "dynamic" or (decision.role, decision.meaning) in _UNEXPLAINED
        if decision.given or not is_weak:
            continue
        values = {
            f"{key}={value}": value for item in feature.objects for key, value in item.properties.items()
        }
        for name, value in values.items():
            if isinstance(value, str) and _IDENTIFIER.fullmatch(value):
                if role := _ROLE_BY_VALUE.get(meaning_of(value) or ""):
                    mend = role_flag(name, role)
                    if "platform" in words_of(value) and role == "solid":
                        mend += f" (or {role_flag(name, 'one_way')} if the hero can jump up through it)"
                    yield f"the property {name!r} suggests the role {role}. If that is right: {mend}"


def _pickups_set_in_solids(features: list[Feature]) -> Iterator[str]:
    """Doubts pickup objects that fill a gap in a row of solid ones, as blocks that hold coins do."""
    solids = [item.box for feature in with_role(features, "solid") for item in feature.objects]
    rights, lefts = ({(round(box[side]), round(box[1]), round(box[3])) for box in solids} for side in (2, 0))
    for feature in with_role(features, "pickup"):
        boxes = (map(round, item.box) for item in feature.objects if not feature.decision.given)
        if any((x0, y0, y1) in rights and (x1, y0, y1) in lefts for x0, y0, x1, y1 in boxes):
            text = f"{feature.name} is a pickup, but fills a gap between solids"
            yield f"{text}. If it is a block: {offer([feature], 'solid')}"


def _invisible_blocks(builder: LevelBuilder, features: list[Feature]) -> Iterator[str]:
    """Doubts narrow solid objects with no tile drawn on them, in a map whose other solids have tiles."""
    solids = [f for f in with_role(features, "solid") if f.objects and not f.objects[0].is_image]
    drawn = {f: sum(_has_tile(builder, centre_of(item.box)) for item in f.objects) / f.count for f in solids}
    for feature in solids if max(drawn.values(), default=0.0) > 0.5 else ():
        is_narrow = all(x1 - x0 <= _MAX_BLOCK_CELLS * builder.cell[0] for x0, _, x1, _ in feature.boxes)
        if is_narrow and drawn[feature] < 0.5 and feature.count > 2 and not feature.decision.given:
            text = f"{feature.name} is solid, but nothing is drawn there"
            yield f"{text}. If it stops only enemies: {offer([feature], 'empty')}"


def _has_tile(builder: LevelBuilder, point: Point) -> bool:
    return any(layer.code_at(point) for layer in builder.cell_layers)


def _has_wide_object(feature: Feature, builder: LevelBuilder) -> bool:
    boxes = (item.box for item in feature.objects)
    return any(x1 - x0 >= 1.5 * builder.cell[0] or x1 - x0 > 2.0 * (y1 - y0) for x0, y0, x1, y1 in boxes)


def _no_goal(features: list[Feature], start: Point | None) -> str:
    """Offers only what is named as a way out or a prize: an unknown object is more often an enemy."""
    text = "nothing is a goal, so the level cannot be won. In a scenario, give `win`"
    found = [
        feature
        for feature in features
        if not feature.decision.given and feature.count <= _MAX_GOAL_CELLS
        if feature.decision.meaning in _DOORS
        or (feature.decision.role in ("empty", "zone") and not _ENDS.isdisjoint(words_of(feature.key)))
    ]
    found.sort(key=lambda f: (f.count, -distance(centre_of(f.boxes[0]), start or (0.0, 0.0))))
    return f"{text}; or if it is {found[0].name}: {offer(found, 'goal')}" if found else text
