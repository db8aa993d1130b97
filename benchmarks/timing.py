"""Times the sides of a comparison, and prints their ratio against its target.

Every benchmark uses this method: CPU time, five rounds in which the sides take turns, and the median
and range of the five ratios.
"""

import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

ROUNDS = int(os.environ.get("ROUNDS", 5))


@dataclass(frozen=True)
class Samples:
    """One value for each round. Dividing two of these pairs the values round by round."""

    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    def __truediv__(self, other: "Samples") -> "Samples":
        return Samples([a / b for a, b in zip(self.values, other.values, strict=True)])

    def __mul__(self, factor: float) -> "Samples":
        return Samples([value * factor for value in self.values])

    def __format__(self, spec: str) -> str:
        return f"{self.median:{spec}} ({min(self.values):{spec}} to {max(self.values):{spec}})"


def cpu_time() -> float:
    """Returns the CPU seconds of this process, and of the child processes that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work: Callable[[], object], clock: Callable[[], float] = cpu_time) -> float:
    start = clock()
    work()
    return clock() - start


def alternate(sides: dict[str, Callable[[], float]]) -> dict[str, Samples]:
    """Calls sides that time themselves, in turn. The order reverses each round, so none is always first."""
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    for number in range(ROUNDS):
        for name in reversed(sides) if number % 2 else sides:
            seconds[name].append(sides[name]())
    return {name: Samples(values) for name, values in seconds.items()}


def measure(
    sides: dict[str, Callable[[], object]], clock: Callable[[], float] = cpu_time
) -> dict[str, Samples]:
    """Times each side's whole call. Use `time.perf_counter` only where waiting is what is measured."""
    return alternate({name: partial(timed, work, clock) for name, work in sides.items()})


def against_release(seconds: Callable[..., float], *arguments: object) -> tuple[Samples, Samples]:
    """Returns what a function that times itself gives with release 0.2, and with this simcore.

    RELEASE names a folder that the release is installed in. Each call has a process of its own.
    """
    file = Path(seconds.__code__.co_filename)
    program = f"import {file.stem}; print({file.stem}.{seconds.__name__}(*{arguments!r}))"

    def call(simcore: str) -> float:
        path = os.pathsep.join(filter(None, [simcore, str(file.parent)]))
        env = os.environ | {"PYTHONPATH": path, "PYTHONSAFEPATH": "1"}
        return float(subprocess.check_output([sys.executable, "-c", program], env=env))

    old, new = os.environ["RELEASE"], os.environ.get("PYTHONPATH", "")
    times = alternate({"release": partial(call, old), "now": partial(call, new)})
    return times["release"], times["now"]


def peak_memory(*arguments: object) -> int:
    """Runs a simcore command, and returns the peak kB of its largest process."""
    # A child's peak starts at its parent's size, so a small process stands between.
    launcher = (
        "import resource, subprocess, sys;"
        "assert subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode in (0, 1);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-m", "simcore_cli", *map(str, arguments)]
    return int(subprocess.check_output([sys.executable, "-c", launcher, *command]))


def report(
    what: str, ratio: Samples | float, *, at_most: float | None = None, at_least: float | None = None
) -> None:
    """Prints a ratio, and whether its median meets the target if there is one."""
    value = ratio.median if isinstance(ratio, Samples) else ratio
    line = f"  {what}: {ratio:.2f}"
    if at_most is not None:
        line += f"; at most {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        line += f"; at least {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    print(line, flush=True)
