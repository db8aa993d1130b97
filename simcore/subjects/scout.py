"""What a search asks of a subject, beyond playing and rewinding it."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from simcore.geometry.maths import Point
from simcore.model.variables import Value
from simcore.subjects.protocol import Playthrough

Line = tuple[str, int]  # A statement of the user's code, by its file and first line.

STRIDE = 20  # Ticks between two looks at the state, unless something must be judged at each.


class Coverage(NamedTuple):
    root: Path  # What the files' names are relative to.
    statements: Mapping[str, Sequence[int]]  # Of each file that has been loaded.
    ran: Mapping[Line, int]  # The tick at which each first ran.


class Leads(NamedTuple):
    """What may be worth trying now, besides the `controls`."""

    points: Sequence[Point] = ()  # Where a button seems to be.
    keys: Sequence[str] = ()  # Those that it takes, though its code does not name them.


class Scout(Playthrough):
    """A playthrough that is made for speed. Its state is sure to be current only at every `stride`th tick.

    It has no frames and no replay, and may stray from an ordinary run, which alone proves anything.
    """

    stride = 1

    @property
    def y_down(self) -> bool:
        return False

    @abstractmethod
    def coverage(self) -> Coverage:
        """Returns the statements that have run on the way here, even after a Fault."""

    @abstractmethod
    def take_news(self) -> tuple[Mapping[str, Point], Mapping[str, Value | None]]:
        """Returns the bodies and the variables: at least those that changed since this call or a restore."""

    def leads(self) -> Leads:
        return Leads()

    def overlaps(self) -> Iterable[tuple[str, str]]:
        """Yields, for each body that is inside a solid, their two kinds and their two names, as text."""
        return ()
