"""Hashes a frame's pixels, and what this machine's pygame makes of a fixed drawing."""

from __future__ import annotations

import zlib
from array import array
from typing import Any

from ..origins import digest

_BAND = 16  # Rows. Comparing them costs a tenth of hashing them, so only bands that changed are hashed.
_USUAL_MASKS = (0xFF0000, 0xFF00, 0xFF)


class FrameHasher:
    def __init__(self, pygame: Any) -> None:
        self._pygame, self._buffer_of = pygame, pygame.Surface.get_buffer
        self._blit, self._on_buffer = pygame.Surface.blit, pygame.image.frombuffer  # Before they are wrapped.
        self._size = (0, 0)

    def hash(self, surface: Any) -> str:
        size, usual = surface.get_size(), surface.get_masks()[:3] == _USUAL_MASKS
        if not (usual and all(size) and surface.get_pitch() == 4 * size[0] and surface.get_bytesize() == 4):
            return digest(b"%d %d" % size + self._pygame.image.tostring(surface, "RGB"))
        if size != self._size:
            self._resize(*size)
        with memoryview(self._buffer_of(surface)) as pixels:
            for number, (start, last, padded) in enumerate(self._bands):
                band = pixels[start : start + len(last)]
                if not (self._hashes[number] and last.startswith(band)):
                    memoryview(last)[:] = band
                    self._blit(
                        self._opaque, padded, (0, 0)
                    )  # Blitters leave what they like in a fourth byte.
                    self._hashes[number] = zlib.crc32(self._scratch[: len(last)])
            del band  # The surface is locked while any view of it lives.
        return digest(self._hashes)

    def _resize(self, width: int, height: int) -> None:
        self._size, on_buffer = (width, height), self._on_buffer
        self._scratch = memoryview(bytearray(4 * width * _BAND))
        self._opaque = on_buffer(self._scratch, (width, _BAND), "RGBA")
        self._bands = []
        for top in range(0, height, _BAND):
            rows = min(_BAND, height - top)
            last = bytearray(4 * width * rows)
            self._bands.append((4 * width * top, last, on_buffer(last, (width, rows), "RGBX")))
        self._hashes = array("I", [0] * len(self._bands) + [width, height])


def canary(pygame: Any) -> dict[str, str]:
    """Returns the parts that every run has. SDL and pygame choose their blitters by the processor."""
    noise = b"".join(zlib.crc32(b"%d" % number).to_bytes(4, "big") for number in range(37 * 23))
    sprite = pygame.Surface((37, 23), pygame.SRCALPHA, 32)
    sprite.blit(pygame.image.frombuffer(noise, (37, 23), "RGBA"), (0, 0))
    solid, faint = pygame.Surface((37, 23), 0, 32), sprite.copy()
    solid.blit(sprite, (0, 0))
    solid.set_alpha(77)
    faint.set_alpha(150)
    transform, drawn = pygame.transform, b""
    changed = transform.smoothscale(sprite, (50, 17)), transform.rotozoom(sprite, 25, 1.3)
    for flags in (0, pygame.SRCALPHA):
        canvas = pygame.Surface((64, 40), flags, 32)
        canvas.fill((200, 90, 30, 180))
        for place, image in enumerate((sprite, solid, faint, *changed, transform.rotate(sprite, 33))):
            canvas.blit(image, (3 * place, 2 * place))
        canvas.blit(sprite, (9, 9), None, pygame.BLEND_RGBA_MULT)
        pygame.draw.aaline(canvas, (9, 250, 99), (1, 2), (60, 33))
        drawn += pygame.image.tostring(canvas, "RGBA" if flags else "RGB")
    versions = pygame.version.ver, pygame.get_sdl_version(), getattr(pygame, "IS_CE", 0)
    return {"library": digest(repr(versions).encode()), "blitter": digest(drawn)}
