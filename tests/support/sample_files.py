"""Small valid files of each kind that simcore reads, which between them use most of each format."""

import base64
import json
import struct
import zlib

import zstandard

from support.chaotic_scenes import everything
from support.editor_files import object_layer, points, properties, rect, shaped, tile_layer, tiled, tmx, xy
from support.paths import EXAMPLES, ROOT
from support.scenarios import ball, floor

_CELLS = struct.pack("<4I", 1, 2, 0x80000002, 0x20000003)
_ZLIB, _GZIP, _ZSTD = (
    base64.b64encode(packed).decode()
    for packed in (zlib.compress(_CELLS), zlib.compress(_CELLS, wbits=31), zstandard.compress(_CELLS))
)
_TRIANGLE = points((0, 16), (16, 16), (16, 0))
_PATROL = properties(change_x=2, boundary_left=0, boundary_right=90, friction=0.5)


def _lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def _links(*numbers):
    return [{"__id__": number} for number in numbers]


# In each, the first file is the one to open.
TILED_XML = {
    "map.tmx": tmx(
        f"""<layer name="Walls" width="2" height="2" offsetx="3"><data encoding="csv">1,2,3,0</data></layer>
<group name="Level" offsety="4" visible="1" parallaxx="1">
<layer name="Coins" width="2" height="2"><data encoding="base64" compression="zlib">{_ZLIB}</data></layer>
<layer name="Platforms" width="2" height="2"><data encoding="base64" compression="zstd">
<chunk x="-2" y="4" width="2" height="2">{_ZSTD}</chunk>
<chunk x="2" y="4" width="2" height="2">{_ZSTD}</chunk>
</data></layer></group><layer name="Spikes" width="1" height="1"><data><tile gid="1"/></data></layer>
<objectgroup name="Collision"><object id="1" name="player" x="8" y="-30"><point/></object>
<object id="2" x="40" y="0" width="20" height="9" rotation="30"><ellipse/></object>
<object id="3" x="70" y="0" type="hazard"><polygon points="0,0 20,0 9,4 20,20"/></object>
<object id="4" x="99" y="0"><polyline points="0,0 20,0 30,9"/></object>
<object id="5" template="crate.tx" x="0" y="-60"/><object id="6" gid="2" x="50" y="50" width="8" height="9">
<properties><property name="dynamic" type="bool" value="true"/>
<property name="density" type="float" value="2"/>
</properties></object></objectgroup>""",
        tileset='<tileset firstgid="1" source="set.tsx"/>',
    ),
    "set.tsx": """<tileset name="set" tilewidth="16" tileheight="16" objectalignment="center">
<tileoffset x="1" y="0"/><tile id="1" type="slope"><image width="16" height="16"/><objectgroup>
<object x="0" y="0"><polygon points="0,16 16,16 16,0"/></object><object x="0" y="0" width="4" height="9">
<capsule/></object></objectgroup></tile></tileset>""",
    "crate.tx": """<template><tileset firstgid="1" source="set.tsx"/>
<object name="crate" gid="2" width="16" height="16"/></template>""",
}
TILED_JSON = {
    "map.tmj": tiled(
        tile_layer("Ground", [[1, 2], [0xA0000002, 9]], properties=properties(friction=0.4, collides=True)),
        tile_layer("Coins", [[0, 0], [0, 0]], data=_GZIP, encoding="base64", compression="gzip", offsetx=64),
        {"type": "group", "layers": [tile_layer("Ladders", [[1]], chunks=[rect(3, -3, 1, 2, data=[1, 1])])]},
        object_layer(
            "Collision",
            rect(8, -40, 10, 14, name="hero"),
            rect(40, 0, 20, 5, name="lift", properties=_PATROL),
            rect(70, 0, 0, 0, polygon=_TRIANGLE, rotation=45, type="goal"),
            rect(99, 0, 0, 0, polyline=_TRIANGLE),
            rect(0, 90, 9, 20, gid=2, properties=properties(dynamic=True)),
            {"template": "ball.tj", "x": 50, "y": 50},
        ),
        tilesets=[
            {"firstgid": 1, "tilewidth": 16, "tileheight": 16, "tiles": [shaped(1, {"polygon": _TRIANGLE})]},
            {"firstgid": 9, "source": "set.tsj"},
        ],
    ),
    "set.tsj": {
        "tilerendersize": "grid", "fillmode": "preserve-aspect-fit", "tileproperties": {"0": {"solid": True}},
        "tiles": {"0": {"imagewidth": 32, "imageheight": 8, "objectgroup": {"objects": [rect(0, 0, 9, 4)]}}},
    },
    "ball.tj": {"object": rect(0, 0, 8, 8, ellipse=True), "tileset": {"firstgid": 1, "source": "set.tsj"}},
}  # fmt: skip

