"""Keeps a canvas for each of a game's surfaces, and follows pieces from one surface to another."""

from __future__ import annotations

import weakref
from functools import lru_cache
from typing import Any

from ...masking import MASK
from ..messages import FILL, IMAGE, PIXELS, TEXT, Item, Look
from ..origins import Origins, digest
from ..text_sizes import masked
from .canvas import BLENDS, FEW, OPAQUE, REPLACES, Canvas, Piece, cropped, fill_of, folded, stepped, trimmed

CLEAR, BLACK = fill_of("#00000000"), fill_of("#000000")
_MOST_ON_SCREEN = 5000
_MOST_HASHES = 4  # Of one surface between two reads, for a game that mixes raw writes with drawing.
_MODES = ("add", "sub", "mult", "min", "max")
_BLEND_NAMES = dict(enumerate((*_MODES, *(f"{mode} with alpha" for mode in _MODES)), 1)) | {
    16: "max with alpha"
}
_PLAIN_BLENDS = (0, 17, 18)  # The usual one, premultiplied, and SDL's own.


@lru_cache(1 << 12)
def hex_of(red: int, green: int, blue: int, alpha: int = 255) -> str:
    return (
        "#00000000"
        if not alpha
        else f"#{red:02x}{green:02x}{blue:02x}" + (f"{alpha:02x}" if alpha < 255 else "")
    )


def has_alpha(surface: Any) -> bool:
    return bool(surface.get_masks()[3])


def rect_of(surface: Any) -> Any:
    """A game's subclass may have a `get_rect` of its own, so that is not called."""
    return type(surface.get_clip())((0, 0), surface.get_size())


def blend_step(flags: int) -> tuple[str, str]:
    return "blend", _BLEND_NAMES.get(flags, str(flags))


