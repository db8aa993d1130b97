"""Scenes in which the smallest difference grows."""

import random

from support.heroes import hero, hold
from support.scenarios import ball, box


def chaos(ticks=3000):
    """Forty strokes tumble in a pit, stirred by a rotor and by a paddle that faces its curve."""
    draw = random.Random(7)
    script = [
        {
            "tick": 5 * n,
            "stroke": [[90 + n % 8 * 85 + 14 * i, 560 + draw.randint(-20, 20)] for i in range(4)],
        }
        for n in range(40)
    ]
    curve = [[80, 200], [150, 50], [650, 50], [720, 200]]
    paddle = {"bezier": curve, "speed": 130, "repeat": "ping_pong", "face": True}
    level = {
        "pen": {"width": 8, "spacing": 5, "bounce": 0.2},
        "tiles": {"rows": ["#" * 25] + ["#" + "." * 23 + "#"] * 20 + ["#\\" + "." * 21 + "/#", "#" * 25]},
        "bodies": [
            box("rotor", 200, 243, 600, 257, spin=77),
            {"id": "paddle", "shape": {"box": [90, 12]}, "path": paddle},
        ],
    }
    return {"level": level, "script": script, "ticks": ticks}


def everything(ticks=600):
    """All that the step loop does: materials, one-way, damping, joints, sensors, the hero, a bullet."""
    floor = {"size": 16, "rows": ["#" + "." * 28 + "#"] * 12 + ["#....====" + "." * 20 + "#"] * 1}
    floor["rows"] += ["#" + "." * 28 + "#", "#\\" + "." * 27 + "#", "#" * 15]
    bodies = [
        ball("bouncy", 100, 150, 7, bounce=0.9, damping=0.1, spin_damping=1, spin=300),
        ball("riser", 110, 24, 6, velocity=[5, 260]),
        ball("bullet", 300, 180, 2, velocity=[40_000, -900], density=30),
        ball("rock", 200, 120, 8, role="hazard"),
        ball("weight", 330, 90, 9, density=20),
        box("crate", 230, 16, 250, 36, dynamic=True, velocity=[90, 0]),
        box("arm", 320, 60, 400, 66, dynamic=True),
        box("tray", 60, 80, 140, 86, role="one_way", spin=9),
        box("bay", 200, 16, 300, 40, role="zone"),
    ]
    level = {
        "tiles": [
            floor,
            {"size": 16, "rows": ["#" * 15], "origin": [240, 0], "friction": 0.9, "bounce": 0.3},
        ],
        "hero": hero(190, 16),
        "bodies": bodies,
        "joints": [{"type": "pivot", "bodies": ["arm", "world"], "motor": {"speed": 50, "max_torque": 1e7}}],
        "lose": {"touch": ["solid", "bay"], "ticks": 100_000},
    }
    return {"level": level, "script": [hold(20, "right", 150), hold(90, "jump", 9)], "ticks": ticks}
