"""Reads the lines of an SVG file as Bézier curves with y up."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from simcore import limits
from simcore.errors import ScenarioError
from simcore.files import read_text
from simcore.formats.documents import in_file
from simcore.formats.svg_paths import NUMBER, Subpath, parse_path
from simcore.formats.xml_parser import parse_xml
from simcore.geometry.affine import Affine
from simcore.geometry.maths import sincos_degrees

_CONTAINERS = ("svg", "g", "a", "switch")  # Whatever is in any other element is not drawn by itself.
_TRANSFORM = re.compile(r"[\s,]*([a-zA-Z]+)\s*\(([^)]*)\)")
_HIDDEN = re.compile(r"display\s*:\s*none")


def read_svg(file: Path) -> list[Subpath]:
    """Returns each subpath in the file's own units, with the page's bottom left corner at (0, 0)."""
    text = read_text(file)
    with in_file(file):
        root = parse_xml(text)
        if root.tag != "svg":
            raise ScenarioError(f"holds a <{root.tag}>, not an <svg>")
        lines = list(_Reader(root).subpaths(root, Affine()))
        points = [point for line in lines for curve in line for point in curve]
        if not points:
            raise ScenarioError("has no path or other line")
        view, height = _numbers(root.get("viewbox", "")), root.get("height", "%")
        if len(view) == 4:
            left, bottom = view[0], view[1] + view[3]
        else:
            left, bottom = 0.0, max(y for _, y in points) if "%" in height else _length(root, "height")
        if not all(abs(x - left) <= limits.COORDINATE >= abs(bottom - y) for x, y in points):
            raise ScenarioError(f"reaches past the limit on coordinates, ±{limits.COORDINATE:,}")
    return [[[(x - left, bottom - y) for x, y in curve] for curve in line] for line in lines]


class _Reader:
    """Walks an SVG tree, following each `<use>` to the element that it copies."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._by_id = {element.get("id"): element for element in reversed(list(root.iter()))}
        self._copied = 0  # Copies of copies multiply, so their elements and curves are counted.

    def subpaths(
        self, element: Element, outer: Affine, depth: int = 0, copied: bool = False
    ) -> Iterator[Subpath]:
        if element.get("display") == "none" or _HIDDEN.search(element.get("style", "")):
            return
        with in_file(f"<{element.tag}>" + (f" {element.get('id')!r}" if element.get("id") else "")):
            place = _transform(element.get("transform", "")).then(outer)
            own = parse_path(_outline(element))
            self._copied += copied * (1 + sum(map(len, own)))
            if depth > limits.NESTING or self._copied > limits.STROKE_POINTS:
                raise ScenarioError(f"<use> copies itself, or more than {limits.STROKE_POINTS:,} shapes")
            children = list(element) if element.tag in _CONTAINERS else []
            if element.tag == "use":
                children, place = self._copy(element, place)
        yield from ([[place(point) for point in curve] for curve in subpath] for subpath in own)
        for child in children:
            yield from self.subpaths(child, place, depth + 1, copied or element.tag == "use")

    def _copy(self, use: Element, place: Affine) -> tuple[list[Element], Affine]:
        """Returns the elements that a `<use>` draws, and where it places them."""
        link = use.get("href") or next((value for key, value in use.items() if key.endswith(":href")), "")
        if not link.strip().startswith("#"):
            raise ScenarioError(f"refers to {link[:60]!r}; only elements of the same file can be copied")
        if (target := self._by_id.get(link.strip()[1:])) is None:
            raise ScenarioError(f"no element has the id {link.strip()[1:61]!r}")
        place = Affine().moved(_length(use, "x"), _length(use, "y")).then(place)
        if target.tag not in ("symbol", "svg"):
            return [target], place
        return list(target), _fit_view_box(target, use, self._root).then(place)


