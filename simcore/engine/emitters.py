"""Works out each copy that an emitter lets out."""

from math import fmod
from typing import Any, NamedTuple

from simcore.engine.bodies import Body
from simcore.geometry.convex import Pose
from simcore.geometry.maths import RADIANS, sincos
from simcore.model.bodies import Emitter

_GOLDEN = 0.6180339887498949  # Its multiples fill an interval evenly, and never fall into a cycle.


class Emission(NamedTuple):
    """A copy that is due from a body's emitter."""

    body: Body
    emitter: Emitter
    number: int  # From 0.

    def keys(self) -> dict[str, Any]:
        """Returns the copy's position and velocity. The velocity turns with the body, and by the spread."""
        x, y, angle, _, _, _ = self.body.state()
        if self.emitter.velocity is None:
            return {"position": (x, y)}
        turn = self.emitter.spread * (2.0 * fmod(self.number * _GOLDEN + 0.5, 1.0) - 1.0)
        sin, cos = sincos(angle + turn * RADIANS)
        return {"position": (x, y), "velocity": Pose(0.0, 0.0, cos, sin).to_world(self.emitter.velocity)}

    def following(self) -> "Emission | None":
        return None if self.number + 1 == self.emitter.count else self._replace(number=self.number + 1)
