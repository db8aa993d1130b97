"""Packs a run's pictures for a page, as the tiles that change from each to the next.

A film is a list of clips. Each has one image that holds its tiles, and its first shot is whole.
"""

import io
from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from simcore.geometry.maths import Point

_TILE = 32  # px, each way.
_SHEET_COLUMNS = 64
_CLIP_TILES, _CLIP_SHOTS = 2048, 120  # A clip ends at either, so that the page can seek quickly.
_MAX_SIDE = 1280  # px. A larger picture is shrunk.
_MAX_EXACT_COLOURS = 4096  # A sheet that has more is stored with loss.
_QUALITY = 70

Pixels = NDArray[np.uint32]


class Film:
    def __init__(self) -> None:
        self.size = 0  # Bytes, of the clips that have ended.
        self._clips: list[dict[str, Any]] = []
        self._shots: list[tuple[int, dict[str, Any]]] = []
        self._tiles: dict[bytes, int] = {}
        self._last: Pixels = np.zeros((0, 0), np.uint32)
        self._view: Point = (0.0, 0.0)

    def add(self, tick: int, picture: Image.Image, kind: str) -> None:
        view, factor = picture.info["view"], -(-max(picture.size) // _MAX_SIDE)
        picture = picture.reduce(factor) if factor > 1 else picture
        pixels = pixels_of(picture)
        is_full = len(self._tiles) >= _CLIP_TILES or len(self._shots) - self._first >= _CLIP_SHOTS
        if is_full or pixels.shape != self._last.shape:
            self._end_clip()
            self._clips.append({"first": len(self._shots), "size": picture.size, "tile": _TILE})
            shift, changed = (0, 0), changed_cells(pixels, ~pixels, _TILE)
        else:
            dx, dy = (round((was - now) / factor) for was, now in zip(self._view, view, strict=True))
            shift, changed = self._best_shift(pixels, {(0, 0), (dx, dy), (dx, -dy)})
        tiles = []
        for row, column in np.argwhere(changed).tolist():
            tile = pixels[row * _TILE : (row + 1) * _TILE, column * _TILE : (column + 1) * _TILE]
            if tile.shape != (_TILE, _TILE):
                tile = tile[np.ix_(*(np.minimum(np.arange(_TILE), side - 1) for side in tile.shape))]
            tiles += [
                row * changed.shape[1] + column,
                self._tiles.setdefault(tile.tobytes(), len(self._tiles)),
            ]
        self.size += 4 * len(tiles)
        shot = {"clip": len(self._clips) - 1, "scroll": view, "shift": shift, "tiles": tiles, "kind": kind}
        self._shots.append((tick, shot))
        self._last, self._view = pixels, view

    def encode(self) -> dict[str, Any] | None:
        self._end_clip()
        return {"clips": self._clips, "shots": self._shots} if self._shots else None

    @property
    def _first(self) -> int:
        return self._clips[-1]["first"] if self._clips else 0

    def _best_shift(self, pixels: Pixels, shifts: set[tuple[int, int]]) -> tuple[tuple[int, int], Any]:
        """Returns the move of the last picture that leaves the fewest tiles to send, and those tiles."""
        options = [
            (shift, changed_cells(pixels, _shifted(self._last, *shift), _TILE)) for shift in sorted(shifts)
        ]
        return min(options, key=lambda option: option[1].sum())

    def _end_clip(self) -> None:
        if not self._tiles:
            return
        data = b"".join(self._tiles) + bytes(-len(self._tiles) % _SHEET_COLUMNS * _TILE * _TILE * 4)
        rows = np.frombuffer(data, np.uint8).reshape(-1, _SHEET_COLUMNS, _TILE, _TILE, 4).swapaxes(1, 2)
        sheet, file = (
            Image.fromarray(rows.reshape(-1, _SHEET_COLUMNS * _TILE, 4)).convert("RGB"),
            io.BytesIO(),
        )
        is_plain = sheet.getcolors(_MAX_EXACT_COLOURS) is not None
        sheet.save(file, "WEBP", lossless=is_plain, quality=_QUALITY, method=0)
        self._clips[-1]["sheet"] = b64encode(file.getvalue()).decode()
        self.size += len(self._clips[-1]["sheet"])
        self._tiles = {}


def pixels_of(picture: Image.Image) -> Pixels:
    """Returns a number for each pixel, by row."""
    return np.frombuffer(picture.tobytes("raw", "RGBX"), np.uint32).reshape(picture.height, picture.width)


def changed_cells(a: Pixels, b: Pixels, side: int) -> NDArray[np.bool_]:
    """Tells for each square of a grid whether any pixel in it differs."""
    differs = np.pad(a != b, [(0, -length % side) for length in a.shape])
    rows = np.asarray(differs.reshape(-1, side, differs.shape[1]).any(axis=1))
    return np.asarray(rows.reshape(len(rows), -1, side).any(axis=2))


def _shifted(pixels: Pixels, dx: int, dy: int) -> Pixels:
    """As a canvas that is drawn on itself: what the copy does not cover stays."""
    height, width = pixels.shape
    if not (dx or dy) or abs(dx) >= width or abs(dy) >= height:
        return pixels
    moved = pixels.copy()
    moved[max(dy, 0) : height + min(dy, 0), max(dx, 0) : width + min(dx, 0)] = pixels[
        max(-dy, 0) : height - max(dy, 0), max(-dx, 0) : width - max(dx, 0)
    ]
    return moved