def _fit_view_box(symbol: Element, use: Element, root: Element) -> Affine:
    """Returns the transform that fits a symbol's `viewBox` into the size that it is used at."""
    view = _numbers(symbol.get("viewbox", ""))
    if len(view) != 4 or min(view[2:]) <= 0.0:
        return Affine()
    page = _numbers(root.get("viewbox", ""))[2:] or [_length(root, "width"), _length(root, "height")]
    size = []
    for key, whole, own in zip(("width", "height"), page, view[2:], strict=False):
        text = use.get(key) or symbol.get(key) or "100%"
        number = next(iter(_numbers(text)), 0.0)
        size.append((number * whole / 100.0 if "%" in text else number) or own)
    width, height = size if len(size) == 2 else view[2:]
    across, down, fit = width / view[2], height / view[3], symbol.get("preserveaspectratio", "").lower()
    if "none" not in fit:
        across = down = (max if "slice" in fit else min)(across, down)
    x, y = (0.0 if f"{axis}min" in fit else 1.0 if f"{axis}max" in fit else 0.5 for axis in "xy")
    scaled = Affine().moved(-view[0], -view[1]).scaled(across, down)
    return scaled.moved(x * (width - view[2] * across), y * (height - view[3] * down))


def _numbers(text: str) -> list[float]:
    numbers = [float(number) for number in NUMBER.findall(text)]
    if any(abs(number) > limits.COORDINATE for number in numbers):
        raise ScenarioError(f"{text[:40]!r} passes the limit on coordinates, ±{limits.COORDINATE:,}")
    return numbers


def _length(element: Element, key: str) -> float:
    return next(iter(_numbers(element.get(key, ""))), 0.0)


def _outline(element: Element) -> str:
    """Returns a shape element's outline as path data."""

    def lengths(keys: str) -> list[float]:
        return [_length(element, key) for key in keys.split()]

    if element.tag in ("polyline", "polygon") and element.get("points", "").strip():
        return f"M {element.get('points')}{' Z' if element.tag == 'polygon' else ''}"
    if element.tag == "line":
        return "M {} {} {} {}".format(*lengths("x1 y1 x2 y2"))
    if element.tag in ("circle", "ellipse"):
        x, y, rx, ry = lengths("cx cy r r" if element.tag == "circle" else "cx cy rx ry")
        return f"M {x + rx} {y} A {rx} {ry} 0 0 1 {x - rx} {y} A {rx} {ry} 0 0 1 {x + rx} {y}"
    if element.tag == "rect":
        x, y, width, height, rx, ry = lengths("x y width height rx ry")
        rx, ry = min(rx or ry, width / 2.0), min(ry or rx, height / 2.0)
        arc, right, bottom = f"A {rx} {ry} 0 0 1", x + width, y + height
        return (
            f"M {x + rx} {y} H {right - rx} {arc} {right} {y + ry} V {bottom - ry} "
            f"{arc} {right - rx} {bottom} H {x + rx} {arc} {x} {bottom - ry} V {y + ry} {arc} {x + rx} {y}"
        )
    return element.get("d", "") if element.tag == "path" else ""


def _transform(text: str) -> Affine:
    if _TRANSFORM.sub("", text).strip() not in ("", "none"):
        raise ScenarioError(f"the transform {text[:60]!r} is not valid")
    place = Affine()
    for kind, arguments in _TRANSFORM.findall(text):
        place = _step(kind.lower(), _numbers(arguments)).then(place)
    return place


def _step(kind: str, values: list[float]) -> Affine:
    match kind, values:
        case "matrix", [_, _, _, _, _, _]:
            return Affine(*values)
        case "translate", [_] | [_, _]:
            return Affine().moved(*[*values, 0.0][:2])
        case "scale", [_] | [_, _]:
            return Affine().scaled(values[0], values[-1])
        case "rotate", [_] | [_, _, _]:
            x, y = values[1:] or (0.0, 0.0)
            return Affine().moved(-x, -y).turned(values[0]).moved(x, y)
        case "skewx" | "skewy", [angle] if angle % 180.0 != 90.0:
            sin, cos = sincos_degrees(angle)
            return Affine(c=sin / cos) if kind == "skewx" else Affine(b=sin / cos)
    raise ScenarioError(f"the transform {kind} with {len(values)} numbers is not valid")
