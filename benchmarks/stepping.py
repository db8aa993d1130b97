"""`Simulation.step` against `advance`, and the cost of a snapshot and a restore."""

import tracemalloc
from functools import partial
from pathlib import Path

import simcore
from timing import against_release, alternate, report, timed

SCENARIO = simcore.load_scenario(Path(__file__).parent.parent / "replays" / "seesaw.sim.toml")
MEADOW = simcore.load_scenario(Path(__file__).parent.parent / "replays" / "meadow" / "quick.sim.toml")
TICKS = simcore.run(SCENARIO).ticks
REPEATS = 10


def started() -> simcore.Simulation:
    sim = simcore.Simulation(SCENARIO.level)
    sim.advance(10)
    sim.advance(1, SCENARIO.script)
    return sim


def tick_seconds() -> float:
    """Returns the cost of a tick when the whole run is made in one call."""
    sims = [started() for _ in range(REPEATS)]
    return timed(lambda: [sim.advance(TICKS) for sim in sims]) / (REPEATS * (TICKS - 11))


def rewind_seconds() -> float:
    """Returns the mean cost of a snapshot at each tick of the run, and a restore of the one before."""
    sim, total = started(), 0.0
    saved = [sim.snapshot()]
    while sim.outcome == "undecided":
        sim.step()
        total += timed(lambda: (saved.append(sim.snapshot()), sim.restore(saved[-2])))
        sim.restore(saved[-1])
    return total / (len(saved) - 1)


def snapshot_bytes() -> float:
    sim = started()
    sim.snapshot()
    tracemalloc.start()
    saved = [(sim.step(), sim.snapshot())[1] for _ in range(100)]
    return tracemalloc.get_traced_memory()[0] / len(saved)


def game_snapshot_seconds() -> float:
    sim = simcore.Simulation(MEADOW.level, MEADOW.game)
    sim.advance(60, [simcore.Press("right")])
    return timed(lambda: [sim.restore(sim.snapshot()) for _ in range(1000)])


def stepping_seconds(balls: int, one_by_one: bool) -> float:
    """A hero runs away from a row of balls. Each frame is read for the hero, as a game's loop would."""
    bodies = [{"shape": {"box": (60000, 20)}, "position": (0, -10)}]
    bodies += [{"shape": {"circle": 8}, "dynamic": True, "position": (-50 - 20 * n, 8)} for n in range(balls)]
    sim = simcore.Simulation(simcore.Level(bodies=bodies, hero={"position": (0, 17)}))
    sim.step([simcore.Press("right")])
    if one_by_one:
        return timed(lambda: [sim.step().bodies["hero"].x for _ in range(3000)])
    return timed(lambda: sim.advance(3000))


if __name__ == "__main__":
    for balls in (0, 50):
        times = alternate(
            {way: partial(stepping_seconds, balls, way == "step") for way in ("advance", "step")}
        )
        print(f"a hero and {balls} balls: a tick of `advance` takes {times['advance'] * (1e6 / 3000):.1f} µs")
        report("step and its frame / advance", times["step"] / times["advance"], at_most=2)
    old, new = against_release(game_snapshot_seconds)
    report("a snapshot and a restore with game code, now / release 0.2", new / old, at_most=1)
    times = alternate({"tick": tick_seconds, "rewind": rewind_seconds})
    print(
        f"a tick takes {times['tick'] * 1e6:.0f} µs; a snapshot and a restore, {times['rewind'] * 1e6:.0f} µs"
    )
    report("a snapshot and a restore, in ticks", times["rewind"] / times["tick"], at_most=10)
    print(f"  each snapshot holds {snapshot_bytes() / 1000:.0f} kB")
