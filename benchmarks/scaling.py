"""How `simcore batch` scales with workers and with jobs. It needs two idle cores."""

import json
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


def workers(folder: Path) -> None:
    """Measures elapsed time, since more workers do not save CPU time."""
    (folder / "puzzle.json").write_text(json.dumps(puzzle.scenario(4)))
    with dask_scheduler(folder) as address, dask_worker(address, folder), dask_worker(address, folder):
        wait_for_workers(address, 2)
        pools = {"one": {"workers": 1}, "two": {"workers": 2}, "dask": {"scheduler": address}}
        sides = {
            name: partial(run_batch, folder / "puzzle.json", folder / f"{name}.jsonl", STROKES, **options)
            for name, options in pools.items()
        }
        times = measure(sides, clock=time.perf_counter)
    assert rows_in(folder / "one.jsonl") == rows_in(folder / "two.jsonl") == rows_in(folder / "dask.jsonl")
    print("runs a second:", ", ".join(f"{name} {STROKES / s.median:.0f}" for name, s in times.items()))
    report("one worker / two", times["one"] / times["two"], at_least=1.9)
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
        workers(Path(name))
        short = Path(name, "short.json")
        short.write_text(json.dumps({**puzzle.scenario(4), "ticks": 20}))
        row_writer(short)
        memory(short)


if __name__ == "__main__":
    main()
