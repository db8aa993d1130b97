"""Verdicts, first differences, explanations and blame."""

import json
import pickle

import msgpack
import pytest

import simcore
from simcore.replay.records import pack_with_checksum
from support.commands import cli
from support.course import edited, replay_of, write_course
from support.scenarios import ball

GRAVITY, JUMP_SPEED, INK = "level.hero.gravity", "level.hero.jump_speed", "level.pen.ink"
BOUNCE, BALL = "level.bodies.0.bounce", "level.bodies.ball"

# The changes; the verdict; the first tick and body; and the blame, if that is not the changes' own paths.
PLANTED = {
    # A jump lasts for the least n with n + 1 >= 72000 / gravity: 35 ticks at 2000 or 2010, 32 at 2200.
    "a little more gravity": ({GRAVITY: 2010}, "motion", 41, "hero", None),
    "more gravity": ({GRAVITY: 2200}, "events", 41, "hero", None),
    "far more gravity": ({GRAVITY: 6000}, "outcome", 41, "hero", None),
    "a weak jump": ({JUMP_SPEED: 300}, "outcome", 41, "hero", None),
    "a lower top speed": ({"level.hero.max_speed": 380}, "events", 26, "hero", None),
    "a hair more acceleration": ({"level.hero.acceleration": 1500 + 1e-9}, "drift", 11, "hero", None),
    "a hair more jump": ({JUMP_SPEED: 600 + 1e-9}, "drift", 41, "hero", None),
    "a ball moved by a hair": (
        {"level.bodies.0.position.0": 100 + 1e-9},
        "drift",
        0,
        "ball",
        [f"{BALL}.position"],
    ),
    "the level's gravity": ({"level.gravity": [0, -330]}, "motion", 1, "ball", None),
    # The hero's front reaches x = 576 at t = 99.7.
    "a wall tile": ({"level.tiles.rows.1.18": "#"}, "outcome", 100, "hero", ["level.tiles.rows[1][18]"]),
    "no coin": ({"level.tiles.rows.1.15": "."}, "events", 86, "tiles", ["level.tiles.rows[1][15]"]),
    "a tile out of the way": ({"level.tiles.rows.0.2": "#"}, "identical", None, None, []),
    "running a tick late": ({"script.0.tick": 11}, "events", 11, "hero", ["script[0].tick"]),
    "jumping a tick late": ({"script.2.tick": 41}, "events", 41, "hero", ["script[2].tick"]),
    "no jump": ({"script.2": None}, "outcome", 41, "hero", ["script[2]"]),
    "a stroke's point": (
        {"script.1.stroke.1": [-290, 500]},
        "motion",
        21,
        "stroke-1",
        ["script[1].stroke[1]"],
    ),
    "a stroke a tick late": ({"script.1.tick": 21}, "events", 21, "stroke-1", ["script[1].tick"]),
    "a bouncier ball": ({BOUNCE: 0.6}, "motion", 48, "ball", [f"{BALL}.bounce"]),
    "a rougher shelf": (
        {"level.bodies.1.friction": 0.4},
        "motion",
        1,
        "crate",
        ["level.bodies.shelf.friction"],
    ),
    "a quicker lift": (
        {"level.bodies.3.path.speed": 61},
        "motion",
        1,
        "lift",
        ["level.bodies.lift.path.speed"],
    ),
    "a square ball": ({"level.bodies.0.shape": {"box": [20, 30]}}, "motion", 47, "ball", [f"{BALL}.shape"]),
    "one more ball": (
        {"level.bodies.4": ball("moon", -600, 900)},
        "motion",
        0,
        "moon",
        ["level.bodies.moon"],
    ),
    "too few ticks": ({"ticks": 100}, "outcome", 101, None, None),
    "ink to spare": ({INK: 500}, "identical", None, None, []),
    "coyote time unused": ({"level.hero.coyote_ticks": 6}, "identical", None, None, []),
    "one of two edits": ({INK: 500, GRAVITY: 6000}, "outcome", 41, "hero", [GRAVITY]),
    "both of two edits": (
        {BOUNCE: 0.6, JUMP_SPEED: 300},
        "outcome",
        41,
        "hero",
        [JUMP_SPEED, f"{BALL}.bounce"],
    ),
    "two edits that work only together": (
        {"level.hero.jump_cut": 0.9, "script.2.ticks": 5},
        "events",
        46,
        "hero",
        ["level.hero.jump_cut", "script[2].ticks"],
    ),
    "two edits of which either would do": (
        {"level.pen.area": [0, 0, 9, 9], "level.pen.strokes": 0, "ticks": 160},
        "events",
        21,
        "stroke-1",
        ["level.pen.strokes", "level.pen.area"],
    ),
}


