"""Reads the settings of the project that a scene belongs to: its version, gravity and collision groups."""

import re
from pathlib import Path

from simcore.formats.documents import in_file, read_json
from simcore.formats.importers.builder import LevelBuilder, valid_tags
from simcore.formats.importers.cocos.schema import Package, Settings
from simcore.formats.importers.shapes import Data

_SETTINGS = ("settings/project.json", "settings/v2/packages/project.json")


def read_settings(scene: Path) -> Settings:
    """Reads the nearest settings that bear on physics: beside the scene, or in a folder above it."""
    files = [folder / name for folder in scene.absolute().parents for name in _SETTINGS]
    for file in filter(Path.is_file, (scene.with_name("project.json"), *files)):
        data = read_json(file)
        with in_file(file):
            settings = Settings.read(data)
        if settings != Settings():
            return settings
    return Settings()


def read_version(scene: Path) -> tuple[int, ...]:
    """Returns the version of Creator 3.x that saved the project, or () if no package.json gives it."""
    for file in filter(Path.is_file, (folder / "package.json" for folder in scene.absolute().parents)):
        data = read_json(file)
        with in_file(file):
            if version := Package.read(data).creator.version:
                return tuple(map(int, re.findall("[0-9]{1,9}", version)))
    return ()


def is_in_2x_project(file: Path) -> bool:
    """Tells whether a file is among the assets of a 2.x project, which has a project.json beside them."""
    assets = (folder for folder in file.absolute().parents if folder.name == "assets")
    return any(folder.with_name("project.json").is_file() for folder in assets) and not read_version(file)


class Groups:
    """The project's collision groups, and which of them meet."""

    def __init__(self, settings: Settings) -> None:
        listed = {group.index: group.name for group in settings.physics.collision_groups}
        self._names = dict(enumerate(settings.group_list)) or listed
        self._masks = settings.physics.collision_matrix or {
            index: sum(1 << other for other, meets in enumerate(row) if meets)
            for index, row in enumerate(settings.collision_matrix)
        }

    def stated(self, index: int) -> str:
        return self._names.get(index, "")

    def name(self, index: int) -> str:
        """Returns our name for a group. It is never `default`, the group of the hero and of strokes."""
        return next(iter(valid_tags([self.stated(index)])), f"group-{index}")

    def _meet(self, first: int, second: int) -> bool:
        either = self._masks.get(first, 0) >> second | self._masks.get(second, 0) >> first
        return not self._masks or bool(either & 1)

    def apply(self, bodies: list[tuple[Data, int]], hero: int | None, builder: LevelBuilder) -> None:
        """Gives each body its group and its whole row of the matrix, so that it suits any other scene."""
        present = {index for _, index in bodies}
        if not self._masks and any(present):
            cause = "the project's settings were not found, so every group meets every other"
            builder.report.leave_out("", "the collision matrix", cause)
        every = sorted(index for index in {0, *present, *self._names, *self._masks} if 0 <= index < 32)
        for body, index in bodies:
            met = [other for other in every if self._meet(index, other)]
            meets_hero = hero is None or self._meet(index, hero)
            filtered = met != every or not meets_hero
            if filtered or any(present):
                body["group"] = self.name(index)
            if filtered:
                body["collides_with"] = [*map(self.name, met), "default" if meets_hero else "stroke"]
                builder.settings["collision_groups"] = list(map(self.name, every))
