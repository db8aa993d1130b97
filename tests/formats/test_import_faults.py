"""Files that were once imported wrongly. The right values come from Cocos's and Tiled's own source."""

import math
import shutil
from pathlib import Path

import pytest
import shapely

import simcore
from simcore.formats import exports
from simcore.formats.scenarios import open_level
from simcore.starter.doubts import find_doubts
from support.editor_files import area_of, by_id, report_of, same, write
from support.scenarios import play

INPUTS = Path(__file__).with_name("inputs")
FLOOR = shapely.box(0, 0, 64, 16)


def load(name, **options):
    return simcore.load_level(INPUTS / name, **options)


def thickness(points):
    box = shapely.Polygon(points).minimum_rotated_rectangle.exterior.coords
    return min(math.dist(box[0], box[1]), math.dist(box[1], box[2]))


def test_floors_that_nearly_line_up_are_exported_with_no_sliver():
    level = load("sliver.tmx")
    pieces = [p for region in exports.convex_polygons(level, None)["regions"] for p in region["polygons"]]
    assert min(map(thickness, pieces)) > 0.08
    assert same(shapely.union_all([shapely.Polygon(p) for p in pieces]), area_of(level), within=200 * 0.021)


@pytest.mark.parametrize(("version", "spin"), [("3.8.2", 2), ("3.8.3", 114.59), ("3.10.0", 114.59)])
def test_spin_is_in_radians_from_creator_3_8_3(tmp_path, version, spin):
    shutil.copytree(INPUTS / "spin", tmp_path, dirs_exist_ok=True)
    write(tmp_path, "package.json", {"creator": {"version": version}})
    assert simcore.load_level(tmp_path / "assets/main.scene").bodies[0].spin == pytest.approx(spin, abs=0.01)


@pytest.mark.parametrize(
    ("name", "bounds"),
    [
        ("mirror-offset.fire", (0, -10, 100, 10)),
        ("mirror-offset.scene", (0, -10, 100, 10)),
        ("stretch.fire", (-10, -100, 10, 100)),
        ("twice.fire", (-200, -10, 200, 10)),
        ("thin-wall.fire", (-200.5, -10, 200, 200)),
        ("sync/assets/main.fire", (-140, -10, 160, 10)),
    ],
)
def test_a_cocos_box_is_where_box2d_has_it(name, bounds):
    assert area_of(load(name)).bounds == pytest.approx(bounds)


def test_a_bodys_angle_is_the_sum_of_its_ancestors_even_under_a_mirror():
    assert load("mirror-angle.fire").bodies[0].angle == 30


def test_a_colliders_group_beats_its_bodys():
    assert play(load("group/assets/main.scene"), ticks=120)[-1].bodies["Ball"].y == pytest.approx(20, abs=0.2)


def test_gravity_comes_from_the_project():
    assert load("gravity/assets/main.scene").gravity == (0, -960)


def test_a_calculated_length_is_from_node_to_node():
    assert load("autolength.scene").joints[0].length == 100


def test_a_tall_hero_jumps_as_many_of_its_own_heights_as_the_default_one():
    frames = play(load("tall-hero.scene"), [{"tick": 30, "press": "jump"}], ticks=90)
    heights = [frame.bodies["hero"].y for frame in frames[30:]]
    assert (max(heights) - heights[0]) / 320 == pytest.approx(85 / 30)


def test_the_hero_is_scaled_by_the_solid_layer():
    assert load("coarse-grid.ldtk").hero.size == (12, 15)


@pytest.mark.parametrize("name", ["automap.tmx", "unused-missing-tileset.tmx"])
def test_a_missing_tileset_that_is_not_used_is_only_noted(name):
    assert same(area_of(load(name)), FLOOR)
    assert "its file was not found" in report_of(INPUTS / name).left_out[0]


def test_a_tiles_shape_may_come_from_a_template():
    assert same(area_of(load("shape-template/map.tmx")), shapely.box(0, 0, 64, 8))


def test_a_world_lists_its_maps():
    with pytest.raises(simcore.ScenarioError, match=r"is a Tiled world.*'a\.tmx'"):
        load("world/game.world")


@pytest.mark.parametrize("name", ["item-spawner.tmx", "second-spawn.tmx"])
def test_the_hero_does_not_start_at_a_spawner_of_something_else(name):
    assert load(name).hero.position[0] == 8


@pytest.mark.parametrize(
    "name", ["art-floor.tmx", "path.tmx", "path-rectangle.tmx", "fg-value.ldtk", "only-layer.tmx"]
)
def test_only_the_ground_is_solid(name):
    assert same(area_of(load(name)), FLOOR)


def test_doors_in_a_group_of_keys_are_solid():
    level = load("group-doors.tmx")
    assert same(area_of(level), FLOOR | shapely.box(32, 16, 48, 48))
    assert area_of(level, "pickup").bounds == (0, 16, 16, 32)


@pytest.mark.parametrize(
    ("name", "body", "role"),
    [
        ("art-floor.tmx", "nodes-1", "hazard"),
        ("diebound.fire", "DieBound", "hazard"),
        ("next-level.ldtk", "Next_Level", "goal"),
        ("next-level.ldtk", "Mine", "hazard"),
    ],
)
def test_common_names_have_their_roles(name, body, role):
    assert by_id(load(name))[body].role == role


def test_art_that_only_the_games_code_tells_from_a_platform_gets_a_warning():
    assert "--role Extras=2=empty" in find_doubts(open_level(INPUTS / "extras.ldtk"))[0]
    assert same(area_of(load("extras.ldtk", roles={"Extras=2": "empty"})), FLOOR)
