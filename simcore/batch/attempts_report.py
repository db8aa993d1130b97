"""Builds the part of a batch's report that pictures strokes or placements, and leads to their runs."""

import json
import math
import shlex
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from html import escape
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from simcore.batch.blocks import Row
from simcore.batch.plan import ScenarioSource
from simcore.batch.rerun import rerun_row
from simcore.batch.summary import DRAWINGS_KEPT, BatchStats
from simcore.compare.formatting import pluralize
from simcore.errors import SimcoreError
from simcore.geometry.boxes import box_around, box_of_boxes, grown
from simcore.geometry.convex import Pose
from simcore.geometry.maths import Point
from simcore.model.level import Level
from simcore.model.scenario import Scenario
from simcore.replay.replay import Replay
from simcore.subjects.level.playback import exact_frames
from simcore.viewer import drawing, palette
from simcore.viewer.bundle import data_script, read_asset
from simcore.viewer.display_list import DisplayList
from simcore.viewer.drawables import Drawable, Polyline
from simcore.viewer.html_page import table
from simcore.viewer.pages import runs_page
from simcore.viewer.svg import to_svg

MAX_RUNS = 48  # That the page holds, of all levels together.
MAX_RUN_BYTES = 4 << 20

_MAX_PICTURES = 24
_WIDTH = 720
_WON, _OTHER = palette.ROLES["goal"], palette.ROLES["hazard"]


