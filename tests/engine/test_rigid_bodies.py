"""Dynamic bodies against walls, tiles, materials and each other."""

import math
import random

import pytest
from pytest import approx

from support.heroes import hero, press, tiles, xs
from support.scenarios import ball, box, floor, mover, play, ticks_of, track
from support.transforms import in_both_directions, in_every_view

SPACE = {"gravity": [0, 0]}


@in_every_view
@pytest.mark.parametrize("speed", [300, 600, 1200, 3000])
def test_a_small_ball_never_crosses_a_thin_wall(view, speed):
    balls = [ball(f"b{n}", -60 - n * speed / 3000, 20 * n, 4, velocity=[speed, 0]) for n in range(50)]
    frames = view.play({**SPACE, "bodies": [box("wall", -1, -50, 1, 1050), *balls]}, ticks=30)
    assert max(state.x for frame in frames for state in frame.bodies.values()) < 0
    assert [state.x for state in frames[-1].bodies.values()] == approx([-5] * 50, abs=0.2)


@pytest.mark.parametrize("wall", [{"box": [2, 400]}, {"line": [[0, -200], [0, 200]], "width": 2}])
def test_a_ball_too_fast_for_any_count_of_steps_is_still_stopped(wall):
    bullet = ball("ball", -333, 0, 1, velocity=[90_000, 0])
    frames = play({**SPACE, "bodies": [{"shape": wall}, bullet]}, ticks=10)
    assert max(state.x for state in track(frames, "ball")) < 0


@in_both_directions
def test_a_heavy_body_cannot_knock_a_light_one_through_a_wall(view):
    for n in range(25):
        ram = ball("ram", -100 - n * 0.7, 0, 20, density=200, velocity=[900 + 40 * n, 0])
        frames = view.play(
            {**SPACE, "bodies": [box("wall", -1, -99, 1, 99), ball("pea", -5, 0, 4), ram]}, ticks=30
        )
        assert max(state.x for frame in frames for state in frame.bodies.values()) < 0


def test_a_fast_mover_does_not_pass_through_a_ball():
    bat = mover("bat", -101, -50, -99, 50, by=(900, 0), speed=3000)
    frames = play({**SPACE, "bodies": [bat, ball("ball", 7, 0, 4)]}, ticks=15)
    assert all(frame.bodies["ball"].x > frame.bodies["bat"].x for frame in frames)


def test_a_stack_stays_still_when_a_fast_ball_comes_and_goes():
    stack = [box(f"c{n}", -16, 32 * n, 16, 32 * n + 32, dynamic=True) for n in range(5)]
    bullet = ball("bullet", 300, 500, 4, gravity_scale=0)
    script = [{"tick": 90, "set": "bullet", "velocity": [3000, 0]}, {"tick": 95, "remove": "bullet"}]
    frames = play({"bodies": [floor(), *stack, bullet]}, script, 150)
    assert max(abs(state.vy) for state in track(frames[90:], "c4")) < 1


def test_thin_lines_do_not_slip_into_the_tiles():
    draw = random.Random(1)
    for _ in range(30):
        scribble = [[draw.uniform(100, 220), draw.uniform(500, 620)] for _ in range(3)]
        scribble += [
            [scribble[-1][0] + draw.uniform(-4, 4), scribble[-1][1] - draw.uniform(2, 4)] for _ in range(1)
        ]
        level = {"tiles": tiles("#" + "." * 18 + "#|" + "#" * 20), "pen": {"width": 1, "spacing": 0}}
        frames = play(level, [{"tick": 0, "stroke": scribble}], 240)
        born, last = frames[1].bodies["stroke-1"], frames[-1].bodies["stroke-1"]
        sin, cos = math.sin(math.radians(last.angle)), math.cos(math.radians(last.angle))
        lowest = min(last.y + (x - born.x) * sin + (y - born.y) * cos for x, y in frames[1].events[0].points)
        assert lowest > -0.5


@in_every_view
@pytest.mark.parametrize(("own", "floors"), [(0.8, 0), (0, 0.8), (0.8, 0.5)])
def test_bounce_is_the_greater_of_the_two(view, own, floors):
    level = {**SPACE, "bodies": [floor(bounce=floors), ball("ball", 0, 50, velocity=[0, -200], bounce=own)]}
    assert view.play(level, ticks=30)[-1].bodies["ball"].vy == approx(160)


def test_a_bouncing_ball_comes_to_rest():
    frames = play({"bodies": [floor(), ball("ball", 0, 110, bounce=0.8)]}, ticks=600)
    heights = [state.y - 10 for state in track(frames, "ball")]
    assert max(heights[60:120]) == approx(64, abs=1.5)
    assert max(map(abs, heights[-60:])) < 0.11


