"""Builds the page and tables of an HTML report."""

from collections.abc import Iterable

from simcore.viewer import palette

WON, OTHER = palette.ROLES["goal"], palette.ROLES["hazard"]

_BORDER = palette.ROLES["solid"]
_STYLE = f"""
:root {{ color-scheme: dark }}
body {{ margin: 0 auto; max-width: 860px; padding: 16px; font: 15px/1.5 system-ui, sans-serif;
       background: {palette.BACKGROUND}; color: {palette.HERO}; overflow-wrap: anywhere }}
h1 {{ font-size: 24px }}
h2 {{ font-size: 18px; margin: 32px 0 4px }}
p {{ color: {palette.JOINT}; margin: 4px 0 12px }}
li {{ white-space: pre-wrap }}
svg {{ max-width: 100%; height: auto; border: 1px solid {_BORDER} }}
table {{ border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }}
th {{ color: {palette.JOINT}; font-weight: 500 }}
th, td {{ padding: 4px 8px; text-align: right; white-space: nowrap; border-bottom: 1px solid {_BORDER} }}
th:first-child, td:first-child {{ text-align: left; padding-left: 0 }}
.scroll {{ overflow-x: auto }}
.bar {{ display: inline-block; width: 96px; height: 8px; margin-left: 8px; background: {_BORDER} }}
.bar i {{ display: block; height: 100%; background: {WON} }}
.won {{ color: {WON} }}
.other {{ color: {OTHER} }}
"""


def page(title: str, sections: Iterable[str]) -> str:
    """Returns the report as an HTML page, with other characters escaped to ASCII."""
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    start = f'<!doctype html><html lang="en">{head}<title>{title}</title><style>{_STYLE}</style>\n'
    return (start + "\n".join(sections)).encode("ascii", "xmlcharrefreplace").decode()


def table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Returns an HTML table. The cells are markup, so the caller escapes what users wrote."""
    lines = [_row("th", headings), *(_row("td", row) for row in rows)]
    return f'<div class="scroll"><table>{"".join(lines)}</table></div>'


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"
