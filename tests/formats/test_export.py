"""Colliders and scripts for other engines."""

import json
import random
from itertools import pairwise

import pytest
import pytiled_parser
import shapely

import simcore
from simcore.engine.outlines import merged_outlines
from simcore.formats import exports
from simcore.geometry.slabs import convex_cover
from support.commands import cli
from support.editor_files import area_of, same, tile_layer, tiled, write
from support.scenarios import scenario

ROWS = ["#######.", "#..#..#.", "#./#\\.#=", "#######^"]
LEVEL = {"tiles": {"size": 16, "rows": ROWS}, "bodies": [{"shape": {"circle": 30}, "position": [200, 40]}]}
SCRIPT = [
    {"tick": 0, "stroke": [[0, 200], [100, 200], [100, 300]]},
    {"tick": 1, "pen": "down", "at": [300.5, 1e-7], "pointer": 2},
    {"tick": 2, "hold": "left", "ticks": 3},
    {"tick": 3, "emit": 'a "b"\n\x7f é 🙂'},
]


def checked(pieces):
    """Their union, once they are seen to suit Box2D."""
    polygons = [shapely.Polygon(piece) for piece in pieces]
    for piece, polygon in zip(pieces, polygons, strict=True):
        assert 3 <= len(piece) <= 8
        assert polygon.exterior.is_ccw
        assert polygon.convex_hull.area == pytest.approx(polygon.area, abs=1e-4)
    return shapely.union_all(polygons)


@pytest.mark.parametrize("seed", range(30))
def test_polygons_tile_any_grid_and_leave_its_floors_whole(seed):
    rng = random.Random(seed)
    rows = ["".join(rng.choices("###../\\", k=12)) for _ in range(9)]
    level = simcore.Level(tiles={"size": 16, "rows": rows})
    regions = exports.convex_polygons(level, None)["regions"]
    pieces = [piece for region in regions for piece in region["polygons"]]
    expected = area_of(level)
    assert same(checked(pieces), expected)
    assert sum(shapely.Polygon(piece).area for piece in pieces) == pytest.approx(expected.area)
    floors = [
        (a, b)
        for _, (outer, holes) in merged_outlines(level)
        for loop in (outer, *holes)
        for a, b in pairwise([*loop, loop[0]])
        if a[1] == b[1] and a[0] > b[0]
    ]
    tops = [(a, b) for piece in pieces for a, b in pairwise([*piece, piece[0]]) if a[1] == b[1]]
    assert floors
    for right, left in floors:
        assert any(a[1] == left[1] and b[0] <= left[0] and right[0] <= a[0] for a, b in tops)


@pytest.mark.parametrize("seed", range(30))
def test_a_loop_that_crosses_itself_is_covered(seed):
    rng = random.Random(seed)
    loop = [(rng.uniform(0, 100), rng.uniform(0, 100)) for _ in range(9)]
    area = checked(convex_cover([loop], 8))
    for _ in range(100):
        x, y = rng.uniform(0, 100), rng.uniform(0, 100)
        ray = shapely.LineString([(x, y), (200, y)])
        crossings = sum(ray.intersects(shapely.LineString(edge)) for edge in pairwise([*loop, loop[0]]))
        assert area.contains(shapely.Point(x, y)) == bool(crossings % 2)


@pytest.mark.parametrize("suffix", [".tmx", ".tmj"])
def test_an_object_layer_comes_back_as_the_same_geometry(tmp_path, suffix):
    output, level = tmp_path / f"out{suffix}", simcore.Level(**LEVEL)
    assert cli("export", write(tmp_path, "l.json", LEVEL), "-o", output).returncode == 0
    for role in ("solid", "one_way", "hazard"):
        assert same(area_of(simcore.load_level(output), role), area_of(level, role))
    plan = pytiled_parser.parse_map(output)
    top = plan.map_size.height * plan.tile_size.height
    solids = [
        shapely.Polygon([(item.coordinates.x + x, top - item.coordinates.y - y) for x, y in item.points])
        for item in plan.layers[0].tiled_objects
    ]
    assert same(shapely.union_all(solids), area_of(level, "solid", "one_way", "hazard"))


def test_the_layer_lies_on_the_map_that_it_came_from(tmp_path):
    file = write(tmp_path, "m.json", tiled(tile_layer("Ground", [[0, 1]], offsety=5), size=(9, 7)))
    plan = json.loads(cli("export", file, "--format", "tiled").stdout)
    (item,) = plan["layers"][0]["objects"]
    corners = {(item["x"] + point["x"], item["y"] + point["y"]) for point in item["polygon"]}
    assert (plan["width"], plan["height"], corners) == (9, 7, {(16, 5), (32, 5), (32, 21), (16, 21)})


