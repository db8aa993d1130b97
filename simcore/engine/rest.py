"""What counts as rest, and for how long a world has been at rest."""

from typing import Final

from simcore.engine.snapshot import Saved
from simcore.geometry.maths import RADIANS

REST_SPIN: Final = 2.0 * RADIANS  # Per second.
NO_GOAL: Final = -1


def rest_speed(slop: float) -> float:
    """Returns the speed under which a body is at rest, in px/s."""
    return 10.0 * slop


class RestTimer:
    """Counts the ticks in a row in which nothing has moved or been changed."""

    def __init__(self) -> None:
        self.ticks = 0
        self.goal = NO_GOAL  # The count at which the run may stop.

    def save(self) -> Saved:
        return self.ticks, self.goal

    def restore(self, saved: Saved) -> None:
        self.ticks, self.goal = saved
