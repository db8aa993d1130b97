"""A doubtful import says so first, and the flag that it names mends it."""

import json
import re
import shlex

import pytest

from simcore.formats.scenarios import import_options, load_scenario, open_level
from simcore.starter.doubts import find_doubts
from simcore.starter.hero_start import place_hero
from support.commands import cli
from support.editor_files import object_layer, properties, rect, tile_layer, tiled, write


def layer(name, *rows):
    return tile_layer(
        name, [[int(cell == "#") for cell in row.ljust(12)] for row in ("",) * (6 - len(rows)) + rows]
    )


def thing(name, column, row, columns=1, rows=1, **others):
    """Rows count from the bottom."""
    return rect(16 * column, 16 * (6 - row - rows), 16 * columns, 16 * rows, name=name, **others)


def things(*objects):
    return object_layer("Things", *objects)


GROUND, PLAYER, EXIT = layer("Ground", "#" * 12), thing("Player", 1, 1), thing("Exit", 10, 1)
ROOM = layer("Walls", "#" * 12, *["#          #"] * 4, "#" * 12)
PALM = thing("Palm", 4, 3, properties=properties(loader="platform"))
TRIGGER = thing("Trigger", 9, 1, properties=properties(action="next_level"))
BLOCKS = thing("Brick", 3, 4), thing("Coin", 4, 4), thing("Brick", 5, 4)
POSTS = [thing("Obstacle", column, 1) for column in (3, 5, 7)]
MEADOW = tile_layer("A", [[0] * 12] * 4 + [[0] * 3 + [2] + [0] * 8, [1] * 12])
TRACK = thing("Platform", 4, 3, 5, 0.1, properties=properties(speed=60))
IDLE = thing("Idle", 2, 1, properties=properties(loader="player"))
CASES = {
    "nothing solid was found": [layer("A b", "#"), layer("It's", "#" * 12), things(PLAYER, EXIT)],
    "the hero falls": [layer("Walls", "      ######"), things(PLAYER, EXIT, thing("Raft", 1, 0))],
    "the hero starts in": [GROUND, things(PLAYER, EXIT, thing("Danger music", 0, 1, 4, 4))],
    "the hero wins without moving": [GROUND, things(PLAYER, EXIT, thing("Start flag", 1, 1))],
    "the start lies deep in": [GROUND, things(PLAYER, EXIT, thing("Camera bounds", -9, -4, 30, 10))],
    "the hero is walled in": [GROUND, layer("Barrier", "###", "# #", ""), things(PLAYER, EXIT)],
    "walled off from the goal": [ROOM, layer("Gates", *["      #"] * 4, ""), things(PLAYER, EXIT)],
    "nothing marks the start": [GROUND, things(thing("Mario", 1, 1), EXIT)],
    "may spawn something else": [GROUND, things(thing("Bat spawn", 5, 1), thing("Mario", 1, 1), EXIT)],
    "nothing is a goal": [GROUND, things(PLAYER, thing("Sign", 11, 1), thing("Door", 10, 1))],
    "nothing says what layer 'Rock' is": [GROUND, layer("Rock", "  #########", "", ""), things(PLAYER, EXIT)],
    "If it blocks the way": [GROUND, things(PLAYER, EXIT, thing("Door", 5, 1), thing("Wall", 5, 2))],
    "can jump up through it": [GROUND, things(PLAYER, EXIT, thing("Platform", 4, 3, 3))],
    "--role Things=3=solid": [GROUND, things(PLAYER, EXIT, thing("", 3, 3, 2))],
    "what object 'Slab' is": [layer("Ground", "####  ######"), things(PLAYER, EXIT, thing("Slab", 4, 0, 2))],
    "if it is layer 'Portal'": [GROUND, layer("Portal", "          #", ""), things(PLAYER)],
    "if it is object 'Castle'": [GROUND, things(PLAYER, thing("Coin", 11, 1), thing("Castle", 9, 1))],
    "if it is layer 'Door'": [GROUND, layer("Door", "          #", ""), things(PLAYER)],
    "'loader=platform' suggests": [GROUND, things(PLAYER, EXIT, PALM)],
    "'action=next_level' suggests": [GROUND, things(PLAYER, TRIGGER)],
    "fills a gap between solids": [GROUND, things(PLAYER, EXIT, *BLOCKS)],
    "nothing is drawn there": [layer("A", "#" * 12), things(PLAYER, EXIT, thing("Floor", 0, 0, 12), *POSTS)],
    "the game may move it": [GROUND, things(PLAYER, EXIT, thing("Lift", 4, 1, 1, 4))],
    "marks a mover's route": [GROUND, things(PLAYER, EXIT, TRACK)],
    "only ever stand on others": [MEADOW, things(PLAYER, EXIT)],
    "if it is object 'Idle'": [GROUND, things(thing("Barrel", 0, 1), IDLE, EXIT)],
    "lies apart from": [layer("Solid", "#" * 12), layer("Bricks", "###", "", ""), things(PLAYER, EXIT)],
}  # fmt: skip


