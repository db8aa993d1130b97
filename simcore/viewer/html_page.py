"""Builds pages of text and tables: the reports, and the service's own pages."""

import io
from base64 import b64encode
from collections.abc import Iterable
from typing import TYPE_CHECKING

from simcore.viewer.bundle import fill_slots, import_map, read_asset

if TYPE_CHECKING:
    from PIL.Image import Image

_MAX_SIDE = 960  # px of a picture.


def page(title: str, sections: Iterable[str], script: str | None = None, live: bool = False) -> str:
    """Returns an HTML page, with other characters escaped to ASCII.

    `script` is a module in web/. The page can reach nothing but, if `live`, the server that it came from.
    """
    scripts = (
        f'<script type="importmap">{import_map(script)}</script>\n'
        f'<script type="module">import "simcore/{script}";</script>'
        if script
        else ""
    )
    text = fill_slots(
        "document.html",
        title=title,
        connect="'self'" if live else "'none'",
        style=read_asset("base.css") + read_asset("document.css"),
        scripts=scripts,
        body="\n".join(sections),
    )
    return text.encode("ascii", "xmlcharrefreplace").decode()


def table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Returns an HTML table. The cells are markup, so the caller escapes what users wrote."""
    lines = [_row("th", headings), *(_row("td", row) for row in rows)]
    return f'<div class="scroll" tabindex="0"><table>{"".join(lines)}</table></div>'


def as_url(image: "Image") -> str:
    file = io.BytesIO()
    image.thumbnail((_MAX_SIDE, _MAX_SIDE))
    image.save(file, "WEBP", quality=60, method=0)
    return f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"
