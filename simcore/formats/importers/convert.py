"""Detects a level file's format, and converts it. Each importer is loaded only when it is needed."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from simcore.errors import ScenarioError, closest_match, suggest
from simcore.formats.documents import in_file, is_xml, parse_document, read_json, relative_path
from simcore.formats.overlay import lowercase_keys
from simcore.formats.writing import inline_toml
from simcore.geometry.maths import Point
from simcore.model.base import ROLES
from simcore.model.level import Level
from simcore.model.scenario import Scenario

if TYPE_CHECKING:
    from simcore.formats.importers.builder import LevelBuilder, MapNode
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
    start: Point | None = None  # For the hero of a level that marks none.

    def source_keys(self, folder: Path) -> dict[str, Any]:
        """Returns the keys that say the same beside `source`, in a scenario that is in this folder."""
        legend = self.legend and relative_path(folder, self.legend)
        hero = self.start and {"position": self.start}
        keys = {"name": self.name, "roles": self.roles, "legend": legend, "hero": hero}
        return {key: value for key, value in keys.items() if value}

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

    def only_for(self, kind: str, has_editors: bool) -> "ImportOptions":
        """Returns those for one part of a joined level. Its grids get `roles` if no editor's file does."""
        if kind == "own":
            return ImportOptions(prefabs=self.prefabs)
        if kind == "grid":
            return replace(self, name=None, roles=None if has_editors else self.roles)
        return replace(self, legend=None)

    def check(self, kinds: Collection[str]) -> None:
        """Refuses an option that is for none of these formats."""
        for key, formats in (("name", ["ldtk"]), ("roles", list(_NAMES)), ("legend", ["grid"])):
            if getattr(self, key) and set(kinds).isdisjoint(formats):
                wanted = (
                    _NAMES[formats[0]] if len(formats) == 1 else "a level from another editor or a text grid"
                )
                found = " and ".join(dict.fromkeys(_NAMES.get(kind, "a simcore file") for kind in kinds))
                raise ScenarioError(f"`{key}` is for {wanted}, and this is {found}")


NO_OPTIONS = ImportOptions()


class ImportedLevel(NamedTuple):
    level: dict[str, Any]
    builder: "LevelBuilder"  # With all that the file held, and the role that each thing was given.

    @property
    def report(self) -> "ImportReport":
        return self.builder.report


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
    if keys.get("type") == "world" or suffix == ".world":
        raise ScenarioError(_describe_world(keys))
    if "tilewidth" in keys or keys.get("type") in ("tileset", "template"):
        if "layers" not in keys and "orientation" not in keys:
            raise ScenarioError("this is a Tiled tileset or template; name the map that uses it")
        return ParsedFile("tiled", data)
    return ParsedFile("ldtk" if keys.keys() & {"jsonversion", "defs", "layerinstances"} else "own", data)


def _describe_world(world: dict[str, Any]) -> str:
    listed = [world.get(key) for key in ("maps", "patterns")]
    entries = [
        entry for part in listed if isinstance(part, list) for entry in part if isinstance(entry, dict)
    ]
    maps = [str(entry.get("fileName") or entry.get("regexp")) for entry in entries]
    return f"this is a Tiled world, which only arranges maps; name one of them: {_listed(maps)}"


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:_MAX_LISTED])) + (", …" if len(names) > _MAX_LISTED else "")


def convert(files: dict[Path, ParsedFile], options: ImportOptions, changes: dict[str, Any]) -> ImportedLevel:
    """Imports a text grid, or any number of editors' files as one level.

    `changes` will be merged into the result, so the hero is fitted to its sizes.
    """
    from simcore.formats.importers.builder import LevelBuilder
    from simcore.formats.importers.roles import Roles
    from simcore.formats.importers.structure import revise_roles

    content, names = next(iter(files.values())), ", ".join(map(str, files))
    builder = LevelBuilder(Roles(options.roles or {}, is_grid=content.format == "grid"))
    for file in sorted(files, key=lambda file: files[file].format != "cocos"):  # A scene places its maps.
        with in_file(file):
            _read(files[file], file, options, changes, builder)
    with in_file(names):
        builder.roles.check_used()
        revise_roles(builder)
        builder.finish()
        if builder.copies:
            from simcore.formats.importers.copies import place_copies

            place_copies(builder, options.prefabs)
        tiles = builder.tiles[0] if len(builder.tiles) == 1 else builder.tiles
        parts = {
            **builder.settings,
            **_hero(builder, content, changes, options.start),
            "tiles": tiles,
            "bodies": builder.bodies,
            "joints": builder.joints,
        }
    if not builder.has_solid and not changes.keys() & {"tiles", "bodies"}:
        builder.report.warning = f"{names}: {_nothing_solid(builder, content.format)}"
    return ImportedLevel({key: value for key, value in parts.items() if value}, builder)


