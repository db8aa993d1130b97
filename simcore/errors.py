"""The errors that simcore raises for bad input, and the wording that they share."""

import difflib
from collections.abc import Iterable
from typing import Any


class SimcoreError(Exception):
    """Bad input. The message names the file, the place and the cause, as far as each is known."""


class ScenarioError(SimcoreError, ValueError):
    """A scenario, level or input is not valid."""


class ReplayError(SimcoreError):
    """A replay file cannot be read, or lacks what was asked of it."""


class SimulationError(SimcoreError):
    """A run cannot go on: its state stopped being finite, it passed a limit, or it is over."""


class Fault(SimulationError):
    """The user's code did not play on. The message's first line sums it up."""

    tick: int | None = None  # The frame that was being made; None if the code failed to load.
    cause = ""  # Tells one bug in the game from another. Empty if this is no bug of the game's.
    place: tuple[str, int, str] | None = None  # The file, line and function of the game's that it was in.
    quit = False  # Whether the game ended by its own choice.
    replay: Any = None  # The Replay of the run until then, if there is one.

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args, self.__dict__ | {"replay": None}


def closest_match(word: str, known: Iterable[str]) -> str | None:
    """Returns the known word that this one is likely a typo for, if any."""
    folded = {choice.lower(): choice for choice in sorted(known)}
    matches = difflib.get_close_matches(word.lower(), folded, n=1, cutoff=0.7)
    return folded[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str]) -> str:
    """Returns the end of a message about an unknown word: the closest match, or else a few choices."""
    choices = sorted(known)
    if match := closest_match(word, choices):
        return f"; did you mean {match!r}?"
    if not choices:
        return ""
    return f"; choose from {', '.join(choices[:24])}{', …' if len(choices) > 24 else ''}"


def one_line(text: str) -> str:
    """Escapes newlines and other control characters, so that a user's name cannot forge a line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
