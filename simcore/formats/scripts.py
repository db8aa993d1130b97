"""Reads script files, and the drawings that a script names."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from simcore import limits
from simcore.errors import ScenarioError
from simcore.formats.documents import in_file, read_document, resolve_path
from simcore.formats.overlay import lowercase_keys
from simcore.formats.quickdraw import DrawnStroke, read_drawings
from simcore.geometry.affine import Affine
from simcore.geometry.boxes import box_around
from simcore.geometry.maths import Box, Point
from simcore.model.base import Area, Count, Flag, Table, Tick
from simcore.model.level import Level
from simcore.model.problems import explained

_FLATNESS = 0.1  # px that a line may stray from the SVG curve that it stands for.
_NO_EXTENT = 1e-100  # Below this, the scale could overflow.


class Drawing(Table):
    """The strokes of a Quick, Draw! or SVG file."""

    tick: Tick
    drawing: str = Field(description="A path, relative to this file.")
    number: Annotated[Count, Field(ge=1)] = Field(1, description="Which drawing of the file, from 1.")
    area: Area | None = Field(None, description="Scales it to fit here, keeping its proportions.")
    timed: Flag | None = Field(None, description="Draws at the recorded pace; true if the file has times.")


def read_script(file: Path) -> list[Any]:
    if file.suffix.lower() in (".svg", ".ndjson"):
        return [{"tick": 0, "drawing": file.name}]
    data = read_document(file)
    script = lowercase_keys(data).get("script") if isinstance(data, dict) else data
    if not isinstance(script, list):
        raise ScenarioError(f"{file}: must hold a list of inputs, by itself or as `script`")
    return script


def with_drawings(script: list[Any], file: Path, level: Any) -> list[Any]:
    """Returns the script with each `drawing` replaced by the inputs that draw it."""
    rate = level.get("tick_rate") if isinstance(level, dict) else None
    if not isinstance(rate, int | float) or not 0 < rate <= limits.TICKS:
        rate = Level.model_fields["tick_rate"].default
    inputs = []
    for number, item in enumerate(script):
        if not isinstance(item, dict) or "drawing" not in lowercase_keys(item):
            inputs.append(item)
            continue
        with explained(item, "script", number):
            spec = Drawing.model_validate(item)
        with in_file(f"script[{number}]"):
            inputs += _inputs(spec, resolve_path(file, spec.drawing), rate)
    return inputs


def _inputs(spec: Drawing, file: Path, rate: float) -> Iterator[dict[str, Any]]:
    strokes = _svg_strokes(file, spec) if file.suffix.lower() == ".svg" else _recorded_strokes(file, spec)
    place = _fit_transform([point for stroke in strokes for point in stroke], spec.area)
    start = min((min(stroke.times) for stroke in strokes if stroke.times), default=0.0)
    tick = spec.tick
    for stroke in strokes:
        points = [list(place(point)) for point in stroke]
        if spec.timed and not stroke.times:
            raise ScenarioError(f"{file}: has no times to draw by; drop `timed`")
        if spec.timed is False or not stroke.times:
            yield {"tick": tick, "stroke": points}
            continue
        for number, (point, time) in enumerate(zip(points, stroke.times, strict=True)):
            tick = max(tick, spec.tick + int((time - start) * rate / 1000.0))
            yield {"tick": tick, "pen": "move" if number else "down", "at": point}
        yield {"tick": tick, "pen": "up", "at": points[-1]}


def _recorded_strokes(file: Path, spec: Drawing) -> list[DrawnStroke]:
    count = 0
    for count, drawing in enumerate(islice(read_drawings(file), spec.number), 1):
        if count == spec.number:
            return drawing
    raise ScenarioError(f"{file}: has no drawing {spec.number}; it holds {count:,}")


def _svg_strokes(file: Path, spec: Drawing) -> list[DrawnStroke]:
    from simcore.formats.svg import read_svg
    from simcore.geometry.bezier import flatten

    if spec.number != 1:
        raise ScenarioError(f"{file}: an SVG file is one drawing; drop `number`")
    paths = read_svg(file)
    scale = _fit_transform([point for path in paths for curve in path for point in curve], spec.area).a
    return [
        DrawnStroke([path[0][0], *(p for curve in path for p in flatten(curve, _FLATNESS / scale)[1:])])
        for path in paths
    ]


def _fit_transform(points: Sequence[Point], area: Box | None) -> Affine:
    if not area or not points:
        return Affine()
    x0, y0, x1, y1 = box_around(points)
    sides = ((area[2] - area[0], x1 - x0), (area[3] - area[1], y1 - y0))
    if min(room for room, _ in sides) < limits.SMALLEST:
        raise ScenarioError(f"area: must be at least {limits.SMALLEST} px each way")
    scale = min((room / side for room, side in sides if side > _NO_EXTENT), default=1.0)
    centred = Affine().moved(-(x0 + x1) / 2.0, -(y0 + y1) / 2.0).scaled(scale, scale)
    return centred.moved((area[0] + area[2]) / 2.0, (area[1] + area[3]) / 2.0)
