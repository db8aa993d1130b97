"""A level's tiles and static bodies as merged outlines."""

from simcore.engine.stage import Stage
from simcore.geometry.outlines import Region, regions
from simcore.geometry.sweeps import faceted
from simcore.model.base import ROLES
from simcore.model.level import Level


def colliders(level: Level) -> list[tuple[str, Region]]:
    """Each region with its role. Round shapes become the polygons that the hero meets."""
    parts = [part for part in Stage(level).parts if not part.body.moves]
    found = []
    for role in ROLES:
        if role not in ("empty", "spawn"):
            pieces = [
                (faceted(piece), part.sheet) for part in parts if part.role == role for piece in part.placed()
            ]
            merged = regions([piece for piece, _ in pieces], [sheet for _, sheet in pieces])
            found += [(role, region) for region in merged]
    return found
