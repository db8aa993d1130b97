"""Touches, strokes and curves becoming lines."""

import math

import pytest
import shapely
from pytest import approx

from support.heroes import hero, tiles
from support.scenarios import ball, box, events, floor, play, ticks_of, track
from support.transforms import View, in_every_view

SPACE = {"gravity": [0, 0], "bounds": [-2000, -2000, 2000, 2000]}


def pen(tick, action, x=None, y=None, pointer=0):
    return {"tick": tick, "pen": action, "pointer": pointer, **({} if x is None else {"at": [x, y]})}


def stroke(*points, tick=0):
    return {"tick": tick, "stroke": [list(point) for point in points]}


def lines(frames):
    return [
        [tuple(round(v, 2) + 0 for v in p) for p in event.points]
        for _, event in events(frames, "stroke_added")
    ]


def refusals(frames):
    return [event.reason for _, event in events(frames, "stroke_refused")]


@in_every_view
def test_one_pointer_draws_at_a_time(view):
    script = [
        *(pen(0, "down", 0, 0), pen(1, "down", 0, 100, 1), pen(2, "move", 50, 100, 1), pen(2, "move", 50, 0)),
        *(pen(3, "abort", pointer=1), pen(4, "up", 100, 0), pen(5, "up", 90, 100, 1)),
        *(pen(6, "down", 0, 100, 1), pen(7, "cancel", 70, 100, 1)),
    ]
    frames = view.play(SPACE, script, 9)
    assert lines(frames) == [[(0, 0), (100, 0)], [(0, 100), (70, 100)]]
    assert (ticks_of(frames, "stroke_added"), refusals(frames)) == ([5, 8], [])


def test_a_refused_finger_does_not_hold_the_pen():
    level = {**SPACE, "bodies": [box("wall", -9, -9, 9, 9)]}
    frames = play(level, [pen(0, "down", 0, 0), pen(1, "down", 0, 99, 1), pen(2, "up", 50, 99, 1)], 4)
    assert (refusals(frames), lines(frames)) == (["blocked"], [[(0, 99), (50, 99)]])


def test_abort_discards_and_a_whole_stroke_waits_its_turn():
    script = [pen(0, "down", 0, 0), pen(1, "move", 90, 0), stroke((0, 50), (90, 50), tick=1), pen(2, "abort")]
    frames = play(SPACE, script, 4)
    assert (lines(frames), refusals(frames)) == ([], ["busy"])
    assert [frame.drawing for frame in frames] == [[], [(0, 0)], [(0, 0), (90, 0)], [], []]


@in_every_view
@pytest.mark.parametrize(
    ("level", "reason"),
    [
        ({"tiles": tiles("|".join(["#" * 20] * 20), -160, -160)}, "blocked"),
        ({"bodies": [box("near", 9, -50, 50, 50)]}, "blocked"),
        ({"bodies": [box("ledge", -50, -5, 50, 5, role="one_way")]}, "blocked"),
        ({"bodies": [ball("ball", 0, 19)]}, "blocked"),
        ({"bodies": [ball("rock", 0, 19, role="hazard")]}, "blocked"),
        ({"hero": hero(0, 5)}, "blocked"),
        ({"bodies": [box("keep-out", -50, -50, 50, 50, role="no_draw")]}, "no_draw"),
        ({"pen": {"area": [50, 50, 300, 300]}}, "outside_area"),
        ({"pen": {"strokes": 0}}, "no_strokes"),
        ({"pen": {"ink": 0}}, "no_ink"),
    ],
)
def test_a_stroke_must_start_in_the_clear(view, level, reason):
    frames = view.play({**SPACE, **level}, [stroke((0, 0), (-500, 0))], 1)
    assert (refusals(frames), lines(frames)) == ([reason], [])


@in_every_view
def test_a_stroke_may_lie_flush_on_the_floor_and_cross_what_does_not_block(view):
    others = [box(role, 20, 0, 40, 40, role=role) for role in ("hazard", "goal", "zone", "ladder", "pickup")]
    frames = view.play({"bodies": [floor(), *others]}, [stroke((0, 10), (100, 10))], 1)
    assert lines(frames) == [[(0, 10), (100, 10)]]


