"""Warns of a level whose masses are too far apart for the solver."""

import logging
from functools import lru_cache

from simcore import limits
from simcore.engine.bodies import DynamicBody
from simcore.engine.build import build_body
from simcore.engine.world import World


def warn_of_mass_ratio(world: World) -> None:
    level = world.level
    bodies = {body.id: body for body in world.scene.moving if body.dynamic}
    prefabs = {
        name: build_body(spec, level.tick_rate)
        for name, spec in (level.prefabs or {}).items()
        if spec.dynamic
    }
    masses = [
        (body.mass, name)
        for name, body in (*bodies.items(), *prefabs.items())
        if isinstance(body, DynamicBody)
    ]
    if masses:
        masses += [(character.mass, character.id) for character in world.scene.characters]
        (least, lightest), (most, heaviest) = min(masses), max(masses)
        if most > least * limits.MASS_RATIO * (1.0 + 1e-9):
            _warn_once(heaviest, lightest, round(most / least))


@lru_cache(maxsize=256)  # A batch or a search builds the same world again and again.
def _warn_once(heaviest: str, lightest: str, ratio: int) -> None:
    logging.getLogger("simcore").warning(
        f"warning: {heaviest!r} has {ratio:,} times the mass of {lightest!r}. "
        f"Past {limits.MASS_RATIO:,} times, a body may sink through a lighter one or stretch a joint to it; "
        "bring their densities nearer"
    )
