"""Builds small scenarios, plays them and reads their frames."""

import math

import simcore
from simcore.subjects.level.playback import exact_frames


def scenario(level, script=(), ticks=60, **others):
    return simcore.Scenario.model_validate({"level": level, "script": list(script), "ticks": ticks, **others})


def play(level, script=(), ticks=60, **others):
    """Every frame, at full precision."""
    return list(exact_frames(scenario(level, script, ticks, **others)))


def events(frames, kind):
    return [(frame.tick, event) for frame in frames for event in frame.events if event.type == kind]


def ticks_of(frames, kind):
    return [tick for tick, _ in events(frames, kind)]


def track(frames, name):
    return [frame.bodies[name] for frame in frames if name in frame.bodies]


def box(name, x0, y0, x1, y1, **others):
    """A body that covers these coordinates."""
    position = {} if "path" in others else {"position": [(x0 + x1) / 2, (y0 + y1) / 2]}
    return {"id": name, "shape": {"box": [x1 - x0, y1 - y0]}, **position, **others}


def mover(name, x0, y0, x1, y1, by, speed, repeat="once", **others):
    """A box that starts on these coordinates and travels `by` a vector."""
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    path = {"points": [[x, y], [x + by[0], y + by[1]]], "speed": speed, "repeat": repeat}
    return box(name, x0, y0, x1, y1, path=path, **others)


def ball(name, x, y, radius=10, **others):
    return {"id": name, "shape": {"circle": radius}, "position": [x, y], "dynamic": True, **others}


def floor(**others):
    """Its top is at y = 0."""
    return box("floor", -2000, -40, 2000, 0, **others)


def crate(name, x, y, width, height=None, **others):
    return {
        "id": name,
        "shape": {"box": [width, height or width]},
        "position": [x, y],
        "dynamic": True,
        **others,
    }


def energy(level, frame, floor=0):
    """The kinetic and potential energy of a level's dynamic boxes, at density 1 under the default gravity."""
    total = 0
    for body in level["bodies"]:
        if body.get("dynamic"):
            (width, height), state = body["shape"]["box"], frame.bodies[body["id"]]
            turning = (width**2 + height**2) / 12 * math.radians(state.spin) ** 2
            total += width * height * ((state.vx**2 + state.vy**2 + turning) / 2 + 320 * (state.y - floor))
    return total