@in_every_view
@pytest.mark.parametrize(
    ("samples", "kept"),
    [
        ([(0, 0), (25, 0), (44, 0)], [(0, 0), (44, 0)]),
        ([(0, 0), (0, 20), (40, 0)], [(0, 0), (40, 0)]),
        ([(0, 0), (0, 21), (40, 0)], [(0, 0), (0, 21), (40, 0)]),
        ([(30 * n, 0) for n in range(11)], [(0, 0), (300, 0)]),
        ([(0, 100), (100, 0), (200, 100), (300, 200)], [(0, 100), (100, 0), (300, 200)]),
        ([(0, 0), (100, 0), (30, 0)], [(0, 0), (100, 0), (30, 0)]),
        ([(0, 0), (100, 0), (30, 0), (200, 0)], [(0, 0), (100, 0), (30, 0), (200, 0)]),
        ([(0, 0), (50, 0.4), (100, 0)], [(0, 0), (100, 0)]),
        ([(0, 0), (50, 0.6), (100, 0)], [(0, 0), (50, 0.6), (100, 0)]),
        ([(0, 0), (17, 0), (0, 0)], [(0, 0), (17, 0)]),
    ],
)
def test_samples_are_thinned_but_corners_reversals_and_the_end_stay(view, samples, kept):
    assert lines(view.play(SPACE, [stroke(*samples)], 1)) == [kept]


@pytest.mark.parametrize("samples", [[(5, 5)], [(5, 5)] * 9, [(5, 5), (5.9, 5)]])
def test_under_a_pixel_of_line_is_too_short(samples):
    assert refusals(play(SPACE, [stroke(*samples)], 1)) == ["too_short"]


def test_a_long_gentle_arc_stays_within_the_tolerance():
    arc = [(1900 * math.cos(n / 700), 1900 * math.sin(n / 700)) for n in range(3000)]
    ((_, added),) = events(play({**SPACE, "pen": {"spacing": 0}}, [stroke(*arc)], 1), "stroke_added")
    assert shapely.LineString(added.points).hausdorff_distance(shapely.LineString(arc)) <= 0.5
    assert len(added.points) < 200


@pytest.mark.parametrize("tolerance", [0.05, 0.5, 4])
def test_a_curve_is_followed_within_the_tolerance_whatever_the_spacing(tolerance):
    level = {**SPACE, "pen": {"spacing": 500, "tolerance": tolerance}}
    frames = play(level, [{"tick": 0, "curve": [[0, 0], [0, 100], [100, 100], [100, 0]]}], 1)
    true = [(300 * t**2 - 200 * t**3, 300 * t * (1 - t)) for t in (n / 999 for n in range(1000))]
    line = shapely.LineString(frames[1].events[0].points)
    assert line.hausdorff_distance(shapely.LineString(true)) <= tolerance


@in_every_view
def test_a_line_has_its_full_width_and_round_ends(view):
    balls = [ball("top", 50, 60), ball("below", 50, -60, gravity_scale=-1), ball("end", 100, 90)]
    last = view.play({"bodies": balls, "pen": {"dynamic": False}}, [stroke((0, 0), (100, 0))], 90)[-1].bodies
    assert (last["top"].y, last["below"].y, last["end"].y) == approx((20, -20, 20), abs=0.13)
    assert (last["stroke-1"].x, last["stroke-1"].y) == (50, 0)


@in_every_view
def test_a_ball_dropped_into_a_drawn_u_rests_inside(view):
    level = {"bodies": [floor(), ball("ball", 50, 200)]}
    last = view.play(level, [stroke((0, 110), (0, 10), (100, 10), (100, 110))], 180)[-1].bodies["ball"]
    assert (last.x, last.y) == approx((50, 30), abs=0.3)


@in_every_view
def test_a_self_crossing_line_is_one_body_and_comes_to_rest(view):
    frames = view.play(
        {"bodies": [floor()]}, [stroke((0, 50), (100, 150), (100, 50), (0, 150), (50, 30))], 600
    )
    (last,) = frames[-1].bodies.values()
    assert (last.vx, last.vy, last.spin) == approx((0, 0, 0), abs=0.01)
    assert last.y > 9.8


@in_every_view
@pytest.mark.parametrize("pieces", [1, 25])
def test_mass_follows_the_centre_line_however_it_is_sampled(view, pieces):
    along = [100 * n / pieces for n in range(pieces + 1)]
    corner = [(x, 0) for x in along] + [(100, y) for y in along[1:]]
    frames = view.play({**SPACE, "pen": {"spacing": 0}}, [stroke(*corner)], 1)
    assert frames[1].events[0].mass == approx(4000)
    assert (frames[1].bodies["stroke-1"].x, frames[1].bodies["stroke-1"].y) == approx((75, 25))


def test_a_strokes_mass_is_what_a_collision_feels():
    level = {**SPACE, "bodies": [box("block", 30, 40, 70, 90, dynamic=True, velocity=[0, -100])]}
    last = play(level, [stroke((0, 0), (100, 0))], 60)[-1].bodies
    assert last["block"].vy + last["stroke-1"].vy == approx(-100)  # Both weigh 2000.


