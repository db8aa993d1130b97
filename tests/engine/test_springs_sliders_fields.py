"""Springs, sliders, force fields and the materials of shapes, against arithmetic."""

import math
from itertools import pairwise

import pytest
from pytest import approx

import simcore
from support.heroes import press
from support.scenarios import ball, box, crate, floor, play, scenario, track
from support.seeds import seeded

SPACE = {"gravity": [0, 0], "bounds": [-1e5, -1e5, 1e5, 1e5]}


def spring(**keys):
    return {"type": "spring", "bodies": ["world", "bob"], "anchors": [[0, 0], [120, 0]], **keys}


def slider(**keys):
    return {"type": "slider", "bodies": ["world", "bob"], **keys}


def wind(**keys):
    return box("wind", -5000, -5000, 5000, 5000, role="zone", **keys)


@seeded(15)
def test_a_spring_swings_with_its_period_and_decays_by_its_ratio(draw):
    frequency, ratio = draw.uniform(0.5, 12), draw.choice([0, draw.uniform(0.02, 0.2)])
    bob = ball("bob", 120, 0, draw.uniform(8, 30), density=draw.uniform(0.1, 20))
    joint = spring(length=100, frequency=frequency, damping_ratio=ratio)
    rate = math.tau * frequency
    period = math.tau / (rate * math.sqrt(1 - ratio**2))
    states = track(
        play({**SPACE, "bodies": [bob], "joints": [joint]}, ticks=math.ceil(60 * 3.2 * period)), "bob"
    )
    # As a phasor, a damped swing turns evenly and shrinks evenly.
    phasors = [complex(s.x - 100, -(s.vx + ratio * rate * (s.x - 100)) * period / math.tau) for s in states]
    turned = sum(math.atan2((b / a).imag, (b / a).real) for a, b in pairwise(phasors))
    seconds = (len(states) - 1) / 60
    assert math.tau * seconds / turned == approx(period, rel=0.02)
    assert math.log(abs(phasors[0]) / abs(phasors[-1])) == approx(ratio * rate * seconds, rel=0.03, abs=0.12)


@pytest.mark.parametrize(("frequency", "ratio"), [(1, 1), (2, 0.7), (5, 3), (40, 0.5)])
def test_a_weight_hangs_from_a_spring_by_gravity_over_its_rate_squared(frequency, ratio):
    joint = spring(anchors=[[0, 0], [0, -100]], frequency=frequency, damping_ratio=ratio)
    end = play({"bodies": [ball("bob", 0, -100)], "joints": [joint]}, ticks=240)[-1].bodies["bob"]
    assert -100 - end.y == approx(320 / (math.tau * frequency) ** 2, rel=1e-3)


def test_a_spring_between_two_bodies_keeps_their_momentum_and_its_frequency():
    bodies = [ball("a", 0, 0, velocity=[40, 0]), ball("bob", 120, 0, density=3)]
    joint = {"type": "spring", "bodies": ["a", "bob"], "frequency": 1, "damping_ratio": 0}
    frames = play({**SPACE, "bodies": bodies, "joints": [joint]}, ticks=60)
    assert [f.bodies["a"].vx + 3 * f.bodies["bob"].vx for f in frames] == approx([40] * 61)
    assert [frames[tick].bodies["a"].vx for tick in (30, 60)] == approx([-20, 40], abs=0.1)


@pytest.mark.parametrize(("frequency", "ratio"), [(3, 0.2), (1e6, 0), (1e6, 1e6), (30, 50)])
def test_a_spring_on_a_corner_never_throws_its_body(frequency, ratio):
    joint = spring(anchors=[[0, 50], [20, 5]], frequency=frequency, damping_ratio=ratio)
    states = track(play({"bodies": [crate("bob", 0, 0, 40, 10)], "joints": [joint]}, ticks=200), "bob")
    assert max(math.hypot(state.x, state.y - 50) for state in states) < 75


@seeded(20)
def test_a_slider_keeps_to_its_axis_and_stops_at_its_limit(draw):
    angle, reach = draw.uniform(0.3, math.pi - 0.3), draw.uniform(5, 200)
    ux, uy, turn = math.cos(angle), math.sin(angle), draw.uniform(-90, 90)
    joint = slider(
        axis=[3 * ux, 3 * uy], limits=[-reach, 10], anchors=[draw.uniform(-60, 60), draw.uniform(-60, 60)]
    )
    bob = crate("bob", 0, 0, draw.uniform(10, 50), 20, angle=turn)
    states = track(play({"bodies": [bob], "joints": [joint]}, ticks=150), "bob")
    for tick, state in enumerate(states):
        fallen = 320 * uy * (tick / 60) * (tick / 60 - 1 / 240) / 2
        assert -(state.x * ux + state.y * uy) == approx(min(fallen, reach), abs=0.5)
        assert (state.x * uy - state.y * ux, state.angle) == approx((0, turn), abs=0.1)
    assert (states[-1].x, states[-1].y, states[-1].vy) == approx((-reach * ux, -reach * uy, 0), abs=0.02)


