"""Tracing the outlines of a grid's marked cells, with numpy doing the work for each cell."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from simcore.geometry.union import UnionFind

Indices = NDArray[np.intp]


def contours(marked: NDArray[np.bool_]) -> Iterator[tuple[Indices, Indices, int]]:
    """Yields each loop's corners, as columns and rows from its least corner, and the number of its region.

    `marked` is indexed by column and then row. A loop has its region on its left, and repeats no corner.
    A region's outer loop comes before its holes. Cells that share only a corner are not joined by it.
    """
    columns, rows, headings, regions = _corners(_label_regions(np.pad(marked, 1)))
    # Edges that lie on one line and run one way do not overlap, so their starts and ends sort alike.
    leaving, arriving = headings
    starts = np.lexsort((np.where(leaving % 2, rows, columns), np.where(leaving % 2, columns, rows), leaving))
    ends = np.lexsort(
        (np.where(arriving % 2, rows, columns), np.where(arriving % 2, columns, rows), arriving)
    )
    following = np.empty_like(starts)
    following[starts] = ends
    after, walked = following.tolist(), bytearray(len(following))
    for first in np.lexsort((rows, columns)).tolist():
        loop, corner = [], first
        while not walked[corner]:
            walked[corner] = True
            loop.append(corner)
            corner = after[corner]
        if loop:
            yield columns[loop], rows[loop], int(regions[first])


def _label_regions(padded: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Gives each marked cell a number above 0, the same for all that are joined by their edges."""
    starts = padded & ~np.roll(padded, 1, axis=1)
    runs = np.cumsum(starts, dtype=np.int32).reshape(padded.shape) * padded
    # Two runs side by side are joined once, where the later of them starts.
    beside = padded[:-1] & padded[1:] & (starts[:-1] | starts[1:])
    count = int(runs.max()) + 1
    sets = UnionFind(count)
    for left, right in zip(runs[:-1][beside].tolist(), runs[1:][beside].tolist(), strict=True):
        sets.join(right, left)
    return np.array([sets.root(run) for run in range(count)], np.int32)[runs]


def _corners(labels: NDArray[np.int32]) -> tuple[Indices, Indices, Indices, Indices]:
    """Returns each corner's column, row, headings (leaving and arriving) and region.

    Headings count quarter turns from +x.
    """
    # The four cells round each grid point, counter-clockwise from the one above and to the right.
    around = [labels[1:, 1:], labels[:-1, 1:], labels[:-1, :-1], labels[1:, :-1]]
    found = []
    for heading in range(4):
        own, left, opposite, right = around[heading:] + around[:heading]
        convex = (own > 0) & (left == 0) & (right == 0) & (opposite != own)
        concave = (own > 0) & (right == 0) & (opposite == own)
        for where, arriving in ((convex, (heading + 3) % 4), (concave, (heading + 1) % 4)):
            columns, rows = np.nonzero(where)
            found.append(np.stack(np.broadcast_arrays(columns, rows, heading, arriving, own[where])))
    corners = np.concatenate(found, axis=1)
    return corners[0], corners[1], corners[2:4], corners[4]