@pytest.fixture(scope="module")
def golden():
    return replay_of()


def test_the_course_runs_as_worked_out(golden):
    found = [(tick, event.type) for tick, event in golden.events() if tick > 1]
    assert found == [
        (21, "stroke_added"),
        (41, "jump"),
        (75, "land"),
        (86, "pickup"),
        (110, "touch"),
        (110, "won"),
    ]


@pytest.mark.parametrize(("changes", "verdict", "tick", "body", "blamed"), PLANTED.values(), ids=PLANTED)
def test_planted_edit_gets_its_verdict_first_tick_and_blame(golden, changes, verdict, tick, body, blamed):
    new = replay_of(changes)
    blamed = list(changes) if blamed is None else blamed
    for found in (simcore.diff(golden, new), simcore.diff(new, golden)):
        assert found.verdict == verdict
        assert (found.first and found.first.tick, found.first and found.first.body) == (tick, body)
        assert sorted(found.blamed) == sorted(blamed)
        assert len(found.changed) == len(changes)
        assert all(path in str(found) for path in found.changed)


def test_a_change_of_a_billionth_has_its_field_and_both_values(golden):
    first = simcore.diff(golden, replay_of({"level.bodies.0.position.1": 410 + 1e-9})).first
    assert (first.tick, first.body, first.field, first.a, first.b) == (0, "ball", "y", 410, 410 + 1e-9)


def test_blame_reads_as_a_sentence_and_puts_the_worst_first(golden):
    found = simcore.diff(golden, replay_of({INK: 500, GRAVITY: 6000, "ticks": 200}))
    assert "level.hero.gravity 2000 → 6000 turns won into lost; the other two edits change nothing" in str(
        found
    )
    found = simcore.diff(golden, replay_of({BOUNCE: 0.6, JUMP_SPEED: 300}))
    assert (found.blamed[0], found.cause) == (JUMP_SPEED, "level.hero.jump_speed 600 → 300")


def test_one_edit_is_found_among_many():
    grid = {"level.tiles.rows": ["." * 160, "@" + "." * 159, "#" * 160], "level.bodies": []}
    decor = {f"level.tiles.rows.0.{column}": "#" for column in range(40, 160, 2)}
    found = simcore.diff(replay_of(grid), replay_of({**grid, **decor, "level.tiles.rows.1.18": "#"}))
    assert (len(found.changed), found.blamed) == (61, ["level.tiles.rows[1][18]"])
    assert "the other 60 edits change nothing" in str(found)


def test_an_edit_that_another_depends_on_is_cleared_if_harmless(golden):
    door = {"id": "door", "shape": {"box": [9, 9]}, "position": [300, 200]}
    changes = {"level.bodies.4": door, "script.3": {"tick": 5, "remove": "door"}}
    found = simcore.diff(golden, replay_of(changes))
    assert (found.first.tick, found.first.body, found.first.field) == (6, "door", "removed")
    assert found.blamed == ["script[3]"]


def test_a_rename_is_one_edit_and_is_cleared_with_what_refers_to_it():
    old = {"level.lose": {"out": "shelf"}, "level.bodies.1.spin": 1e-6}
    new = {**old, "level.lose": {"out": "ledge"}, "level.bodies.1.id": "ledge", GRAVITY: 2200}
    found = simcore.diff(replay_of(old), replay_of(new))
    assert sorted(found.changed) == ["level.bodies.ledge.id", GRAVITY, "level.lose.out"]
    assert found.blamed == [GRAVITY]


