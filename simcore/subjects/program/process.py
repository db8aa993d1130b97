"""A process that runs a game under the probe: one that is started, or a fork of another."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import weakref
from contextlib import ExitStack, suppress
from copy import copy
from pathlib import Path
from queue import Empty, Queue
from threading import Event, Thread
from typing import IO, Any, Self

from simcore.child.process import Child, last_output
from simcore.child.watchdog import waits
from simcore.errors import ScenarioError
from simcore.files import os_errors_as
from simcore.model.program import Program
from simcore.probe.masking import Masker
from simcore.probe.secrets import learn_this_machine
from simcore.subjects.program.scratch import Scratch, game_folder

Message = dict[str, Any]

_PROBE = Path(__file__).parents[2] / "probe" / "__main__.py"
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # The order of a set of strings follows it.
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "PYTHONUNBUFFERED": "1",
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
}
_READ_AHEAD = 16  # Messages.
_GRACE_SECONDS = 2  # For a hung game to say where it is.


class GameProcess:
    """Closing or dropping it ends the game, all that the game started, and what it wrote.

    A fork lives no longer than the process that was started, so it keeps that one from being dropped.
    """

    pid: int
    files: Scratch
    _commands: IO[bytes]
    _output: IO[bytes]

    def __init__(self, root: Path, timeout: float | None, masker: Masker) -> None:
        self._root, self._timeout, self._masker = root, timeout, masker
        self._messages: Queue[Message] = Queue(_READ_AHEAD)
        self._child: Child | None = None  # A fork has none,
        self._started: GameProcess | None = None  # and comes from this one.
        self.can_play = True  # Until it ends, or others depend on it to stand still.
        self._cleanups = ExitStack()
        self.close = weakref.finalize(self, _clean_up, self._cleanups, os.getpid())

    @classmethod
    def start(cls, program: Program, job: Message, scratch: Scratch | None = None) -> Self:
        """Starts a game, whose first message is frame 0. It writes to the caller's `scratch`, if given."""
        root, entry = game_folder(program), program.run and Path(program.run).resolve()
        python = shutil.which(program.python or sys.executable)
        if entry and not entry.is_file():
            raise ScenarioError(f"program.run: there is no file {entry}")
        if not Path(program.cwd or root).is_dir():
            raise ScenarioError(f"program.cwd: there is no folder {program.cwd}")
        if not python:
            raise ScenarioError(f"program.python: there is no interpreter {program.python}")
        game = cls(root, None if job["play"] else program.timeout, learn_this_machine(Masker(), root))
        game.files = scratch or game._cleanups.enter_context(Scratch(program))
        game._output = game._cleanups.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": game._output}
        with os_errors_as(f"program.python: {python}", "run", ScenarioError):
            child = Child([Path(python).absolute(), _PROBE], _ENVIRONMENT, cwd=program.cwd or root, **pipes)
        assert child.stdin and child.stdout
        game._child, game.pid, game._commands = game._cleanups.enter_context(child), child.pid, child.stdin
        game._listen(child.stdout)
        places = {"root": str(root), "run": entry and str(entry), "layer": game.files.layer}
        game.send(job | places | {"module": program.module, "network": program.network, "owner": os.getpid()})
        return game

    def fork(self) -> "GameProcess | None":
        """Returns a copy of the waiting game, or None if it cannot be copied safely."""
        if sys.platform != "linux":
            return None
        twin = GameProcess(self._root, self._timeout, self._masker)
        twin._started, twin.files, cleanups = self._started or self, copy(self.files), twin._cleanups
        folder = Path(tempfile.mkdtemp(dir=Path(self.files.layer).parent))
        cleanups.callback(shutil.rmtree, folder, ignore_errors=True)
        os.mkfifo(folder / "commands")
        os.mkfifo(folder / "messages")
        # Neither of these waits for the other end to be opened.
        twin._commands = cleanups.enter_context((folder / "commands").open("r+b", buffering=0))
        messages = os.fdopen(os.open(folder / "messages", os.O_RDONLY | os.O_NONBLOCK), "rb")
        twin._output = cleanups.enter_context((folder / "output").open("w+b"))
        with ExitStack() as unless_forked:
            unless_forked.enter_context(messages)
            self.send({"fork": str(folder)})
            if not (pid := self.receive().get("pid")):
                return None
            unless_forked.pop_all()
        self.can_play = False
        twin.pid, handle = pid, os.pidfd_open(pid)  # Unlike a number, this can never mean another process.
        os.set_blocking(messages.fileno(), True)
        twin._listen(messages)
        if layer := twin.receive().get("layer"):
            twin.files.layer = layer
            cleanups.callback(shutil.rmtree, layer, ignore_errors=True)
        cleanups.callback(_kill, handle)
        return twin if layer else None

    @property
    def is_fork(self) -> bool:
        return self._started is not None

    def memory(self, measure: str) -> int:
        """Returns one of Linux's measures of its size, in bytes."""
        with suppress(OSError, ValueError):
            words = Path(f"/proc/{self.pid}/smaps_rollup").read_text().split()
            return int(words[words.index(f"{measure}:") + 1]) * 1024
        return 0

    def picture(self) -> Message:
        """Returns the waiting game's `size` and `view`, and its RGB `bytes` if it has a window."""
        self.send({"picture": True})
        return self.receive()

    def send(self, command: Message) -> None:
        with suppress(OSError):  # It has died, which `receive` will say.
            self._commands.write(json.dumps(command).encode() + b"\n")
            self._commands.flush()

    def receive(self) -> Message:
        """Returns the next message. One that has `end` is the last."""
        message = self._next(self._timeout)
        message = self._interrupt() if message is None else message
        self.can_play &= "end" not in message
        for key in message.keys() & {"error", "traceback"}:
            message[key] = self._masked(message[key])
        return message

    def output(self) -> str:
        """Returns the last of what the game printed."""
        return self._masked(last_output(self._output))

    def _masked(self, text: str) -> str:
        """Masks text for showing. The game's own files are named from its folder."""
        return self._masker.mask(re.sub(rf"(?<![\w/.]){re.escape(f'{self._root}{os.sep}')}", "", text))

    def _listen(self, stream: IO[bytes]) -> None:
        closed = Event()
        Thread(target=_read_messages, args=(stream, self._messages, closed), daemon=True).start()
        self._cleanups.callback(_stop_reading, self._messages, closed)

    def _next(self, timeout: float | None) -> Message | None:
        for seconds in waits(self.pid, timeout):
            with suppress(Empty):
                message = self._messages.get(timeout=seconds)
                if message.get("end") == "died":
                    self._messages.put(message)  # For whoever asks next.
                    return {"end": "died", "status": self._child and self._child.wait(_GRACE_SECONDS)}
                for secret in message.pop("secrets", ()):
                    self._masker.learn(secret, always=True)
                return message
        return None

    def _interrupt(self) -> Message:
        """Asks a hung game for its traceback."""
        if sys.platform != "win32":
            with suppress(OSError):
                os.kill(self.pid, signal.SIGUSR1)
        while (message := self._next(_GRACE_SECONDS)) is not None and "end" not in message:
            pass
        return (message or {}) | {"end": "hang"}


def _read_messages(stream: IO[bytes], messages: Queue[Message], closed: Event) -> None:
    with stream, suppress(ValueError):  # A kill may cut a line, and the owner may close the stream.
        for line in stream:
            if line.startswith(b'{"') or line == b"{}\n":  # A launcher may print before the probe starts.
                message = json.loads(line)
                if "bytes" in message:
                    message["bytes"] = stream.read(message["bytes"])
                if not closed.is_set():
                    messages.put(message)
    if not closed.is_set():
        messages.put({"end": "died"})


def _stop_reading(messages: Queue[Message], closed: Event) -> None:
    """Lets the reader run to the end by itself. It may be waiting for room in the queue."""
    closed.set()
    with suppress(Empty):
        messages.get_nowait()


def _kill(handle: int) -> None:
    if sys.platform == "linux":
        with suppress(OSError):
            signal.pidfd_send_signal(handle, signal.SIGKILL)
    os.close(handle)


def _clean_up(cleanups: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # A fork of simcore's own process does not own its parent's games.
        cleanups.close()
