"""The quick tracer for boxes, against the exact one for any polygons."""

import random

import pytest

from simcore.geometry import outlines
from simcore.geometry.convex import rectangle


@pytest.mark.parametrize("seed", range(20))
def test_boxes_give_the_regions_that_polygons_give(seed, monkeypatch):
    draw = random.Random(seed)
    size, longest = draw.choice([1, 16, 0.1, 1 / 3]), draw.choice([1, 1, 3])
    cells = [(draw.randint(-9, 9), draw.randint(-9, 9)) for _ in range(draw.randint(40, 500 // longest))]
    pieces = [
        rectangle((x * size, y * size, (x + draw.randint(1, longest)) * size, (y + 1) * size))
        for x, y in cells
    ]
    quick = outlines._regions_of_boxes(pieces)
    monkeypatch.setattr(outlines, "_MANY_BOXES", len(pieces) + 1)
    assert quick == outlines.regions(pieces, [None] * len(pieces))
