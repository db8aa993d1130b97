"""Putting the files of web/ and some data together as one HTML file that needs nothing else."""

import html
import json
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
    "markers": palette.DYNAMIC,
    "roles": palette.ROLES,
}


def document(title: str, data: dict[str, Any], live: bool = False) -> str:
    """The page, in ASCII. Its policy lets it reach nothing but, if `live`, the server that it came from."""
    payload = json.dumps({**data, "live": live, "palette": _COLOURS}, separators=(",", ":"))
    if "NaN" in payload or "Infinity" in payload:  # Python writes them, but they are not JSON.
        payload = json.dumps(json.loads(payload, parse_constant=str), separators=(",", ":"))
    slots = {
        "title": html.escape(title).encode("ascii", "xmlcharrefreplace").decode(),
        "connect": "'self'" if live else "'none'",
        "style": _web()["layout.css"] + _web()["widgets.css"],
        "modules": _import_map(),
        "data": payload.replace("<", "\\u003c"),  # So that no name can close the script element.
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: slots[slot[1]], _web()["page.html"])


@cache
def _web() -> dict[str, str]:
    folder = files("simcore.viewer") / "web"
    return {file.name: file.read_text("utf-8") for file in folder.iterdir() if not file.name.startswith(".")}


@cache
def _import_map() -> str:
    """Each module as a data: URL. Nothing can be relative to such a URL, so imports become bare names."""
    modules = {
        f"simcore/{name}": b64encode(text.replace(' from "./', ' from "simcore/').encode()).decode()
        for name, text in sorted(_web().items())
        if name.endswith(".js")
    }
    urls = {name: f"data:text/javascript;charset=utf-8;base64,{code}" for name, code in modules.items()}
    return json.dumps({"imports": urls})
