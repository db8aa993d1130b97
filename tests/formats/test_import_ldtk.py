"""LDtk projects."""

import pytest

import simcore
from support.editor_files import area_of, by_id, report_of, write

VALUES = [
    {"value": 1, "identifier": "dirt", "groupUid": 1},
    {"value": 2, "identifier": "ladder"},
    {"value": 3, "identifier": "water"},
    {"value": 4, "identifier": None},
]
DEFS = {
    "layers": [
        {
            "identifier": "Collisions",
            "intGridValues": VALUES,
            "intGridValuesGroups": [{"uid": 1, "identifier": "rock"}],
        }
    ],
    "tilesets": [{"uid": 7, "enumTags": [{"enumValueId": "Spikes", "tileIds": [5]}]}],
}


def layer(name, kind, **others):
    return {"__identifier": name, "__type": kind, "__cWid": 4, "__cHei": 1, "__gridSize": 16, **others}


def entity(kind, x, y, pivot=(0, 0), size=(16, 16), **fields):
    listed = [{"__identifier": key, "__value": value} for key, value in fields.items()]
    return {
        "__identifier": kind,
        "px": [x, y],
        "__pivot": pivot,
        "width": size[0],
        "height": size[1],
        "fieldInstances": listed,
    }


def level(name, *layers, height=16):
    return {"identifier": name, "pxWid": 64, "pxHei": height, "layerInstances": list(layers)}


def project(*levels, **others):
    return {"jsonVersion": "1.5.3", "defs": DEFS, "levels": list(levels), **others}


def grid(*cells, **others):
    return layer("Collisions", "IntGrid", intGridCsv=cells, **others)


def test_an_entity_lands_by_its_pivot_and_its_layers_offset(tmp_path):
    things = layer("Things", "Entities", entityInstances=[entity("Wall", 40, 48, (0.5, 1), (32, 16))])
    file = write(tmp_path, "p.ldtk", project(level("One", things | {"__pxTotalOffsetY": 8}, height=160)))
    assert area_of(simcore.load_level(file)).bounds == (24, 104, 56, 120)


def test_a_grid_hangs_from_the_top_of_a_level_that_it_does_not_fit(tmp_path):
    file = write(tmp_path, "p.ldtk", project(level("One", grid(1, 0, 0, 0, __pxTotalOffsetX=3), height=10)))
    assert area_of(simcore.load_level(file)).bounds == (3, -6, 19, 10)


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        ({}, ["solid", "ladder", "zone", "solid"]),
        (
            {"Water": "hazard", "rock": "one_way", "Collisions=4": "goal"},
            ["one_way", "ladder", "hazard", "goal"],
        ),
    ],
)
def test_a_collision_layer_holds_ladders_and_water(tmp_path, roles, expected):
    file = write(tmp_path, "p.ldtk", project(level("One", grid(1, 2, 3, 4))))
    tiles = simcore.load_level(file, roles=roles).tiles
    assert [tiles.tiles()[character].role for character in tiles.rows[0]] == expected


def test_fields_name_an_entity_and_say_what_it_is(tmp_path):
    things = [
        entity("Thing", 0, 0, name="pit", deadly=True),
        entity("Coin", 0, 0),
        entity("Coin", 16, 0),
        entity("Door", 0, 0),
    ]
    file = write(
        tmp_path, "p.ldtk", project(level("One", layer("Things", "Entities", entityInstances=things)))
    )
    roles = {name: body.role for name, body in by_id(simcore.load_level(file)).items()}
    assert roles == {"pit": "hazard", "Things-2": "pickup", "Things-3": "pickup"}
    assert "entity 'Door'" in report_of(file).left_out[0]


def test_tile_layers_go_by_their_name_and_their_tiles_tags(tmp_path):
    tiles = [{"px": [0, 0], "t": 0}, {"px": [32, 0], "t": 5}]
    layers = (
        layer("Walls", "Tiles", gridTiles=tiles, __tilesetDefUid=7),
        layer("Ground", "AutoLayer", autoLayerTiles=tiles),
    )
    found = simcore.load_level(write(tmp_path, "p.ldtk", project(level("One", *layers))))
    assert (area_of(found).bounds, area_of(found, "hazard").bounds) == ((0, 0, 16, 16), (32, 0, 48, 16))


@pytest.mark.parametrize("stack", [(5, 0), (0, 5)])
def test_decoration_stacked_with_a_tile_does_not_hide_it(tmp_path, stack):
    tiles = layer("Decor", "Tiles", gridTiles=[{"px": [16, 0], "t": t} for t in stack], __tilesetDefUid=7)
    file = write(tmp_path, "p.ldtk", project(level("One", tiles, grid(1, 0, 0, 0))))
    assert area_of(simcore.load_level(file, roles={"Spikes": "hazard"}), "hazard").bounds == (16, 0, 32, 16)


def test_levels_are_chosen_among_worlds(tmp_path):
    worlds = [
        {"identifier": "A", "levels": [level("One", grid(1, 0, 0, 0)), level("Two", grid(1, 1, 0, 0))]},
        {"identifier": "B", "levels": [level("One", grid(1, 1, 1, 0))]},
    ]
    file = write(tmp_path, "p.json", project(worlds=worlds))
    assert [area_of(simcore.load_level(file, name=name)).area / 256 for name in (None, "two", "B/One")] == [
        1,
        2,
        3,
    ]
    for name, message in (("One", "may be A/One or B/One"), ("A/Too", "did you mean 'A/Two'")):
        with pytest.raises(simcore.ScenarioError, match=message):
            simcore.load_level(file, name=name)


def test_a_separate_level_file_opens_by_its_project_or_by_itself(tmp_path):
    stub = level("One") | {"layerInstances": None, "externalRelPath": "p/One.ldtkl"}
    file = write(tmp_path, "p.ldtk", project(stub))
    with pytest.raises(simcore.ScenarioError, match=r"One\.ldtkl: cannot be read"):
        simcore.load_level(file)
    own = write(tmp_path, "p/One.ldtkl", level("One", grid(1, 2, 0, 0)))
    assert area_of(simcore.load_level(own), "ladder").area == 256
    assert simcore.load_level(own) == simcore.load_level(file)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (project(), "has no level"),
        (project(level("One", grid(1, 1))), "layer 'Collisions': has 2 cells, not 4×1"),
        (project(level("One", grid(1, "a", 1, 1))), r"One\.layerInstances\[0\]\.intgridcsv\[1\]"),
        (project(level("One", grid(1, __cWid=9999, __cHei=9999))), "limit of 16,000,000 cells"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(simcore.ScenarioError, match=message):
        simcore.load_level(write(tmp_path, "p.ldtk", content))


def test_a_role_names_one_tile_of_a_tile_layer_by_its_id(tmp_path):
    tiles = layer("Ground", "Tiles", gridTiles=[{"px": [0, 0], "t": 0}, {"px": [16, 0], "t": 9}])
    file = write(tmp_path, "p.ldtk", project(level("One", tiles)))
    assert area_of(simcore.load_level(file, roles={"Ground=0": "empty"})).bounds == (16, 0, 32, 16)