class AttemptsReport:
    """The sections for a batch whose rows are in the file `rows`. It runs a sample of the winners again."""

    def __init__(self, stats: BatchStats, rows: Path) -> None:
        self._stats, self._rows = stats, rows
        self._drawn = [s for s in stats.plan.sources if self._kept(s, True) or self._kept(s, False)]
        self._sample: list[int] = []  # The jobs whose runs the page holds.
        self._viewer, count = runs_page(self._rerun_sample(), MAX_RUN_BYTES)
        del self._sample[count:]
        self._jobs: dict[int, dict[str, Any]] = {}

    def sections(self) -> Iterator[str]:
        for number, source in enumerate(self._drawn[:_MAX_PICTURES]):
            rows = [*self._kept(source, False), *self._kept(source, True)]
            yield f"<h2>{'Strokes' if rows[0]['drawn'] else 'Placements'} on {escape(source.name)}</h2>"
            yield (
                '<p>Jobs that <span class="won">won are bold</span>, and those that '
                f'<span class="other">did not are faint</span>; up to {DRAWINGS_KEPT} of each are shown. '
                "Click one to watch its run, or to get the command that runs it again.</p>"
            )
            self._jobs |= {row["job"]: self._job(row) for row in rows}
            try:
                yield f'<figure data-picture="{number}">{self._picture(number, source, rows)}</figure>'
            except SimcoreError as error:  # It may run only with the values that were varied.
                yield f"<p>The level as written cannot be shown: {escape(str(error))}</p>"
            if winners := self._kept(source, True):
                yield self._winners_table(winners)
        if len(self._drawn) > _MAX_PICTURES:
            yield f"<p>{pluralize(len(self._drawn) - _MAX_PICTURES, 'more level')} not pictured.</p>"
        yield read_asset("batch/dialog.html")
        yield data_script({"jobs": self._jobs, "viewer": self._viewer if self._sample else None})

    def _kept(self, source: ScenarioSource, won: bool) -> list[Row]:
        return self._stats.drawings.get((source.name, won), [])

    def _rerun_sample(self) -> Iterator[tuple[str, Replay]]:
        """Yields runs of the first winners, taking the levels in turn."""
        turns = zip_longest(*(self._kept(source, True) for source in self._drawn[:_MAX_PICTURES]))
        for row in islice(filter(None, chain.from_iterable(turns)), MAX_RUNS):
            try:
                replay = rerun_row(self._rows, row)
            except SimcoreError:  # The job's command will say why.
                continue
            self._sample.append(row["job"])
            yield f"{row['scenario']}, job {row['job']}", replay

    def _job(self, row: Row) -> dict[str, Any]:
        """Returns what the page's script knows of a job. See web/batch/types.d.ts."""
        job, won = row["job"], row["outcome"] == "won"
        return {
            "title": f"Job {job}: {row['outcome']} at tick {row['ticks']}",
            "won": won,
            "command": shlex.join(
                ["simcore", "rerun", self._rows.as_posix(), f"{job}", "-o", f"{job}.replay"]
            ),
            "run": self._sample.index(job) + 1 if job in self._sample else None,
        }

    def _picture(self, number: int, source: ScenarioSource, rows: list[Row]) -> str:
        display_list = DisplayList(Level.model_validate(json.loads(source.text)["level"]))
        drawables_of = cache(display_list.prefab_drawables)
        marks = [row["drawn"] or list(_placed_outlines(row, drawables_of)) for row in rows]
        area = box_of_boxes([display_list.extent, *map(box_around, chain.from_iterable(marks))])
        x0, y0, x1, y1 = area = grown(area, 0.03 * max(area[2] - area[0], area[3] - area[1], 1.0))
        height = round(min(max(_WIDTH * (y1 - y0) / (x1 - x0), 80), _WIDTH))
        viewport = drawing.Viewport(area, (_WIDTH, height))
        start = next(exact_frames(Scenario.model_construct(level=display_list.level, ticks=0)))
        lines: dict[bool, list[Polyline]] = {False: [], True: []}
        for row, mark in zip(rows, marks, strict=True):
            job = self._jobs[row["job"]]
            strokes = [[(round(x, 1), round(y, 1)) for x, y in viewport.points(s)] for s in mark]
            job |= {"picture": number, "strokes": strokes}
            lines[job["won"]] += [Polyline(stroke, 1.25 if job["won"] else 0.5) for stroke in strokes]
        shapes = [
            *drawing.static_shapes(display_list, 0, viewport),
            drawing.FilledShape([], lines[False], _OTHER, 0.4),
            drawing.FilledShape([], lines[True], _WON, 0.9),
            *drawing.moving_shapes(display_list, start, viewport),
        ]
        return to_svg(shapes, viewport.size).decode()

    def _winners_table(self, winners: list[Row]) -> str:
        keys = list(self._stats.plan.vary)
        lines = (
            (
                f'<button value="{row["job"]}">'
                f"{'Play' if row['job'] in self._sample else 'Command for'} job {row['job']}</button>",
                *(escape(json.dumps(row["params"][key])) for key in keys),
                f"{row['ticks'] or 0:,}",
                f"{row['ink'] or 0:,.0f} px" if row["drawn"] else escape(_describe_placed(row)),
            )
            for row in winners
        )
        headings = "winner", *map(escape, keys), "ticks", "ink" if winners[0]["drawn"] else "placed"
        return f'<div class="winners">{table(headings, lines)}</div>'


def _describe_placed(row: Row) -> str:
    return "; ".join(f"{one['place']} at {one['at']}, {one['angle']}°" for one in row["placed"])


def _placed_outlines(row: Row, drawables_of: Callable[[str], list[Drawable]]) -> Iterator[Sequence[Point]]:
    """Yields the outlines of the objects that a job placed, in the world."""
    for one in row["placed"]:
        (x, y), turn = one["at"], math.radians(one["angle"])
        pose = Pose(x, y, math.cos(turn), math.sin(turn))
        for drawable in drawables_of(one["place"]):
            discs = [drawing.circle_polygon(line[0], r) for line, r in drawable.lines if len(line) == 1]
            closed = ([*loop, loop[0]] for loop in (*drawable.loops, *discs))
            for line in (*closed, *(line for line, _ in drawable.lines if len(line) > 1)):
                yield [pose.to_world(point) for point in line]
