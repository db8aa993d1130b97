"""The hero among movers and rigid bodies."""

import math

import pytest
from pytest import approx

from support.heroes import feet, grounded, hero, hold, press, xs
from support.scenarios import ball, box, events, floor, mover, play, ticks_of, track
from support.transforms import in_both_directions, in_every_view


def lift(by, speed, repeat="once", **others):
    return mover("lift", -30, -8, 30, 0, by, speed, repeat, **others)


@in_every_view
@pytest.mark.parametrize("role", ["solid", "one_way"])
@pytest.mark.parametrize(
    ("by", "speed"), [((0, 900), 120), ((0, 50), 180), ((0, -50), 180), ((70, -33), 180), ((0, -400), 2400)]
)
def test_a_lift_carries_the_hero_on_every_tick(view, role, by, speed):
    frames = view.play({"hero": hero(), "bodies": [lift(by, speed, "ping_pong", role=role)]}, ticks=120)
    assert all(grounded(frames))
    assert feet(frames) == approx([state.y + 4 for state in track(frames, "lift")], abs=1e-6)
    assert xs(frames) == approx([state.x for state in track(frames, "lift")], abs=1e-6)


@in_every_view
@pytest.mark.parametrize("role", ["solid", "one_way"])
def test_a_fast_lift_catches_a_falling_hero(view, role):
    frames = view.play({"hero": hero(feet=300), "bodies": [lift((0, 900), 3000, role=role)]}, ticks=15)
    assert feet(frames)[-1] == approx(750)


@in_every_view
def test_walking_adds_to_the_ride_and_a_jump_leaves_from_the_new_height(view):
    level = {"hero": hero(-20), "bodies": [lift((300, 400), 100)]}
    frames = view.play(level, [hold(0, "right", 10), press(20, "jump")], 21)
    assert xs(frames)[20] == approx(-20 + 20 + 20)
    assert feet(frames)[21] == approx(21 * 80 / 60 + 9.5)


@in_every_view
def test_a_carried_hero_stops_at_a_wall_unharmed(view):
    belt = mover("belt", -200, -8, 30, 0, by=(150, 0), speed=60)
    frames = view.play({"hero": hero(), "bodies": [belt, box("wall", 36, 0, 50, 60)]}, ticks=90)
    assert xs(frames) == approx([min(tick, 30) for tick in range(91)])
    assert all(grounded(frames))
    assert ticks_of(frames, "crushed") == []


@in_every_view
def test_a_lift_crushes_the_hero_against_a_ceiling(view):
    level = {"hero": hero(), "bodies": [lift((0, 200), 60), box("roof", -50, 30, 50, 40)]}
    frames = view.play(level)
    assert ticks_of(frames, "crushed") == ticks_of(frames, "lost") == [17]
    assert (xs(frames)[-1], feet(frames)[-1]) == approx((0, 16))


def test_a_crushed_hero_is_gone_when_the_run_goes_on():
    level = {
        "hero": hero(),
        "bodies": [lift((0, 200), 60), box("roof", -50, 30, 50, 40)],
        "lose": {"any": []},
    }
    frames = play(level)
    assert ticks_of(frames, "crushed") == [17]
    assert [frame.tick for frame in frames if "hero" in frame.bodies] == list(range(18))


@in_every_view
def test_a_nearly_level_ceiling_crushes_and_does_not_throw(view):
    roof = {"id": "roof", "shape": {"polygon": [[-90, 28], [90, 32], [90, 50], [-90, 50]]}}
    frames = view.play({"hero": hero(), "bodies": [lift((0, 200), 60), roof]})
    assert ticks_of(frames, "crushed") == [16]
    assert max(map(abs, xs(frames))) < 2


@in_every_view
def test_a_one_way_lift_leaves_the_hero_behind_at_a_ceiling(view):
    level = {
        "hero": hero(),
        "bodies": [floor(), lift((0, 200), 60, role="one_way"), box("roof", -50, 30, 50, 40)],
    }
    frames = view.play(level)
    assert (max(feet(frames)), feet(frames)[-1]) == approx((16, 0), abs=1e-6)
    assert ticks_of(frames, "crushed") == []


