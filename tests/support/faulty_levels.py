"""Small levels with one known fault each, and a sound one."""

import simcore
from support.scenarios import ball, box, floor, scenario

RUN = {"tick": 0, "press": "right"}


def platformer(rows, script=(RUN,), **level):
    return scenario({"tiles": {"rows": rows}, **level}, script, 200, expect={"outcome": "won"})


def jump_at(tick):
    return [RUN, {"tick": tick, "hold": "jump", "ticks": 5}]


def sound():
    return platformer(["#@.......o...G", "#######..#####"], jump_at(28))


def free_win():
    return platformer(["@..", "...", "G..", "###"], [])


def walled_in_coin():
    return platformer(["###.....", "#o#@.o.G", "########"])


def leap(spikes, tick=20):
    """The hero runs 10 px a tick, with its box on [10 t - 12, 10 t + 12], at spikes that begin at x = 215.

    So it must jump by tick 20. Its feet are above the spikes' 1 px from then until 34 ticks after the jump,
    and down on tick 35: a jump at t clears spikes that end before 10 (t + 35) - 12.
    """
    bodies = [
        floor(),
        box("spikes", 215, 0, 215 + spikes, 1, role="hazard"),
        box("flag", 700, 0, 720, 200, role="goal"),
    ]
    hero = {"position": [0, 15], "max_speed": 600, "acceleration": 36_000}
    return scenario({"hero": hero, "bodies": bodies}, jump_at(tick), 120, expect={"outcome": "won"})


def ramp_puzzle(script=(), **pen):
    """A ball falls between two bins, and only the one on the right wins."""
    level = {
        "bounds": [0, 0, 300, 300],
        "pen": {"dynamic": False, "width": 6, **pen},
        "bodies": [ball("ball", 60, 280), box("bin", 200, 0, 260, 30, role="zone")],
        "win": {"inside": ["ball", "bin"]},
        "lose": {"out": "ball"},
    }
    return scenario(level, script, 240, expect={"outcome": "won"})


def crate_climb(hero_column=2):
    """The ledge is 128 px high and a jump rises 90, so the 56 px crate must be pushed to it from column 6."""
    rows = ["#" + "." * 18 + "G.", *["#" + "." * 18 + "##"] * 4, "#" * 21]
    rows[4] = rows[4][:hero_column] + "@" + rows[4][hero_column + 1 :]
    crate = {
        "id": "crate",
        "shape": {"box": [56, 56]},
        "position": [200, 60],
        "dynamic": True,
        "density": 0.3,
    }
    return simcore.Scenario(level={"tiles": {"rows": rows}, "bodies": [crate]})
