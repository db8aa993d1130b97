"""An environment's reset, against building its world again."""

from pathlib import Path

import simcore
from simcore.engine.cache import BuildCache
from simcore.replay.recorder import Recorder
from simcore.subjects.level.playback import build_world
from timing import alternate, report, timed

REPEATS = 40


def compare(name: str) -> None:
    scenario = simcore.load_scenario(Path(__file__).parent.parent / "replays" / f"{name}.sim.toml")
    env, cache = simcore.make_env(scenario, ticks_per_step=30), BuildCache()
    env.reset(seed=0)
    env.action_space.seed(0)

    def reset() -> float:
        """Times resets alone, each after a step that has changed the world."""
        return sum((env.step(env.action_space.sample()), timed(env.reset))[1] for _ in range(REPEATS))

    def build(kept: BuildCache | None) -> float:
        return sum(timed(lambda: build_world(scenario, Recorder(), kept)) for _ in range(REPEATS))

    times = alternate({"reset": reset, "build": lambda: build(None), "cached": lambda: build(cache)})
    print(f"{name}: a reset takes {times['reset'] * (1e6 / REPEATS):.0f} µs")
    report("over building the world", times["reset"] / times["build"], at_most=0.33)
    report("over building it from a batch's cache of shapes", times["reset"] / times["cached"])


if __name__ == "__main__":
    for example in ("cup", "seesaw", "meadow/quick"):
        compare(example)
