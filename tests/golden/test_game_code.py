"""Suites of games that have their own rules."""

import json
from pathlib import Path

import pytest

import simcore
from simcore.golden.results import Policy, run_test
from support.commands import cli, posix_only
from support.course import replay_of, write_course
from support.small_game import scenario_data, write_game


@pytest.fixture(autouse=True)
def suite(tmp_path):
    """A game and a plain level, each with its golden."""
    simcore.run(simcore.load_scenario(write_game(tmp_path))).save(tmp_path / "a.replay")
    write_course(tmp_path / "b.sim.json")
    replay_of().save(tmp_path / "b.replay")


def test_a_handler_that_raises_fails_alone_and_its_run_can_be_seen(tmp_path):
    test = write_game(tmp_path, ("hero.vy = BOUNCE", "hero.vy = BOUNCE / 0"))
    before = (tmp_path / "a.replay").read_bytes()
    done = cli("test", "--update", "--report", "report.html", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "1 passed, 1 failed")
    assert "hero.vy = BOUNCE / 0" in done.stdout and "ZeroDivisionError" in done.stdout
    assert done.stdout.startswith("FAILED 1 test: in the handler `stomp`: ZeroDivisionError")
    assert str(Path(simcore.__file__).parent) not in done.stdout
    assert (tmp_path / "a.replay").read_bytes() == before
    golden, partial = run_test(test, Policy()).runs()
    stomp_tick = next(frame.tick for frame in golden.frames() if frame.vars["score"])
    assert list(partial.frames()) == list(golden.frames())[:stomp_tick]


@posix_only
@pytest.mark.slow
def test_a_handler_that_hangs_meets_the_timeout_and_is_named(tmp_path):
    write_game(tmp_path, ("hero.vy = BOUNCE", "while hero: pass"))
    done = cli("test", "--timeout", "3", "--json", cwd=tmp_path)
    hung, other = json.loads(done.stdout)["results"]
    assert other["ok"] and "limit of 3 s" in hung["error"] and "while hero: pass" in hung["error"]


def test_a_harmless_edit_passes_and_an_update_refreshes_the_fingerprints(tmp_path):
    test = write_game(tmp_path, ("hero.vy = BOUNCE", "hero.vy = BOUNCE + 0"))
    result = run_test(test, Policy())
    assert result.ok and result.diff.changed == ["rules.py:stomp"]
    result.accept()
    write_game(tmp_path, ("hero.vy = BOUNCE", "hero.vy = BOUNCE + 0"), ("BOUNCE = 300", "BOUNCE = 9"))
    assert run_test(test, Policy()).diff.blamed == ["rules.py:BOUNCE"]


def test_dump_gives_the_variables_with_the_rules_deleted(tmp_path):
    (tmp_path / "rules.py").unlink()
    for options in ([], ["--exact"]):
        frames = list(map(json.loads, cli("dump", tmp_path / "a.replay", *options).stdout.splitlines()))
        assert (frames[0]["bodies"]["blob"]["vars"], frames[60]["vars"]) == ({"direction": 1}, {"score": 100})


def test_verbose_lists_the_functions_that_no_test_ran(tmp_path):
    assert "functions" not in cli("test", cwd=tmp_path).stdout
    lines = cli("test", "--verbose", cwd=tmp_path).stdout.splitlines()
    assert lines[0] == "The tests ran 3 of the game's 5 functions. No test ran:"
    assert [line.split()[0] for line in lines[1:-1]] == ["rules.py:penalty", "rules.py:shoot"]
    shooting = scenario_data() | {"script": [{"tick": 1, "press": "fire"}]}
    (tmp_path / "c.sim.json").write_text(json.dumps(shooting))
    assert "ran 4 of the game's 5" in cli("test", "--verbose", "--update", cwd=tmp_path).stdout
