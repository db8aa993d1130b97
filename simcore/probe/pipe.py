"""The connection to simcore: a job comes in, and messages go out, each as one line of JSON."""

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
        self.job: dict[str, Any] = json.loads(self._in.readline())
        self.connected = True
        self._secrets_sent = 0
        if sys.platform == "win32":  # Elsewhere a keeper ends the game, and no thread is needed.
            threading.Thread(target=self._exit_with_parent, daemon=True).start()

    def send(self, message: dict[str, Any]) -> None:
        if len(MASKER.known) > self._secrets_sent:  # simcore masks them in what the game prints.
            message["secrets"], self._secrets_sent = (
                list(MASKER.known)[self._secrets_sent :],
                len(MASKER.known),
            )
        try:
            self._out.write(json.dumps(message, separators=(",", ":")).encode() + b"\n")
            self._out.flush()
        except OSError:
            exit_now()

    def disconnect(self) -> None:
        """Drops all later messages. A forked process must not speak for the game."""
        self.connected = False
        os.dup2(os.open(os.devnull, os.O_WRONLY), self._out.fileno(), inheritable=False)

    def _exit_with_parent(self) -> None:
        os.read(self._in.fileno(), 1)
        exit_now()


def exit_now() -> NoReturn:
    """Ends this process. A game may catch `SystemExit`, so none is raised."""
    os._exit(0)
