"""Guessing roles, overriding them, and the hero of an imported level."""

import json

import jsonschema
import pytest

import simcore
from simcore.formats.schema import scenario_schema
from simcore.model.base import each
from support.commands import cli
from support.editor_files import (
    area_of,
    by_id,
    object_layer,
    properties,
    rect,
    report_of,
    shaped,
    sourced,
    tile_layer,
    tiled,
    write,
)
from support.scenarios import play

FLOOR = tile_layer("Ground", [[0] * 4] * 3 + [[1] * 4])
MARKED = [
    {"id": 0, "properties": properties(collides=True)},
    {"id": 1, "properties": properties(collides=True, isSpike=True)},
    {"id": 2, "properties": properties(collides=False)},
    shaped(4, rect(0, 0, 8, 8)),
]


def cell_roles(level):
    """For each layer of one row, the role of each cell."""
    layers = level.tiles if isinstance(level.tiles, list) else [level.tiles] if level.tiles else []
    return [[layer.tiles()[character].role for character in layer.rows[0]] for layer in layers]


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("Platforms", "solid"), ("COLLISIONS", "solid"), ("ground_2", "solid"), ("Coin Blocks", "solid"),
        ("Foreground Collision", "solid"), ("OneWayPlatforms", "one_way"), ("jump-through", "one_way"),
        ("Ladders", "ladder"), ("Coins", "pickup"), ("Don't Touch", "hazard"),
        ("Player Death Zones", "hazard"),
        ("Exit", "goal"), ("Water", "zone"), ("no_draw", "no_draw"), ("Background Walls", None),
        ("No Collision", None), ("Enemies", None), ("Playground", None), ("Слой 1", None),
        ("Cloud Platforms", "solid"), ("Clouds", None), ("Doors", "solid"), ("Paths", None),
        ("brickCoin", "solid"), ("Out of Bounds", "hazard"),
    ],
)  # fmt: skip
def test_a_layer_is_guessed_by_its_name(tmp_path, name, role):
    file = write(
        tmp_path,
        "m.json",
        tiled(tile_layer(name, [[1]]), tile_layer("Other", [[1]]), tile_layer("Third", [[1]])),
    )
    assert cell_roles(simcore.load_level(file)) == ([[role]] if role else [])
    report = report_of(file)
    assert any(repr(name) in line for line in (report.guessed if role else report.left_out))


@pytest.mark.parametrize(
    ("layer", "roles", "expected"),
    [
        ("Ground", {}, ["solid", "hazard", "empty", "empty", "solid"]),
        ("Layer 1", {}, ["solid", "hazard", "empty", "empty", "solid"]),
        ("Collision", {}, ["solid", "hazard", "empty", "solid", "solid"]),
        ("Coins", {}, ["pickup", "hazard", "pickup", "pickup", "pickup"]),
        ("Background", {}, None),
        ("Background", {"background": "solid"}, ["solid"] * 5),
        ("Ground", {"Ground": "one_way", "isSpike": "goal"}, ["one_way", "goal", *["one_way"] * 3]),
        ("Ground", {"collides=false": "zone"}, ["solid", "hazard", "zone", "empty", "solid"]),
        ("Ground", {"Ground": "empty", "collides": "solid"}, None),
    ],
)
def test_tiles_and_their_layer_decide_together(tmp_path, layer, roles, expected):
    file = write(tmp_path, "m.json", tiled(tile_layer(layer, [[1, 2, 3, 4, 5]]), tiles=MARKED))
    assert cell_roles(simcore.load_level(file, roles=roles)) == ([expected] if expected else [])


def test_ground_that_outgrows_the_stated_size_of_an_infinite_map_is_solid(tmp_path):
    chunk = {"x": 0, "y": 0, "width": 16, "height": 16, "data": [0] * 160 + [1] * 96}
    layer = {"type": "tilelayer", "name": "Ground", "chunks": [chunk]}
    assert area_of(simcore.load_level(write(tmp_path, "m.json", tiled(layer, size=(8, 8))))).area == 96 * 256


