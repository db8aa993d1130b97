"""Turns a scene's flat list of records into a tree of nodes, with its prefab instances filled in."""

from base64 import b64encode
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from simcore import limits
from simcore.errors import ScenarioError
from simcore.formats.documents import read_json
from simcore.formats.importers.cocos.schema import NodeData
from simcore.formats.importers.records import normalized_key
from simcore.formats.importers.report import ImportReport
from simcore.formats.importers.shapes import Data
from simcore.formats.importers.vocabulary import meaning_of

_MAX_NODES = 200_000  # Prefabs within prefabs multiply.
_KEPT_WHEN_SYNCED = (
    "name",
    "active",
    "position",
    "quat",
    "eulerangles",
    "rotationx",
    "lpos",
    "lrot",
    "euler",
)
_STORED_AS = {"position": "lpos", "rotation": "lrot", "scale": "lscale", "eulerangles": "euler"}


@dataclass(eq=False)
class Component:
    """A component, and the base of a node."""

    kind: str
    values: Data  # By keys in lower case, without underscores.
    file_id: str = ""  # What an instance's overrides know it by.
    connected: "Component | None" = None  # A joint's other body.


@dataclass(eq=False)
class Node(Component):
    components: list[Component] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)
    instance_id: str = ""

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def find(self, path: Any) -> Component | None:
        """Finds a node or component by the ids of the nested instances that lead to it, then its own."""
        if not isinstance(path, list) or not path:
            return None
        if path[1:]:
            inner = next((node for node in self.walk() if node.instance_id == path[0]), None)
            return inner.find(path[1:]) if inner else None
        parts = (part for node in self.walk() for part in (node, *node.components))
        return next((part for part in parts if part.file_id == path[0]), None)


class Project:
    """The prefabs and scripts that a scene can use: those under `assets`, or else those beside it."""

    def __init__(self, scene: Path, report: ImportReport) -> None:
        self.report, self.nodes = report, 0
        self._scene = scene
        self._documents: dict[Path, Any] = {}

    def _metas(self, pattern: str) -> list[Path]:
        assets = next((folder for folder in self._scene.absolute().parents if folder.name == "assets"), None)
        return sorted(assets.rglob(pattern) if assets else self._scene.parent.glob(pattern))

    @cached_property
    def _prefabs(self) -> dict[str, Path]:
        return _by_uuid(self._metas("*.prefab.meta"))

    @cached_property
    def one_way_scripts(self) -> dict[str, str]:
        """The file names of scripts such as `OneWayPlatform.ts`, by the type of their components."""
        metas = [meta for meta in self._metas("*.[jt]s.meta") if meaning_of(meta.name) == "one_way"]
        return {_component_type(uuid): file.name for uuid, file in _by_uuid(metas).items()}

    def instantiate(self, uuid: str, depth: int) -> Node | None:
        if (file := self._prefabs.get(uuid)) is None:
            return None
        if file not in self._documents:
            self._documents[file] = read_json(file)
        return SceneFile(self._documents[file], self).root(depth)


def _by_uuid(metas: list[Path]) -> dict[str, Path]:
    found = ((read_json(meta), meta.with_suffix("")) for meta in metas)
    return {str(meta.get("uuid")): file for meta, file in found if isinstance(meta, dict)}


def _component_type(uuid: str) -> str:
    """Returns a script's uuid as scenes write it: five hex digits, and then the other 27 in base 64."""
    digits = uuid.replace("-", "")
    try:
        return digits[:5] + b64encode(bytes.fromhex(f"{digits[5:]}0")).decode()[:18]
    except ValueError:
        return uuid


