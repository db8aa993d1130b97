"""Everything that is in the world: finding it by name or by place, adding to it and taking from it."""

from collections.abc import Iterable, Iterator
from functools import partial

from simcore.engine.build import build_body, build_tiles
from simcore.engine.memo import Memo
from simcore.engine.movers import Mover
from simcore.engine.snapshot import Holder
from simcore.engine.things import Moving, Part, Thing
from simcore.geometry.boxes import BoxIndex, box_around, box_of_boxes, grown
from simcore.geometry.convex import Convex
from simcore.geometry.maths import Box
from simcore.model.base import each
from simcore.model.level import Level

_MARGIN = 1000.0  # px round the level's extent, for the default bounds.
_ANYONE = 1  # The category bit that every part has.


class Stage:
    """All lists keep the order of creation: tiles, bodies as written, the hero, then strokes."""

    def __init__(self, level: Level, memo: Memo | None = None) -> None:
        self.parts: list[Part] = []
        self.bodies: dict[str, Thing] = {}
        self.cast: list[Thing] = []  # Those that frames show, but for the hero.
        self.moving: list[Moving] = []
        self.movers: list[Mover] = []
        self.hero: Thing | None = None
        self.removed: list[Part] = []
        self.version = 0  # Rises with every addition and removal.
        self._named: dict[str, list[Part]] = {}
        self._named_moving: dict[str, list[Part]] = {}
        self._ink: BoxIndex[tuple[int, Convex]] = BoxIndex()  # Static strokes; `_fixed` may be shared.
        listed = dict.fromkeys(name for spec in level.bodies for name in spec.collides_with or [])
        self._bits = {name: 2 << number for number, name in enumerate(listed)}
        self.memo = memo = memo or Memo()
        self.add(memo.get("tiles", level.tiles, lambda: build_tiles(each(level.tiles))).fresh())
        for number, spec in enumerate(level.bodies):
            body = memo.get(number, (spec, level.tick_rate), partial(build_body, spec, level.tick_rate))
            self.add(body.fresh(), spec.group, spec.collides_with)
        fixed = [part for part in self.parts if not part.body.moves]
        self._fixed = memo.get("fixed", [part.design for part in fixed], lambda: BoxIndex(_entries(fixed)))
        self.extent = memo.get("extent", level, lambda: self._extent(level))
        self.bounds = level.bounds or grown(self.extent, _MARGIN)

    def add(self, body: Thing, group: str | None = None, collides_with: list[str] | None = None) -> None:
        self.version += 1
        self.bodies[body.id] = body
        for part in body.parts:
            part.number = len(self.parts)
            self.parts.append(part)
            part.category = self.category({*part.names, group or "default"})
            part.mask = _ANYONE if collides_with is None else self.category(collides_with) - _ANYONE
            for name in part.names:
                self._named.setdefault(name, []).append(part)
                if body.moves:
                    self._named_moving.setdefault(name, []).append(part)
        if body.id == "hero":
            self.hero = body
        elif body.moves or body.id.startswith("stroke-"):
            self.cast.append(body)
            for entry in () if body.moves else _entries(body.parts):
                self._ink.add(*entry)
        if isinstance(body, Moving):
            self.moving.append(body)
        if isinstance(body, Mover):
            self.movers.append(body)

    def category(self, names: Iterable[str]) -> int:
        """The category of a part with these names and group."""
        return _ANYONE + sum(self._bits.get(name, 0) for name in set(names))

    def remove(self, parts: Iterable[Part]) -> None:
        for part in parts:
            part.gone = True
            self.removed.append(part)
        self.version += 1
        self.cast = [body for body in self.cast if not body.gone]
        self.moving = [body for body in self.moving if not body.gone]
        self.movers = [body for body in self.movers if not body.gone]
        if self.hero and self.hero.gone:
            self.hero = None

    def holders(self) -> list[Holder]:
        return [(self, ("removed",)), *(mover.holder() for mover in self.movers)]

    def named(self, name: str) -> list[Part]:
        return [part for part in self._named.get(name, ()) if not part.gone]

    def bodies_named(self, name: str) -> list[Thing]:
        return list(dict.fromkeys(part.body for part in self.named(name)))

    def moving_named(self, name: str) -> list[Thing]:
        """The same, less tiles and static bodies; it does not walk through those."""
        return list(dict.fromkeys(part.body for part in self._named_moving.get(name, ()) if not part.gone))

    def fixed_near(self, box: Box) -> list[tuple[Part, Convex]]:
        """The pieces of tiles and static bodies whose boxes meet this one."""
        parts, found = self.parts, self._fixed.near(box) + self._ink.near(box)
        return [(parts[number], piece) for number, piece in found if not parts[number].gone]

    def near(self, box: Box) -> list[tuple[Part, Convex]]:
        """The pieces whose boxes meet this one, where they are now; and the hero, wherever it is."""
        found = self.fixed_near(box)
        for body in self.moving:
            found += body.pieces_near(box)
        if self.hero:
            found += [(part, piece) for part in self.hero.parts for piece in part.placed()]
        return found

    def _extent(self, level: Level) -> Box:
        boxes = [layer.box for layer in each(level.tiles)]
        for spec in level.bodies:
            body = self.bodies[spec.id or ""]
            boxes += [piece.box for part in body.parts for piece in part.placed()]
            if body.moves and not body.dynamic:
                route = [point for curve in spec.path.curves() for point in curve] if spec.path else []
                boxes.append(box_around([(body.start.x, body.start.y), *route]))
        if start := level.hero_start():
            boxes.append((*start, *start))
        if level.pen.area:
            boxes.append(level.pen.area)
        return box_of_boxes(boxes or [(0.0, 0.0, 0.0, 0.0)])


def _entries(parts: Iterable[Part]) -> Iterator[tuple[Box, tuple[int, Convex]]]:
    return ((piece.box, (part.number, piece)) for part in parts for piece in part.placed())