_GRID = {"__cWid": 3, "__cHei": 2, "__gridSize": 16, "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 2}
_ENTITY = {"px": [8, 8], "__pivot": [0.5, 1], "width": 8, "height": 12, "__tags": ["actor"]}
_FIELDS = [{"__identifier": item["name"], "__value": item["value"]} for item in _PATROL]
_ROOM = {"identifier": "One", "iid": "a", "pxWid": 48, "pxHei": 32}
_VALUES = [{"value": 1, "identifier": "dirt", "groupUid": 1}, {"value": 2, "identifier": "ladder"}]
LDTK = {
    "world.ldtk": {
        "jsonVersion": "1.5.3",
        "defs": {
            "layers": [{"uid": 1, "intGridValues": _VALUES, "intGridValuesGroups": [{"uid": 1}]}],
            "entities": [{"identifier": "Coin", "renderMode": "Ellipse"}],
            "tilesets": [{"uid": 7, "enumTags": [{"enumValueId": "Spikes", "tileIds": [5]}]}],
        },
        "worlds": [{"identifier": "W", "levels": [{**_ROOM, "externalRelPath": "world/One.ldtkl"}, _ROOM]}],
    },
    "world/One.ldtkl": {**_ROOM, "layerInstances": [
        {**_GRID, "__identifier": "Walls", "__type": "IntGrid", "layerDefUid": 1,
         "intGridCsv": [0, 0, 2, 1, 1, 1]},
        {**_GRID, "__identifier": "Traps", "__type": "Tiles", "__tilesetDefUid": 7,
         "gridTiles": [{"px": [16, 0], "t": 5}], "autoLayerTiles": [{"px": [0, 0], "t": 1}]},
        {**_GRID, "__identifier": "Things", "__type": "Entities", "entityInstances": [
            {**_ENTITY, "__identifier": "Player"}, {**_ENTITY, "__identifier": "Coin"},
            {**_ENTITY, "__identifier": "Platform", "px": [60, 0], "fieldInstances": _FIELDS},
        ]},
    ]},
}  # fmt: skip

_SIZE = {"width": 20, "height": 10}
_INSTANCE = {
    "fileId": "one",
    "propertyOverrides": [
        {"targetInfo": {"localID": ["root"]}, "propertyPath": ["_lpos"], "value": xy(100, 0)},
        {"targetInfo": {"localID": ["shape"]}, "propertyPath": ["_points", "length"], "value": 3},
    ],
    "mountedComponents": [{"targetInfo": {"localID": ["root"]}, "components": _links(11)}],
    "mountedChildren": [{"targetInfo": {"localID": ["root"]}, "nodes": _links(12)}],
    "removedComponents": [{"localID": ["none"]}],
}
COCOS = {
    "main.scene": [
        {"__type__": "cc.SceneAsset", "scene": {"__id__": 1}},
        {"__type__": "cc.Scene", "_children": _links(2, 6, 10), "_prefab": {"targetOverrides": [
            {"source": {"__id__": 5}, "propertyPath": ["connectedBody"], "target": {"__id__": 6}},
        ]}},
        {"__type__": "cc.Node", "_name": "hook", "_components": _links(3, 4, 5), "_groupIndex": 1,
         "_trs": {"array": [0, 50, 0, 0, 0, 0, 1, 2, 1, 1]}},
        {"__type__": "cc.RigidBody", "_type": 0},
        {"__type__": "cc.PhysicsBoxCollider", "_size": _SIZE, "_offset": xy(1, 0), "_friction": 0.3},
        {"__type__": "cc.RopeJoint", "connectedBody": {"__id__": 7}, "_maxLength": 70, "anchor": xy(0, 1)},
        {"__type__": "cc.Node", "_name": "wheel", "_components": _links(7, 8, 9), "_lpos": xy(0, 0),
         "_lscale": xy(1, 1), "_lrot": {"z": 0.6, "w": 0.8}},
        {"__type__": "cc.RigidBody2D", "_group": 2, "_linearVelocity": xy(1, 0), "_angularVelocity": 9},
        {"__type__": "cc.CircleCollider2D", "_radius": 9, "_density": 2, "_group": 2, "_sensor": False},
        {"__type__": "cc.HingeJoint2D", "_enableMotor": True, "_motorSpeed": 60, "_maxMotorTorque": 9,
         "_enableLimit": True, "_lowerAngle": -10, "_upperAngle": 45},
        {"__type__": "cc.Node", "_prefab": {"asset": {"__uuid__": "u"}, "instance": _INSTANCE}},
        {"__type__": "cc.PhysicsChainCollider", "points": _TRIANGLE, "loop": True},
        {"__type__": "cc.Node", "_name": "player", "_contentSize": _SIZE, "_position": xy(0, 90)},
    ],
    "ramp.prefab": [
        {"__type__": "cc.Prefab", "data": {"__id__": 1}},
        {"__type__": "cc.Node", "_name": "ramp", "_components": _links(2), "_prefab": {"fileId": "root"}},
        {"__type__": "cc.PolygonCollider2D", "_points": _TRIANGLE, "__prefab": {"fileId": "shape"}},
    ],
    "ramp.prefab.meta": {"uuid": "u"},
    "project.json": {
        "group-list": ["default", "toys"], "collision-matrix": [[True, False], [False, True]],
        "physics": {"collisionGroups": [{"index": 1, "name": "toys"}], "collisionMatrix": {"0": 1, "1": 3}},
    },
}  # fmt: skip

GRID = {
    "grid.sim.json": {
        "level": {"source": "grid.txt", "legend": "legend.json", "roles": {"w": "hazard"},
                  "tiles": {"size": [16, 16], "legend": {"z": "zone"}}, "hero": {"size": [9, 14]}},
    },
    "grid.txt": "..o..H..z\n.@.=.H_?G\n##/\\^XXw#\n",
    "legend.json": {"tiles": {
        "X": ["solid", "breakable"], "?": "pickup",
        "_": {"role": "one_way", "tags": ["ledge"], "shape": {"box": [16, 4], "offset": [0, 6]}},
    }},
}  # fmt: skip

_V1 = (ROOT / "tests" / "frozen" / "v1.toml").read_text("utf-8")
LAYERED = {
    "top.sim.json": {
        "script": "keys.json",
        "level": {
            "source": "base.json", "remove": ["rock"], "hero_defaults": {"gravity": 900},
            "tiles": {"friction": 0.1}, "bodies": [{"id": "crate", "position": [9, 99]}, ball("new", 50, 99)],
        },
    },
    "base.json": everything()["level"],
    "keys.json": {"script": [{"tick": 0, "press": "left"}, {"tick": 1, "stroke": [[40, 150], [70, 160]]}]},
}  # fmt: skip
SCENARIOS = [
    *[{"v1.sim.toml": _V1}] * 4,
    *({example.name: example.read_text("utf-8")} for example in EXAMPLES),
]

_SKETCH = {
    "word": "cup",
    "drawing": [[[0, 40, 90], [0, 60, 0], [0, 20, 50]], [[9, 70], [-40, -40], [60, 90]]],
}
_PAGE = {"bodies": [floor()], "pen": {"width": 4, "spacing": 2}}
DRAWING = {
    "draw.sim.json": {
        "level": _PAGE,
        "script": [
            {"tick": 0, "drawing": "cups.ndjson", "number": 2, "area": [0, 50, 90, 150], "timed": True}
        ],
    },
    "cups.ndjson": _lines({"drawing": [[[0, 9], [0, 9]]]}, _SKETCH),
}
SVG = {
    "draw.sim.json": {
        "level": _PAGE,
        "script": [{"tick": 0, "drawing": "art.svg", "area": [0, 50, 200, 250]}],
    },
    "art.svg": """<svg viewBox="0 0 200 100" height="100">
<g transform="translate(5 5) rotate(9 1 1) scale(1)">
<path id="p" d="M0 0 L9 0 h9 v9 C20 20 30 20 30 9 s9 -9 9 0 Q50 30 55 9 t9 0 a9 5 30 0 1 9 9 z m0 40 9 9"/>
</g><rect x="90" y="0" width="30" height="20" rx="4" transform="skewX(9) matrix(1 0 0 1 0 0)"/>
<circle cx="20" cy="80" r="9"/><ellipse cx="60" cy="80" rx="9" ry="4"/><line x1="90" y1="80" x2="99" y2="90"/>
<polygon points="150,0 170,0 160,20" style="display: inline"/></svg>""",
}
PATHS = {
    "paths.sim.json": {"level": {"bodies": [
        {"shape": {"box": [20, 4]}, "path": "samples.json"},
        {"shape": {"circle": 4},
         "path": {"source": "track.svg", "speed": 50, "repeat": "loop", "face": True}},
        {"shape": {"circle": 4}, "angle": 5,
         "path": {"points": [xy(0, 0), xy(0, 0), xy(9, 0)], "ticks": 9}},
        ball("rider", 0, 9, 4),
    ]}},
    "samples.json": [{"x": 3 * n, "y": n * n, "rotate": 20 * n} for n in range(4)],
    "track.svg": '<svg height="99"><path d="M0 0 C20 20 30 20 30 9 A9 9 0 1 0 50 9"/></svg>',
}  # fmt: skip
CONTROLS = {"controls.json": [[0, 0], xy(10, 40), [50, 40], xy(60, 0)]}

_HERO = {"x": 16, "y": 79, "angle": 0, "vx": 1.5, "vy": 0, "spin": 0, "grounded": True}
_EVENTS = [
    {"type": "land", "body": "hero"},
    {"type": "touch", "bodies": ["hero", "box"], "names": ["a", "b"]},
]
TRACE = {
    "run.jsonl": _lines(
        {"tick": 0, "bodies": {"hero": _HERO, "box": xy(1, 2)}, "events": []},
        {"tick": 1, "bodies": {"hero": _HERO}, "events": _EVENTS},
        {
            "tick": 2,
            "events": [{"type": "stroke_added", "body": "s", "points": [[0, 0], [9, 9]], "length": 9}],
        },
        {"tick": 5, "bodies": {"hero": _HERO}, "events": ["won", {"type": "pickup", "cell": [1, 2]}]},
    )
}
