"""Solving, repairing and auditing levels that have game code."""

import json

import pytest

import simcore
from support.commands import cli
from support.paths import ROOT
from support.planted_bugs import BUGS, meadow_with

HEAD = "import random\nimport simcore\ngame = simcore.Game()\n"
CORRIDOR = ["#........#", "#@......G#", "##########"]


def written(folder, rules, rows, script=(), expect=None, ticks=600, **level):
    (folder / "rules.py").write_text(HEAD + rules)
    data = {"game": "rules.py", "ticks": ticks, "level": {"tiles": {"rows": rows}, **level}, "script": script}
    (folder / "x.sim.json").write_text(json.dumps(data | {"expect": expect or {}}))
    return folder / "x.sim.json"


def solved(file, budget=60_000):
    return simcore.solve(simcore.load_scenario(file), budget=budget, workers=1)


def zone(name, x, y=47, **others):
    return {"id": name, "role": "zone", "shape": {"box": [8, 30]}, "position": [x, y], **others}


DASH = """
@game.on_press("dash")
def dash(world, hero):
    if hero.grounded or hero.vars["dashes"]:
        hero.vars["dashes"] = 0
        hero.vx, hero.vy = 1200 * hero.facing, 500
"""
WIDE_PIT = ["@..............G", "###..........###"]  # A jump crosses at most 264 of these 320 px.


def test_an_action_that_only_the_code_knows_is_used_and_the_answer_can_be_saved_elsewhere(tmp_path):
    file = written(tmp_path, DASH, WIDE_PIT, actions=["dash"], hero={"vars": {"dashes": 1}})
    (tmp_path / "out").mkdir()
    assert cli("solve", file, "-o", tmp_path / "out" / "y.sim.json", "--workers", 1).returncode == 0
    saved = simcore.load_scenario(tmp_path / "out" / "y.sim.json")
    assert simcore.run(saved).outcome == "won" and "dash" in {item.hold for item in saved.script}
    assert not solved(written(tmp_path, "", WIDE_PIT, actions=["dash"]), 3_000).found


def test_code_may_give_a_built_in_key_a_use_that_the_controller_does_not_know(tmp_path):
    rules = '@game.on_press("jump")\ndef flap(world, hero):\n    hero.vy = 400\n'
    assert solved(written(tmp_path, rules, ["#..G", *["#..#"] * 6, "#@.#", "####"])).found


def test_a_game_made_in_python_is_solved_whatever_the_count_of_workers():
    game = simcore.Game()
    game.on_touch("ball", "stroke")(lambda world, *_: world.win())
    level = {"bodies": [{"id": "ball", "shape": {"circle": 10}, "dynamic": True}], "win": {"any": []}}
    level["pen"] = {"area": [-50, -200, 50, -50], "dynamic": False}
    assert simcore.solve(simcore.Scenario(level=level, game=game, ticks=90), budget=3_000, workers=2).found


def test_states_that_differ_only_in_a_variable_are_told_apart(tmp_path):
    rules = """
@game.on_touch("hero", "lever")
def pull(world, hero, lever, contact):
    world.vars["open"] = True
@game.on_touch("hero", "exit")
def leave(world, hero, door, contact):
    if world.vars["open"]:
        world.win()
"""
    rows, bodies = ["#" + "." * 14 + "@..#", "#" * 19], [zone("lever", 48), zone("exit", 560)]
    assert solved(written(tmp_path, rules, rows, vars={"open": False}, bodies=bodies)).found


def test_a_condition_on_a_variable_leads_to_what_changes_it(tmp_path):
    rules = """
@game.on_touch("hero", "gem")
def take(world, hero, gem, contact):
    world.remove(gem)
    world.vars["gems"] += 1
"""
    gems = [zone(f"gem-{n}", x, tags=["gem"]) for n, x in enumerate((60, 1800, 1200))]
    rows, win = ["#" + "." * 20 + "@" + "." * 40 + "#", "#" * 63], {"var": "gems", "at_least": 3}
    result = solved(written(tmp_path, rules, rows, ticks=900, vars={"gems": 0}, bodies=gems, win=win))
    assert result.found and result.searched < 6_000


def test_a_second_player_is_moved_and_an_enemy_is_not(tmp_path):
    rules = '@game.each_tick("guard")\ndef walk(world, guard):\n    guard.steer(1)\n'
    characters = [
        {"id": name, "character": {}, "position": [x, 47]} for name, x in (("p2", 200), ("guard", 100))
    ]
    places = [["hero", "goal"], ["p2", "pad"], ["guard", "goal"]]
    win = {"all": [{"touch": pair} for pair in places]}
    result = solved(written(tmp_path, rules, CORRIDOR, bodies=[*characters, zone("pad", 40)], win=win))
    assert result.found and {item.who for item in result.scenario.script} == {None, "p2"}


