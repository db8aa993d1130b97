"""Real files from other projects: they import, agree with other readers, and can be played."""

import json
from collections import Counter
from math import dist

import pytest
import pytiled_parser
import shapely
from pytiled_parser import tiled_object
from shapely import affinity

import simcore
from simcore.formats.quickdraw import read_drawings
from simcore.model.base import each
from support.editor_files import area_of, by_id, same, write
from support.paths import CORPUS, needs_corpus
from support.scenarios import play

pytestmark = needs_corpus


def listed(folder, key):
    file = CORPUS / folder / "index.json"
    return json.loads(file.read_text(encoding="utf-8"))[key] if file.is_file() else []


def named(entry):
    return entry["file"]


MAPS = [entry for entry in listed("tiled", "maps") if entry["orientation"] == "orthogonal"]
SKEWED = [entry for entry in listed("tiled", "maps") if entry["orientation"] != "orthogonal"]
SCENES = sorted(file for file in CORPUS.glob("cocos/*/*") if file.suffix != ".json")


def filled(layer):
    tiles, counts = layer.tiles(), Counter("".join(layer.rows))
    return sum(count for character, count in counts.items() if tiles[character].role != "empty")


@pytest.mark.parametrize("entry", MAPS, ids=named)
def test_every_cell_of_a_map_is_there_and_the_solid_layers_are_found(entry):
    file = CORPUS / "tiled" / entry["file"]
    forced = simcore.load_level(file, roles={layer["name"]: "zone" for layer in entry["tile_layers"]})
    assert [filled(layer) for layer in each(forced.tiles)] == [
        layer["non_empty"] for layer in entry["tile_layers"]
    ]
    level = simcore.load_level(file)
    tiles = [tile for layer in each(level.tiles) for tile in layer.tiles().values()]
    solid = {tile.tags[0] for tile in tiles if tile.role == "solid"}
    # A sample of the format is meant to have no ground, but looks like any map of one unnamed layer.
    assert solid == set(entry["solid_layers"]) - {"Lava"} or (solid, entry["solid_layers"]) == (
        {"Tile Layer 1"},
        [],
    )
    if entry["solid_object_layers"]:
        solids = {body.tags[-1] for body in level.bodies if body.role == "solid" and not body.dynamic}
        assert solids == set(entry["solid_object_layers"])
    assert simcore.run(simcore.Scenario(level=level, ticks=2)).ticks == 2


@pytest.mark.parametrize("entry", SKEWED, ids=named)
def test_other_orientations_are_refused(entry):
    with pytest.raises(simcore.ScenarioError, match=f"the map is {entry['orientation']}"):
        simcore.load_level(CORPUS / "tiled" / entry["file"])


def outline(item):
    """One of pytiled-parser's plain objects, with y down."""
    width, height = item.size
    if isinstance(item, tiled_object.Polygon):
        shape = shapely.make_valid(shapely.Polygon(item.points))
    elif isinstance(item, tiled_object.Polyline):
        shape = affinity.translate(shapely.LineString(item.points).buffer(0.5), 0, 0.5)
    elif isinstance(item, tiled_object.Ellipse):
        shape = affinity.scale(shapely.Point(1, 1).buffer(1), width / 2, height / 2, origin=(0, 0))
    else:
        shape = (
            shapely.box(0, 0, width, height)
            if isinstance(item, tiled_object.Rectangle)
            else shapely.Polygon()
        )
    return affinity.translate(affinity.rotate(shape, item.rotation, origin=(0, 0)), *item.coordinates)


def tile_outline(plan, gid):
    """A tile's own shapes, flipped, in a unit square; and the size of its image."""
    number = gid & 0x0FFFFFFF
    first = max(start for start in plan.tilesets if start <= number)
    tileset = plan.tilesets[first]
    tile = (tileset.tiles or {}).get(number - first)
    size = (
        (tile and tile.image_width) or tileset.tile_width,
        (tile and tile.image_height) or tileset.tile_height,
    )
    if not (tile and tile.objects and tile.objects.tiled_objects):
        return None, size
    shape = shapely.union_all([outline(item) for item in tile.objects.tiled_objects])
    shape = affinity.scale(shape, 1 / size[0], 1 / size[1], origin=(0, 0))
    for bit, matrix in ((29, (0, 1, 1, 0, 0, 0)), (31, (-1, 0, 0, 1, 1, 0)), (30, (1, 0, 0, -1, 0, 1))):
        shape = affinity.affine_transform(shape, matrix) if gid >> bit & 1 else shape
    return shape, size


