"""A game gets its own modules, and what they keep is never left behind by a rewind."""

import json
import random
import sys
from textwrap import dedent

import pytest

import simcore
from programs.games import loop
from simcore.formats.importers.convert import ImportOptions
from simcore.play.session import Session

SCENARIO = {"game": "rules.py", "ticks": 20, "level": {"vars": {"n": 0}, "tiles": {"rows": ["@..", "###"]}}}
COUNTER = "import itertools\ncounter = itertools.count(1)\n"
FROM_SRC = "import sys, pathlib\nsys.path.append(str(pathlib.Path(__file__).parents[1] / 'src'))\n"


def write(folder, setup, value, files=(), **keys):
    """Writes a game that sets `n` to a value every ten ticks, and other files by their paths from it."""
    rules = f"{dedent(setup)}\nimport simcore\ngame = simcore.Game()\n@game.each_tick(every=10)\n"
    rules += f"def rule(w):\n    w.vars['n'] = {value}\n"
    for name, text in {"rules.py": rules, "t.sim.json": json.dumps(SCENARIO | keys), **dict(files)}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "t.sim.json"


def play(file):
    return simcore.run(simcore.load_scenario(file))


def final_n(file):
    return play(file).frame(20).vars["n"]


@pytest.mark.parametrize(("module", "file"), [("tuning", "tuning.py"), ("parts.tuning", "parts/tuning.py")])
def test_two_games_get_their_own_module_of_one_name(tmp_path, module, file):
    path = sys.path[:]
    for speed in (1, 2):
        files = {f"../src/{file}": f"SPEED = {speed}"}
        assert (
            final_n(
                write(tmp_path / f"g{speed}/tests", f"{FROM_SRC}import {module}", f"{module}.SPEED", files)
            )
            == speed
        )
    assert sys.path == path and module not in sys.modules


def test_a_module_that_the_caller_has_imported_is_neither_used_nor_disturbed(tmp_path, monkeypatch):
    file = write(tmp_path, "import ids", "next(ids.counter)", {"ids.py": COUNTER})
    monkeypatch.syspath_prepend(tmp_path)
    import ids

    try:
        assert [final_n(file), final_n(file)] == [2, 2]
        assert sys.modules["ids"] is ids and next(ids.counter) == 1
    finally:
        del sys.modules["ids"]


def test_blame_names_a_module_in_another_folder_and_a_data_file(tmp_path):
    def run(speed, bonus):
        setup = (
            f"{FROM_SRC}import tuning\nBONUS = int((pathlib.Path(__file__).parent / 'bonus.txt').read_text())"
        )
        files = {"../src/tuning.py": f"SPEED = {speed}", "bonus.txt": str(bonus)}
        return play(write(tmp_path / "tests", setup, "tuning.SPEED + BONUS", files))

    golden = run(1, 1)
    assert simcore.diff(golden, run(2, 1)).blamed == ["../src/tuning.py:SPEED"]
    assert simcore.diff(golden, run(1, 2)).cause == "bonus.txt changed"


STATES = {
    "ids.counter": ("import ids", "next(ids.counter)"),
    "total": ("total = 0\ndef more():\n    global total\n    total += 1\n    return total", "more()"),
    "seen": ("seen = []", "len(seen.append(w.hero) or seen)"),
    "made": ("def make(made=[]):\n    made.append(1)\n    return len(made)", "make()"),
    "calls": (
        "def counter(calls=0):\n    def count():\n        nonlocal calls\n        calls += 1\n"
        "        return calls\n    return count\ncount = counter()",
        "count()",
    ),
    "Wave.number": (
        "class Wave:\n    number = 0\n    @classmethod\n    def next(cls):\n        cls.number += 1\n"
        "        return cls.number",
        "Wave.next()",
    ),
    "boss": (
        "class Boss:\n    hits = 0\n    def hit(self):\n        self.hits += 1\n        return self.hits\n"
        "boss = Boss()",
        "boss.hit()",
    ),
    "waves": ("waves = (n for n in range(1, 9))", "next(waves)"),
    "dice": ("import random\ndice = random.Random(1)", "dice.random()"),
    "random.random": ("import random\nrandom.seed(1)", "random.random()"),
    "grid": ("import numpy\ngrid = numpy.zeros(3)", "float(numpy.add(grid, 1, out=grid)[0])"),
}