@in_every_view
@pytest.mark.parametrize(("own", "floors", "acts_as"), [(0.2, 0.2, 0.2), (0.9, 0.1, 0.3), (0, 1, 0)])
@pytest.mark.parametrize("bounce", [0, 1e-9])
def test_friction_is_the_geometric_mean(view, own, floors, acts_as, bounce):
    crate = box("crate", -20, 0, 20, 10, dynamic=True, velocity=[200, 0], friction=own, bounce=bounce)
    frames = view.play({"bodies": [floor(friction=floors), crate]})
    assert frames[-1].bodies["crate"].vx == approx(200 - 320 * acts_as, abs=0.5)


@in_every_view
def test_each_stretch_of_a_floor_has_its_own_material(view):
    ice, rubber = tiles("#" * 10, friction=0), tiles("#" * 30, 160, friction=0.8)
    crate = box("crate", 0, 0, 20, 6, dynamic=True, velocity=[120, 0])
    frames = view.play({"tiles": [ice, rubber], "bodies": [crate]}, ticks=180)
    assert frames[70].bodies["crate"].vx == approx(120)
    assert frames[-1].bodies["crate"].x == approx(160 + 120**2 / (2 * 320 * 0.4), abs=1)


FLOORS = {
    "tiles": {"tiles": tiles("#" * 40 + "|" + "#." * 20, y=-32)},
    "tags": {
        "tiles": tiles("#B" * 20, legend={"B": {"tags": ["button"]}}),
        "win": {"touch": ["button", "goal"]},
    },
    "layers": {"tiles": [tiles("#." * 20, friction=0.9), tiles(".#" * 20, friction=0.1)]},
    "overlapping": {"tiles": [tiles("#.##" * 10), {"size": 8, "rows": ["#" * 80], "origin": [0, -8]}]},
    "bodies": {"bodies": [box(f"b{n}", 16 * n, -9 - n, 16 * n + 16, 0) for n in range(40)]},
    # Some of the balls pass exactly over the line of an upright edge, which misleads Chipmunk.
    "teeth": {
        "tiles": [
            tiles("/" * 40),
            tiles("v" * 40, legend={"v": {"shape": {"polygon": [[-8, -8], [8, 8], [-8, 8]]}}}),
        ]
    },
}


@in_every_view
@pytest.mark.parametrize("kind", FLOORS)
@pytest.mark.parametrize("shape", [{"box": [12, 14]}, {"circle": 7}])
@pytest.mark.parametrize("drop", [20, 400])
def test_no_seam_can_be_felt(view, kind, shape, drop):
    sliders = [
        ball(
            f"s{n}",
            8 + 0.83 * n,
            7 + drop,
            shape=shape,
            velocity=[120, 0],
            friction=0,
            collides_with=["default"],
            group="slider",
        )
        for n in range(20)
    ]
    level = {**FLOORS[kind], "bodies": FLOORS[kind].get("bodies", []) + sliders}
    last = view.scenario(level, ticks=280)
    from simcore import Simulation

    for state in Simulation(last.level).advance(280).bodies.values():
        assert (state.vx * view.side / view.scale, state.y / view.scale) == approx((120, 7), abs=0.11)


@in_every_view
def test_a_ball_slides_down_a_tiled_slope_as_on_a_plane(view):
    rows = "|".join("#" * n + "\\" + "." * (19 - n) for n in range(20))
    start = (20 + 7 / math.sqrt(2), 284 + 7 / math.sqrt(2) + 20)
    frames = view.play({"tiles": tiles(rows), "bodies": [ball("ball", *start, 7, friction=0)]}, ticks=100)
    last = frames[-1].bodies["ball"]
    assert (last.vx, last.vy) == approx((160 * 100 / 60, -160 * 100 / 60), rel=1e-6)


@in_every_view
def test_nothing_slips_between_cells_that_touch_at_a_corner(view):
    grain = ball("grain", 16.5, 30, 0.25, friction=0, velocity=[0, 0])
    frames = view.play(
        {"gravity": [-200, -200], "tiles": tiles("#.|.#"), "bodies": [{**grain, "position": [24, 8]}]},
        ticks=90,
    )
    last = frames[-1].bodies["grain"]
    assert last.x > 16 and last.y > 0


