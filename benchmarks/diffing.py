"""`simcore diff` of two runs of a game with 20,000 spawns, against `simcore test` of that game."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import measure, peak_memory, report

SCENARIO = """
ticks = 10000
game = "rules.py"
[level]
hero.position = [0, 17]
bodies = [{ shape.box = [2000, 20], position = [0, -10] }]
prefabs.shot = { shape.circle = 3, kinematic = true, role = "zone", lifetime = 30 }
"""
RULES = """
import simcore
game = simcore.Game()

@game.each_tick()
def fire(world):
    for side in (-1, 1):
        world.spawn("shot", (0, 100), (side * {speed}, world.random.choice([-20, 0, 20])))
"""


def command(*arguments: object, status: int = 0) -> None:
    words = [sys.executable, "-m", "simcore_cli", *map(str, arguments)]
    assert subprocess.run(words, capture_output=True, check=False).returncode == status


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        test, golden, other = (Path(folder, name) for name in ("a.sim.toml", "a.replay", "b.replay"))
        test.write_text(SCENARIO)
        for speed, replay in ((310, other), (300, golden)):
            Path(folder, "rules.py").write_text(RULES.format(speed=speed))
            command("run", test, "-o", replay)
        diff = partial(command, "diff", golden, other, status=1)
        times = measure({"test": partial(command, "test", test), "diff": diff})
        megabytes = peak_memory("diff", golden, other) // 1000
        print(f"test {times['test']:.1f} s; diff {times['diff']:.1f} s and {megabytes} MB")
        report("diff / test", times["diff"] / times["test"], at_most=2)