def doubts_of(tmp_path, layers, roles=None):
    return find_doubts(
        open_level(write(tmp_path, "m.json", tiled(*layers, size=(12, 6))), import_options(None, roles, None))
    )


@pytest.mark.parametrize("words", CASES)
def test_the_flag_in_the_first_warning_clears_every_warning(tmp_path, words):
    first = doubts_of(tmp_path, CASES[words])[0]
    assert words in first
    flag = re.search(r"--role ((?:'[^']*'|\"'\")+|[^\s,]+)", first)[1]
    name, _, role = shlex.split(flag)[0].rpartition("=")
    assert doubts_of(tmp_path, CASES[words], {name: role}) == []


TURTLES = object_layer("Turtles", *(thing("", column, 1) for column in (4, 6, 8)))
TREE = layer("Arbre", "   ###", "   ###", "    #", "")
PIT = layer("Walls", "      ######")
NO_FLAG = {
    "enemies are no goal": ("nothing is a goal", [GROUND, things(PLAYER), TURTLES]),
    "a sign is no goal": ("nothing is a goal", [GROUND, things(PLAYER, thing("Sign", 11, 1))]),
    "the far end is no start": ("nothing marks the start", [GROUND, things(thing("Tent", 10, 1), EXIT)]),
    "a tree is no wall": ("as scenery, by a guess: layer 'Arbre'", [GROUND, TREE, things(PLAYER, EXIT)]),
    "a lever is no wall": ("object 'Lever'", [GROUND, things(PLAYER, EXIT, thing("Lever", 4, 1, 2))]),
    "spikes are no floor": ("the hero falls", [PIT, things(PLAYER, EXIT, thing("Spikes", 1, 0))]),
    "the player's layer is no ledge": ("as scenery", [GROUND, things(
        PLAYER, EXIT, thing("", 3, 3, 2), thing("", 7, 3, 2))]),
    "a lift is no route": ("stands still", [GROUND, things(PLAYER, EXIT, thing("Lift", 4, 1, 3, 3))]),
    "the only ground stays": ("only by its shapes", [things(PLAYER, EXIT), object_layer(
        "A", thing("", 0, 0, 6), thing("", 6, 0, 6))]),
    "the ground is named as art": ("little or no ground", [layer("Background", "#" * 12), things(
        thing("Player", 1, 2), thing("Block", 1, 1), EXIT)]),
}  # fmt: skip


@pytest.mark.parametrize("case", NO_FLAG)
def test_a_warning_names_no_flag_that_nothing_speaks_for(tmp_path, case):
    words, layers = NO_FLAG[case]
    doubts = doubts_of(tmp_path, layers)
    assert any(words in doubt for doubt in doubts)
    assert not any("--role" in doubt for doubt in doubts)


def test_a_door_is_offered_as_the_goal_or_as_a_wall_and_not_as_both(tmp_path):
    (doubt,) = doubts_of(tmp_path, [GROUND, things(PLAYER, thing("Door", 5, 1), thing("Wall", 5, 2))])
    assert doubt.endswith("--role Door=goal")


def test_with_no_ground_and_no_start_both_are_warned_of_and_no_layer_is_picked_by_a_whisker(tmp_path):
    ground, start = doubts_of(tmp_path, [layer("A", "#" * 12), layer("B", "#" * 9, "", "")])
    assert ("--role NAME=solid" in ground, "nothing marks the start" in start) == (True, True)


def test_a_flag_for_one_kind_of_tile_leaves_the_rest_of_its_layer_alone(tmp_path):
    terrain = tile_layer("Terrain", [[0] * 12] * 4 + [[0, 2] + [0] * 10, [1] * 12])
    content = tiled(terrain, things(PLAYER), size=(12, 6), tiles=[{"id": 1, "type": "flag"}])
    assert find_doubts(open_level(write(tmp_path, "m.json", content)))[0].endswith("--role flag=empty")


