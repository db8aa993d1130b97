"""The hero among tiles and static bodies."""

import math

import pytest
from pytest import approx

import simcore
from support.heroes import feet, ground, grounded, hero, hold, press, release, tiles, xs
from support.scenarios import box, floor, play, ticks_of, track
from support.transforms import in_every_view


@in_every_view
@pytest.mark.parametrize("height", [0, 0.1, 33.3, -4096.7, 100_000.3])
def test_the_default_hero_follows_the_recurrence_at_any_floor_height(view, height):
    level = {"hero": {"position": [0, height + 15]}, "bodies": [box("floor", -99, height - 9, 999, height)]}
    frames = view.play(level, [press(0, "d"), hold(20, "w", 1), release(40, "d")], 70)
    expected = {
        1: (0.4167, 0),
        20: (83.3333, 0),
        21: (90, 9.4444),
        37: (196.6667, 85),
        54: (266.25, 9.4444),
        55: (266.6667, 0),
        70: (266.6667, 0),
    }
    for tick, offset in expected.items():
        state = frames[tick].bodies["hero"]
        assert (state.x, state.y - height - 15) == approx(offset, abs=1e-4)
    assert (ticks_of(frames, "jump"), ticks_of(frames, "land")) == ([21], [55])
    assert frames[56].bodies["hero"].vx == 0


@in_every_view
@pytest.mark.parametrize(("first", "second"), [("left", "right"), ("a", "ArrowRight"), ("KeyA", "D")])
def test_the_newest_held_key_gives_the_direction(view, first, second):
    frames = view.play({"hero": hero(), "tiles": ground()}, [press(0, first), hold(10, second, 10)], 30)
    assert [frames[tick].bodies["hero"].vx for tick in (10, 20, 30)] == approx([-120, 120, -120])


@in_every_view
def test_two_keys_with_one_meaning_are_held_separately(view):
    script = [press(0, "left"), hold(5, "a", 5), release(20, "left")]
    assert xs(view.play({"hero": hero(), "tiles": ground()}, script, 30))[-1] == approx(-40)


@in_every_view
def test_a_tap_within_one_tick_jumps_and_a_repeat_does_not(view):
    level = {"hero": hero(), "tiles": ground()}
    tapped = view.play(level, [press(3, "jump"), release(3, "jump")])
    assert ticks_of(tapped, "jump") == [4]
    assert max(feet(tapped)) == approx(95)
    assert ticks_of(view.play(level, [press(0, "jump"), press(50, "jump")]), "jump") == [1]


def test_a_hold_releases_before_the_inputs_of_its_last_tick():
    frames = play({"hero": hero(), "tiles": ground()}, [press(50, "jump"), hold(0, "jump", 50)])
    assert ticks_of(frames, "jump") == [1, 51]


@in_every_view
def test_flush_boxes_are_one_floor(view):
    boxes = [box(f"b{n}", n * 16.1 - 8, -9.7 - n, (n + 1) * 16.1 - 8, 0.3) for n in range(10)]
    frames = view.play({"hero": hero(feet=0.3), "bodies": boxes}, [press(0, "right")], 70)
    assert xs(frames) == approx([2 * tick for tick in range(71)])
    assert all(grounded(frames))


@in_every_view
def test_falling_pressed_to_a_wall_is_free_fall(view):
    # The seams lie at heights that the feet pass through exactly.
    drops = [tick * (tick + 1) / 4 for tick in range(31)]
    wall = [box(f"b{n}", 6, -drops[n + 1], 22, -drops[n]) for n in range(30)] + [box("top", 6, 0, 22, 30)]
    frames = view.play({"hero": hero(), "bodies": wall}, [press(0, "right")], 29)
    assert feet(frames) == approx([-drop for drop in drops[:30]])
    assert xs(frames) == approx([0] * 30, abs=1e-9)


@in_every_view
def test_a_ceiling_stops_the_rise_and_the_fall_starts_at_once(view):
    level = {"hero": hero(8), "tiles": tiles("#|.|.|#")}
    assert feet(view.play(level, [press(0, "jump")], 4)) == approx([0, 9.5, 18, 17.5, 16.5])


@in_every_view
def test_leaving_one_of_two_floors_keeps_support(view):
    level = {"hero": hero(), "bodies": [box("a", -20, -9, -2, 0), box("b", 2, -9, 90, 0)]}
    frames = view.play(level, [press(0, "right"), press(10, "jump")], 11)
    assert all(grounded(frames)[:11])
    assert ticks_of(frames, "jump") == [11]


