"""How long a command takes to start, against importing the libraries that it cannot do without."""

import compileall
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from timing import measure, report

ROOT = Path(__file__).parent.parent
SIMCORE = Path(sys.executable).with_name("simcore")
LIBRARIES = "import msgpack, numpy, pymunk, typer, xxhash"  # A bare `import pydantic` loads next to nothing.
COMMANDS = {
    "the imports": [sys.executable, "-c", "import pymunk, pydantic, typer"],
    "all its libraries": [sys.executable, "-c", f"{LIBRARIES}; from pydantic import BaseModel"],
    "simcore --help": [SIMCORE, "--help"],
    "simcore run, a hero on a drawn bridge": [SIMCORE, "run", ROOT / "replays" / "bridge.sim.toml"],
    "simcore run, a ball and a cup": [SIMCORE, "run", ROOT / "replays" / "cup.sim.toml"],
}

if __name__ == "__main__":
    # simcore sets this for itself, so the baselines get it too.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for package in ("simcore", "cli"):  # As an install does, and as the libraries are.
        compileall.compile_dir(ROOT / package, quiet=1)
    start = partial(subprocess.run, stdout=subprocess.DEVNULL, check=True)
    times = measure({name: partial(start, command) for name, command in COMMANDS.items()})
    baseline, libraries = times.pop("the imports"), times.pop("all its libraries")
    print(f"import pymunk, pydantic, typer: {baseline.median * 1e3:.0f} ms")
    print(f"with numpy, and pydantic's models: {libraries.median * 1e3:.0f} ms")
    for name, seconds in times.items():
        report(f"{name}, {seconds.median * 1e3:.0f} ms", seconds / baseline, at_most=2)
        report("  against all its libraries", seconds / libraries)