def test_a_birth_point_is_the_start_and_land_is_solid(tmp_path):
    marks = things(thing("others", 1, 1, type="BirthPoint"), thing("finalpoint", 10, 1))
    file = write(
        tmp_path, "m.json", tiled(layer("land", "#" * 12), layer("block", "  #", "", ""), marks, size=(12, 6))
    )
    loaded = open_level(file)
    assert (loaded.level.hero.position, find_doubts(loaded)) == ((24, 16 + 15 / 2), [])
    assert (len(loaded.level.tiles), [body.role for body in loaded.level.bodies]) == (2, ["goal"])


def test_a_sound_level_gets_no_warning(tmp_path):
    art = layer("Tile Layer 1", "#" * 12)
    assert doubts_of(tmp_path, [art, ROOM, layer("Clouds", "###", ""), things(PLAYER, EXIT)]) == []
    sign = thing("Sign", 3, 1, properties=properties(says="Mind the spikes", image="wall.png"))
    assert (
        doubts_of(tmp_path, [ROOM, things(PLAYER, EXIT, sign, thing("Pipe", 4, 1, 2), thing("Coin", 6, 1))])
        == []
    )


def test_the_top_of_a_lone_layer_is_doubted_only_if_the_hero_starts_in_it(tmp_path):
    turf = tile_layer("A", [[0] * 12] * 4 + [[2] * 12, [1] * 12])
    assert doubts_of(tmp_path, [turf, things(thing("Player", 1, 2), thing("Exit", 10, 2))]) == []
    assert "--role A=2=empty" in doubts_of(tmp_path, [turf, things(PLAYER, EXIT)])[0]


def test_a_tile_whose_property_names_the_start_is_not_doubted(tmp_path):
    marks = tile_layer("Collision", [[0] * 12] * 4 + [[0, 2] + [0] * 10, [1] * 12])
    tiles = [{"id": 1, "properties": properties(type="level_begin")}]
    loaded = open_level(write(tmp_path, "m.json", tiled(marks, things(EXIT), size=(12, 6), tiles=tiles)))
    assert (loaded.level.hero.position[0], find_doubts(loaded)) == (24, [])


def test_what_a_scenario_supplies_is_not_missed(tmp_path):
    write(tmp_path, "m.json", tiled(GROUND, size=(12, 6)))
    level = {"source": "m.json", "hero": {"position": [24, 40]}, "win": {"event": "won"}}
    assert find_doubts(open_level(write(tmp_path, "s.json", {"level": level}))) == []


@pytest.mark.parametrize(("marks", "warned"), [((EXIT,), True), ((PLAYER, EXIT), False)])
def test_a_script_whose_keys_reach_no_hero_is_warned_of(tmp_path, caplog, marks, warned):
    write(tmp_path, "m.json", tiled(GROUND, things(*marks), size=(12, 6)))
    load_scenario(write(tmp_path, "s.json", {"level": "m.json", "script": [{"tick": 0, "press": "right"}]}))
    assert ("the level has no hero" in caplog.text) == warned


def test_import_warns_and_lists_its_warnings_as_json(tmp_path):
    write(tmp_path, "m.json", tiled(*CASES["the hero falls"], size=(12, 6)))
    done = cli("import", "m.json", "--json", cwd=tmp_path)
    assert done.stderr == "".join(f"warning: {text}\n" for text in json.loads(done.stdout)["warnings"])
    assert (done.returncode, "--role Raft=solid" in done.stderr) == (0, True)


def test_init_saves_no_golden_of_a_doubtful_level_without_the_warning(tmp_path):
    write(tmp_path, "m.json", tiled(*CASES["nothing is a goal"], size=(12, 6)))
    done = cli("init", "tests", "--level", "m.json", cwd=tmp_path)
    assert "--role Door=goal" in done.stderr
    assert "--role Door=goal" in (tmp_path / "tests/m.sim.toml").read_text().partition("\n")[0]


def test_with_no_start_marked_the_hero_is_put_under_a_checkpoint(tmp_path):
    file = write(tmp_path, "m.json", tiled(GROUND, things(thing("Checkpoint", 7, 2)), size=(12, 6)))
    assert place_hero(open_level(file)).position == (7.5 * 16, 16 + 15 / 2)


def test_what_blocks_nothing_is_no_ground(tmp_path, caplog):
    layers = [layer("Spikes", "#" * 12), things(PLAYER, EXIT)]
    doubts = doubts_of(tmp_path, [*layers, layer("Ground", "#", "")])
    assert any("little or no ground" in doubt for doubt in doubts)
    doubts_of(tmp_path, layers)
    caplog.clear()
    load_scenario(write(tmp_path, "t.sim.toml", 'level = { source = "m.json" }'))
    assert "solid" in caplog.text
