"""How the time to trace outlines grows with the cells."""

import itertools
import random

import simcore
from simcore.engine.outlines import merged_outlines
from timing import best_times, report


def maze(side: int) -> simcore.Level:
    draw = random.Random(0)
    grid = [["#" if x % 2 == y % 2 == 0 else "." for x in range(side)] for y in range(side)]
    for y, x in itertools.product(range(2, side, 2), repeat=2):
        up = draw.random() < 0.5
        grid[y - up][x - (not up)] = "#"
    return simcore.Level.model_validate({"tiles": {"size": 1, "rows": ["".join(row) for row in grid]}})


if __name__ == "__main__":
    small, large = maze(316), maze(1000)
    times = best_times(
        {"small": lambda: merged_outlines(small), "large": lambda: merged_outlines(large)}, rounds=2
    )
    print(f"a maze of 316×316 takes {times['small']:.2f} s, and one of 1000×1000 {times['large']:.2f} s")
    report("ten times the cells", times["large"] / times["small"], at_most=13)
