"""Everything that is in the world: finding it by name or by place, adding to it and taking from it."""

from collections.abc import Iterable, Iterator
from functools import partial

from simcore.engine.bodies import Body, Collider, MovingBody
from simcore.engine.build import build_body, build_tiles
from simcore.engine.cache import BuildCache
from simcore.engine.movers import Mover
from simcore.engine.snapshot import Holder
from simcore.geometry.boxes import BoxIndex, box_around, box_of_boxes, grown
from simcore.geometry.convex import Convex
from simcore.geometry.maths import Box
from simcore.model.base import each
from simcore.model.level import Level

_MARGIN = 1000.0  # px round the level's extent, for the default bounds.
_ANYONE = 1  # The category bit that every part has.


class Scene:
    """All lists keep the order of creation: tiles, bodies as written, the hero, then strokes."""

    def __init__(self, level: Level, cache: BuildCache | None = None) -> None:
        self.colliders: list[Collider] = []
        self.bodies: dict[str, Body] = {}
        self.recorded_bodies: list[Body] = []  # Those that frames show, but for the hero.
        self.moving: list[MovingBody] = []
        self.movers: list[Mover] = []
        self.hero: Body | None = None
        self.removed: list[Collider] = []
        self.version = 0  # Rises with every addition and removal.
        self._named: dict[str, list[Collider]] = {}
        self._named_moving: dict[str, list[Collider]] = {}
        self._ink: BoxIndex[tuple[int, Convex]] = BoxIndex()  # Static strokes; `_fixed` may be shared.
        listed = dict.fromkeys(name for spec in level.bodies for name in spec.collides_with or [])
        self._bits = {name: 2 << number for number, name in enumerate(listed)}
        self.cache = cache = cache or BuildCache()
        self.add(cache.get("tiles", level.tiles, lambda: build_tiles(each(level.tiles))).fresh())
        for number, spec in enumerate(level.bodies):
            body = cache.get(number, (spec, level.tick_rate), partial(build_body, spec, level.tick_rate))
            self.add(body.fresh(), spec.group, spec.collides_with)
        fixed = [collider for collider in self.colliders if not collider.body.moves]
        self._fixed = cache.get(
            "fixed", [collider.design for collider in fixed], lambda: BoxIndex(_entries(fixed))
        )
        self.extent = cache.get("extent", level, lambda: self._extent(level))
        self.bounds = level.bounds or grown(self.extent, _MARGIN)

    def add(self, body: Body, group: str | None = None, collides_with: list[str] | None = None) -> None:
        self.version += 1
        self.bodies[body.id] = body
        for collider in body.colliders:
            collider.number = len(self.colliders)
            self.colliders.append(collider)
            collider.category = self.category({*collider.names, group or "default"})
            collider.mask = _ANYONE if collides_with is None else self.category(collides_with) - _ANYONE
            for name in collider.names:
                self._named.setdefault(name, []).append(collider)
                if body.moves:
                    self._named_moving.setdefault(name, []).append(collider)
        if body.id == "hero":
            self.hero = body
        elif body.moves or body.id.startswith("stroke-"):
            self.recorded_bodies.append(body)
            for entry in () if body.moves else _entries(body.colliders):
                self._ink.add(*entry)
        if isinstance(body, MovingBody):
            self.moving.append(body)
        if isinstance(body, Mover):
            self.movers.append(body)

    def category(self, names: Iterable[str]) -> int:
        """The category of a part with these names and group."""
        return _ANYONE + sum(self._bits.get(name, 0) for name in set(names))

    def remove(self, colliders: Iterable[Collider]) -> None:
        for collider in colliders:
            collider.gone = True
            self.removed.append(collider)
        self.version += 1
        self.recorded_bodies = [body for body in self.recorded_bodies if not body.gone]
        self.moving = [body for body in self.moving if not body.gone]
        self.movers = [body for body in self.movers if not body.gone]
        if self.hero and self.hero.gone:
            self.hero = None

    def holders(self) -> list[Holder]:
        return [(self, ("removed",)), *(mover.holder() for mover in self.movers)]

    def named(self, name: str) -> list[Collider]:
        return [collider for collider in self._named.get(name, ()) if not collider.gone]

    def bodies_named(self, name: str) -> list[Body]:
        return list(dict.fromkeys(collider.body for collider in self.named(name)))

    def moving_named(self, name: str) -> list[Body]:
        """The same, less tiles and static bodies; it does not walk through those."""
        return list(
            dict.fromkeys(collider.body for collider in self._named_moving.get(name, ()) if not collider.gone)
        )

    def fixed_near(self, box: Box) -> list[tuple[Collider, Convex]]:
        """The pieces of tiles and static bodies whose boxes meet this one."""
        colliders, found = self.colliders, self._fixed.near(box) + self._ink.near(box)
        return [(colliders[number], piece) for number, piece in found if not colliders[number].gone]

    def near(self, box: Box) -> list[tuple[Collider, Convex]]:
        """The pieces whose boxes meet this one, where they are now; and the hero, wherever it is."""
        found = self.fixed_near(box)
        for body in self.moving:
            found += body.pieces_near(box)
        if self.hero:
            found += [(collider, piece) for collider in self.hero.colliders for piece in collider.placed()]
        return found

    def _extent(self, level: Level) -> Box:
        boxes = [layer.box for layer in each(level.tiles)]
        for spec in level.bodies:
            body = self.bodies[spec.id or ""]
            boxes += [piece.box for collider in body.colliders for piece in collider.placed()]
            if body.moves and not body.dynamic:
                route = [point for curve in spec.path.curves() for point in curve] if spec.path else []
                boxes.append(box_around([(body.start.x, body.start.y), *route]))
        if start := level.hero_start():
            boxes.append((*start, *start))
        if level.pen.area:
            boxes.append(level.pen.area)
        return box_of_boxes(boxes or [(0.0, 0.0, 0.0, 0.0)])


def _entries(colliders: Iterable[Collider]) -> Iterator[tuple[Box, tuple[int, Convex]]]:
    return ((piece.box, (collider.number, piece)) for collider in colliders for piece in collider.placed())