@pytest.mark.parametrize("way", [-1, 1])
def test_a_slider_does_not_rebound_from_its_limit(way):
    level = {
        **SPACE,
        "bodies": [crate("bob", 0, 0, 20, velocity=[900 * way, 0])],
        "joints": [slider(limits=[-50, 50])],
    }
    states = track(play(level), "bob")
    assert (max(abs(state.x) for state in states), states[-1].x) == approx((50, 50 * way), abs=0.01)


@pytest.mark.parametrize(("share", "height"), [(None, 80), (2, 80), (0.9, -20)])
def test_a_sliders_motor_lifts_to_its_limit_if_it_has_the_force(share, height):
    motor = {"speed": 60, "max_force": share and share * 400 * 320}
    joint = slider(axis=[0, 1], limits=[-20, 80], motor=motor)
    states = track(play({"bodies": [crate("bob", 0, 0, 20)], "joints": [joint]}, ticks=200), "bob")
    assert (states[-1].y, states[-1].vy) == approx((height, 0), abs=0.01)
    assert states[30].vy == approx(60 if height > 0 else -0.1 * 320 / 2)


def test_a_slider_turns_with_its_first_body_and_pushes_back_on_it():
    bodies = [crate("base", 0, 0, 40, spin=30, density=3), crate("bob", 0, 0, 40, spin=30)]
    joint = {"type": "slider", "bodies": ["base", "bob"], "motor": {"speed": 20}}
    end = play({**SPACE, "bodies": bodies, "joints": [joint]}, ticks=120)[-1].bodies
    base, bob = end["base"], end["bob"]
    assert (3 * base.x + bob.x, 3 * base.y + bob.y) == approx((0, 0), abs=1e-3)
    along = 40 * math.cos(math.radians(base.angle)), 40 * math.sin(math.radians(base.angle))
    assert (bob.x - base.x, bob.y - base.y, bob.angle) == approx((*along, base.angle), abs=0.2)
    # Angular momentum.
    assert base.spin == approx(30 * (4 * 800 / 3) / (4 * 800 / 3 + 0.75 * 1600), rel=0.02)


@seeded(10)
def test_a_zone_accelerates_any_body_once_along_its_own_axes(draw):
    strength, angle = draw.uniform(50, 900), draw.uniform(0, 360)
    zone = wind(force=[strength, 0], angle=angle, kinematic=draw.choice([True, False]))
    zone["shape"] = [zone["shape"], {"circle": 4000, "tags": ["eye"]}]
    bent = {"id": "bent", "shape": {"line": [[0, 90], [20, 99], [40, 90]], "width": 6}, "dynamic": True}
    end = play({"bodies": [zone, ball("ball", 0, 0, density=draw.uniform(0.1, 50)), bent]}, ticks=30)[
        -1
    ].bodies
    pushed = (
        strength * math.cos(math.radians(angle)) / 2,
        (strength * math.sin(math.radians(angle)) - 320) / 2,
    )
    for name in ("ball", "bent"):
        assert (end[name].vx, end[name].vy, end[name].spin) == approx((*pushed, 0), abs=1e-6)


def test_a_body_leaves_a_zone_with_the_work_that_it_did():
    bodies = [box("fan", 0, -20, 190, 20, role="zone", force=[400, 0]), ball("ball", 0, 0)]
    assert play({**SPACE, "bodies": bodies}, ticks=120)[-1].bodies["ball"].vx == approx(
        math.sqrt(2 * 400 * 200), rel=0.01
    )


@pytest.mark.parametrize("attract", [200, -200])
def test_a_magnet_pulls_toward_its_centre_and_only_what_it_affects(attract):
    magnet = {"shape": {"circle": 900, "offset": [30, 0]}, "position": [0, 10], "angle": 90, "role": "zone"}
    bodies = [magnet | {"attract": attract, "affects": ["iron", "steel"]}, ball("wood", 0, 300)]
    bodies += [ball("nail", 300, 440, tags=["iron"]), ball("bolt", -200, 40, group="steel")]
    end = play({**SPACE, "bodies": bodies}, ticks=30)[-1].bodies
    velocities = [value for name in ("nail", "bolt", "wood") for value in (end[name].vx, end[name].vy)]
    assert velocities == approx([attract / 2 * share for share in (-0.6, -0.8, 1, 0, 0, 0)], abs=1e-6)


