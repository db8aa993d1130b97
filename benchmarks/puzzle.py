"""A ball-and-cup puzzle, as a scenario and as the plain pymunk script that someone would write for it."""

import math
from itertools import pairwise
from typing import Any

import pymunk

Point = tuple[float, float]

TICKS = 600
BOUNDS = (-40, -60, 520, 420)
FLOOR = (240, -10, 480, 20)  # Centre and size.
CUP = [(235, 60), (245, 4), (385, 4), (400, 70)]
INSIDE = (250, 8, 380, 48)
BALL, RADIUS = (200, 330), 12
WIDTH, FRICTION = 10, 0.4
REST_SPEED, REST_SPIN = WIDTH / 16, math.radians(2)


def scenario(substeps: int, damping: float = 0.0, stop_at_rest: bool = False) -> dict[str, Any]:
    x0, y0, x1, y1 = INSIDE
    ball = {"shape": {"circle": RADIUS}, "position": BALL, "dynamic": True}
    bodies = [
        {"id": "floor", "shape": {"box": FLOOR[2:]}, "position": FLOOR[:2]},
        {"id": "cup", "shape": {"line": CUP, "width": 8}},
        {"id": "ball", **ball, "damping": damping, "spin_damping": damping},
        {"role": "zone", "shape": {"box": (x1 - x0, y1 - y0)}, "position": ((x0 + x1) / 2, (y0 + y1) / 2)},
    ]
    level = {
        "substeps": substeps,
        "bounds": BOUNDS,
        "bodies": [{**body, "friction": FRICTION} for body in bodies],
        "pen": {"area": (0, 90, 480, 300), "width": WIDTH, "friction": FRICTION},
        "win": {"inside": ("ball", "zone")},
        "lose": {"out": "ball"},
    }
    return {"ticks": TICKS, "level": level, "stop_at_rest": stop_at_rest}


def plain_run(stroke: list[Point], steps: int, damping: float, stop_at_rest: bool) -> tuple[str, int]:
    """Returns the outcome and its tick. Rest is as in simcore: a second with every body slow."""
    space = pymunk.Space()
    space.gravity = 0, -320
    x, y, width, height = FLOOR
    floor = pymunk.Poly.create_box_bb(
        space.static_body, pymunk.BB(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    )
    ball, line = pymunk.Body(), pymunk.Body()
    ball.position = BALL
    circle = pymunk.Circle(ball, RADIUS)
    circle.density = 1
    shapes = [floor, circle, *(pymunk.Segment(space.static_body, a, b, 4) for a, b in pairwise(CUP))]
    for a, b in pairwise(stroke):
        shapes.append(pymunk.Segment(line, a, b, WIDTH / 2))
        shapes[-1].mass = WIDTH * math.dist(a, b)
    for shape in shapes:
        shape.friction = math.sqrt(FRICTION)
    space.add(ball, line, *shapes)
    dt, keep = 1 / 60 / steps, math.exp(-damping / 60)
    rest_ticks = 0
    for tick in range(1, TICKS + 1):
        for _ in range(steps):
            space.step(dt)
        if damping:  # Once a tick, which is kinder to this script than a velocity callback.
            ball.velocity *= keep
            ball.angular_velocity *= keep
        x, y = ball.position
        if INSIDE[0] <= x <= INSIDE[2] and INSIDE[1] <= y <= INSIDE[3]:
            return "won", tick
        if not (BOUNDS[0] <= x <= BOUNDS[2] and BOUNDS[1] <= y <= BOUNDS[3]):
            return "lost", tick
        if line.space and tick % 30 == 0 and line.position.y < BOUNDS[1] - BOUNDS[3]:
            space.remove(line, *line.shapes)  # It has fallen out, and would never come to rest.
        if stop_at_rest and tick % 10 == 0:  # Not every tick, since reading velocities is slow.
            resting = _is_slow(ball) and (not line.space or _is_slow(line))
            rest_ticks = rest_ticks + 10 if resting else 0
            if rest_ticks == 60:
                break
    return "undecided", tick


def _is_slow(body: pymunk.Body) -> bool:
    return abs(body.angular_velocity) <= REST_SPIN and abs(body.velocity) <= REST_SPEED