def test_one_shape_of_a_tile_may_have_a_role_of_its_own(tmp_path):
    tile = shaped(0, rect(0, 4, 16, 12), rect(0, 0, 16, 4, type="spikes"))
    file = write(tmp_path, "m.json", tiled(tile_layer("Ground", [[1]]), size=(1, 1), tiles=[tile]))
    assert area_of(simcore.load_level(file), "hazard").bounds == (0, 12, 16, 16)
    assert area_of(simcore.load_level(file, roles={"spikes": "goal"}), "goal").bounds == (0, 12, 16, 16)
    assert area_of(simcore.load_level(file, roles={"Ground": "solid"})).area == 256


def test_an_object_among_the_walls_is_a_wall_whatever_its_name_suggests(tmp_path):
    layers = (
        object_layer("Collision", rect(0, 0, 4, 4, name="back")),
        object_layer("Things", rect(0, 0, 4, 4, gid=5)),
    )
    level = simcore.load_level(write(tmp_path, "m.json", tiled(*layers, tiles=MARKED)))
    assert list(by_id(level)) == ["back"]  # Shapes alone, which a coin has too, make no object solid.


def test_roles_reach_the_source_of_a_scenario(tmp_path):
    write(tmp_path, "m.json", tiled(tile_layer("A", [[1]]), tile_layer("B", [[1]])))
    file = write(tmp_path, "s.json", {"level": {"source": "m.json", "roles": {"A": "solid", "B": "goal"}}})
    assert cell_roles(simcore.load_level(file, roles={"b": "hazard"})) == [["solid"], ["hazard"]]


def test_hidden_layers_count_only_if_they_are_plainly_for_collision(tmp_path):
    layers = [
        tile_layer("Ground copy", [[1, 0]], visible=False),
        tile_layer("Collision", [[0, 1]], visible=False),
    ]
    assert cell_roles(simcore.load_level(write(tmp_path, "m.json", tiled(*layers)))) == [["empty", "solid"]]


@pytest.mark.parametrize(
    ("layers", "solid"),
    [
        ({"Background": [1, 1], "Layer 1": [1, 0]}, ["Layer 1"]),
        ({"Background": [1, 1], "Foreground": [1, 0]}, ["Foreground"]),
        ({"Layer 1": [1, 0], "Foreground": [1, 1]}, ["Layer 1"]),
        ({"Layer 1": [1, 0], "Layer 2": [0, 1]}, []),
        ({"Ground": [1, 1], "Collision": [1, 0]}, ["Collision"]),
        ({"Platforms": [0, 1], "Collision": [1, 0]}, ["Platforms", "Collision"]),
        ({"Floor": [0, 1], "Collision": [1, 0]}, ["Collision"]),
    ],
)
def test_the_structure_of_a_map_says_which_layers_are_solid(tmp_path, layers, solid):
    file = write(tmp_path, "m.json", tiled(*(tile_layer(name, [row]) for name, row in layers.items())))
    assert [layer.tiles()["#"].tags[0] for layer in each(simcore.load_level(file).tiles)] == solid


@pytest.mark.parametrize("name", ["Collision", "Object Layer 1"])
def test_shapes_drawn_over_the_tiles_are_the_colliders(tmp_path, name):
    art = tile_layer("Ground" if name == "Collision" else "Tile Layer 1", [[0] * 4] * 3 + [[1] * 4])
    shapes = object_layer(name, rect(0, 52, 30, 12), rect(30, 56, 30, 8))
    assert area_of(simcore.load_level(write(tmp_path, "m.json", tiled(art, shapes)))).area == 30 * 20


def test_a_spike_in_a_foreground_that_is_the_ground_stays_a_hazard(tmp_path):
    lift = object_layer("Lifts", rect(40, 40, 16, 4))
    plan = tiled(tile_layer("Foreground", [[1, 2]]), lift, tiles=[{"id": 1, "type": "Spike"}])
    assert cell_roles(simcore.load_level(write(tmp_path, "m.json", plan))) == [["solid", "hazard"]]


def test_one_tile_or_object_can_be_given_a_role_by_its_number(tmp_path):
    layers = tile_layer("Walls", [[1, 2]]), object_layer("Things", rect(0, 0, 4, 4), rect(8, 0, 4, 4))
    file = write(tmp_path, "m.json", tiled(*layers))
    level = simcore.load_level(file, roles={"Walls=2": "hazard", "Things=2": "goal"})
    assert (cell_roles(level), list(by_id(level))) == ([["solid", "hazard"]], ["Things-2"])


