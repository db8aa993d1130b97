"""A replay's size beside msgpack floats, and how time and memory grow with a run's length."""

import json
import tempfile
from pathlib import Path

import msgpack

import heaps
import simcore
from timing import measure, peak_memory, report

TICKS = 3000


def churned(count: int, ticks: int) -> simcore.Scenario:
    return simcore.Scenario.model_validate(heaps.drum(count, ticks, 4, heaps.SPINS["churned"]))


def size(name: str, count: int, folder: Path) -> None:
    replay = simcore.run(simcore.Scenario.model_validate(heaps.drum(count, TICKS, 4, heaps.SPINS[name])))
    replay.save(folder / "size.replay")
    frames = [
        [value for b in frame.bodies.values() for value in (b.x, b.y, b.angle)] for frame in replay.frames()
    ]
    assert len(frames[-1]) == 3 * (count + 1), "a body has left the drum"
    floats, stored = len(msgpack.packb(frames)), (folder / "size.replay").stat().st_size
    print(f"{count} bodies, {name}: {floats:,} bytes as msgpack floats, {stored:,} as a whole replay file")
    report("floats / replay", floats / stored, at_least=15)


def time_growth() -> None:
    short, long = churned(10, TICKS // 3), churned(10, 10 * TICKS // 3)
    times = measure({"short": lambda: simcore.run(short), "long": lambda: simcore.run(long)})
    print(f"10 bodies, {long.ticks:,} ticks against {short.ticks:,}")
    report("time", times["long"] / times["short"], at_most=11)


def memory_growth(folder: Path) -> None:
    peaks = []
    for ticks in (TICKS, 10 * TICKS):
        (folder / "drum.json").write_text(json.dumps(churned(50, ticks).to_data()))
        peaks.append(peak_memory("run", folder / "drum.json", "-o", folder / "drum.replay"))
    print(f"50 bodies, {10 * TICKS:,} ticks against {TICKS:,}: {peaks[1]:,} against {peaks[0]:,} kB")
    report("peak memory of `simcore run`", peaks[1] / peaks[0], at_most=1.2)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in heaps.SPINS:
            for count in (10, 50):
                size(name, count, Path(folder))
        time_growth()
        memory_growth(Path(folder))


if __name__ == "__main__":
    main()
