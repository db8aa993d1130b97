"""Keeps the shapes of tiles and static bodies in a space, as colliders come and go."""

from collections.abc import Collection, Sequence
from typing import Any

from simcore.engine.bodies import Body, Collider
from simcore.engine.physics import layout
from simcore.engine.physics.fixtures import Edge, Fixture, WatchBits, field_values, scattered
from simcore.engine.physics.space import Space
from simcore.engine.physics.splicing import splice
from simcore.engine.physics.terrain import (
    MAX_SKIN,
    Group,
    Placed,
    edge_fixtures,
    group_of,
    merges,
    own_fixtures,
    polygon_fixture,
    terrain,
    trace,
)
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Saved
from simcore.geometry.boxes import BoxIndex, box_holds, box_of_boxes, grown
from simcore.geometry.maths import Box

# A level's first removals trace it whole, until they have come to so many shapes. That costs a fraction of a
# second, and keeps the order of the shapes, and so the bits, of a level that only opens a few doors.
_WHOLE_TRACE_BUDGET = 5000
_MARGIN = 0.0123456789  # px round a change. An odd number, so that no corner lies on the window's border.


class StaticShapes:
    """All static colliders but those of the `jointed` bodies, on one static body of the space."""

    def __init__(self, space: Space, scene: Scene, watch: WatchBits, jointed: Collection[Body]) -> None:
        self._space, self._scene, self._watch, self._jointed = space, scene, watch, jointed
        self._ground = space.add_body(static=True)
        self._shapes: dict[Fixture, Any] = {}
        self._budget = _WHOLE_TRACE_BUDGET
        self._saved: Saved | None = None  # Snapshots share it until a shape comes or goes.
        self._retrace()

    def save(self) -> Saved:
        self._saved = self._saved or (self._shapes.copy(), self._budget)
        return self._saved

    def restore(self, saved: Saved) -> None:
        if saved is not self._saved:
            self._shapes, self._budget, self._saved = saved[0].copy(), saved[1], saved

    def update(self, removed: Sequence[Placed], added: Sequence[Collider]) -> None:
        """Follows a change that the scene has just made, at a cost that depends on what lies near it."""
        removed = [item for item in removed if item[0].body not in self._jointed]
        lost = [item for item in removed if merges(*item)]
        gained = [(c, piece) for c in added for piece in c.placed() if merges(c, piece)]
        affordable = lost and not added and len(self._shapes) <= self._budget
        if affordable or len(lost) > max(len(self._shapes) // 8, 8):
            self._budget, self._saved = self._budget - len(self._shapes), None
            self._retrace()
            return
        for collider, piece in removed:
            near = (
                self._space.static_fixtures_near(piece.box) if piece.radius or self._senses(collider) else []
            )
            self._replace([f for f in near if (f.collider, f.points) == (collider.number, piece.points)], [])
        self._replace([], [f for c in added for f in own_fixtures(c, self._senses(c))])
        for group in dict.fromkeys(group_of(collider) for collider, _ in lost + gained):
            changes = ([item for item in items if group_of(item[0]) == group] for items in (lost, gained))
            if group.mask and not self._retrace_near(group, *changes):  # With no mask, nothing meets it.
                self._retrace()
                return

    def _senses(self, collider: Collider) -> bool:
        return collider.force_field is not None or any(self._watch(collider))

    def _retrace_near(self, group: Group, lost: list[Placed], gained: list[Placed]) -> bool:
        """Traces a window round each change in turn, and tells whether all could be spliced in."""
        lingering, awaited = dict.fromkeys(lost), dict.fromkeys(gained)  # Changes that are yet to be made.
        changes = BoxIndex((item[1].box, item) for item in lost + gained)
        for first in lost + gained:
            if first not in lingering and first not in awaited:
                continue
            made = [item for item in changes.near(first[1].box) if box_holds(first[1].box, item[1].box)]
            going = [item for item in made if lingering.pop(item, True) is None]
            coming = [item for item in made if awaited.pop(item, True) is None]
            # A polygon that stood alone may now become part of an outline, all the way round.
            touched = [item for _, piece in coming for item in self._polygons(group, piece.box)]
            touched += [item for _, piece in coming for item in changes.near(grown(piece.box, _MARGIN))]
            boxes = [item[1].box for item in touched if self._alone(item)]
            window = grown(box_of_boxes([first[1].box, *boxes]), _MARGIN)
            placed = [item for item in self._polygons(group, window) if item not in awaited]
            placed += [item for item in changes.near(grown(window, _MARGIN)) if item in lingering]
            if not self._retrace_window(group, window, placed, going, coming):
                return False
        return True

    def _retrace_window(
        self, group: Group, window: Box, placed: list[Placed], going: list[Placed], coming: list[Placed]
    ) -> bool:
        """Replaces the shapes in a window with those of the `placed` polygons, which are all that meet it."""
        outlined = [n for n, item in enumerate(placed) if item not in coming and not self._alone(item)]
        joined, traced = trace(group, placed, outlined)
        flags = layout.WALL if group.role == "solid" else layout.ONE_WAY
        near = self._space.static_fixtures_near(grown(window, 3.0 * MAX_SKIN))
        old = [f.edge for f in near if f.edge and (f.flags, f.category, f.mask) == (flags, *group[1:])]
        if not (edges := splice([self._with_pinch(group, edge) for edge in old], traced, window)):
            return False
        stale, wanted = ([f for edge in side for f in edge_fixtures(group, edge)] for side in edges)
        if group.role == "solid":
            stale += [polygon_fixture(*item, fill) for item in going + placed for fill in (False, True)]
            wanted += [polygon_fixture(*item, fill) for item, fill in zip(placed, joined, strict=True)]
        kept = set(wanted)
        self._replace([fixture for fixture in dict.fromkeys(stale) if fixture not in kept], wanted)
        return True

    def _with_pinch(self, group: Group, edge: Edge) -> Edge:
        pinched = edge._replace(pinched=True)
        return pinched if all(f in self._shapes for f in edge_fixtures(group, pinched)) else edge

    def _polygons(self, group: Group, box: Box) -> list[Placed]:
        near = self._scene.static_near(grown(box, _MARGIN))
        return [
            (c, p) for c, p in near if merges(c, p) and group_of(c) == group and c.body not in self._jointed
        ]

    def _alone(self, item: Placed) -> bool:
        """Tells whether a polygon is a shape by itself, with no outline."""
        return item[0].role == "solid" and polygon_fixture(*item, fill=False) in self._shapes

    def _retrace(self) -> None:
        """Traces the whole level. Shapes that have not changed stay, and keep their contacts."""
        colliders = [
            c for c in self._scene.colliders if not (c.gone or c.body.moves or c.body in self._jointed)
        ]
        watched = [collider for collider in colliders if self._senses(collider)]
        source = [collider.design for collider in colliders], [collider.number for collider in watched]
        wanted = self._scene.cache.get(
            ("terrain", bool(self._shapes)), source, lambda: dict.fromkeys(terrain(colliders, watched))
        )
        self._replace(
            [fixture for fixture in self._shapes if fixture not in wanted],
            scattered([fixture for fixture in wanted if fixture not in self._shapes]),
        )

    def _replace(self, old: list[Fixture], new: list[Fixture]) -> None:
        shapes = self._shapes
        if old or new:
            self._saved = None
        self._space.remove_shapes([shapes.pop(fixture) for fixture in old if fixture in shapes])
        for fixture in new:
            if fixture not in shapes:
                collider = self._scene.colliders[fixture.collider] if fixture.collider >= 0 else None
                watch = self._watch(collider) if collider else (0, 0)
                field = field_values(collider, self._scene) if collider else []
                shapes[fixture] = self._space.add_shape(self._ground, fixture, 0.0, watch, field)
