"""Bundles the files of web/ and some data into one HTML file that needs nothing else."""

import html
import json
import posixpath
import re
from base64 import b64encode
from functools import cache
from importlib.resources import files
from typing import Any

from simcore.viewer import palette

_COLOURS = {
    "background": palette.BACKGROUND,
    "touching": palette.HERO_TOUCHING,
    "ink": palette.INK,
    "joint": palette.JOINT,
    "guide": palette.GUIDE,
    "mover": palette.MOVER,
    "ghost": palette.GHOST,
    "outline": palette.OUTLINE,
    "symbol": palette.SYMBOL,
    "markers": palette.DYNAMIC,
    "roles": palette.ROLES,
}
_IMPORT = re.compile(r'from "(\.[^"]+)";')


def build_page(title: str, data: dict[str, Any], live: bool = False) -> str:
    """Returns the viewer's page, with other characters escaped to ASCII.

    Its security policy lets it reach nothing but, if `live`, the server that it came from.
    """
    entry = "play-page.js" if live else "view-page.js"
    slots = {
        "title": html.escape(title).encode("ascii", "xmlcharrefreplace").decode(),
        "connect": "'self'" if live else "'none'",
        "style": "".join(map(read_asset, ("base.css", "layout.css", "widgets.css"))),
        "entry": entry,
        "modules": import_map(entry),
        "data": data_script({**data, "palette": _COLOURS}),
    }
    return fill_slots("page.html", **slots)


def to_json(data: Any) -> str:
    """Returns compact JSON in ASCII, with NaN and the infinities as text, since JSON has none."""
    text = json.dumps(data, separators=(",", ":"))
    if "NaN" in text or "Infinity" in text:
        return json.dumps(json.loads(text, parse_constant=str), separators=(",", ":"))
    return text


def data_script(data: dict[str, Any]) -> str:
    """Returns the element from which a page's script reads its data."""
    payload = to_json(data).replace("<", "\\u003c")  # So that no name can close the script element.
    return f'<script id="data" type="application/json">{payload}</script>'


def fill_slots(template: str, **slots: str) -> str:
    """Returns a file of web/ with each {{slot}} replaced."""
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: slots[slot[1]], read_asset(template))


@cache
def read_asset(path: str) -> str:
    """Returns the text of a file in web/."""
    return files("simcore.viewer").joinpath(f"web/{path}").read_text("utf-8")


@cache
def import_map(entry: str) -> str:
    """Returns an import map that holds a module, and all that it imports, as data: URLs."""
    urls: dict[str, str] = {}
    pending = [entry]
    while pending:
        path = pending.pop()
        if f"simcore/{path}" not in urls:
            code = read_asset(path)
            for relative in _IMPORT.findall(code):  # Nothing can be relative to a data: URL.
                pending.append(posixpath.normpath(posixpath.join(posixpath.dirname(path), relative)))
                code = code.replace(f'from "{relative}";', f'from "simcore/{pending[-1]}";')
            encoded = b64encode(code.encode()).decode()
            urls[f"simcore/{path}"] = f"data:text/javascript;charset=utf-8;base64,{encoded}"
    return json.dumps({"imports": urls})
