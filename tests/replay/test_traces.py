"""Traces from other engines: reading, diffing, expectations and goldens."""

import json
import re
import subprocess
import sys

import pytest

import simcore
from simcore.golden.results import Policy, run_test
from simcore.replay.trace import trace_line
from simcore.subjects.level.playback import exact_frames
from support.commands import cli
from support.course import replay_of
from support.paths import ROOT
from support.scenarios import scenario

MANUAL = (ROOT / "docs" / "traces.md").read_text(encoding="utf-8")

# A game of its own, y down, that follows the same rules as the hero. It is won at tick 60.
PYGAME_LOOP = """
import os, sys
os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
import pygame

pygame.display.init()
screen, gravity = pygame.display.set_mode((640, 480)), float(sys.argv[1])
keys = {10: pygame.K_d, 20: pygame.K_w}
player = pygame.sprite.Sprite(group := pygame.sprite.Group())
player.image, player.rect = pygame.Surface((24, 30)), pygame.Rect(4, 418, 24, 30)
player.position, speed, running = pygame.Vector2(player.rect.center), pygame.Vector2(), False
with open("game.jsonl", "w") as file:
    record(file, 0, {"Player": player})
    for tick in range(60):
        events = []
        if tick in keys:
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=keys[tick]))
        for event in pygame.event.get(pygame.KEYDOWN):
            running = running or event.key == pygame.K_d
            if event.key == pygame.K_w:
                speed.y, events = -600, ["jump"]
        speed.x = min(speed.x + 25 * running, 400)
        speed.y += gravity / 60 * bool(speed.y or player.position.y < 433)
        player.position += speed / 60
        if speed.y > 0 and player.position.y > 433 - 1e-6:
            player.position.y, speed.y, events = 433, 0, ["land"]
        player.rect.center = player.position
        group.draw(screen)
        pygame.display.flip()
        record(file, tick + 1, {"Player": player}, events + ["won"] * (tick == 59))
"""


def block(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


@pytest.fixture(scope="module")
def golden():
    return replay_of()


@pytest.fixture
def frames(golden):
    return [json.loads(trace_line(frame)) for frame in exact_frames(golden.scenario)]


@pytest.fixture
def load(tmp_path):
    def load(frames, **options):
        (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, frames)))
        return simcore.load_trace(tmp_path / "t.jsonl", **options)

    return load


