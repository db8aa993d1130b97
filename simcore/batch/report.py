"""A batch's results as one HTML page."""

import json
from collections.abc import Iterator
from html import escape
from pathlib import Path

from simcore.batch.page import OTHER, WON, page, table
from simcore.batch.plan import Source
from simcore.batch.tally import DRAWINGS_KEPT, Counts, Tally
from simcore.errors import SimcoreError
from simcore.files import atomic_write
from simcore.geometry.boxes import box_around, box_of_boxes, grown
from simcore.model.level import Level
from simcore.model.scenario import Scenario
from simcore.runner.playback import exact_frames
from simcore.viewer import drawing
from simcore.viewer.scenery import Line, Scenery
from simcore.viewer.svg import svg

_MOST_ROWS = 500  # In one table.
_MOST_PICTURES = 24
_WIDTH = 720


def write_report(tally: Tally, path: Path) -> None:
    with atomic_write(path) as file:
        file.write(page("Batch report", _sections(tally)).encode())


def _sections(tally: Tally) -> Iterator[str]:
    total = tally.summary.total
    yield f"<h1>Batch report</h1><p>{total.jobs:,} jobs; {total.won:,} won ({total.win_rate:.1%}).</p>"
    yield "<h2>By level</h2>" + _table("scenario", tally.summary.scenarios)
    for key, values in tally.values.items():
        yield f"<h2>By {escape(key)}</h2>"
        safe = escape(tally.safe_words(key))
        yield f"<p>Values at which every job meets its <code>expect</code>: <b>{safe}</b></p>"
        yield _table("value", values)
    drawn = [s for s in tally.plan.sources if any((s.name, won) in tally.drawings for won in (True, False))]
    for source in drawn[:_MOST_PICTURES]:
        yield f"<h2>Strokes on {escape(source.name)}</h2>"
        yield (
            f'<p>Up to {DRAWINGS_KEPT} each of those that <span class="won">won (bold)</span> and those that '
            f'<span class="other">did not (faint)</span>, as given, over the level as written.</p>'
        )
        try:
            yield _picture(tally, source)
        except SimcoreError as error:  # It may run only with the values that were varied.
            yield f"<p>The level as written cannot be shown: {escape(str(error))}</p>"
    if len(drawn) > _MOST_PICTURES:
        yield f"<p>{len(drawn) - _MOST_PICTURES:,} more levels are not pictured.</p>"
    if tally.errors:
        items = (f"<li>{count:,} × {escape(error)}</li>" for error, count in tally.errors.most_common())
        yield f"<h2>Errors</h2><ul>{''.join(items)}</ul>"


def _table(subject: str, groups: dict[str, Counts]) -> str:
    heads = (subject, "win rate", "jobs", "won", "lost", "undecided", "errors", "broke expect")
    rows = []
    for name, c in list(groups.items())[:_MOST_ROWS]:
        rate = f'{c.win_rate:.1%}<span class="bar"><i style="width:{c.win_rate:.1%}"></i></span>'
        numbers = (f"{n:,}" for n in (c.jobs, c.won, c.lost, c.undecided, c.errors, c.failed))
        rows.append((escape(name), rate, *numbers))
    more = f"<p>and {len(groups) - _MOST_ROWS:,} more</p>" if len(groups) > _MOST_ROWS else ""
    return table(heads, rows) + more


def _picture(tally: Tally, source: Source) -> str:
    scenery = Scenery(Level.model_validate(json.loads(source.text)["level"]))
    kept = {won: tally.drawings.get((source.name, won), []) for won in (False, True)}
    area = box_of_boxes(
        [scenery.extent, *(box_around(s) for group in kept.values() for d in group for s in d)]
    )
    x0, y0, x1, y1 = area = grown(area, 0.03 * max(area[2] - area[0], area[3] - area[1], 1.0))
    lens = drawing.Lens(area, (_WIDTH, round(min(max(_WIDTH * (y1 - y0) / (x1 - x0), 80), _WIDTH))))
    start = next(exact_frames(Scenario.model_construct(level=scenery.level, ticks=0)))
    blots = list(drawing.fixed_blots(scenery, 0, lens))
    for won, drawings in kept.items():
        lines = [Line(lens.points(stroke), 1.25 if won else 0.5) for one in drawings for stroke in one]
        blots.append(drawing.Blot([], lines, WON if won else OTHER, 0.9 if won else 0.4))
    blots += drawing.moving_blots(scenery, start, lens)
    return svg(blots, lens.size).decode()
