"""A character among rigid bodies, over random sizes, speeds and masses, against arithmetic."""

import math

from pytest import approx

import simcore
from support.heroes import hold, press
from support.scenarios import box, crate, floor, play, ticks_of, track
from support.seeds import seeded

MASS = 24 * 30  # Of the default hero, which brakes at 1500 px/s².


@seeded(25)
def test_a_sliding_block_shares_its_momentum_with_the_hero(draw):
    way, ratio, speed = draw.choice([-1, 1]), draw.uniform(5, 100), draw.uniform(300, 900)
    size = draw.uniform(35, 60)
    block = crate("block", -way * (13 + size / 2), size / 2, size, density=ratio * MASS / size**2, friction=0)
    block |= {"fixed_angle": True, "velocity": [way * speed, 0]}
    frames = play({"hero": {"position": [0, 15]}, "bodies": [floor(), block]}, ticks=30)
    end = frames[-1].bodies
    assert way * end["block"].vx == approx((ratio * speed - 1500 / 2) / (ratio + 1), abs=6)
    assert end["hero"].vx == approx(end["block"].vx, abs=1)
    assert way * (end["hero"].x - end["block"].x) == approx(12 + size / 2, abs=1)


@seeded(8)
def test_a_falling_block_takes_a_jumping_hero_down_with_it(draw):
    ratio, speed = draw.uniform(10, 50), draw.uniform(300, 500)
    block = crate("block", 0, 45, 40, density=ratio * MASS / 1600, fixed_angle=True, velocity=[0, -speed])
    level = {
        "gravity": [0, 0],
        "hero": {"position": [0, 0], "gravity": 1, "max_fall_speed": 999},
        "bodies": [block],
    }
    end = play(level, ticks=20)[-1].bodies
    assert (end["block"].vy, end["hero"].vy) == approx([-speed * ratio / (ratio + 1)] * 2, abs=2)


@seeded(15)
def test_a_jump_on_the_spot_leaves_a_stack_standing(draw):
    size, count = draw.uniform(24, 50), draw.randint(2, 5)
    stack = [crate(f"c{n}", 0, size * (n + 0.5), size, density=draw.uniform(0.5, 2)) for n in range(count)]
    hero = {"position": [0, size * count + 15], "jump_speed": draw.uniform(300, 900)}
    frames = play({"hero": hero, "bodies": [floor(), *stack]}, [hold(30, "jump", 2)], 150)
    assert max(abs(state.x) for state in track(frames, f"c{count - 1}")) < 2


@seeded(20)
def test_the_hero_runs_over_level_crates_without_slowing(draw):
    size, space, speed = draw.uniform(20, 50), draw.uniform(0.02, 0.6), draw.uniform(100, 600)
    end = 6 * (size + space) + space
    crates = [crate(f"c{n}", (n + 1) * (size + space) - size / 2, size / 2, size) for n in range(6)]
    banks = [box("near", -300, 0, 0, size), box("far", end, 0, 1999, size)]
    hero = {"position": [-150, size + 15], "max_speed": speed}
    ticks = 45 + math.ceil(60 * (end + 180) / speed)
    frames = play({"hero": hero, "bodies": [floor(), *banks, *crates]}, [press(20, "right")], ticks)
    assert {state.vx for state in track(frames, "hero")[45:]} == {speed}
    assert [frames[-1].bodies[c["id"]].x for c in crates] == approx(
        [c["position"][0] for c in crates], abs=1.5
    )


@seeded(12)
def test_a_ladder_bears_any_load_on_the_hero(draw):
    size, ratio = draw.uniform(12, 40), math.exp(draw.uniform(-2, 4))
    load = crate("load", 0, 220 + size / 2 + draw.uniform(0, 30), size, density=ratio * MASS / size**2)
    level = {
        "hero": {"position": [0, 200]},
        "bodies": [floor(), box("ladder", -16, 0, 16, 400, role="ladder"), load],
    }
    frames = play(level, [hold(0, "up", 1), hold(120, "down", 15)], 240)
    heights = [state.y for state in track(frames, "hero")]
    assert set(heights[1:121]) == {200 + 200 / 60}
    assert heights[-1] == approx(200 + 200 / 60 - 50)
    assert frames[-1].bodies["load"].y == approx(heights[-1] + 15 + size / 2, abs=1.5)


@seeded(20)
def test_a_crate_that_a_piston_presses_on_the_hero_crushes_it_and_is_not_fired(draw):
    size, speed = draw.uniform(24, 45), draw.uniform(30, 150)
    light = crate("crate", -20 - size / 2, size / 2, size, density=draw.uniform(0.05, 2))
    piston = box("piston", -45 - size, 0.5, -25 - size, 80, velocity=[speed, 0])
    level = {"hero": {"position": [0, 15]}, "bodies": [floor(), box("wall", 12, 0, 60, 200), piston, light]}
    frames = play(level, ticks=math.ceil(60 * 45 / speed))
    assert ticks_of(frames, "crushed")
    assert max(math.hypot(state.vx, state.vy) for state in track(frames, "crate")) < 5 * speed


def test_any_character_shares_momentum_as_the_hero_does():
    block = crate("block", -33, 20, 40, density=4.5, friction=0, fixed_angle=True, velocity=[420, 0])
    slime = {"id": "slime", "character": {}, "position": [0, 15]}
    end = play({"hero": {"position": [-500, 15]}, "bodies": [floor(), block, slime]}, ticks=30)[-1].bodies
    assert (end["block"].vx, end["slime"].vx) == approx([(4200 - 750) / 11] * 2, rel=0.02)


def test_two_characters_hang_under_loads_through_a_rewind_and_a_removal():
    bodies = [
        floor(),
        box("ladder", -99, 0, 99, 400, role="ladder"),
        crate("a", -50, 240, 28),
        crate("b", 50, 240, 28),
    ]
    bodies.append({"id": "slime", "character": {}, "position": [50, 200]})
    sim = simcore.Simulation({"hero": {"position": [-50, 200]}, "bodies": bodies})
    sim.advance(20, [{"hold": "up", "ticks": 1, "who": who} for who in ("hero", "slime")])
    hanging, expected = sim.snapshot(), sim.advance(100)
    assert [expected.bodies[name].y for name in ("hero", "slime")] == [200 + 200 / 60] * 2
    for detour in ({"remove": "slime"}, {"press": "jump"}):
        sim.restore(hanging)
        assert sim.advance(100, [detour]) != expected
    sim.restore(hanging)
    assert sim.advance(100) == expected
