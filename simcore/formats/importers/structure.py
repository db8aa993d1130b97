"""Corrects the roles of tile layers by how the whole map is built, which says more than their names."""

import numpy as np
from numpy.typing import NDArray

from simcore.errors import ScenarioError
from simcore.formats.importers.builder import CellLayer, LevelBuilder, SourceObject
from simcore.formats.importers.roles import (
    Guess,
    LayerContext,
    Metadata,
    RoleDecision,
    role_choices,
    role_flag,
)
from simcore.formats.importers.vocabulary import declares_collision, words_of
from simcore.model.base import BLOCKING

_MIN_BACKDROP = 8  # Cells each way.
_MIN_LEAD = 2  # To be the ground, a layer has this many times the shapes or the floor of any other.
_MIN_OVERLAP = 0.25  # Of the smaller of two layers, for one to be the picture of the other.


def revise_roles(builder: LevelBuilder) -> None:
    """Applies the rules that look at more than one layer, and scales the hero by the solid ones."""
    for node in builder.map_nodes:
        builder.report.leave_out("", f"node {node.name!r}", "its Tiled map, which `source` does not list")
        builder.doubts.append(
            f"node {node.name!r} holds a Tiled map, which is left out. If a script makes colliders of it, "
            "list this scene and the .tmx file as a scenario's `source`"
        )
    if declared := collision_layers(builder):
        _leave_out_art(builder, declared)
    elif not _solid_layers(builder) and _has_few_solid_objects(builder):
        _choose_ground(builder)
    _explain_art(builder)
    _check_tilesets(builder)
    if sizes := [layer.cell for layer in _solid_layers(builder)]:
        builder.cell = max(sizes)


def collision_layers(builder: LevelBuilder) -> list[str]:
    """Returns the layers that are named for collision and hold something solid."""
    return list(filter(declares_collision, _solid_layer_names(builder)))


def _solid_layer_names(builder: LevelBuilder) -> list[str]:
    names = [layer.name for layer in _solid_layers(builder)]
    names += [item.label.layer for item in builder.objects if item.decision.role == "solid"]
    return list(dict.fromkeys(names))


def _solid_layers(builder: LevelBuilder) -> list[CellLayer]:
    return [layer for layer in builder.cell_layers if layer.with_role("solid")]


def _has_few_solid_objects(builder: LevelBuilder) -> bool:
    """Tells whether they are too few to be the ground, as a map's lifts and crates are."""
    boxes = [item.box for item in builder.objects if item.decision.role == "solid"]
    return not boxes or sum(x1 - x0 for x0, _, x1, _ in boxes) < (builder.size or (0.0, 0.0))[0] / 2.0


def _guessed(layer: CellLayer, *meanings: str) -> list[int]:
    """Returns the codes whose roles were guessed from these meanings; "" is for no clue at all."""
    decisions = ((code, cells.decision) for code, cells in layer.types.items())
    return [code for code, decision in decisions if not decision.given and decision.meaning in meanings]


def _leave_out_art(builder: LevelBuilder, declared: list[str]) -> None:
    """Leaves out layers with vague names such as "Ground", as a collision layer has said what is solid.

    One that stands apart from the colliders is not their picture, so it stays, unless it is a top-down floor.
    """
    vague = [
        (layer, codes, *_overlap(layer, codes, builder, declared))
        for layer in builder.cell_layers
        if layer.name not in declared
        if (codes := [code for code in _guessed(layer, "solid") if not layer.types[code].shapes])
    ]
    pictures = {layer.name for layer, _, overlaps, _ in vague if overlaps}  # Layers may share a name.
    for layer, codes, _, is_covered in vague:
        name = layer.name
        if name not in pictures and "floor" not in words_of(name):
            text = f"layer {name!r} lies apart from {declared[0]!r}, so it is solid too"
            builder.doubts.append(f"{text}. If it is art: {role_flag(name, 'empty')}")
            continue
        why = f"art, as layer {declared[0]!r} says what is solid"
        layer.decide(codes, RoleDecision("empty", why, meaning="decor"))
        if not is_covered:
            text = f"layer {name!r} is left out as the art of {declared[0]!r}, but most of it lies apart"
            builder.doubts.append(f"{text}. If it is solid too: {role_flag(name, 'solid')}")


def _overlap(
    layer: CellLayer, codes: list[int], builder: LevelBuilder, others: list[str]
) -> tuple[bool, bool]:
    """Tells whether these cells overlap the solids of other layers by much, and whether most of them do."""
    cells, covered = layer.mask(codes), _covered_cells(layer, builder, others)
    count, shared = int(cells.sum()), int((cells & covered).sum())
    return shared > _MIN_OVERLAP * min(count, int(covered.sum())), 2 * shared >= count


def _covered_cells(layer: CellLayer, builder: LevelBuilder, others: list[str]) -> NDArray[np.bool_]:
    """Marks the cells whose centres lie on the solid cells of other layers, or near their solid objects."""
    (rows, columns), (width, height) = layer.codes.shape, layer.cell
    xs = layer.origin[0] + (np.arange(columns) + 0.5) * width
    ys = layer.origin[1] + (rows - 0.5 - np.arange(rows)) * height
    covered = np.zeros((rows, columns), np.bool_)
    for item in builder.objects:
        if item.label.layer in others and item.decision.role in BLOCKING:
            x0, y0, x1, y1 = item.box
            across = (xs > x0 - width / 2.0) & (xs < x1 + width / 2.0)
            covered[np.ix_((ys > y0 - height / 2.0) & (ys < y1 + height / 2.0), across)] = True
    for other in builder.cell_layers:
        if other.name in others:
            filled = np.pad(other.mask(other.with_role(*BLOCKING)), 1)
            column = np.floor((xs - other.origin[0]) / other.cell[0]).astype(int) + 1
            row = len(other.codes) - np.floor((ys - other.origin[1]) / other.cell[1]).astype(int)
            covered |= filled[np.ix_(row.clip(0, len(filled) - 1), column.clip(0, filled.shape[1] - 1))]
    return covered


