"""How much faster than real time 200 drops of water run, recorded."""

from typing import Any

import simcore
from timing import Samples, measure, report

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


if __name__ == "__main__":
    fixed, loose = pouring(), pouring(dynamic=True)
    times = measure(
        {"a fixed glass": lambda: simcore.run(fixed), "a loose glass": lambda: simcore.run(loose)}
    )
    print(f"200 drops for {TICKS // 60} s, as a multiple of real time")
    for name, seconds in times.items():
        report(name, Samples([TICKS / 60 / value for value in seconds.values]), at_least=10)
