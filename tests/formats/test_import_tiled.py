"""Tiled maps land where the editor shows them."""

import base64
import gzip
import itertools
import math
import struct
import tracemalloc
import zlib

import pytest
import shapely
import zstandard

import simcore
from support.editor_files import (
    area_of,
    by_id,
    object_layer,
    points,
    properties,
    rect,
    same,
    shaped,
    tile_layer,
    tiled,
    tmx,
    write,
)
from support.scenarios import ball, play

ACROSS, DOWN, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
SLOPE = shaped(0, {"x": 0, "y": 16, "polygon": points((0, 0), (16, -16), (16, 0))})
CELLS = [1, 0, 1, 1]
ELL = shapely.Polygon([(0, 0), (32, 0), (32, 16), (16, 16), (16, 32), (0, 32)])
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstandard.compress}


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        return simcore.load_level(
            write(tmp_path, "m.tmx" if isinstance(content, str) else "m.json", content), **options
        )

    return load


def packed(compression, raw=struct.pack("<4I", *CELLS)):  # noqa: B008
    return base64.b64encode(PACKERS[compression](raw)).decode()


def xml_layer(data, attributes="", size=2):
    return f'<layer name="Walls" width="{size}" height="{size}"><data {attributes}>{data}</data></layer>'


@pytest.mark.parametrize("compression", PACKERS)
def test_every_compression_in_both_formats(load, compression):
    data = packed(compression)
    layer = tile_layer("Walls", [[0, 0], [0, 0]], encoding="base64", compression=compression) | {"data": data}
    as_xml = load(tmx(xml_layer(f"\n  {data}\n", f'encoding="base64" compression="{compression}"')))
    assert same(area_of(as_xml), ELL)
    assert load(tiled(layer, size=(2, 2))) == as_xml


def test_csv_and_plain_xml_cells(load):
    assert same(area_of(load(tmx(xml_layer("\n1,0,\n1,1\n", 'encoding="csv"')))), ELL)
    assert same(area_of(load(tmx(xml_layer('<tile gid="1"/><tile/><tile gid="1"/><tile gid="1"/>')))), ELL)


def test_a_long_csv_layer_loses_no_cell(load):
    gids = [0 if number % 7 == 0 else number | ACROSS for number in range(6400)]
    level = load(tmx(xml_layer(",".join(map(str, gids)), 'encoding="csv"', 80), (80, 80)))
    assert "".join(level.tiles.rows) == "".join("#" if gid else "." for gid in gids)


def test_whole_numbers_may_have_a_point(load):
    assert same(area_of(load(tiled(tile_layer("Walls", [[1.0, 0.0], [1.0, 1.0]]), size=(2, 2)))), ELL)


def test_a_slope_flipped_across_is_12_high_at_x_4(load):
    area = area_of(load(tiled(tile_layer("Ground", [[1 | ACROSS]]), size=(1, 1), tiles=[SLOPE])))
    assert area.intersection(shapely.LineString([(4, 0), (4, 16)])).bounds == (4, 0, 4, 12)


@pytest.mark.parametrize(("across", "down", "diagonal"), list(itertools.product((0, 1), repeat=3)))
def test_shapes_follow_all_eight_flips(load, across, down, diagonal):
    corners = [(1, 2), (13, 2), (1, 7)]  # No two flips give the same triangle.
    gid = 1 | ACROSS * across | DOWN * down | DIAGONAL * diagonal
    expected = []
    for x, y in corners:  # Tiled's order: the diagonal first.
        x, y = (y, x) if diagonal else (x, y)
        expected.append((16 - x if across else x, y if down else 16 - y))
    tiles = [shaped(0, {"polygon": points(*corners)})]
    for layer in (tile_layer("Ground", [[gid]]), object_layer("Ground", rect(0, 16, 16, 16, gid=gid))):
        assert same(area_of(load(tiled(layer, size=(1, 1), tiles=tiles))), shapely.Polygon(expected))


def test_the_hexagonal_flag_is_cleared(load):
    assert area_of(load(tiled(tile_layer("Ground", [[1 | 1 << 28]]), size=(1, 1), tiles=[SLOPE]))).area == 128


def test_shaped_tiles_merge_with_full_ones(load):
    level = load(
        tiled(tile_layer("Ground", [[1, 2, 3]]), size=(3, 1), tiles=[SLOPE, shaped(2, rect(0, 0, 16, 16))])
    )
    assert area_of(level).exterior.coords[:-1] == [(0, 0), (48, 0), (48, 16), (16, 16)]
    assert len(level.tiles.legend) == 2  # A shape that fills its cell is no shape.


