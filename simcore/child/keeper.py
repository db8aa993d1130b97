"""Runs a command, and kills all that it started once it ends or its owner does: `keeper.py FD COMMAND...`.

FD is a socket to the owner, which closes however the owner ends. The keeper writes two lines to it: the
command's process id, or minus the errno if it cannot be run, and later its exit status.
This is a script of its own, with few imports, since every child waits for it to start.
"""

import os
import select
import signal
import sys
from contextlib import suppress

_SET_CHILD_SUBREAPER = 36


def processes() -> dict[int, list[bytes]]:
    """Returns the fields of each process's /proc/PID/stat from its state on. Only Linux has any."""
    found = {}
    for name in os.listdir("/proc") if sys.platform == "linux" else ():  # noqa: PTH208
        if name.isdigit() and (fields := stat(f"/proc/{name}")):
            found[int(name)] = fields
    return found


def stat(folder: str) -> list[bytes]:
    try:
        with open(f"{folder}/stat", "rb") as file:  # noqa: PTH123
            return file.read().rpartition(b")")[2].split()
    except OSError:  # It has ended.
        return []


def _keep(owner: int, command: list[str]) -> None:
    def tell(number: int) -> None:
        with suppress(OSError):
            os.write(owner, b"%d\n" % number)

    os.set_inheritable(owner, False)
    if sys.platform == "linux":  # A process that leaves its group, or whose parent ends, then becomes ours.
        import ctypes

        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    try:
        ignored = signal.SIGPIPE, signal.SIGXFSZ  # By Python, and the command must not inherit that.
        pid = os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=ignored)
    except OSError as error:
        tell(-(error.errno or 1))
        return
    os.closerange(0, 3)  # So that the owner sees the end of the command's pipes.
    tell(pid)
    statuses: dict[int, int] = {}
    while pid not in statuses and owner not in select.select([owner, signals], [], [])[0]:
        if set(os.read(signals, 4096)) != {signal.SIGCHLD}:
            break
        _reap(statuses)
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    while _reap(statuses):
        for child in [child for child, fields in processes().items() if int(fields[1]) == os.getpid()]:
            with suppress(OSError):
                os.kill(child, signal.SIGKILL)
        statuses.update([os.wait()])
    tell(os.waitstatus_to_exitcode(statuses[pid]))


def _reap(statuses: dict[int, int]) -> bool:
    """Collects the status of each child that has ended, and returns whether any child is left."""
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            statuses.update([ended])
    except ChildProcessError:
        return False
    return True


if __name__ == "__main__":
    _keep(int(sys.argv[1]), sys.argv[2:])
    os._exit(0)
