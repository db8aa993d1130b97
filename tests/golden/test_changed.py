"""`test --changed` skips a test only if it would have passed."""

import json
import os
import random
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from programs.games import write
from simcore.golden import passes
from simcore.golden.results import Policy, run_test
from simcore.usercode.dependencies import digest_of_code
from simcore_cli.main import application
from support.commands import posix_only

pytestmark = posix_only

PROGRAM = {
    "main.py": """\
        import os, sys, pymunk, tuning, boost
        def left(): return -1
        def right(): return 1
        def unused(): return 0
        def lazy():
            yield 1
        lazy()
        side = left() if sys.argv[1] == "left" else right()
        speed = tuning.SPEED + boost.BOOST + float(open("data/speed.txt").read()) + len(os.listdir("waves"))
        speed += os.path.exists("cheat") + len(os.environ.get("MODE", "")) + float(open("link").read())
        try: import mod
        except ImportError: pass
        else: speed += 1
        space, x = pymunk.Space(), 0
        while True:
            x += side * speed
            space.step(1 / 60)
        """,
    "tuning.py": "SPEED = 3\n",
    **{
        f"{side}.sim.toml": f'ticks = 3\n[program]\nrun = "main.py"\nargs = ["{side}"]\n'
        for side in ("left", "right")
    },
}
RULES = {
    "rules.py": """\
        import json, simcore, tuning
        from pathlib import Path
        game, here = simcore.Game(), Path(__file__).parent
        def left(): return -1
        @game.on_press("left")
        def go_left(world, hero): world.vars["x"] = left()
        @game.on_press("right")
        def go_right(world, hero): world.vars["x"] = 1
        @game.on_press("jump")
        def also_a_helper(world, hero): world.vars["y"] += 1
        @game.on_press("up")
        def unused(world, hero): return 0
        @game.each_tick()
        def move(world):
            also_a_helper(world, None)
            world.vars["y"] += tuning.SPEED + json.loads((here / "data/speed.txt").read_text())
            world.vars["y"] += len(list((here / "waves").iterdir())) + float((here / "link").read_text())
            try: (here / "cheat").read_text()
            except OSError: world.vars["y"] += 1
        """,
    "tuning.py": "SPEED = 3\n",
    "level.toml": "vars = { x = 0, y = 0 }\nhero.position = [0, 0]\n",
    **{
        f"{side}.sim.toml": f'ticks = 3\ngame = "rules.py"\nlevel = "level.toml"\n'
        f'script = [{{ tick = 0, press = "{side}" }}]\n'
        for side in ("left", "right")
    },
}
DATA = {"data/speed.txt": "2", "data/other.txt": "5", "waves/1": "", "notes.txt": ""}
BOTH = ("left", "right")