def test_a_ball_feels_no_seam_between_layers_shapes_and_objects(load):
    halves = shaped(0, rect(0, 0, 8, 16), rect(8, 0, 8, 16))
    layers = [tile_layer("Ground", [[1, 2, 0, 0] * 10]), tile_layer("Walls", [[0, 0, 2, 0] * 10])]
    boxes = object_layer("Collision", *(rect(48 + 64 * n, 0, 16, 16) for n in range(10)))
    level = load(tiled(*layers, boxes, size=(40, 1), tiles=[halves])).to_data()
    level["bodies"].append(ball("ball", 10, 42, 6, velocity=[120, 0], friction=0))
    assert play(level, ticks=280)[-1].bodies["ball"].vx == pytest.approx(120, abs=0.01)


def test_offsets_add_up_through_groups(load):
    inner = tile_layer("Ground", [[1]], offsetx=1, offsety=2)
    group = {"type": "group", "name": "World", "offsetx": 10, "offsety": 20, "layers": [inner]}
    assert area_of(load(tiled(group))).bounds == (11, 26, 27, 42)


def test_chunks_of_an_infinite_map_may_lie_anywhere(load):
    chunks = '<chunk x="-2" y="-2" width="2" height="2">1,0,0,0</chunk>'
    chunks += '<chunk x="4" y="2" width="2" height="2">0,0,0,1</chunk>'
    empty = '<layer name="Coins" width="2" height="2"><data encoding="csv"/></layer>'
    area = area_of(load(tmx(xml_layer(chunks, 'encoding="csv"') + empty)))
    assert same(area, shapely.box(-32, 48, -16, 64) | shapely.box(80, -32, 96, -16))


@pytest.mark.parametrize(
    ("tileset", "bounds"),
    [
        ({}, (0, 40, 32, 48)),
        ({"tileoffset": {"x": 3, "y": 5}}, (3, 35, 35, 43)),
        ({"tilerendersize": "grid"}, (0, 40 / 3, 16, 16)),
    ],
)
def test_a_large_tile_stands_on_its_cell(load, tileset, bounds):
    tileset = {"tilewidth": 32, "tileheight": 48, **tileset}
    plan = tiled(
        tile_layer("Ground", [[1]]), size=(1, 1), tiles=[shaped(0, rect(0, 0, 32, 8))], tileset=tileset
    )
    assert area_of(load(plan)).bounds == pytest.approx(bounds)


def test_an_oblong_tile_flipped_diagonally_swaps_its_sides(load):
    top, tileset = shaped(0, rect(0, 0, 32, 8)), {"tilewidth": 32, "tileheight": 48}
    plan = tiled(tile_layer("Ground", [[1 | DIAGONAL]]), size=(1, 1), tiles=[top], tileset=tileset)
    assert area_of(load(plan)).bounds == (0, 0, 8, 32)  # Its top edge is now its left one.


@pytest.mark.parametrize(("visible", "area"), [(True, 512), (False, 256)])
def test_a_hidden_group_hides_its_layers(load, visible, area):
    group = {"type": "group", "visible": visible, "layers": [tile_layer("Ground", [[0, 1]])]}
    assert area_of(load(tiled(tile_layer("Collision", [[1, 0]]), group, size=(2, 1)))).area == area


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (rect(8, 4, 20, 10), shapely.box(8, 50, 28, 60)),
        (rect(20, 4, 20, 10, rotation=90), shapely.box(10, 40, 20, 60)),
        (rect(8, 40, 32, 8, gid=1), shapely.box(8, 24, 40, 32)),
        (rect(8, 40, 32, 8, gid=1, rotation=90), shapely.box(8, -8, 16, 24)),
        ({"x": 8, "y": 40, "gid": 1}, shapely.box(8, 24, 24, 40)),
        (
            {"x": 10, "y": 10, "rotation": 180, "polygon": points((0, 0), (8, 0), (0, 4))},
            shapely.Polygon([(10, 54), (2, 54), (10, 58)]),
        ),
        (
            {"x": 0, "y": 64, "polygon": points((0, 0), (8, -8), (8, 0), (0, -8))},  # It crosses itself.
            shapely.make_valid(shapely.Polygon([(0, 0), (8, 8), (8, 0), (0, 8)])),
        ),
    ],
)
def test_objects(load, item, expected):
    assert same(area_of(load(tiled(object_layer("Collision", item)))), expected)


def test_round_objects(load):
    def area(**item):
        return area_of(load(tiled(object_layer("Collision", rect(0, 0, 40, 20, **item)))))

    assert area(ellipse=True).bounds == (0, 44, 40, 64)
    assert area(ellipse=True).area == pytest.approx(math.pi * 20 * 10, rel=0.01)
    assert area(capsule=True).area == pytest.approx(400 + math.pi * 100, rel=0.02)
    assert load(tiled(object_layer("Collision", rect(0, 0, 8, 8, ellipse=True)))).bodies[0].shape.circle == 4


