"""How the time to trace outlines grows with the cells."""

import itertools
import random

import simcore
from simcore.engine.outlines import merged_outlines
from timing import measure, report


def maze(side: int) -> simcore.Level:
    rng = random.Random(0)
    grid = [["#" if x % 2 == y % 2 == 0 else "." for x in range(side)] for y in range(side)]
    for y, x in itertools.product(range(2, side, 2), repeat=2):
        up = rng.random() < 0.5
        grid[y - up][x - (not up)] = "#"
    return simcore.Level.model_validate({"tiles": {"size": 1, "rows": ["".join(row) for row in grid]}})


if __name__ == "__main__":
    small, large = maze(158), maze(500)
    times = measure({"small": lambda: merged_outlines(small), "large": lambda: merged_outlines(large)})
    print(f"mazes of 158×158 and 500×500: {times['small'].median:.2f} and {times['large'].median:.2f} s")
    report("ten times the cells", times["large"] / times["small"], at_most=13)