def test_blame_says_so_when_it_runs_out_of_tries(golden, monkeypatch):
    monkeypatch.setattr("simcore.compare.causes._MAX_RUNS", 4)
    found = simcore.diff(golden, replay_of({"ticks": 160, GRAVITY: 2200, INK: 500}))
    assert found.blamed == [GRAVITY, INK]
    assert "level.pen.ink added (500) could not be tried alone" in str(found)


def test_expect_is_not_an_input(golden):
    assert simcore.diff(golden, replay_of({"expect.outcome": "won"})).changed == []


def test_it_tells_the_input_and_the_contact_just_before(golden):
    text = str(simcore.diff(golden, replay_of({BOUNCE: 0.6})))
    assert "hold jump for 30 ticks at tick 40" in text
    assert "ball touched shelf at tick 48" in text


def test_the_contact_is_what_was_met_last_and_none_from_before_the_last_input():
    def explained(edit, script, row="@.o......."):
        tiles = {"rows": [row, "####~~####"], "legend": {"~": {"tags": ["ice"]}}}
        scene = {"ticks": 60, "level": {"tiles": tiles}, "script": [{"tick": 0, "press": "right"}, *script]}
        return str(simcore.diff(replay_of(base=scene), replay_of(edit, scene)))

    assert "contact  hero touched pickup at" in explained({"level.hero": {"max_speed": 380}}, [])
    late = [{"tick": 30, "hold": "jump", "ticks": 5}]
    assert "contact" not in explained({"level.hero": {"jump_speed": 500}}, late)
    assert "contact  hero touched ice at" in explained({"level.hero": {"max_speed": 380}}, [], "...@......")


def test_a_goal_and_a_spike_are_two_events_and_so_are_two_coins():
    def run(row):
        scene = {"level": {"tiles": {"rows": [row, "#" * 7]}}, "script": [{"tick": 0, "press": "right"}]}
        return replay_of(base=scene)

    found = simcore.diff(run("@.o...G"), run("@..o.^G"))
    assert [(one.tile, one.a is None, one.b is None) for one in found.events if one.tile] == [
        ("tile [2, 0]", False, True), ("tile [3, 0]", True, False),
        ("hazard", True, False), ("goal", False, True)
    ]  # fmt: skip
    assert "missing: touch (hero, goal) at" in str(found)
    assert "retimed: touch (hero, goal) from" in str(simcore.diff(run("@.....G"), run("@....G.")))


def test_the_end_of_a_hold_counts_as_the_last_input():
    scene = {"ticks": 40, "level": {"tiles": {"rows": ["@", "#"]}, "hero": {"jump_cut": 1}}}
    scene["script"] = [{"tick": 3, "hold": "jump", "ticks": 5}]
    found = simcore.diff(replay_of(base=scene), replay_of({"level.hero.jump_cut": 0.5}, scene))
    assert found.first.tick == 9
    assert "release jump at tick 8" in str(found)


def test_a_run_that_only_goes_on_for_longer_is_motion():
    scene = {"ticks": 10, "level": {"bodies": [ball("ball", 0, 0)]}}
    found = simcore.diff(replay_of(base=scene), replay_of({"ticks": 20}, scene))
    assert (found.verdict, found.first.tick, found.first.field) == ("motion", 11, "ticks")


def test_it_tells_whether_the_runs_rejoin(golden):
    found = simcore.diff(golden, replay_of({GRAVITY: 2010}))
    assert found.rejoin == 75
    assert "rejoin at tick 75" in str(found)
    found = simcore.diff(golden, replay_of({"script.0.tick": 11}))
    assert found.rejoin is None
    assert "do not rejoin" in str(found)


