"""Decodes the cells of a tile layer, from any of Tiled's encodings."""

import base64
import re
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simcore import limits
from simcore.errors import ScenarioError
from simcore.formats.importers.tiled.schema import Chunk, Layer

ID_BITS = (1 << 28) - 1  # The fourth flag is for hexagonal maps, and must be cleared in any.

_ANY_HEADER = 32 + zlib.MAX_WBITS  # zlib's or gzip's.
_RUN = re.compile(r".{1,16384}\S*", re.DOTALL)  # CSV is split a part at a time, which keeps memory small.


def check_size(layers: list[Layer]) -> None:
    """Refuses layers that pass the limits, before anything is unpacked."""
    total = 0
    for layer in layers:
        cells = sum(chunk.width * chunk.height for chunk in _chunks(layer))
        if cells > limits.CELLS:
            raise ScenarioError(f"layer {layer.name!r}: has {cells:,} cells; the limit is {limits.CELLS:,}")
        total += cells
    if 4 * total > limits.UNPACKED_BYTES:
        raise ScenarioError(f"its layers unpack to more than the limit of {limits.UNPACKED_BYTES >> 20} MB")


def _chunks(layer: Layer) -> list[Chunk]:
    return [layer] if layer.chunks is None else layer.chunks


def read_cells(layer: Layer) -> tuple[NDArray[np.uint32], int, int]:
    """Returns each cell's global id and flags, top row first, and the first cell's column and row."""
    blocks = [(chunk, _decoded(chunk, layer)) for chunk in _chunks(layer)]
    blocks = [(chunk, cells) for chunk, cells in blocks if cells.any()]
    left, top = (min((getattr(chunk, axis) for chunk, _ in blocks), default=0) for axis in "xy")
    width = max((chunk.x + chunk.width - left for chunk, _ in blocks), default=0)
    height = max((chunk.y + chunk.height - top for chunk, _ in blocks), default=0)
    if width * height > limits.CELLS:
        raise ScenarioError(f"its chunks spread over {width * height:,} cells; the limit is {limits.CELLS:,}")
    whole = np.zeros((height, width), np.uint32)
    for chunk, cells in blocks:
        whole[chunk.y - top :, chunk.x - left :][: chunk.height, : chunk.width] = cells
    for row in whole:
        row[(row & ID_BITS) == 0] = 0  # Flags without a tile.
    return whole, left, top


def _decoded(chunk: Chunk, layer: Layer) -> NDArray[np.uint32]:
    count, data = chunk.width * chunk.height, chunk.data
    if isinstance(data, str) and layer.encoding == "base64":
        raw = _unpacked(data, layer.compression, 4 * count)
        if len(raw) > 4 * count:
            raise ScenarioError(f"its data unpacks to more than its {chunk.width}×{chunk.height} cells")
        cells = np.frombuffer(raw, "<u4", len(raw) // 4)
    elif isinstance(data, list) or (isinstance(data, str) and layer.encoding == "csv"):
        runs = (
            [data]
            if isinstance(data, list)
            else (run.split() for run in _RUN.findall(data.replace(",", " ")))
        )
        cells = np.concatenate([_listed([]), *map(_listed, runs)])
    else:
        raise ScenarioError(f"has no data in CSV or base64; its encoding is {layer.encoding!r}")
    if len(cells) != count:
        raise ScenarioError(f"its data has {len(cells):,} cells, not {chunk.width}×{chunk.height}")
    return cells.reshape(chunk.height, chunk.width)


def _listed(items: list[Any]) -> NDArray[np.uint32]:
    """Converts a list to tile ids. A script that writes maps may give whole numbers as 1.0."""
    try:
        values = np.array(items, np.float64)
        if values.ndim == 1 and np.all((values >= 0) & (values < 1 << 32) & (values == np.floor(values))):
            return values.astype(np.uint32)
    except (ValueError, TypeError, OverflowError):
        pass
    raise ScenarioError("its data must be whole numbers from 0 to 4,294,967,295")


def _unpacked(text: str, compression: str, size: int) -> bytes:
    """Decodes base64 and decompresses it, to at most one byte more than `size`."""
    try:
        packed = base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise ScenarioError("its data is not valid base64") from None
    if not compression:
        return packed
    if compression == "zstd":
        import zstandard

        try:
            return zstandard.ZstdDecompressor().stream_reader(packed).read(size + 1)
        except zstandard.ZstdError as error:
            raise ScenarioError(f"its zstd data is damaged: {error}") from None
    if compression not in ("zlib", "gzip"):
        raise ScenarioError(f"unknown compression {compression!r}; choose from gzip, zlib, zstd")
    try:
        return zlib.decompressobj(_ANY_HEADER).decompress(packed, size + 1)
    except zlib.error as error:
        raise ScenarioError(f"its {compression} data is damaged: {error}") from None
