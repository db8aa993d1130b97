"""A scene whose every moment can be worked out on paper, and a way to edit it.

The hero starts at x = 16 and runs from tick 10, gaining 25 px/s a tick until frame 26; from there
x = 72.67 + 6.67 (t - 26). It jumps at 40 over the spike and lands at 75, takes the coin at 86 and
reaches the goal at 110. The ball falls 100 px at 320 px/s², which takes 47.4 ticks.
"""

import copy
import json

import simcore
from support.scenarios import ball, box, mover

COURSE = {
    "ticks": 150,
    "script": [
        {"tick": 10, "press": "right"},
        {"tick": 20, "stroke": [[-400, 500], [-300, 500]]},
        {"tick": 40, "hold": "jump", "ticks": 30},
    ],
    "level": {
        "tiles": {
            "rows": [
                ".....................",
                "@.......^......o....G",
                "#####################",
            ]
        },
        "bodies": [
            ball("ball", 100, 410, bounce=0.5),
            box("shelf", 0, 280, 600, 300),
            box("crate", 200, 299.99, 220, 319.99, dynamic=True, velocity=[100, 0]),
            mover("lift", 800, 0, 860, 10, by=(0, 400), speed=60),
        ],
    },
}


def edited(changes=None, base=COURSE):
    """Each key is a dotted path, with a number for a place in a list or a row. None deletes."""
    data = copy.deepcopy(base)
    for path, value in (changes or {}).items():
        data = _put(data, path.split("."), value)
    return data


def _put(holder, steps, value):
    if not steps:
        return value
    key = int(steps[0]) if steps[0].isdigit() else steps[0]
    if isinstance(holder, str):
        return holder[:key] + value + holder[key + 1 :]
    if value is None and len(steps) == 1:
        del holder[key]
    elif isinstance(holder, list) and key == len(holder):
        holder.append(value)
    else:
        holder[key] = _put(holder[key] if isinstance(holder, list) else holder.get(key, {}), steps[1:], value)
    return holder


def replay_of(changes=None, base=COURSE):
    return simcore.run(simcore.Scenario.model_validate(edited(changes, base)))


def write_course(file, changes=None):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(edited(changes)), encoding="utf-8")
    return file