@in_every_view
def test_the_pen_stops_where_its_disc_meets_an_obstacle(view):
    frames = view.play({**SPACE, "bodies": [ball("ball", 0, 0, 20)]}, [stroke((-100, 5), (100, 5))], 30)
    assert lines(frames) == [[(-100, 5), (-29.58, 5)]]
    assert {(state.x, state.y) for state in track(frames, "ball")} == {(0, 0)}


@in_every_view
@pytest.mark.parametrize(
    ("level", "end"),
    [
        ({"bodies": [box("wall", 100, -50, 100.1, 50)]}, 90),
        ({"bodies": [box("corner", 100, 6, 200, 50)]}, 92),
        ({"bodies": [box("keep-out", 100, -50, 200, 50, role="no_draw")]}, 90),
        ({"hero": hero(106, -7, gravity=0)}, 90),
        ({"pen": {"area": [-50, -50, 120, 50]}}, 110),
        ({"pen": {"ink": 135}}, 135),
    ],
)
def test_an_obstacle_an_edge_or_the_last_ink_commits_the_stroke(view, level, end):
    script = [pen(0, "down", 0, 0), pen(1, "move", 50, 0), pen(2, "move", 300, 0), pen(3, "move", 0, 30)]
    frames = view.play({**SPACE, **level}, [*script, pen(4, "up", 0, 0)], 6)
    assert (lines(frames), ticks_of(frames, "stroke_added")) == ([[(0, 0), (end, 0)]], [3])


@in_every_view
def test_ink_and_strokes_are_budgets_for_the_whole_run(view):
    script = [stroke((0, y), (100, y)) for y in (0, 50, 100, 150)]
    inked = view.play({**SPACE, "pen": {"ink": 250}}, script, 1)
    assert [event.length for _, event in events(inked, "stroke_added")] == approx([100, 100, 50])
    assert refusals(inked) == ["no_ink"]
    assert refusals(view.play({**SPACE, "pen": {"strokes": 2}}, script, 1)) == ["no_strokes"] * 2


@in_every_view
def test_an_unfinished_line_has_no_physics_and_is_cut_short_at_commit(view):
    level = {**SPACE, "bodies": [ball("ball", 100, 60, velocity=[0, -120])]}
    frames = view.play(level, [pen(0, "down", 0, 0), pen(1, "move", 200, 0), pen(30, "up")], 31)
    assert (frames[30].bodies["ball"].y, frames[30].bodies["ball"].vy) == approx((0, -120), abs=1e-6)
    assert lines(frames) == [[(0, 0), (80, 0)]]


def test_a_line_whose_start_is_covered_meanwhile_is_refused():
    level = {**SPACE, "bodies": [ball("ball", 0, 60, velocity=[0, -120])]}
    frames = play(level, [pen(0, "down", 0, 0), pen(1, "move", 200, 0), pen(30, "up")], 31)
    assert refusals(frames) == ["blocked"]


def test_thinning_does_not_cut_a_corner_into_an_obstacle():
    level = {**SPACE, "bodies": [{"id": "peg", "shape": {"circle": 1}, "position": [50, -10.7]}]}
    assert lines(View().play(level, [stroke((0, 0), (50, 0.4), (100, 0))], 1)) == [
        [(0, 0), (50, 0.4), (100, 0)]
    ]


@in_every_view
def test_a_bent_stroke_uses_ink_for_its_whole_length(view):
    script = [stroke((0, 0), (100, 0), (100, 100)), stroke((0, 300), (200, 300))]
    assert lines(view.play({**SPACE, "pen": {"ink": 250}}, script, 1))[1] == [(0, 300), (50, 300)]


@pytest.mark.parametrize(("meets", "end"), [(["stroke"], 80), ([], 200)])
def test_the_pen_is_stopped_only_by_what_would_meet_its_line(meets, end):
    wall = box("wall", 90, -50, 110, 50, collides_with=meets)
    assert lines(play({**SPACE, "bodies": [wall]}, [stroke((0, 0), (200, 0))], 1)) == [[(0, 0), (end, 0)]]


def test_a_line_topples_alike_whatever_its_density():
    light, heavy = (
        track(play({"pen": {"density": d}, "bodies": [floor()]}, [stroke((0, 10), (60, 90))], 30), "stroke-1")
        for d in (1, 8)
    )
    assert light[-1].angle < -10
    assert [state.angle for state in heavy] == approx([state.angle for state in light], abs=1e-3)
