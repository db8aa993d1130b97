"""Bent lines in a square drum, as a scenario and as the same scene in plain pymunk."""

import math
import random
from itertools import pairwise
from typing import Any

import pymunk

Point = tuple[float, float]

WIDTH = 10
# Degrees a second. Tipped, the heap slides and tumbles from time to time; churned, it never settles.
SPINS = {"tipped": 3, "churned": 20}
FRICTION = 0.5


def _lines(count: int) -> list[tuple[Point, list[Point]]]:
    """Each body's position, and its line of six capsules."""
    rng, side = random.Random(count), math.ceil(math.sqrt(count))
    return [
        (
            ((n % side - (side - 1) / 2) * 75, (n // side - (side - 1) / 2) * 45),
            [(10 * i - 30, round(rng.uniform(-12, 12), 1)) for i in range(7)],
        )
        for n in range(count)
    ]


def _walls(count: int) -> list[Point]:
    half = math.ceil(math.sqrt(count)) * 37.5 + 20
    return [(-half, -half), (half, -half), (half, half), (-half, half), (-half, -half)]


def scenario(count: int, ticks: int, substeps: int, spin: float) -> dict[str, Any]:
    drum = {"id": "drum", "shape": {"line": _walls(count), "width": 30}, "spin": spin, "friction": FRICTION}
    lines = [
        {"shape": {"line": line, "width": WIDTH}, "position": position, "dynamic": True, "friction": FRICTION}
        for position, line in _lines(count)
    ]
    return {"ticks": ticks, "level": {"substeps": substeps, "bodies": [drum, *lines]}}


def plain_space(count: int, spin: float) -> tuple[pymunk.Space, list[pymunk.Body]]:
    space = pymunk.Space()
    space.gravity = 0, -320
    drum = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
    drum.angular_velocity = math.radians(spin)
    bodies, shapes = [drum], [pymunk.Segment(drum, a, b, 15) for a, b in pairwise(_walls(count))]
    for position, line in _lines(count):
        bodies.append(pymunk.Body())
        bodies[-1].position = position
        for a, b in pairwise(line):
            shapes.append(pymunk.Segment(bodies[-1], a, b, WIDTH / 2))
            shapes[-1].mass = WIDTH * math.dist(a, b)
    for shape in shapes:
        shape.friction = math.sqrt(FRICTION)  # pymunk multiplies the two.
    space.add(*bodies, *shapes)
    return space, bodies