# A file, the text to replace in it (None makes the file), the new text, and the tests that must be run again.
EDITS = [
    ("notes.txt", "", "read by nobody", ()),
    ("new.txt", None, "", ()),
    ("tuning.py", "\n", "  # A comment.\n", ()),
    ("CODE", "return 0", "return 9", ()),
    ("CODE", "return 0", "return 0; break", BOTH),
    ("tuning.py", "3", "4", BOTH),
    ("tuning/__init__.py", None, "SPEED = 7", BOTH),
    ("data/speed.txt", "2", "3", BOTH),
    ("data/other.txt", "5", "6", BOTH),
    ("waves/2", None, "", BOTH),
    ("cheat", None, "", BOTH),
    ("left.sim.toml", "ticks = 3", "ticks = 4", ("left",)),
    ("right.sim.json", None, "{}", ("right",)),
]
PROGRAM_EDITS = [
    ("main.py", "return -1", "return -2", ("left",)),
    ("main.py", "yield 1", "1 / 0", BOTH),
    ("mod.py", None, "", BOTH),
    ("../site-packages/boost.py", "1", "2", BOTH),
]
RULES_EDITS = [
    ("rules.py", '["x"] = 1', '["x"] = 2', ("right",)),
    ("rules.py", '["y"] += 1\n@', '["y"] += 2\n@', BOTH),
    ("level.toml", "[0, 0]", "[5, 0]", BOTH),
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The real libraries count as unchanged, since other tests may be writing their bytecode."""
    newest = passes._newest_change
    monkeypatch.setattr(passes, "_newest_change", lambda at: newest(at) if str(tmp_path) in at else 0)
    write(tmp_path, "BOOST = 1", "site-packages/boost.py")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(passes, "_STARTED", time.time_ns())
    return tmp_path / "game"


def passing_suite(folder, files):
    for name, text in (files | DATA).items():
        write(folder, text, name)
    (folder / "link").symlink_to("data/other.txt")
    tests = sorted(folder.glob("*.sim.toml"))
    for test in tests:
        run_test(test, Policy()).accept()
    assert all(run_test(test, Policy()).ok for test in tests)
    return tests


def to_run(tests, policy=Policy()):  # noqa: B008
    skipped = passes.unchanged(tests, policy.options(None))
    return tuple(test.name.partition(".")[0] for test in tests if test not in skipped)


def edited(folder, code, edits):
    """Makes the edits, and returns what undoes them."""
    before = {}
    for name, old, new, _ in edits:
        file = folder / name.replace("CODE", code)
        before.setdefault(file, None if old is None else file.read_text())
        assert old is None or old in file.read_text()
        write(folder, new if old is None else file.read_text().replace(old, new, 1), file)

    def undo():
        for file, text in before.items():
            file.unlink() if text is None else file.write_text(text)
            if not any(file.parent.iterdir()):
                file.parent.rmdir()

    return undo


@pytest.mark.parametrize(
    ("files", "code", "own"), [(PROGRAM, "main.py", PROGRAM_EDITS), (RULES, "rules.py", RULES_EDITS)]
)
def test_exactly_the_tests_that_an_edit_reaches_are_run_again(folder, files, code, own, monkeypatch):
    tests = passing_suite(folder, files)
    assert to_run(tests) == ()
    assert to_run(tests, Policy(allow="drift")) == BOTH
    with monkeypatch.context() as patch:
        patch.setenv("MODE", "hard")
        assert to_run(tests) == BOTH
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version", "another")
        assert to_run(tests) == BOTH
    for target, expected in (("data/speed.txt", BOTH), ("data/other.txt", ())):
        (folder / "link").unlink()
        (folder / "link").symlink_to(target)
        assert to_run(tests) == expected
    for edit in [*EDITS, *own]:
        assert to_run(tests) == ()
        undo = edited(folder, code, [edit])
        assert to_run(tests) == edit[3], edit
        undo()
    assert all(run_test(test, Policy()).ok for test in tests[:1])
    (folder / "left.replay").write_bytes((folder / "right.replay").read_bytes())
    assert "left" in to_run(tests)


@pytest.mark.parametrize(
    ("files", "code", "own", "rounds"),
    [(PROGRAM, "main.py", PROGRAM_EDITS[:-1], 4), (RULES, "rules.py", RULES_EDITS, 40)],
)
def test_after_any_edits_a_skipped_test_would_have_passed(folder, files, code, own, rounds, monkeypatch):
    tests, chance, skips = passing_suite(folder, files), random.Random(1), 0
    edits = [edit for edit in (*EDITS, *own) if "break" not in edit[2]]
    weights = [1 if edit[3] == BOTH else 5 for edit in edits]
    monkeypatch.setattr("simcore.golden.results.forget_pass", id)
    monkeypatch.setattr("simcore.golden.results.remember_pass", lambda *_: None)
    for _ in range(rounds):
        undo = edited(folder, code, dict.fromkeys(chance.choices(edits, weights, k=2)))
        for test in passes.unchanged(tests, Policy().options(None)):
            skips += 1
            assert run_test(test, Policy()).ok
        undo()
    assert skips >= rounds // 2


@pytest.mark.parametrize(
    ("files", "code", "line"),
    [
        (PROGRAM, "main.py", "import subprocess; subprocess.run([__import__('sys').executable, '-c', ''])"),
        (PROGRAM, "main.py", "import socket; socket.socket().bind(('127.0.0.1', 0))"),
        (RULES, "rules.py", "import os"),
        (RULES, "rules.py", "import pathlib; pathlib.Path('cheat').exists()"),
    ],
)
def test_code_that_could_read_unseen_is_never_skipped(folder, files, code, line):
    one = {name: text for name, text in files.items() if name != "right.sim.toml"}
    assert to_run(passing_suite(folder, one | {"tuning.py": f"SPEED = 3\n{line}"})) == ("left",)


def test_a_file_that_is_edited_while_its_test_runs_is_not_taken_as_tested(folder, monkeypatch):
    tests = passing_suite(folder, RULES)
    monkeypatch.setattr(time, "time_ns", lambda: (folder / "tuning.py").stat().st_ctime_ns)
    assert run_test(tests[0], Policy()).ok
    assert to_run(tests) == ("left",)


def test_a_change_to_simcore_or_a_package_that_it_imports_counts(folder, monkeypatch):
    tests = passing_suite(folder, RULES)
    for name in ("simcore", "pydantic"):
        place = str(Path(sys.modules[name].__file__).parent)
        monkeypatch.setattr(passes, "_newest_change", lambda at, place=place: (at == place) * time.time_ns())
        assert to_run(tests) == BOTH


@pytest.mark.parametrize("body", ["self.lives = 3", "global score; score = 1", "'Help.'", "yield"])
def test_a_function_that_never_ran_counts_for_what_it_declares(tmp_path, body):
    def digest(text):
        return digest_of_code(str(write(tmp_path, f"def idle(self): {text}")), ())

    assert digest("print(1)") == digest("x = 2") != digest(body)


def test_the_command_says_how_many_it_skipped(folder):
    def command(*words):
        return CliRunner().invoke(application(), ["test", str(folder), "--changed", *map(str, words)])

    passing_suite(folder, RULES)
    assert command().stdout == "2 skipped\n"
    edited(folder, "", RULES_EDITS[:1])
    for _ in range(2):
        failed = command("--junit", folder / "out.xml")
        assert (failed.exit_code, failed.stdout.splitlines()[-1]) == (1, "1 failed, 1 skipped")
    assert 'skipped="1"' in (folder / "out.xml").read_text()
    assert [result["skipped"] for result in json.loads(command("--json").stdout)["results"]] == [True, False]
    assert command("--update").stdout.splitlines()[-1] == "2 updated"