def test_a_polyline_is_level_with_what_is_drawn(load):
    line = {"x": 0, "y": 24, "type": "platform", "polyline": points((0, 0), (40, 0))}
    assert area_of(load(tiled(object_layer("Collision", line))), "one_way").bounds[3] == 40


@pytest.mark.parametrize(
    ("alignment", "corner"),
    [("topleft", (32, 16)), ("center", (24, 24)), ("bottom", (24, 32)), ("right", (16, 24))],
)
def test_tile_objects_follow_their_alignment(load, alignment, corner):
    plan = tiled(object_layer("Walls", rect(32, 32, 16, 16, gid=1)), tileset={"objectalignment": alignment})
    assert area_of(load(plan)).bounds[:2] == corner


def test_templates_and_tilesets_in_other_folders_and_formats(tmp_path, load):
    write(tmp_path, "sets/t.tsj", {"tilewidth": 16, "tileheight": 16, "tiles": [SLOPE | {"type": "spike"}]})
    template = '<tileset firstgid="1" source="../sets/t.tsj"/><object gid="1" width="32" height="32"/>'
    write(tmp_path, "parts/a.tx", f"<template>{template}</template>")
    objects = '<object id="1" template="parts\\a.tx" x="0" y="32"/>'
    objects += '<object id="2" template="parts/a.tx" x="40" y="32" width="8"/>'
    level = load(tmx(f'<objectgroup name="Things">{objects}</objectgroup>'))
    expected = shapely.Polygon([(0, 0), (32, 0), (32, 32)]) | shapely.Polygon([(40, 0), (48, 0), (48, 32)])
    assert same(area_of(level, "hazard"), expected)


def test_an_objects_properties_win_over_its_templates(tmp_path, load):
    write(
        tmp_path, "ice.tj", {"object": rect(0, 0, 8, 8, properties=properties(friction=0.1, restitution=0.3))}
    )
    item = {"template": "ice.tj", "properties": properties(friction=0.9)}
    (body,) = load(tiled(object_layer("Walls", item))).bodies
    assert (body.friction, body.bounce) == (0.9, 0.3)


def test_the_json_of_version_1_0(load):
    tileset = {
        "tiles": {"0": {"objectgroup": SLOPE["objectgroup"]}},
        "tileproperties": {"1": {"deadly": "true"}},
    }
    level = load(tiled(tile_layer("Ground", [[1, 2]]), size=(2, 1), tileset=tileset))
    assert (area_of(level).area, area_of(level, "hazard").area) == (128, 256)


def test_more_kinds_of_tile_than_letters(load):
    tiles = [shaped(n, rect(0, 0, 1 + n / 20, 16)) for n in range(200)]
    level = load(tiled(tile_layer("Ground", [list(range(1, 201))]), size=(200, 1), tiles=tiles))
    assert area_of(level).area == pytest.approx(sum(16 * (1 + n / 20) for n in range(200)))


def test_ids_are_unique_names_or_else_layer_and_number(load):
    names = ["door", "step", "step", "", "world", "goal"]
    level = load(
        tiled(object_layer("Walls", *(rect(0, 0, 4, 4, name=n) for n in names))), roles={"Walls": "solid"}
    )
    assert list(by_id(level)) == ["door", "Walls-2", "Walls-3", "Walls-4", "Walls-5", "Walls-6"]
    assert level.bodies[1].tags == ["step", "Walls"]


