"""Reads the custom classes of a Tiled project, and gives properties their defaults."""

from functools import cached_property
from pathlib import Path

from simcore.formats.documents import in_file, read_json
from simcore.formats.importers.shapes import Data
from simcore.formats.importers.tiled.schema import CLASS_KEY, Project, PropertyType

_MAX_DEPTH = 4  # Of classes within classes, which a damaged file could make endless.


class Classes:
    """The classes of the nearest `.tiled-project` file: beside the map, or in a folder above it."""

    def __init__(self, map_file: Path) -> None:
        self._map_file = map_file

    @cached_property
    def _types(self) -> list[PropertyType]:
        for folder in self._map_file.resolve().parents:
            for file in sorted(filter(Path.is_file, folder.glob("*.tiled-project"))):
                data = read_json(file)
                with in_file(file):
                    return Project.read(data).property_types
        return []

    def _defaults(self, name: object, use: str) -> Data:
        found = (t for t in self._types if t.name == name and (t.use_as is None or use in t.use_as))
        return next((kind.members for kind in found), {})

    def properties(self, name: object, use: str, own: Data, depth: int = 0) -> Data:
        """Returns `own` over the defaults of the class `name`, used as a `layer`, `object` or `tile`.

        The members of a property that is itself of a class count as properties too.
        """
        merged = dict(self._defaults(name, use)) if name else {}
        for key, value in own.items():
            old = merged.get(key)
            merged[key] = old | value if isinstance(old, dict) and isinstance(value, dict) else value
        members: Data = {}
        for value in merged.values():
            if isinstance(value, dict) and depth < _MAX_DEPTH:
                members |= self.properties(value.get(CLASS_KEY), "property", value, depth + 1)
        return members | {key: value for key, value in merged.items() if key != CLASS_KEY}
