"""Decides whether the player may put an object somewhere."""

from simcore.engine.bodies import Body
from simcore.engine.scene import Scene
from simcore.geometry.boxes import grown
from simcore.geometry.convex import gap
from simcore.geometry.maths import TOUCH, Box


def placement_refusal(scene: Scene, body: Body, area: Box) -> str | None:
    """Returns why a body that is not yet in the scene may not be put there, if it may not.

    Only its main colliders need room, so a fan's wind may blow over walls and out of the area.
    """
    scene.set_filters(body)
    x0, y0, x1, y1 = grown(area, TOUCH)
    pieces = [(collider, piece) for collider in body.main_colliders() for piece in collider.placed()]
    if not all(x0 <= p.box[0] and y0 <= p.box[1] and p.box[2] <= x1 and p.box[3] <= y1 for _, p in pieces):
        return "outside_area"
    for own, piece in pieces:
        for other, near in scene.near(piece.box):
            in_the_way = other.role == "no_draw" or (other.is_obstacle and own.meets(other))
            if in_the_way and gap(piece, near) < -TOUCH:
                return "no_draw" if other.role == "no_draw" else "blocked"
    return None