def outlines_of(plan, layer):
    if isinstance(layer, pytiled_parser.TileLayer):
        blocks = [(chunk.coordinates, chunk.data) for chunk in layer.chunks or []] or [((0, 0), layer.data)]
        cells = [
            (x + c, y + r, gid)
            for (x, y), rows in blocks
            for r, row in enumerate(rows)
            for c, gid in enumerate(row)
            if gid
        ]
        for column, row, gid in cells:
            shape, size = tile_outline(plan, gid)
            width, height = size if shape else plan.tile_size
            corner = column * plan.tile_size.width, (row + 1) * plan.tile_size.height - height
            yield affinity.affine_transform(shape or shapely.box(0, 0, 1, 1), (width, 0, 0, height, *corner))
    for item in getattr(layer, "tiled_objects", ()):
        if isinstance(item, tiled_object.Tile):
            (width, height), shape = item.size, tile_outline(plan, item.gid)[0] or shapely.box(0, 0, 1, 1)
            shape = affinity.affine_transform(shape, (width, 0, 0, height, 0, -height))
            yield affinity.translate(affinity.rotate(shape, item.rotation, origin=(0, 0)), *item.coordinates)
        else:
            yield outline(item)


def flattened(layers, x=0, y=0):
    for layer in layers:
        offset = x + layer.offset.x, y + layer.offset.y
        yield from (
            flattened(layer.layers, *offset)
            if isinstance(layer, pytiled_parser.LayerGroup)
            else [(layer, offset)]
        )


@pytest.mark.parametrize(
    "entry",
    # Without another package, that reader cannot unpack zstd.
    [e for e in MAPS if e["parsers"]["pytiled_parser"] == "ok" and "base64+zstd" not in e["features"]],
    ids=named,
)
def test_geometry_agrees_with_another_reader(entry):
    file = CORPUS / "tiled" / entry["file"]
    plan = pytiled_parser.parse_map(file)
    layers = list(flattened(plan.layers))
    data = simcore.load_level(file, roles={layer.name: "solid" for layer, _ in layers}).to_data()
    for body in data["bodies"]:  # Only what stands still has outlines.
        body |= {
            "dynamic": False,
            "position": body.pop("path")["points"][0] if "path" in body else body["position"],
        }
    top = plan.map_size.height * plan.tile_size.height
    expected = shapely.union_all(
        [
            affinity.affine_transform(shape, (1, 0, 0, -1, x, top - y))
            for layer, (x, y) in layers
            for shape in outlines_of(plan, layer)
        ]
    )
    found = area_of(simcore.Level(**data))
    # Only round shapes may differ, by their facets.
    assert found.symmetric_difference(expected).buffer(-0.75).is_empty
    assert found.area == pytest.approx(expected.area, rel=0.002)


def test_one_level_as_xml_and_as_json_gives_one_hash():
    script = [{"tick": 0, "press": "right"}, {"tick": 40, "press": "jump"}]
    files = [
        CORPUS / f"tiled/phaser-blog/post-5/assets/tilemaps/level.{suffix}" for suffix in ("tmx", "json")
    ]
    first, second = (
        simcore.run(simcore.Scenario(level=simcore.load_level(file), script=script)) for file in files
    )
    assert (first.hash, first.ticks > 60) == (second.hash, True)


@pytest.mark.slow
@pytest.mark.parametrize("project", listed("ldtk", "projects"), ids=named)
def test_every_ldtk_level_has_its_cells_and_entities(project):
    for entry in project["levels"]:
        name = "/".join(filter(None, (entry["world"], entry["level"])))
        grids = {layer["name"]: layer for layer in entry["intgrid_layers"]}
        roles = dict.fromkeys([*grids, *entry["entities"]], "zone")
        level = simcore.load_level(CORPUS / "ldtk" / project["file"], name=name, roles=roles)
        counts = [
            sum(n for value, n in grid["cells_by_value"].items() if value != "0") for grid in grids.values()
        ]
        assert [filled(layer) for layer in each(level.tiles)] == [count for count in counts if count]
        assert len(level.bodies) == sum(entry["entities"].values())


def test_ldtk_ladders_are_not_solid():
    project = next(entry for entry in listed("ldtk", "projects") if "Typical" in entry["file"])
    cells = project["levels"][0]["intgrid_layers"][0]["cells_by_value"]
    level = simcore.load_level(CORPUS / "ldtk" / project["file"])
    assert (area_of(level).area, area_of(level, "ladder").area) == (
        256 * (cells["1"] + cells["3"]),
        256 * cells["2"],
    )


