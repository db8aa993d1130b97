"""How `simcore batch` scales with workers and with jobs. Elapsed times need two idle cores.

Usage: scaling.py [workers]
"""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import puzzle
import simcore
from timing import alternate, measure, peak_memory, report, timed

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support.batches import dask_scheduler, dask_worker, rows_in, wait_for_workers

STROKES = 6000
SHORT_JOBS = 2000


def run_batch(scenario: Path, output: Path, strokes: int, resume: bool = False, **options: Any) -> None:
    if not resume:
        output.unlink(missing_ok=True)
    assert not simcore.run_batch(scenario, output, strokes=strokes, **options).total.errors


def side_by_side(scenario: Path, processes: int, workers: int) -> None:
    """Shares the strokes among so many `simcore batch` commands at once."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "simcore_cli", "batch", scenario, "--workers", str(workers)]
        command += ["--strokes", str(STROKES // processes), "--json"]
        outputs = [Path(folder, f"{number}.jsonl") for number in range(processes)]
        running = [
            subprocess.Popen([*command, "-o", output], stdout=subprocess.DEVNULL) for output in outputs
        ]
        assert not any([process.wait() for process in running])  # noqa: C419


def workers(scenario: Path) -> None:
    """Two separate commands show what this machine's two cores can give."""
    ways = {"one": (1, 1), "two": (1, 2), "apart": (2, 1)}
    times = measure(
        {name: partial(side_by_side, scenario, *way) for name, way in ways.items()}, time.perf_counter
    )
    print("runs a second:", ", ".join(f"{name} {STROKES / s.median:.0f}" for name, s in times.items()))
    report("one worker / two", times["one"] / times["two"], at_least=1.9)
    report("or else two workers / two commands", times["two"] / times["apart"], at_most=1.03)


def dask(folder: Path) -> None:
    with dask_scheduler(folder) as address, dask_worker(address, folder), dask_worker(address, folder):
        wait_for_workers(address, 2)
        pools = {"two": {"workers": 2}, "dask": {"scheduler": address}}
        sides = {
            name: partial(run_batch, folder / "puzzle.json", folder / f"{name}.jsonl", STROKES, **options)
            for name, options in pools.items()
        }
        times = measure(sides, clock=time.perf_counter)
    assert rows_in(folder / "two.jsonl") == rows_in(folder / "dask.jsonl")
    report("two on Dask / two local", times["dask"] / times["two"], at_most=1.5)


def row_writer(scenario: Path) -> None:
    """Measures the CPU time of the one process that writes the rows, without its workers."""
    output = scenario.with_suffix(".jsonl")
    write = partial(run_batch, scenario, output, SHORT_JOBS, workers=2)
    sides = {"write": write, "resume": partial(write, resume=True)}
    times = alternate({name: partial(timed, work, time.process_time) for name, work in sides.items()})
    print(f"a row: {output.stat().st_size / SHORT_JOBS:.0f} bytes")
    for name, seconds in times.items():
        print(f"  µs to {name}: {seconds * (1e6 / SHORT_JOBS):.0f}")


def memory(scenario: Path) -> None:
    counts = SHORT_JOBS, 10 * SHORT_JOBS
    few, many = (
        peak_memory("batch", scenario, "-o", scenario.with_name(f"{jobs}.jsonl"), "--strokes", jobs)
        for jobs in counts
    )
    print(f"peak memory: {few:,} kB for {counts[0]:,} jobs, {many:,} kB for {counts[1]:,}")
    report("more / fewer", many / few, at_most=1.1)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        (scenario := Path(name, "puzzle.json")).write_text(json.dumps(puzzle.scenario(4)))
        workers(scenario)
        if sys.argv[1:] == ["workers"]:
            return
        dask(Path(name))
        short = Path(name, "short.json")
        short.write_text(json.dumps({**puzzle.scenario(4), "ticks": 20}))
        row_writer(short)
        memory(short)


if __name__ == "__main__":
    main()