@in_every_view
@pytest.mark.parametrize("coyote", [0, 5])
def test_there_is_no_jump_from_an_airborne_start(view, coyote):
    level = {"hero": hero(feet=50, coyote_ticks=coyote), "tiles": ground()}
    assert ticks_of(view.play(level, [press(0, "jump")]), "jump") == []


@in_every_view
@pytest.mark.parametrize("coyote", [0, 1, 6])
def test_a_jump_after_a_ledge_needs_coyote_time(view, coyote):
    level = {"hero": hero(8, coyote_ticks=coyote), "tiles": tiles("#")}
    last = 6  # At frame 7 its left side reaches the ledge's end, x = 16.
    assert grounded(view.play(level, [press(0, "right")], 7)) == [True] * 7 + [False]
    for tick, jumps in ((last + coyote, 1), (last + coyote + 1, 0)):
        assert len(ticks_of(view.play(level, [press(0, "right"), press(tick, "jump")], 20), "jump")) == jumps


def test_coyote_time_gives_no_second_jump():
    level = {"hero": hero(coyote_ticks=10), "tiles": ground()}
    assert ticks_of(play(level, [hold(0, "jump", 1), hold(3, "jump", 1)]), "jump") == [1]


@in_every_view
@pytest.mark.parametrize(("pressed", "jumps"), [(34, [1]), (35, [1, 40]), (39, [1, 40])])
def test_a_buffered_press_jumps_on_landing(view, pressed, jumps):
    level = {"hero": hero(jump_buffer_ticks=4), "tiles": ground()}
    frames = view.play(level, [hold(0, "jump", 1), hold(pressed, "jump", 1)], 100)
    assert ticks_of(frames, "land")[0] == 39
    assert ticks_of(frames, "jump") == jumps


@in_every_view
@pytest.mark.parametrize("key", ["jump", "up"])
def test_releasing_jump_cuts_the_rise_once(view, key):
    level = {"hero": hero(jump_cut=0.5), "tiles": ground()}
    # Four ticks rise 9.5 + 9 + 8.5 + 8. Then 480 px/s is halved, and 210, 180, … 30 add 14 px.
    assert max(feet(view.play(level, [hold(0, key, 4)]))) == approx(49)
    assert max(feet(view.play(level, [press(0, key)]))) == approx(95)


@in_every_view
def test_a_jump_up_a_slope_is_no_higher_than_one_on_the_flat(view):
    ramp = {"shape": {"polygon": [[6, 0], [206, 0], [206, 200]]}}
    frames = view.play({"hero": hero(), "bodies": [floor(), ramp]}, [press(0, "right"), press(0, "jump")], 19)
    assert (feet(frames)[1], feet(frames)[19]) == approx((9.5, 95))


@in_every_view
def test_wedged_between_steep_faces_the_hero_stops_falling_and_can_jump(view):
    sides = [{"shape": {"polygon": [[0, 0], [x, 0], [x, 100]]}} for x in (-50, 50)]
    frames = view.play({"hero": hero(3, 60), "bodies": sides}, [press(50, "jump")], 60)
    last = frames[50].bodies["hero"]
    # The faces rise 2 in 1, so the gap is the hero's 12 px at a height of 12.
    assert (last.x, feet(frames)[50], last.vy) == approx((0, 12, 0), abs=1e-4)
    assert ticks_of(frames, "jump") == [51]


@in_every_view
def test_the_fastest_fall_lands_on_one_row_of_tiles(view):
    for start in range(2600, 2650, 7):
        frames = view.play({"hero": hero(feet=start), "tiles": ground()}, ticks=110)
        assert min(state.vy for state in track(frames, "hero")) == approx(-3000)
        assert feet(frames)[-1] == approx(0, abs=1e-9)


@in_every_view
def test_pressing_on_a_ledge_while_falling_past_it_never_rises(view):
    frames = view.play({"hero": hero(10, 26), "tiles": tiles(".#|.#|##")}, [press(0, "right")], 20)
    assert feet(frames) == sorted(feet(frames), reverse=True)
    assert (xs(frames)[-1], feet(frames)[-1]) == approx((10, 0))


@in_every_view
def test_the_hero_fits_a_gap_of_exactly_its_size(view):
    level = {"hero": hero(), "bodies": [floor(), box("roof", 10, 14, 50, 30)]}
    assert xs(view.play(level, [press(0, "right")], 40))[-1] == approx(80)


