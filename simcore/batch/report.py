"""Writes a batch's results as an HTML page."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from simcore.batch.attempts_report import AttemptsReport
from simcore.batch.summary import BatchStats, Counts, format_win_rate
from simcore.files import atomic_write
from simcore.viewer.html_page import page, table

_MAX_TABLE_ROWS = 500  # In one table.


def write_report(stats: BatchStats, rows: Path, path: Path) -> None:
    """Writes the report of the batch whose results are in the file `rows`."""
    text = page("Batch report", _sections(stats, rows), "batch/report-page.js" if stats.drawings else None)
    with atomic_write(path) as file:
        file.write(text.encode())


def _sections(stats: BatchStats, rows: Path) -> Iterator[str]:
    total = stats.summary.total
    yield f"<h1>Batch report</h1><p>{total.jobs:,} jobs; {total.won:,} won ({format_win_rate(total)}).</p>"
    yield "<h2>By level</h2>" + _table("scenario", stats.summary.scenarios)
    if commands := stats.solve_commands()[:_MAX_TABLE_ROWS]:
        yield "<p>Where no job won, a search may still find a way:</p>"
        yield f'<pre class="card">{escape(chr(10).join(commands))}</pre>'
    for key, values in stats.values.items():
        yield f"<h2>By {escape(key)}</h2>"
        safe = escape(stats.describe_safe_ranges(key))
        yield f"<p>Values at which every job meets its <code>expect</code>: <b>{safe}</b></p>"
        yield _table("value", values)
    if stats.drawings:
        yield from AttemptsReport(stats, rows).sections()
    if stats.errors:
        items = (f"<li>{count:,} × {escape(error)}</li>" for error, count in stats.errors.most_common())
        yield f"<h2>Errors</h2><ul>{''.join(items)}</ul>"


def _table(subject: str, groups: dict[str, Counts]) -> str:
    headings = (subject, "win rate", "jobs", "won", "lost", "undecided", "errors", "broke expect")
    rows = []
    for name, c in list(groups.items())[:_MAX_TABLE_ROWS]:
        rate = f'{format_win_rate(c)}<span class="bar"><i style="width:{c.win_rate:.1%}"></i></span>'
        numbers = (f"{n:,}" for n in (c.jobs, c.won, c.lost, c.undecided, c.errors, c.failed))
        rows.append((escape(name), rate, *numbers))
    more = f"<p>and {len(groups) - _MAX_TABLE_ROWS:,} more</p>" if len(groups) > _MAX_TABLE_ROWS else ""
    return table(headings, rows) + more
