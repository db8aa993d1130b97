"""Reads Bézier control points, and samples their curve as `{x, y, rotate}`."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from simcore.formats.documents import in_file, read_document
from simcore.formats.mover_paths import MAX_ROTATING_SAMPLES
from simcore.formats.overlay import lowercase_keys
from simcore.geometry.bezier import Route
from simcore.geometry.maths import Point
from simcore.model import shapes
from simcore.model.base import Controls
from simcore.model.problems import Problem, explained


def load_controls(file: Path) -> list[Point]:
    """Reads control points from a file that lists `[x, y]` or `{x, y}`."""
    data = read_document(file)
    with in_file(file), explained(data):
        pairs = [_pair(item, number) for number, item in enumerate(data)] if isinstance(data, list) else data
        return TypeAdapter[list[Point]](Controls).validate_python(pairs)


def _pair(item: Any, number: int) -> Any:
    if not isinstance(item, dict):
        return item
    table = lowercase_keys(item)
    if "x" not in table or "y" not in table:
        raise Problem("needs both x and y", number)
    return table["x"], table["y"]


def sample_curve(controls: list[Point], steps: int, even: bool) -> list[dict[str, float]]:
    """Returns `steps` + 1 samples, evenly spaced by distance if `even` and else by parameter."""
    return _samples(Route([controls]), steps, even)


def sample_mover_path(path: shapes.Path, tick_rate: int) -> list[dict[str, float]]:
    """Returns a sample for each tick of one way along the path, or as many as a mover can load."""
    route = Route(path.curves())
    ticks = path.ticks or round(route.length / (path.speed or 1.0) * tick_rate) or 1
    samples = _samples(route, min(ticks, MAX_ROTATING_SAMPLES - 1), path.pace == "distance")
    return samples if path.face else [{**sample, "rotate": 0.0} for sample in samples]


def _samples(route: Route, steps: int, even: bool) -> list[dict[str, float]]:
    places = (route.locate(step / steps, even) for step in range(steps + 1))
    return [
        dict(zip(("x", "y", "rotate"), (*curve.point(t), curve.heading(t)), strict=True))
        for curve, t in places
    ]
