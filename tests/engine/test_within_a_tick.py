"""What happens between two frames, over random sizes, speeds and angles, against arithmetic or shapely."""

import math

import shapely
from pytest import approx
from shapely import affinity

from support.heroes import press
from support.scenarios import ball, box, crate, floor, play, ticks_of, track
from support.seeds import seeded


@seeded(40)
def test_a_dash_over_a_hill_or_through_a_dip_meets_only_what_lies_on_its_way(draw):
    speed, half, start = draw.uniform(1500, 6000), draw.uniform(30, 60), draw.uniform(200, 300)
    peak = half * draw.uniform(0.5, 1) * draw.choice([1, -1])
    ground = [
        [-99, 0],
        [start, 0],
        [start + half, peak],
        [start + 2 * half, 0],
        [1999, 0],
        [1999, -99],
        [-99, -99],
    ]
    # The hero's 12 px box stands on the peak, or rests on both sides of the dip.
    feet = peak if peak > 0 else peak * (1 - 6 / half)
    for height, met in ((feet + 1, True), (feet + 11, True), (feet - 3.5, False)):
        coin = {"shape": {"circle": 0.5}, "position": [start + half, height], "role": "pickup"}
        hero = {"size": [12, 12], "position": [0, 6], "max_speed": speed, "acceleration": 60 * speed}
        frames = play(
            {"hero": hero, "bodies": [{"shape": {"polygon": ground}}, coin]}, [press(0, "right")], 18
        )
        assert bool(ticks_of(frames, "pickup")) == met


def test_going_over_a_ledge_and_down_does_not_cut_through_its_corner():
    hero = {
        "size": [4, 4],
        "position": [-30, 3],
        "max_speed": 2400,
        "acceleration": 1e6,
        "max_fall_speed": 2400,
    }
    buried = {"shape": {"circle": 2}, "position": [-12, -15], "role": "hazard"}
    script = [press(0, "right"), {"tick": 0, "set": "hero", "velocity": [2400, -2400]}]
    frames = play({"hero": hero, "bodies": [box("ledge", -99, -99, 0, 0), buried]}, script, 2)
    assert (frames[1].bodies["hero"].x, frames[1].bodies["hero"].y) == approx((10, -37))
    assert not ticks_of(frames, "lost")


@seeded(30)
def test_a_turning_blade_kills_when_its_tip_reaches_the_hero(draw):
    length, spin = draw.uniform(60, 400), draw.choice([-1, 1]) * draw.uniform(200, 15000)
    bearing, depth = draw.uniform(0, 360), draw.choice([-1, 1]) * draw.uniform(0.2, 6)
    # Moves the hub away until the circle of the blade's tip is `depth` px into the hero's box.
    near, far = 0, 1000
    for _ in range(40):
        away = (near + far) / 2
        hub = away * math.cos(math.radians(bearing)), away * math.sin(math.radians(bearing))
        clear = shapely.box(-12, -15, 12, 15).distance(shapely.Point(hub)) + depth > math.hypot(length, 1.5)
        near, far = (near, away) if clear else (away, far)
    shape = {"box": [length, 3], "offset": [length / 2, 0]}
    blade = {"role": "hazard", "shape": shape, "position": hub, "angle": bearing, "spin": spin}
    level = {"hero": {"position": [0, 0]}, "bodies": [box("floor", -9, -20, 9, -15), blade]}
    assert bool(ticks_of(play(level, ticks=math.ceil(60 * 270 / abs(spin))), "lost")) == (depth > 0)