def test_a_floor_that_fills_the_map_is_not_solid(tmp_path):
    layers = [tile_layer("Floor", [[1] * 8] * 8), tile_layer("Walls", [[1] * 8] + [[0] * 8] * 7)]
    assert area_of(simcore.load_level(write(tmp_path, "m.json", tiled(*layers, size=(8, 8))))).area == 8 * 256


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"roles": {"Gruond": "solid"}}, "is named 'Gruond'; did you mean 'Ground'"),
        ({"roles": {"Ground": "soild"}}, "level.roles.Ground: unknown value 'soild'; did you mean 'solid'"),
        ({"name": "One"}, "`name` is for an LDtk project, and this is a Tiled map"),
        ({"legend": "l.json"}, "`legend` is for a text grid"),
        ({"hero": {"max_speed": 1}}, "hero.position: is required"),
        ({"hero_defaults": {"sped": 1}}, "hero_defaults.sped: unknown key"),
    ],
)
def test_options_that_can_do_nothing_are_refused(tmp_path, changes, message):
    with pytest.raises(simcore.ScenarioError, match=message):
        sourced(write(tmp_path, "m.json", tiled(FLOOR)), **changes)


def test_import_options_need_a_foreign_source(tmp_path):
    with pytest.raises(simcore.ScenarioError, match="`roles` is for a level from another editor"):
        sourced(write(tmp_path, "own.json", {"gravity": [0, 0]}), roles={"a": "solid"})
    with pytest.raises(simcore.ScenarioError, match=r"level\.roles: goes with `source`"):
        simcore.load_scenario(write(tmp_path, "s.json", {"level": {"roles": {"a": "solid"}}}))


def test_changes_are_laid_over_an_import(tmp_path):
    objects = object_layer("Collision", rect(0, 0, 4, 4, name="a"), rect(8, 0, 4, 4, name="b"))
    file = write(tmp_path, "m.json", tiled(FLOOR, tile_layer("Coins", [[1]]), objects))
    level = sourced(file, remove=["a"], bodies=[{"id": "b", "dynamic": True}], tiles={"friction": 1})
    assert [(name, body.dynamic, body.position) for name, body in by_id(level).items()] == [
        ("b", True, (10, 62))
    ]
    assert [layer.friction for layer in level.tiles] == [1, 1]


@pytest.mark.parametrize("cell", [8, 16, 128])
def test_the_hero_jumps_as_many_tiles_at_any_size(tmp_path, cell):
    file = write(tmp_path, "m.json", tiled(FLOOR, cell=cell))
    assert simcore.load_level(file).hero is None
    level = sourced(file, hero={"position": [cell, cell * (1 + 15 / 32)]})
    heights = [frame.bodies["hero"].y for frame in play(level, [{"tick": 0, "press": "jump"}])]
    assert (max(heights) - heights[0]) / cell == pytest.approx(85 / 32)


@pytest.mark.parametrize(
    ("marker", "start"),
    [
        ({"x": 24, "y": 20, "point": True}, (24, 44)),
        ({"x": 24, "y": 48, "point": True}, (24, 23.5)),
        (rect(16, 20, 16, 31), (24, 23.5)),
        (rect(16, 0, 16, 16), (24, 55.5)),
        ({"x": 46, "y": 40, "point": True}, (40, 24)),  # Beside the wall, not on top of it.
    ],
)
def test_a_marker_is_set_clear_of_what_it_sinks_into(tmp_path, marker, start):
    wall = tile_layer("Walls", [[0, 0, 0, 1]] * 4)
    file = write(
        tmp_path, "m.json", tiled(FLOOR, wall, object_layer("Objects", marker | {"name": "Spawn Point"}))
    )
    assert simcore.load_level(file).hero.position == start


def test_the_hero_stands_on_its_marker_at_the_size_the_user_gives(tmp_path):
    file = write(tmp_path, "m.json", tiled(FLOOR, object_layer("Player", rect(16, 32, 16, 16))))
    assert sourced(file, hero={"size": [10, 40]}).hero.position == (24, 36)


def test_with_nothing_solid_every_command_lists_the_layers(tmp_path):
    write(tmp_path, "m.json", tiled(tile_layer("Слой\x1b", [[1]]), tile_layer("Two", [[1]])))
    write(tmp_path, "s.toml", 'level = "m.json"')
    for command in (["import", "m.json"], ["colliders", "m.json", "--json"], ["run", "s.toml"]):
        done = cli(*command, cwd=tmp_path)
        assert done.returncode == 0
        assert "Its layers are 'Слой\\x1b', 'Two'. Say which is solid with --role" in done.stderr
    done = cli("colliders", "m.json", "--role", "Two=solid", "--json", cwd=tmp_path)
    assert (done.stderr, len(json.loads(done.stdout)["regions"])) == ("", 1)


