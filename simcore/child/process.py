"""Starts a command under a keeper, waits for it, and ends it."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

_KEEPER = Path(__file__).with_name("keeper.py")
_OUTPUT_BYTES = 4000


class Child:
    """A command. It ends, with every process that it started, on `close` or when this process ends.

    A string is run by the shell, `env` adds to this process's environment, and the rest is as for `Popen`.
    Only Linux finds a process that has left its group. Windows has no keeper, and ends only the command.
    """

    def __init__(self, command: str | Sequence[str | Path], env: Mapping[str, str], **options: Any) -> None:
        self._status: int | None = None
        options["env"] = {**os.environ, **env}
        if sys.platform == "win32":
            self._process = subprocess.Popen(command, shell=isinstance(command, str), **options)
            self.stdin, self.stdout, self.pid = self._process.stdin, self._process.stdout, self._process.pid
            return
        words = ["/bin/sh", "-c", command] if isinstance(command, str) else command
        ours, theirs = socket.socketpair()
        with theirs:
            keeper = [sys.executable, "-I", "-S", _KEEPER, str(theirs.fileno()), *words]
            self._process: subprocess.Popen[bytes] = subprocess.Popen(
                keeper, pass_fds=[theirs.fileno()], start_new_session=True, **options
            )
        self.stdin, self.stdout = self._process.stdin, self._process.stdout
        self._keeper, self._reports = ours, ours.makefile("rb")
        self.pid = int(self._reports.readline() or -1)
        if self.pid < 0:
            self.close()
            raise OSError(-self.pid, os.strerror(-self.pid))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait(self, seconds: float | None = None) -> int | None:
        """Returns the exit status, which is negative for a signal, or None if the time runs out."""
        try:
            status = self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        if self._status is None:
            self._status = status
            if sys.platform != "win32" and self.pid > 0:
                if report := self._reports.readline():
                    self._status = int(report)
                else:  # The keeper itself was killed.
                    with suppress(OSError):
                        os.killpg(self.pid, signal.SIGKILL)
        return self._status

    def kill(self) -> None:
        """Ends the processes, and does not wait. It is safe from any thread."""
        if sys.platform == "win32":
            self._process.kill()
        else:
            with suppress(OSError):
                self._keeper.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self.kill()
        self.wait()
        sockets = () if sys.platform == "win32" else (self._reports, self._keeper)
        for stream in filter(None, (self.stdin, self.stdout, *sockets)):
            with suppress(OSError):
                stream.close()

    def ending(self) -> str:
        """Waits for the end, and says how it came."""
        status = self.wait() or 0
        return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"


def last_output(file: IO[bytes]) -> str:
    """Returns the last whole lines of what a child wrote to a file."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - _OUTPUT_BYTES, 0))
    text = file.read().decode(errors="replace").strip()
    return "…\n" + text.partition("\n")[2] if size > _OUTPUT_BYTES else text
