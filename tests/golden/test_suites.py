"""`simcore test` and `simcore review`."""

import json
import math
from pathlib import Path
from xml.etree import ElementTree

import msgpack
import pytest
from typer.testing import CliRunner

import simcore
from simcore.golden import suite
from simcore.golden.results import Policy, run_test
from simcore.replay.records import pack_with_checksum
from simcore.replay.replay import bytes_of
from simcore_cli.main import application
from support.course import edited, replay_of, write_course

HEAVIER, DEADLY = {"level.hero.gravity": 2010}, {"level.hero.gravity": 6000}


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    """Three tests of the course, with their goldens, in the current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(suite, "_POOL_THRESHOLD_SECONDS", math.inf)  # Else a busy machine starts workers.
    golden = replay_of()
    for name in ("a", "b.v2", "deep/c"):
        write_course(Path(f"{name}.sim.json"))
        golden.save(f"{name}.replay")


def command(*arguments, answers=None):
    return CliRunner().invoke(application(), arguments, input=answers, catch_exceptions=False)


def results(*arguments):
    done = command("test", "--json", *arguments)
    report = json.loads(done.stdout)
    assert done.exit_code == (not report["ok"])
    return {Path(result["scenario"]).name.split(".")[0]: result for result in report["results"]}


def passing(*arguments):
    return [name for name, result in results(*arguments).items() if result["ok"]]


def goldens():
    return {file: (file.read_bytes(), file.stat().st_ino) for file in Path().rglob("*.replay")}


def test_an_unchanged_tree_passes_and_each_test_runs_once():
    assert command("test", ".", "deep", "a.sim.json").stdout == "3 passed\n"


def test_a_harmless_edit_needs_no_new_golden():
    write_course(Path("a.sim.json"), {"level.pen.ink": 500})
    assert passing() == ["a", "b", "c"]


def test_allow_passes_that_verdict_and_milder_and_nothing_is_overwritten():
    before = goldens()
    write_course(Path("a.sim.json"), {"level.hero.jump_speed": 600 + 1e-9})
    write_course(Path("b.v2.sim.json"), HEAVIER)
    assert [result["verdict"] for result in results().values()] == ["drift", "motion", "identical"]
    assert passing() == ["c"]
    assert passing("--allow", "drift") == ["a", "c"]
    assert passing("--allow", "Events") == ["a", "b", "c"]
    assert goldens() == before


def test_a_missing_golden_fails_until_update_writes_it_and_only_it():
    Path("a.replay").unlink()
    before = goldens()
    assert results()["a"]["missing"]
    assert passing() == ["b", "c"]
    assert "wrote a.replay" in command("test", "--update").stdout
    assert simcore.verify(simcore.load_replay("a.replay"))
    assert passing() == ["a", "b", "c"]
    assert before.items() < goldens().items()


def test_an_orphan_is_reported_and_kept():
    Path("a.sim.json").unlink()
    done = command("test", "--update")
    assert (done.exit_code, Path("a.replay").exists()) == (0, True)
    assert "orphaned a.replay" in done.stdout
    assert "orphaned" not in command("test", "deep/c.sim.json", "deep/c.replay").stdout


def test_no_golden_is_accepted_for_a_run_that_breaks_its_expect():
    write_course(Path("a.sim.json"), {**DEADLY, "expect.outcome": "won"})
    write_course(Path("b.v2.sim.json"), {"expect.by_tick": 109})
    write_course(Path("new.sim.json"), {"expect.events.jump": 2})
    before = goldens()
    assert passing("--update", "--allow", "outcome") == ["c"]
    done = command("review", answers="a\na\n")
    assert (done.exit_code, done.stdout.count("not accepted")) == (1, 3)
    assert goldens() == before


def test_failures_are_grouped_by_the_edit_to_blame():
    write_course(Path("a.sim.json"), {"script.0.tick": 11})
    write_course(Path("b.v2.sim.json"), HEAVIER)
    write_course(Path("deep/c.sim.json"), {**HEAVIER, "level.pen.ink": 500})
    assert json.loads(command("test", "--json").stdout)["groups"] == [
        {
            "cause": "level.hero.gravity 2000 → 2010",
            "scenarios": ["b.v2.sim.json", str(Path("deep/c.sim.json"))],
        },
        {"cause": "script[0].tick 10 → 11", "scenarios": ["a.sim.json"]},
    ]
    assert "FAILED 2 tests: level.hero.gravity 2000 → 2010" in command("test").stdout


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_broken_scenario_or_golden_fails_alone_with_its_cause(workers):
    whole = Path("a.replay").read_bytes()
    faults = {"cut": whole[:-9], "flipped": whole[:-200] + b"?!" + whole[-198:], "text": b"not one"}
    for name, data in faults.items():
        write_course(Path(f"{name}.sim.json"))
        Path(f"{name}.replay").write_bytes(data)
    write_course(Path("typo.sim.json"), {"level.hero.gravty": 1})
    write_course(Path("stuck.sim.json"), {"level.hero.position": [100, 16]})
    write_course(Path("b.v2.sim.json"), HEAVIER)
    found = results("--workers", workers)
    assert [name for name, result in found.items() if result["ok"]] == ["a", "c"]
    assert found["b"]["diff"]["blamed"] == ["level.hero.gravity"]
    causes = {
        "cut": "cut short",
        "flipped": "damaged",
        "text": "not a simcore",
        "typo": "'gravity'",
        "stuck": "inside",
    }
    for name, cause in causes.items():
        assert found[name]["error"].startswith(name)
        assert cause in found[name]["error"]


@pytest.mark.slow
def test_a_test_that_hangs_fails_alone():
    pile = [{"shape": {"circle": 9}, "position": [n * 20, 9], "dynamic": True} for n in range(300)]
    endless = {"ticks": 1_000_000, "level": {"gravity": [0, 0], "substeps": 64, "bodies": pile}}
    Path("slow.sim.json").write_text(json.dumps(endless))
    found = results("a.sim.json", "slow.sim.json", "--timeout", "1.5")
    assert found["a"]["ok"]
    assert "longer than its limit" in found["slow"]["error"]


@pytest.mark.slow
def test_a_long_suite_moves_to_workers_and_loses_no_test(monkeypatch):
    monkeypatch.setattr(suite, "cores", lambda: 2)
    monkeypatch.setattr(suite, "_SAMPLE_SECONDS", 1e-3)
    monkeypatch.setattr(suite, "_POOL_THRESHOLD_SECONDS", 0.0)
    pools, start = [], suite.LocalPool
    monkeypatch.setattr(suite, "LocalPool", lambda *options: pools.append(options) or start(*options))
    assert command("test").stdout == "3 passed\n"
    assert pools == [(2, None)]


def test_two_scenarios_cannot_share_a_golden():
    Path("a.sim.toml").write_text("[level]")
    assert "would have the same golden" in results("a.sim.toml", "--update")["a"]["error"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent"], "absent: cannot be read"),
        (["a.replay"], "there is no"),
        (["--allow", "drfit"], "did you mean 'drift'"),
        (["--junit", "absent/x.xml"], "there is no folder"),
    ],
)
def test_bad_usage_is_an_error_not_a_pass(arguments, message):
    with pytest.raises(simcore.SimcoreError, match=message):
        command("test", *arguments)


def test_junit_counts_and_explains_and_keeps_text_as_text():
    write_course(Path("a.sim.json"), {"script.3": {"tick": 3, "emit": "<b>&\x1b[31m"}})
    Path("deep/c.sim.json").write_text("{")
    assert "\x1b" not in command("test", "--junit", "out.xml").stdout
    found = ElementTree.parse("out.xml").getroot().find("testsuite")
    assert [found.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [[child.tag for child in case] for case in found] == [["failure"], [], ["error"]]
    assert "gained: <b>&\\x1b[31m at tick 4" in found[0][0].text


def test_a_result_gives_its_golden_and_its_run_even_once_accepted():
    result = run_test(write_course(Path("a.sim.json"), DEADLY), Policy())
    result.accept()
    assert [run.outcome for run in result.runs()] == ["won", "lost"]
    assert [run.outcome for run in run_test(Path("a.sim.json"), Policy()).runs()] == ["lost", "lost"]


@pytest.mark.parametrize(
    ("answers", "accepted", "tally"),
    [
        ("a\naccept\n", ["a", "b", "c"], "3 accepted, 0 rejected, 0 skipped"),
        ("A\nr\n", ["a", "b"], "2 accepted, 1 rejected, 0 skipped"),
        ("o\ns\na\ns\n", ["b"], "1 accepted, 0 rejected, 2 skipped"),
        ("\nabort\nr\na\n", ["c"], "1 accepted, 2 rejected, 0 skipped"),
        ("o\na\nq\na\n", ["a"], "1 accepted, 0 rejected, 2 skipped"),
        ("", [], "0 accepted, 0 rejected, 3 skipped"),
    ],
)
def test_review_decides_singly_or_by_group(answers, accepted, tally):
    for name, changes in (("a", HEAVIER), ("b.v2", HEAVIER), ("deep/c", DEADLY)):
        write_course(Path(f"{name}.sim.json"), changes)
    done = command("review", answers=answers)
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (len(accepted) < 3, tally)
    assert passing() == accepted


def record_under_older_rules(name, then):
    """Writes a golden that holds the plain course, and the run that `then` makes of it."""
    plain = simcore.Scenario.model_validate(edited())
    data = bytes_of(replay_of(then))
    unpacker = msgpack.Unpacker()
    unpacker.feed(data)
    header = unpacker.unpack() | {"rules": 0, "canary": "0" * 16, "scenario": plain.to_data()}
    Path(name).write_bytes(pack_with_checksum(header) + data[unpacker.tell() :])


def test_goldens_that_an_upgrade_moved_are_accepted_in_one_answer():
    for name, then in {"a": HEAVIER, "b.v2": DEADLY, "deep/c": {}, "mine": HEAVIER}.items():
        record_under_older_rules(f"{name}.replay", then)
    write_course(Path("b.v2.sim.json"), {"level.pen.ink": 500})
    write_course(Path("mine.sim.json"), {"script.0.tick": 11})
    before = goldens()
    assert passing() == ["c"] and simcore.verify(simcore.load_replay("deep/c.replay"))
    assert [results()[name]["diff"]["blamed"] for name in ("a", "b", "mine")] == [[], [], ["script[0].tick"]]
    assert "2 goldens moved. The cause is this version of simcore" in command("test").stdout
    assert "2 accepted, 0 rejected, 1 skipped" in command("review", answers="a\n").stdout
    assert passing() == ["a", "b", "c"]
    assert goldens()[Path("deep/c.replay")] == before[Path("deep/c.replay")]
