"""Parses SVG path data into Bézier curves."""

import re
from math import ceil, sqrt

from simcore import limits
from simcore.errors import ScenarioError
from simcore.geometry.affine import Affine
from simcore.geometry.maths import TOUCH, Point, distance, heading, sincos_degrees

Subpath = list[list[Point]]  # Curves, each starting where the one before it ends.

NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")

_FLAG = re.compile("[01]")  # An arc's flags need nothing between them.
_GAP = re.compile(r"[\s,]*")
_COUNTS = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7, "Z": 0}
_MAX_ARC_ANGLE = 45.0  # Degrees of one cubic, which then strays by under 0.0005% of the radius.


def parse_path(text: str) -> list[Subpath]:
    lines: list[Subpath] = [[]]
    start = here = (0.0, 0.0)
    last = ""
    for letter, values in _commands(text):
        kind = letter.upper()
        dx, dy = (0.0, 0.0) if letter == kind else here
        if kind in "HV":
            points = [(values[0] + dx, here[1]) if kind == "H" else (here[0], values[0] + dy)]
        else:
            pairs = values[5:] if kind == "A" else values
            points = [(x + dx, y + dy) for x, y in zip(pairs[::2], pairs[1::2], strict=True)] or [start]
        if kind in "ST":  # The first handle mirrors the last one of the curve before, if that is of its kind.
            smooth = last in (("C", "S") if kind == "S" else ("Q", "T")) and lines[-1]
            x, y = lines[-1][-1][-2] if smooth else here
            points.insert(0, (2.0 * here[0] - x, 2.0 * here[1] - y))
        if kind == "M":
            start = points[0]
        elif kind == "A":
            lines[-1] += _arc(here, points[0], *values[:5])
        elif any(point != here for point in points):
            lines[-1].append([here, *points])
        if kind in "MZ":
            lines.append([])
        here, last = points[-1], kind
    return [line for line in lines if line]


def _commands(text: str) -> list[tuple[str, list[float]]]:
    def after_gap(at: int) -> int:
        gap = _GAP.match(text, at)
        return gap.end() if gap else at

    commands: list[tuple[str, list[float]]] = []
    letter, at = "", after_gap(0)
    while at < len(text):
        if text[at].upper() in _COUNTS and (commands or text[at] in "Mm"):
            letter, at = text[at], after_gap(at + 1)
        elif letter in ("", "Z", "z"):
            raise ScenarioError(f"its path has {text[at]!r} at character {at + 1}, where a command must be")
        values = []
        for number in range(_COUNTS[letter.upper()]):
            found = (_FLAG if letter in "Aa" and number in (3, 4) else NUMBER).match(text, at)
            if not found or abs(float(found[0])) > limits.COORDINATE:
                raise ScenarioError(
                    f"its path needs a number within ±{limits.COORDINATE:,} at character {at + 1}"
                )
            values.append(float(found[0]))
            at = after_gap(found.end())
        commands.append((letter, values))
        letter = {"M": "L", "m": "l"}.get(letter, letter)
    return commands


def _arc(start: Point, end: Point, rx: float, ry: float, tilt: float, large: float, sweep: float) -> Subpath:
    if start == end:
        return []
    if min(abs(rx), abs(ry), distance(start, end)) < TOUCH:
        return [[start, end]]
    rx, ry = abs(rx), abs(ry)
    # Where the ellipse is a unit circle, the ends are at plus and minus (x, y) from their middle.
    x, y = Affine().turned(-tilt).scaled(0.5 / rx, 0.5 / ry)((start[0] - end[0], start[1] - end[1]))
    reach = x * x + y * y
    if reach > 1.0:  # Radii that are too small grow until they fit.
        grown = sqrt(reach)
        rx, ry, x, y, reach = rx * grown, ry * grown, x / grown, y / grown, 1.0
    aside = sqrt((1.0 - reach) / reach) * (-1.0 if large == sweep else 1.0)
    cx, cy = aside * y, -aside * x
    place = Affine().moved(cx, cy).scaled(rx, ry).turned(tilt)
    place = place.moved((start[0] + end[0]) / 2.0, (start[1] + end[1]) / 2.0)
    first = heading(x - cx, y - cy)
    span = (heading(-x - cx, -y - cy) - first) % 360.0 - (0.0 if sweep else 360.0)
    count = max(ceil(abs(span) / _MAX_ARC_ANGLE), 1)
    sin, cos = sincos_degrees(span / count / 4.0)
    handle = 4.0 / 3.0 * sin / cos
    curves: Subpath = []
    for step in range(count):
        near, far = (Affine().turned(first + span * at / count).then(place) for at in (step, step + 1))
        ends = curves[-1][-1] if curves else start, end if step == count - 1 else far((1.0, 0.0))
        curves.append([ends[0], near((1.0, handle)), far((1.0, -handle)), ends[1]])
    return curves