@in_every_view
def test_a_mover_pushes_the_hero_up_a_slope(view):
    ramp = {"id": "ramp", "shape": {"polygon": [[20, 0], [120, 0], [120, 100]]}}
    ram = mover("ram", -26, 0, -6, 200, by=(60, 0), speed=60)
    frames = view.play({"hero": hero(), "bodies": [floor(), ramp, ram]})
    assert (xs(frames)[-1], feet(frames)[-1]) == approx((60, 46))


@in_every_view
@pytest.mark.parametrize("order", [1, -1])
def test_two_movers_act_at_once_in_either_order(view, order):
    ram = mover("ram", -26, 0, -6, 200, by=(20, 0), speed=60)
    frames = view.play({"hero": hero(), "bodies": [lift((0, 200), 120), ram][::order]}, ticks=20)
    assert (xs(frames)[-1], feet(frames)[-1]) == approx((20, 40))
    jaws = [
        mover("a", -40, 0, -20, 30, by=(50, 0), speed=60),
        mover("b", 30, 0, 50, 30, by=(-50, 0), speed=60),
    ]
    assert ticks_of(view.play({"hero": hero(), "bodies": [floor(), *jaws[::order]]}), "crushed") == [20]


@in_every_view
@pytest.mark.parametrize("order", [1, -1])
def test_movers_that_hold_the_hero_exactly_between_them_do_not_crush(view, order):
    cage = [lift((90, 200), 150), mover("lid", -30, 14, 30, 20, by=(90, 200), speed=150)]
    frames = view.play({"hero": hero(), "bodies": cage[::order]}, ticks=100)
    assert (xs(frames)[-1], feet(frames)[-1]) == approx((90, 200))


@in_every_view
def test_of_two_floors_the_one_that_ends_higher_carries(view):
    ledge = box("ledge", 2, -40, 60, 0)
    for rise, height in ((1, 30), (-1, 0)):
        half = mover("lift", -60, -8, 2, 0, by=(0, 99 * rise), speed=60)
        assert feet(view.play({"hero": hero(), "bodies": [ledge, half]}, ticks=30))[-1] == approx(height)


@in_every_view
def test_a_turning_platform_carries_the_hero_by_its_foot(view):
    plank = box("plank", -100, -4, 100, 4, spin=15)
    frames = view.play({"hero": hero(60, 4), "bodies": [plank]}, ticks=120)
    assert all(grounded(frames))
    corner = xs(frames)[-1] + 6, feet(frames)[-1]
    assert math.hypot(*corner) == approx(math.hypot(66, 4), abs=0.01)
    assert math.degrees(math.atan2(corner[1], corner[0]) - math.atan2(4, 66)) == approx(30, abs=0.01)


@in_both_directions
def test_a_loop_that_starts_again_leaves_its_rider_behind(view):
    frames = view.play({"hero": hero(), "bodies": [lift((120, 0), 120, "loop")]}, ticks=65)
    assert (frames[60].bodies["lift"].x, xs(frames)[-1]) == approx((0, 118))
    assert not grounded(frames)[-1]


@in_every_view
def test_the_hero_stands_and_walks_on_a_drawn_bridge(view):
    level = {"hero": hero(10, 60), "bodies": [box("a", -40, -40, 30, 0), box("b", 170, -40, 240, 0)]}
    frames = view.play(level, [{"tick": 0, "stroke": [[0, 10], [200, 10]]}, hold(60, "right", 90)], 200)
    assert all(grounded(frames)[20:])
    assert xs(frames)[60:151] == approx([10 + 2 * tick for tick in range(91)], abs=0.2)
    assert feet(frames)[30:] == approx([20] * 171, abs=0.3)
    assert frames[-1].bodies["stroke-1"].x == approx(100, abs=0.2)


SEESAW = {
    "bodies": [box("floor", -200, -60, 200, -30), box("plank", -80, -4, 80, 4, dynamic=True, density=0.5)],
    "joints": [{"type": "pivot", "bodies": ["plank", "world"]}],
}


@in_every_view
def test_the_hero_weighs_a_seesaw_down(view):
    frames = view.play({"hero": hero(60, 4), **SEESAW}, ticks=180)
    # Its weight acts through its foot, and it turns with the plank: α = m·g·r / (I + m·r²).
    inertia = 640 * (160**2 + 8**2) / 12
    assert -math.radians(frames[10].bodies["plank"].spin) == approx(
        168 * 320 * 54 / (inertia + 168 * 54**2) / 6, rel=0.1
    )
    assert frames[-1].bodies["plank"].angle == approx(-19.1, abs=0.3)  # Its end is on the floor.
    assert all(grounded(frames))