@pytest.fixture(params=STATES)
def stateful(request, tmp_path):
    state = random.getstate()
    yield request.param, write(tmp_path, *STATES[request.param], {"ids.py": COUNTER})
    random.setstate(state)


def test_every_episode_is_that_of_a_plain_run(stateful):
    env, expected = simcore.make_env(stateful[1], reward="n"), play(stateful[1]).hash
    for _ in range(3):
        env.reset(seed=0)
        for _ in range(5):
            env.step([0] * 5)
        assert env.replay().hash == expected


def test_a_search_names_the_state(stateful):
    name, file = stateful
    scenario = simcore.load_scenario(file)
    level = scenario.level.to_data() | {"win": {"var": "n", "at_least": 99}}
    with pytest.raises(simcore.SimcoreError, match=f"keeps state in `{name}`, which"):
        simcore.solve(scenario.model_copy(update={"level": level}), budget=3000)


def test_an_audit_reports_the_state_that_stops_its_search(tmp_path):
    level = SCENARIO["level"] | {"win": {"var": "n", "at_least": 99}}
    (report,) = simcore.audit(write(tmp_path, "seen = []", "seen.append(1) or 0", level=level), budget=3000)
    assert [(one.kind, "`seen`" in one.text) for one in report.findings] == [("unrepeatable", True)]
    assert report.solved is None


def test_a_game_that_simcore_did_not_load_cannot_be_rewound_past_a_change():
    game, seen = simcore.Game(), []
    game.each_tick(every=10)(lambda world: seen.append(world.tick))
    simulation = simcore.Simulation(SCENARIO["level"], game)
    start = simulation.snapshot()
    simulation.advance(9)
    simulation.restore(start)
    simulation.advance(10)
    later = simulation.snapshot()
    with pytest.raises(simcore.SimcoreError, match="keeps state in `seen`"):
        simulation.restore(start)
    simulation.restore(later)
    assert simulation.step().tick == 11


def test_constants_caches_and_logging_are_no_state(tmp_path):
    setup = """
        import dataclasses, enum, functools, logging, math, random, re
        TABLE, NAN, log, WORD = {"a": [1, 2]}, math.nan, logging.getLogger("game"), re.compile("a")
        Mode = enum.Enum("Mode", "A B")
        @dataclasses.dataclass
        class Tuning:
            gain: int = 2
        @functools.cache
        def slow(n):
            log.debug("%s", NAN)
            return n * TABLE["a"][1] * Tuning().gain * Mode.B.value * len(WORD.findall("a"))
    """
    scenario = simcore.load_scenario(
        write(tmp_path, setup, "slow(w.tick) + math.floor(random.Random(1).random())")
    )
    game = simcore.Game()
    game.each_tick(every=10)(scenario.game.load()._handlers[0].function)  # So that it cannot be loaded again.
    simulation = simcore.Simulation(scenario.level, game)
    start = simulation.snapshot()
    for _ in range(2):
        assert simulation.advance(20).vars["n"] == 160
        random.random()
        simulation.restore(start)


def saved_after_a_rewind(file):
    session = Session(file, file.parent / "saved", lambda *_: None, ImportOptions())
    requests = [{"type": "start"}, *[{"type": "step", "ticks": 5}] * 32, {"type": "rewind", "tick": 135}]
    for request in [*requests, {"type": "step", "ticks": 5}]:
        if error := session.reply(json.dumps(request)).get("error"):
            return {"error": error}
    assert session._playing[1].replay(140).frame(140).vars["n"] == 14
    return session.reply('{"type": "save"}')


