"""Scenario files as people save them, and the files that they name."""

import json
import tomllib

import pytest

import simcore
from simcore.formats.writing import inline_toml
from support.paths import ROOT
from support.scenarios import ball, box

BRIDGE = ROOT / "replays" / "bridge.sim.toml"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["x.sim.toml", "X.SIM.JSON", "toml", "json"])
def test_an_ordinary_file_reads_like_a_clean_one(write, encoding, newline, name):
    clean = simcore.load_scenario(BRIDGE)
    text = json.dumps(clean.to_data(), indent=1) if "json" in name.lower() else BRIDGE.read_text("utf-8")
    saved = f"\n\n{text}\n\n".replace("\n", f"  {newline}").encode(encoding)
    assert simcore.load_scenario(write(name, saved)) == clean


def test_keys_and_words_may_be_in_any_letter_case(write):
    text = BRIDGE.read_text("utf-8")
    for word in ("ticks", "level", "press", "right", "won", "hero", "rows"):
        text = text.replace(word, word.upper())
    assert simcore.load_scenario(write("x.toml", text)) == simcore.load_scenario(BRIDGE)


def test_a_level_and_a_script_may_be_files_beside_the_one_that_names_them(write):
    write("levels/base.json", {"bodies": [ball("ball", 1, 2)]})
    write("levels/one.toml", 'source = "base.json"\ngravity = [0, -9]')
    write("keys.toml", 'script = [{ tick = 3, press = "left" }]')
    write("keys.json", [{"tick": 3, "press": "left"}])
    expected = simcore.Scenario(
        level={"gravity": [0, -9], "bodies": [ball("ball", 1, 2)]}, script=[simcore.Press("left", tick=3)]
    )
    for keys in ("keys.toml", "keys.json"):
        assert (
            simcore.load_scenario(write("x.json", {"level": "levels\\one.toml", "script": keys})) == expected
        )


def test_tables_merge_bodies_merge_by_id_and_the_rest_replaces(write):
    bodies = [ball("ball", 1, 2, tags=["a"], bounce=0.5), box("wall", 0, 0, 9, 9), {"shape": {"circle": 3}}]
    write(
        "base.json", {"hero": {"position": [50, 50], "gravity": 5}, "bodies": bodies, "win": {"out": "ball"}}
    )
    changes = {
        "source": "base.json",
        "remove": ["wall"],
        "hero": {"gravity": 7},
        "bodies": [{"id": "ball", "shape": {"box": [4, 4]}, "tags": ["b"]}, {"shape": {"circle": 4}}],
        "win": {"event": "jump"},
    }
    assert simcore.load_scenario(write("x.json", {"level": changes})).level == simcore.Level(
        hero={"position": [50, 50], "gravity": 7},
        bodies=[
            ball("ball", 1, 2, tags=["b"], bounce=0.5, shape={"box": [4, 4]}),
            {"id": "body-3", "shape": {"circle": 3}},
            {"id": "body-4", "shape": {"circle": 4}},
        ],
        win={"event": "jump"},
    )


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("x.toml", "ticks = 5\nlevel = {", r"x\.toml: not valid TOML: .*(line 2|end of document)"),
        ("x.json", '{"ticks": 5,\n"level": }', r"x\.json: not valid JSON: .*line 2, column 10"),
        ("x.json", '{"ticks": 5, "ticks": 6}', r"x\.json: .*'ticks' is given twice"),
        ("x.json", "[" * 100_000, r"x\.json: .*nested too deeply; the limit is 64"),
        ("x.toml", "a = " + "[" * 100_000, r"x\.toml: .*nested too deeply"),
        ("x.json", '{"level": {}, "ticks": 1' + "0" * 5000 + "}", r"x\.json: "),
        ("x.json", "[1]", r"x\.json: must hold a table"),
        ("x.toml", " \n", r"x\.toml: the file is empty"),
        ("x.toml", b"\n# caf\xe9\n", r"x\.toml: line 2 is not UTF-8"),
        ("x.toml", "[level]\ngravty = 1", r"x\.toml: level\.gravty: unknown key; did you mean 'gravity'"),
        ("x.toml", "gravity = [0, 1]", r"x\.toml: this is a level, not a scenario"),
        (
            "x.toml",
            'level = "gone.toml"',
            r"x\.toml: level\.source: .*gone\.toml: cannot be read: no such file",
        ),
        ("x.toml", 'level = "x.toml"', "name each other in a ring"),
        (
            "x.toml",
            'level = "bad.json"',
            r"x\.toml \(with .*bad\.json\): level\.substeps: must be at least 1",
        ),
        (
            "x.toml",
            'level = { source = "bad.json", remove = ["b"] }',
            r"level\.remove: the source has no body",
        ),
        ("x.toml", 'level = {}\nscript = "bad.json"', r"bad\.json: must hold a list of inputs"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else None,
)
def test_a_bad_file_is_named_with_the_place_and_cause(write, name, content, words):
    write("bad.json", {"substeps": 0})
    with pytest.raises(simcore.ScenarioError, match=words):
        simcore.load_scenario(write(name, content))


def test_a_list_of_tables_is_written_as_toml():
    value = [{"all": [{"var": "score", "at_least": 1}]}, {"var": "name", "is": "Zoë"}]
    assert tomllib.loads(f"always = {inline_toml(value)}") == {"always": value}
