"""The connection to simcore: a job and commands come in, and messages go out, each as a line of JSON."""

from __future__ import annotations

import json
import os
import sys
import threading
from typing import Any, NoReturn

from .secrets import MASKER


class Pipe:
    """Takes over standard input and output. What the game prints goes to standard error."""

    def __init__(self) -> None:
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.job = self.receive()
        self.connected = True
        self._secrets_sent = 0
        if sys.platform == "win32":  # Elsewhere a keeper ends the game, and no thread is needed.
            threading.Thread(target=_exit_with, args=(self.job["owner"],), daemon=True).start()

    def receive(self) -> dict[str, Any]:
        """Waits for a command. The game ends if simcore has no more to give."""
        command: dict[str, Any] = json.loads(self._in.readline() or exit_now())
        return command

    def send(self, message: dict[str, Any], data: bytes = b"") -> None:
        """Sends a message, and after it any raw data, whose length it gives as `bytes`."""
        if data:
            message["bytes"] = len(data)
        if len(MASKER.known) > self._secrets_sent:  # simcore masks them in what the game prints.
            message["secrets"], self._secrets_sent = (
                list(MASKER.known)[self._secrets_sent :],
                len(MASKER.known),
            )
        try:
            self._out.write(json.dumps(message, separators=(",", ":")).encode() + b"\n" + data)
            self._out.flush()
        except OSError:
            exit_now()

    def disconnect(self) -> None:
        """Drops all later messages. A forked process must not speak for the game."""
        self.connected = False
        os.dup2(os.open(os.devnull, os.O_WRONLY), self._out.fileno(), inheritable=False)

    def move_to(self, commands: int, messages: int, output: int) -> None:
        """Gives a fork of the probe's own its connection, and a place for what it prints."""
        os.dup2(commands, self._in.fileno(), inheritable=False)
        os.dup2(messages, self._out.fileno(), inheritable=False)
        os.dup2(output, 1)
        os.dup2(output, 2)


def _exit_with(owner: int) -> None:
    if sys.platform == "win32":
        import _winapi

        _winapi.WaitForSingleObject(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, owner), _winapi.INFINITE)
        exit_now()


def exit_now() -> NoReturn:
    """Ends this process. A game may catch `SystemExit`, so none is raised."""
    os._exit(0)
