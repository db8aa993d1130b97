"""Blame on a game's own code."""

import pytest

import simcore
from support.small_game import RULES, write_game

SCORE = ("+= reward(world)", "+= reward(world) + 899")
NEVER_RUN = [("(700, 0)", "(900, 0)"), ("return SPARE", "return 2 * SPARE"), ("SPARE = 7", "SPARE = 8")]


def line_of(text):
    return RULES[: RULES.index(text)].count("\n") + 1


@pytest.fixture
def play(tmp_path):
    return lambda *edits, **level: simcore.run(simcore.load_scenario(write_game(tmp_path, *edits, **level)))


@pytest.fixture
def golden(play, tmp_path):
    play().save(tmp_path / "a.replay")
    return simcore.load_replay(tmp_path / "a.replay")


@pytest.fixture
def stomp_tick(golden):
    return next(frame.tick for frame in golden.frames() if frame.vars["score"])


def test_a_failure_names_the_variable_the_function_and_the_line(golden, play, stomp_tick):
    found = simcore.diff(golden, play(SCORE))
    assert (found.verdict, found.changed, found.blamed) == ("events", ["rules.py:stomp"], ["rules.py:stomp"])
    place = f"stomp (rules.py:{line_of(SCORE[0])})"
    assert f"tick {stomp_tick}, vars.score 100 → 999, set in {place}, which has changed" in str(found)
    assert found.cause == f"rules.py:stomp changed at line {line_of(SCORE[0])}"


@pytest.mark.parametrize(
    ("edit", "blamed"),
    [
        (('return world.tuning["stomp_score"]', "return 5"), "reward"),
        (("BOUNCE = 300", "BOUNCE = 350"), "BOUNCE"),
        (('steer(slime.vars["direction"])', "steer(-1)"), "patrol"),
        (('on_touch("hero", "slime")', 'on_touch("shot", "slime")'), "stomp"),
        (('@game.each_tick("slime")\n', ""), "patrol"),
    ],
)
def test_code_that_never_ran_is_changed_but_not_blamed(golden, play, edit, blamed):
    found = simcore.diff(golden, play(edit, *NEVER_RUN))
    assert found.blamed == [f"rules.py:{blamed}"]
    assert set(found.changed) == {f"rules.py:{name}" for name in (blamed, "shoot", "penalty", "SPARE")}


def test_code_that_first_ran_after_the_first_difference_is_not_blamed(golden, play):
    found = simcore.diff(golden, play(SCORE, ('steer(slime.vars["direction"])', "steer(-1)")))
    assert found.blamed == ["rules.py:patrol"]
    assert "1 → -1, from patrol (rules.py:" in str(found)


def test_comments_and_layout_change_nothing(golden, play):
    found = simcore.diff(
        golden, play(("import simcore", "# Rules.\n\nimport simcore"), ("= BOUNCE", "= (BOUNCE)"))
    )
    assert (found.verdict, found.changed) == ("identical", [])


def test_undoing_edits_runs_the_live_code(golden, play):
    tuning = {"stomp_score": 150, "unused": 2}
    found = simcore.diff(golden, play(("hero.vy = BOUNCE", "hero.vy = BOUNCE + 0"), tuning=tuning))
    assert found.blamed == ["level.tuning.stomp_score"]
    assert len(found.changed) == 3
    assert simcore.diff(golden, play(SCORE, tuning=tuning | {"stomp_score": 100})).blamed == [
        "rules.py:stomp"
    ]
    assert simcore.diff(golden, play(SCORE, tuning=tuning)).blamed == [
        "rules.py:stomp",
        "level.tuning.stomp_score",
    ]


def test_a_callers_own_loop_is_not_blamed_for_its_length(tmp_path):
    def until_scored(height):
        loaded = simcore.load_scenario(write_game(tmp_path, hero={"position": [100, height]}))
        simulation = simcore.Simulation(loaded.level, game=loaded.game)
        while not simulation.step().vars["score"]:
            pass
        return simulation.replay()

    found = simcore.diff(until_scored(200), until_scored(150))
    assert ("ticks" in found.changed, found.blamed) == (True, ["level.hero.position"])


def test_a_difference_that_no_edit_explains_says_where_to_look(play, tmp_path):
    reads_a_file = (
        'world.tuning["stomp_score"]',
        f"__import__('os').path.getsize({str(tmp_path / 'data')!r})",
    )
    runs = []
    for text in ("a", "abc"):
        (tmp_path / "data").write_text(text)
        runs.append(play(reads_a_file))
    found = simcore.diff(*runs)
    assert found.blamed == [] and "may read a file that changed" in str(found)


def test_stored_replays_verify_and_compare_without_running_any_code(play, tmp_path, monkeypatch):
    play().save(tmp_path / "a.replay")
    play(SCORE, tuning={"stomp_score": 100, "unused": 2}).save(tmp_path / "b.replay")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.py").write_text("open('ran', 'w').close()")
    assert simcore.verify(simcore.load_replay("b.replay")).ok
    found = simcore.diff("a.replay", "b.replay")
    assert found.blamed[0] == "rules.py:stomp" and "could not be tried alone" in str(found)
    assert not (tmp_path / "ran").exists()


def test_a_spawn_is_told_with_the_key_and_the_line_that_gave_it(tmp_path):
    def shooting(*edits):
        loaded = simcore.load_scenario(write_game(tmp_path, *edits))
        simulation = simcore.Simulation(loaded.level, game=loaded.game)
        simulation.advance(3, [{"hold": "fire", "ticks": 9, "who": "hero"}])
        return simulation.replay()

    text = str(simcore.diff(shooting(("world.spawn(", "dict(kind=")), shooting()))
    assert f"spawn shot-1 only in the new run, from shoot (rules.py:{line_of('world.spawn')})" in text
    assert "hero: hold fire for 9 ticks at tick 0" in text
