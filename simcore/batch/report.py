"""Writes a batch's results as an HTML page."""

import json
from collections.abc import Iterator
from html import escape
from pathlib import Path

from simcore.batch.html_page import OTHER, WON, page, table
from simcore.batch.plan import ScenarioSource
from simcore.batch.summary import DRAWINGS_KEPT, BatchStats, Counts
from simcore.errors import SimcoreError
from simcore.files import atomic_write
from simcore.geometry.boxes import box_around, box_of_boxes, grown
from simcore.model.level import Level
from simcore.model.scenario import Scenario
from simcore.runner.playback import exact_frames
from simcore.viewer import drawing
from simcore.viewer.display_list import DisplayList
from simcore.viewer.drawables import Polyline
from simcore.viewer.svg import to_svg

_MAX_TABLE_ROWS = 500  # In one table.
_MAX_PICTURES = 24
_WIDTH = 720


def write_report(stats: BatchStats, path: Path) -> None:
    with atomic_write(path) as file:
        file.write(page("Batch report", _sections(stats)).encode())


def _sections(stats: BatchStats) -> Iterator[str]:
    total = stats.summary.total
    yield f"<h1>Batch report</h1><p>{total.jobs:,} jobs; {total.won:,} won ({total.win_rate:.1%}).</p>"
    yield "<h2>By level</h2>" + _table("scenario", stats.summary.scenarios)
    for key, values in stats.values.items():
        yield f"<h2>By {escape(key)}</h2>"
        safe = escape(stats.describe_safe_ranges(key))
        yield f"<p>Values at which every job meets its <code>expect</code>: <b>{safe}</b></p>"
        yield _table("value", values)
    drawn = [s for s in stats.plan.sources if any((s.name, won) in stats.drawings for won in (True, False))]
    for source in drawn[:_MAX_PICTURES]:
        yield f"<h2>Strokes on {escape(source.name)}</h2>"
        yield (
            f'<p>Up to {DRAWINGS_KEPT} each of those that <span class="won">won (bold)</span> and those that '
            f'<span class="other">did not (faint)</span>, as given, over the level as written.</p>'
        )
        try:
            yield _picture(stats, source)
        except SimcoreError as error:  # It may run only with the values that were varied.
            yield f"<p>The level as written cannot be shown: {escape(str(error))}</p>"
    if len(drawn) > _MAX_PICTURES:
        yield f"<p>{len(drawn) - _MAX_PICTURES:,} more levels are not pictured.</p>"
    if stats.errors:
        items = (f"<li>{count:,} × {escape(error)}</li>" for error, count in stats.errors.most_common())
        yield f"<h2>Errors</h2><ul>{''.join(items)}</ul>"


def _table(subject: str, groups: dict[str, Counts]) -> str:
    headings = (subject, "win rate", "jobs", "won", "lost", "undecided", "errors", "broke expect")
    rows = []
    for name, c in list(groups.items())[:_MAX_TABLE_ROWS]:
        rate = f'{c.win_rate:.1%}<span class="bar"><i style="width:{c.win_rate:.1%}"></i></span>'
        numbers = (f"{n:,}" for n in (c.jobs, c.won, c.lost, c.undecided, c.errors, c.failed))
        rows.append((escape(name), rate, *numbers))
    more = f"<p>and {len(groups) - _MAX_TABLE_ROWS:,} more</p>" if len(groups) > _MAX_TABLE_ROWS else ""
    return table(headings, rows) + more


def _picture(stats: BatchStats, source: ScenarioSource) -> str:
    display_list = DisplayList(Level.model_validate(json.loads(source.text)["level"]))
    kept = {won: stats.drawings.get((source.name, won), []) for won in (False, True)}
    area = box_of_boxes(
        [display_list.extent, *(box_around(s) for group in kept.values() for d in group for s in d)]
    )
    x0, y0, x1, y1 = area = grown(area, 0.03 * max(area[2] - area[0], area[3] - area[1], 1.0))
    viewport = drawing.Viewport(area, (_WIDTH, round(min(max(_WIDTH * (y1 - y0) / (x1 - x0), 80), _WIDTH))))
    start = next(exact_frames(Scenario.model_construct(level=display_list.level, ticks=0)))
    shapes = list(drawing.static_shapes(display_list, 0, viewport))
    for won, drawings in kept.items():
        lines = [
            Polyline(viewport.points(stroke), 1.25 if won else 0.5) for one in drawings for stroke in one
        ]
        shapes.append(drawing.FilledShape([], lines, WON if won else OTHER, 0.9 if won else 0.4))
    shapes += drawing.moving_shapes(display_list, start, viewport)
    return to_svg(shapes, viewport.size).decode()