def test_fields_add_up_and_end_with_their_zone():
    level = {
        **SPACE,
        "bodies": [wind(force=[60, 0]), wind(force=[0, 120]) | {"id": "up"}, ball("ball", 0, 0)],
    }
    end = play(level, [{"tick": 30, "remove": "up"}])[-1].bodies["ball"]
    assert (end.vx, end.vy) == approx((60, 60))


def test_a_fan_can_be_placed_at_an_angle():
    fan = {
        "shape": [{"box": [10, 40]}, {"box": [900, 40], "offset": [455, 0], "role": "zone"}],
        "force": [100, 0],
    }
    level = {
        **SPACE,
        "bodies": [ball("ball", 0, 100)],
        "prefabs": {"fan": fan},
        "place": {"prefabs": ["fan"]},
    }
    end = play(level, [{"tick": 0, "place": "fan", "at": [0, 0], "angle": 90}])[-1].bodies["ball"]
    assert (end.vx, end.vy) == approx((0, 100))


@pytest.mark.parametrize(("affects", "rise"), [(None, 600), (["hero"], 600), (["stroke"], 0)])
def test_a_fan_lifts_a_character(affects, rise):
    level = {"hero": {"position": [0, 15]}, "bodies": [floor(), wind(force=[0, 2600], affects=affects)]}
    assert play(level, ticks=30)[-1].bodies["hero"].vy == approx(rise / 2)


def test_each_shape_has_its_own_friction_and_bounce():
    shapes = [
        {"box": [400, 20], "offset": [x, -10], **keys}
        for x, keys in ((0, {"friction": 0.8}), (400, {"bounce": 0.5}))
    ]
    bodies = [{"shape": shapes, "friction": 0}, ball("ball", 400, 110)]
    bodies += [crate(name, x, 5, 10, velocity=[100, 0]) for name, x in (("rough", -150), ("smooth", 220))]
    frames = play({"bodies": bodies}, ticks=120)
    assert frames[-1].bodies["rough"].x == approx(-150 + 100**2 / (2 * math.sqrt(0.8 * 0.2) * 320), abs=0.5)
    assert frames[60].bodies["smooth"].vx == approx(100)
    assert max(state.y for state in track(frames, "ball")[50:]) == approx(10 + 100 * 0.5**2, abs=1)


def test_a_tiles_shape_has_its_own_bounce():
    tiles = {
        "rows": ["#T#"],
        "origin": [-48, -32],
        "legend": {"T": {"shape": {"box": [32, 32], "bounce": 0.5}}},
    }
    frames = play({"tiles": tiles, "bodies": [ball("ball", 0, 110)]}, ticks=120)
    assert max(state.y for state in track(frames, "ball")[50:]) == approx(35, abs=1)


def test_both_step_loops_give_the_same_bits(monkeypatch):
    bodies = [
        floor(),
        wind(force=[40, 90], attract=70, spin=25),
        crate("bob", 120, 40, 40, 10),
        ball("ball", 110, 99),
    ]
    bodies += [
        crate("arm", 60, 80, 30, 8),
        box("gust", 90, 0, 150, 70, role="zone", force=[-300, 0], affects=["ball"]),
    ]
    joints = [slider(axis=[1, 2], limits=[-15, 9], motor={"speed": 30, "max_force": 9e4})]
    joints += [{"type": "spring", "bodies": ["arm", "bob"], "anchors": [[70, 80], [105, 40]], "frequency": 3}]
    run = scenario(
        {"hero": {"position": [0, 15]}, "bodies": bodies, "joints": joints}, [press(0, "right")], 90
    )
    native = simcore.run(run).hash
    monkeypatch.setenv("SIMCORE_PURE", "1")
    assert simcore.run(run).hash == native


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"joints": [slider(axis=[0, 0])]}, "axis: must point some way"),
        ({"joints": [slider(frequency=2)]}, "frequency: is for a spring, not a slider"),
        ({"joints": [slider(motor={"speed": 1, "max_torque": 1})]}, "has `max_force`"),
        ({"joints": [spring(anchors=None)]}, "is required for a spring to the world"),
        ({"joints": [spring(frequency=0)]}, "frequency"),
        ({"bodies": [floor(force=[0, 1])]}, "force: acts within a zone"),
        ({"bodies": [wind(affects=["wind"])]}, "needs `force` or `attract`"),
        ({"bodies": [wind(attract=1, affects=["wnid"])]}, "affects: no group or thing is named 'wnid'"),
    ],
)
def test_bad_keys_are_explained(keys, message):
    with pytest.raises(simcore.ScenarioError, match=message):
        scenario({"bodies": [ball("bob", 0, 0)], **keys})