@in_every_view
@pytest.mark.parametrize(
    ("level", "named"),
    [
        ({"bodies": [box("pillar", -50, -50, 50, 50)]}, "'pillar'"),
        ({"bodies": [{"id": "rock", "shape": {"circle": 9}, "position": [12, 7]}]}, "'rock'"),
        ({"tiles": tiles("###|###|###", -24)}, "tiles '#'"),
    ],
)
def test_a_start_inside_a_solid_names_it(view, level, named):
    with pytest.raises(simcore.ScenarioError, match=rf"level\.hero\.position: .* inside the solid {named}"):
        view.play({"hero": hero(), **level})


def test_a_spawn_cell_stands_the_hero_on_its_floor():
    start = play({"tiles": {"rows": [".@", "##"], "origin": [100, 200]}}, ticks=0)[0].bodies["hero"]
    assert (start.x, start.y, start.grounded) == (148, 247, True)


@in_every_view
def test_a_dash_decays_at_the_acceleration(view):
    level = {"hero": hero(), "tiles": ground()}
    frames = view.play(level, [press(0, "right"), {"tick": 0, "set": "hero", "velocity": [600, 0]}], 6)
    assert [state.vx for state in track(frames, "hero")[1:]] == approx([480, 360, 240, 120, 120, 120])


@in_every_view
def test_there_is_no_creep_on_a_slope(view):
    frames = view.play({"hero": hero(26, 16), "tiles": tiles("../|./#|###")}, ticks=600)
    assert set(zip(xs(frames), feet(frames), grounded(frames), strict=True)) == {(26, 16, True)}


@in_every_view
def test_a_hill_is_walked_at_full_speed_and_on_the_ground(view):
    level = {"hero": hero(9), "tiles": tiles(".../##\\....|../####\\...|###########")}
    frames = view.play(level, [press(0, "right")], 76)
    assert xs(frames) == approx([9 + 2 * tick for tick in range(77)])
    assert all(grounded(frames))
    assert feet(frames) == approx([max(0, min(x + 6 - 32, 32, 128 - (x - 6))) for x in xs(frames)], abs=1e-6)


@in_every_view
@pytest.mark.parametrize(("degrees", "climbs"), [(5, True), (30, True), (50, True), (51, False), (80, False)])
def test_only_slopes_up_to_the_limit_are_floors(view, degrees, climbs):
    rise = math.tan(math.radians(degrees))
    ramp = {"id": "ramp", "shape": {"polygon": [[10, 0], [110, 0], [110, 100 * rise]]}}
    frames = view.play({"hero": hero(), "bodies": [floor(), ramp]}, [press(0, "right")], 30)
    assert (xs(frames)[-1], feet(frames)[-1]) == approx((60, 56 * rise) if climbs else (4, 0))


@in_every_view
def test_a_steep_face_is_slid_down_and_cannot_be_jumped_from(view):
    cliff = {"id": "cliff", "shape": {"polygon": [[0, 0], [40, 0], [0, 120]]}}
    frames = view.play({"hero": hero(16, 90), "bodies": [floor(), cliff]}, [press(5, "jump")], 40)
    assert ticks_of(frames, "jump") == []
    assert (xs(frames)[-1], feet(frames)[-1]) == approx((46, 0), abs=1e-6)


@in_every_view
def test_concave_and_round_ground_is_followed(view):
    valley = {
        "id": "valley",
        "shape": {"polygon": [[-20, 0], [10, 0], [50, -20], [70, -20], [120, 0], [120, -50], [-20, -50]]},
    }
    dome = {"id": "dome", "shape": {"circle": 100}, "position": [180, -80]}
    frames = view.play({"hero": hero(), "bodies": [valley, dome]}, [press(0, "right")], 110)
    assert xs(frames) == approx([2 * tick for tick in range(111)])
    assert all(grounded(frames))
    assert (min(feet(frames)), max(feet(frames))) == approx((-20, 20))


@in_every_view
def test_a_slope_leads_into_a_passage_of_the_heros_own_height(view):
    ramp = {"id": "ramp", "shape": {"polygon": [[7, 0], [90, 0], [90, 16], [23, 16]]}}
    level = {"hero": hero(), "bodies": [floor(), ramp, box("roof", -20, 30, 90, 40)]}
    assert xs(view.play(level, [press(0, "right")], 30))[-1] == approx(60)


def test_a_fast_hero_cannot_pass_a_thin_hazard_between_frames():
    wire = box("wire", -50, 100, 50, 101, role="hazard")
    for start in range(2600, 2650, 7):
        frames = play({"hero": hero(feet=start), "bodies": [wire, floor()]}, ticks=120)
        assert frames[-1].events[-1].type == "lost"
        assert feet(frames)[-2] > 101 > feet(frames)[-1]
