"""The time to record 200 drops of water, against release 0.2."""

from typing import Any

import simcore
from timing import against_release, report, timed

TICKS = 900


def pouring(**others: Any) -> simcore.Scenario:
    """A tap lets out a drop on each of the first 200 ticks, down a gutter and into a glass."""
    emitter = {"prefab": "drop", "count": 200, "velocity": [0, -300], "spread": 25}
    glass = [
        {"line": [[-90, 260], [-70, 0], [70, 0], [90, 260]], "width": 8},
        {"box": [160, 250], "offset": [0, 129], "role": "zone", "tags": ["glass"]},
    ]
    bodies = [
        {"shape": {"box": [900, 20]}, "position": [0, -14]},
        {"shape": {"box": [24, 12]}, "position": [-40, 400], "role": "zone", "emitter": emitter},
        {"shape": {"line": [[-110, 350], [-20, 280]], "width": 8}},
        {"shape": glass, **others},
    ]
    level = {
        "bodies": bodies,
        "prefabs": {"drop": {"shape": {"circle": 4}, "dynamic": True, "friction": 0, "damping": 0.5}},
        "win": {"inside": ["drop", "glass"], "count": 150, "ticks": 2 * TICKS},  # Judged, and never met.
    }
    return simcore.Scenario.model_validate({"ticks": TICKS, "level": level})


def seconds(loose: bool) -> float:
    scenario = pouring(dynamic=loose)
    simcore.run(scenario.model_copy(update={"ticks": 5}))
    return timed(lambda: simcore.run(scenario))


if __name__ == "__main__":
    for glass in ("fixed", "loose"):
        old, new = against_release(seconds, glass == "loose")
        print(f"{TICKS // 60} s of 200 drops in a {glass} glass take {new:.2f} s")
        report("release 0.2 / now", old / new, at_least=1.5)
