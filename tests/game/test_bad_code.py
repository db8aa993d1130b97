"""Faults in game code, and in the scenario keys that serve it."""

import re
import sys

import pytest

import simcore
from simcore import limits
from support.commands import cli
from support.games import once_at, play_game, reopened
from support.scenarios import box, mover

LEVEL = {
    "actions": ["fire"],
    "vars": {"score": 0, "name": "", "alive": True, "home": [0, 0]},
    "tuning": {"bonus": 5},
    "prefabs": {"shot": {"shape": {"circle": 4}, "role": "zone", "vars": {"power": 1}}},
    "bodies": [box("door", 100, 0, 110, 50), mover("lift", 200, 0, 220, 9, by=(0, 50), speed=9)],
}
SCENARIO = 'game = "{}"\nticks = 9\n[level]\nvars = {{ score = 0 }}\ntiles.rows = ["@", "#"]\n'
RULES = "import simcore\n{}\ngame = simcore.Game()\n@game.each_tick()\ndef count(world):\n    {}\n"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("world.vars['scor'] += 1", "no variable is named 'scor'; did you mean 'score'?"),
        ("world.vars['scor'] = 1", "no variable is named 'scor'; did you mean 'score'?"),
        ("world.tuning['bonnus']", "no tuning value is named 'bonnus'; did you mean 'bonus'?"),
        ("world.spawn('shoot', (0, 0))", "no prefab is named 'shoot'; did you mean 'shot'?"),
        ("world.spawn('shot', (0, 0), vars={'pwer': 2})", "did you mean 'power'?"),
        ("world.hero.press('fir')", "no action is named 'fir'; did you mean 'fire'?"),
        ("world.body('dor')", "no body is named 'dor'; did you mean 'door'?"),
        ("world.remove('dor')", "did you mean 'door'?"),
        ("world.hero.settings.max_sped = 1", "did you mean 'max_speed'?"),
        ("world.hero.settings.max_speed = -1", "settings.max_speed: must be at least 0"),
        ("world.vars['score'] = float('nan')", "the variable 'score' must be a finite number"),
        ("world.vars['score'] = 10**30", "is over the limit on whole numbers"),
        ("world.vars['score'] = 'ten'", "the variable 'score' is a number, and cannot be set to 'ten'"),
        ("world.vars['alive'] = 0", "is true or false, and cannot be set to 0"),
        ("world.vars['home'] = (1, float('inf'))", "must be a finite number"),
        ("world.vars['score'] = [1, 2, 3]", "must be a number, true or false, text or a point, not a list"),
        ("world.vars['name'] = 'x' * 1001", "has 1,001 characters; the limit is 1,000"),
        ("world.hero.vx = float('inf')", "vx must be finite and within ±10,000,000"),
        ("world.hero.position = 3", "position must be a pair of numbers, not 3"),
        ("world.hero.position = 1, 2, 3", "position must be a pair of numbers, not (1, 2, 3)"),
        ("world.hero.angle = 3", "stays upright"),
        ("world.hero.steer(2)", "steer takes -1, 0 or 1, not 2"),
        ("world.body('door').x = 3", "'door' is static; a body that code moves needs `kinematic = true`"),
        ("world.body('lift').x = 3", "'lift' follows its path"),
        ("world.set_tile((40, 0), '#')", "the cell (40, 0) is outside the layer, which is 40 by 1"),
        ("world.set_tile((0, 0), 'Z')", "'Z' is not in the layer's legend"),
        ("world.emit('won')", "one of simcore's own events"),
        ("world.emit('boom', what=object())", "the event's 'what' must be a number"),
        ("raise SystemExit(3)", "SystemExit: 3"),
    ],
)
def test_a_bad_change_is_refused_where_it_is_made(code, message):
    with pytest.raises(simcore.SimulationError) as caught:
        play_game(once_at(3, lambda world: exec(code, {"world": world})), LEVEL)
    summary, *traceback = str(caught.value).splitlines()
    assert summary.startswith("at tick 3, in the handler `<lambda>`: ") and message in summary
    assert all(
        "test" in line or "games.py" in line or "<string>" in line for line in traceback if "File" in line
    )
    so_far = reopened(caught.value.replay)
    assert so_far.ticks == 2 and simcore.verify(so_far).ok


@pytest.mark.parametrize("limit", ["SPAWNS", "BODIES", "COMMANDS"])
def test_a_game_that_runs_away_meets_a_limit(limit, monkeypatch):
    game = simcore.Game()
    game.each_tick()(lambda world: world.emit("more"))
    game.on_event("more")(lambda world, _: (world.spawn("shot", (0, 99)), world.emit("more")))
    level = simcore.Level(**LEVEL)
    monkeypatch.setattr(limits, limit, 50)
    with pytest.raises(simcore.SimulationError, match=r"at tick 1, .* the limit of 50 "):
        simcore.Simulation(level, game).step()


def test_a_typo_is_warned_of_in_a_game_with_no_touch_handler(caplog):
    game = simcore.Game()
    game.each_tick("shott")(print)
    play_game(game, LEVEL, ticks=1)
    assert caplog.messages == ["warning: the handler `print`: nothing is named 'shott'; did you mean 'shot'?"]