class SceneFile:
    def __init__(self, data: Any, project: Project) -> None:
        if not isinstance(data, list) or not data or not all(isinstance(item, dict) for item in data):
            raise ScenarioError("must be a list of records, as Cocos Creator saves a scene or a prefab")
        self._project = project
        self._records = [self._plain(record) for record in data]
        self._parts: dict[int, Component] = {}
        # Some 3.x versions list an instance's content only by the links that lead back to it.
        self._linked: dict[tuple[str, int | None], list[int]] = {}
        for number, record in enumerate(self._records):
            for key in ("parent", "node"):
                self._linked.setdefault((key, self._number(record.get(key), len(data))), []).append(number)

    @staticmethod
    def _plain(record: Data) -> Data:
        return {"kind" if key == "__type__" else normalized_key(key): value for key, value in record.items()}

    @staticmethod
    def _number(link: Any, count: int) -> int | None:
        number = link.get("__id__") if isinstance(link, dict) else None
        if number is not None and not (isinstance(number, int) and 0 <= number < count):
            raise ScenarioError(
                f"a link leads to record {number!r}, which is not a whole number under {count}"
            )
        return number

    def _numbers(self, links: Any) -> list[int]:
        found = (
            self._number(link, len(self._records)) for link in (links if isinstance(links, list) else [])
        )
        return [number for number in found if number is not None]

    def _follow(self, link: Any) -> Data:
        numbers = self._numbers([link])
        return self._records[numbers[0]] if numbers else self._plain(link) if isinstance(link, dict) else {}

    def _each(self, links: Any) -> list[Data]:
        return [self._follow(link) for link in links] if isinstance(links, list) else []

    def root(self, depth: int = 0) -> Node:
        first = self._records[0]
        numbers = self._numbers([first.get("scene") or first.get("data")])
        if not numbers:
            raise ScenarioError("holds neither a scene nor a prefab")
        root = self._node(numbers[0], depth)
        for part in self._parts.values():
            for number in self._numbers([part.values.pop("connectedbody", None)]):
                part.connected = self._parts.get(number)
        for override in self._each(
            self._follow(self._records[numbers[0]].get("prefab")).get("targetoverrides")
        ):
            if override.get("propertypath") == ["connectedBody"] and (joint := self._end(override, "source")):
                joint.connected = self._end(override, "target")
        return root

    def _end(self, override: Data, key: str) -> Component | None:
        """Returns one end of a link that leads into or out of an instance."""
        part = next((self._parts.get(number) for number in self._numbers([override.get(key)])), None)
        path = self._follow(override.get(f"{key}info")).get("localid")
        return part.find(path) if path and isinstance(part, Node) else part

    def _node(self, number: int, depth: int) -> Node:
        self._project.nodes += 1
        if depth > limits.NESTING or number in self._parts:
            raise ScenarioError(
                f"record {number}: nodes hold each other, or nest more than {limits.NESTING} deep"
            )
        if self._project.nodes > _MAX_NODES:
            raise ScenarioError(f"has too many nodes; the limit is {_MAX_NODES:,}")
        record = self._records[number]
        info = self._follow(record.get("prefab"))
        instance = self._follow(info.get("instance"))
        node = self._parts[number] = Node(str(record.get("kind")), dict(record), str(info.get("fileid")))
        children = self._numbers(record.get("children")) or self._linked.get(("parent", number), [])
        parts = self._numbers(record.get("components")) or self._linked.get(("node", number), [])
        if instance or (info.get("sync") and not children and not parts):
            uuid = str(self._follow(info.get("asset")).get("uuid"))
            if prefab := self._project.instantiate(uuid, depth + 1):
                node.values = prefab.values | record if instance else _synced(prefab.values, record)
                node.file_id = prefab.file_id
                node.children, node.components, children, parts = prefab.children, prefab.components, [], []
            else:
                cause = (
                    "taken as the scene holds it" if children or parts else "nothing of it is in the scene"
                )
                self._project.report.leave_out("", f"prefab {uuid}", f"its file was not found; {cause}")
        node.children += [self._node(child, depth + 1) for child in dict.fromkeys(children)]
        node.components += map(self._component, dict.fromkeys(parts))
        node.instance_id = str(instance.get("fileid", ""))
        self._apply_overrides(node, instance, depth)
        return node

    def _component(self, number: int) -> Component:
        record = self._records[number]
        file_id = str(self._follow(record.get("prefab")).get("fileid"))
        return self._parts.setdefault(number, Component(str(record.get("kind")), dict(record), file_id))

    def _apply_overrides(self, root: Node, instance: Data, depth: int) -> None:
        def target(change: Data) -> Component | None:
            return root.find(self._follow(change.get("targetinfo")).get("localid"))

        for change in self._each(instance.get("propertyoverrides")):
            path = change.get("propertypath")
            if (part := target(change)) and isinstance(path, list) and path:
                _override(part.values, [str(step) for step in path], change.get("value"))
                if path == ["connectedBody"]:
                    self._parts[-len(self._parts)] = part  # To be linked with this file's own joints.
        for change in self._each(instance.get("mountedchildren")):
            if isinstance(node := target(change), Node):
                added = [number for number in self._numbers(change.get("nodes")) if number not in self._parts]
                node.children += [self._node(number, depth + 1) for number in added]
        for change in self._each(instance.get("mountedcomponents")):
            if isinstance(node := target(change), Node):
                added = [n for n in self._numbers(change.get("components")) if n not in self._parts]
                node.components += map(self._component, added)
        for removed in self._each(instance.get("removedcomponents")):
            if part := root.find(removed.get("localid")):
                part.values["enabled"] = False


def _synced(prefab: Data, instance: Data) -> Data:
    """Returns the values of a synced 2.x instance: its prefab's, but for its name, place, angle and state."""
    values = prefab | {key: value for key, value in instance.items() if key in _KEPT_WHEN_SYNCED}
    if own := NodeData.read(instance).trs:
        values["trs"] = [*own[:7], *NodeData.read(prefab).own_scale, 1.0]
    return values


def _override(values: Data, path: list[str], value: Any) -> None:
    key = normalized_key(path[0])
    key = _STORED_AS.get(key, key)
    holder: Any = values
    values[key] = deepcopy(values.get(key))  # Other instances share it.
    *steps, last = key, *path[1:]
    try:
        for step in steps:
            holder = holder[int(step) if isinstance(holder, list) else step]
        if not isinstance(holder, list):
            holder[last] = value
        elif last == "length":
            holder[min(int(value), len(holder)) :] = []
        else:
            holder[int(last) : int(last) + 1] = [value]
    except (LookupError, TypeError, ValueError, OverflowError):
        return  # The prefab has changed since, and the editor passes over such an override too.