def _read(
    content: ParsedFile, file: Path, options: ImportOptions, changes: dict[str, Any], builder: "LevelBuilder"
) -> None:
    if content.format == "tiled":
        from simcore.formats.importers.tiled.maps import read_tiled

        read_tiled(content.data, file, builder, _map_node(file, builder))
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
        read_grid(
            content.data,
            builder,
            options.legend,
            options.known_role,
            added if isinstance(added, dict) else {},
        )


def _map_node(file: Path, builder: "LevelBuilder") -> "MapNode | None":
    """Takes the Cocos node that shows this map: by the uuid in its `.meta` file, or else the only one."""
    if not (nodes := builder.map_nodes):
        return None
    meta = file.with_name(f"{file.name}.meta")
    data = read_json(meta) if meta.is_file() else None
    uuid = data.get("uuid") if isinstance(data, dict) else None
    showing = [n for n in nodes if n.uuid == uuid] or [n for n in nodes if not (uuid and n.uuid)]
    if not showing:
        builder.report.guess("", file.name, "at its own coordinates, as no node shows it")
        return None
    node, *others = showing
    if others:
        raise ScenarioError(
            f"must be shown by one node of the scene, by the uuid in {meta.name}; "
            f"it could be {_listed([node.name, *(other.name for other in others)])}"
        )
    nodes.remove(node)
    return node


def _changed(changes: dict[str, Any], table: str, key: str) -> Any:
    return lowercase_keys(changes[table]).get(key) if isinstance(changes.get(table), dict) else None


def _size(value: Any) -> Point | None:
    """Returns a width and height, or None for an invalid size, which the schema refuses later."""
    sides = value if isinstance(value, list) else [value, value]
    valid = len(sides) == 2 and all(type(side) in (int, float) and 0.01 <= side <= 1e5 for side in sides)
    return (float(sides[0]), float(sides[1])) if valid else None


def _hero(
    builder: "LevelBuilder", content: ParsedFile, changes: dict[str, Any], start: Point | None
) -> dict[str, Any]:
    from simcore.formats.importers.grid import has_spawn
    from simcore.formats.importers.hero import marked_hero, scaled_hero

    if builder.markers:
        return {"hero": marked_hero(builder, _size(_changed(changes, "hero", "size")))}
    if content.format == "grid" and has_spawn(builder.tiles[0]):
        return {"hero": scaled_hero(builder.cell)}
    if start:
        return {"hero": {"position": list(start), **scaled_hero(builder.cell)}}
    builder.report.leave_out("", "the hero", "nothing marks its start; give `hero.position` to have one")
    return {"hero_defaults": scaled_hero(builder.cell)}


def _nothing_solid(builder: "LevelBuilder", kind: str) -> str:
    from simcore.formats.importers.roles import role_flag
    from simcore.formats.importers.structure import likeliest_ground

    noun, names = (
        {"cocos": "nodes", "grid": "characters"}.get(kind, "layers"),
        list(dict.fromkeys(builder.layers)),
    )
    if not names:
        return f"nothing solid was found, and it has no {noun}"
    name = likeliest_ground(builder) or ("NAME" if names[1:] else names[0])
    return (
        f"nothing solid was found. Its {noun} are {_listed(names)}. Say which is solid with "
        f'{role_flag(name, "solid")}, or in a scenario with roles = {{ {inline_toml(name)} = "solid" }}'
    )
