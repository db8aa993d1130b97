"""The child process that runs a game under the probe."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import Any, Self

from simcore.child.process import Child, last_output
from simcore.child.watchdog import waits
from simcore.errors import ScenarioError
from simcore.files import os_errors_as
from simcore.model.program import Program
from simcore.probe.masking import Masker
from simcore.probe.secrets import learn_this_machine

Message = dict[str, Any]

_PROBE = Path(__file__).parents[2] / "probe" / "__main__.py"
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # The order of a set of strings follows it.
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "PYTHONUNBUFFERED": "1",
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
}
_READ_AHEAD = 16  # Messages. One may hold a picture.
_GRACE_SECONDS = 2  # For a hung game to say where it is.


def game_folder(program: Program) -> Path:
    """Returns the folder that the game imports from, and that the names of its files are relative to."""
    return Path(program.run).resolve().parent if program.run else Path(program.cwd or ".").resolve()


class GameProcess:
    """Starts a game. Leaving the `with` block ends it, and every process that it started."""

    def __init__(self, program: Program, job: Message) -> None:
        if program._from_replay:
            raise ScenarioError("program: this scenario is from a replay, so it is not run; load its file")
        root = game_folder(program)
        entry = program.run and Path(program.run).resolve()
        python = shutil.which(program.python or sys.executable)
        if entry and not entry.is_file():
            raise ScenarioError(f"program.run: there is no file {entry}")
        if not Path(program.cwd or root).is_dir():
            raise ScenarioError(f"program.cwd: there is no folder {program.cwd}")
        if not python:
            raise ScenarioError(f"program.python: there is no interpreter {program.python}")
        self._timeout = None if job["play"] else program.timeout
        self._root, self._masker = root, learn_this_machine(Masker(), root)
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        with os_errors_as(f"program.python: {python}", "run", ScenarioError):
            self._child = Child(
                [Path(python).absolute(), _PROBE],
                _ENVIRONMENT,
                cwd=program.cwd or root,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._output,
            )
        entry_keys = {"root": str(root), "run": entry and str(entry), "module": program.module}
        self._lines: Queue[bytes] = Queue(_READ_AHEAD)
        self._reader = Thread(target=self._talk, args=(job | entry_keys,), daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._child.kill()
        self._child.wait()
        while self._reader.is_alive():  # It may be waiting for room in the queue.
            with suppress(Empty):
                self._lines.get(timeout=0.005)
        self._child.close()
        self._output.close()

    def messages(self) -> Iterator[Message]:
        """Yields a message for each tick, and last one that has `end`."""
        message: Message = {}
        while "end" not in message:
            answer = self._next(self._timeout)
            message = self._interrupt() if answer is None else answer
            for key in message.keys() & {"error", "traceback"}:
                message[key] = self._masked(message[key])
            yield message

    def output(self) -> str:
        """Ends the game, and returns the last of what it printed."""
        self._child.kill()
        self._child.wait()
        return self._masked(last_output(self._output))

    def _masked(self, text: str) -> str:
        """Masks text for showing. The game's own files are named from its folder."""
        return self._masker.mask(re.sub(rf"(?<![\w/.]){re.escape(f'{self._root}{os.sep}')}", "", text))

    def _talk(self, job: Message) -> None:
        """Sends the job and reads the answers. On Windows, the probe ends when its input closes."""
        assert self._child.stdin and self._child.stdout
        with suppress(OSError):
            self._child.stdin.write(json.dumps(job).encode() + b"\n")
            self._child.stdin.flush()
        for line in self._child.stdout:
            # A launcher may print before the probe starts.
            if line.startswith(b"{") and line.endswith(b"}\n"):
                self._lines.put(line)
        self._lines.put(b"")

    def _next(self, timeout: float | None) -> Message | None:
        for seconds in waits(self._child.pid, timeout):
            with suppress(Empty):
                line = self._lines.get(timeout=seconds)
                if not line:
                    return {"end": "died", "status": self._child.wait(_GRACE_SECONDS)}
                message: Message = json.loads(line)
                for secret in message.pop("secrets", ()):
                    self._masker.learn(secret, always=True)
                return message
        return None

    def _interrupt(self) -> Message:
        """Asks a hung game for its traceback."""
        if sys.platform != "win32":
            with suppress(OSError):
                os.kill(self._child.pid, signal.SIGUSR1)
        while (message := self._next(_GRACE_SECONDS)) is not None and "end" not in message:
            pass
        return (message or {}) | {"end": "hang"}
