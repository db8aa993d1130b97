"""`simcore batch` beside a plain pymunk script, on a ball-and-cup puzzle with random strokes.

Usage: batch.py [STROKES]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import puzzle
import simcore
from timing import report

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support.batches import dask_scheduler, dask_worker, rows_in, wait_for_workers

STROKES = int(sys.argv[1]) if len(sys.argv) > 1 else 5000
DAMPING = 0.5


def ours(folder: Path, scenario: dict[str, Any], **options: Any) -> tuple[float, list[dict[str, Any]]]:
    """Runs a second, with the workers' start and the writing of rows counted in; and the rows."""
    (folder / "puzzle.json").write_text(json.dumps(scenario))
    (folder / "rows.jsonl").unlink(missing_ok=True)
    start = time.perf_counter()
    summary = simcore.run_batch(folder / "puzzle.json", folder / "rows.jsonl", strokes=STROKES, **options)
    seconds = time.perf_counter() - start
    assert not summary.total.errors
    return STROKES / seconds, rows_in(folder / "rows.jsonl")


def plain(rows: list[dict[str, Any]], steps: int, damping: float) -> tuple[float, Counter[str]]:
    strokes = [[(x, y) for x, y in row["drawn"][0]] for row in rows]
    start = time.perf_counter()
    outcomes = Counter(puzzle.plain_run(stroke, steps, damping) for stroke in strokes)
    return STROKES / (time.perf_counter() - start), outcomes


def per_core(folder: Path, steps: int) -> None:
    """Everything is held to one core, so that the parent process gets no free ride on another."""
    print(f"{steps} step{'s' * (steps > 1)} a tick, on one core")
    for damping, at_rest, target in ((0.0, False, 1.2), (DAMPING, True, 2.0)):
        rate, rows = ours(folder, puzzle.scenario(steps, damping, at_rest), workers=1)
        plain_rate, outcomes = plain(rows, steps, damping)
        won = sum(row["outcome"] == "won" for row in rows)
        label = "damped, stop_at_rest" if at_rest else "undamped"
        print(
            f"  {label}: simcore {rate:.0f} runs/s, {won} won; plain {plain_rate:.0f}, {outcomes['won']} won"
        )
        if steps == 4:
            report("simcore / plain", rate / plain_rate, at_least=target)
        else:
            print(f"  simcore / plain: {rate / plain_rate:.2f}")
        if at_rest:
            _, full = ours(folder, puzzle.scenario(steps, damping), workers=1)
            changed = sum(a["outcome"] != b["outcome"] for a, b in zip(rows, full, strict=True))
            report(f"stop_at_rest changed {changed} outcomes; in 1,000", 1000 * changed / STROKES, at_most=1)


def scaling(folder: Path) -> None:
    scenario = puzzle.scenario(4)
    (one, _), (two, rows) = (ours(folder, scenario, workers=count) for count in (1, 2))
    with dask_scheduler(folder) as address, dask_worker(address, folder), dask_worker(address, folder):
        wait_for_workers(address, 2)
        remote, remote_rows = ours(folder, scenario, scheduler=address)
    assert remote_rows == rows
    print(f"runs/s: one worker {one:.0f}, two {two:.0f}, two on Dask {remote:.0f}")
    report("two workers / one", two / one, at_least=1.7)
    report("local / Dask", two / remote, at_most=1.5)


def parent(folder: Path) -> None:
    """What the one process that writes the rows can keep up with."""
    start = time.process_time()
    simcore.run_batch(folder / "short.json", folder / "parent.jsonl", strokes=STROKES)
    middle = time.process_time()
    simcore.run_batch(folder / "short.json", folder / "parent.jsonl", strokes=STROKES)
    written, resumed = (1e6 * seconds / STROKES for seconds in (middle - start, time.process_time() - middle))
    size = (folder / "parent.jsonl").stat().st_size / STROKES
    print(f"a row: {size:.0f} bytes; {written:.0f} µs of the parent to write, and {resumed:.0f} to resume")


def memory(folder: Path) -> None:
    """Of the largest process, parent or worker. The runs are cut to 20 ticks, to save time."""
    (folder / "short.json").write_text(json.dumps({**puzzle.scenario(4), "ticks": 20}))
    peaks = []
    for jobs in (2 * STROKES, 20 * STROKES):
        command = ["batch", folder / "short.json", "-o", folder / f"{jobs}.jsonl", "--strokes", str(jobs)]
        with subprocess.Popen(
            [sys.executable, "-m", "simcore_cli", *command], stdout=subprocess.DEVNULL
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        peaks.append(usage.ru_maxrss)
    print(f"peak memory: {peaks[0]:,} kB for {2 * STROKES:,} jobs, {peaks[1]:,} kB for {20 * STROKES:,}")
    report("more / fewer", peaks[1] / peaks[0], at_most=1.1)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        memory(Path(name))  # First: a child starts out as large as this process has grown.
        scaling(Path(name))
        parent(Path(name))
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        for steps in (4, 1):
            per_core(Path(name), steps)


if __name__ == "__main__":
    main()
