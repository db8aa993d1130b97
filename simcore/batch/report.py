"""A batch's results as one HTML page."""

import json
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from simcore.batch.plan import Source
from simcore.batch.tally import DRAWINGS_KEPT, Counts, Tally
from simcore.errors import SimcoreError
from simcore.files import replacing
from simcore.geometry.boxes import box_around, box_of_boxes, grown
from simcore.model.level import Level
from simcore.model.scenario import Scenario
from simcore.runner.playback import exact_frames
from simcore.viewer import drawing, palette
from simcore.viewer.scenery import Line, Scenery
from simcore.viewer.svg import svg

_MOST_ROWS = 500  # In one table.
_MOST_PICTURES = 24
_WIDTH = 720
_WON, _OTHER = palette.ROLES["goal"], palette.ROLES["hazard"]

_RULE = palette.ROLES["solid"]
_STYLE = f"""
:root {{ color-scheme: dark }}
body {{ margin: 0 auto; max-width: 860px; padding: 16px; font: 15px/1.5 system-ui, sans-serif;
       background: {palette.BACKGROUND}; color: {palette.HERO}; overflow-wrap: anywhere }}
h1 {{ font-size: 24px }}
h2 {{ font-size: 18px; margin: 32px 0 4px }}
p {{ color: {palette.JOINT}; margin: 4px 0 12px }}
li {{ white-space: pre-wrap }}
svg {{ max-width: 100%; height: auto; border: 1px solid {_RULE} }}
table {{ border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }}
th {{ color: {palette.JOINT}; font-weight: 500 }}
th, td {{ padding: 4px 8px; text-align: right; white-space: nowrap; border-bottom: 1px solid {_RULE} }}
th:first-child, td:first-child {{ text-align: left; padding-left: 0 }}
.scroll {{ overflow-x: auto }}
.bar {{ display: inline-block; width: 96px; height: 8px; margin-left: 8px; background: {_RULE} }}
.bar i {{ display: block; height: 100%; background: {_WON} }}
.won {{ color: {_WON} }}
.other {{ color: {_OTHER} }}
"""


def write_report(tally: Tally, path: Path) -> None:
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    page = f'<!doctype html><html lang="en">{head}<title>Batch report</title><style>{_STYLE}</style>\n'
    with replacing(path) as file:
        file.write((page + "\n".join(_sections(tally))).encode("ascii", "xmlcharrefreplace"))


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
    rows = [_row("th", heads)]
    for name, c in list(groups.items())[:_MOST_ROWS]:
        rate = f'{c.win_rate:.1%}<span class="bar"><i style="width:{c.win_rate:.1%}"></i></span>'
        numbers = (f"{n:,}" for n in (c.jobs, c.won, c.lost, c.undecided, c.errors, c.failed))
        rows.append(_row("td", (escape(name), rate, *numbers)))
    more = f"<p>and {len(groups) - _MOST_ROWS:,} more</p>" if len(groups) > _MOST_ROWS else ""
    return f'<div class="scroll"><table>{"".join(rows)}</table></div>{more}'


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"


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
        blots.append(drawing.Blot([], lines, _WON if won else _OTHER, 0.9 if won else 0.4))
    blots += drawing.moving_blots(scenery, start, lens)
    return svg(blots, lens.size).decode()
