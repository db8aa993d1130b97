"""The tolerances that follow a level's scale: how far bodies sink in, and what counts as rest."""

from simcore.engine.scene import Scene
from simcore.geometry.maths import RADIANS
from simcore.model.level import Hero, Level

REST_SPIN = 2.0 * RADIANS  # Per second.
_SLOP = 0.1  # px
_SLOPS_IN_GIRTH = 160.0


def slop_of(level: Level, scene: Scene) -> float:
    """How deep a resting contact may be: 0.1 px, or less in a level of very small things."""
    thicknesses = [
        collider.min_thickness for body in scene.moving if body.dynamic for collider in body.colliders
    ]
    return min(
        _SLOP,
        min(
            level.pen.width,
            *(level.hero.size if level.hero else Hero.model_fields["size"].default),
            *thicknesses,
        )
        / _SLOPS_IN_GIRTH,
    )


def rest_speed(slop: float) -> float:
    return 10.0 * slop