def test_repair_adds_the_press_of_an_action(tmp_path):
    rules = '@game.on_press("open")\ndef open_door(world, hero):\n    world.remove(world.body("door"))\n'
    door = {"id": "door", "shape": {"box": [16, 400]}, "position": [150, 200]}
    script, expect = [{"tick": 0, "press": "right"}], {"outcome": "won"}
    file = written(tmp_path, rules, CORRIDOR, script, expect, 90, actions=["open"], bodies=[door])
    result = simcore.repair(simcore.load_scenario(file), budget=40_000, workers=1)
    assert result.found and len(result.edits) == 1 and 'hold = "open"' in result.edits[0]


def test_repair_meets_an_expected_variable(tmp_path):
    rules = '@game.each_tick("hero")\ndef count(world, hero):\n    world.vars["ran"] += hero.holds("right")\n'
    script, expect = [{"tick": 0, "hold": "right", "ticks": 10}], {"vars": {"ran": 17}}
    result = simcore.repair(
        simcore.load_scenario(written(tmp_path, rules, CORRIDOR, script, expect, 30, vars={"ran": 0}))
    )
    assert result.found and result.scenario.script[0].ticks == 17


def findings(file, budget=60_000):
    """Audits by the command, and returns each finding with the file that it was saved as."""
    done = cli("audit", file, "-o", file.parent / "shown", "--budget", budget, "--workers", 1, "--json")
    found = [one for one in json.loads(done.stdout)["results"][0]["findings"] if one["scenario"]]
    return list(zip(found, sorted((file.parent / "shown").iterdir()), strict=True))


def press_handler(body):
    return f'uses = [0]\n@game.on_press("use")\ndef use(world, hero):\n    {body}\n'


@pytest.mark.parametrize(
    ("kind", "body", "words"),
    [
        ("crash", "world.vars['n'] = 1 // hero.grounded", "ZeroDivisionError"),
        ("broken_always", "world.vars['n'] += hero.x > 60", "n is 2"),
        ("unrepeatable", "uses[0] += 1; world.vars['n'] = -uses[0]", "a rewound run differs"),
        ("unrepeatable", "world.vars['n'] = -random.random()", "`n`, which is set in `use` (rules.py:7)"),
    ],
)
def test_a_bug_is_shrunk_to_a_scenario_that_fails_until_the_code_is_mended(kind, body, words, tmp_path):
    expect = {"always": [{"var": "n", "at_most": 1}]}
    file = written(tmp_path, press_handler(body), CORRIDOR, (), expect, 200, actions=["use"], vars={"n": 0})
    ((finding, saved),) = findings(file, 20_000)
    assert finding["kind"] == kind and words in finding["text"] and len(finding["scenario"]["script"]) <= 4
    assert cli("run", saved).returncode != 0
    (tmp_path / "rules.py").write_text(HEAD + press_handler("world.vars['n'] = -world.random.random()"))
    assert cli("run", saved).returncode == 0


def test_a_stored_replay_is_not_rerun_to_check_that_it_repeats(tmp_path):
    rules = "@game.each_tick()\ndef roll(world):\n    world.vars['n'] = random.random()\n"
    replay = simcore.run(
        simcore.load_scenario(written(tmp_path, rules, CORRIDOR, (), {"repeatable": True}, 5, vars={"n": 0}))
    )
    replay.save(tmp_path / "x.replay")
    assert "a second run differs at tick 1" in simcore.check(replay)[0]
    assert not simcore.check(simcore.load_replay(tmp_path / "x.replay"))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "needed"), [("meadow/quick", {"dash", "fire"}), ("relay/relay", {"right"})])
def test_an_example_game_is_solved_without_its_script(name, needed):
    example = simcore.load_scenario(ROOT / "replays" / f"{name}.sim.toml").model_copy(update={"script": []})
    result = simcore.solve(example, budget=20_000, workers=1)
    assert result.found and needed <= {item.hold for item in result.scenario.script}


@pytest.mark.release
def test_bugs_planted_in_the_example_are_found_and_shrunk(tmp_path):
    found = {one["kind"]: (one, file) for one, file in findings(meadow_with(BUGS, tmp_path), 90_000)}
    assert found.keys() == BUGS.keys()
    for finding, file in found.values():
        assert len(finding["scenario"]["script"]) < 10 and cli("run", file).returncode != 0


def test_explore_writes_a_passing_test_of_a_handler(tmp_path):
    file = written(tmp_path, press_handler("world.vars['n'] += 1"), CORRIDOR, actions=["use"], vars={"n": 0})
    result = simcore.explore(simcore.load_scenario(file), tmp_path / "tests", budget=2_000, workers=1)
    assert [test.name for test in result.tests] == ["use.sim.toml"] and result.coverage == 1
    assert simcore.run(simcore.load_scenario(result.tests[0])).final_vars()["n"] > 0
    assert not simcore.explore(simcore.load_scenario(file), tmp_path / "tests", budget=500, workers=1).tests
