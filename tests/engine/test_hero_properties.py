"""Random keys on random levels. Shapely, not the engine's own geometry, says what overlaps."""

import math
import os
import random
from itertools import pairwise

import numpy as np
import pytest
import shapely

from simcore import ScenarioError
from support.scenarios import track
from support.transforms import View

TICKS = 400
SEEDS = int(os.environ.get("SIMCORE_SOAK_TICKS", 10_000)) // TICKS
ONCE_FAILED = (142, 228, 498, 536, 568, 1263, 1345, 3566, 4884)  # Seams in concave polygons; exact corners.
KEYS = ["left", "right", "right", "left", "jump", "jump", "up", "down"]
DEPTH = 1e-5  # px. Ten times the distance within which things only touch.


def random_shape(draw):
    kind = draw.choice(["box", "box", "box", "polygon", "circle", "line"])
    if kind == "box":
        return {
            "box": [draw.choice([8, 16, 48, draw.uniform(2, 60)]), draw.choice([4, 16, draw.uniform(2, 40)])]
        }
    if kind == "circle":
        return {"circle": draw.uniform(2, 25)}
    if kind == "line":
        return {
            "line": [[draw.uniform(-30, 30), draw.uniform(-15, 15)] for _ in range(3)],
            "width": draw.uniform(1, 9),
        }
    count = draw.randint(4, 7)
    spokes = [(2 * math.pi * (n + draw.uniform(0, 0.8)) / count, draw.uniform(6, 35)) for n in range(count)]
    return {"polygon": [[far * math.cos(angle), far * math.sin(angle)] for angle, far in spokes]}


def random_body(draw, name):
    def place():
        return [
            draw.choice([draw.uniform(16, 208), 8 * draw.randint(2, 26)]),
            draw.choice([draw.uniform(8, 110), 8 * draw.randint(1, 12)]),
        ]

    body = {"id": name, "shape": random_shape(draw), "role": draw.choice(["solid", "solid", "one_way"])}
    body["angle"] = draw.choice([0, 0, draw.uniform(-180, 180)])
    if draw.random() < 0.3:
        return {**body, "position": place()}
    start = place()
    ends = [[start, place()], [start, [start[0], place()[1] + 1]], [start, [place()[0] + 1, start[1]]]]
    route = draw.choice([{"points": draw.choice(ends)}, {"bezier": [start, place(), place(), place()]}])
    path = {**route, "speed": draw.choice([30, 60, 120, draw.uniform(10, 400)]), "repeat": "ping_pong"}
    return {**body, "path": path, "spin": draw.choice([0, 0, 0, draw.uniform(-120, 120)])}


