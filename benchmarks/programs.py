"""What capturing a program's bodies and variables costs, against the game's own headless time.

The baseline is the same run on the same fixed step, with nothing captured and no replay made. Both sides
count the CPU time of simcore and of the game. Scenario files given as arguments are measured in place of
the examples that ship with pygame, pymunk and Arcade.
"""

import sys
from functools import partial
from pathlib import Path

import simcore
from simcore.replay.replay import bytes_of
from simcore.subjects import subject_of
from simcore.subjects.protocol import Detail
from timing import measure, report

ARCADE = str(Path(__file__).parents[1] / ".venv-arcade" / "bin" / "python")
EXAMPLES = [
    ({"module": "pygame.examples.chimp"}, 3000, ["space"]),
    ({"module": "pymunk.examples.breakout"}, 1200, ["space", "left", "right"]),
    ({"module": "arcade.examples.sprite_move_scrolling", "python": ARCADE}, 1200, ["right", "up", "left"]),
]


def example(program: dict[str, str], ticks: int, keys: list[str]) -> simcore.Scenario:
    script = [{"tick": 40 * n, "hold": keys[n % len(keys)], "ticks": 30} for n in range(ticks // 40)]
    return simcore.Scenario(program=program, ticks=ticks, script=script)


def run_bare(scenario: simcore.Scenario) -> None:
    with subject_of(scenario).start(Detail.OUTCOME) as playthrough:
        playthrough.play(scenario.script, scenario.ticks)


def main() -> None:
    scenarios = {name: simcore.load_scenario(name) for name in sys.argv[1:]}
    for name, scenario in (scenarios or {row[0]["module"]: example(*row) for row in EXAMPLES}).items():
        replay = simcore.run(scenario)
        times = measure({"own": partial(run_bare, scenario), "captured": partial(simcore.run, scenario)})
        bodies, size = len(replay.frame(replay.ticks).bodies), len(bytes_of(replay)) / 1000
        print(f"{name}: {replay.ticks} ticks, {bodies} bodies, {size:.0f} kB; {times['own']:.2f} s by itself")
        report("with capture / by itself", times["captured"] / times["own"], at_most=3)


if __name__ == "__main__":
    main()
