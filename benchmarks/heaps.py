"""Heaps of rigid bodies, as scenarios, and any of them as the same scene in plain pymunk."""

import json
import math
import random
from itertools import pairwise
from pathlib import Path
from typing import Any

import pymunk

Data = dict[str, Any]

# Degrees a second. Tipped, the heap slides and tumbles from time to time; churned, it never settles.
SPINS = {"tipped": 3, "churned": 20}
DEFAULT_FRICTION, DEFAULT_STEPS = 0.2, 4


def drum(count: int, ticks: int, substeps: int, spin: float) -> Data:
    """Bent lines of six capsules, in a square drum that turns."""
    rng, side = random.Random(count), math.ceil(math.sqrt(count))
    half = side * 37.5 + 20
    walls = [(-half, -half), (half, -half), (half, half), (-half, half), (-half, -half)]
    bodies: list[Data] = [{"id": "drum", "shape": {"line": walls, "width": 30}, "spin": spin}]
    for n in range(count):
        line = [(10 * i - 30, round(rng.uniform(-12, 12), 1)) for i in range(7)]
        position = (n % side - (side - 1) / 2) * 75, (n // side - (side - 1) / 2) * 45
        bodies.append({"shape": {"line": line, "width": 10}, "position": position, "dynamic": True})
    level = {"substeps": substeps, "bodies": [body | {"friction": 0.5} for body in bodies]}
    return {"ticks": ticks, "level": level}


def pile(ticks: int = 2000) -> Data:
    """Forty thick lines fall on a paddle, which churns them and now and then jams."""
    return json.loads(Path(__file__).with_name("pile.json").read_text()) | {"ticks": ticks}


def unlike(count: int, ticks: int, seed: int) -> Data:
    """Balls, boxes and lines of many sizes fall into a bin."""
    rng = random.Random(seed)
    bodies: list[Data] = [{"shape": {"box": [980, 40]}, "position": [450, -20]}]
    bodies += [{"shape": {"box": [40, 3000]}, "position": [x, 1500]} for x in (-20, 920)]
    for n in range(count):
        size, other = rng.uniform(8, 24), rng.uniform(8, 24)
        line = {"line": [[-size, 0], [0, other / 2], [size, 0]], "width": 10}
        shape = rng.choice([{"circle": size}, {"box": [2 * size, 2 * other]}, line])
        position = [40 + 63 * (n % 14) + rng.uniform(-2, 2), 40 + 60 * (n // 14)]
        bodies.append({"shape": shape, "position": position, "dynamic": True})
    return {"ticks": ticks, "level": {"bodies": bodies}}


def plain_space(level: Data) -> tuple[pymunk.Space, list[pymunk.Body]]:
    """Returns a space with a level's `bodies`, and those of them that move."""
    space, moving = pymunk.Space(), []
    space.gravity = 0, -320
    for data in level["bodies"]:
        fixed = pymunk.Body.KINEMATIC if "spin" in data else pymunk.Body.STATIC
        body = pymunk.Body(body_type=pymunk.Body.DYNAMIC if data.get("dynamic") else fixed)
        body.position, body.angular_velocity = data.get("position", (0, 0)), math.radians(data.get("spin", 0))
        shapes = _shapes(body, data["shape"])
        for shape in shapes:
            shape.density = 1
            shape.friction = math.sqrt(data.get("friction", DEFAULT_FRICTION))  # pymunk multiplies the two.
        space.add(body, *shapes)
        if body.body_type != pymunk.Body.STATIC:
            moving.append(body)
    return space, moving


def _shapes(body: pymunk.Body, shape: Data) -> list[pymunk.Shape]:
    if "line" in shape:
        return [pymunk.Segment(body, a, b, shape["width"] / 2) for a, b in pairwise(shape["line"])]
    if "box" in shape:
        return [pymunk.Poly.create_box(body, shape["box"])]
    return [pymunk.Circle(body, shape["circle"])]