def random_case(seed):
    draw = random.Random(seed)
    cells = "." * draw.choice([12, 30, 60]) + "##==/\\H"
    rows = ["#" + "".join(draw.choices(cells, k=12)) + "#" for _ in range(8)]
    rows = ["#" * 14, *rows, "#" + "".join(draw.choices("...../\\", k=12)) + "#", "#" * 14]
    hero = {
        "size": draw.choice([[12, 14], [16, 16], [8, 32], [draw.uniform(3, 20), draw.uniform(3, 20)]]),
        "max_speed": draw.choice([120, 400, 1500]),
        "acceleration": draw.choice([1500, 7200]),
        "jump_speed": draw.choice([300, 600]),
        "max_fall_speed": draw.choice([600, 3000]),
        "max_slope": draw.choice([0, 30, 45, 50, 50, 50, 75]),
        "coyote_ticks": draw.choice([0, 5]),
        "jump_buffer_ticks": draw.choice([0, 5]),
        "jump_cut": draw.choice([1, 0.5]),
    }
    bodies = [random_body(draw, f"b{n}") for n in range(draw.randint(0, 5))]
    script = [
        {"tick": draw.randrange(TICKS), "hold": draw.choice(KEYS), "ticks": draw.choice([1, 5, 20, 60])}
        for _ in range(TICKS // 7)
    ]
    while True:
        hero["position"] = [draw.uniform(20, 204), draw.uniform(20, 156)]
        level = {"tiles": {"size": 16, "rows": rows}, "hero": hero, "bodies": bodies}
        try:
            View().play(level, ticks=0)
            return level, script
        except ScenarioError:
            continue


def solid_tiles(rows):
    corners = {
        "#": [(0, 0), (1, 0), (1, 1), (0, 1)],
        "/": [(0, 0), (1, 0), (1, 1)],
        "\\": [(0, 0), (1, 0), (0, 1)],
    }
    return shapely.union_all(
        [
            shapely.Polygon(
                [(16 * (column + x), 16 * (len(rows) - 1 - row + y)) for x, y in corners[character]]
            )
            for row, text in enumerate(rows)
            for column, character in enumerate(text)
            if character in corners
        ]
    )


def core_of(shape):
    """A geometry, and how far the shape stands out from it."""
    if "circle" in shape:
        return shapely.Point(0, 0), shape["circle"]
    if "line" in shape:
        return shapely.LineString(shape["line"]), shape["width"] / 2
    if "box" in shape:
        return shapely.box(
            -shape["box"][0] / 2, -shape["box"][1] / 2, shape["box"][0] / 2, shape["box"][1] / 2
        ), 0
    return shapely.Polygon(shape["polygon"]), 0


def poses_of(body, frames):
    if "path" in body:
        return np.array(
            [(state.x, state.y, math.radians(state.angle)) for state in track(frames, body["id"])]
        )
    return np.array([(*body["position"], math.radians(body["angle"]))] * len(frames))


def gaps_to(body, frames, corners):
    """From the hero's corners in each frame, by turning those into the body's own frame."""
    core, radius = core_of(body["shape"])
    x, y, angle = poses_of(body, frames).T[:, :, None]
    dx, dy = corners[:, :, 0] - x, corners[:, :, 1] - y
    local = np.stack(
        [dx * np.cos(angle) + dy * np.sin(angle), dy * np.cos(angle) - dx * np.sin(angle)], axis=2
    )
    return shapely.distance(shapely.polygons(local), core) - radius


@pytest.mark.parametrize("seed", sorted({*range(SEEDS), *ONCE_FAILED}))
def test_the_hero_stays_outside_solids_within_its_speed_and_mirrors(seed):
    level, script = random_case(seed)
    hero = level["hero"]
    frames = View().play(level, script, TICKS)
    alive = [frame for frame in frames if "crushed" not in [event.type for event in frame.events]]
    states = track(alive, "hero")
    centres = np.array([(state.x, state.y) for state in states])
    half = np.array(hero["size"]) / 2
    corners = centres[:, None, :] + (half - DEPTH) * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    assert not shapely.intersects(shapely.polygons(corners), solid_tiles(level["tiles"]["rows"])).any()

    carried = np.zeros(len(alive) - 1)
    for body in level["bodies"]:
        gaps = gaps_to(body, alive, corners)
        assert body["role"] != "solid" or gaps.min() > 0, f"inside {body['id']} at tick {gaps.argmin()}"
        poses = poses_of(body, alive)
        moves = np.diff(poses, axis=0)
        lever = np.hypot(*(centres - poses[:, :2]).T)[:-1] + 3 * np.hypot(*half)
        travel = np.hypot(moves[:, 0], moves[:, 1]) + np.abs(moves[:, 2]) * lever
        carried = np.maximum(carried, np.where(gaps[:-1] <= 3 * travel + 0.1, travel + 0.02, 0))

    # Its own motion is along floors no steeper than the limit; a wedge may double a push, but no more.
    steepest = math.tan(math.radians(hero["max_slope"]))
    speeds = np.array([(state.vx, state.vy) for state in states])[:-1]
    across = np.minimum(np.abs(speeds[:, 0]) + hero["acceleration"] / 60, hero["max_speed"]) / 60
    jumps = [hero["jump_speed"] * any(event.type == "jump" for event in frame.events) for frame in alive[1:]]
    climbs = [hero["max_speed"] / 2 * ("tiles" in a.touching + b.touching) for a, b in pairwise(states)]
    upright = np.maximum.reduce([np.abs(speeds[:, 1]) + 2000 / 60, jumps, climbs]) / 60
    steps = np.abs(np.diff(centres, axis=0))
    sliding = upright / 2  # The most that a steep face turns aside.
    assert (steps[:, 0] <= across + sliding + 2 * carried + DEPTH).all()
    assert (steps[:, 1] <= across * steepest + upright + 2 * carried * (1 + steepest) + DEPTH).all()

    mirrored = View(side=-1).play(level, script, TICKS)
    assert [[event.type for event in frame.events] for frame in mirrored] == [
        [event.type for event in frame.events] for frame in frames
    ]
    twins = np.array([(state.x, state.y) for state in track(mirrored[: len(alive)], "hero")])
    assert np.abs(twins - centres).max() < 1e-4
