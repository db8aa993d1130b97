"""Merges a level's tiles and static bodies into outlines."""

from simcore.engine.scene import Scene
from simcore.geometry.outlines import Region, regions
from simcore.geometry.sweeps import faceted
from simcore.model.base import ROLES
from simcore.model.level import Level


def merged_outlines(level: Level) -> list[tuple[str, Region]]:
    """Returns each region with its role. Round shapes become the polygons that a character meets."""
    colliders = [collider for collider in Scene(level).colliders if not collider.body.moves]
    found = []
    for role in ROLES:
        if role not in ("empty", "spawn"):
            pieces = [
                (faceted(piece), collider.sheet)
                for collider in colliders
                if collider.role == role
                for piece in collider.placed()
            ]
            merged = regions([piece for piece, _ in pieces], [sheet for _, sheet in pieces])
            found += [(role, region) for region in merged]
    return found
