"""Casts a ray through a scene."""

from math import inf

from simcore.engine.bodies import Body, Collider, Kind
from simcore.engine.scene import Scene
from simcore.geometry.convex import Convex, cast_disc, convex, point_gap
from simcore.geometry.maths import TOUCH, Point, lerp, norm
from simcore.geometry.normals import contact_normal

_INSIDE = -1.0, (0.0, 0.0)  # The hit of a piece that the ray starts in.


def raycast(scene: Scene, start: Point, end: Point, name: str | None) -> tuple[Collider, Point, Point] | None:
    """Returns the first collider on a line, the point and the normal. With no `name`, it must block.

    A body that the line starts inside is passed over; for tiles, only that piece is.
    """
    (x0, y0), (x1, y1) = start, end
    hits: list[tuple[float, int, Point]] = []
    around_start: list[Body] = []
    for collider, piece in scene.near((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)), name or None):
        if name or collider.blocks:
            hit = _hit_round(start, end, piece) if piece.radius else _hit_polygon(start, end, piece)
            if hit == _INSIDE and collider.body.kind is not Kind.TILES:
                around_start.append(collider.body)
            elif hit and hit != _INSIDE:
                hits.append((hit[0], collider.number, hit[1]))
    for share, number, normal in sorted(hits):
        if scene.colliders[number].body not in around_start:
            return scene.colliders[number], lerp(start, end, share), normal
    return None


def _hit_polygon(start: Point, end: Point, piece: Convex) -> tuple[float, Point] | None:
    """Clips the line by each edge. Returns the share of it at which it enters, and that edge's normal."""
    (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
    enter, leave, normal, inside = -inf, 1.0, (0.0, 0.0), True
    ax, ay = piece.points[-1]
    for bx, by in piece.points:
        length = norm(bx - ax, by - ay) or 1.0
        nx, ny = (by - ay) / length + 0.0, (ax - bx) / length + 0.0
        height, closing = (x - ax) * nx + (y - ay) * ny, -(dx * nx + dy * ny)
        inside = inside and height < -TOUCH
        if closing > 0.0 and height / closing > enter:
            enter, normal = height / closing, (nx, ny)
        elif closing < 0.0:
            leave = min(leave, height / closing)
        elif not closing and height > TOUCH:
            return None
        ax, ay = bx, by
    if inside:
        return _INSIDE
    # A line that starts on an edge and runs along it, or away from it, does not enter.
    starts_outside = enter * norm(dx, dy) >= -TOUCH
    return (max(enter, 0.0), normal) if starts_outside and enter <= leave and leave > 0.0 else None


def _hit_round(start: Point, end: Point, piece: Convex) -> tuple[float, Point] | None:
    if point_gap(start, piece) < -TOUCH:
        return _INSIDE
    share = cast_disc(start, end, 0.0, piece)
    if share is None:
        return None
    return share, contact_normal(convex([lerp(start, end, share)]), piece, (0.0, 0.0))