def test_a_converted_level_is_the_same_source_as_its_original(tmp_path):
    original = write(tmp_path, "m.tmj", tiled(FLOOR, tile_layer("Sky", [[1]]), cell=64))
    done = cli("import", original, "-o", tmp_path / "out.json", "--json")
    report = json.loads(done.stdout)
    assert report["guessed"] == ["layer 'Ground': tile ×4: solid, by layer name 'Ground'"]
    assert "'Sky'" in report["unsupported"][0]
    hero = {"position": [64, 200]}
    assert sourced(tmp_path / "out.json", hero=hero) == sourced(original, hero=hero)


def test_import_never_overwrites_what_it_reads(tmp_path):
    file = write(tmp_path, "m.json", tiled(FLOOR))
    done = cli("import", file, "-o", file)
    assert (done.returncode, json.loads(file.read_text())) == (2, tiled(FLOOR))
    assert "NAME=ROLE" in cli("import", file, "--role", "Ground").stderr


def test_the_schema_knows_the_keys_of_files():
    check = jsonschema.Draft202012Validator(scenario_schema())
    level = {"source": "a.ldtk", "name": "One", "roles": {"Water": "hazard"}, "legend": "l.json"}
    mover = {"shape": {"circle": 1}, "path": {"source": "p.svg", "speed": 1}}
    assert check.is_valid({"level": level, "script": [{"tick": 0, "drawing": "a.svg", "area": [0, 0, 1, 1]}]})
    assert check.is_valid({"level": {"bodies": [mover, {**mover, "path": "p.json"}]}})
    assert not check.is_valid({"level": {**level, "roles": {"Water": 1}}})


def test_the_hero_is_scaled_to_the_shorter_side_of_an_oblong_tile(tmp_path):
    plan = tiled(FLOOR, object_layer("Player", rect(16, 32, 16, 16)), tilewidth=64)
    assert simcore.load_level(write(tmp_path, "m.json", plan)).hero.size == (12, 15)


@pytest.mark.parametrize(("top", "y"), [(35, 23.5), (44, 27.5)])
def test_a_marker_is_lifted_onto_a_one_way_platform_at_its_feet_but_not_one_at_its_head(tmp_path, top, y):
    layers = FLOOR, object_layer("One way", rect(0, top, 64, 2)), object_layer("Player", rect(16, 32, 16, 16))
    assert simcore.load_level(write(tmp_path, "m.json", tiled(*layers))).hero.position == (24, y)


def test_a_role_names_a_layer_however_its_accents_are_stored(tmp_path):
    file = write(tmp_path, "m.json", tiled(tile_layer("Re\u0301cif", [[1, 1]]), size=(2, 1)))
    assert area_of(simcore.load_level(file, roles={"R\u00e9cif": "hazard"}), "hazard").area == 2 * 16 * 16


def test_text_in_place_of_a_number_is_refused_in_plain_words(tmp_path):
    file = write(tmp_path, "m.json", tiled(object_layer("Walls", rect("n/a", 0, 8, 8))))
    with pytest.raises(simcore.ScenarioError, match=r"objects\[0\]\.x: must be a number \(found 'n/a'\)"):
        simcore.load_level(file)


def test_a_named_shape_in_the_layer_of_bare_shapes_is_solid_too(tmp_path):
    shapes = object_layer("geom", rect(0, 48, 32, 16), rect(32, 48, 32, 16), rect(0, 0, 8, 48, name="edge"))
    assert area_of(simcore.load_level(write(tmp_path, "m.json", tiled(shapes)))).area == 64 * 16 + 8 * 48


def test_a_second_layer_with_the_name_of_an_art_layer_is_art_too(tmp_path):
    above = tile_layer("Ground", [[1] * 4] + [[0] * 4] * 3)
    file = write(tmp_path, "m.json", tiled(FLOOR, above, object_layer("Collision", rect(0, 48, 64, 16))))
    assert area_of(simcore.load_level(file)).bounds == (0, 0, 64, 16)
