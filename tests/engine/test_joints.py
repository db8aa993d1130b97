import math

import pytest
from pytest import approx

from support.scenarios import ball, box, floor, mover, play, track
from support.transforms import in_both_directions, in_every_view


def joint(kind, first, second, *anchors, **others):
    return {
        "type": kind,
        "bodies": [first, second],
        **({"anchors": list(anchors)} if anchors else {}),
        **others,
    }


def reach(frames, name, x=0, y=0):
    return [math.hypot(state.x - x, state.y - y) for state in track(frames, name)]


@in_every_view
@pytest.mark.parametrize("kind", ["rod", "rope"])
def test_a_pendulum_swings_in_the_time_that_its_length_gives(view, kind):
    start = [100 * math.sin(0.1), -100 * math.cos(0.1)]
    level = {"bodies": [ball("bob", *start, 4)], "joints": [joint(kind, "world", "bob", [0, 0], start)]}
    frames = view.play(level, ticks=120)
    assert reach(frames, "bob") == approx([100] * 121, abs=0.05)
    half_period = min(range(121), key=lambda tick: frames[tick].bodies["bob"].x)
    assert half_period == approx(60 * math.pi * math.sqrt(100 / 320), abs=1)


@in_every_view
def test_a_rope_goes_slack_and_a_rod_does_not(view):
    for kind, height in (("rope", -80), ("rod", 80)):
        tie = joint(kind, "bob", "world", [0, 50], [0, 0], length=80)
        level = {"bodies": [ball("bob", 0, 50, 4)], "joints": [tie], "bounds": [-200, -200, 200, 200]}
        frames = view.play(level, ticks=150)
        assert frames[-1].bodies["bob"].y == approx(height, abs=0.5)


@in_every_view
@pytest.mark.parametrize("order", [1, -1])
def test_a_motor_turns_counter_clockwise_up_to_its_limit(view, order):
    pivot = joint(
        "pivot",
        *["arm", "world"][::order],
        [0, 0],
        motor={"speed": 45, "max_torque": 1e14 * view.scale**4},
        limits=[-10, 60],
    )
    frames = view.play({"bodies": [box("arm", 0, -4, 80, 4, dynamic=True)], "joints": [pivot]}, ticks=120)
    assert frames[60].bodies["arm"].angle == approx(45, abs=0.3)
    assert frames[-1].bodies["arm"].angle == approx(60, abs=0.5)
    assert reach(frames, "arm") == approx([40] * 121, abs=0.3)


@in_both_directions
@pytest.mark.parametrize(("share", "holds"), [(1.1, True), (0.9, False)])
def test_a_motor_gives_no_more_than_its_torque(view, share, holds):
    pivot = joint("pivot", "world", "arm", [0, 0], motor={"speed": 0, "max_torque": share * 640 * 320 * 40})
    frames = view.play({"bodies": [box("arm", 0, -4, 80, 4, dynamic=True)], "joints": [pivot]})
    assert (abs(frames[-1].bodies["arm"].angle) < 0.5) == holds


@pytest.mark.parametrize("density", [0.5, 3])
def test_a_torque_spins_a_disc_up_as_its_inertia_allows(density):
    pivot = joint("pivot", "world", "disc", motor={"speed": 9000, "max_torque": 1e5})
    frames = play({"bodies": [ball("disc", 0, 0, density=density)], "joints": [pivot]})
    inertia = density * math.pi * 10**4 / 2
    assert math.radians(frames[60].bodies["disc"].spin) == approx(1e5 / inertia)


@in_every_view
def test_limits_count_from_the_first_angle(view):
    flap = {"id": "flap", "shape": {"box": [80, 8], "offset": [40, 0]}, "angle": 30, "dynamic": True}
    frames = view.play(
        {"bodies": [flap], "joints": [joint("pivot", "world", "flap", [0, 0], limits=[-20, 5])]}
    )
    assert frames[-1].bodies["flap"].angle == approx(10, abs=0.3)


@in_every_view
def test_welded_bodies_move_as_one(view):
    bodies = [ball("a", -20, 0, velocity=[0, 60], angle=25), ball("b", 20, 0, velocity=[0, -60])]
    last = view.play({"gravity": [0, 0], "bodies": bodies, "joints": [joint("weld", "a", "b")]})[-1].bodies
    assert math.dist((last["a"].x, last["a"].y), (last["b"].x, last["b"].y)) == approx(40, abs=0.2)
    assert last["a"].angle - last["b"].angle == approx(25, abs=0.1)
    assert math.radians(last["b"].spin) == approx(-60 * 20 / (20**2 + 10**2 / 2), rel=0.02)


@in_every_view
@pytest.mark.parametrize(("collide", "height"), [(False, -60), (True, 10)])
def test_joined_bodies_meet_only_if_asked(view, collide, height):
    rope = joint("rope", "floor", "ball", [0, 0], [0, 30], length=60, collide=collide)
    frames = view.play(
        {"bodies": [floor(), ball("ball", 0, 30), ball("free", 99, 30)], "joints": [rope]}, ticks=120
    )
    assert [state.y for state in frames[-1].bodies.values()] == approx([height, 10], abs=0.2)


@in_every_view
def test_a_mover_tows_what_is_tied_to_it(view):
    crane = mover("crane", -5, -5, 5, 5, by=(0, 100), speed=60)
    frames = view.play(
        {"bodies": [crane, ball("load", 0, -50)], "joints": [joint("rod", "crane", "load")]}, ticks=150
    )
    assert frames[-1].bodies["load"].y == approx(50, abs=0.1)


@pytest.mark.parametrize("name", ["string", "hook"])
def test_removing_a_joint_or_one_of_its_bodies_lets_go(name):
    level = {
        "bodies": [box("hook", -5, -5, 5, 5), ball("sweet", 0, -50)],
        "joints": [joint("rope", "hook", "sweet", id="string")],
    }
    frames = play(level, [{"tick": 30, "remove": name}], 90)
    assert (frames[30].bodies["sweet"].vy, frames[90].bodies["sweet"].vy) == approx((0, -320), abs=0.01)


def test_joints_between_bodies_that_cannot_give_way_stay_finite():
    bodies = [ball("a", 0, 0, waiting=True), ball("b", 30, 0, waiting=True, fixed_angle=True)]
    joints = [joint("weld", "a", "b"), joint("pivot", "b", "world", motor={"speed": 90}, limits=[-5, 5])]
    frames = play({"bodies": bodies, "joints": joints}, [{"tick": 9, "wake": "b"}, {"tick": 19, "wake": "a"}])
    assert (frames[-1].bodies["a"].x, frames[-1].bodies["a"].y) == approx((0, 0), abs=0.1)
