"""Formats audits as a table and as an HTML page."""

from collections.abc import Iterator, Sequence
from html import escape

from simcore.compare.formatting import pluralize
from simcore.search.audit.findings import Audit
from simcore.viewer.html_page import page, table

_COLUMN_MEANINGS = {
    "won": "Whether the level's own script, or a search, wins it.",
    "no input": "Whether it is won with no input at all.",
    "lazy stroke": "Whether it is won by drawing a single dot.",
    "least ink": "The least ink that any win used.",
    "robustness": "How often the level's script still wins when its inputs are changed slightly.",
    "tightest": "The narrowest range of ticks in which one of the script's key presses must come.",
    "pickups": "How many of the pickups some run collected.",
}
_COLUMNS = "level", *_COLUMN_MEANINGS, "findings"
_PROGRAM_COLUMNS = "program", "statements reached", "findings"
_GLOSSARY = _COLUMN_MEANINGS | {"-": "The measure does not apply, or the budget ran out before it."}
_ANSWERS = {True: "wins", False: "no", None: "-"}


def tables(audits: Sequence[Audit]) -> list[list[Sequence[str]]]:
    """Returns a table of the levels and one of the programs, if there are any. Headings come first."""
    levels = [_cells(one) for one in audits if not one.is_program]
    programs = [
        (one.scenario, *(("-", "error") if one.error else (f"{one.coverage:.0%}", str(len(one.findings)))))
        for one in audits
        if one.is_program
    ]
    return [[heads, *rows] for heads, rows in ((_COLUMNS, levels), (_PROGRAM_COLUMNS, programs)) if rows]


def _cells(audit: Audit) -> tuple[str, ...]:
    if audit.error:
        return audit.scenario, *["-"] * (len(_COLUMNS) - 2), "error"
    tightest = min((w for w in audit.windows if w.first), key=lambda w: w.width, default=None)
    return (
        audit.scenario,
        {True: "yes", False: "not found", None: "-"}[audit.solved],
        _ANSWERS[audit.no_input_wins],
        _ANSWERS[audit.lazy_stroke_wins],
        "-" if audit.least_ink is None else f"{audit.least_ink:,.0f} px",
        "-" if audit.jitter_win_rate is None else f"{audit.jitter_win_rate:.0%}",
        f"{tightest.size} {'ticks' if tightest.width > 1 else 'tick'}" if tightest else "-",
        f"{audit.pickups_reached} of {audit.pickups}" if audit.pickups else "-",
        str(len(audit.findings)),
    )


def puzzle_measures(audit: Audit) -> Iterator[str]:
    """Yields a sentence for each measure of a drawing or placing puzzle."""
    if audit.random_win_interval:
        low, high = audit.random_win_interval
        rate = f"{audit.random_win_rate:.1%} of {audit.random_tries} random tries win"
        yield f"{rate} ({low:.1%} to {high:.1%}, with 95% confidence)"
    if audit.random_tries and audit.best_margin is not None:
        yield f"the most robust answer wins {audit.best_margin:.0%} of jittered runs"
    if audit.least_ink_with_margin:
        yield f"the least ink that wins robustly is {audit.least_ink_with_margin:,.0f} px"


def notes(audit: Audit) -> Iterator[str]:
    """Yields what the reader should know besides the findings."""
    if audit.error:
        yield audit.error
    if audit.is_program and audit.random_runs:
        yield f"{pluralize(audit.random_runs, 'run')} of random play, in {audit.searched:,} ticks"
    if audit.script_wins is False:
        yield "its own script does not win, so jitter and windows were not measured"
    if audit.timed_out:
        yield "the time limit cut the audit short"


def audit_page(audits: Sequence[Audit]) -> str:
    return page("Audit", _sections(audits))


def _sections(audits: Sequence[Audit]) -> Iterator[str]:
    noun = "scenario" if any(audit.is_program for audit in audits) else "level"
    findings = sum(len(audit.findings) for audit in audits)
    yield f"<h1>Audit</h1><p>{pluralize(len(audits), noun)}, {pluralize(findings, 'finding')}.</p>"
    yield from (_table(heads, rows) for heads, *rows in tables(audits))
    terms = "".join(f"<div><dt>{term}</dt><dd>{text}</dd></div>" for term, text in _GLOSSARY.items())
    if not all(audit.is_program for audit in audits):
        yield f'<details><summary>What the columns mean</summary><dl class="fields">{terms}</dl></details>'
    for audit in audits:
        yield f"<h2>{escape(audit.scenario)}</h2>"
        runs = pluralize(audit.random_runs, "run")
        yield f"<p>{audit.searched:,} ticks searched; {runs} of random play.</p>"
        items = [f'<li class="other">{escape(finding.text)}</li>' for finding in audit.findings]
        items += [f"<li>{escape(note)}</li>" for note in notes(audit)]
        yield f"<ul>{''.join(items)}</ul>" if items else '<p class="won">Nothing found.</p>'
        yield from (f"<p>{escape(line[0].upper() + line[1:])}.</p>" for line in puzzle_measures(audit))
        if audit.windows:
            rows = [
                (f"script[{w.input}]", w.key, w.tick, f"{w.first} to {w.last}", w.size) for w in audit.windows
            ]
            yield _table(("input", "key", "tick", "wins at", "window"), rows)


def _table(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return table(heads, ([escape(str(cell)) for cell in row] for row in rows))
