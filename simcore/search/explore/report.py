"""Sums up an exploration in a few lines, and as an HTML page."""

from collections.abc import Iterator
from html import escape

from simcore.compare.formatting import pluralize
from simcore.search.explore.archive import Archive
from simcore.search.explore.exploring import Exploration, Log
from simcore.search.explore.parts import Parts
from simcore.search.explore.walker import GRID
from simcore.subjects import subject_of
from simcore.viewer.html_page import as_url, page, table

_PARTS_SHOWN = 20
_STYLE = """<style>
.tests { display: grid; grid-template-columns: repeat(auto-fill, minmax(260px, 1fr)); gap: 0 12px; }
.tests img { width: 100%; border-radius: 4px; }
.tests h3 { margin-top: 4px; }
.curve, .map { width: 100%; background: var(--panel); }
.curve { height: 200px; fill: none; stroke: var(--line); }
.curve * { vector-effect: non-scaling-stroke; }
.curve polyline { stroke: var(--good); stroke-width: 2; }
.map { max-height: 420px; fill: var(--accent); shape-rendering: crispEdges; }
.axis { display: flex; justify-content: space-between; color: var(--dim); font-size: 13px; }
</style>"""


def summary(result: Exploration) -> Iterator[str]:
    reached = f"It reached {result.coverage:.0%} of {result.statements:,} statements"
    late = ", until the time limit" if result.timed_out else ""
    yield f"{reached} in {result.searched:,} ticks{', until you stopped it' if result.interrupted else late}."
    added = f"It wrote {pluralize(len(result.tests), 'test')}" if result.tests else "It had no test to add"
    found = pluralize(len(result.findings), "bug")
    yield f"{added}, and found {found}. The suite runs {result.suite_coverage:.0%} of the statements."


def exploration_page(name: str, result: Exploration, log: Log) -> str:
    return page("Exploration", _sections(name, result, log))


def _sections(name: str, result: Exploration, log: Log) -> Iterator[str]:
    yield f"{_STYLE}<h1>Exploring {escape(name)}</h1><p>{' '.join(summary(result))}</p>"
    yield from (f"<p>Note: {escape(note)}</p>" for note in result.notes)
    for finding in result.findings:
        first, _, rest = map(escape, finding.text.partition("\n"))
        details = f"<pre>{rest}</pre>" if rest else ""
        yield f'<div class="card"><b class="other">{first}</b>{details}</div>'
    yield from _curve(log.history, result.statements)
    yield '<h2>Tests</h2><div class="tests">' if result.tests else "<div>"
    for test in result.tests:
        moment, comment = log.moments.get(test), escape(log.comments[test])
        pictures = subject_of(moment).pictures([moment.ticks]) if moment else ()  # These hide masked text.
        image = "".join(f'<img src="{as_url(one)}" alt="The game during this test">' for _, one in pictures)
        yield f'<div class="card">{image}<h3>{escape(test.name)}</h3><p>{comment}</p></div>'
    yield "</div>"
    yield from _map(log.archive, log.y_down)
    yield from _unreached(log.archive)


def _curve(history: list[tuple[int, int]], statements: int) -> Iterator[str]:
    if history and statements:
        last = history[-1][0]
        points = " ".join(f"{100 * x / last:.2f},{100 - 100 * y / statements:.2f}" for x, y in history)
        yield f"""<h2>Coverage over time</h2>
            <p>The share of statements reached. The lines are at 25, 50 and 75%.</p>
            <figure><svg class="curve" viewBox="0 0 100 100" preserveAspectRatio="none" role="img"
            aria-label="Coverage over time"><path d="M0 25H100M0 50H100M0 75H100"/>
            <polyline points="0,100 {points}"/></svg>
            <div class="axis"><span>0</span><span>{last:,} ticks</span></div></figure>"""


def _map(archive: Archive, y_down: bool) -> Iterator[str]:
    for name in archive.roamers()[:1]:
        visits = {bucket[:2]: entry.visits for bucket, entry in archive.groups["place", name].items()}
        if "#" in name:  # One of many may have flown far off.
            visits = {at: times for at, times in visits.items() if times > 1} or visits
        (left, right), (top, bottom) = ((min(axis), max(axis)) for axis in zip(*visits, strict=True))
        most = max(visits.values())
        squares = "".join(
            f'<path d="M{x} {y if y_down else top + bottom - y}h1v1h-1z" '
            f'opacity="{0.2 + 0.8 * (times / most) ** 0.5:.2f}"/>'
            for (x, y), times in visits.items()
        )
        yield f"""<h2>Where it went</h2>
            <p>The places of <code>{escape(name)}</code>, in squares of {GRID} px, brighter where it was more
            often. x is from {left * GRID:,} to {(right + 1) * GRID:,}, and y from {top * GRID:,} to
            {(bottom + 1) * GRID:,}.</p>
            <figure><svg class="map" viewBox="{left} {top} {right - left + 1} {bottom - top + 1}" role="img"
            aria-label="Map">{squares}</svg></figure>"""


def _unreached(archive: Archive) -> Iterator[str]:
    every = {(file, line) for file, lines in archive.statements.items() for line in lines}
    if parts := Parts(archive.root, archive.statements).grouped(every - archive.lines.keys())[:_PARTS_SHOWN]:
        yield "<h2>Never reached</h2><p>The largest parts that no play ran. Play these by hand.</p>"
        rows = ([escape(f"{one.name} ({one.file}:{one.line})"), str(one.statements)] for one in parts)
        yield table(("in", "statements"), rows)
