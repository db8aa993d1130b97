"""A small, snappy hero with round numbers: 2 px a tick, and a jump of 95 px."""

from support.scenarios import track

SMALL = {
    "size": [12, 14],
    "max_speed": 120,
    "acceleration": 7200,
    "gravity": 1800,
    "jump_speed": 600,
    "max_fall_speed": 3000,
}


def hero(x=0, feet=0, **changes):
    return {**SMALL, "position": [x, feet + 7], **changes}


def tiles(picture, x=0, y=-16, **others):
    """Rows of 16 px, top first, with `|` between them. The bottom row's top is at y = 0."""
    return {"size": 16, "rows": picture.split("|"), "origin": [x, y], **others}


def ground():
    return tiles("#" * 60, x=-480)


def press(tick, key):
    return {"tick": tick, "press": key}


def release(tick, key):
    return {"tick": tick, "release": key}


def hold(tick, key, ticks):
    return {"tick": tick, "hold": key, "ticks": ticks}


def xs(frames):
    return [state.x for state in track(frames, "hero")]


def feet(frames):
    return [state.y - 7 for state in track(frames, "hero")]


def grounded(frames):
    return [state.grounded for state in track(frames, "hero")]
