"""One-way platforms and ladders."""

import pytest
from pytest import approx

from support.heroes import feet, ground, grounded, hero, hold, press, tiles, xs
from support.scenarios import ball, box, floor, mover, ticks_of, track
from support.transforms import in_every_view


def platform(top):
    return box("platform", -40, top - 8, 40, top, role="one_way")


@in_every_view
@pytest.mark.parametrize(("top", "ends_at"), [(104, 0), (96, 0), (95, 95), (90, 90)])
def test_a_platform_holds_only_a_jump_that_clears_it(view, top, ends_at):
    frames = view.play({"hero": hero(), "tiles": ground(), "bodies": [platform(top)]}, [press(0, "jump")])
    assert max(feet(frames)) == approx(95)
    assert feet(frames)[-1] == approx(ends_at, abs=1e-6)


@in_every_view
def test_running_passes_through_a_platforms_side(view):
    frames = view.play({"hero": hero(-60), "tiles": ground(), "bodies": [platform(8)]}, [press(0, "right")])
    assert xs(frames) == approx([2 * tick - 60 for tick in range(61)], abs=1e-9)
    assert feet(frames) == approx([0] * 61, abs=1e-9)


@in_every_view
def test_down_with_jump_drops_through_one_row_of_platforms(view):
    level = {"hero": hero(16, 64), "tiles": tiles("==|==|..|..|##")}
    frames = view.play(level, [press(0, "down"), hold(2, "jump", 1), hold(20, "jump", 1)], 45)
    assert (feet(frames)[2], feet(frames)[20], feet(frames)[45]) == approx((64, 48, 0))
    assert ticks_of(frames, "jump") == []


@in_every_view
def test_down_with_jump_on_solid_ground_is_a_jump(view):
    level = {"hero": hero(16), "tiles": tiles("=#")}
    assert ticks_of(view.play(level, [press(0, "down"), press(0, "jump")], 5), "jump") == [1]


@in_every_view
def test_the_hero_drops_through_a_sinking_lift(view):
    lift = mover("lift", -30, -8, 30, 0, by=(0, -900), speed=180, role="one_way")
    frames = view.play({"hero": hero(), "bodies": [lift]}, [press(0, "down"), press(5, "jump")], 40)
    assert not any(grounded(frames)[6:])
    assert feet(frames)[-1] < frames[-1].bodies["lift"].y - 50


@in_every_view
def test_a_one_way_slope_is_climbed_from_its_foot_and_passed_from_its_back(view):
    ramp = {"id": "ramp", "role": "one_way", "shape": {"polygon": [[20, 0], [80, 0], [80, 30]]}}
    up = view.play({"hero": hero(), "bodies": [floor(), ramp]}, [press(0, "right")], 32)
    back = view.play({"hero": hero(100), "bodies": [floor(), ramp]}, [press(0, "left")], 50)
    assert (xs(up)[-1], feet(up)[-1]) == approx((64, 25))
    assert (xs(back)[-1], max(feet(back))) == approx((0, 0), abs=1e-6)


@in_every_view
@pytest.mark.parametrize("shape", [{"circle": 6}, {"box": [12, 14]}, {"line": [[-9, 0], [9, 0]], "width": 6}])
@pytest.mark.parametrize(("speed", "ends_on"), [(300, 90), (235, 0)])
def test_rigid_bodies_pass_up_through_a_platform_and_rest_only_if_they_clear_it(view, shape, speed, ends_on):
    half = shape.get("circle") or shape.get("box", [0, 6])[1] / 2
    thrown = ball("thrown", 0, half, velocity=[0, speed], shape=shape)  # Rises v²/640: 140 px, or 86 px.
    frames = view.play({"bodies": [floor(), platform(90), thrown]}, ticks=150)
    assert max(state.y for state in track(frames, "thrown")) - half == approx(speed**2 / 640, abs=1)
    assert frames[-1].bodies["thrown"].y - half == approx(ends_on, abs=0.11)


@in_every_view
def test_a_ball_rolls_through_a_platforms_side(view):
    rolling = ball("ball", -70, 10, velocity=[120, 0], friction=0)
    last = view.play({"bodies": [floor(), platform(8), rolling]}, ticks=70)[-1].bodies["ball"]
    assert (last.x, last.y) == approx((70, 10), abs=0.11)


@in_every_view
def test_a_box_slides_across_flush_platforms(view):
    planks = [box(f"p{n}", 16 * n, -8, 16 * n + 16, 0, role="one_way", friction=n / 10) for n in range(20)]
    crate = box("crate", 2, 60, 14, 74, dynamic=True, velocity=[120, 0], friction=0)
    last = view.play({"bodies": [*planks, crate]}, ticks=120)[-1].bodies["crate"]
    assert (last.vx, last.y) == approx((120, 7), abs=0.11)


