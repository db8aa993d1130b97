"""What judging a pygame program by its picture and sound costs, against the same run without them.

A passing test hashes each frame and listens. The list of what is drawn is made only when recording, and after
a failure. Each side counts the CPU time of the game, with its state captured, and of reading its messages.
Scenario files given as arguments are measured in place of the examples that ship with pygame and pymunk.
"""

import json
import sys
import zlib
from functools import partial

import simcore
from programs import example
from simcore.subjects.program.jobs import job_for, program_of, steps_of
from simcore.subjects.program.process import GameProcess, Message
from timing import measure, report

EXAMPLES = [
    ({"module": "pygame.examples.chimp"}, 1200, ["space"]),
    ({"module": "pymunk.examples.breakout"}, 600, ["space", "left", "right"]),
]
KEYS = ("pixels", "drawn", "looks", "sounds", "text_sizes")


def play(scenario: simcore.Scenario, judged: bool, drawn: bool) -> list[Message]:
    job = job_for(scenario) | {"pixels": judged, "sound": judged, "drawn": drawn}
    game = GameProcess.start(program_of(scenario), job)
    messages = [game.receive()]
    game.send({"play": steps_of(scenario.script), "until": scenario.ticks})
    while len(messages) <= scenario.ticks and "end" not in messages[-1]:
        messages.append(game.receive())
    game.close()
    return messages


def main() -> None:
    scenarios = {name: simcore.load_scenario(name) for name in sys.argv[1:]}
    for name, scenario in (scenarios or {row[0]["module"]: example(*row) for row in EXAMPLES}).items():
        sides = {"state": (False, False), "passing": (True, False), "listed": (True, True)}
        times = measure({side: partial(play, scenario, *keys) for side, keys in sides.items()})
        messages = play(scenario, True, True)
        packed = zlib.compress(json.dumps([[one.get(key) for key in KEYS] for one in messages]).encode())
        size = len(packed) * 3.6 / len(messages)
        print(f"{name}: {len(messages) - 1} ticks, {times['state']:.2f} s; {size:.0f} kB for 3,600 ticks")
        report("with pixels and sound / state alone", times["passing"] / times["state"])
        report("with the list too / state alone", times["listed"] / times["state"])


if __name__ == "__main__":
    main()
