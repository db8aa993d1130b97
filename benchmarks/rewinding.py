"""What rewinding a program costs, against starting it again and playing to the same tick.

A restore is timed with the tick after it, since the fork is made only when play goes on. Times are elapsed,
because a fork's CPU time is not known until its game ends. Scenario files given as arguments are measured in
place of the examples that ship with pygame and Arcade.
"""

import sys
from time import perf_counter

import simcore
from programs import ARCADE
from timing import alternate, report, timed

EXAMPLES = [
    {"module": "pygame.examples.aliens"},
    {"module": "arcade.examples.sprite_move_scrolling", "python": ARCADE},
]
TICK = 10
REPEATS = 20


def compare(name: str, scenario: simcore.Scenario) -> None:
    def restart() -> None:
        with simcore.Simulation(scenario) as again:
            again.advance(TICK + 1)

    def restore() -> None:
        for _ in range(REPEATS):
            sim.restore(saved)
            sim.step()

    with simcore.Simulation(scenario) as sim:
        sim.advance(TICK)
        saved = sim.snapshot()
        sim.step()  # The first fork is checked against its parent.
        times = alternate(
            {
                "restart": lambda: timed(restart, perf_counter),
                "restore": lambda: timed(restore, perf_counter) / REPEATS,
            }
        )
    print(
        f"{name}: a start takes {times['restart'] * 1000:.0f} ms; a restore, {times['restore'] * 1000:.1f} ms"
    )
    report("a start / a restore", times["restart"] / times["restore"], at_least=20)


if __name__ == "__main__":
    given = {name: simcore.load_scenario(name) for name in sys.argv[1:]}
    for name, scenario in (
        given or {one["module"]: simcore.Scenario(program=one) for one in EXAMPLES}
    ).items():
        compare(name, scenario)
