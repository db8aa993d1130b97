"""What a surface shows, as a list of pieces of images, text and shapes."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple

from ...masking import MASK
from ..messages import FILL, PIXELS, TEXT, Look
from ..origins import digest
from ..text_sizes import masked

# What a piece does to those under it. One that replaces them hides them on its own surface alone.
BLENDS, REPLACES, OPAQUE = range(3)

FEW = 4  # A surface of so few pieces is a sprite, and one of more is a scene.
_MOST_STEPS = 16  # For an image that is turned again and again.
_MOST_PIECES = 50_000
_SLACK = 2048  # So many pieces may be added before a canvas that nothing reads is settled.


class Piece(NamedTuple):
    """The part of a look that shows within `rect`. The look's own corner is at `x` and `y`."""

    look: Look
    x: int
    y: int
    rect: Any  # A `pygame.Rect`, which is never changed.
    cover: int
    by: str


def fill_of(colour: str, *steps: tuple[Any, ...]) -> Look:
    """A fill has no size or place until it is on the screen, so that any two parts of it match."""
    return Look(FILL, colour, (), steps, 0, 0)


def is_clear(look: Look) -> bool:
    return look.kind == FILL and look.name[7:] == "00" and not look.steps


@lru_cache(1 << 14)
def stepped(look: Look, step: tuple[Any, ...], width: int | None = None, height: int = 0) -> Look:
    """Returns a look with one more step, less any that undo or repeat each other."""
    steps, last = look.steps, look.steps[-1] if look.steps else ("",)
    if step[0] == "key" and step in steps:
        return look
    if step[0] == last[0] == "flip":
        steps, step = steps[:-1], ("flip", step[1] ^ last[1], step[2] ^ last[2])
    steps = steps if step == ("flip", 0, 0) else (*steps, step)
    if len(steps) > _MOST_STEPS:
        steps = (("changed", digest(repr(steps).encode())),)
    if width is None:
        width, height = look.width, look.height
    return look._replace(steps=steps, width=width, height=height)


@lru_cache(1 << 14)
def cropped(look: Look, x: int, y: int, width: int, height: int) -> Look:
    if look.kind == FILL and not look.width:
        return look._replace(width=width, height=height)
    if (x, y, width, height) == (0, 0, look.width, look.height):
        return look
    if look.steps and look.steps[-1][0] in ("key", "alpha", "blend", "opaque"):  # These commute with a crop.
        return stepped(cropped(look._replace(steps=look.steps[:-1]), x, y, width, height), look.steps[-1])
    return stepped(look, ("crop", x, y, width, height), width, height)


def trimmed(piece: Piece) -> Piece:
    """Returns a piece whose look is just the part that shows."""
    look, x, y, rect, cover, by = piece
    return Piece(cropped(look, rect.x - x, rect.y - y, rect.w, rect.h), rect.x, rect.y, rect, cover, by)


def folded(pieces: list[Piece]) -> Piece:
    """Returns one piece that stands for many. Its hash is of their looks, so any machine gives the same."""
    looks = [piece.look for piece in pieces]
    looks = [look._replace(name=masked(look.name)) if look.kind == TEXT else look for look in looks]
    rect = pieces[0].rect.unionall([piece.rect for piece in pieces])
    facts = [(look.identity, piece.x, piece.y, *piece.rect) for look, piece in zip(looks, pieces)]
    name = MASK if any(MASK in look.name for look in looks if look.kind in (TEXT, PIXELS)) else ""
    look = Look(PIXELS, name, (digest(repr(facts).encode()),), (), rect.w, rect.h)
    cover = max((piece.cover for piece in pieces if piece.rect == rect), default=BLENDS)
    return Piece(look, rect.x, rect.y, rect, cover, pieces[-1].by)


