"""Detects a level file's format, and converts it. Each importer is loaded only when it is needed."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from simcore.errors import ScenarioError, closest_match, suggest
from simcore.formats.documents import in_file, is_xml, parse_document
from simcore.formats.overlay import lowercase_keys
from simcore.geometry.maths import Point
from simcore.model.base import ROLES
from simcore.model.level import Level
from simcore.model.scenario import Scenario

if TYPE_CHECKING:
    from simcore.formats.importers.builder import LevelBuilder
    from simcore.formats.importers.report import ImportReport

_JSON_SUFFIXES = {
    ".tmj": "tiled", ".ldtk": "ldtk", ".ldtkl": "ldtk",
    ".fire": "cocos", ".scene": "cocos", ".prefab": "cocos",
}  # fmt: skip
_OWN_KEYS = "|".join([*Level.model_fields, *Scenario.model_fields, "source"])
_DOCUMENT = re.compile(rf"""\A[\s\[]*+\{{\s*["}}]|^[ \t\["']*+({_OWN_KEYS})["' \t]*[=.\]]""", re.I | re.M)
_NAMES = {"tiled": "a Tiled map", "ldtk": "an LDtk project", "cocos": "a Cocos scene", "grid": "a text grid"}
_MAX_LISTED = 30


class ParsedFile(NamedTuple):
    format: str  # `own`, or a key of _NAMES.
    data: Any


@dataclass(frozen=True)
class ImportOptions:
    name: str | None = None
    roles: dict[str, str] | None = None
    legend: Path | None = None
    prefabs: dict[str, Any] = field(default_factory=dict)  # The level's own, which a role may name.

    def with_checked_roles(self, *place: str) -> "ImportOptions":
        """Returns the options with each role in lower case. Refuses one that is no role and no prefab."""
        roles = {
            name: self.known_role(role, *place, "roles", name) for name, role in (self.roles or {}).items()
        }
        return replace(self, roles=roles)

    def known_role(self, role: str, *place: str) -> str:
        if role.lower() in ROLES or role in self.prefabs:
            return role.lower() if role.lower() in ROLES else role
        hint = suggest(role, [*ROLES, *self.prefabs])
        if not self.prefabs and not closest_match(role, ROLES):
            hint += ", or a prefab that a scenario declares in `level.prefabs`"
        raise ScenarioError(f"{'.'.join(place)}: unknown value {role!r}{hint}")

    def check(self, kind: str) -> None:
        for key, formats in (("name", ["ldtk"]), ("roles", list(_NAMES)), ("legend", ["grid"])):
            if getattr(self, key) and kind not in formats:
                wanted = (
                    _NAMES[formats[0]] if len(formats) == 1 else "a level from another editor or a text grid"
                )
                raise ScenarioError(
                    f"`{key}` is for {wanted}, and this is {_NAMES.get(kind, 'a simcore file')}"
                )


class ImportedLevel(NamedTuple):
    level: dict[str, Any]
    report: "ImportReport"
    cell: Point
    size: Point | None
    origin: Point


def identify(text: str, suffix: str) -> ParsedFile:
    """Detects the format, by the suffix or else by the content, and parses the text."""
    if not text.strip():
        raise ScenarioError("the file is empty")
    if suffix == ".tmx" or is_xml(text):
        from simcore.formats.importers.tiled.tmx import from_xml

        return ParsedFile("tiled", from_xml(text, "map"))
    if suffix in _JSON_SUFFIXES:
        return ParsedFile(_JSON_SUFFIXES[suffix], parse_document(text, ".json"))
    if suffix not in (".json", ".toml") and not _DOCUMENT.search(text):
        return ParsedFile("grid", text)
    data = parse_document(text, suffix)
    if isinstance(data, list) and data and isinstance(data[0], dict) and "__type__" in data[0]:
        return ParsedFile("cocos", data)
    keys = lowercase_keys(data) if isinstance(data, dict) else {}
    if "tilewidth" in keys or keys.get("type") in ("tileset", "template"):
        if "layers" not in keys and "orientation" not in keys:
            raise ScenarioError("this is a Tiled tileset or template; name the map that uses it")
        return ParsedFile("tiled", data)
    return ParsedFile("ldtk" if keys.keys() & {"jsonversion", "defs", "layerinstances"} else "own", data)


def convert(
    content: ParsedFile, file: Path, options: ImportOptions, changes: dict[str, Any]
) -> ImportedLevel:
    """Imports a level. `changes` will be merged into the result, so the hero is fitted to its sizes."""
    from simcore.formats.importers.builder import LevelBuilder
    from simcore.formats.importers.roles import Roles

    builder = LevelBuilder(Roles(options.roles or {}, is_grid=content.format == "grid"))
    with in_file(file):
        _read(content, file, options, changes, builder)
        builder.roles.check_used()
        if builder.copies:
            from simcore.formats.importers.copies import place_copies

            place_copies(builder, options.prefabs)
        tiles = builder.tiles[0] if len(builder.tiles) == 1 else builder.tiles
        parts = {
            **_hero(builder, content, changes),
            "tiles": tiles,
            "bodies": builder.bodies,
            "joints": builder.joints,
        }
    if not builder.has_solid and not changes.keys() & {"tiles", "bodies"}:
        builder.report.warning = (
            f"{file}: {_nothing_solid(list(dict.fromkeys(builder.layers)), content.format)}"
        )
    return ImportedLevel(
        {key: value for key, value in parts.items() if value},
        builder.report,
        builder.cell,
        builder.size,
        builder.origin,
    )


def _read(
    content: ParsedFile, file: Path, options: ImportOptions, changes: dict[str, Any], builder: "LevelBuilder"
) -> None:
    if content.format == "tiled":
        from simcore.formats.importers.tiled.maps import read_tiled

        read_tiled(content.data, file, builder)
    elif content.format == "ldtk":
        from simcore.formats.importers.ldtk import read_ldtk

        read_ldtk(content.data, file, builder, options.name)
    elif content.format == "cocos":
        from simcore.formats.importers.cocos.scenes import read_cocos

        read_cocos(content.data, file, builder)
    else:
        from simcore.formats.importers.grid import read_grid

        added = _changed(changes, "tiles", "legend")
        builder.cell = _size(_changed(changes, "tiles", "size")) or builder.cell
        read_grid(content.data, builder, options, added if isinstance(added, dict) else {})


def _changed(changes: dict[str, Any], table: str, key: str) -> Any:
    return lowercase_keys(changes[table]).get(key) if isinstance(changes.get(table), dict) else None


def _size(value: Any) -> Point | None:
    """Returns a width and height, or None for an invalid size, which the schema refuses later."""
    sides = value if isinstance(value, list) else [value, value]
    valid = len(sides) == 2 and all(type(side) in (int, float) and 0.01 <= side <= 1e5 for side in sides)
    return (float(sides[0]), float(sides[1])) if valid else None


def _hero(builder: "LevelBuilder", content: ParsedFile, changes: dict[str, Any]) -> dict[str, Any]:
    from simcore.formats.importers.grid import has_spawn
    from simcore.formats.importers.hero import marked_hero, scaled_hero

    if builder.markers:
        return {"hero": marked_hero(builder, _size(_changed(changes, "hero", "size")))}
    if content.format == "grid" and has_spawn(builder.tiles[0]):
        return {"hero": scaled_hero(builder.cell)}
    builder.report.leave_out("", "the hero", "nothing marks its start; give `hero.position` to have one")
    return {"hero_defaults": scaled_hero(builder.cell)}


def _nothing_solid(names: list[str], kind: str) -> str:
    noun = {"cocos": "nodes", "grid": "characters"}.get(kind, "layers")
    if not names:
        return f"nothing solid was found, and it has no {noun}"
    listed = ", ".join(map(repr, names[:_MAX_LISTED])) + ", …" * (len(names) > _MAX_LISTED)
    name = repr(names[0])[1:-1]
    return (
        f"nothing solid was found. Its {noun} are {listed}. Say which is solid with "
        f'--role "{name}=solid", or in a scenario with roles = {{ "{name}" = "solid" }}'
    )