def test_events_are_gained_lost_or_retimed(golden):
    changes = {GRAVITY: 2200, "level.tiles.rows.1.15": ".", "script.3": {"tick": 90, "emit": "shout"}}
    found = simcore.diff(golden, replay_of(changes))
    assert [(e.type, e.a, e.b) for e in found.events] == [
        ("land", 75, 72),
        ("pickup", 86, None),
        ("shout", None, 91),
    ]


def test_the_event_left_over_is_the_one_that_fits_worst():
    old, new = (
        replay_of({"script": [{"tick": tick, "emit": "beat"} for tick in ticks]})
        for ticks in ((9, 49, 89), (50, 90))
    )
    assert [(e.a, e.b) for e in simcore.diff(old, new).events] == [(10, None), (50, 51), (90, 91)]


@pytest.mark.parametrize(("shift", "verdict"), [(0.0099, "drift"), (0.0101, "motion")])
def test_the_tolerance_is_held_to_exact_poses_not_rounded_ones(shift, verdict):
    scene = {"ticks": 1500, "level": {"gravity": [0, 0], "bodies": [ball("ball", 0, 0, velocity=[1, 0])]}}
    old, new = replay_of(base=scene), replay_of({"level.bodies.0.position.0": shift}, scene)
    assert simcore.diff(old, new).verdict == verdict
    assert simcore.diff(old, new, tolerance=0.02).verdict == "drift"
    assert simcore.diff(old, new, tolerance=0.005).verdict == "motion"


def test_a_difference_late_in_a_long_run_is_found():
    scene = {"ticks": 2500, "level": {"gravity": [0, 0], "bodies": [ball("ball", 0, 0)]}}
    push = {"script": [{"tick": 2047, "set": "ball", "velocity": [0, 60]}]}
    first = simcore.diff(replay_of(base=scene), replay_of(push, scene)).first
    assert (first.tick, first.field, first.a, first.b) == (2048, "y", 0, pytest.approx(1))


def from_elsewhere(folder, changes, **header):
    """A run of the edited course whose file says that it is of the plain one, as another build's would."""
    file = folder / "elsewhere.replay"
    replay_of(changes).save(file)
    unpacker = msgpack.Unpacker()
    unpacker.feed(data := file.read_bytes())
    record = {key: value for key, value in unpacker.unpack().items() if key != "checksum"}
    plain = simcore.Scenario.model_validate(edited()).to_data()
    file.write_bytes(pack_with_checksum({**record, "scenario": plain, **header}) + data[unpacker.tell() :])
    return file


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({"rules": 0}, "simcore changed: the golden was recorded under rules version 0"),
        ({"canary": "0" * 16}, "another engine build"),
        ({}, "simcore changed, or the file was altered"),
    ],
)
def test_a_changed_build_is_told_from_a_changed_level(golden, tmp_path, header, cause):
    old = from_elsewhere(tmp_path, {GRAVITY: 2200}, **header)
    found = simcore.diff(old, golden)
    assert (found.verdict, found.first.tick, found.first.body, found.changed) == ("events", 41, "hero", [])
    assert found.cause.startswith(cause)
    innocent = simcore.diff(old, replay_of({INK: 500}))
    assert (innocent.changed, innocent.blamed, innocent.cause) == ([INK], [], found.cause)
    guilty = simcore.diff(old, replay_of({JUMP_SPEED: 300}))
    assert guilty.blamed == [JUMP_SPEED]
    assert cause in guilty.cause


def test_an_old_build_is_not_accused_of_an_edit_when_its_run_repeats(tmp_path):
    found = simcore.diff(from_elsewhere(tmp_path, {}, rules=0, canary="0" * 16), replay_of({GRAVITY: 2200}))
    assert found.cause == "level.hero.gravity 2000 → 2200"


def test_hashes_place_a_difference_that_stored_poses_hide(golden, tmp_path):
    found = simcore.diff(from_elsewhere(tmp_path, {JUMP_SPEED: 600 + 1e-9}, canary="0" * 16), golden)
    assert (found.verdict, found.first.tick, found.first.field) == ("drift", 41, "hash")


