"""Roles that name a prefab, so that a level's enemies become characters."""

import pytest

import simcore
from support.editor_files import by_id, object_layer, properties, rect, sourced, tile_layer, tiled, write
from support.scenarios import play

FLOOR = tile_layer("Ground", [[0] * 4] * 3 + [[1] * 4])
PREFABS = {
    "slime": {"character": {"size": [10, 8]}, "vars": {"direction": -1, "angry": False}},
    "spring": {"shape": {"box": [8, 2]}, "role": "zone"},
}


def test_objects_become_characters_that_stand_on_the_floor_with_their_own_variables(tmp_path):
    enemies = object_layer(
        "Enemies",
        rect(0, 32, 16, 16, name="boss", properties=properties(direction="1", angry=True, change_x=3)),
        {"x": 40, "y": 48, "point": True},
    )
    file = write(tmp_path, "m.json", tiled(FLOOR, enemies))
    last = play(sourced(file, prefabs=PREFABS, roles={"Enemies": "slime"}), ticks=5)[-1].bodies
    assert [(b.x, b.y, b.grounded, b.vars) for b in (last["boss"], last["Enemies-2"])] == [
        (8, 20, True, {"direction": 1, "angry": True}),
        (40, 20, True, {"direction": -1, "angry": False}),
    ]


def test_cells_and_turned_objects_become_copies(tmp_path):
    layers = (
        tile_layer("Slimes", [[0] * 4] * 2 + [[0, 0, 1, 0]]),
        object_layer("Things", rect(8, 8, 8, 4, type="Pad", rotation=90)),
        object_layer("Player", rect(0, 32, 16, 16)),
    )
    file = write(tmp_path, "m.json", tiled(FLOOR, *layers))
    level = sourced(file, prefabs=PREFABS, roles={"Slimes": "slime", "Pad": "spring"})
    assert [(b.prefab, b.position, b.angle) for b in level.bodies] == [
        ("slime", (40, 20), 0),
        ("spring", (6, 52), -90),
    ]


def test_a_character_of_a_text_grid_becomes_a_copy(tmp_path):
    level = sourced(write(tmp_path, "g.txt", "@.s\n###"), prefabs=PREFABS, roles={"s": "slime"})
    assert play(level, ticks=1)[-1].bodies["slime-1"].y == 32 + 4


def test_a_role_given_from_outside_names_a_prefab_of_the_level_file(tmp_path):
    write(tmp_path, "m.json", tiled(FLOOR, object_layer("Enemies", rect(0, 32, 16, 16))))
    file = write(tmp_path, "level.json", {"source": "m.json", "prefabs": PREFABS})
    assert by_id(simcore.load_level(file, roles={"Enemies": "slime"}))["Enemies-1"].prefab == "slime"


def test_an_unknown_prefab_is_refused(tmp_path):
    file = write(tmp_path, "m.json", tiled(FLOOR))
    with pytest.raises(simcore.ScenarioError, match="Ground: unknown value 'slim'; did you mean 'slime'"):
        sourced(file, prefabs=PREFABS, roles={"Ground": "slim"})
    with pytest.raises(simcore.ScenarioError, match="or a prefab that a scenario declares"):
        simcore.load_level(file, roles={"Ground": "bat"})
