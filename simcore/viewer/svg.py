"""Blots as an SVG file."""

from collections.abc import Iterable, Sequence
from xml.sax.saxutils import escape

from simcore.geometry.maths import Point
from simcore.viewer import palette
from simcore.viewer.drawing import Blot


def svg(blots: Iterable[Blot], size: tuple[int, int]) -> bytes:
    width, height = size
    rows = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" stroke-linecap="round" stroke-linejoin="round">',
        f'<rect width="{width}" height="{height}" fill="{palette.BACKGROUND}"/>',
        *map(_group, blots),
        "</svg>\n",
    ]
    return "\n".join(rows).encode()


def _group(blot: Blot) -> str:
    shapes = []
    if blot.body:  # XML has no way to write most control characters.
        name = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in blot.body)
        shapes.append(f"<title>{escape(name)}</title>")
    if blot.loops:
        shapes.append(f'<path d="{"".join(f"M{_listed(loop)}Z" for loop in blot.loops)}"/>')
    for points, radius in blot.lines:
        if len(points) == 1:
            shapes.append(f'<circle cx="{points[0][0]:.2f}" cy="{points[0][1]:.2f}" r="{radius:.2f}"/>')
        else:
            pen = f'fill="none" stroke="{blot.colour}" stroke-width="{2 * radius:.2f}"'
            shapes.append(f'<polyline points="{_listed(points)}" {pen}/>')
    opacity = f' opacity="{blot.opacity:g}"' if blot.opacity < 1.0 else ""
    return f'<g fill="{blot.colour}"{opacity}>{"".join(shapes)}</g>'


def _listed(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)
