"""Records a wide sample of runs, so that two builds or two machines can be compared.

Usage: python -m support.sample_runs FOLDER RANDOM_SCENES
"""

import random
import sys
from pathlib import Path

import simcore
from support.chaotic_scenes import chaos, everything
from support.games import busy_game, with_game
from support.paths import EXAMPLES, GAME_EXAMPLES
from support.random_scenes import random_inputs, random_level


def random_run(seed):
    """Plays a random level at random, with rewinds. Every second one has game code."""
    rng = random.Random(seed)
    level = random_level(rng)
    sim = simcore.Simulation(with_game(level), busy_game()) if seed % 2 else simcore.Simulation(level)
    snapshots = [sim.snapshot()]
    for _ in range(60):
        if sim.outcome != "undecided" or rng.random() < 0.1:
            sim.restore(rng.choice(snapshots[-3:]))
        snapshots.append(sim.snapshot())
        sim.advance(*random_inputs(rng, level))
    return sim.replay()


def main(folder, random_scenes):
    folder.mkdir(parents=True)
    scenarios = {file.stem: simcore.load_scenario(file) for file in (*EXAMPLES, *GAME_EXAMPLES)}
    for name, scenario in {**scenarios, "chaos": chaos(), "everything": everything()}.items():
        simcore.run(scenario).save(folder / f"{name}.replay")
    for seed in range(random_scenes):
        random_run(seed).save(folder / f"random-{seed}.replay")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
