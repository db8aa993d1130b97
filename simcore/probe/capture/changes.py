"""Collects what the capture finds in a tick, and keeps only what differs from the tick before."""

from __future__ import annotations

import re
from fnmatch import translate
from typing import Any, Optional

from .notes import BY_RULE, WORD, unnumbered

# A variable is (its body or None, its name). A body's pose is (the body, None).
Address = tuple[Optional[str], Optional[str]]


class Patterns:
    """Shell patterns on names. One that matches a name also matches everything within it."""

    def __init__(self, patterns: list[str]) -> None:
        # Names have brackets of their own, so here they stand for themselves.
        spelt = [pattern.replace("[", "[[]") for pattern in patterns]
        choices = [translate(pattern + rest) for pattern in spelt for rest in ("", ".*", "[[]*")]
        self.match = re.compile("|".join(choices) or "(?!)").match


class Changes:
    def __init__(self, watch: list[str], ignore: list[str]) -> None:
        self.ignored = Patterns(ignore).match
        self._watched = Patterns(watch or ["*"]).match
        self._filtered = bool(watch or ignore)
        self._wanted: dict[Address, bool] = {}
        self._current: dict[Address, Any] = {}
        self.pending: dict[Address, Any] = {}  # None for what has gone.
        self._noted: set[tuple[str, str]] = set()
        self._notes = [(BY_RULE, "the variables of `for` loops"), (BY_RULE, "constants that never changed")]

    def note(self, about: str, name: str) -> None:
        """Reports, once for all like objects, one of the `notes` on a name."""
        note = about, unnumbered(name)
        if note not in self._noted:
            self._noted.add(note)
            if about == WORD or (self._watched(name) and not self.ignored(name)):
                self._notes.append(note)

    def take(self) -> dict[str, Any]:
        """Returns the tick's message, with `bodies` that are new or moved, `gone`, `vars` and `notes`."""
        bodies, gone, variables = {}, [], []
        current, pending, self.pending = self._current, self.pending, {}
        for address, value in pending.items():
            old = current.get(address)
            if (old == value and type(old) is type(value)) or (
                self._filtered and not self._is_wanted(address)
            ):
                continue
            if value is None:
                del current[address]
            else:
                current[address] = value
            body, name = address
            if name is not None:
                variables.append((body, name, value))
            elif value is None:
                gone.append(body)
            else:
                bodies[body] = value
        if self._filtered:
            variables = [self._rehomed(*variable) for variable in variables]
        parts = {"bodies": bodies, "gone": gone, "vars": variables, "notes": self._notes}
        self._notes = []
        return {key: part for key, part in parts.items() if part}

    def _is_wanted(self, address: Address) -> bool:
        if address not in self._wanted:
            name = ".".join(filter(None, address))
            self._wanted[address] = bool(self._watched(name) and not self.ignored(name))
        return self._wanted[address]

    def _rehomed(self, body: str | None, name: str, value: Any) -> tuple[str | None, str, Any]:
        """Gives the world a watched variable of a body that is not watched."""
        if body is None or self._is_wanted((body, None)):
            return body, name, value
        return None, f"{body}.{name}", value
