"""Finds characters and bodies that are inside a solid."""

from collections.abc import Iterator

from simcore.engine.bodies import Body, Collider
from simcore.engine.character.body import CharacterBody
from simcore.engine.scene import Scene
from simcore.geometry.convex import gap, middle, point_gap

_CHARACTER_DEPTH = 1.0  # px


def overlaps(scene: Scene) -> Iterator[tuple[Body, Body]]:
    """Yields each body that is inside a solid, with that solid.

    Rigid bodies sink a little into what they hit, so one counts only when the middle of a piece is inside.
    """
    for character in scene.characters:
        (box,) = character.collider.placed()
        for solid, piece in () if character.crushed else scene.near(box.box):
            if _keeps_out(solid, character.collider) and gap(box, piece) < -_CHARACTER_DEPTH:
                yield character, solid.body
    for body in scene.moving:
        for collider in body.colliders if body.dynamic and not body.waiting else ():
            for own in collider.pieces if collider.blocks and not collider.gone else ():
                x, y = body.pose.to_world(middle(own))
                for solid, piece in scene.near((x, y, x, y)):
                    if _keeps_out(solid, collider) and point_gap((x, y), piece) < 0.0:
                        yield body, solid.body


def _keeps_out(solid: Collider, other: Collider) -> bool:
    yields = solid.body.dynamic or isinstance(solid.body, CharacterBody)
    return solid.role == "solid" and not yields and solid.meets(other)
