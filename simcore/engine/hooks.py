"""Where game code comes into a tick."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, Protocol

from simcore.engine.bodies import Contact
from simcore.engine.snapshot import Part


class Phase(IntEnum):
    """The points of a tick at which game code acts. Replays store these numbers."""

    INPUT = 0  # After the tick's inputs, before anything moves.
    TOUCH = 1  # After everything has moved, before pickups are collected.
    EVENT = 2  # Before what is out of bounds is removed, and conditions are judged.
    OUTCOME = 3  # After a win or a loss.


class GameHooks(Part, Protocol):
    """A game as the engine sees it: live handlers, or the commands that a replay holds."""

    is_busy: bool  # If not, it acts only on inputs, contacts and events, and is not asked otherwise.

    @property
    def touches(self) -> Sequence[tuple[str, str]]:
        """The pairs of names whose contacts it must be told of."""

    def fingerprints(self) -> Any:
        """Returns what a replay keeps of the code that has run, or None."""

    def start(self, world: Any) -> None:
        """Joins a `World`, before its frame 0 is written."""

    def next_due(self, tick: int) -> float:
        """Returns the first later tick at which the step loop must stop for it."""

    def must_judge(self, tick: int) -> bool:
        """Tells whether it acts late in this tick even if nothing has happened in it."""

    def run_phase(self, phase: Phase, tick: int, contacts: Sequence[Contact] = ()) -> None:
        """Acts in the making of frame `tick`."""
