"""Keeps the shapes of tiles and static bodies in a space, as colliders come and go."""

from collections.abc import Collection, Sequence
from typing import Any

from simcore.engine.bodies import Body, Collider
from simcore.engine.physics.fixtures import Fixture, WatchBits, scattered
from simcore.engine.physics.space import Space
from simcore.engine.physics.terrain import terrain
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Saved


class StaticShapes:
    """All static colliders but those of the `jointed` bodies, on one static body of the space."""

    def __init__(self, space: Space, scene: Scene, watch: WatchBits, jointed: Collection[Body]) -> None:
        self._space, self._scene, self._watch, self._jointed = space, scene, watch, jointed
        self._ground = space.add_body(static=True)
        self._shapes: dict[Fixture, Any] = {}  # Replaced, never altered: snapshots share it.
        self._retrace()

    def save(self) -> Saved:
        return (self._shapes,)

    def restore(self, saved: Saved) -> None:
        (self._shapes,) = saved

    def add(self, colliders: Sequence[Collider]) -> None:
        self._replace([], list(terrain(colliders, self._watched(colliders))))

    def remove(self, colliders: Sequence[Collider]) -> None:
        if any(collider.blocks for collider in colliders):
            self._retrace()
        elif numbers := {collider.number for collider in self._watched(colliders)}:
            self._replace([fixture for fixture in self._shapes if fixture.collider in numbers], [])

    def _watched(self, colliders: Sequence[Collider]) -> list[Collider]:
        return [collider for collider in colliders if any(self._watch(collider))]

    def _retrace(self) -> None:
        """Traces the level's outlines. Shapes that have not changed stay, and keep their contacts."""
        colliders = [
            c for c in self._scene.colliders if not (c.gone or c.body.moves or c.body in self._jointed)
        ]
        watched = self._watched(colliders)
        source = [collider.design for collider in colliders], [collider.number for collider in watched]
        wanted = self._scene.cache.get(
            ("terrain", bool(self._shapes)), source, lambda: dict.fromkeys(terrain(colliders, watched))
        )
        self._replace(
            [fixture for fixture in self._shapes if fixture not in wanted],
            scattered([fixture for fixture in wanted if fixture not in self._shapes]),
        )

    def _replace(self, old: list[Fixture], new: list[Fixture]) -> None:
        shapes = self._shapes = self._shapes.copy()
        self._space.remove_shapes([shapes.pop(fixture) for fixture in old])
        for fixture in new:
            if fixture not in shapes:
                number = fixture.collider
                watch = self._watch(self._scene.colliders[number]) if number >= 0 else (0, 0)
                shapes[fixture] = self._space.add_shape(self._ground, fixture, 0.0, watch)
