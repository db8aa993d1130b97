"""How the time to trace outlines grows with the cells, and the time to break a wall with its bricks."""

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


def wall(count: int, space: int) -> simcore.Scenario:
    """Bricks in rows of 40, beside a ball. One is removed on each tick, in a random order."""
    bricks = [
        {
            "id": f"b{n}",
            "shape": {"box": [30, 14]},
            "position": [n % 40 * (30 + space), n // 40 * (14 + space)],
        }
        for n in range(count)
    ]
    floor = {"shape": {"box": [3000, 20]}, "position": [0, -17 - space]}
    ball = {"shape": {"circle": 8}, "position": [-100, 45], "dynamic": True}
    script = [
        {"tick": tick, "remove": brick["id"]}
        for tick, brick in enumerate(random.Random(0).sample(bricks, count))
    ]
    return simcore.Scenario.model_validate(
        {"ticks": count, "script": script, "level": {"bodies": [floor, ball, *bricks]}}
    )


def mazes() -> None:
    small, large = maze(316), maze(1000)
    times = measure({"small": lambda: merged_outlines(small), "large": lambda: merged_outlines(large)})
    print("A maze of 1000×1000, against one of 316×316")
    report("seconds", times["large"], at_most=3)
    report("ten times the cells", times["large"] / times["small"], at_most=13)


def bricks(what: str, space: int) -> None:
    small, large = wall(500, space), wall(4000, space)
    times = measure({"small": lambda: simcore.run(small), "large": lambda: simcore.run(large)})
    print(f"Breaking 4,000 bricks that {what} ({times['large'].median:.1f} s), against 500")
    report("eight times the bricks", times["large"] / times["small"], at_most=12)


if __name__ == "__main__":
    mazes()
    bricks("stand apart", 4)
    bricks("touch", 0)