def test_the_play_page_rewinds_and_saves_the_right_run(tmp_path):
    reply = saved_after_a_rewind(write(tmp_path, "import ids", "next(ids.counter)", {"ids.py": COUNTER}))
    assert simcore.load_replay(reply["golden"]).frame(140).vars["n"] == 14


def test_the_play_page_does_not_save_a_run_that_was_not_played(tmp_path, monkeypatch):
    monkeypatch.setenv("MARKS", "")  # State that is out of simcore's sight.
    setup = "import os\ndef mark():\n    os.environ['MARKS'] += 'x'\n    return len(os.environ['MARKS'])"
    session = Session(write(tmp_path, setup, "mark()"), tmp_path / "saved", lambda *_: None, ImportOptions())
    for request in ({"type": "start"}, {"type": "step", "ticks": 10}, {"type": "save"}):
        reply = session.reply(json.dumps(request))
    assert "is not saved" in reply["error"] and "vars.n 1 → 2" in reply["error"]
    assert not (tmp_path / "saved").exists()


def batch(file, **keys):
    simcore.run_batch(file, rows := file.with_name("rows.jsonl"), vary={"seed": [1, 2, 3]}, workers=1, **keys)
    return [json.loads(line) for line in rows.read_text().splitlines()]


def cut_to_one_row(file):
    rows = file.with_name("rows.jsonl")
    rows.write_text(rows.read_text().splitlines(keepends=True)[0])


@pytest.mark.slow
def test_a_batch_gives_each_job_new_modules_and_resumes_only_on_the_same_files(tmp_path):
    setup = f"""{FROM_SRC}import ids, json
HERE = pathlib.Path(__file__).parent
GAIN = json.loads((HERE / "balance.json").read_text())
def bonus():
    try:
        return int((HERE / "bonus.txt").read_text())
    except OSError:
        return 0
"""
    files = {"../src/ids.py": COUNTER, "balance.json": "1"}
    file = write(tmp_path / "g", setup, "GAIN * next(ids.counter) + bonus()", files)
    rows = batch(file)
    assert [row["vars"]["n"] for row in rows] == [2, 2, 2]
    assert [list(row.get("files", ())) for row in rows] == [
        ["balance.json", "bonus.txt", "../src/ids.py"],
        [],
        [],
    ]
    for name, text in (
        ("balance.json", "2"),
        ("../src/ids.py", COUNTER + "next(counter)"),
        ("bonus.txt", "5"),
    ):
        (file.parent / name).write_text(text)
        with pytest.raises(simcore.SimcoreError, match=f"{name.rpartition('/')[2]} has changed"):
            batch(file)
        (file.parent / name).write_text(files[name]) if name in files else (file.parent / name).unlink()
    cut_to_one_row(file)
    (tmp_path / "src/ids.py").write_text(f"# A comment.\n{COUNTER}")
    assert batch(file) == rows


@pytest.mark.slow
@pytest.mark.parametrize(("name", "text"), [("level1.py", "GAIN = 2"), ("gain.txt", "2")])
def test_a_batch_of_a_program_refuses_an_edit_to_what_it_uses_late(tmp_path, name, text):
    each_frame = "if frame > 3:\n    import level1\n    score += level1.GAIN * int(open('gain.txt').read())"
    files = {"main.py": loop("score = 0", each_frame), "level1.py": "GAIN = 1", "gain.txt": "1"}
    for one, content in (files | {"t.sim.toml": 'ticks = 6\nprogram.run = "main.py"'}).items():
        (tmp_path / one).write_text(content)
    simcore.run_batch(*(arguments := (tmp_path / "t.sim.toml", tmp_path / "rows.jsonl")), workers=1)
    (tmp_path / name).write_text(text)
    with pytest.raises(simcore.SimcoreError, match=f"{name} has changed"):
        simcore.run_batch(*arguments, workers=1)
