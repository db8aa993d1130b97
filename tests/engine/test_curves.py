"""Bézier curves, and the movers that follow them."""

import json
import math
import random
from itertools import pairwise

import pytest
from pytest import approx

from simcore.formats.curves import sample_curve
from support.commands import cli
from support.scenarios import box, play, track
from support.transforms import in_every_view

ARCH = [[0, 0], [0, 100], [100, 100], [100, 0]]  # 200 long.


def follower(**path):
    return {"bodies": [{"id": "m", "shape": {"box": [8, 4]}, "path": path}]}


def places(frames):
    return [(state.x, state.y) for state in track(frames, "m")]


@pytest.mark.parametrize("count", [2, 3, 4, 9, 64])
def test_control_points_make_one_curve_of_any_degree(count):
    draw = random.Random(count)
    controls = [(draw.uniform(-99, 99), draw.uniform(-99, 99)) for _ in range(count)]
    for step, sample in enumerate(sample_curve(controls, 60, even=False)):
        t, n = step / 60, count - 1
        weights = [math.comb(n, i) * t**i * (1 - t) ** (n - i) for i in range(count)]
        expected = [
            sum(w * point[axis] for w, point in zip(weights, controls, strict=True)) for axis in (0, 1)
        ]
        assert [sample["x"], sample["y"]] == approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("controls", "first", "last"),
    [
        ([(100, 0), (0, 0)], 180, 180),
        ([(0, 0), (-5, -5)], -135, -135),
        ([(0, 0), (0, 0), (0, 100), (100, 100)], 90, 0),
        ([(0, 0), (100, 0), (100, -100), (100, -100)], 0, -90),
        ([(0, 0), (0, 0), (0, 0), (-9, 0), (-9, 0), (-9, 0)], 180, 180),
        ([(0, 0), (100, 0), (0, 0)], 0, 180),
        ([(7, 7), (7, 7), (7, 7)], 0, 0),
    ],
)
@pytest.mark.parametrize("even", [False, True])
def test_rotate_is_the_heading_over_the_full_circle_and_never_nan(controls, first, last, even):
    samples = sample_curve(controls, 60, even)
    assert (samples[0]["rotate"], samples[-1]["rotate"]) == (first, last)
    assert all(math.isfinite(value) for sample in samples for value in sample.values())


@pytest.mark.parametrize("controls", [ARCH, [{"x": x, "y": y} for x, y in ARCH]])
def test_the_path_command_prints_one_more_sample_than_steps(tmp_path, controls):
    (tmp_path / "controls.json").write_text(json.dumps(controls))
    samples = json.loads(cli("path", tmp_path / "controls.json").stdout)
    assert (len(samples), samples[30]) == (61, {"x": 50, "y": 75, "rotate": 0})
    even = [
        (s["x"], s["y"])
        for s in json.loads(cli("path", tmp_path / "controls.json", "--even", "--steps", 200).stdout)
    ]
    assert [math.dist(a, b) for a, b in pairwise(even)] == approx([1] * 200, rel=0.001)


@in_every_view
@pytest.mark.parametrize("timing", [{"speed": 100}, {"ticks": 120}])
def test_a_mover_keeps_an_even_speed(view, timing):
    found = places(view.play(follower(bezier=ARCH, **timing), ticks=130))
    assert [math.dist(a, b) for a, b in pairwise(found[:121])] == approx([100 / 60] * 120, rel=0.001)
    assert found[60] == approx((50, 75))
    assert set(found[120:]) == {(100, 0)}


@in_every_view
def test_pace_by_parameter_shares_the_time_equally_among_curves(view):
    found = places(
        view.play(follower(bezier=[ARCH, [[100, 0], [110, 0]]], ticks=80, pace="parameter"), ticks=80)
    )
    assert (*found[10], *found[60]) == approx((15.625, 56.25, 105, 0))


@in_every_view
@pytest.mark.parametrize(
    ("repeat", "points", "expected"),
    [
        ("once", [[0, 0], [30, 0], [30, 40]], {30: (30, 0), 70: (30, 40), 100: (30, 40)}),
        ("ping_pong", [[0, 0], [30, 0], [30, 40]], {70: (30, 40), 100: (30, 10), 150: (10, 0)}),
        ("loop", [[0, 0], [30, 0], [30, 40]], {69: (30, 39), 70: (0, 0), 80: (10, 0)}),
        ("loop", [[0, 0], [30, 0], [30, 40], [0, 0]], {95: (15, 20), 120: (0, 0), 130: (10, 0)}),
    ],
)
def test_what_a_mover_does_at_the_end(view, repeat, points, expected):
    found = places(view.play(follower(points=points, speed=60, repeat=repeat), ticks=150))
    for tick, place in expected.items():
        assert found[tick] == approx(place, abs=1e-9)


def test_a_facing_mover_turns_along_its_path_without_leaps():
    ring = [[[0, 0], [90, 0], [90, 99], [0, 99]], [[0, 99], [-90, 99], [-90, 0], [0, 0]]]
    frames = play(follower(bezier=ring, ticks=100, face=True, repeat="loop"), ticks=200)
    assert [frames[tick].bodies["m"].angle for tick in range(0, 201, 25)] == approx(
        range(0, 721, 90), abs=1e-6
    )


def test_a_movers_poses_do_not_depend_on_whether_there_are_rigid_bodies():
    level = follower(bezier=ARCH, speed=77, face=True, repeat="ping_pong")
    crowded = {"bodies": [*level["bodies"], box("crate", 40, 90, 60, 110, dynamic=True)]}
    assert track(play(level, ticks=300), "m") == track(play(crowded, ticks=300), "m")


def test_a_waiting_mover_starts_when_it_is_woken():
    level = {
        "bodies": [{"id": "m", "shape": {"circle": 5}, "velocity": [60, 0], "spin": 30, "waiting": True}]
    }
    last = play(level, [{"tick": 20, "wake": "m"}], 50)[-1].bodies["m"]
    assert (last.x, last.angle) == approx((30, 15))


@in_every_view
def test_a_crate_rides_a_platform_along_a_curve(view):
    platform = box("m", -40, -4, 40, 4, friction=1, path={"bezier": ARCH, "speed": 50})
    frames = view.play(
        {"bodies": [platform, box("crate", -8, 4, 8, 20, dynamic=True, friction=1)]}, ticks=240
    )
    for frame in frames:
        crate, under = frame.bodies["crate"], frame.bodies["m"]
        assert (crate.x - under.x, crate.y - under.y) == approx((0, 12), abs=0.35)
