"""Telling a level file's format, and converting it. Each importer is loaded only when it is needed."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from simcore.errors import ScenarioError
from simcore.formats.documents import in_file, is_xml, parse_document
from simcore.formats.overlay import lowercase_keys
from simcore.geometry.maths import Point
from simcore.model.level import Level
from simcore.model.scenario import Scenario

if TYPE_CHECKING:
    from simcore.formats.importers.draft import Draft
    from simcore.formats.importers.report import Report

_JSON_SUFFIXES = {
    ".tmj": "tiled", ".ldtk": "ldtk", ".ldtkl": "ldtk",
    ".fire": "cocos", ".scene": "cocos", ".prefab": "cocos",
}  # fmt: skip
_OWN_KEYS = "|".join([*Level.model_fields, *Scenario.model_fields, "source"])
_DOCUMENT = re.compile(rf"""\A[\s\[]*+\{{\s*["}}]|^[ \t\["']*+({_OWN_KEYS})["' \t]*[=.\]]""", re.I | re.M)
_NAMES = {"tiled": "a Tiled map", "ldtk": "an LDtk project", "cocos": "a Cocos scene", "grid": "a text grid"}
_MOST_LISTED = 30


class Content(NamedTuple):
    format: str  # `own`, or a key of _NAMES.
    data: Any


@dataclass(frozen=True)
class Options:
    name: str | None = None
    roles: dict[str, str] | None = None
    legend: Path | None = None

    def check(self, kind: str) -> None:
        for key, kinds in (("name", ["ldtk"]), ("roles", list(_NAMES)), ("legend", ["grid"])):
            if getattr(self, key) and kind not in kinds:
                wanted = _NAMES[kinds[0]] if len(kinds) == 1 else "a level from another editor or a text grid"
                raise ScenarioError(
                    f"`{key}` is for {wanted}, and this is {_NAMES.get(kind, 'a simcore file')}"
                )


class Imported(NamedTuple):
    level: dict[str, Any]
    report: "Report"
    cell: Point
    size: Point | None


def identify(text: str, suffix: str) -> Content:
    """By the suffix where that is telling, and else by the content."""
    if not text.strip():
        raise ScenarioError("the file is empty")
    if suffix == ".tmx" or is_xml(text):
        from simcore.formats.importers.tiled.tmx import from_xml

        return Content("tiled", from_xml(text, "map"))
    if suffix in _JSON_SUFFIXES:
        return Content(_JSON_SUFFIXES[suffix], parse_document(text, ".json"))
    if suffix not in (".json", ".toml") and not _DOCUMENT.search(text):
        return Content("grid", text)
    data = parse_document(text, suffix)
    if isinstance(data, list) and data and isinstance(data[0], dict) and "__type__" in data[0]:
        return Content("cocos", data)
    keys = lowercase_keys(data) if isinstance(data, dict) else {}
    if "tilewidth" in keys or keys.get("type") in ("tileset", "template"):
        if "layers" not in keys and "orientation" not in keys:
            raise ScenarioError("this is a Tiled tileset or template; name the map that uses it")
        return Content("tiled", data)
    return Content("ldtk" if keys.keys() & {"jsonversion", "defs", "layerinstances"} else "own", data)


def convert(content: Content, file: Path, options: Options, changes: dict[str, Any]) -> Imported:
    """`changes` is what will be laid over the result; the hero is fitted to the sizes that it gives."""
    from simcore.formats.importers.draft import Draft
    from simcore.formats.importers.roles import Roles

    draft = Draft(Roles(options.roles or {}, is_grid=content.format == "grid"))
    with in_file(file):
        _read(content, file, options, changes, draft)
        draft.roles.check_used()
        tiles = draft.tiles[0] if len(draft.tiles) == 1 else draft.tiles
        parts = {
            **_hero(draft, content, changes),
            "tiles": tiles,
            "bodies": draft.bodies,
            "joints": draft.joints,
        }
    if not draft.has_solid and not changes.keys() & {"tiles", "bodies"}:
        draft.report.warning = f"{file}: {_nothing_solid(list(dict.fromkeys(draft.layers)), content.format)}"
    return Imported(
        {key: value for key, value in parts.items() if value}, draft.report, draft.cell, draft.size
    )


def _read(content: Content, file: Path, options: Options, changes: dict[str, Any], draft: "Draft") -> None:
    if content.format == "tiled":
        from simcore.formats.importers.tiled.maps import read_tiled

        read_tiled(content.data, file, draft)
    elif content.format == "ldtk":
        from simcore.formats.importers.ldtk import read_ldtk

        read_ldtk(content.data, file, draft, options.name)
    elif content.format == "cocos":
        from simcore.formats.importers.cocos.scenes import read_cocos

        read_cocos(content.data, file, draft)
    else:
        from simcore.formats.importers.grid import read_grid

        added = _changed(changes, "tiles", "legend")
        draft.cell = _size(_changed(changes, "tiles", "size")) or draft.cell
        read_grid(content.data, draft, options.legend, added if isinstance(added, dict) else {})


def _changed(changes: dict[str, Any], table: str, key: str) -> Any:
    return lowercase_keys(changes[table]).get(key) if isinstance(changes.get(table), dict) else None


def _size(value: Any) -> Point | None:
    """None for what is no size, which the schema refuses later and in its own words."""
    sides = value if isinstance(value, list) else [value, value]
    valid = len(sides) == 2 and all(type(side) in (int, float) and 0.01 <= side <= 1e5 for side in sides)
    return (float(sides[0]), float(sides[1])) if valid else None


def _hero(draft: "Draft", content: Content, changes: dict[str, Any]) -> dict[str, Any]:
    from simcore.formats.importers.grid import has_spawn
    from simcore.formats.importers.hero import marked_hero, scaled_hero

    if draft.markers:
        return {"hero": marked_hero(draft, _size(_changed(changes, "hero", "size")))}
    if content.format == "grid" and has_spawn(draft.tiles[0]):
        return {"hero": scaled_hero(draft.cell)}
    draft.report.leave("", "the hero", "nothing marks its start; give `hero.position` to have one")
    return {"hero_defaults": scaled_hero(draft.cell)}


def _nothing_solid(names: list[str], kind: str) -> str:
    things = {"cocos": "nodes", "grid": "characters"}.get(kind, "layers")
    if not names:
        return f"nothing solid was found, and it has no {things}"
    listed = ", ".join(map(repr, names[:_MOST_LISTED])) + ", …" * (len(names) > _MOST_LISTED)
    name = repr(names[0])[1:-1]
    return (
        f"nothing solid was found. Its {things} are {listed}. Say which is solid with "
        f'--role "{name}=solid", or in a scenario with roles = {{ "{name}" = "solid" }}'
    )
