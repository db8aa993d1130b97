"""Grids of cells: reading one from text, and covering its marked cells with few rectangles."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Cells = tuple[int, int, int, int]  # First column and row, then one past the last of each.


def row_runs(marked: NDArray[np.bool_]) -> Iterator[Cells]:
    """Yields each unbroken run of marked cells in a row."""
    rows, columns = np.nonzero(np.diff(marked, axis=1, prepend=False, append=False))
    for row, start, end in zip(
        rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist(), strict=True
    ):
        yield start, row, end, row + 1


def column_runs(marked: NDArray[np.bool_]) -> Iterator[Cells]:
    return ((x0, y0, x1, y1) for y0, x0, y1, x1 in row_runs(marked.T))


def blocks(marked: NDArray[np.bool_]) -> Iterator[Cells]:
    """Yields rectangles: row runs, each joined to those above it that have the same ends."""
    growing: dict[tuple[int, int], tuple[int, int]] = {}
    for start, row, end, top in row_runs(marked):
        bottom, reached = growing.get((start, end), (row, row))
        if reached != row:
            yield start, bottom, end, reached
            bottom = row
        growing[start, end] = bottom, top
    for (start, end), (bottom, top) in growing.items():
        yield start, bottom, end, top


def character_codes(rows: Sequence[str], columns: int) -> NDArray[np.uint32]:
    """Returns the code point of each cell of a text grid. Short rows are filled with zeros."""
    text = "".join(row.ljust(columns, "\0") for row in rows)
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").reshape(len(rows), columns)
