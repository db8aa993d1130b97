"""Variables in diffs: of traces, and of replays that were recorded as changes."""

import json

import pytest

import simcore
from simcore.golden.results import Policy, run_test
from simcore.replay.change_recorder import ChangeRecorder
from simcore.replay.trace import trace_line
from support.scenarios import scenario


@pytest.fixture
def trace(tmp_path):
    """Writes and loads ten ticks of a hero at rest. `line(tick)` gives more keys, or None for no line."""

    def write(line, name="t.jsonl"):
        still = {"bodies": {"hero": {"x": 0, "y": 0}}}
        frames = ({"tick": tick, **still, **line(tick)} for tick in range(10) if line(tick) is not None)
        (tmp_path / name).write_text("\n".join(map(json.dumps, frames)))
        return simcore.load_trace(tmp_path / name)

    return write


def first_of(found):
    return found.first and (
        found.first.tick,
        found.first.body,
        found.first.field,
        found.first.a,
        found.first.b,
    )


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (100, 999, "events"),
        (100, 100.0, "identical"),
        (1, True, "events"),
        ("big", "small", "events"),
        (0.5, 0.505, "drift"),
        (0.5, 0.52, "events"),
        ([1, 2], [1.006, 2.006], "drift"),
        ([1, 2], [1.008, 2.008], "events"),
        (3, None, "events"),
    ],
)
def test_a_variable_that_differs_is_graded_by_its_type(trace, old, new, verdict):
    a, b = (trace(lambda tick, v=v: {"vars": {"score": v if tick >= 6 else 0}}) for v in (old, new))
    found = simcore.diff(a, b)
    assert found.verdict == verdict
    if verdict != "identical":
        values = [tuple(value) if isinstance(value, list) else value for value in (old, new)]
        assert first_of(found) == (6, None, "vars.score", *values)
        assert json.dumps(found.to_data())


def test_whole_numbers_never_drift(trace):
    a, b = (trace(lambda tick, v=v: {"vars": {"lives": v}}) for v in (2, 3))
    assert simcore.diff(a, b, tolerance=5).verdict == "events"


def test_a_bodys_variable_is_named_with_its_body(trace):
    a, b = (
        trace(
            lambda tick, v=v: {"bodies": {"hero": {"x": 0, "y": 0, "vars": {"health": 3 - v * (tick > 3)}}}}
        )
        for v in (1, 2)
    )
    found = simcore.diff(a, b)
    assert first_of(found) == (4, "hero", "vars.health", 2, 1)
    assert found.summary == "events: changes hero.vars.health, from tick 4"
    assert "tick 4, hero.vars.health 2 → 1" in str(found)


def test_variables_are_compared_only_at_ticks_that_both_record(trace):
    every = trace(lambda tick: {"vars": {"time": tick}})
    assert (
        first_of(simcore.diff(every, trace(lambda t: None if t % 3 else {"vars": {"time": t}})))[2] == "frame"
    )
    late = trace(lambda tick: None if tick % 3 else {"vars": {"time": min(tick, 3)}})
    assert first_of(simcore.diff(every, late)) == (6, None, "vars.time", 6, 3)


def test_a_diff_says_once_which_keys_it_passed_over(trace):
    extra = {"score": 1, "vars": {"bag": [1, 2, 3]}, "bodies": {"hero": {"x": 0, "y": 0, "health": 2}}}
    found = simcore.diff(trace(lambda tick: extra), trace(lambda tick: extra | {"score": 2}))
    assert found.verdict == "identical"
    assert str(found).count("passed over: score, bodies.*.health, vars.bag;") == 1


def test_a_golden_without_variables_still_passes_and_an_update_adds_them(trace, tmp_path):
    (test := tmp_path / "t.trace.toml").write_text("scale = 1")
    trace(lambda tick: {}, "t.golden.jsonl")
    trace(lambda tick: {"vars": {"score": tick, "home": [1, 2]}})
    result = run_test(test, Policy())
    assert result.ok and "not compared: vars.score, vars.home" in result.explanation
    result.accept()
    assert not run_test(test, Policy()).acceptable
    trace(lambda tick: {"vars": {"score": tick % 9, "home": [1, 2]}})
    assert run_test(test, Policy()).summary == "events: changes vars.score, from tick 9"


def program(player="game.player", field="lives", speed=2, height=8, brick="Brick"):
    """Records 200 bricks and a player that starts to move at tick 30."""
    recorder, bricks = ChangeRecorder(), {f"{brick}#{n}": (n, 50, 0) for n in range(200)}
    variables = {(name, field): 1 for name in (player, *bricks)}
    recorder.add({player: (0, 0, 0), **bricks}, {player: (4, 4)}, [], variables, [])
    for tick in range(1, 60):
        sizes = {player: (4, height)} if tick == 40 else {}
        recorder.add({player: (speed * max(tick - 29, 0), 0, 0)}, sizes, [], {}, [])
    return recorder.replay(scenario({}), "undecided")


def test_a_dump_of_a_replay_matches_it_and_passes_over_nothing(tmp_path):
    replay = program()
    (tmp_path / "a.jsonl").write_text("\n".join(map(trace_line, replay.frames())))
    assert str(simcore.diff(replay, tmp_path / "a.jsonl")) == "identical: undecided after 59 ticks"


def test_a_change_of_size_is_motion():
    found = simcore.diff(program(), program(height=9))
    assert (found.verdict, first_of(found)) == ("motion", (40, "game.player", "size", (4, 8), (4, 9)))


def test_a_real_change_leads_among_renamed_sprites_and_variables():
    found = simcore.diff(program(), program("game.hero", "health", speed=3, brick="Block"))
    assert first_of(found) == (30, "game.player", "x", 2, 3)
    assert "renamed: Brick#0 → Block#0, game.player → game.hero" in str(found)
    assert len(str(found).splitlines()) < 10


def test_renaming_bodies_alone_passes_with_a_note():
    found = simcore.diff(program(), program(brick="Block"))
    assert (found.verdict, found.notes) == ("identical", ["renamed: Brick#0 → Block#0"])


def test_verify_checks_only_that_a_programs_replay_is_whole():
    found = simcore.verify(program())
    assert found.ok and "only `simcore test` can run the program" in found.message


def test_a_changed_value_is_named_before_one_that_went_in_the_same_tick(trace):
    old = trace(lambda tick: {"vars": {"ammo": 1, "score": 1}}, "old.jsonl")
    new = trace(lambda tick: {"vars": {"ammo": 1, "score": 1} if tick < 5 else {"ammo": None, "score": 2}})
    assert first_of(simcore.diff(old, new)) == (5, None, "vars.score", 1, 2)