@in_every_view
def test_a_concave_body_holds_a_ball_and_weighs_its_area(view):
    cup = {"polygon": [[-30, 0], [30, 0], [30, 40], [20, 40], [20, 10], [-20, 10], [-20, 40], [-30, 40]]}
    level = {"bodies": [floor(), {"id": "cup", "shape": cup, "dynamic": True}, ball("ball", 5, 80)]}
    assert view.play(level, ticks=120)[-1].bodies["ball"].y == approx(20, abs=0.25)
    thrown = box("block", -10, 50, 10, 70, dynamic=True, velocity=[0, -100])
    last = view.play({**SPACE, "bodies": [level["bodies"][1], thrown]})[-1].bodies
    assert last["cup"].vy == approx(-100 * 400 / (400 + 1200), abs=0.01)


@in_every_view
def test_a_compound_body_turns_about_its_centre_of_mass(view):
    hammer = [{"box": [10, 10]}, {"box": [10, 30], "offset": [40, 0]}, {"circle": 99, "role": "zone"}]
    frames = view.play({**SPACE, "bodies": [{"id": "hammer", "shape": hammer, "dynamic": True, "spin": 90}]})
    last = frames[-1].bodies["hammer"]
    assert (last.x, last.y, last.angle) == approx((30, -30, 90))


@in_every_view
def test_damping_gravity_scale_and_a_fixed_angle(view):
    bodies = [
        ball("damped", 0, 0, velocity=[100, 0], spin=100, damping=1, spin_damping=2, gravity_scale=0),
        ball("light", 0, 900, gravity_scale=0.5),
        box("upright", 290, 0, 310, 20, dynamic=True, fixed_angle=True),
        box("edge", 305, -20, 400, 0),
    ]
    last = view.play({"bodies": bodies})[-1].bodies
    assert (last["damped"].vx, last["damped"].spin) == approx((100 / math.e, 100 / math.e**2), rel=0.01)
    assert last["light"].vy == approx(-160)
    assert (last["upright"].angle, last["upright"].y) == approx((0, 10), abs=0.11)


@in_every_view
def test_groups_decide_what_meets(view):
    shelves = [
        box("red", -99, 90, 99, 100, group="reds"),
        box("blue", -99, 40, 99, 50, collides_with=["blues"]),
    ]
    balls = [
        ball("any", -60, 120),
        ball("a-blue", -20, 120, group="blues", collides_with=["default"]),
        ball("a-green", 20, 120, group="greens", collides_with=["default"]),
        ball("only-tiles", 60, 120, collides_with=["tiles"]),
    ]
    last = view.play({"tiles": tiles("#" * 12, -96), "bodies": shelves + balls}, ticks=120)[-1].bodies
    assert [state.y for state in last.values()] == approx([110, 60, 10, 10], abs=0.13)


def test_groups_apply_to_the_hero_and_the_pen_too():
    veil = box("veil", 20, 0, 30, 200, collides_with=["ball"])
    level = {"hero": hero(), "bodies": [floor(), veil, ball("ball", 300, 10)], "pen": {"dynamic": False}}
    frames = play(level, [press(0, "right"), {"tick": 0, "stroke": [[0, 99], [60, 99]]}], 30)
    assert (xs(frames)[-1], frames[1].events[0].length) == approx((60, 60))


@in_every_view
def test_a_falling_hazard_is_stopped_by_solids_but_not_by_the_hero(view):
    rocks = [ball("rock", 0, 60, 5, role="hazard"), ball("other", 100, 60, 5, role="hazard")]
    frames = view.play({"hero": hero(), "bodies": [floor(), *rocks], "lose": {"any": []}}, ticks=90)
    assert [frames[-1].bodies[name].y for name in ("rock", "other")] == approx([5, 5], abs=0.11)
    assert ticks_of(view.play({"hero": hero(), "bodies": [floor(), *rocks]}), "lost") == [31]


@pytest.mark.parametrize(
    "ground",
    [
        {"tiles": tiles("#" + "." * 18 + "#|" + "#" * 20)},
        {"tiles": tiles("=" * 20)},
        {"bodies": [{"shape": {"line": [[-99, -5], [400, -5]], "width": 10}}]},
        {"bodies": [floor(), ball("log", 150, -5, shape={"line": [[-130, 10], [130, 10]], "width": 10})]},
    ],
)
@pytest.mark.parametrize("line", [[[40, 60], [240, 63]], [[90, 90], [100, 60], [126, 61], [136, 90]]])
def test_a_line_lies_still_on_an_edge_or_on_another_line(ground, line):
    frames = play({**ground, "pen": {"width": 10}}, [{"tick": 0, "stroke": line}], 400)
    assert max(abs(state.vy) + abs(state.spin) for state in track(frames[300:], "stroke-1")) < 0.01