class Canvas:
    """The pieces of a surface and of its subsurfaces. Drawing only appends; `settle` drops what is hidden."""

    def __init__(self, pygame: Any, size: tuple[int, int], pieces: list[Piece]) -> None:
        self.rect = pygame.Rect((0, 0), size)
        self.pieces = pieces
        self.views: dict[Any, Any] = {}  # What others have worked out from the pieces, until they change.
        self.unseen_writes: str | None = (
            None  # Set while the pixels may differ from the pieces: their old hash.
        )
        self.composed = False  # Whether it, or what it was made from, has been drawn on.
        self.shared = False  # Whether its pixels are a buffer of the game's.
        self.raw_writes = 0  # Since it was last read.
        self._mask = pygame.mask.Mask
        self._settled = min(len(pieces), 1)  # How many pieces there were after the last `settle`.

    def add(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            if piece.cover and piece.rect == self.rect:
                self.pieces = [piece]
            else:
                self.pieces.append(piece)
        self.views, self.composed = {}, True
        if len(self.pieces) > 4 * self._settled + _SLACK:
            self.settle()

    def replace(self, pieces: list[Piece]) -> None:
        self.pieces, self.views, self.unseen_writes = pieces, {}, None

    def settle(self, most: int = _MOST_PIECES) -> list[Piece]:
        if "settled" not in self.views:
            pieces = _without_repeats(self._uncovered()) if len(self.pieces) > 1 else self.pieces
            if len(pieces) > most:
                pieces = [folded(pieces[: -most // 2]), *pieces[-most // 2 :]]
            self.pieces = pieces[1:] if pieces and is_clear(pieces[0].look) else pieces
            self._settled, self.views["settled"] = len(self.pieces), True
        return self.pieces

    def _uncovered(self) -> list[Piece]:
        """Returns the pieces that those above do not hide, bottom first."""
        covered, kept = self._mask(self.rect.size), []
        covers: list[Any] = []  # Bounds of what is covered. They save most pieces a look at the mask.
        for piece in reversed(self.pieces):
            rect = piece.rect
            if piece.cover or rect.collidelist(covers) >= 0:
                block = _block(self._mask, rect.w, rect.h)
                if covers and covered.overlap_area(block, rect.topleft) == rect.w * rect.h:
                    continue
                if piece.cover:
                    covered.draw(block, rect.topleft)
                    covers = [*covers, rect] if len(covers) < 32 else [rect.unionall(covers)]
            kept.append(piece)
        return kept[::-1]


def _without_repeats(pieces: list[Piece]) -> list[Piece]:
    """Keeps the list short for a game that does not clear its screen, and draws the same things again."""
    kept: list[Piece] = []
    rects: list[Any] = []  # Of each piece in `kept`, or an empty one once that is dropped.
    alike: dict[tuple[Look, int, int], list[Any]] = {}
    nowhere = pieces[0].rect.clip(0, 0, 0, 0)
    for piece in pieces:
        look, rect, key = piece.look, piece.rect, piece[:3]
        if rect.collidelist(alike.setdefault(key, [])) >= 0 or is_clear(look):
            under = rect.collidelistall(rects)
            if not under:
                continue  # It clears what is clear.
            top, translucent = kept[under[-1]], not piece.cover and _is_translucent(look)
            if top[:3] == key and top.rect.contains(rect) and not translucent:
                continue  # It mends a background where nothing else is left.
            if (
                top[:3] == key
                and look.width
                and top.cover == piece.cover != BLENDS
                and _in_line(top.rect, rect)
            ):
                rects[under[-1]] = both = rect.union(top.rect)  # Else each step of a scroll leaves a strip.
                kept[under[-1]] = top._replace(rect=both)
                alike[key].append(both)
                continue
            twin = next((at for at in under if rects[at] == rect and kept[at][:3] == key), None)
            if twin is not None and translucent:  # Each copy darkens, so all that it has faded is one piece.
                faded = [at for at in under if at <= twin and rect.contains(rects[at])]
                kept[twin] = folded([kept[at] for at in faded])
                for at in faded[:-1]:
                    rects[at] = nowhere
            elif twin is not None:
                rects[twin] = nowhere
        alike[key].append(rect)
        kept.append(piece)
        rects.append(rect)
    return list(compress(kept, rects))


def _in_line(one: Any, other: Any) -> bool:
    """Tells whether two rectangles that overlap make a rectangle."""
    return (one.y, one.h) == (other.y, other.h) or (one.x, one.w) == (other.x, other.w)


def _is_translucent(look: Look) -> bool:
    return (look.kind == FILL and len(look.name) > 7) or any(
        step[0] in ("alpha", "blend") for step in look.steps
    )


@lru_cache(256)
def _block(mask: Any, width: int, height: int) -> Any:
    return mask((width, height), fill=True)
