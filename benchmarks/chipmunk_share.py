"""The share of a batch's CPU time that is spent inside Chipmunk, as sampled by Linux's `perf`."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import puzzle
from timing import report

STROKES = 2000


def samples(scenario: Path, strokes: int) -> tuple[int, int]:
    """Returns the samples in Chipmunk's library and in all, of the parent process and its worker."""
    data, rows = scenario.with_name("perf.data"), scenario.with_name("rows.jsonl")
    rows.unlink(missing_ok=True)
    batch = ["batch", scenario, "-o", rows, "--strokes", str(strokes), "--workers", "1"]
    record = ["perf", "record", "--quiet", "--event", "cpu-clock", "--freq", "2000", "--output", data]
    subprocess.run([*record, sys.executable, "-m", "simcore_cli", *batch], check=True, capture_output=True)
    script = ["perf", "script", "--input", data, "--fields", "ip,dso"]
    lines = subprocess.check_output(script, text=True).splitlines()
    return sum("_chipmunk" in line for line in lines), len(lines)


def main() -> None:
    if not shutil.which("perf"):
        print("not measured: it needs `perf`, which Debian packages as linux-perf")
        return
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder, "puzzle.json")
        for steps in (4, 1):
            for stop_at_rest in (False, True):
                scenario.write_text(json.dumps(puzzle.scenario(steps, 0.5 * stop_at_rest, stop_at_rest)))
                start_up, whole = samples(scenario, 1), samples(scenario, STROKES + 1)
                share = (whole[0] - start_up[0]) / (whole[1] - start_up[1])
                report(f"{steps} steps a tick{', stop at rest' * stop_at_rest}", share, at_least=0.8)


if __name__ == "__main__":
    main()