def test_handlers_are_checked_against_the_level(caplog):
    game = simcore.Game()
    with pytest.raises(TypeError, match=r"@game.each_tick\(...\), with brackets"):
        game.each_tick(print)
    game.on_touch("hero", "dor")(print)
    game.on_touch("hero", "boss")(print)
    play_game(game, LEVEL, ticks=1)
    assert caplog.messages == ["warning: the handler `print`: nothing is named 'dor'; did you mean 'door'?"]
    game.on_press("fir")(print)
    with pytest.raises(simcore.ScenarioError, match="no action is named 'fir'; did you mean 'fire'"):
        play_game(game, LEVEL)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"level": {"bodies": [{"prefab": "shoot"}]}},
            "prefab: no prefab is named 'shoot'; did you mean 'shot'?",
        ),
        ({"level": {"bodies": [{"id": "a"}]}}, "level.bodies.a.shape: is required"),
        ({"level": {"bodies": [{"prefab": "shot", "character": {}}]}}, "shape: does not go with `character`"),
        (
            {"level": {"prefabs": {"a": {"character": {}, "position": [1, 2]}}}},
            "prefabs.a.position: belongs to a copy",
        ),
        (
            {"level": {"tiles": {"rows": ["s"], "legend": {"s": "shoot"}}}},
            "legend.s: unknown value 'shoot'; did you",
        ),
        ({"level": {"actions": ["Space"]}}, "level.actions[0]: 'Space' is a built-in key"),
        ({"level": {"vars": {"a.b": 1}}}, "may not hold a dot"),
        (
            {"level": {"vars": {f"v{n}": 0 for n in range(257)}}},
            "level.vars: has too many items; the limit is 256",
        ),
        (
            {"level": {"win": {"var": "scor", "equals": 1}}},
            "win.var: no variable is named 'scor'; did you mean",
        ),
        ({"level": {"win": {"var": "name", "at_least": 1}}}, "'name' is text, and is compared with a number"),
        ({"level": {"win": {"var": "score"}}}, "`var` goes with one or more of"),
        (
            {"script": [{"tick": 0, "press": "fir"}]},
            "script[0].press: unknown key 'fir'; did you mean 'fire'?",
        ),
        (
            {"script": [{"tick": 0, "press": "fire", "who": "door"}]},
            "script[0].who: no character is named 'door'",
        ),
        ({"expect": {"vars": {"shot-1.pwer": 1}}}, "did you mean 'shot-1.power'?"),
        ({"expect": {"always": [{"event": "jump"}]}}, "expect.always[0]: may use only `var`"),
        ({"game": 3}, "game: must be a Python file"),
    ],
)
def test_a_bad_key_names_its_place_and_cause(keys, message):
    with pytest.raises(simcore.ScenarioError, match=re.escape(message)):
        simcore.Scenario(**keys | {"level": LEVEL | keys.get("level", {})})


def write(folder, rules, name="rules.py", game=None):
    (folder / name).write_text(rules, "utf-8", newline="")
    (folder / "a.sim.toml").write_text(SCENARIO.format(game or name))
    return folder / "a.sim.toml"


def score(path):
    return simcore.run(simcore.load_scenario(path)).frame(9).vars["score"]


@pytest.mark.parametrize(
    ("rules", "parts"),
    [
        (
            RULES.format("", "1 / (world.tick - 4)"),
            ["at tick 4, in the handler `count`: ZeroDivisionError", "line 6, in count"],
        ),
        (RULES.format("", "if if"), ["rules.py failed to load: SyntaxError", "line 6"]),
        (RULES.format("import nowhere", "pass"), ["failed to load: ModuleNotFoundError", "line 2"]),
        ("rules = 1", ["rules.py must define `game = simcore.Game()`"]),
    ],
)
def test_the_command_line_shows_the_users_own_traceback_and_none_of_ours(rules, parts, tmp_path):
    done = cli("run", write(tmp_path, rules))
    assert done.returncode == 2 and all(part in done.stderr for part in parts), done.stderr
    assert all("rules.py" in line for line in done.stderr.splitlines() if 'File "' in line)


@pytest.mark.parametrize("game", ["rules.py", "rules"])
def test_every_run_loads_the_game_and_its_own_modules_afresh(game, tmp_path):
    rules = RULES.format("import tally", "tally.calls += tally.STEP; world.vars['score'] = tally.calls")
    path = write(tmp_path, "\ufeff" + rules.replace("\n", "\r\n"), game=game)
    for step in (1, 1, 2):
        (tmp_path / "tally.py").write_text(f"calls, STEP = 0, {step}")
        assert score(path) == 9 * step
    assert {"rules", "tally"}.isdisjoint(sys.modules) and str(tmp_path) not in sys.path


def test_a_replay_verifies_with_its_code_gone_and_its_scenario_runs_none(tmp_path, monkeypatch):
    path = write(tmp_path, RULES.format("", "world.vars['score'] += 1"))
    replay = reopened(simcore.run(simcore.load_scenario(path)))
    (tmp_path / "rules.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    assert simcore.verify(replay).ok and replay.scenario.game == "rules.py"
    with pytest.raises(simcore.ScenarioError, match="runs no code by name alone"):
        simcore.run(replay.scenario)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("missing.py", "missing.py: .*cannot be read|cannot read"),
        ("missing", "no module is named 'missing'"),
        ("a/b", "is neither a file"),
    ],
)
def test_a_game_that_is_not_there_is_named(game, message, tmp_path):
    with pytest.raises(simcore.ScenarioError, match=message):
        score(write(tmp_path, "", game=game))
