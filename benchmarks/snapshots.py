"""The cost of a snapshot and a restore of the seesaw example, in its own ticks."""

import tracemalloc
from pathlib import Path

import simcore
from timing import alternate, report, timed

SCENARIO = simcore.load_scenario(Path(__file__).parent.parent / "replays" / "seesaw.sim.toml")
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


if __name__ == "__main__":
    times = alternate({"tick": tick_seconds, "rewind": rewind_seconds})
    print(
        f"a tick takes {times['tick'] * 1e6:.0f} µs; a snapshot and a restore, {times['rewind'] * 1e6:.0f} µs"
    )
    report("a snapshot and a restore, in ticks", times["rewind"] / times["tick"], at_most=10)
    print(f"  each snapshot holds {snapshot_bytes() / 1000:.0f} kB")
