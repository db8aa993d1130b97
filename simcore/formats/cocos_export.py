"""Writes a level's merged colliders as a Cocos Creator prefab."""

from base64 import b64encode
from hashlib import sha256
from typing import Any

from simcore.formats.exports import convex_polygons
from simcore.model.base import BLOCKING
from simcore.model.level import Level

_STATIC = 0
_UI_2D = 1 << 25  # The layer that a 3.x canvas draws.


def cocos_prefab(level: Level, name: str, is_3x: bool) -> list[dict[str, Any]]:
    """Returns the records of a prefab with a static body for each region, named for its role.

    Keys that it leaves out have the engine's defaults, so every node is at its parent's origin.
    """
    records: list[dict[str, Any]] = [{"__type__": "cc.Prefab", "_name": name, "data": {"__id__": 1}}]

    def add(kind: str, values: dict[str, Any]) -> dict[str, int]:
        records.append({"__type__": f"cc.{kind}", **values})
        return {"__id__": len(records) - 1}

    def file_id() -> str:
        """Returns what a scene's overrides will know the next record by."""
        return b64encode(sha256(f"{len(records)}".encode()).digest()).decode()[:22]

    def add_node(
        name: str, parent: dict[str, int] | None, *components: tuple[str, dict[str, Any]]
    ) -> dict[str, int]:
        link = add("Node", {"_name": name, "_parent": parent, "_children": [], "_components": []})
        node = records[-1]
        for kind, values in components:
            info = {"__prefab": add("CompPrefabInfo", {"fileId": file_id()})} if is_3x else {}
            node["_components"].append(add(kind, {"node": link, **info, **values}))
        node["_prefab"] = add(
            "PrefabInfo", {"root": {"__id__": 1}, "asset": {"__id__": 0}, "fileId": file_id()}
        )
        node |= {"_layer": _UI_2D} if is_3x else {}
        return link

    body, collider, key = (
        ("RigidBody2D", "PolygonCollider2D", "_points")
        if is_3x
        else ("RigidBody", "PhysicsPolygonCollider", "points")
    )
    root = add_node(name, None)
    for region in convex_polygons(level, None)["regions"]:
        sensor = region["role"] not in BLOCKING
        colliders = [
            (
                collider,
                {"_sensor": sensor, key: [{"__type__": "cc.Vec2", "x": x, "y": y} for x, y in polygon]},
            )
            for polygon in region["polygons"]
        ]
        records[1]["_children"].append(add_node(region["role"], root, (body, {"_type": _STATIC}), *colliders))
    return records
