"""Tracing only what lies near a change gives the outlines that tracing the whole level would."""

from collections import Counter

import pytest

import simcore
from simcore.engine.physics import static_shapes
from simcore.engine.physics.static_shapes import StaticShapes
from simcore.engine.physics.terrain import (
    edge_fixtures,
    group_of,
    merges,
    own_fixtures,
    polygon_fixture,
    trace,
)
from support.scenarios import ball, box, play
from support.seeds import seeded


def rounded(value):
    if isinstance(value, tuple):
        return tuple(map(rounded, value))
    return round(value, 4) + 0.0 if isinstance(value, float) else value


def assert_as_if_traced_whole(world):
    """A polygon that has been in an outline may keep one when it is left alone."""
    shapes, wanted, groups = world.motion.physics._static._shapes, set(), {}
    for collider in world.scene.colliders:
        if not (collider.gone or collider.body.moves):
            wanted.update(own_fixtures(collider, any(world.rules.contacts.watch_bits(collider))))
            polygons = [(collider, piece) for piece in collider.placed() if merges(collider, piece)]
            groups.setdefault(group_of(collider), []).extend(polygons)
    for group, placed in groups.items():
        filled = [n for n, item in enumerate(placed) if polygon_fixture(*item, fill=True) in shapes]
        joined, edges = trace(group, placed, filled)
        wanted.update(fixture for edge in edges for fixture in edge_fixtures(group, edge))
        if group.role == "solid":
            wanted.update(polygon_fixture(*item, fill) for item, fill in zip(placed, joined, strict=True))
    assert set(map(rounded, shapes)) == set(map(rounded, wanted))


def random_body(draw):
    x, y, width, height = (draw.randint(0, 14) * 16, draw.randint(0, 9) * 16, draw.choice([16, 16, 48]), 16)
    shape = draw.choice([
        {"box": [width, height]},
        {"box": [width, height]},
        {"polygon": [[-8, -8], [8, -8], [draw.choice([-8, 8]), 8]]},
        {"polygon": [[-9, -7], [11.3, -5], [3, 1], [4.7, 13]]},
        {"circle": 6},
    ])  # fmt: skip
    role = draw.choice(["solid"] * 4 + ["one_way"])
    others = {"friction": draw.choice([0.2, 0.2, 0.9]), "tags": [draw.choice("abcdefghijklmnopqrstuvwxyz")]}
    return {"shape": shape, "position": [x + 8, y + 8], "role": role, **others}


@pytest.fixture
def whole_traces(monkeypatch):
    """Makes the first removals go the local way too, and counts how often a level is traced whole."""
    counts, retrace = Counter(), StaticShapes._retrace
    monkeypatch.setattr(static_shapes, "_WHOLE_TRACE_BUDGET", 0)
    monkeypatch.setattr(StaticShapes, "_retrace", lambda self: (counts.update(["whole"]), retrace(self)))
    return counts


@pytest.mark.slow
@seeded(3)
def test_removals_and_additions_leave_the_shapes_of_a_whole_trace(draw, whole_traces):
    bodies = [random_body(draw) for _ in range(50)]
    rows = ["".join(draw.choices("####=/\\....", k=16)) for _ in range(8)]
    prefabs = {f"p{n}": {**random_body(draw), "position": None} for n in range(8)}
    level = {
        "tiles": {"size": 16, "rows": rows},
        "bodies": [*bodies, ball("ball", -99, 0, gravity_scale=0)],
        "prefabs": {name: {k: v for k, v in prefab.items() if v} for name, prefab in prefabs.items()},
        "win": {"touch": ["ball", bodies[0]["tags"][0]]},
    }
    world = simcore.Simulation(level)._playthrough.world
    for body in bodies[:12]:
        world.commands.remove(body["tags"][0])
        world.commands.set_tile(0, (draw.randrange(16), draw.randrange(8)), draw.choice("##=/..."))
        world.commands.spawn(draw.choice(list(prefabs)), {"position": random_body(draw)["position"]})
        assert_as_if_traced_whole(world)
    assert whole_traces["whole"] == 1


def test_a_ball_rolls_over_no_seam_and_drops_through_the_gap_in_a_long_floor(whole_traces):
    bricks = [box(f"b{n}", 20 * n, -10, 20 * n + 20, 0, friction=0) for n in range(100)]
    level = {"bodies": [*bricks, ball("ball", 10, 5, 5, velocity=[120, 0])]}
    script = [{"tick": tick, "remove": f"b{n}"} for tick, n in enumerate([99, 50, 12, 11, 10, 13])]
    frames = play(level, script, 150)
    rolling = [frame.bodies["ball"] for frame in frames if frame.bodies["ball"].x < 198]
    assert {round(state.vx, 6) for state in rolling} == {120}
    assert frames[-1].bodies["ball"].y < -20
    assert whole_traces["whole"] == 1
