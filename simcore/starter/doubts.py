"""Finds what looks wrong in an imported level, and the `--role` that would mend it."""

import re
from collections.abc import Iterator

from simcore.formats.importers.builder import LevelBuilder
from simcore.formats.importers.roles import role_flag
from simcore.formats.importers.structure import collision_layers
from simcore.formats.importers.vocabulary import meaning_of, words_of
from simcore.formats.scenarios import LoadedLevel
from simcore.geometry.maths import Point, distance
from simcore.model.base import each
from simcore.model.bodies import Body
from simcore.model.level import Level, bodies_in
from simcore.model.tiles import Tile
from simcore.starter.features import Feature, centre_of, find_features, offer, with_role
from simcore.starter.start_doubts import start_doubts

_MAX_GOAL_CELLS = 8
_MIN_WALL_CELLS = 3
_MAX_BLOCK_CELLS = 4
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
    if imported.report.warning:
        return [*imported.builder.doubts, imported.report.warning]
    builder, start = imported.builder, level.hero_start()
    features = find_features(builder, level)
    doubts = start_doubts(builder, features, level, start) if start else []
    doubts += [_no_start(features)] if lacks_hero(loaded) else []
    doubts += *builder.doubts, *_doubtful_solids(features), *_unexplained(builder, features)
    doubts += (
        *_contrary_properties(features),
        *_pickups_set_in_solids(features),
        *_invisible_blocks(builder, features),
        *_still_movers(features, level),
    )
    if (start or lacks_hero(loaded)) and not level.win and not _has_goal(level):
        doubts.append(_no_goal(features, start))
    if doors := [f for f in with_role(features, "empty") if f.decision.meaning == "door"]:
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


def _no_start(features: list[Feature]) -> str:
    text = "nothing marks the start. In a scenario, give `hero.position`"
    lone = (feature for feature in with_role(features, "empty") if len(feature.objects) == 1)
    single = [feature for feature in lone if feature.decision.meaning in ("", *_DOORS)]
    # Most levels run from left to right.
    single.sort(key=lambda feature: (not _has_player_property(feature), feature.boxes[0][0]))
    return f"{text}; or if it is {single[0].name}: {offer(single, 'spawn')}" if single else text


def _has_player_property(feature: Feature) -> bool:
    return any(meaning_of(str(value)) == "player" for value in feature.objects[0].properties.values())


def _still_movers(features: list[Feature], level: Level) -> Iterator[str]:
    """Doubts platforms that stand still or are left out, though a name or a `speed` says that they move."""
    if any(body.path or any(body.velocity) for body in level.bodies):
        return
    for feature in (f for f in features if f.objects and not (f.decision.given or f.decision.dynamic)):
        words = {word for item in feature.objects for key in item.properties for word in words_of(key)}
        is_mover = "speed" in words or not _MOVERS.isdisjoint(words_of(feature.key))
        if is_mover and feature.decision.role in ("solid", "one_way"):
            text = f"{feature.name} stands still, but the game may move it. In a scenario, give it a `path`"
            yield f"{text}; or if its rectangle is only its route: {offer([feature], 'empty')}"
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
        elif "platform" in words_of(feature.decision.why):
            yield f"{text}. If the hero can jump up through it: {offer([feature], 'one_way')}"


def _unexplained(builder: LevelBuilder, features: list[Feature]) -> Iterator[str]:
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
    if unknown and not declared:
        mend = offer(unknown, "solid")
        yield f"nothing says what {unknown[0].name} is, so it is left out. If it is solid: {mend}"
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


def _may_be_a_goal(feature: Feature) -> bool:
    if feature.decision.meaning not in ("", "zone"):
        return False
    if feature.objects:
        return feature.decision.role in ("empty", "zone")
    return feature.decision.role == "empty" and feature.count <= _MAX_GOAL_CELLS


def _no_goal(features: list[Feature], start: Point | None) -> str:
    text = "nothing is a goal, so the level cannot be won. In a scenario, give `win`"
    candidates = [
        feature
        for feature in features
        if not feature.decision.given
        if feature.decision.meaning in _DOORS or _may_be_a_goal(feature)
    ]

    def rank(feature: Feature) -> tuple[bool, int, float]:
        far = distance(centre_of(feature.boxes[0]), start or (0.0, 0.0))
        return feature.decision.meaning not in _DOORS, feature.count, -far

    candidates.sort(key=rank)
    return f"{text}; or if it is {candidates[0].name}: {offer(candidates, 'goal')}" if candidates else text