def test_the_manuals_recorder_and_test_file_work_on_a_real_pygame_loop(tmp_path):
    def play(gravity):
        program = [sys.executable, "-c", block("python") + PYGAME_LOOP, str(gravity)]
        subprocess.run(program, cwd=tmp_path, check=True, capture_output=True)

    play(2000)
    won = {"all": [{"once": {"event": "jump"}}], "ticks": 40}  # Frames 21 to 60.
    level = {"tiles": {"rows": ["@", "#" * 20]}, "win": won}
    ours = simcore.run(scenario(level, [{"tick": 10, "press": "d"}, {"tick": 20, "press": "w"}], ticks=99))
    ours.save(tmp_path / "level.replay")
    options = ["--y-down", "--origin", "0,480", "--rename", "Player=hero", "--json"]
    done = cli("diff", "level.replay", "game.jsonl", *options, cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (0, "identical")

    test = tmp_path / "game.trace.toml"
    test.write_text(block("toml"))
    assert "wrote game.golden.jsonl" in cli("test", "--update", cwd=tmp_path).stdout
    assert run_test(test, Policy()).ok
    play(2200)
    found = run_test(test, Policy()).diff
    assert (found.verdict, found.first.tick, found.first.body, found.first.field) == (
        "events",
        21,
        "hero",
        "y",
    )
    assert [(change.type, change.a, change.b) for change in found.events] == [("land", 55, 52)]


def test_both_kinds_of_dump_are_identical_to_their_replay(golden, frames, load):
    rounded = load(json.loads(trace_line(frame)) for frame in golden.frames())
    exact = load(frames)
    for trace in (rounded, exact):
        assert simcore.diff(golden, trace).verdict == simcore.diff(trace, golden).verdict == "identical"
    assert simcore.diff(rounded, exact).verdict == "drift"


@pytest.mark.parametrize(
    ("field", "by", "verdict"),
    [("x", 1e-9, "drift"), ("y", 0.5, "motion"), ("angle", 0.5, "motion"), ("vx", 3, "drift")],
)
def test_one_altered_value_is_found(golden, frames, load, field, by, verdict):
    whole = load(frames)
    frames[30]["bodies"]["ball"][field] += by
    for old in (golden, whole):
        found = simcore.diff(old, load(frames))
        assert (found.verdict, found.first.tick, found.first.body, found.first.field) == (
            verdict,
            30,
            "ball",
            field,
        )
        assert found.rejoin == (31 if verdict == "motion" else None)


@pytest.mark.parametrize(
    ("new", "options", "verdict"),
    [
        ({"x": 0.007, "y": 0.007}, {}, "drift"),  # 0.0099 px away.
        ({"x": 0.008, "y": 0.008}, {}, "motion"),  # 0.0113 px away.
        ({"angle": 359.995}, {}, "drift"),
        ({"angle": 359.5}, {}, "motion"),
        ({"angle": 0.5}, {"angle_tolerance": 1}, "drift"),
        ({"angle": 0.5}, {"tolerance": 1}, "motion"),
    ],
)
def test_the_tolerances_are_a_straight_distance_and_the_shorter_turn(load, new, options, verdict):
    a, b = (load([{"tick": 0, "bodies": {"b": {"x": 0, "y": 0, "angle": 0} | pose}}]) for pose in ({}, new))
    assert simcore.diff(a, b, **options).verdict == verdict


def test_a_touch_is_the_same_whichever_body_is_named_first(load):
    def touch(*bodies):
        return load([{"tick": 0, "bodies": {}, "events": [{"type": "touch", "bodies": bodies}]}])

    assert simcore.diff(touch("a", "b"), touch("b", "a")).verdict == "identical"
    assert simcore.diff(touch("a", "b"), touch("c", "a")).verdict == "events"


@pytest.mark.parametrize(("by", "verdict"), [(1e-9, "drift"), (0.005, "drift"), (0.3, "motion")])
def test_the_rounding_in_a_plain_dump_does_not_hide_where_it_differs(golden, load, by, verdict):
    frames = [json.loads(trace_line(frame)) for frame in golden.frames()]
    frames[30]["bodies"]["ball"]["y"] += by
    for found in (simcore.diff(golden, load(frames)), simcore.diff(load(frames), golden)):
        assert (found.verdict, found.first.tick, found.first.body) == (verdict, 30, "ball")


def test_axes_units_ticks_and_names_are_converted(load):
    body = {"x": 3, "y": 11, "angle": 30, "vx": 1, "vy": 2, "spin": 5}
    lines = [
        {"tick": 99, "bodies": {}},
        {"tick": 101, "bodies": {"P": body}, "events": [{"type": "t", "body": "P"}]},
    ]
    trace = load(lines, y_down=True, origin=(1, 15), scale=32, tick_offset=-100, rename={"P": "hero"})
    (frame,) = trace.frames()
    assert (frame.tick, frame.events[0].body) == (1, "hero")
    assert frame.bodies == {"hero": simcore.BodyState(64, 128, -30, 32, -64, -5)}


def test_what_a_trace_leaves_out_is_not_held_against_it(golden, frames, load):
    for frame in frames:
        frame["bodies"]["crate"]["angle"] += 720
        frame["bodies"]["stroke-1" if frame["tick"] > 20 else "lift"].pop("vy")
        frame["events"] = [event["type"] for event in frame["events"]]
    assert simcore.diff(golden, load(frames, origin=(1e-12, 0))).verdict == "identical"
    spinning = replay_of({"level.bodies.0.spin": 90})
    bare = [json.loads(trace_line(frame, without_angle=["ball"])) for frame in spinning.frames()]
    assert simcore.diff(spinning, load(bare)).verdict == "identical"


def test_missing_frames_and_bodies_are_never_identical(golden, frames, load):
    gap = simcore.diff(golden, load(frames[:5] + frames[6:]))
    assert (gap.verdict, gap.first.tick, gap.first.field) == ("drift", 5, "frame")
    assert simcore.diff(golden, load(frames[:-1])).verdict == "outcome"
    del frames[7]["bodies"]["lift"]
    lone = simcore.diff(golden, load(frames))
    assert (lone.verdict, lone.first.tick, lone.first.body, lone.first.field) == (
        "motion",
        7,
        "lift",
        "present",
    )
    with pytest.raises(simcore.ReplayError, match="share no tick"):
        simcore.diff(golden, load(frames, tick_offset=1000))


def test_a_trace_is_held_to_an_expect(frames, load):
    trace = load([*frames[:50], *frames[51:], {"tick": 500, "bodies": {}}])
    at = {"tick": 26, "body": "hero", "position": [72.67, 47]}
    assert simcore.check(trace, {"outcome": "won", "by_tick": 110, "events": {"jump": 1}, "at": [at]}) == []
    wrong = {"by_tick": 109, "events": {"jump": 2}, "at": [{**at, "tick": 27}, {**at, "tick": 50}]}
    places = [failure.split(":")[0] for failure in simcore.check(trace, wrong)]
    assert places == ["expect.by_tick", "expect.events.jump", "expect.at[0]", "expect.at[1]"]
    with pytest.raises(simcore.SimcoreError, match="holds no `expect`"):
        simcore.check(trace)


def test_a_trace_test_needs_its_trace_and_may_share_a_scenarios_expect(tmp_path, frames, load):
    (test := tmp_path / "t.trace.toml").write_text('expect = "level.sim.toml"')
    (tmp_path / "level.sim.toml").write_text('level = {}\nexpect = { outcome = "lost" }')
    assert "t.jsonl: cannot be read" in run_test(test, Policy()).error
    load(frames)
    result = run_test(test, Policy())
    assert "expected lost" in result.failed[0]
    assert not result.acceptable


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_reads_like_a_clean_one(tmp_path, encoding):
    line = '{"Tick": 1.0, "Bodies": {"Héro": {"X": 1, "Y": 2, "hp": 3}}, "Events": [{"Type": "won"}]}'
    (tmp_path / "t.log").write_bytes(f"\r\n{line} \r\n\r\n".encode(encoding))
    trace = simcore.load_trace(tmp_path / "t.log")
    assert (trace.outcome, trace.frame(1).bodies) == ("won", {"Héro": simcore.BodyState(1, 2, 0)})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"tick": 1, "bodies": {"a"', "not valid JSON"),
        ("[1, 2]", "must be one frame"),
        ('{"bodies": {}}', "tick: is required"),
        ('{"tick": 0, "bodies": {}}', "tick: is 0, after 0"),
        ('{"tick": 1.5, "bodies": {}}', "tick: must be a whole number"),
        ('{"tick": 1e9, "bodies": {}}', "tick: is over the limit"),
        ('{"tick": 1, "bodys": {}}', "bodies: is required"),
        ('{"tick": 1, "bodies": [1]}', "bodies: must be a table"),
        ('{"tick": 1, "bodies": {"a": {"x": 1}}}', "bodies.a.y: is required"),
        ('{"tick": 1, "bodies": {"a": {"x": NaN, "y": 1}}}', "bodies.a.x: must be a finite number"),
        ('{"tick": 1, "bodies": {"a": {"x": "1", "y": 1}}}', "bodies.a.x: must be a finite number"),
        ('{"tick": 1, "events": [{}]}', "events: each needs a type"),
        ('{"tick": 1, "events": [{"type": "t", "body": 3}]}', "events: `body` must be a name"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, message):
    (tmp_path / "t.jsonl").write_text('{"tick": 0, "bodies": {}}\n\n' + line)
    with pytest.raises(simcore.ReplayError, match=re.escape(f"t.jsonl: line 3: {message}")):
        simcore.load_trace(tmp_path / "t.jsonl")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rename": {"bal": "b"}}, "did you mean 'ball'"),
        ({"rename": {"ball": "hero"}}, "two bodies have the name 'hero'"),
        ({"scale": 0}, "scale: must be more than 0"),
        ({"tick_offset": -999}, "leaves no frame"),
    ],
)
def test_an_option_that_cannot_be_meant_is_refused(frames, load, options, message):
    with pytest.raises(simcore.SimcoreError, match=message):
        load(frames, **options)


def test_events_that_name_no_body_match_by_tick_on_either_side(load):
    events = "jump", {"type": "jump", "body": "hero"}
    bare, named = (load([{"tick": 0, "bodies": {}, "events": [event]}]) for event in events)
    assert simcore.diff(bare, named).verdict == simcore.diff(named, bare).verdict == "identical"


def test_runs_rejoin_only_when_every_body_has(load):
    def trace(**off):
        poses = (
            {name: {"x": int(tick in off.get(name, ())), "y": 0} for name in "ab"} for tick in range(600)
        )
        return load([{"tick": tick, "bodies": bodies} for tick, bodies in enumerate(poses)])

    found = simcore.diff(trace(), trace(a=[10, 400], b=[20, 300]))
    assert found.rejoin == 401 and "apart from tick 10" in str(found)
