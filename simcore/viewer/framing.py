"""Chooses the part of the world to show."""

import numpy as np

from simcore.geometry.boxes import box_of_boxes, corners, grown
from simcore.geometry.maths import Box
from simcore.replay.poses import STEPS, Track
from simcore.viewer.run_data import RunData

_MIN_SIZE = 320.0, 180.0  # px of world, across and up.
_MAX_OVERSHOOT = 0.25  # Of the level's longer side: how far above and beside it bodies are kept in view.
_MARGIN = 0.04
_POINT = 0.0, 0.0, 0.0, 0.0


def default_view(run: RunData, first: int, last: int) -> Box:
    """Returns a box round the level, and round its bodies between two ticks unless they fly far.

    For a program it is the window.
    """
    if window := run.window and run.window.box():
        return window
    shapes: dict[str, list[Box]] = {}
    for drawable in run.display_list.drawables if run.display_list else ():
        shapes.setdefault(drawable.body, []).append(drawable.box)
    swept_boxes = [
        _swept_box(track, shapes.get(body, [_POINT])) for body, _, track in run.tracks(first, last)
    ]
    box = box_of_boxes(swept_boxes or [_POINT])
    if run.display_list:
        level = run.display_list.extent
        box = box_of_boxes([level, box]) if swept_boxes else level
        if any(not drawable.moves for drawable in run.display_list.drawables):
            x0, _, x1, y1 = grown(level, max(_longer_side(level), _MIN_SIZE[0]) * _MAX_OVERSHOOT)
            box = max(box[0], x0), level[1], min(box[2], x1), min(box[3], y1)
    x0, y0, x1, y1 = grown(box, max(_longer_side(box), _MIN_SIZE[0]) * _MARGIN)
    wider, higher = max(_MIN_SIZE[0] - (x1 - x0), 0.0) / 2.0, max(_MIN_SIZE[1] - (y1 - y0), 0.0) / 2.0
    return x0 - wider, y0 - higher, x1 + wider, y1 + higher


def _longer_side(box: Box) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def _swept_box(track: Track, shapes: list[Box]) -> Box:
    x, y, degrees = track / STEPS
    ends = np.array([complex(*corner) for corner in corners(box_of_boxes(shapes))])
    points = x + 1j * y + np.outer(ends, np.exp(1j * np.radians(degrees)))
    return (
        float(points.real.min()),
        float(points.imag.min()),
        float(points.real.max()),
        float(points.imag.max()),
    )