def test_properties_give_materials_and_motion(load):
    crate = rect(0, 0, 8, 8, name="a", properties=properties(bodyType="dynamic", density=2, friction="0.5"))
    motion = properties(change_x=-1, boundary_left=10, boundary_right=60)
    level = load(tiled(object_layer("Platforms", crate, rect(30, 0, 10, 4, name="b", properties=motion))))
    assert (level.bodies[0].dynamic, level.bodies[0].density, level.bodies[0].friction) == (True, 2, 0.5)
    xs = [frame.bodies["b"].x for frame in play(level, ticks=80)]
    assert [xs[tick] for tick in (0, 20, 60, 80)] == pytest.approx([35, 15, 55, 35])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tiled(orientation="isometric"), "is isometric; only orthogonal"),
        (tiled(orientation="staggered"), "is staggered"),
        (
            tmx(
                xml_layer("1,1,1,1", 'encoding="csv"'), tileset='<tileset firstgid="1" source="gone/t.tsx"/>'
            ),
            r"uses the tileset 'gone/t\.tsx', whose file was not found.*--role Walls=solid",
        ),
        (tiled(object_layer("A", {"template": "a.tj"})), r"template: .*a\.tj: cannot be read"),
        (tmx(xml_layer("1,1,1", 'encoding="csv"')), "layer 'Walls': its data has 3 cells, not 2×2"),
        (tmx(xml_layer("1,1,x,1", 'encoding="csv"')), "must be whole numbers"),
        (tiled(tile_layer("A", [[1.5, None]])), "must be whole numbers"),
        (tiled(tile_layer("A", [[-1]])), "must be whole numbers"),
        (tmx(xml_layer("!!", 'encoding="base64"')), "not valid base64"),
        (tmx(xml_layer(packed(""), 'encoding="base64" compression="zlib"')), "zlib data is damaged"),
        (tmx(xml_layer(packed(""), 'encoding="base64" compression="zstd"')), "zstd data is damaged"),
        (tmx(xml_layer(packed(""), 'encoding="base64" compression="lz4"')), "unknown compression 'lz4'"),
        (tmx(xml_layer("1", 'encoding="csv"', size=5000)), "the limit is 16,000,000"),
        (tmx(xml_layer("1", 'encoding="csv"', size=4000) * 9), "limit of 512 MB"),
        (tiled(object_layer("A", rect("left", 0, 1, 1))), r"layers\[0\].objects\[0\].x: "),
        (tmx("<layer>"), r"not valid XML: mismatched tag \(at line 5"),
        (tmx("<group>" * 70 + "</group>" * 70), "nested too deeply"),
        (tmx("&a;", prologue='<!DOCTYPE map [<!ENTITY a "aa">]>'), "line 2: XML entity"),
        ('<?xml version="1.0"?><tileset/>', "holds a <tileset>, not a Tiled map"),
        ({"type": "tileset", "tilewidth": 8}, "name the map that uses it"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "json",
)
def test_faults_are_named(load, content, message):
    with pytest.raises(simcore.ScenarioError, match=rf"m\.(tmx|json): .*{message}"):
        load(content)


def test_the_doctype_of_old_maps_is_no_fault(load):
    doctype = '<!DOCTYPE map SYSTEM "map.dtd">'
    assert same(area_of(load(tmx(xml_layer("1,0,1,1", 'encoding="csv"'), prologue=doctype))), ELL)


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_an_oversized_layer_is_refused_before_it_is_unpacked(load, compression):
    content = tmx(
        xml_layer(packed(compression, bytes(100 << 20)), f'encoding="base64" compression="{compression}"')
    )
    tracemalloc.start()
    with pytest.raises(simcore.ScenarioError, match="unpacks to more than its 2×2 cells"):
        load(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80 << 20  # Reading any file sets aside room for 64 MB.


def test_a_layer_with_a_role_needs_no_tileset(tmp_path):
    text = tmx(xml_layer("1,1,1,0", 'encoding="csv"'), tileset='<tileset firstgid="1" source="gone.tsx"/>')
    assert (
        area_of(simcore.load_level(write(tmp_path, "m.tmx", text), roles={"Walls": "solid"})).area == 3 * 256
    )


def test_classes_take_their_defaults_from_the_project(tmp_path):
    def custom(name, uses, *members):
        return {"type": "class", "name": name, "useAs": uses, "members": list(members)}

    surface = {"name": "surface", "type": "class", "propertyType": "Ice", "value": {"bounce": 0.5}}
    classes = [
        custom("Ice", ["property"], *properties(friction=0.01, bounce=0.1)),
        custom("Slab", ["object", "tile"], *properties(collides=True), surface),
        custom("Hot", ["layer"], *properties(deadly=True)),
    ]
    write(tmp_path, "game.tiled-project", {"propertyTypes": classes})
    body = """
        <layer name="A" class="Hot" width="2" height="2"><data encoding="csv">1,0,0,0</data></layer>
        <layer name="B" width="2" height="2"><data encoding="csv">0,0,2,1</data></layer>
        <objectgroup name="C">
          <object name="plain" type="Slab" width="4" height="4"/>
          <object name="rough" type="Slab" width="4" height="4"><properties>
            <property name="surface" type="class" propertytype="Ice">
              <properties><property name="friction" type="float" value="0.9"/></properties>
            </property></properties></object>
          <object name="off" type="Slab" width="4" height="4">
            <properties><property name="collides" type="bool" value="false"/></properties></object>
          <object name="misused" type="Hot" width="4" height="4"/>
        </objectgroup>"""
    tileset = '<tileset firstgid="1" tilewidth="16" tileheight="16"><tile id="1" type="Slab"/></tileset>'
    level = simcore.load_level(write(tmp_path, "maps/m.tmx", tmx(body, tileset=tileset)))
    assert [(b.id, b.friction, b.bounce) for b in level.bodies] == [("plain", 0.01, 0.5), ("rough", 0.9, 0.5)]
    assert [layer.rows for layer in level.tiles] == [["^.", ".."], ["..", "#."]]
