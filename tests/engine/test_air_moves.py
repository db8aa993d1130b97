"""Air jumps, air acceleration, wall slides and wall jumps."""

import pytest

from support.scenarios import box, floor, play, ticks_of, track

WALLS = [floor(), box("right", 12, 0, 40, 900), box("left", -240, 0, -212, 900)]


def taps(*ticks):
    return [{"tick": tick, "hold": "jump", "ticks": 1} for tick in ticks]


@pytest.mark.parametrize("air_jumps", [None, 1, 2])
def test_air_jumps_are_counted_and_come_back_on_landing(air_jumps):
    level = {"bodies": [floor()], "hero": {"position": [0, 15], "air_jumps": air_jumps}}
    frames = play(level, taps(0, 5, 10, 15, 100, 105, 110, 115), ticks=120)
    count = 1 + (air_jumps or 0)
    assert ticks_of(frames, "jump") == [start + 5 * n for start in (1, 101) for n in range(count)]
    assert frames[1 + 5 * (count - 1)].bodies["hero"].vy == pytest.approx(600 - 2000 / 60)


def test_air_acceleration_holds_only_in_the_air():
    for height, acceleration in ((15, 1500), (500, 300)):
        level = {"bodies": [floor()], "hero": {"position": [0, height], "air_acceleration": 300}}
        frames = play(level, [{"tick": 0, "press": "right"}], ticks=12)
        assert frames[-1].bodies["hero"].vx == pytest.approx(acceleration * 12 / 60)


@pytest.mark.parametrize(("key", "x"), [("right", 0), ("left", -200)])
def test_a_wall_slows_the_fall_only_while_it_is_pushed_at(key, x):
    level = {"bodies": WALLS, "hero": {"position": [x, 800], "wall_slide_speed": 50}}
    states = track(play(level, [{"tick": 0, "hold": key, "ticks": 30}]), "hero")
    assert states[30].y - states[10].y == pytest.approx(-50 * 20 / 60)
    assert states[60].vy == -600


@pytest.mark.parametrize(("key", "x", "way"), [("right", 0, -1), ("left", -200, 1)])
def test_a_wall_jump_goes_away_from_the_wall_and_needs_one(key, x, way):
    level = {"bodies": WALLS, "hero": {"position": [x, 400], "wall_jump": [250, 500]}}
    frames = play(level, [{"tick": 0, "press": key}, *taps(10, 13)], ticks=20)
    state = frames[11].bodies["hero"]
    assert ticks_of(frames, "jump") == [11]
    assert (state.vx, state.vy) == pytest.approx((250 * way, 500 - 2000 / 60))
