"""Finds the contacts that begin in a tick, for `on_touch`. Each tile is a contact of its own."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from simcore.engine.bodies import Body, Collider, Contact, Kind
from simcore.engine.character.body import CharacterBody
from simcore.engine.movers import Mover
from simcore.engine.snapshot import Saved
from simcore.engine.tile_map import TileMap
from simcore.engine.tiles import Cell
from simcore.geometry.boxes import box_of_boxes, boxes_meet, grown
from simcore.geometry.convex import Convex, gap
from simcore.geometry.maths import TOUCH, Point
from simcore.geometry.normals import contact_normal

Pair = tuple[str, str]

_DYNAMIC_MARGIN = 0.2  # px. A rigid body that touched during the tick may end it this far off.


class Side(NamedTuple):
    """One of the two things in a contact."""

    collider: Collider
    cell: Cell | None = None
    piece: Convex | None = None  # The cell's.


class Touch(NamedTuple):
    first: Side
    second: Side
    normal: Point


class TouchTracker:
    def __init__(self, pairs: Sequence[Pair], tiles: TileMap) -> None:
        self._pairs, self._tiles = pairs, tiles
        self._names = frozenset(name for pair in pairs for name in pair)
        self._touching: frozenset[Hashable] = frozenset()
        self.on_tiles = False  # If so, a new cell can be touched while the engine's contacts stay the same.

    def save(self) -> Saved:
        return self._touching, self.on_tiles

    def restore(self, saved: Saved) -> None:
        self._touching, self.on_tiles = saved

    def update(self, contacts: Sequence[Contact]) -> dict[Pair, list[Touch]]:
        """Returns the contacts that have begun, for each pair of names, in the order of creation."""
        now: dict[Hashable, tuple[Pair, Side, Side]] = {}
        self.on_tiles = False
        for one, other in contacts:
            if self._names.isdisjoint(one.names) or self._names.isdisjoint(other.names):
                continue
            for pair in self._pairs:
                forward = pair[0] in one.names and pair[1] in other.names
                if forward or (pair[0] in other.names and pair[1] in one.names):
                    for first, second in self._sides(one, other) if forward else self._sides(other, one):
                        key = pair, frozenset((_identity(first), _identity(second)))
                        now.setdefault(key, (pair, first, second))
        begun: dict[Pair, list[Touch]] = {}
        if now or self._touching:
            new = [found for known, found in now.items() if known not in self._touching]
            for pair, first, second in sorted(
                new, key=lambda f: (f[1].collider.number, f[2].collider.number)
            ):
                begun.setdefault(pair, []).append(Touch(first, second, _normal(first, second)))
            self._touching = frozenset(now)
        return begun

    def _sides(self, a: Collider, b: Collider) -> Iterator[tuple[Side, Side]]:
        if b.body.kind is Kind.TILES:
            yield from ((Side(a), cell) for cell in self._cells(b, a))
        elif a.body.kind is Kind.TILES:
            yield from ((cell, Side(b)) for cell in self._cells(a, b))
        else:
            yield Side(a), Side(b)

    def _cells(self, tiles: Collider, other: Collider) -> list[Side]:
        """Returns the cells that the other touches by more than a corner; else the nearest on its way."""
        self.on_tiles = True
        pieces, (dx, dy) = other.placed(), _shift(other.body)
        x0, y0, x1, y1 = box = box_of_boxes(piece.box for piece in pieces)
        margin = _DYNAMIC_MARGIN if other.body.dynamic else TOUCH
        near = list(self._tiles.cells_near(tiles, box_of_boxes([box, (x0 - dx, y0 - dy, x1 - dx, y1 - dy)])))
        touched = [
            Side(tiles, cell, piece)
            for cell, piece in near
            if boxes_meet(grown(box, margin), piece.box)
            and any(
                (own.is_box and piece.is_box and len(pieces) == 1) or gap(own, piece) <= margin
                for own in pieces
            )
        ]
        if touched or not near:
            return [side for side in touched if side.piece and not _corner_only(box, side.piece.box)]
        cell, piece = min(near, key=lambda found: min(gap(own, found[1]) for own in pieces))
        return [Side(tiles, cell, piece)]


def _corner_only(a: tuple[float, ...], b: tuple[float, ...]) -> bool:
    return all(min(a[axis + 2], b[axis + 2]) - max(a[axis], b[axis]) <= TOUCH for axis in (0, 1))


def _identity(side: Side) -> Hashable:
    return side.collider.body.id, side.collider.address.get("layer"), side.cell


def _shift(body: Body) -> Point:
    """Returns how far a body has moved in this tick. A rigid body may have bounced, so its counts as none."""
    if isinstance(body, CharacterBody):
        return body.x - body.previous[0], body.y - body.previous[1]
    return body.shift_at(body.before.position) if isinstance(body, Mover) else (0.0, 0.0)


def _normal(first: Side, second: Side) -> Point:
    ours, theirs = ([side.piece] if side.piece else side.collider.placed() for side in (first, second))
    pairs = [(a, b) for a in ours for b in theirs]
    a, b = min(pairs, key=lambda pair: gap(*pair)) if len(pairs) > 1 else pairs[0]
    (x0, y0), (x1, y1) = _shift(first.collider.body), _shift(second.collider.body)
    return contact_normal(a, b, (x0 - x1, y0 - y1))
