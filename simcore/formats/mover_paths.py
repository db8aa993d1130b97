"""Reads movers' paths from recorded `{x, y, rotate}` samples, from files of one path, and from SVG files."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from simcore.errors import ScenarioError
from simcore.formats.documents import in_file, read_document, resolve_path
from simcore.formats.overlay import lowercase_keys
from simcore.geometry.maths import distance, heading, sincos_degrees, wrap
from simcore.model import shapes
from simcore.model.base import Coordinate, Table
from simcore.model.problems import dotted, explained

MAX_ROTATING_SAMPLES = 5_000  # Each stretch between two that turn is a curve with a table of its own.
_PAUSE_LENGTH = 1e-7  # px. A path passes over a stretch of no length, so a pause is given this much.
_MAX_HEADING_ERROR = 30.0  # Degrees. A `rotate` this near the way that it travels follows the path.


class Sample(Table):
    """Where a mover is at one tick."""

    x: Coordinate
    y: Coordinate
    rotate: Coordinate = 0.0


def with_mover_paths(level: dict[str, Any], file: Path) -> dict[str, Any]:
    """Returns the level with each path that is a file or a list of samples converted to our own form."""
    if not isinstance(level.get("bodies"), list):
        return level
    bodies = []
    for number, body in enumerate(level["bodies"]):
        path = lowercase_keys(body).get("path") if isinstance(body, dict) else None
        path = (
            {"source": path}
            if isinstance(path, str)
            else lowercase_keys(path)
            if isinstance(path, dict)
            else {}
        )
        points = path.get("points")
        if "source" in path or (isinstance(points, list) and points and isinstance(points[0], dict)):
            with in_file(dotted(("bodies", number, "path"), level, ("level",))):
                body = _with_loaded_path(lowercase_keys(body), path, file)
        bodies.append(body)
    return {**level, "bodies": bodies}


def _with_loaded_path(body: dict[str, Any], path: dict[str, Any], file: Path) -> dict[str, Any]:
    if "source" not in path:
        return _with_sampled_path(body, path, path.pop("points"))
    name = path.pop("source")
    if not isinstance(name, str) or "points" in path or "bezier" in path:
        raise ScenarioError("`source` must be the path of a file, in place of `points` or `bezier`")
    source = resolve_path(file, name)
    if source.suffix.lower() != ".svg":
        data = read_document(source)
        with in_file(source):
            if isinstance(data, dict):
                return {**body, "path": _merged_path(data, path)}
            return _with_sampled_path(body, path, data)
    from simcore.formats.svg import read_svg

    first, *others = read_svg(source)
    if others:
        raise ScenarioError(f"{source}: holds {len(others) + 1} separate lines, and a mover follows one")
    return {**body, "path": {**path, "bezier": [[list(point) for point in curve] for curve in first]}}


def _merged_path(data: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Returns the path that a file holds, by itself or under `path`, with the keys from beside `source`."""
    table = lowercase_keys(data).get("path", data)
    with explained(table):
        path = shapes.Path.model_validate(table)
    replaced = {"speed", "ticks"} if changes.keys() & {"speed", "ticks"} else None
    return {**path.model_dump(mode="json", exclude=replaced, exclude_unset=True), **changes}


def _with_sampled_path(body: dict[str, Any], path: dict[str, Any], data: Any) -> dict[str, Any]:
    """Returns the body with a path through the samples. By default each takes one tick."""
    if isinstance(data, list):
        data = [{"x": p[0], "y": p[1]} if isinstance(p, list) and len(p) == 2 else p for p in data]
    with explained(data):
        samples = TypeAdapter(list[Sample]).validate_python(data)
    if len(samples) < 2:
        raise ScenarioError("needs at least two samples")
    if "speed" not in path:
        path = {"ticks": len(samples) - 1, "pace": "parameter", **path}
    if path.get("face") is not False and len({sample.rotate for sample in samples}) > 1:
        exact = path.get("ticks") == len(samples) - 1 and path.get("pace") == "parameter"
        headings = samples if exact or _first_stray(samples) is None else _facing_forwards(samples)
        body = _turned(body, headings[0].rotate - samples[0].rotate)
        return {**body, "path": {**path, "bezier": _rotating_curves(headings), "face": True}}
    points = [[samples[0].x, samples[0].y]]
    for before, sample in pairwise(samples):
        paused = (before.x, before.y) == (sample.x, sample.y) and "face" not in path
        points.append([sample.x + (_PAUSE_LENGTH if paused and points[-1][0] == sample.x else 0.0), sample.y])
    body = body if "face" in path else _turned(body, samples[0].rotate)
    return {**body, "path": {**path, "points": points}}


def _turned(body: dict[str, Any], degrees: float) -> dict[str, Any]:
    angle = body.get("angle", 0.0)
    return {**body, "angle": angle + degrees} if degrees and type(angle) in (int, float) else body


def _first_stray(samples: list[Sample]) -> int | None:
    """Returns the number of the first sample whose `rotate` does not follow the path."""
    for number, (a, b) in enumerate(pairwise(samples)):
        error = a.rotate + wrap(b.rotate - a.rotate, 180.0) / 2.0 - heading(b.x - a.x, b.y - a.y)
        if (a.x, a.y) != (b.x, b.y) and abs(wrap(error, 180.0)) > _MAX_HEADING_ERROR:
            return number
    return None


def _facing_forwards(samples: list[Sample]) -> list[Sample]:
    """Turns each `rotate` that points back by half a turn: editors write atan(dy/dx), which loses that."""
    turned = []
    for before, one, after in zip([samples[0], *samples], samples, [*samples[1:], samples[-1]], strict=False):
        is_back = abs(wrap(one.rotate - heading(after.x - before.x, after.y - before.y), 180.0)) > 90.0
        turned.append(one.model_copy(update={"rotate": one.rotate + 180.0}) if is_back else one)
    if (number := _first_stray(turned)) is not None:
        raise ScenarioError(
            f"[{number}]: `rotate` does not follow the path, so it plays only at a sample a tick; "
            "drop `speed`, `ticks` and `pace`, or set face = false"
        )
    return turned


def _rotating_curves(samples: list[Sample]) -> list[list[list[float]]]:
    """Returns cubic curves whose heading at each sample is its `rotate`, for a body that faces its path."""
    if len(samples) > MAX_ROTATING_SAMPLES:
        raise ScenarioError(
            f"has too many samples that turn; the limit is {MAX_ROTATING_SAMPLES:,}, or set face = false"
        )
    curves = []
    for a, b in pairwise(samples):
        reach = max(distance((a.x, a.y), (b.x, b.y)) / 3.0, 0.001)
        (sin_a, cos_a), (sin_b, cos_b) = sincos_degrees(a.rotate), sincos_degrees(b.rotate)
        handles = [a.x + reach * cos_a, a.y + reach * sin_a], [b.x - reach * cos_b, b.y - reach * sin_b]
        curves.append([[a.x, a.y], *handles, [b.x, b.y]])
    return curves