def _choose_ground(builder: LevelBuilder) -> None:
    """Finds the ground of a map in which no name or property says what is solid.

    It is a layer of bare shapes drawn over the tiles, or else a lone unexplained or foreground tile layer.
    """
    solid = _solid_layer_names(builder)
    if not solid and _choose_bare_shapes(builder):
        return
    for meaning in ("", "foreground"):
        found = [(layer, codes) for layer in builder.cell_layers if (codes := _guessed(layer, meaning))]
        found = [(layer, codes) for layer, codes in found if not _fills_map(layer, builder)]
        if len(found) == 1 and not _overlap(*found[0], builder, solid)[1]:
            layer, codes = found[0]
            context = LayerContext(
                Metadata(), Guess("solid", "being the only tile layer that could be the ground")
            )
            for code in codes:  # A spike in it is still a spike.
                decision = builder.roles.decide(Metadata(layer.types[code].tags), context)
                if decision.role != "spawn":
                    layer.decide([code], decision)
            _doubt_ground_tiles(layer, builder)
        if found:
            return


def _doubt_ground_tiles(layer: CellLayer, builder: LevelBuilder) -> None:
    """Doubts the tiles of a lone layer that only ever stand on others, as flowers and signs do."""
    codes = _guessed(layer, "solid")
    solid = np.pad(layer.mask(codes), 1)
    is_perched = solid[2:, 1:-1] & ~solid[:-2, 1:-1]
    kinds = set(layer.codes[is_perched].tolist()) - set(layer.codes[~is_perched].tolist())
    codes = [code for code in codes if code in kinds and not layer.types[code].tags]
    keys = [key for code in codes if (key := layer.types[code].own_key)]
    # Tiles that cover most of the ground are its own top, unless the hero starts among them.
    is_sparse = 2 * layer.mask(codes).sum() < is_perched.sum()
    if keys and (is_sparse or any(layer.code_at(marker.position) in codes for marker in builder.markers)):
        text = f"every tile of layer {layer.name!r} is taken as solid, but some only ever stand on others"
        builder.doubts.append(f"{text}. If they are art: {role_choices(keys, 'empty')}")


def _choose_bare_shapes(builder: LevelBuilder) -> bool:
    """Makes the layer with most of the unnamed shapes solid, and tells whether there is one."""
    layers: dict[str, list[SourceObject]] = {}
    unexplained = [
        item
        for item in builder.objects
        if item.shapes and not (item.is_image or item.decision.meaning or item.decision.given)
    ]
    for item in unexplained:
        if not item.label.tags:
            layers.setdefault(item.label.layer, []).append(item)
    ranked = sorted(layers.values(), key=len, reverse=True)
    if not ranked or len(items := ranked[0]) < _MIN_LEAD * max(map(len, ranked[1:]), default=1):
        return False
    name = items[0].label.layer
    for item in unexplained:  # The named shapes among them are walls too.
        if item.label.layer == name:
            item.decision = RoleDecision("solid", "being in the main layer of bare shapes", meaning="solid")
            builder.make_body(item)
    builder.doubts.append(
        f"layer {name!r} is solid only by its shapes. If another is the ground, give that the role `solid`"
    )
    return True


def _fills_map(layer: CellLayer, builder: LevelBuilder) -> bool:
    width, height = builder.size or (0.0, 0.0)
    filled = int(np.count_nonzero(layer.codes))
    return (
        min(layer.codes.shape) >= _MIN_BACKDROP and filled * layer.cell[0] * layer.cell[1] >= width * height
    )


def _explain_art(builder: LevelBuilder) -> None:
    """Takes an unexplained tile layer for art if it fills the map, or lies on what is solid."""
    solid = _solid_layer_names(builder)
    for layer in builder.cell_layers if solid else ():
        if layer.name not in solid and (codes := _guessed(layer, "")):
            if _fills_map(layer, builder) or _overlap(layer, codes, builder, solid)[0]:
                layer.decide(codes, RoleDecision("empty", "art, by lying over the solids", meaning="decor"))


def _check_tilesets(builder: LevelBuilder) -> None:
    """Refuses to guess about tiles whose tileset is missing, as that may hold their shapes and properties."""
    decisions = [(item.label.layer, item.decision) for item in builder.objects]
    decisions += [(layer.name, t.decision) for layer in builder.cell_layers for t in layer.types.values()]
    for name, decision in decisions:
        if (
            (source := builder.missing_tilesets.get(name))
            and not decision.given
            and decision.meaning != "decor"
        ):
            flag = role_flag(name, "solid" if decision.role == "empty" else decision.role)
            raise ScenarioError(
                f"layer {name!r}: uses the tileset {source!r}, whose file was not found. Restore it, "
                f"or take the tiles as plain boxes with {flag}, or as art with {role_flag(name, 'empty')}"
            )


def likeliest_ground(builder: LevelBuilder) -> str | None:
    """Returns the tile layer, other than decoration, that has by far the most floor to stand on."""

    def floor(layer: CellLayer) -> int:
        filled = layer.mask(layer.with_role("empty"))
        return int((filled[1:] & ~filled[:-1]).sum())

    layers = [layer for layer in builder.cell_layers if _guessed(layer, "", "foreground")]
    ranked = sorted(((floor(layer), layer.name) for layer in layers or builder.cell_layers), reverse=True)
    is_clear = ranked and all(ranked[0][0] >= _MIN_LEAD * other for other, _ in ranked[1:])
    return ranked[0][1] if is_clear else None
