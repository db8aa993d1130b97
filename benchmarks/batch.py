"""`simcore batch` beside a plain pymunk script, on a ball-and-cup puzzle with random strokes.

Usage: batch.py [STROKES]
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import puzzle
import simcore
from timing import alternate, report, timed

STROKES = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
DAMPING = 0.5


def read_rows(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text().splitlines()]


def run_simcore(folder: Path, scenario: dict[str, Any], strokes: int = STROKES) -> list[dict[str, Any]]:
    (folder / "puzzle.json").write_text(json.dumps(scenario))
    (folder / "rows.jsonl").unlink(missing_ok=True)
    summary = simcore.run_batch(folder / "puzzle.json", folder / "rows.jsonl", strokes=strokes, workers=1)
    assert not summary.total.errors
    return read_rows(folder / "rows.jsonl")


def seconds_in_simcore(folder: Path, scenario: dict[str, Any]) -> float:
    """Times the parent and its worker, less their start-up, which the plain side does not pay either."""
    start_up = timed(lambda: run_simcore(folder, scenario, 1))
    return timed(lambda: run_simcore(folder, scenario, STROKES + 1)) - start_up


def run_plain(folder: Path, strokes: list[Any], steps: int, damping: float, stop_at_rest: bool) -> None:
    with (folder / "plain.jsonl").open("w") as file:
        for stroke in strokes:
            outcome, ticks = puzzle.plain_run(stroke, steps, damping, stop_at_rest)
            print(json.dumps({"drawn": [stroke], "outcome": outcome, "ticks": ticks}), file=file)


def compare(folder: Path, steps: int, damping: float, stop_at_rest: bool) -> None:
    scenario = puzzle.scenario(steps, damping, stop_at_rest)
    rows = run_simcore(folder, scenario)
    strokes = [[(x, y) for x, y in row["drawn"][0]] for row in rows]
    times = alternate(
        {
            "simcore": lambda: seconds_in_simcore(folder, scenario),
            "plain": lambda: timed(lambda: run_plain(folder, strokes, steps, damping, stop_at_rest)),
        }
    )
    print(f"{steps} step{'s' * (steps > 1)} a tick, {'damped, stop at rest' if stop_at_rest else 'undamped'}")
    for name, results in (("simcore", rows), ("plain", read_rows(folder / "plain.jsonl"))):
        won, ticks = sum(row["outcome"] == "won" for row in results), sum(row["ticks"] for row in results)
        print(f"  {name}: {STROKES / times[name].median:.0f} runs a CPU second, {won} won, {ticks:,} ticks")
    report(
        "plain / simcore",
        times["plain"] / times["simcore"],
        at_least=1.7 if steps == 4 and not damping else 2.5,
    )
    if stop_at_rest:
        full = run_simcore(folder, puzzle.scenario(steps, damping))
        changed = sum(a["outcome"] != b["outcome"] for a, b in zip(rows, full, strict=True))
        report(f"stop_at_rest changed {changed} outcomes; in 1,000", 1000 * changed / STROKES, at_most=1)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for steps in (4, 1):
            compare(Path(name), steps, 0.0, stop_at_rest=False)
            compare(Path(name), steps, DAMPING, stop_at_rest=True)


if __name__ == "__main__":
    main()
