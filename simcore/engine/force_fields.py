"""Wind, fans and magnets: zones that accelerate what overlaps them."""

from collections.abc import Sequence
from typing import NamedTuple

from simcore.geometry.convex import Pose
from simcore.geometry.maths import Point, direction


class ForceField(NamedTuple):
    """Accelerations in px/s². `force` and `centre` are in the zone's own axes."""

    force: Point
    attract: float
    centre: Point
    affects: Sequence[str] | None  # Everything, if None.

    def placed(self, pose: Pose) -> "ForceField":
        return self._replace(
            force=pose._replace(x=0.0, y=0.0).to_world(self.force), centre=pose.to_world(self.centre)
        )

    def acceleration_at(self, point: Point) -> Point:
        x, y = direction(point, self.centre)
        return self.force[0] + self.attract * x, self.force[1] + self.attract * y
