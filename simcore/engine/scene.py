"""Holds every body of a world, and finds them by name or by place."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Final

from simcore.engine.bodies import Body, Collider, Kind, MovingBody, State
from simcore.engine.build import build_body
from simcore.engine.cache import BuildCache
from simcore.engine.character.body import CharacterBody
from simcore.engine.movers import Mover
from simcore.engine.snapshot import Log, Saved, restore_all, save_all
from simcore.engine.tiles import build_tiles
from simcore.geometry.boxes import BoxIndex, box_around, box_of_boxes, boxes_meet, grown
from simcore.geometry.convex import Convex
from simcore.geometry.maths import DEGREES, Box
from simcore.model import bodies as schema
from simcore.model.base import each
from simcore.model.level import Hero, Level, bodies_in
from simcore.model.variables import Value

_BOUNDS_MARGIN: Final = 1000.0  # px round the level's extent, for the default bounds.
_ANY_CATEGORY: Final = 1  # The category bit that every collider has.
_MAX_SLOP: Final = 0.1  # px
_SLOPS_IN_THICKNESS: Final = 160.0
_SLOPS_IN_CACHED_CELL: Final = 320.0
_CACHED_CELLS: Final = 4096


class Scene:
    """All lists keep the order of creation: tiles, bodies as written, the hero, then later bodies.
    But the hero is the first of the characters, and the level's other characters follow its other bodies.

    Only `Commands` adds to a running world's scene or removes from it.
    """

    def __init__(self, level: Level, cache: BuildCache | None = None) -> None:
        self.bodies: dict[str, Body] = {}  # By id. The level's own stay here when they are removed.
        self.characters: list[CharacterBody] = []
        self.hero: CharacterBody | None = None
        self.moving: list[MovingBody] = []  # Movers and dynamic bodies.
        self.movers: list[Mover] = []
        self.recorded: list[Body] = []  # Those, and static bodies that came later or have variables.
        self.vars: Mapping[str, Value] = level.vars or {}  # The world's. Replaced, never altered.
        self.version = 0  # Rises with every addition and removal.
        self.static_version = 0  # Likewise, for tiles and static bodies alone.
        self._cuts = Log[tuple[Collider, Convex]]()
        self._colliders, self._removed = Log[Collider](), Log[Collider]()
        self._named: dict[str, list[Collider]] = {}  # Of the level's own colliders, removed or not.
        self._named_moving: dict[str, list[Collider]] = {}
        self._later: list[Body] = []  # The bodies that came after the level's own, and are still here.
        self._later_static: BoxIndex[tuple[int, Convex]] | None = None  # Made when it is next needed.
        self._cache: dict[tuple[float, float], list[tuple[Collider, Convex]]] = {}  # Static pieces, by cell.
        self._saved: Saved | None = None  # Snapshots share it until something is added or removed.
        self.cache = cache = cache or BuildCache()
        specs, prefabs = cache.get("bodies", level, lambda: bodies_in(level)), (level.prefabs or {}).values()
        lists = [spec.collides_with for spec in (*specs, *prefabs)] + [level.pen.collides_with]
        lists += [spec.affects for spec in (*specs, *prefabs)]
        listed = dict.fromkeys(name for names in lists for name in names or [])
        self._bits = {name: 2 << number for number, name in enumerate(listed)}

        self._building = True
        self.add(cache.get("tiles", level.tiles, lambda: build_tiles(each(level.tiles))).clone())
        for number, spec in enumerate(specs):
            if not spec.character:
                self.add(
                    cache.get(
                        number, (spec, level.tick_rate), partial(build_body, spec, level.tick_rate)
                    ).clone()
                )
        self.slop = cache.get(
            "slop", level, lambda: self._slop(level, specs)
        )  # How deep a resting contact may be.
        for spec in specs:
            if spec.character:
                self.add(build_body(spec, level.tick_rate, self.slop))
        self._building = False
        self._waiting_static = [body for body in self.bodies.values() if body.waiting and not body.moves]
        static = [collider for collider in self.colliders if not collider.body.moves]
        self._static = cache.get("static", [c.design for c in static], lambda: BoxIndex(_entries(static)))
        self.extent = cache.get("extent", level, lambda: self._extent(level, specs))
        self.bounds = level.bounds or grown(self.extent, _BOUNDS_MARGIN)

    @property
    def colliders(self) -> list[Collider]:
        """Every collider that there has been, each at its `number`."""
        return self._colliders.items

    @property
    def removed(self) -> list[Collider]:
        return self._removed.items

    def save(self) -> Saved:
        contents = self._saved = self._saved or (
            (self.bodies.copy(), self.characters[:], self.moving[:], self.movers[:], self.recorded[:]),
            (self._later[:], self.hero, self.version, self.static_version),
            save_all([self._colliders, self._removed, self._cuts]),
            [*self.characters, *self.recorded, *self._waiting_static],
        )
        return contents, self.vars, save_all(contents[-1])

    def restore(self, saved: Saved) -> None:
        contents, self.vars, states = saved
        if contents is not self._saved:
            self._restore_contents(contents)
        restore_all(states)

    def _restore_contents(self, contents: Saved) -> None:
        lists, (later, self.hero, self.version, self.static_version), logs, _ = contents
        self._saved, self._later, self._later_static, self._cache = None, later[:], None, {}
        self.bodies, self.characters, self.moving, self.movers, self.recorded = (x.copy() for x in lists)
        for collider in self.removed:
            collider.gone = False
        for collider, _ in self._cuts.items:
            collider.cut = None
        restore_all(logs)
        for collider in self.removed:
            collider.gone = True
        _mark_cut(self._cuts.items)
        self._saved = contents

    def add(self, body: Body) -> None:
        self._note_change(static=not body.moves)
        self.bodies.setdefault(body.id, body)  # Tiles that are set later do not displace the level's.
        self.set_filters(body)
        for collider in body.colliders:
            collider.number = len(self.colliders)
            self.colliders.append(collider)
        if self._building:
            self._index_names(body)
        else:
            self._later.append(body)
            if self._later_static and not body.moves:
                for entry in _entries(body.colliders):
                    self._later_static.add(*entry)
        if isinstance(body, CharacterBody):
            self.hero = body if body.kind is Kind.HERO else self.hero
            self.characters.insert(0 if body is self.hero else len(self.characters), body)
        elif body.moves or body.vars or not (self._building or body.kind is Kind.TILES):
            self.recorded.append(body)
        if isinstance(body, MovingBody):
            self.moving.append(body)
        if isinstance(body, Mover):
            self.movers.append(body)

    def remove(self, colliders: list[Collider]) -> None:
        self._note_change(static=not all(collider.body.moves for collider in colliders))
        for collider in colliders:
            collider.gone = True
            self.removed.append(collider)
        gone = {body for body in {c.body for c in colliders} if body.kind is not Kind.TILES and body.gone}
        if gone.isdisjoint(self.recorded) and gone.isdisjoint(self.characters):
            return
        for body in gone.intersection(self._later):
            del self.bodies[body.id]
        self._later = [body for body in self._later if body not in gone]
        self.characters = [body for body in self.characters if body not in gone]
        self.moving = [body for body in self.moving if body not in gone]
        self.movers = [body for body in self.movers if body not in gone]
        self.recorded = [body for body in self.recorded if body not in gone]
        self.hero = None if self.hero in gone else self.hero

    def replace_tiles(self, cut: list[tuple[Collider, Convex]], added: Body) -> None:
        """Takes pieces out of the colliders of tiles, and adds a body of others."""
        self._note_change(static=True)
        self._cuts.items += cut
        _mark_cut(cut)
        self.remove([c for c in dict.fromkeys(c for c, _ in cut) if len(c.cut or ()) == len(c.pieces)])
        if added.colliders:
            self.add(added)

    def _note_change(self, static: bool) -> None:
        self.version, self._saved = self.version + 1, None
        if static:
            self.static_version, self._cache = self.static_version + 1, {}

    def variable(self, name: str) -> Value | None:
        """Returns a variable by its full name, or None if its body is not here."""
        owner, _, own = name.rpartition(".")
        if not owner:
            return self.vars.get(own)
        body = self.bodies.get(owner)
        return body.vars.get(own) if body and not body.gone else None

    def motions(self, first: dict[Body, None]) -> dict[str, State]:
        """Returns the states, in degrees, of these bodies if they are here, and then of later ones by age."""
        later = [body for body in [*self.characters, *self.recorded] if body not in first]
        found = {}
        for body in [*first, *sorted(later, key=_age)] if later else list(first):
            if not body.gone:
                x, y, angle, vx, vy, spin = body.state()
                found[body.id] = x, y, angle * DEGREES, vx, vy, spin * DEGREES
        return found

    def set_filters(self, body: Body) -> None:
        for collider in body.colliders:
            collider.category = self.category({*collider.names, body.group})
            collider.mask = self.mask(body.collides_with)

    def mask(self, collides_with: Iterable[str] | None) -> int:
        return _ANY_CATEGORY if collides_with is None else self.category(collides_with) - _ANY_CATEGORY

    def category(self, names: Iterable[str]) -> int:
        """Returns the category bits of a collider with these names and group."""
        return _ANY_CATEGORY + sum(self._bits.get(name, 0) for name in set(names))

    def named(self, name: str) -> list[Collider]:
        later = [c for body in self._later for c in body.colliders if name in c.names]
        return [collider for collider in self._named.get(name, []) + later if not collider.gone]

    def bodies_named(self, name: str) -> list[Body]:
        return _bodies_of(self.named(name))

    def moving_named(self, name: str) -> list[Body]:
        """Returns the bodies with this name that move, without walking through those that do not."""
        later = [c for body in self._later if body.moves for c in body.colliders if name in c.names]
        return _bodies_of([c for c in self._named_moving.get(name, []) + later if not c.gone])

    def static_near(self, box: Box) -> list[tuple[Collider, Convex]]:
        """Returns the pieces of tiles and static bodies whose boxes meet this one."""
        if self._later_static is None:
            self._later_static = BoxIndex(
                _entries(c for b in self._later if not b.moves for c in b.colliders)
            )
        found = [
            (self.colliders[n], piece) for n, piece in self._static.near(box) + self._later_static.near(box)
        ]
        return [(c, piece) for c, piece in found if not (c.gone or (c.cut and piece in c.cut))]

    def near(self, box: Box, name: str | None = None) -> list[tuple[Collider, Convex]]:
        """Returns the pieces whose boxes meet this one, where they are now. They may be limited to a name."""
        x0, y0, x1, y1 = box
        found = self._static_near_often(box)
        for body in self.moving:
            if name is None or any(name in collider.names for collider in body.colliders):
                found += body.pieces_near(box)
        for character in self.characters:
            width, height, _ = character.box
            if x0 - width <= character.x <= x1 + width and y0 - height <= character.y <= y1 + height:
                if name is None or name in character.collider.names:
                    found += [(character.collider, piece) for piece in character.collider.placed()]
        return found if name is None else [entry for entry in found if name in entry[0].names]

    def _static_near_often(self, box: Box) -> list[tuple[Collider, Convex]]:
        """As `static_near`, for the small boxes that rays and shots ask about in tick after tick."""
        size = _SLOPS_IN_CACHED_CELL * self.slop
        if box[2] - box[0] > size or box[3] - box[1] > size:
            return self.static_near(box)
        key = column, row = box[0] // size, box[1] // size
        if key not in self._cache:
            if len(self._cache) >= _CACHED_CELLS:
                self._cache.clear()
            self._cache[key] = self.static_near(
                ((column - 0.1) * size, (row - 0.1) * size, (column + 2.1) * size, (row + 2.1) * size)
            )
        return [entry for entry in self._cache[key] if boxes_meet(entry[1].box, box)]

    def _index_names(self, body: Body) -> None:
        for collider in body.colliders:
            for name in collider.names:
                self._named.setdefault(name, []).append(collider)
                if body.moves:
                    self._named_moving.setdefault(name, []).append(collider)

    def _slop(self, level: Level, specs: list[schema.Body]) -> float:
        prefabs = (level.prefabs or {}).values()
        bodies = [*self.moving, *(build_body(spec, level.tick_rate) for spec in prefabs if spec.dynamic)]
        sizes = [c.min_thickness for body in bodies if body.dynamic for c in body.colliders]
        sizes += level.hero.size if level.hero else Hero.model_fields["size"].default
        sizes += [min(spec.character.size) for spec in (*specs, *prefabs) if spec.character]
        return min(_MAX_SLOP, min(level.pen.width, *sizes) / _SLOPS_IN_THICKNESS)

    def _extent(self, level: Level, specs: list[schema.Body]) -> Box:
        boxes = [layer.box for layer in each(level.tiles)]
        for spec in specs:
            body = self.bodies[spec.id or ""]
            boxes += [piece.box for collider in body.colliders for piece in collider.placed()]
            if body.moves and not body.dynamic:
                route = [point for curve in spec.path.curves() for point in curve] if spec.path else []
                boxes.append(box_around([(body.start.x, body.start.y), *route]))
        if start := level.hero_start():
            boxes.append((*start, *start))
        boxes += filter(None, (level.pen.area, level.place.area if level.place else None))
        return box_of_boxes(boxes or [(0.0, 0.0, 0.0, 0.0)])


def _age(body: Body) -> int:
    return body.colliders[0].number


def _bodies_of(colliders: list[Collider]) -> list[Body]:
    """A body's colliders are always listed together."""
    return [c.body for n, c in enumerate(colliders) if n == 0 or c.body is not colliders[n - 1].body]


def _mark_cut(cuts: Iterable[tuple[Collider, Convex]]) -> None:
    for collider, piece in cuts:
        collider.cut = collider.cut or set()
        collider.cut.add(piece)


def _entries(colliders: Iterable[Collider]) -> Iterator[tuple[Box, tuple[int, Convex]]]:
    return ((piece.box, (collider.number, piece)) for collider in colliders for piece in collider.placed())
