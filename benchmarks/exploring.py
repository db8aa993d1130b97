"""The statements that exploring reaches in so many CPU seconds, against plain random play from forks.

python benchmarks/exploring.py GAME.py... [--python PATH] [--seconds 60] [--seeds 3]
python benchmarks/exploring.py GAME.py... --scaling   # two workers against one; it needs two idle cores
"""

import argparse
import os
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import median

from simcore.child.keeper import processes
from simcore.model.scenario import Scenario
from simcore.rng import SeededRandom
from simcore.search.core.budget import Budget
from simcore.search.explore.explorer import Explorer
from simcore.search.explore.player import Lore, Player
from simcore.search.explore.walker import Walk, Way
from simcore.starter.programs import program_scenario

RANDOM_TICKS = 1_000
SCALING_TICKS = 60_000


class Stopwatch:
    """Counts the CPU seconds of this process and its descendants. A dead fork's go to its parent."""

    def __init__(self) -> None:
        self._start = self._now()

    @property
    def seconds(self) -> float:
        return self._now() - self._start

    def _now(self) -> float:
        table, family = processes(), [os.getpid()]
        for member in family:
            family += [child for child, fields in table.items() if int(fields[1]) == member]
        return sum(int(one) for member in family for one in table[member][11:15]) / os.sysconf("SC_CLK_TCK")


def random_walks(explorer: Explorer, seed: int) -> Iterator[Walk]:
    """The same player, cheap drawing and forks, but always from the start. It learns only which keys quit."""
    start = Way(explorer.scenario.seed or 0, [], 0)
    for number in count():
        player = Player(
            SeededRandom(seed, number), start, Lore(quitting_keys=explorer.archive.quitting_keys), wide=True
        )
        explorer.archive.add(walk := explorer.walker.walk(start, RANDOM_TICKS, player.inputs, False))
        yield walk


def reach(scenario: Scenario, seed: int, seconds: float, guided: bool) -> tuple[float, float, int]:
    """Returns the share of statements, the ticks a CPU second and the number of bugs."""
    watch, ticks, look = Stopwatch(), 0, 0
    with Budget(10**9, workers=1) as budget, Explorer(budget, scenario, seed) as explorer:
        for walk in explorer.walks() if guided else random_walks(explorer, seed):
            ticks += walk.way.tick - walk.start
            if ticks >= look and (look := ticks + 1_000) and watch.seconds >= seconds:
                break
        return explorer.archive.share, ticks / watch.seconds, len(explorer.archive.sightings)


def speed(scenario: Scenario, workers: int) -> float:
    """Returns the ticks in a second of real time, from the first result on."""
    with (
        Budget(SCALING_TICKS, workers=workers) as budget,
        Explorer(budget, scenario, 0) as explorer,
        closing(explorer.walks()) as walks,
    ):
        marks = [(time.perf_counter(), budget.spent) for _ in walks]
    return (marks[-1][1] - marks[0][1]) / (marks[-1][0] - marks[0][0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", type=Path, help="entry files, or scenarios")
    parser.add_argument("--python")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--scaling", action="store_true")
    options = parser.parse_args()
    for game in options.games:
        scenario = program_scenario(game, options.python)
        if options.scaling:
            one, two = speed(scenario, 1), speed(scenario, 2)
            print(f"{game}: {one:,.0f} ticks/s with one worker, {two:,.0f} with two: {two / one:.2f} times")
            continue
        for name, guided in (("explore", True), ("random", False)):
            runs = [reach(scenario, seed, options.seconds, guided) for seed in range(options.seeds)]
            shares, speeds, bugs = zip(*runs, strict=True)
            each = ", ".join(f"{share:.1%}" for share in shares)
            print(f"{game}: {name} {median(shares):.1%} ({each}); {median(speeds):,.0f} ticks/s; bugs {bugs}")


if __name__ == "__main__":
    main()