@seeded(30)
def test_movers_touch_what_they_pass_through(draw):
    def random_box(name, **others):
        return {
            "id": name,
            "shape": {"box": [draw.uniform(2, 30), 2]},
            "angle": draw.uniform(0, 180),
            **others,
        }

    def outline(body, seconds):
        width, height = body["shape"]["box"]
        shape = shapely.box(-width / 2, -height / 2, width / 2, height / 2)
        x, y = (p + v * seconds for p, v in zip(body["position"], body["velocity"], strict=True))
        return affinity.translate(affinity.rotate(shape, body["angle"] + body["spin"] * seconds), x, y)

    speed, other_speed = draw.uniform(1500, 3000), draw.choice([0, draw.uniform(-2000, 0)])
    spins = [draw.choice([0, draw.uniform(-3000, 3000)]) for _ in range(2)]
    dart = random_box("dart", position=[-70, draw.uniform(-14, 14)], velocity=[speed, 0], spin=spins[0])
    wire = random_box("wire", position=[0, 0], velocity=[other_speed, 0], spin=spins[1], role="zone")
    first = next((n for n in range(600) if outline(dart, n / 6000).intersects(outline(wire, n / 6000))), None)
    frames = play({"bodies": [dart, wire], "win": {"touch": ["dart", "wire"]}}, ticks=6)
    assert ticks_of(frames, "won") == ([] if first is None else [math.ceil(first / 100)])


@seeded(40)
def test_a_ball_never_passes_through_a_bat_that_comes_to_meet_it(draw):
    radius, thickness, angle = draw.uniform(2, 8), draw.uniform(2, 10), draw.uniform(0, 360)
    ux, uy = -math.sin(math.radians(angle)), math.cos(math.radians(angle))
    bat_speed, speed, away = draw.uniform(200, 4000), draw.uniform(200, 4000), draw.uniform(60, 160)
    bat = {"id": "bat", "shape": {"box": [120, thickness]}, "angle": angle}
    bat["velocity"] = [bat_speed * ux, bat_speed * uy]
    thrown = ball("ball", away * ux, away * uy, radius, velocity=[-speed * ux, -speed * uy])
    level = {"gravity": [0, 0], "bounds": [-9999, -9999, 9999, 9999], "bodies": [bat, thrown]}
    end = play(level, ticks=30)[-1].bodies
    assert (end["ball"].x - end["bat"].x) * ux + (end["ball"].y - end["bat"].y) * uy > 0
    assert end["ball"].vx * ux + end["ball"].vy * uy == approx(bat_speed)


@seeded(20)
def test_a_one_way_platform_stops_a_body_at_any_speed_and_lets_it_up(draw):
    radius, speed, angle = draw.uniform(1, 6), draw.uniform(5000, 60000), draw.uniform(-25, 25)
    shape = draw.choice([{"box": [4000, draw.uniform(1, 8)]}, {"line": [[-2000, 0], [2000, 0]], "width": 2}])
    platform = {"shape": shape, "angle": angle, "role": "one_way"}
    for side in (1, -1):
        shot = ball("ball", 0, side * draw.uniform(20, 300), radius, velocity=[0, -side * speed])
        end = play({"bodies": [platform, shot], "bounds": [-1e5, -1e5, 1e5, 1e5]}, ticks=4)[-1].bodies["ball"]
        assert end.y > end.x * math.tan(math.radians(angle))
        assert side > 0 or end.vy == approx(speed - 320 * 4 / 60)


@seeded(10)
def test_no_blow_knocks_a_small_box_through_a_one_way_floor(draw):
    size, density = draw.uniform(4, 12), draw.choice([1, 5, 500])
    big = crate("big", draw.uniform(-9, 9), draw.uniform(100, 600), 60, density=density)
    frames = play({"bodies": [floor(role="one_way"), crate("small", 0, size / 2, size), big]}, ticks=150)
    assert min(state.y for state in track(frames, "small")) > -size / 2


def test_a_body_that_has_come_only_part_way_up_through_a_platform_falls_back():
    thrown = ball("ball", 0, -30, 10, velocity=[0, math.sqrt(2 * 320 * 35)])
    heights = [
        s.y for s in track(play({"bodies": [box("shelf", -50, -4, 50, 0, role="one_way"), thrown]}), "ball")
    ]
    assert (max(heights), heights[-1] < -20) == (approx(5, abs=1), True)
