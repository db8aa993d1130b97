"""Choosing the part of the world to show."""

import numpy as np

from simcore.geometry.boxes import box_of_boxes, corners, grown
from simcore.geometry.maths import Box
from simcore.replay.poses import STEPS, Track
from simcore.viewer.reel import Reel

_LEAST = 320.0, 180.0  # px of world, across and up.
_REACH = 0.25  # Of the level's longer side: how far above and beside it bodies are kept in view.
_MARGIN = 0.04
_POINT = 0.0, 0.0, 0.0, 0.0


def framing(reel: Reel, first: int, last: int) -> Box:
    """The level, and where its bodies go between two ticks unless they fall out of it or fly far."""
    shapes: dict[str, list[Box]] = {}
    for figure in reel.scenery.figures if reel.scenery else ():
        shapes.setdefault(figure.body, []).append(figure.box)
    ways = [_swept(track, shapes.get(body, [_POINT])) for body, _, track in reel.tracks(first, last)]
    box = box_of_boxes(ways or [_POINT])
    if reel.scenery:
        level = reel.scenery.extent
        box = box_of_boxes([level, box]) if ways else level
        if any(not figure.posed for figure in reel.scenery.figures):
            x0, _, x1, y1 = grown(level, max(_longer_side(level), _LEAST[0]) * _REACH)
            box = max(box[0], x0), level[1], min(box[2], x1), min(box[3], y1)
    x0, y0, x1, y1 = grown(box, max(_longer_side(box), _LEAST[0]) * _MARGIN)
    wider, higher = max(_LEAST[0] - (x1 - x0), 0.0) / 2.0, max(_LEAST[1] - (y1 - y0), 0.0) / 2.0
    return x0 - wider, y0 - higher, x1 + wider, y1 + higher


def _longer_side(box: Box) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def _swept(track: Track, shapes: list[Box]) -> Box:
    x, y, degrees = track / STEPS
    ends = np.array([complex(*corner) for corner in corners(box_of_boxes(shapes))])
    points = x + 1j * y + np.outer(ends, np.exp(1j * np.radians(degrees)))
    return (
        float(points.real.min()),
        float(points.imag.min()),
        float(points.real.max()),
        float(points.imag.max()),
    )
