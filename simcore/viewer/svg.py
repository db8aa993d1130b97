"""Writes shapes as an SVG file."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from xml.sax.saxutils import escape

from simcore.geometry.maths import Point
from simcore.viewer import palette
from simcore.viewer.drawing import FilledShape, Label, printable


def to_svg(
    shapes: Iterable[FilledShape], size: tuple[int, int], png: bytes = b"", labels: Iterable[Label] = ()
) -> bytes:
    """Returns an SVG of the shapes, over a PNG of the same size if one is given."""
    width, height = size
    rows = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" stroke-linecap="round" stroke-linejoin="round">',
        f'<rect width="{width}" height="{height}" fill="{palette.BACKGROUND}"/>',
        *([f'<image href="data:image/png;base64,{b64encode(png).decode()}"/>'] if png else []),
        *map(svg_group, shapes),
        *map(_text, labels),
        "</svg>\n",
    ]
    return "\n".join(rows).encode()


def svg_group(shape: FilledShape) -> str:
    elements = []
    if shape.body:
        elements.append(f"<title>{escape(printable(shape.body))}</title>")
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


def _text(label: Label) -> str:
    style = f'fill="{palette.JOINT}" font-family="sans-serif" font-size="10"'
    text, (x, y) = label
    return f'<text x="{x:.2f}" y="{y - 3:.2f}" {style}>{escape(printable(text))}</text>'


def _format_points(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)
