"""Reads Quick, Draw! files, raw or simplified, which hold a drawing on each line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from simcore import limits
from simcore.errors import ScenarioError
from simcore.files import FilePath, os_errors_as, text_stream
from simcore.geometry.maths import Point


class DrawnStroke(list[Point]):
    """A stroke's points. `times` has the milliseconds of each, or is None for a simplified drawing."""

    times: list[float] | None = None


def read_drawings(path: FilePath) -> Iterator[list[DrawnStroke]]:
    """Yields each drawing, with y up and the bottom left corner of its extent at (0, 0)."""
    file, found = Path(path), False
    for number, line in _lines(file):
        try:
            drawing = _drawing(json.loads(line))
        except json.JSONDecodeError as error:
            message = f"not valid JSON: {error.msg} (at column {error.colno})"
            raise ScenarioError(f"{file}: line {number}: {message}") from None
        except (ValueError, RecursionError) as error:
            raise ScenarioError(f"{file}: line {number}: {error}") from None
        found = True
        yield drawing
    if not found:
        raise ScenarioError(f"{file}: the file is empty")


def _lines(file: Path) -> Iterator[tuple[int, str]]:
    """Yields the non-blank lines. These files run to gigabytes, so the size limit is on each line."""
    with (
        os_errors_as(file, "read", ScenarioError),
        file.open("rb") as stream,
        text_stream(stream, errors="replace") as text,  # Only numbers matter, so a garbled word does no harm.
    ):
        for number, line in enumerate(iter(lambda: text.readline(limits.FILE_BYTES + 1), ""), 1):
            if len(line) > limits.FILE_BYTES:
                limit = limits.FILE_BYTES >> 20
                raise ScenarioError(f"{file}: line {number} is longer than the limit of {limit} MB")
            if line.strip():
                yield number, line


def _drawing(record: Any) -> list[DrawnStroke]:
    if isinstance(record, dict):
        record = next((value for key, value in record.items() if key.lower() == "drawing"), None)
    if not isinstance(record, list):
        raise ValueError("must be a Quick, Draw! record, with a list of strokes as `drawing`")
    for number, columns in enumerate(record):
        _check(columns, f"drawing[{number}]")
    drawn = [columns for columns in record if columns[0]]
    left = min((min(columns[0]) for columns in drawn), default=0)
    bottom = max((max(columns[1]) for columns in drawn), default=0)
    strokes = []
    for xs, ys, *times in drawn:
        stroke = DrawnStroke((float(x - left), float(bottom - y)) for x, y in zip(xs, ys, strict=True))
        stroke.times = [float(time) for time in times[0]] if times else None
        strokes.append(stroke)
    return strokes


def _check(columns: Any, place: str) -> None:
    if not (isinstance(columns, list) and len(columns) in (2, 3) and all(type(c) is list for c in columns)):
        raise ValueError(f"{place}: must be [xs, ys] or [xs, ys, times]")
    if len({len(column) for column in columns}) > 1:
        raise ValueError(f"{place}: its lists differ in length")
    if len(columns[0]) > limits.STROKE_POINTS:
        raise ValueError(f"{place}: has too many points; the limit is {limits.STROKE_POINTS:,}")
    for column, most in zip(columns, (limits.COORDINATE, limits.COORDINATE, 1 << 53), strict=False):
        for value in column:
            if type(value) not in (int, float) or not abs(value) <= most:
                raise ValueError(f"{place}: {value!r:.40} is not a number within ±{most:,}")