class Tracker:
    def __init__(self, pygame: Any, origins: Origins) -> None:
        self.pygame, self.origins, self._rect = pygame, origins, pygame.Rect
        self._canvases: dict[int, Canvas] = {}
        self._references: dict[int, Any] = {}
        self._buffer_of, self._copy = pygame.Surface.get_buffer, pygame.Surface.copy  # Not yet wrapped.
        self._last_hash = ""

    def assign(self, surface: Any, pieces: list[Piece]) -> Canvas:
        """Says what a new surface shows."""
        key = id(surface)
        self._references[key] = weakref.ref(surface, lambda _: self.forget(key))
        canvas = self._canvases[key] = Canvas(self.pygame, surface.get_size(), pieces)
        return canvas

    def forget(self, key: int) -> None:
        self._canvases.pop(key, None)
        self._references.pop(key, None)

    def whole(self, surface: Any, kind: str, name: str, source: tuple[Any, ...]) -> list[Piece]:
        """Returns the one piece of a surface that is an image, a text or raw pixels."""
        rect, cover = rect_of(surface), BLENDS if has_alpha(surface) or kind == TEXT else OPAQUE
        return [
            Piece(Look(kind, name, source, (), rect.w, rect.h), 0, 0, rect, cover, self.origins.function())
        ]

    def canvas(self, surface: Any, to_read: bool = False) -> Canvas:
        """Returns the canvas of a surface's root. One that was made unseen is blank, or else raw pixels."""
        root = surface.get_abs_parent()
        canvas = self._canvases.get(id(root))
        if canvas is None:
            canvas = self.assign(
                root, [] if has_alpha(root) else [Piece(BLACK, 0, 0, rect_of(root), OPAQUE, "")]
            )
            if not _zeros(root.get_pitch() * root.get_height()).startswith(self._buffer_of(root)):
                canvas.unseen_writes = ""
        if canvas.unseen_writes is not None and (to_read or canvas.raw_writes <= _MOST_HASHES):
            self._catch_up(root, canvas)
        if to_read:
            canvas.raw_writes = 0
        return canvas

    def expose(self, surface: Any, certain: bool = True) -> None:
        """Notes that the pixels are about to be written in a way that is not followed, or may be."""
        root = surface.get_abs_parent()
        canvas = self._canvases.get(id(root))
        if canvas:
            canvas.raw_writes += 1
            if certain or canvas.unseen_writes is None:
                canvas.unseen_writes = "" if certain else self._hash(root)

    def paint(
        self, surface: Any, look: Look, box: Any, cover: int, at: tuple[int, int] | None = None
    ) -> None:
        """Draws a look within a box, with its corner there or else `at`."""
        x, y = at or box.topleft
        self.put(
            surface, [Piece(look, x, y, box, cover, "")], 0, 0, surface.get_clip(), self.origins.function()
        )

    def fill(self, surface: Any, colour: str, box: Any, flags: int = 0) -> None:
        if flags in _PLAIN_BLENDS:
            self.paint(surface, fill_of(colour), box, OPAQUE if len(colour) == 7 else REPLACES)
            return
        canvas = self.canvas(surface)
        if has_alpha(surface) and box.contains(canvas.rect) and len(canvas.settle()) in range(1, FEW + 1):
            step = "tint", blend_step(flags)[1], colour  # It changes the sprite, and not what that is put on.
            canvas.replace([p._replace(look=stepped(p.look, step), cover=BLENDS) for p in canvas.pieces])
        else:
            self.paint(surface, fill_of(colour, blend_step(flags)), box, BLENDS)

    def blit(self, target: Any, source: Any, x: int, y: int, area: Any, flags: int, by: str) -> None:
        part, clip = rect_of(source), target.get_clip()
        if area is not None:
            x, y, part = x - area[0], y - area[1], part.clip(area)
        if not (box := part.move(x, y).clip(clip)):
            return
        left, top = source.get_abs_offset()
        x, y, part = x - left, y - top, part.move(left, top)
        canvas, manner = self.canvas(source, to_read=True), (source.get_colorkey(), source.get_alpha(), flags)
        if (pieces := canvas.views.get(manner)) is None:
            pieces = canvas.views[manner] = _as_blitted(canvas, source, flags)
        if len(pieces) <= FEW:
            # A sprite is cut from its sheet. A background is not, whether it scrolls or is mended in place.
            is_sprite = bool(x or y) and part.w < target.get_width() and part.h < target.get_height()
            name = manner, is_sprite, *part
            if name not in canvas.views:
                pieces = self._by_mask(canvas, source, _moved(pieces, 0, 0, part, ""), manner)
                canvas.views[name] = [trimmed(p) if is_sprite and p.look.width else p for p in pieces]
            self.put(target, canvas.views[name], x, y, box, by)
        else:
            self.put(target, pieces, x, y, box, "")

    def put(self, target: Any, pieces: list[Piece], dx: int, dy: int, box: Any, by: str) -> None:
        """Draws pieces, moved, within a box of the target."""
        left, top = target.get_abs_offset()
        self.canvas(target).add(_moved(pieces, dx + left, dy + top, box.move(left, top), by))

    def pieces(self, surface: Any) -> list[Piece]:
        """Returns what a surface shows, in its own coordinates."""
        left, top = surface.get_abs_offset()
        return _moved(self.canvas(surface, to_read=True).settle(), -left, -top, rect_of(surface), "")

    def overwrite(self, surface: Any, pieces: list[Piece], box: Any) -> None:
        self.put(surface, [Piece(CLEAR, 0, 0, box, REPLACES, ""), *pieces], 0, 0, box, "")

    def items(self, surface: Any, pixels: str) -> list[Item] | None:
        """Returns what the screen shows, or None if that is as before. `pixels` is its hash."""
        canvas, changed, self._last_hash = (
            self.canvas(surface, to_read=True),
            pixels != self._last_hash,
            pixels,
        )
        if "shown" in canvas.views:
            if not changed:
                return None
            canvas.unseen_writes = ""  # Nothing that is followed drew it.
            self._catch_up(surface, canvas)
        width, height = surface.get_size()
        items = []
        for look, x, y, rect, _, by in canvas.settle(_MOST_ON_SCREEN):
            if not look.width:
                look, x, y = cropped(look, 0, 0, rect.w, rect.h), rect.x, rect.y
            elif rect.size != look[4:]:  # The screen's edge crops nothing, so a look stays as it scrolls off.
                left, top = rect.left or min(x, 0), rect.top or min(y, 0)
                right = rect.right if rect.right < width else max(x + look.width, width)
                bottom = rect.bottom if rect.bottom < height else max(y + look.height, height)
                look, x, y = cropped(look, left - x, top - y, right - left, bottom - top), left, top
            if look.kind == TEXT and masked(look.name) != look.name:
                look = look._replace(name=masked(look.name))
            items.append(Item(look, x, y, by))
        canvas.views["shown"] = True
        return items

    def _by_mask(self, canvas: Canvas, source: Any, pieces: list[Piece], manner: Any) -> list[Piece]:
        """Sees whether a part of an image that has an alpha or a key is in fact opaque, or clear.

        Only an image's own pixels are asked. Whether a blended one is just the key depends on the blitter.
        """
        key, alpha, flags = manner
        if canvas.composed or len(pieces) != 1 or flags or alpha not in (None, 255):
            return pieces
        look, _, _, rect, cover, _ = piece = pieces[0]
        if cover or look.kind != IMAGE or any(step[0] not in _EXACT for step in look.steps):
            return pieces
        if ("masks", key) not in canvas.views:
            canvas.views["masks", key] = self.masks(source.get_abs_parent(), key)
        ink, solid = canvas.views["masks", key]
        block = self.pygame.mask.Mask(rect.size, fill=True)
        if solid.overlap_area(block, rect.topleft) == rect.w * rect.h:
            return [piece._replace(cover=OPAQUE)]
        return pieces if ink.overlap(block, rect.topleft) else []

    def masks(self, surface: Any, key: Any) -> tuple[Any, Any]:
        """Returns which pixels show at all, and which are opaque."""
        copy, from_surface = self._copy(surface), self.pygame.mask.from_surface
        copy.set_colorkey(None)  # A mask goes by the key alone, if there is one.
        ink, solid = from_surface(copy, 0), from_surface(copy, 254)
        if key is None:
            return ink, solid
        copy.set_colorkey(key)
        unkeyed = from_surface(copy)
        return ink.overlap_mask(unkeyed, (0, 0)), solid.overlap_mask(unkeyed, (0, 0))

    def _catch_up(self, root: Any, canvas: Canvas) -> None:
        """Falls back on a hash of the pixels. Text alone stays text: its hash would depend on the fonts."""
        now = self._hash(root)
        if now != canvas.unseen_writes:
            pieces = canvas.settle()
            texts = [piece.look for piece in pieces if piece.look.kind == TEXT]
            if texts and len(texts) == sum(piece.look.kind != FILL for piece in pieces) and has_alpha(root):
                canvas.replace([p._replace(look=stepped(p.look, ("edited",)), cover=BLENDS) for p in pieces])
            elif any(MASK in masked(p.look.name) for p in pieces if p.look.kind in (TEXT, PIXELS)):
                canvas.replace(self.whole(root, PIXELS, MASK, ("",)))
            else:
                canvas.replace(self.whole(root, PIXELS, "", (now,)))
        canvas.unseen_writes = now if canvas.shared or root.get_locked() else None  # An array holds a lock.

    def _hash(self, surface: Any) -> str:
        return digest(self.pygame.image.tostring(surface, "RGBA" if has_alpha(surface) else "RGB"))