@in_every_view
@pytest.mark.parametrize("x", range(-30, 31, 10))
def test_only_the_true_top_of_a_concave_platform_holds(view, x):
    outline = [[-40, 20], [-5, 50], [40, 30], [20, 70], [40, 140], [0, 120], [-40, 140], [-20, 75]]
    cloud = {"id": "cloud", "role": "one_way", "shape": {"polygon": outline}}
    frames = view.play({"hero": hero(x, max_slope=30), "bodies": [floor(), cloud]}, [press(0, "jump")])
    assert feet(frames)[-1] == approx(0, abs=1e-6)


LADDER = tiles("#H#|.H.|.H.|.H.|###")  # From the floor to a ledge at 64.
TALL_LADDER = {"hero": hero(24), "tiles": tiles(".H..|" * 12 + "####")}


@in_every_view
def test_up_climbs_a_ladder_and_stops_on_its_top(view):
    frames = view.play({"hero": hero(24), "tiles": LADDER}, [press(0, "up")], 80)
    assert feet(frames) == approx([min(tick, 64) for tick in range(81)])
    assert ticks_of(frames, "jump") == []
    assert grounded(frames)[-1]


@in_every_view
def test_the_hero_hangs_still_on_a_ladder_and_climbs_down_to_the_floor(view):
    frames = view.play({"hero": hero(24, 64), "tiles": LADDER}, [hold(0, "down", 20), press(40, "down")], 100)
    assert [feet(frames)[tick] for tick in (20, 40, 60, 100)] == approx([44, 44, 24, 0], abs=1e-6)
    assert frames[30].bodies["hero"].climbing
    assert (frames[100].bodies["hero"].climbing, grounded(frames)[100]) == (False, True)


@in_every_view
def test_a_ladders_top_is_walked_over_and_its_foot_is_walked_past(view):
    for height in (0, 64):
        frames = view.play({"hero": hero(8, height), "tiles": LADDER}, [press(0, "right")], 16)
        assert (xs(frames)[-1], min(feet(frames))) == approx((40, height))


@in_every_view
def test_jump_leaves_a_ladder_and_so_does_stepping_off(view):
    jumped = view.play(TALL_LADDER, [hold(0, "up", 10), press(15, "jump")], 35)
    assert max(feet(jumped)) == approx(10 + 95)
    stepped = view.play(TALL_LADDER, [hold(0, "up", 30), hold(30, "right", 12)], 70)
    assert (xs(stepped)[-1], feet(stepped)[-1]) == approx((48, 0), abs=1e-6)


@in_every_view
def test_up_held_through_a_jump_grips_again_only_when_the_rise_is_over(view):
    heights = feet(view.play(TALL_LADDER, [press(0, "up"), press(15, "jump")], 45))
    assert [heights[tick] for tick in (15, 34, 35, 45)] == approx([15, 15 + 95, 15 + 95, 15 + 95 + 10])


@in_every_view
def test_the_newest_of_up_and_down_steers_a_climb(view):
    heights = feet(view.play(TALL_LADDER, [press(0, "up"), hold(20, "down", 10)], 40))
    assert [heights[tick] for tick in (20, 30, 40)] == approx([20, 10, 20])


@in_every_view
def test_a_launch_takes_the_hero_off_its_ladder(view):
    script = [hold(0, "up", 10), {"tick": 15, "set": "hero", "velocity": [0, 600]}]
    assert max(feet(view.play(TALL_LADDER, script, 40))) == approx(10 + 95)


@in_every_view
def test_up_away_from_a_ladder_jumps(view):
    assert ticks_of(view.play({"hero": hero(6), "tiles": LADDER}, [press(0, "up")], 5), "jump") == [1]


@in_every_view
def test_a_ladder_leads_down_through_a_platform_and_stops_on_the_one_it_stands_on(view):
    rungs = box("ladder", -8, 0, 8, 90, role="ladder")
    lower = box("lower", -40, -8, 40, 0, role="one_way")
    frames = view.play({"hero": hero(0, 50), "bodies": [rungs, platform(50), lower]}, [press(0, "down")], 80)
    assert (feet(frames)[25], feet(frames)[-1]) == approx((25, 0), abs=1e-6)


@in_every_view
def test_a_moving_ladder_carries_a_climber(view):
    rungs = mover("ladder", -8, 0, 8, 90, by=(300, 0), speed=60, role="ladder")
    frames = view.play({"hero": hero(0, 20), "bodies": [rungs]}, [hold(0, "up", 10)], 40)
    assert (xs(frames)[-1], feet(frames)[-1]) == approx((40, 30))
