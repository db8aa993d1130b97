"""Writes shapes as an SVG file."""

from collections.abc import Iterable, Sequence
from xml.sax.saxutils import escape

from simcore.geometry.maths import Point
from simcore.viewer import palette
from simcore.viewer.drawing import FilledShape


def to_svg(shapes: Iterable[FilledShape], size: tuple[int, int]) -> bytes:
    width, height = size
    rows = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" stroke-linecap="round" stroke-linejoin="round">',
        f'<rect width="{width}" height="{height}" fill="{palette.BACKGROUND}"/>',
        *map(_group, shapes),
        "</svg>\n",
    ]
    return "\n".join(rows).encode()


def _group(shape: FilledShape) -> str:
    elements = []
    if shape.body:  # XML has no way to write most control characters.
        name = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shape.body)
        elements.append(f"<title>{escape(name)}</title>")
    if shape.loops:
        elements.append(f'<path d="{"".join(f"M{_format_points(loop)}Z" for loop in shape.loops)}"/>')
    for points, radius in shape.lines:
        if len(points) == 1:
            elements.append(f'<circle cx="{points[0][0]:.2f}" cy="{points[0][1]:.2f}" r="{radius:.2f}"/>')
        else:
            pen = f'fill="none" stroke="{shape.colour}" stroke-width="{2 * radius:.2f}"'
            elements.append(f'<polyline points="{_format_points(points)}" {pen}/>')
    opacity = f' opacity="{shape.opacity:g}"' if shape.opacity < 1.0 else ""
    return f'<g fill="{shape.colour}"{opacity}>{"".join(elements)}</g>'


def _format_points(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)
