"""The character's sweep over random sizes, speeds and angles, against arithmetic or a plainer level."""

import math

from pytest import approx

from support.heroes import hold, press, release
from support.scenarios import box, floor, play, ticks_of, track
from support.seeds import seeded


def random_hero(draw, x=0, feet=0, **others):
    width, height = draw.uniform(8, 40), draw.uniform(8, 50)
    speeds = {"max_speed": draw.uniform(100, 900), "jump_speed": draw.uniform(300, 800)}
    return {"size": [width, height], "position": [x, feet + height / 2], **speeds, **others}


def path(frames):
    return [value for state in track(frames, "hero") for value in (state.x, state.y)]


@seeded(25)
def test_from_above_a_one_way_ramp_is_like_a_solid_one(draw):
    way, gradient = draw.choice([-1, 1]), math.tan(math.radians(draw.uniform(3, 45)))
    hero = random_hero(draw, -60 * way, jump_cut=draw.choice([1, 0.4]))
    jumps = [hold(tick, "jump", draw.randint(1, 9)) for tick in range(draw.randint(0, 20), 100, 17)]
    script = [press(0, "right" if way > 0 else "left"), *jumps]
    ramp = {"shape": {"polygon": [[0, 0], [2000 * way, 0], [2000 * way, 2000 * gradient]]}}
    solid, one_way = (
        play({"hero": hero, "bodies": [floor(), {**ramp, "role": role}]}, script, 100)
        for role in ("solid", "one_way")
    )
    assert path(one_way) == approx(path(solid), abs=1e-4)


@seeded(25)
def test_a_sloping_ceiling_takes_no_speed_from_a_run(draw):
    hero = random_hero(draw, acceleration=1e6)
    (width, height), speed = hero["size"], hero["max_speed"]
    gradient = math.tan(math.radians(draw.uniform(0.2, 44)))
    end = width + speed / 60 * draw.uniform(2, 6)
    low = height + draw.uniform(0.5, 3)  # The ceiling comes down to here, at `end`.
    ceiling = [[-50, low + (end + 50) * gradient], [end, low], [end, 999], [-50, 999]]
    level = {"hero": hero, "bodies": [floor(), {"id": "roof", "shape": {"polygon": ceiling}}]}
    states = track(play(level, [press(0, "right"), press(0, "jump")], 30), "hero")
    assert [state.x for state in states] == approx([speed / 60 * tick for tick in range(31)])
    for state in states:
        if state.x - width / 2 < end - 1e-4:
            assert state.y + height / 2 <= low + max(end - state.x - width / 2, 0) * gradient + 1e-4


@seeded(8)
def test_a_ceiling_that_meets_the_floor_stops_a_run_where_the_hero_just_fits(draw):
    hero = random_hero(draw, -300)
    (width, height), gradient = hero["size"], math.tan(math.radians(draw.uniform(15, 44)))
    ceiling = {"shape": {"polygon": [[-400, 400 * gradient], [0, 0], [0, 999], [-400, 999]]}}
    script = [press(0, "right"), *(hold(tick, "jump", 3) for tick in range(0, 200, 13))]
    end = track(play({"hero": hero, "bodies": [floor(), ceiling]}, script, 260), "hero")[-1]
    assert (end.x, end.y, end.vx) == approx((-height / gradient - width / 2, height / 2, 0), abs=1e-4)


@seeded(20)
def test_a_ladder_in_pieces_is_like_one_ladder(draw):
    hero = random_hero(draw, draw.uniform(-8, 8), draw.uniform(0, 260), climb_speed=draw.uniform(40, 400))
    joins = sorted(draw.uniform(10, 230) for _ in range(draw.randint(1, 6)))
    pieces = [
        box(f"rung-{n}", -16, low - draw.choice([0, 0, 3]) * bool(n), 16, high, role="ladder")
        for n, (low, high) in enumerate(zip([0, *joins], [*joins, 240], strict=True))
    ]
    others = [floor(), box("shelf", -50, joins[0] - 4, 50, joins[0], role="one_way")][: draw.randint(1, 2)]
    script = [
        hold(t, draw.choice(["up", "up", "down", "jump"]), draw.randint(1, 25)) for t in range(20, 240, 30)
    ]
    whole, broken = (
        play({"hero": hero, "bodies": [*others, *ladders]}, script, 260)
        for ladders in ([box("ladder", -16, 0, 16, 240, role="ladder")], pieces)
    )
    assert path(broken) == approx(path(whole), abs=1e-4)


def test_a_ladder_top_is_still_a_floor_beside_the_ladder_that_goes_on_from_it():
    ladders = [box("wide", -100, 0, 100, 64, role="ladder"), box("narrow", -16, 64, 16, 200, role="ladder")]
    for x, feet in ((60, 64), (20, 0)):
        frames = play({"hero": {"position": [x, 100]}, "bodies": [floor(), *ladders]})
        assert frames[-1].bodies["hero"].y == feet + 15


@seeded(10)
def test_a_direction_tapped_within_a_tick_is_like_one_held_for_it(draw):
    level = {"hero": random_hero(draw), "bodies": [floor(), box("ladder", -99, 0, 99, 999, role="ladder")]}
    taps = [(tick, draw.choice(["left", "right", "up", "down"])) for tick in range(0, 60, 2)]
    held = [press(draw.randint(0, 30) * 2 + 1, "a")][: draw.randint(0, 1)]  # Which also means left.
    tapped = [item for tick, key in taps for item in (press(tick, key), release(tick, key))]
    assert path(play(level, held + tapped)) == path(play(level, held + [hold(*tap, 1) for tap in taps]))


@seeded(10)
def test_a_wedged_hero_jumps_as_high_as_from_a_floor(draw):
    hero = random_hero(draw, feet=200)
    tops = [way * 400 / math.tan(math.radians(draw.uniform(55, 80))) for way in (-1, 1)]
    sides = [{"shape": {"polygon": [[0, 0], [x, 0], [x, 400]]}} for x in tops]
    frames = play({"hero": hero, "bodies": sides}, [press(200, "jump")], 240)
    heights = [state.y for state in track(frames, "hero")]
    rise = sum(max(hero["jump_speed"] - 2000 / 60 * tick, 0) / 60 for tick in range(1, 40))
    assert ticks_of(frames, "jump") == [201]
    assert max(heights[200:]) - heights[200] == approx(rise)
