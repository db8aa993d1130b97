"""Tells a child that hangs from one that a busy machine keeps waiting."""

import os
from collections.abc import Iterator
from glob import glob

from simcore.child.keeper import processes, stat

_LONGEST_WAIT = 0.5  # Seconds between two looks at the child.
_STATE, _PARENT, _CPU_TIMES = 0, 1, slice(11, 15)  # Among the fields of /proc/PID/stat.


def waits(pid: int, limit: float | None) -> Iterator[float | None]:
    """Yields the seconds to wait for a process's answer, again and again until the limit is used up.

    Time counts while it and its descendants compute or are blocked, and not while they are in line for a
    processor. Where there is no /proc, all time counts.
    """
    while limit is None:
        yield None
    step, before = min(limit / 4, _LONGEST_WAIT), None
    while limit > 0:
        yield step
        used, can_run = _look(pid)
        if not can_run:
            limit -= step
        elif before is not None:
            limit -= min(max(used - before, 0), step)
        before = used


def _look(pid: int) -> tuple[float, bool]:
    """Returns the CPU seconds used so far, and whether any thread is running or in line to."""
    table = processes()
    if pid not in table:
        return 0, False
    family = [pid]
    for member in family:  # It grows.
        family += [child for child, fields in table.items() if int(fields[_PARENT]) == member]
    ticks = sum(int(time) for member in family for time in table[member][_CPU_TIMES])
    threads = (stat(task) for member in family for task in glob(f"/proc/{member}/task/*"))  # noqa: PTH207
    return ticks / os.sysconf("SC_CLK_TCK"), any(fields[_STATE] == b"R" for fields in threads if fields)