def test_the_contact_comes_from_the_run_that_can_be_simulated(golden, tmp_path):
    found = simcore.diff(from_elsewhere(tmp_path, {BOUNCE: 0.6}, rules=0), golden)
    assert "contact  ball touched shelf at tick 48\n" in str(found)


def test_a_replay_whose_scenario_no_longer_runs_still_diffs(golden, tmp_path):
    found = simcore.diff(from_elsewhere(tmp_path, {GRAVITY: 2200}, scenario={"level": {"wind": 3}}), golden)
    assert (found.verdict, found.first.tick) == ("events", 41)
    assert "no longer runs" in str(found)


def test_a_diff_survives_pickling(golden):
    found = simcore.diff(golden, replay_of({GRAVITY: 2200}))
    assert pickle.loads(pickle.dumps(found)).to_data() == found.to_data()


def test_the_command_prints_json_and_exits_by_the_verdict(golden, tmp_path):
    golden.save(old := tmp_path / "old.replay")
    new = write_course(tmp_path / "new.sim.json", {GRAVITY: 2010})
    done = cli("diff", old, new, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["verdict"], found["changed"]) == (1, "motion", [GRAVITY])
    assert [found["first"][key] for key in ("tick", "body", "field")] == [41, "hero", "y"]
    assert cli("diff", old, new, "--allow", "motion").returncode == 0
    done = cli("diff", old, tmp_path / "absent.replay")
    assert (done.returncode, done.stdout) == (2, "")
    assert "absent.replay: cannot be read" in done.stderr


@pytest.mark.parametrize(
    "rest",
    [
        {"role": "pickup", "position": [100, 47]},
        {"path": {"points": [[100, 47], [100, 400]], "speed": 900}},
        {"role": "hazard", "position": [100, 47]},
    ],
)
def test_renaming_any_body_passes_and_is_told(rest):
    def replay(name, **changes):
        body = {"id": name, "shape": {"circle": 8}, **rest, **changes}
        level = {"tiles": {"rows": ["@.......", "########"]}, "bodies": [body]}
        return simcore.run(simcore.Scenario(level=level, script=[{"tick": 0, "press": "right"}], ticks=40))

    found = simcore.diff(replay("coin"), replay("gem"))
    assert (found.verdict, found.blamed) == ("identical", [])
    assert "renamed: coin → gem" in str(found)
    found = simcore.diff(replay("coin"), replay("gem", shape={"circle": 30}))
    assert found.blamed == ([] if found.verdict == "identical" else ["level.bodies.gem.shape.circle"])
    assert all(change.a and change.b for change in found.events)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda item: item | {"tick": item["tick"] + 1}, "every input is one tick later"),
        (
            lambda item: item | {"tick": item["tick"] - 2 * (item["tick"] > 500)},
            "7 inputs are two ticks sooner",
        ),
        (lambda item: item | {"hold": "left"}, '`hold` "jump" → "left" in every input'),
        (lambda item: item["tick"] < 500 and item, "7 inputs removed"),
    ],
)
def test_a_like_change_to_many_inputs_is_one_edit(monkeypatch, change, words):
    script = [{"tick": 40 * n, "hold": "jump", "ticks": 5} for n in range(20)]
    level = {"tiles": {"rows": ["@.", "##"]}}
    old, new = (
        simcore.run(simcore.Scenario(level=level, script=inputs, ticks=800))
        for inputs in (script, list(filter(None, map(change, script))))
    )
    monkeypatch.setattr("simcore.compare.causes.run", None)  # One edit needs no trial.
    found = simcore.diff(old, new)
    assert found.cause == f"script ({words})"
    assert found.blamed == found.changed and len(found.changed) in (7, 20)


def test_long_blame_reports_its_progress(golden, caplog):
    with caplog.at_level("INFO", "simcore.progress"):
        str(simcore.diff(golden, replay_of({GRAVITY: 2200, INK: 500})))
    assert "finding the edit to blame: run 3 of at most 100" in caplog.messages