def test_strokes_are_covered_closely_from_a_scenario_or_a_replay(tmp_path):
    file = write(tmp_path, "s.json", {"level": LEVEL, "script": SCRIPT, "ticks": 9})
    simcore.run(simcore.load_scenario(file)).save(tmp_path / "run.bin")
    found = json.loads(cli("export", file).stdout)
    assert json.loads(cli("export", tmp_path / "run.bin").stdout) == found
    (stroke,), line = found["strokes"], shapely.LineString(SCRIPT[0]["stroke"])
    area = checked(stroke["polygons"])
    assert (stroke["id"], area.contains(line.buffer(9.999)), line.buffer(10.85).contains(area)) == (
        "stroke-1",
        True,
        True,
    )


@pytest.mark.parametrize("name", ["keys.toml", "keys.json"])
def test_an_exported_script_plays_the_same_run(tmp_path, name):
    replay = simcore.run(scenario(LEVEL, SCRIPT, 20))
    replay.save(tmp_path / "a.replay")
    assert cli("export", tmp_path / "a.replay", "--format", "script", "-o", tmp_path / name).returncode == 0
    again = simcore.load_scenario(write(tmp_path, "s.json", {"level": LEVEL, "script": name, "ticks": 20}))
    assert (again.script, simcore.run(again).hash) == (replay.scenario.script, replay.hash)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "a.toml"], "has no script"),
        (["-o", "l.json"], "already uses this file"),
        (["-o", "a.tmx", "--format", "polygons"], "cannot be saved as .tmx"),
    ],
)
def test_what_cannot_be_written_is_refused(tmp_path, arguments, message):
    write(tmp_path, "l.json", LEVEL)
    done = cli("export", "l.json", *arguments, cwd=tmp_path)
    assert (done.returncode, message in done.stderr, len(list(tmp_path.iterdir()))) == (2, True, 1)


def test_an_output_that_is_the_input_by_another_name_is_refused(tmp_path):
    (tmp_path / "link.json").hardlink_to(write(tmp_path, "l.json", LEVEL))
    done = cli("export", "l.json", "-o", "link.json", cwd=tmp_path)
    assert (done.returncode, "already uses this file" in done.stderr) == (2, True)


@pytest.mark.parametrize("seed", range(20))
def test_no_polygon_has_corners_that_box2d_would_weld(seed):
    rng = random.Random(seed)

    def nearly(value):
        return value + rng.choice([0, 0, 0.01, -0.05, 0.12])

    bodies = [
        {"shape": {"box": [nearly(32), nearly(32)]}, "position": [nearly(x), nearly(y)], "angle": nearly(0)}
        for x in range(0, 160, 32)
        for y in range(0, 96, 32)
        if rng.random() < 0.7
    ]
    level = simcore.Level(bodies=[*bodies, {"shape": {"circle": rng.uniform(1, 40)}}])
    pieces = [p for region in exports.convex_polygons(level, None)["regions"] for p in region["polygons"]]
    assert all(shapely.minimum_clearance(shapely.MultiPoint(piece)) > 0.13 for piece in pieces)
    assert not any(shapely.Polygon(piece).buffer(-0.04).is_empty for piece in pieces)
    assert checked(pieces).symmetric_difference(area_of(level)).buffer(-0.2).is_empty


@pytest.mark.parametrize(
    ("project", "flags", "body"),
    [
        ({}, [], "cc.RigidBody2D"),
        ({"project.json": {"engine": "cocos2d-html5"}}, [], "cc.RigidBody"),
        ({}, ["--format", "cocos2"], "cc.RigidBody"),
    ],
)
def test_a_prefab_suits_its_project_and_imports_as_the_same_level(tmp_path, project, flags, body):
    for name, content in project.items():
        write(tmp_path, name, content)
    level = simcore.load_level(write(tmp_path, "assets/level.json", LEVEL))
    done = cli("export", "assets/level.json", "-o", "assets/a.prefab", *flags, cwd=tmp_path)
    assert f"Cocos Creator {3 if body.endswith('2D') else 2}.x" in done.stdout
    records = json.loads((tmp_path / "assets/a.prefab").read_text())
    assert {record["__type__"] for record in records if "Rigid" in record["__type__"]} == {body}
    ids = [record["fileId"] for record in records if "fileId" in record]
    assert len(set(ids)) == len(ids)
    again = simcore.load_level(tmp_path / "assets/a.prefab")
    for role in ("solid", "one_way", "hazard"):
        assert same(area_of(again, role), area_of(level, role), within=1.0)
