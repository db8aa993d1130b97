"""Casts a ray through a scene."""

from simcore.engine.bodies import Collider, Kind
from simcore.engine.scene import Scene
from simcore.geometry.boxes import box_around
from simcore.geometry.convex import cast_disc, convex, point_gap
from simcore.geometry.maths import TOUCH, Point, lerp
from simcore.geometry.normals import contact_normal


def raycast(scene: Scene, start: Point, end: Point, name: str | None) -> tuple[Collider, Point, Point] | None:
    """Returns the first collider on a line, the point and the normal. With no `name`, it must block.

    A body that the line starts inside is passed over; for tiles, only that piece is.
    """
    near = [
        (c, piece)
        for c, piece in scene.near(box_around((start, end)))
        if (name in c.names if name else c.blocks)
    ]
    inside = [(collider, piece) for collider, piece in near if point_gap(start, piece) < -TOUCH]
    own = {collider.body for collider, _ in inside if collider.body.kind is not Kind.TILES}
    hits = [
        (share, collider.number, order)
        for order, (collider, piece) in enumerate(near)
        if collider.body not in own and (collider, piece) not in inside
        if (share := cast_disc(start, end, 0.0, piece)) is not None
    ]
    if not hits:
        return None
    share, _, order = min(hits)
    (collider, piece), at = near[order], lerp(start, end, share)
    return collider, at, contact_normal(convex([at]), piece, (at[0] - start[0], at[1] - start[1]))
