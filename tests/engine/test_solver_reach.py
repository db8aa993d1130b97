"""Welds, motors, stacks, bounces and ratios of mass over random sizes, speeds and angles, against statics."""

import math

import pytest
from pytest import approx

import simcore
from simcore.engine.physics import layout as at
from simcore.engine.physics.chipmunk import doubles, ffi, lib
from simcore.engine.physics.loop.primitives import arbiters_of
from support.scenarios import ball, box, crate, energy, floor, play, track
from support.seeds import seeded


@seeded(20)
def test_a_heavy_box_lands_on_a_light_one_and_stays_there(draw):
    width, height = draw.uniform(20, 60), draw.uniform(12, 30)
    ratio, drop = math.exp(draw.uniform(math.log(4), math.log(1000))), draw.choice([0, draw.uniform(5, 300)])
    heavy = crate(
        "heavy", draw.uniform(-0.15, 0.15) * width, 1.5 * height + drop, width, height, density=ratio
    )
    frames = play({"bodies": [floor(), crate("light", 0, height / 2, width, height), heavy]}, ticks=180)
    heights = [state.y - 1.5 * height for state in track(frames, "heavy")]
    landed = heights[next(n for n, above in enumerate(heights) if above < 0.01) :]
    assert (max(landed), landed[-1]) == approx((0, 0), abs=1)
    assert min(landed) > -3


@seeded(8)
def test_a_light_chain_holds_a_heavy_swinging_weight(draw):
    count, ratio, angle = draw.randint(2, 6), math.exp(draw.uniform(2, math.log(1000))), draw.uniform(-1, 1)

    def along(way):
        return [way * math.sin(angle), -way * math.cos(angle)]

    links = [crate(f"b{n}", *along(20 * n + 10), 4, 20, angle=math.degrees(angle)) for n in range(count)]
    weight = ball(f"b{count}", *along(20 * count + 10), density=ratio * 80 / (100 * math.pi))
    joints = [
        {"type": "pivot", "bodies": [f"b{n - 1}" if n else "world", f"b{n}"], "anchors": along(20 * n)}
        for n in range(count + 1)
    ]
    frames = play({"bodies": [*links, weight], "joints": joints}, ticks=180)
    assert max(math.hypot(state.x, state.y) for state in track(frames, f"b{count}")) < 20 * count + 10 + 2


@seeded(12)
def test_a_welded_beam_keeps_its_shape(draw):
    count, length, thickness = draw.randint(2, 12), draw.uniform(10, 50), draw.uniform(6, 32)
    angle = draw.uniform(0, math.tau)

    def along(blocks):
        return [blocks * length * math.cos(angle), blocks * length * math.sin(angle)]

    blocks = [
        crate(f"b{n}", *along(n + 0.5), length, thickness, angle=math.degrees(angle)) for n in range(count)
    ]
    joints = [
        {"type": "weld", "bodies": [f"b{n - 1}" if n else "world", f"b{n}"], "anchors": along(n)}
        for n in range(count)
    ]
    tips = track(play({"bodies": blocks, "joints": joints}, ticks=300), f"b{count - 1}")
    assert max(math.dist((tip.x, tip.y), along(count - 0.5)) for tip in tips) < 0.5


@seeded(30)
def test_a_motor_of_any_strength_rests_at_its_limit(draw):
    length, speed = draw.uniform(30, 200), draw.choice([-1, 1]) * draw.uniform(60, 600)
    limits = sorted(draw.uniform(-80, 80) for _ in range(2))
    lifts = 320 * 8 * length**2 / 2  # The torque that just holds the arm level.
    motor = {"speed": speed, "max_torque": draw.choice([None, lifts * math.exp(draw.uniform(1, 12))])}
    joint = {"type": "pivot", "bodies": ["world", "arm"], "anchors": [0, 0], "limits": limits, "motor": motor}
    states = track(
        play({"bodies": [crate("arm", length / 2, 0, length, 8)], "joints": [joint]}, ticks=240), "arm"
    )
    for state in states[180:]:
        turn = math.radians(state.angle)
        assert state.angle == approx(limits[speed > 0], abs=0.5)
        assert (state.x, state.y) == approx(
            (length / 2 * math.cos(turn), length / 2 * math.sin(turn)), abs=0.5
        )


