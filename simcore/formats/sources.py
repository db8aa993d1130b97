"""Loads a level's data, following `source` from file to file."""

from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import Field

from simcore.errors import ScenarioError
from simcore.files import read_text
from simcore.formats.documents import in_file, resolve_path
from simcore.formats.importers.convert import (
    NO_OPTIONS,
    ImportedLevel,
    ImportOptions,
    ParsedFile,
    convert,
    identify,
)
from simcore.formats.mover_paths import with_mover_paths
from simcore.formats.overlay import joined, lowercase_keys, overlay
from simcore.model.base import Name, Table, each
from simcore.model.problems import Problem, explained
from simcore.model.scenario import check_format

_MAX_SOURCES = 16  # Files in one level.


class SourceKeys(Table):
    """The import options that go with a level's `source`."""

    name: Name | None = Field(None, description="Which level of an LDtk project; the first if absent.")
    roles: dict[str, Name] = Field(
        {}, description="From a layer, class, property or value to a role or a prefab."
    )
    legend: str | None = Field(None, description="The legend file of a text grid.")


class PrefabKeys(Table):
    """The keys by which a prefab names a file."""

    source: str = Field(description="A file that holds its body, such as a Cocos prefab.")
    body: Name | None = Field(None, description="The id of the body, if the file holds several that move.")
    roles: dict[str, Name] = Field({}, description="As beside a level's `source`.")


def top_table(data: Any) -> dict[str, Any]:
    """Checks and returns the top table of a scenario or of one of our level files."""
    if not isinstance(data, dict):
        raise ScenarioError(f"must hold a table, not a {'list' if isinstance(data, list) else 'value'}")
    table = lowercase_keys(data)
    with explained(table):
        check_format(table.get("format"))
    return table


def _parsed(file: Path) -> ParsedFile:
    text = read_text(file)
    with in_file(file):
        return identify(text, file.suffix.lower())


@dataclass
class LevelLoader:
    """Loads one level, and remembers which files it read."""

    files: list[Path] = field(default_factory=list)
    imported: ImportedLevel | None = None
    prefab_files: list[Path] = field(default_factory=list)
    has_script: bool = False  # Whether the first file is a scenario with one.

    def level_in(self, file: Path, options: ImportOptions, changes: dict[str, Any]) -> Any:
        return self._level({file: _parsed(file)}, options, changes)

    def _level(self, files: dict[Path, ParsedFile], options: ImportOptions, changes: dict[str, Any]) -> Any:
        """Returns the level of one file, or of several editors' files."""
        file, content = next(iter(files.items()))
        if content.format != "own":
            with in_file(file):
                options.check([one.format for one in files.values()])
                options = options.with_checked_roles(*(["level"] if self.files else []))
            self.imported = convert(files, options, changes)
            return self.imported.level
        with in_file(file):
            table = top_table(content.data)
        if "program" in table:
            raise ScenarioError(f"{file}: this is the scenario of a program, which has no level")
        self.has_script |= not self.files and "script" in table
        rest = {key: value for key, value in table.items() if key not in ("format", "$schema")}
        return self.resolved(table.get("level", rest), file, options)

    def resolved(self, level: Any, file: Path, outer: ImportOptions = NO_OPTIONS) -> Any:
        """Returns the level that a file holds or names. `outer` overrides its own import options."""
        if not isinstance(level, str | dict):
            return level
        changes: dict[str, Any] = {"source": level} if isinstance(level, str) else lowercase_keys(level)
        with in_file(file), explained(changes, "level"):
            changes = with_mover_paths(changes, file)
            if isinstance(prefabs := changes.get("prefabs"), dict):
                changes["prefabs"] = {
                    name: self._prefab(name, table, file, changes) for name, table in prefabs.items()
                }
            given = {key: changes.pop(key) for key in SourceKeys.model_fields if key in changes}
            if "source" not in changes:
                if given:
                    raise Problem("goes with `source`, and there is none", next(iter(given)))
                outer.check(["own"])
                return changes
            keys = SourceKeys.model_validate(given)
            legend = outer.legend or (resolve_path(file, keys.legend) if keys.legend else None)
        own = {"prefabs": changes["prefabs"] if isinstance(changes.get("prefabs"), dict) else {}}
        prefabs = overlay(own, {"prefabs": outer.prefabs})["prefabs"]
        options = ImportOptions(outer.name or keys.name, keys.roles | (outer.roles or {}), legend, prefabs)
        with in_file(f"{file}: level.source"):
            base = self._base(changes.pop("source"), file, options, changes)
        with in_file(file), explained(changes, "level"):
            return overlay(base, changes)

    def _prefab(self, name: str, table: Any, file: Path, owner: dict[str, Any]) -> Any:
        """Returns a prefab with its `source` read in. That file's collision groups join the owner's."""
        if not isinstance(table, dict) or "source" not in (own := lowercase_keys(table)):
            return table
        from simcore.formats.prefabs import prefab_from

        with explained(own, "level", "prefabs", name):
            keys = PrefabKeys.model_validate(
                {key: own.pop(key) for key in PrefabKeys.model_fields if key in own}
            )
        loader = LevelLoader(self.files.copy())
        with in_file(f"level.prefabs.{name}.source"):
            level = loader._base(keys.source, file, ImportOptions(roles=dict(keys.roles)), {})
            with in_file(resolve_path(file, keys.source)):
                base = prefab_from(
                    level, loader.imported.builder.origin if loader.imported else (0.0, 0.0), keys.body
                )
        if groups := level.get("collision_groups"):
            owner["collision_groups"] = [*each(owner.get("collision_groups")), *each(groups)]
        self.prefab_files += [*loader.files[len(self.files) :], *loader.prefab_files]
        return overlay({"prefabs": {name: base}}, {"prefabs": {name: own}})["prefabs"][name]

    def _base(
        self, names: Any, file: Path, options: ImportOptions, changes: dict[str, Any]
    ) -> dict[str, Any]:
        """Returns the level that a `source` names, or that the files which it lists make together."""
        if not names or not all(isinstance(name, str) for name in each(names)):
            raise ScenarioError("must be the path of a level file, or a list of them")
        files = {}
        for source in (resolve_path(file, name) for name in each(names)):
            if source in self.files or len(self.files) == _MAX_SOURCES:
                raise ScenarioError(
                    f"level files name each other in a ring, or one twice, or more than {_MAX_SOURCES} in all"
                )
            self.files.append(source)
            files[source] = _parsed(source)
        # Editors' files are imported together: each helps to say what the others' layers are.
        edited = {source: one for source, one in files.items() if one.format not in ("own", "grid")}
        parts = [{source: one} for source, one in files.items() if source not in edited]
        parts += [edited] if edited else []
        if parts[1:]:
            options.check([one.format for one in files.values()])
        levels = []
        for part in parts:
            source, content = next(iter(part.items()))
            own = options.only_for(content.format, bool(edited)) if parts[1:] else options
            levels.append(self._level(part, own, changes))
            if not isinstance(levels[-1], dict):
                raise ScenarioError(f"{source}: its level must be a table")
        if parts[1:] and self.imported:
            self.imported.report.warning = None  # Another part may hold the ground.
        return reduce(joined, levels)

    def warn(self) -> None:
        """Logs the importer's warning. With no handler set up, Python writes it to standard error."""
        if self.imported and self.imported.report.warning:
            import logging

            logging.getLogger("simcore").warning("warning: %s", self.imported.report.warning)