@pytest.mark.parametrize("file", SCENES, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_every_cocos_collider_is_a_body_or_the_hero(file):
    count = sum("Collider" in record["__type__"] for record in json.loads(file.read_text(encoding="utf-8")))
    level = simcore.load_level(file)
    assert len(level.bodies) + bool(level.hero) == count
    assert simcore.run(simcore.Scenario(level=level, ticks=30)).ticks == 30


def test_a_cocos_ball_rests_on_its_shelf():
    level = simcore.load_level(CORPUS / "cocos/draw-physics-line/MainScene.fire")
    assert by_id(level)["ball"].position == (720, 358)
    assert play(level)[-1].bodies["ball"].y == pytest.approx(292 + 25 + 30, abs=1)


@pytest.mark.parametrize("file", sorted(CORPUS.glob("ascii/*/*.txt")), ids=lambda file: file.name)
def test_every_grid_has_the_solids_of_its_legend(file):
    legend = next(file.parent.glob("*.json"))
    features = json.loads(legend.read_text(encoding="utf-8"))["tiles"]
    cells = [
        shapely.box(32 * column, 32 * row, 32 * column + 32, 32 * row + 32)
        for row, line in enumerate(reversed(file.read_text(encoding="utf-8").split()))
        for column, character in enumerate(line)
        if "solid" in features[character] and "damaging" not in features[character]
    ]
    assert same(area_of(simcore.load_level(file, legend=legend)), shapely.union_all(cells))


def test_every_real_drawing_is_read():
    files = sorted(CORPUS.glob("strokes/quickdraw/*.ndjson"))
    lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    found = [[len(stroke.times) for stroke in drawing] for file in files for drawing in read_drawings(file)]
    assert found == [[len(stroke[2]) for stroke in json.loads(line)["drawing"]] for line in lines]


# The file, its tile size, the start, the spot (a range in x, and the floor there), and the keys held.
JOURNEYS = {
    "Arcade: the coin on the pillar": (
        "tiled/arcade/tiled_maps/map.json", 128, [256, 188], (3792, 4272, 640),
        "right 0 84, jump 64, right 104 54, jump 142, right 178 45, jump 188, right 243 56, jump 276, "
        "left 299 22, jump 302, right 341 18, up 359 26, jump 372",
    ),
    "Phaser: the far bank of the lava": (
        "tiled/phaser-blog/post-4/assets/tilemaps/simple-map-collision-mapped.json", 64, [224, 500],
        (1408, 1600, 384),
        "right 0 45, jump 11, right 65 14, right 99 99, jump 110, jump 175, "
        "right 218 14, up 232 44, jump 250, left 276 25",
    ),
    "melonJS: the exit": (
        "tiled/melonjs/platformer/data/map/map1.tmx", 35, None, (1800, 1890, 140),
        "right 0 25, jump 8, right 45 25, jump 46, right 90 22, left 112 31, jump 125, right 163 27, "
        "jump 172, left 210 8, right 218 35, jump 223, right 273 25, jump 274, right 318 94",
    ),
    "LDtk: the upper passage": (
        "ldtk/ldtk-samples/Typical_2D_platformer_example.ldtk", 16, None, (544, 672, 208),
        "right 0 68, jump 1, jump 67, up 88 21, jump 101, up 129 42, jump 129, right 191 37, jump 194, "
        "right 248 37, jump 255",
    ),
    "Cocos: the lowest platform": (
        "cocos/example-projects/platform.fire", 32, [30, 23], (621, 741, 33),
        "right 0 51, jump 0, right 71 17, up 88 23, right 131 36, jump 152",
    ),
}  # fmt: skip


@pytest.mark.parametrize("journey", JOURNEYS)
def test_a_scripted_hero_crosses_the_level(tmp_path, journey):
    file, tile, start, (left, right, floor), keys = JOURNEYS[journey]
    holds = [(*hold.split(), 1)[:3] for hold in keys.split(", ")]
    script = [{"tick": int(tick), "hold": key, "ticks": int(ticks)} for key, tick, ticks in holds]
    level = {"source": str(CORPUS / file), **({"hero": {"position": start}} if start else {})}
    loaded = simcore.load_scenario(
        write(tmp_path, "s.json", {"level": level, "script": script, "ticks": 480})
    )
    replay = simcore.run(loaded)
    first, last = (replay.frame(tick).bodies["hero"] for tick in (0, replay.ticks))
    feet = last.y - loaded.level.hero.size[1] / 2
    assert (replay.outcome != "lost", last.grounded, left <= last.x <= right) == (True, True, True), last
    assert feet == pytest.approx(floor, abs=0.01)
    assert dist((first.x, first.y), (last.x, last.y)) >= 20 * tile