@seeded(6)
def test_a_tall_stack_comes_to_rest(draw):
    count, width = draw.randint(14, 30), draw.uniform(16, 64)
    height = width * draw.uniform(0.5, 1)
    stack = [crate(f"b{n}", 0, height * (n + 0.5), width, height, friction=0.6) for n in range(count)]
    end = play({"bodies": [floor(friction=0.6), *stack]}, ticks=400, stop_at_rest=True)[-1]
    assert end.tick < 400
    assert (end.bodies[f"b{count - 1}"].x, end.bodies[f"b{count - 1}"].y) == approx(
        (0, height * (count - 0.5)), abs=2
    )


@pytest.mark.slow
@seeded(4)
def test_elastic_boxes_gain_no_energy(draw):
    walls = [
        floor(friction=0),
        box("left", -40, 0, 0, 999, friction=0),
        box("right", 300, 0, 340, 999, friction=0),
    ]
    boxes = [
        crate(f"b{n}", 30 + 45 * n, draw.uniform(60, 200), draw.uniform(8, 30), draw.uniform(8, 30))
        | {"angle": draw.uniform(0, 90), "velocity": [draw.uniform(-150, 150), 0], "bounce": 1, "friction": 0}
        for n in range(draw.randint(1, 6))
    ]
    level = {"bodies": walls + boxes}
    frames = play(level, ticks=6000)
    assert [energy(level, frame) for frame in frames[::100]] == approx(
        [energy(level, frames[0])] * 61, rel=0.02
    )


@seeded(10)
def test_a_crate_that_a_piston_presses_on_a_wall_is_not_fired(draw):
    size, speed = draw.uniform(16, 45), draw.uniform(30, 150)
    piston = box("piston", -30 - size, 0.5, -10 - size, 80, velocity=[speed, 0])
    level = {
        "bodies": [floor(), box("wall", 0, 0, 60, 200), piston, crate("crate", -5 - size / 2, size / 2, size)]
    }
    frames = play(level, ticks=math.ceil(60 * (10 + size / 2) / speed))
    assert max(math.hypot(state.vx, state.vy) for state in track(frames, "crate")) < 5 * speed


@pytest.mark.parametrize(("density", "warnings"), [(1000, 0), (1234, 1)])
def test_a_level_past_the_ratio_of_masses_gets_one_warning(density, warnings, caplog):
    for _ in range(2):
        play({"bodies": [ball("pea", 0, 0), ball("anvil", 50, 0, density=density)]}, ticks=1)
    assert caplog.text.count("'anvil' has 1,234 times the mass of 'pea'") == len(caplog.records) == warnings


def test_the_solver_finds_contacts_and_impulses_where_chipmunk_keeps_them():
    bodies = [floor(friction=0.9), crate("a", 0, 5, 10, friction=0.1, velocity=[50, 0])]
    bodies += [ball(name, 100 * n, 200) for n, name in enumerate("bcde")]
    joints = [
        {"type": "rod", "bodies": ["world", "b"], "anchors": [[0, 250], [0, 200]]},
        {"type": "rope", "bodies": ["world", "c"], "anchors": [[100, 250], [100, 200]]},
        {"type": "weld", "bodies": ["world", "d"], "anchors": [150, 200]},
        {"type": "pivot", "bodies": ["world", "e"], "anchors": [250, 200], "limits": [0, 0]}
        | {"motor": {"speed": 9, "max_torque": 1e4}},
    ]
    sim = simcore.Simulation({"bodies": bodies, "joints": joints})
    sim.advance(3)
    space = sim._playthrough.world.motion.physics._space
    (arbiter,) = arbiters_of(space.pointer)
    total = lib.cpArbiterTotalImpulse(ffi.cast("cpArbiter *", arbiter.slots))
    found = [
        sum(contact[slot] for contact in arbiter.contacts) for slot in (at.TANGENT_IMPULSE, at.NORMAL_IMPULSE)
    ]
    assert list(map(abs, found)) == approx([abs(total.x), abs(total.y)])
    assert abs(total.y) == approx(100 * 320 / 240, rel=0.01)
    assert arbiter.slots[at.ARBITER_FRICTION] == approx(0.3)
    assert len(space.constraints) == 7
    for pointer, record in space.constraints.items():
        first = int(record[at.IMPULSE_AT])
        impulses = doubles(pointer)[first : first + int(record[at.IMPULSES])]
        assert 0 < math.hypot(*impulses) == approx(lib.cpConstraintGetImpulse(pointer))