@in_every_view
@pytest.mark.parametrize("density", [0.05, 1, 5])
def test_the_hero_pushes_a_crate_but_not_through_a_wall(view, density):
    crate = box("crate", 20, 0, 36, 16, dynamic=True, density=density)
    frames = view.play(
        {"hero": hero(), "bodies": [floor(), crate, box("wall", 100, 0, 102, 60)]}, [press(0, "right")], 300
    )
    assert max(state.x for state in track(frames, "crate")) < 92 + 1.5
    assert (frames[-1].bodies["crate"].x, xs(frames)[-1]) == approx((92, 78), abs=1)
    assert all(c.x - 8 >= x + 6 - 0.2 for c, x in zip(track(frames, "crate"), xs(frames), strict=True))
    assert ticks_of(frames, "crushed") == []


@in_every_view
def test_a_crate_too_heavy_for_the_heros_strength_stays(view):
    # The hero pushes with 168 × 7200; friction holds with up to 0.2 × 320 × 256 × 200, which is far more.
    crate = box("crate", 8, 0, 24, 16, dynamic=True, density=200)
    frames = view.play({"hero": hero(), "bodies": [floor(), crate]}, [press(0, "right")], 120)
    assert frames[-1].bodies["crate"].x == approx(16, abs=0.1)


@in_every_view
def test_the_hero_walks_over_a_row_of_crates_and_onto_a_ledge(view):
    crates = [
        box(f"c{n}", 16 * n - 8, 0, 16 * n + 8, 16, dynamic=True, density=1 + n % 3 * 4) for n in range(5)
    ]
    level = {"hero": hero(0, 16), "bodies": [floor(), *crates, box("ledge", 72, 0, 200, 16)]}
    frames = view.play(level, [press(30, "right")], 90)
    assert xs(frames)[-1] == approx(120, abs=0.5)
    assert all(grounded(frames))


@in_every_view
def test_a_ball_rests_on_the_heros_head(view):
    frames = view.play({"hero": hero(), "bodies": [floor(), ball("ball", 0, 60, 6)]}, ticks=120)
    assert frames[-1].bodies["ball"].y == approx(20, abs=0.11)
    assert (feet(frames)[-1], ticks_of(frames, "crushed")) == (approx(0, abs=1e-6), [])


@in_both_directions
def test_a_crate_driven_by_a_mover_crushes_the_hero_at_a_wall(view):
    bodies = [floor(), box("wall", 6, 0, 30, 60), box("crate", -30, 0, -14, 16, dynamic=True, density=5)]
    frames = view.play({"hero": hero(), "bodies": [*bodies, mover("ram", -50, 1, -30, 30, (60, 0), 60)]})
    ((tick, _),) = events(frames, "crushed")
    assert 8 < tick < 25
    assert max(xs(frames)) == approx(0, abs=1e-6)


@in_both_directions
def test_the_hero_rides_a_crate_that_rides_a_lift(view):
    crate = box("crate", -10, 0, 10, 16, dynamic=True, friction=1)
    frames = view.play({"hero": hero(0, 16), "bodies": [lift((30, 120), 60, friction=1), crate]}, ticks=100)
    assert all(grounded(frames))
    assert feet(frames) == approx([state.y + 8 for state in track(frames, "crate")], abs=0.1)
    assert xs(frames)[-1] == approx(frames[-1].bodies["lift"].x, abs=1.5)


@in_both_directions
@pytest.mark.parametrize("height", [60, 200, 400])
def test_a_heavy_line_dropped_on_the_hero_rests_on_its_head(view, height):
    level = {"hero": {"position": [0, 15]}, "bodies": [floor()]}
    frames = view.play(level, [{"tick": 0, "stroke": [[-300, height], [300, height]]}], 150)
    assert ticks_of(frames, "crushed") == []
    assert min(state.y for state in track(frames[:120], "stroke-1")) > 40 - 3


@in_both_directions
def test_a_pebble_that_shoots_from_underfoot_does_not_throw_the_hero(view):
    level = {"hero": hero(0, 6), "bodies": [floor(), ball("pebble", 0, 3, 3)]}
    frames = view.play(level, [{"tick": 5, "set": "pebble", "velocity": [1500, 0]}], 20)
    assert frames[-1].bodies["pebble"].x > 200
    assert abs(xs(frames)[-1]) < 5
