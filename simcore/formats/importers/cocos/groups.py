"""Collision groups, which a project's settings name and pair."""

from pathlib import Path

from simcore.formats.documents import in_file, read_json
from simcore.formats.importers.builder import valid_tags
from simcore.formats.importers.cocos.schema import Settings
from simcore.formats.importers.report import ImportReport
from simcore.formats.importers.shapes import Data

_SETTINGS = ("settings/project.json", "settings/v2/packages/project.json")


class Groups:
    def __init__(self, scene: Path) -> None:
        files = [folder / name for folder in scene.absolute().parents for name in _SETTINGS]
        self._names: dict[int, str] = {}
        self._masks: dict[int, int] = {}
        for file in filter(Path.is_file, (scene.with_name("project.json"), *files)):
            data = read_json(file)
            with in_file(file):
                settings = Settings.read(data)
            listed = {group.index: group.name for group in settings.physics.collision_groups}
            self._names = dict(enumerate(settings.group_list)) or listed
            self._masks = settings.physics.collision_matrix or {
                index: sum(1 << other for other, meets in enumerate(row) if meets)
                for index, row in enumerate(settings.collision_matrix)
            }
            if self._names or self._masks:
                break

    def stated(self, index: int) -> str:
        return self._names.get(index, "")

    def name(self, index: int) -> str:
        """Returns our name for a group. It is never `default`, the group of the hero and of strokes."""
        return next(iter(valid_tags([self.stated(index)])), f"group-{index}")

    def _meet(self, first: int, second: int) -> bool:
        return bool(self._masks.get(first, 0) >> second & 1 or self._masks.get(second, 0) >> first & 1)

    def apply(self, bodies: list[tuple[Data, int]], hero: int | None, report: ImportReport) -> None:
        present = sorted({index for _, index in bodies})
        if not self._masks and any(present):
            cause = "the project's settings were not found, so every group meets every other"
            report.leave_out("", "the collision matrix", cause)
        for body, index in bodies:
            met = [other for other in present if not self._masks or self._meet(index, other)]
            meets_hero = hero is None or not self._masks or self._meet(index, hero)
            filtered = met != present or not meets_hero
            if filtered or any(present):
                body["group"] = self.name(index)
            if filtered:
                body["collides_with"] = [*map(self.name, met), "default" if meets_hero else "stroke"]