_EXACT = ("crop", "key", "flip", "scale")  # Steps whose edges are the same in every library.


def _as_blitted(canvas: Canvas, source: Any, flags: int) -> list[Piece]:
    """Returns a canvas's pieces under the colour key and the alpha of one of its surfaces."""
    pieces, alpha = keyed(canvas.settle(), source.get_colorkey()), source.get_alpha()
    pieces = [piece._replace(cover=BLENDS) if piece.cover == REPLACES else piece for piece in pieces]
    if alpha is None and has_alpha(source):  # Blending is off.
        pieces = without_alpha(pieces, canvas.rect)
    elif alpha not in (None, 255):
        pieces = [_faded(piece, alpha) for piece in pieces if alpha]
    if flags not in _PLAIN_BLENDS:
        pieces = [p._replace(look=stepped(p.look, blend_step(flags)), cover=BLENDS) for p in pieces]
    return pieces


def keyed(pieces: list[Piece], key: tuple[int, ...] | None) -> list[Piece]:
    """Returns the pieces with a colour made clear."""
    if key is None:
        return pieces
    colour = hex_of(*key[:3])
    found: list[Piece] = []
    for piece in pieces:
        if piece.look == fill_of(colour):
            found += [piece._replace(look=CLEAR, cover=REPLACES)] if found else []
        elif piece.look.kind in (IMAGE, PIXELS) or colour in piece.look.source:
            found.append(piece._replace(look=stepped(piece.look, ("key", colour)), cover=BLENDS))
        else:
            found.append(piece)
    return found


def without_alpha(pieces: list[Piece], rect: Any) -> list[Piece]:
    """Returns the pieces of a surface that has lost its alpha. What was clear now shows."""
    if len(pieces) != 1 or pieces[0].rect != rect:
        return [Piece(BLACK, 0, 0, rect, OPAQUE, ""), *pieces]
    look = pieces[0].look
    if pieces[0].cover != OPAQUE:
        look = look._replace(name=look.name[:7]) if look.kind == FILL else stepped(look, ("opaque",))
    return [pieces[0]._replace(look=look, cover=OPAQUE)]


def with_effect(
    pieces: list[Piece], size: tuple[int, int], result: Any, step: tuple[Any, ...]
) -> list[Piece]:
    """Returns the pieces of a surface that was turned, blurred or the like. Each now spans the result."""
    rect = rect_of(result)
    found: list[Piece] = []
    for piece in [folded(pieces)] if len(pieces) > 2 * FEW else pieces:
        shown = piece.rect
        look = cropped(piece.look, shown.x - piece.x, shown.y - piece.y, shown.w, shown.h)
        look = stepped(cropped(look, -shown.x, -shown.y, *size), step, rect.w, rect.h)
        found.append(Piece(look, 0, 0, rect, BLENDS if found or has_alpha(result) else OPAQUE, piece.by))
    return [p._replace(cover=BLENDS) for p in found] if result.get_colorkey() else found


def _faded(piece: Piece, alpha: int) -> Piece:
    look = piece.look
    if look.kind == FILL and len(look.name) == 7 and not look.steps:  # As if the colour had the alpha.
        return piece._replace(look=look._replace(name=f"{look.name}{alpha:02x}"), cover=BLENDS)
    return piece._replace(look=stepped(look, ("alpha", alpha)), cover=BLENDS)


def _moved(pieces: list[Piece], dx: int, dy: int, box: Any, by: str) -> list[Piece]:
    moved, clip = [], box.clip
    for look, x, y, rect, cover, its_by in pieces:
        if rect := clip(rect.move(dx, dy)):
            x, y = (x + dx, y + dy) if look.width else (0, 0)
            moved.append(tuple.__new__(Piece, (look, x, y, rect, cover, by or its_by)))
    return moved


@lru_cache(4)
def _zeros(count: int) -> bytes:
    return bytes(count)
