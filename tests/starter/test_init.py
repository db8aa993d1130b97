"""`simcore init` gives a test that passes, and that watches the user's own level."""

import json

import pytest

import simcore
from support.commands import cli
from support.editor_files import tile_layer, tiled, write


@pytest.mark.parametrize("template", ["platformer", "puzzle"])
def test_a_template_is_won_by_its_script_and_not_without(tmp_path, template):
    made = json.loads(cli("init", "new/tests", "--template", template, "--json", cwd=tmp_path).stdout)
    loaded = simcore.load_scenario(tmp_path / made["scenario"])
    assert simcore.diff(tmp_path / made["golden"], simcore.run(loaded)).verdict == "identical"
    assert made["outcome"] == "won" != simcore.run(loaded.model_copy(update={"script": []})).outcome


def test_a_level_with_a_goal_is_solved_and_an_edit_to_its_file_fails_the_test(tmp_path):
    write(tmp_path, "my maps/pit.txt", "@.......G\n###^^####")
    assert "won" in cli("init", "tests", "--level", "my maps/pit.txt", cwd=tmp_path).stdout
    assert cli("test", cwd=tmp_path / "tests").returncode == 0
    write(tmp_path, "my maps/pit.txt", "@.......G\n#^^^^^^^#")
    done = cli("test", cwd=tmp_path / "tests")
    assert done.returncode == 1 and "won into lost" in done.stdout


def test_with_no_start_marked_the_hero_stands_on_the_first_wide_floor(tmp_path):
    rows = [[0] * 6] * 3 + [[1, 0, 1, 1, 1, 1]]
    write(tmp_path, "map.tmj", tiled(tile_layer("Rock", rows), size=(6, 4)))
    made = json.loads(
        cli("init", ".", "--level", "map.tmj", "--role", "Rock=solid", "--json", cwd=tmp_path).stdout
    )
    hero = simcore.load_replay(tmp_path / made["golden"]).frame(1).bodies["hero"]
    assert (hero.grounded, hero.y) == (True, 16 + 15 / 2) and 32 < hero.x < 96
    assert "marks no start" in made["guessed"][0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["."], "platformer.replay: this exists already"),
        (["platformer.replay"], "cannot be used as a folder"),
        (["new", "--level", "gone.tmx"], "gone.tmx: cannot be read"),
        (["new", "--level", "air.txt"], "no floor for a hero"),
        (["new", "--level", "air.txt", "--template", "puzzle"], "not both"),
        (["new", "--role", "a=solid"], "give one with --level"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, arguments, words):
    write(tmp_path, "platformer.replay", "mine"), write(tmp_path, "air.txt", "..o.\n....")
    done = cli("init", *arguments, cwd=tmp_path)
    assert done.returncode == 2 and words in done.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "platformer.replay": "mine",
        "air.txt": "..o.\n....",
    }


def test_a_game_template_passes_until_its_rules_are_edited(tmp_path):
    assert cli("init", tmp_path, "--game").returncode == cli("test", tmp_path).returncode == 0
    rules = tmp_path / "rules.py"
    rules.write_text(rules.read_text().replace("+= 50", "+= 60"))
    failed = cli("test", tmp_path)
    assert failed.returncode == 1 and "rules.py:hit" in failed.stdout
    (tmp_path / "game.sim.toml").unlink()
    (tmp_path / "game.replay").unlink()
    assert "rules.py: this exists already" in cli("init", tmp_path, "--game").stderr
    assert "+= 60" in rules.read_text()
