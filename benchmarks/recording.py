"""What recording rigid bodies costs in time, bytes and memory, beside plain pymunk."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import msgpack

import drum
import simcore
from timing import best_times, report

TICKS = 3000


def bare(count: int, steps: int, spin: float) -> None:
    space, _ = drum.plain_space(count, spin)
    for _ in range(TICKS * steps):
        space.step(1 / 60 / steps)


def logged(count: int, steps: int, spin: float) -> None:
    """The usual recorder: read each body's pose after each tick, and pack the lot."""
    space, bodies = drum.plain_space(count, spin)
    frames = []
    for _ in range(TICKS):
        for _ in range(steps):
            space.step(1 / 60 / steps)
        frames.append([(*body.position, body.angle) for body in bodies])
    msgpack.packb(frames)


def speed(count: int, steps: int, spin: float) -> None:
    scenario = simcore.Scenario.model_validate(drum.scenario(count, TICKS, steps, spin))
    times = best_times(
        {
            "bare": lambda: bare(count, steps, spin),
            "logger": lambda: logged(count, steps, spin),
            "simcore": lambda: simcore.run(scenario),
        },
        rounds=3,
    )
    print(f"{count} bodies, {steps} step{'s' * (steps > 1)} a tick, µs a tick:", end=" ")
    print(", ".join(f"{name} {seconds / TICKS * 1e6:.0f}" for name, seconds in times.items()))
    print(f"  logger / bare: {times['logger'] / times['bare']:.2f}")
    if steps == 4:
        report("simcore / bare", times["simcore"] / times["bare"], at_most=1.5)
    else:
        print(
            f"  simcore / bare: {times['simcore'] / times['bare']:.2f} (it adds steps where bodies are fast)"
        )


def size(count: int, spin: float, folder: Path) -> None:
    replay = simcore.run(simcore.Scenario.model_validate(drum.scenario(count, TICKS, 4, spin)))
    replay.save(folder / "size.replay")
    frames = [
        [value for b in frame.bodies.values() for value in (b.x, b.y, b.angle)] for frame in replay.frames()
    ]
    assert len(frames[-1]) == 3 * (count + 1), "a body has left the drum"
    floats, stored = len(msgpack.packb(frames)), (folder / "size.replay").stat().st_size
    print(f"{count} bodies: {floats:,} bytes as msgpack floats, {stored:,} as a whole replay file")
    report("floats / replay", floats / stored, at_least=15)


def peak_memory(file: Path) -> int:
    command = [sys.executable, "-m", "simcore_cli", "run", str(file), "-o", str(file.with_suffix(".replay"))]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss


def growth(folder: Path) -> None:
    files = {ticks: folder / f"{ticks}.sim.json" for ticks in (TICKS, 10 * TICKS)}
    for ticks, file in files.items():
        file.write_text(json.dumps(drum.scenario(50, ticks, 4, drum.SPINS["churned"])))
    # Memory first: a child starts out as large as this process has grown.
    small, large = (peak_memory(file) for file in files.values())
    short, long = (simcore.load_scenario(file) for file in files.values())
    rivals = {"ten short": lambda: [simcore.run(short) for _ in range(10)], "long": lambda: simcore.run(long)}
    times = best_times(rivals, rounds=2)
    print(f"50 bodies, {10 * TICKS:,} ticks against {TICKS:,}; peak memory {large:,} against {small:,} kB")
    report("time", 10 * times["long"] / times["ten short"], at_most=11)
    report("memory of `simcore run`", large / small, at_most=1.2)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        growth(Path(folder))
        for name, spin in drum.SPINS.items():
            print(f"\nA drum {name} at {spin}° a second, for {TICKS:,} ticks")
            for count in (10, 50):
                speed(count, 4, spin)
                speed(count, 1, spin)
                size(count, spin, Path(folder))


if __name__ == "__main__":
    main()
