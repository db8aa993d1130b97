"""Text grids and their legends; and grids, scenarios and scripts as people save them."""

import os

import pytest

import simcore
from support.editor_files import area_of, report_of, sourced, write

GRID = "@..o..G\n##=/#^#\n"
SCENARIO = 'ticks = 90\nlevel = "уровень.txt"\nscript = "keys.json"\n'
SCRIPT = '[\n{"tick": 0, "press": "right"},\n{"tick": 5, "press": "jump"}\n]\n'
SAVINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "trailing spaces": lambda text: text.replace("\n", "  \t\n").encode(),
    "blank lines": lambda text: f"\n \n{text}\n\n".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "capital keys": lambda text: (
        text.replace("tick", "Tick").replace("level", "LEVEL").replace("right", "Right").encode()
    ),
}


def test_a_grid_is_the_level_that_its_rows_would_be(tmp_path):
    written = simcore.Level.model_validate({"tiles": {"rows": GRID.split()}, "hero": {}})
    assert simcore.load_level(write(tmp_path, "a.txt", GRID)) == written


@pytest.mark.parametrize("saving", SAVINGS)
def test_files_as_people_save_them_give_the_clean_run(tmp_path, saving):
    files = {"s.toml": SCENARIO, "уровень.txt": GRID, "keys.json": SCRIPT}
    for name, text in files.items():
        write(tmp_path, name, text)
    clean = simcore.load_scenario(tmp_path / "s.toml")
    for name, text in files.items():
        (tmp_path / name).write_bytes(SAVINGS[saving](text))
    assert simcore.load_scenario(tmp_path / "s.toml") == clean


@pytest.mark.parametrize("name", ["a.txt", "A.TXT", "level", "a.map"])
@pytest.mark.parametrize("text", ["#\n###\n", "#  \n###", "#..\n###\n"])
def test_ragged_rows_and_any_suffix(tmp_path, name, text):
    area = area_of(simcore.load_level(write(tmp_path, name, text)))
    assert (area.bounds, area.area) == ((0, 0, 96, 64), 4 * 1024)


def test_our_own_level_is_known_under_any_suffix(tmp_path):
    for text in ("# A level\ngravity = [0, -5]", '{"gravity": [0, -5]}', "[Level]\ngravity = [0, -5]"):
        assert simcore.load_level(write(tmp_path, "a.txt", text)).gravity == (0, -5)


def test_an_unknown_character_is_placed_and_has_a_cure(tmp_path):
    file = write(tmp_path, "a.txt", "\n..g\n###\n")
    with pytest.raises(
        simcore.ScenarioError, match=r"a\.txt: line 2, column 3: 'g' is not in the legend; .*--legend"
    ):
        simcore.load_level(file)
    for level in (sourced(file, roles={"g": "goal"}), sourced(file, tiles={"legend": {"g": "goal"}})):
        assert area_of(level, "goal").bounds == (64, 32, 96, 64)


@pytest.mark.parametrize("head", ["", "[legend]\n"])
def test_our_legend_file(tmp_path, head):
    write(tmp_path, "l.toml", f'{head}"█" = "solid"\nb = {{ role = "hazard", shape = {{ box = [8, 8] }} }}')
    level = sourced(write(tmp_path, "a.txt", "b█#"), legend="l.toml")
    assert (area_of(level).bounds, area_of(level, "hazard").bounds) == ((32, 0, 96, 32), (12, 12, 20, 20))


def test_a_legend_of_features(tmp_path):
    features = {
        "#": ["passable", "climbable", "ladder"], "-": ["passable", "empty"],
        "B": ["cannon", "solid", "hazard"], "b": ["solid", "damaging"], "T": ["solidtop", "moving"],
        "M": ["passable", "spawn"], "o": ["Coin"],
    }  # fmt: skip
    legend, file = write(tmp_path, "l.json", {"tiles": features}), write(tmp_path, "a.txt", "#-BbTMo")
    tiles = simcore.load_level(file, legend=legend, roles={"coin": "goal"}).tiles.tiles()
    assert [tiles[c].role for c in "#-BbTMo"] == [
        "ladder",
        "empty",
        "solid",
        "hazard",
        "one_way",
        "spawn",
        "goal",
    ]
    assert report_of(file, legend=legend).left_out == ["cell 'T': its 'moving' behaviour"]


def test_a_fault_in_a_legend_names_that_file(tmp_path):
    with pytest.raises(simcore.ScenarioError, match=r"l\.json: legend\.X: unknown value 'soild'"):
        simcore.load_level(write(tmp_path, "a.txt", "X"), legend=write(tmp_path, "l.json", {"X": "soild"}))


def test_the_hero_follows_the_size_given_to_a_grid(tmp_path):
    level = sourced(write(tmp_path, "a.txt", GRID), tiles={"size": 16})
    assert (level.hero.size, level.hero.jump_speed, level.hero_start()) == ((12, 15), 300, (8, 23.5))


@pytest.mark.parametrize(("depth", "message"), [(63, "unknown key"), (64, "nested too deeply")])
def test_brackets_in_json_text_are_not_nesting(tmp_path, depth, message):
    text = '{"a": "\\\\", "b": "\\"' + "[" * 99 + '", "c": ' + "[" * depth + "]" * depth + "}"
    with pytest.raises(simcore.ScenarioError, match=message):
        simcore.load_level(write(tmp_path, "a.json", text))


@pytest.mark.skipif(os.name == "nt", reason="any text is a file name there")
def test_a_name_that_the_system_cannot_spell_is_refused(tmp_path):
    with pytest.raises(simcore.ScenarioError, match=r"s\.json: level\.source: .* cannot be a file name"):
        simcore.load_scenario(write(tmp_path, "s.json", {"level": "\ud800.txt"}))


def test_a_level_is_not_taken_for_a_scenario(tmp_path):
    with pytest.raises(simcore.ScenarioError, match=r'not a scenario; name it in one: level = "a\.txt"'):
        simcore.load_scenario(write(tmp_path, "a.txt", GRID))
