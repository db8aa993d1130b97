"""Cocos Creator scenes and prefabs."""

import math
from pathlib import Path

import jsonschema
import pytest
import shapely

import simcore
from simcore.formats.scenarios import open_level
from simcore.formats.schema import scenario_schema
from simcore.starter.doubts import find_doubts
from support.commands import cli
from support.editor_files import (
    area_of,
    by_id,
    object_layer,
    points,
    rect,
    report_of,
    same,
    shaped,
    sourced,
    tile_layer,
    tiled,
    write,
    xy,
)
from support.scenarios import play


def node(name, *contents, **values):
    return {"__type__": "cc.Node", "_name": name, "contents": contents, **values}


def part(kind, **values):
    return {"__type__": f"cc.{kind}", **values}


def box(width=20, height=10, kind="PhysicsBoxCollider", **values):
    return part(kind, _size={"width": width, "height": height}, **values)


def trs(x=0, y=0, angle=0, scale=(1, 1)):
    half = math.radians(angle) / 2
    return {"_trs": {"array": [x, y, 0, 0, 0, math.sin(half), math.cos(half), *scale, 1]}}


def records(root, head="cc.SceneAsset"):
    """A tree as the flat list that the editor saves. `to` is the node whose first component a joint holds."""
    flat, firsts = [{"__type__": head, "scene" if head == "cc.SceneAsset" else "data": {"__id__": 1}}], {}

    def add(item):
        record, link = {k: v for k, v in item.items() if k != "contents"}, {"__id__": len(flat)}
        flat.append(record)
        for inner in item.get("contents", ()):
            record.setdefault("_children" if inner["__type__"] == "cc.Node" else "_components", []).append(
                add(inner)
            )
        firsts[item.get("_name")] = record.get("_components", [None])[0]
        return link

    add(root)
    return [record | ({"connectedBody": firsts[record["to"]]} if "to" in record else {}) for record in flat]


@pytest.fixture
def scene(tmp_path):
    def scene(*nodes):
        root = node("", *nodes, _scale=xy(0.3, 0.3)) | {"__type__": "cc.Scene"}
        return write(tmp_path, "assets/main.fire", records(root))

    return scene


QUARTER = {"x": 0, "y": 0, "z": math.sqrt(0.5), "w": math.sqrt(0.5)}


@pytest.mark.parametrize(
    "placement",
    [
        {"_position": xy(100, 50), "_rotationX": -90, "_scaleX": 2, "_scaleY": 3},
        {"_position": xy(100, 50), "_quat": QUARTER, "_scale": xy(2, 3)},
        trs(100, 50, 90, (2, 3)),
        {"_trs": {"array": [100, 50, 0, 0, 0, 0, 0, 2, 3, 1]}, "_eulerAngles": {"z": 90}},
        {"_lpos": xy(100, 50), "_lrot": QUARTER, "_lscale": xy(2, 3)},
    ],
)
def test_nested_transforms_in_every_version(scene, placement):
    child = node("child", box(_offset=xy(5, 0)), _anchorPoint=xy(0, 0), **trs(10, 0))
    level = simcore.load_level(scene(node("parent", child, **placement)))
    assert area_of(level).bounds == (85, 60, 115, 100)
    assert (level.bodies[0].position, level.bodies[0].angle) == ((100, 70), 90)


def test_a_mirrored_parent_mirrors_shapes_and_angles(scene):
    child = node("child", part("PolygonCollider", points=points((0, 0), (10, 0), (0, 4))), **trs(20, 0, 90))
    level = simcore.load_level(scene(node("parent", child, **trs(scale=(-1, 1)))))
    assert same(area_of(level), shapely.Polygon([(-20, 0), (-20, 10), (-16, 0)]))
    assert level.bodies[0].angle == -90


def test_circles_stay_round_and_chains_hollow(scene):
    ring = part("PhysicsChainCollider", points=points((0, 0), (50, 0), (50, 50), (0, 50)), loop=True)
    found = by_id(
        simcore.load_level(
            scene(node("a", part("CircleCollider", _radius=5), **trs(scale=(2, 7))), node("b", ring))
        )
    )
    assert found["a"].shape.circle == 10
    assert found["b"].shape.line == [(0, 0), (50, 0), (50, 50), (0, 50), (0, 0)]


def test_a_rigid_body_falls_and_spins_as_in_the_editor(scene):
    motion = {"_linearVelocity": xy(2, 0), "_angularVelocity": 30}
    old = node("old", part("RigidBody", **motion), box())
    new = node("new", part("RigidBody2D", **motion), box(kind="BoxCollider2D"), _lpos=xy(200, 0))
    lift = node("lift", part("RigidBody", _type=1, _linearVelocity=xy(0, 7)), box(), **trs(500, 0))
    level = simcore.load_level(scene(old, new, lift))
    assert (level.bodies[0].density, level.bodies[0].friction) == (1, 0.2)
    last = play(level)[-1].bodies
    assert (last["old"].x, last["old"].vy, last["old"].angle) == pytest.approx((2, -320, -30))
    assert (last["new"].x, last["new"].angle, last["lift"].y) == pytest.approx((264, 30, 7))


def test_what_is_switched_off_is_left_out_and_reported(scene):
    file = scene(
        node("off", node("a", box()), _active=False), node("b", box(_enabled=False)), node("c", box())
    )
    assert list(by_id(simcore.load_level(file))) == ["c"]
    assert ["'a'" in line or "'b'" in line for line in report_of(file).left_out[:2]] == [True, True]


def test_sensors_do_not_block(scene):
    nodes = (
        node("a", box(_sensor=True)),
        node("coin", box(_sensor=True)),
        node("cup", box(), box(2, 2, _sensor=True)),
    )
    found = by_id(simcore.load_level(scene(*nodes)))
    assert [body.role for body in found.values()] == ["zone", "pickup", "solid"]
    assert [shape.role for shape in found["cup"].shape] == [None, "zone"]


def test_a_sensor_named_as_a_wall_goes_by_its_group(scene, tmp_path):
    write(tmp_path, "settings/project.json", {"group-list": ["default", "GameOver"]})
    file = scene(node("BottomWall", box(_sensor=True), _groupIndex=1))
    assert by_id(simcore.load_level(file))["BottomWall"].role == "hazard"


def test_a_node_without_a_collider_is_placed_by_its_anchor(scene):
    frame = {"_contentSize": {"width": 40, "height": 20}, "_anchorPoint": xy(0.25, 1)}
    for sprite in (
        node("s", **frame, **trs(100, 100)),
        node("s", part("UITransform", **frame), _lpos=xy(100, 100)),
    ):
        assert area_of(simcore.load_level(scene(sprite), roles={"s": "solid"})).bounds == (90, 80, 130, 100)


def test_the_player_becomes_the_hero_with_its_colliders_size(scene):
    player = node("Player", part("RigidBody"), box(10, 30), **trs(0, 18))
    level = simcore.load_level(scene(node("floor", box(100, 10)), player))
    assert (level.hero.position, level.hero.size, list(by_id(level))) == ((0, 20), (10, 30), ["floor"])


@pytest.mark.parametrize("version", [2, 3])
def test_groups_follow_the_projects_matrix(tmp_path, scene, version):
    if version == 2:
        matrix = [[True, True], [True, False, False], [False, False, False]]
        write(
            tmp_path,
            "settings/project.json",
            {"group-list": ["default", "ball", "ghost"], "collision-matrix": matrix},
        )
    else:
        groups = [{"index": 1, "name": "ball"}, {"index": 2, "name": "ghost"}]
        physics = {"collisionGroups": groups, "collisionMatrix": {"0": 3, "1": 1, "2": 0}}
        write(tmp_path, "settings/v2/packages/project.json", {"physics": physics})

    def crate(name, x, group):
        values = ({"_groupIndex": group}, {}) if version == 2 else ({}, {"_group": 1 << group})
        return node(name, part("RigidBody", **values[1]), box(), **trs(x, 10), **values[0])

    file = scene(node("floor", box(400, 10)), crate("ball", 0, 1), crate("other", 50, 2))
    last = play(sourced(file, hero={"position": [-100, 30]}))[-1].bodies
    assert (last["ball"].y, last["hero"].y) == pytest.approx((10, 20), abs=0.2)
    assert last["other"].y < -100


def test_a_physics_polygon_is_mirrored_and_a_circle_is_not(scene):
    polygon = part("PhysicsPolygonCollider", points=points((0, 0), (10, 0), (0, 4)), _offset=xy(5, 0))
    circle = part("PhysicsCircleCollider", _radius=3, _offset=xy(5, 0))
    found = by_id(
        simcore.load_level(scene(node("p", node("a", polygon), node("b", circle), **trs(scale=(-2, 1)))))
    )
    assert sorted(found["a"].shape.polygon) == [(-30, 0), (-10, 0), (-10, 4)]
    assert (found["b"].shape.circle, found["b"].shape.offset) == (6, (10, 0))


def test_a_prefab_keeps_its_projects_whole_collision_matrix(tmp_path, scene):
    matrix = [[True], [False, False, True, False], [False, True], []]
    settings = {"group-list": ["default", "ball", "ground", "ghost"], "collision-matrix": matrix}
    write(tmp_path, "settings/project.json", settings)
    ball = node("bob", part("RigidBody"), box(), _groupIndex=1, **trs(0, 50))
    prefab = write(tmp_path, "assets/ball.prefab", records(ball, "cc.Prefab"))
    floors = scene(
        node("floor", box(400, 10), _groupIndex=2), node("veil", box(400, 10), _groupIndex=3, **trs(0, 25))
    )
    assert cli("import", prefab, "-o", tmp_path / "ball.json").returncode == 0
    bodies = open_level(floors).data["bodies"]
    for source in (prefab, tmp_path / "ball.json"):
        assert play(sourced(source, bodies=bodies), ticks=120)[-1].bodies["bob"].y == pytest.approx(
            10, abs=0.2
        )
    level = sourced(
        floors,
        prefabs={"b": {"source": "ball.prefab"}},
        bodies=[{"id": "b1", "prefab": "b", "position": [0, 50]}],
    )
    assert play(level, ticks=120)[-1].bodies["b1"].y == pytest.approx(10, abs=0.2)


@pytest.mark.parametrize("on_the_wheel", [False, True])
@pytest.mark.parametrize(("kind", "sense"), [("RevoluteJoint", -1), ("HingeJoint2D", 1)])
def test_a_motor_turns_the_connected_body_up_to_its_limit(scene, kind, sense, on_the_wheel):
    values = {"_enableMotor": True, "_motorSpeed": 60, "_maxMotorTorque": 1000, "_enableLimit": True}
    joint = part(kind, **values, _lowerAngle=-10, _upperAngle=45, to="axle" if on_the_wheel else "wheel")
    axle = node("axle", part("RigidBody", _type=0), *[joint] * (not on_the_wheel))
    frames = play(
        simcore.load_level(scene(axle, node("wheel", part("RigidBody"), box(), *[joint] * on_the_wheel)))
    )
    sense *= -1 if on_the_wheel else 1
    assert [frames[tick].bodies["wheel"].angle for tick in (30, 60)] == pytest.approx(
        [30 * sense, 45 * sense], abs=1
    )


@pytest.mark.parametrize(("kind", "sense"), [("RevoluteJoint", -1), ("HingeJoint2D", 1)])
def test_limits_count_from_the_reference_angle_not_from_the_start(scene, kind, sense):
    values = {"_enableMotor": True, "_motorSpeed": 90, "_maxMotorTorque": 1000, "_enableLimit": True}
    joint = part(kind, **values, _lowerAngle=-30, _upperAngle=45, to="wheel")
    wheel = node("wheel", part("RigidBody"), box(), **trs(angle=20))
    level = simcore.load_level(scene(node("axle", part("RigidBody", _type=0), joint), wheel))
    assert play(level)[-1].bodies["wheel"].angle == pytest.approx(45 * sense, abs=1)


def test_anchors_turn_with_their_bodies(scene):
    rod = part("DistanceJoint", anchor=xy(10, 0), connectedAnchor=xy(0, 5), to="load")
    hook = node("hook", part("RigidBody", _type=0), box(), rod, **trs(100, 0, 90))
    level = simcore.load_level(scene(hook, node("load", part("RigidBody"), box(), **trs(0, -50, 180))))
    assert list(level.joints[0].anchors) == [(100, 10), (0, -55)]


@pytest.mark.parametrize(
    ("joint", "y"),
    [
        (part("DistanceJoint", _distance=50), -55),
        (part("RopeJoint", _maxLength=70), -75),
        (part("DistanceJoint2D", _maxLength=70), -75),
        (part("DistanceJoint2D", _maxLength=5, _autoCalcDistance=True), -60),
        (part("WeldJoint", anchor=xy(0, -50)), -55),
    ],
)
def test_joints_hold(scene, joint, y):
    hook = node(
        "hook", part("RigidBody", _type=0), box(), joint | {"to": "load", "connectedAnchor": xy(0, 5)}
    )
    level = simcore.load_level(scene(hook, node("load", part("RigidBody"), box(), **trs(0, -55))))
    assert play(level, ticks=120)[-1].bodies["load"].y == pytest.approx(y, abs=0.5)


def test_each_collider_keeps_its_material(scene):
    pad = node("pad", box(40, 10), box(40, 10, _offset=xy(40, 0), _restitution=0.8, _friction=0.9))
    ball = part("RigidBody"), part("PhysicsCircleCollider", _radius=5)
    level = simcore.load_level(
        scene(pad, node("dull", *ball, **trs(0, 110)), node("lively", *ball, **trs(40, 110)))
    )
    assert [(shape.friction, shape.bounce) for shape in level.bodies[0].shape] == [(None, None), (0.9, 0.8)]
    frames = play(level, ticks=110)[55:]
    tops = [max(frame.bodies[name].y for frame in frames) - 10 for name in ("dull", "lively")]
    assert tops == pytest.approx([0, 100 * 0.8**2], abs=3)


@pytest.mark.parametrize("kind", ["DistanceJoint", "SpringJoint2D"])
def test_a_spring_sags_by_its_frequency(scene, kind):
    spring = part(kind, _distance=100, _frequency=1, _dampingRatio=1, to="load")
    hook = node("hook", part("RigidBody", _type=0), box(), spring)
    level = simcore.load_level(scene(hook, node("load", part("RigidBody"), box(), **trs(0, -100))))
    assert play(level, ticks=180)[-1].bodies["load"].y == pytest.approx(-100 - 320 / math.tau**2, abs=0.2)


@pytest.mark.parametrize(
    ("joint", "on_the_load", "x"),
    [
        (part("PrismaticJoint", localAxisA=xy(0, -2)), False, 80),
        (part("SliderJoint2D", _angle=-90), False, 80),
        (part("SliderJoint2D", _angle=180), True, 80),
        (part("SliderJoint2D", _angle=0, _autoCalcAngle=True), True, 80),
        (part("PrismaticJoint", localAxisA=xy(0, -1), _motorSpeed=-1), False, 40),
    ],
)
def test_a_slider_runs_at_its_motors_speed_up_to_its_limit(scene, joint, on_the_load, x):
    values = {"_enableMotor": True, "_motorSpeed": 1, "_maxMotorForce": 1e4, "_enableLimit": True}
    joint = {**values, "_lowerLimit": 40, "_upperLimit": 80, **joint, "to": "rail" if on_the_load else "load"}
    rail = node("rail", part("RigidBody", _type=0), *[joint] * (not on_the_load), **trs(angle=90))
    load = node("load", part("RigidBody"), box(), *[joint] * on_the_load, **trs(60, 0))
    frames = play(simcore.load_level(scene(rail, load)))
    assert frames[30].bodies["load"].x == pytest.approx(60 + math.copysign(16, x - 60), abs=0.5)
    assert (frames[60].bodies["load"].x, frames[60].bodies["load"].y) == pytest.approx((x, 0), abs=0.5)


def test_a_slider_with_no_other_body_is_fixed_to_the_world(scene):
    joint = part("SliderJoint2D", _angle=90, _enableLimit=True, _lowerLimit=-90, _upperLimit=-30)
    level = simcore.load_level(scene(node("load", part("RigidBody2D"), box(), joint, **trs(0, 50))))
    assert play(level)[-1].bodies["load"].y == pytest.approx(30, abs=0.5)


def test_a_saved_scene_keeps_its_materials_its_spring_and_its_slider():
    level = simcore.load_level(Path(__file__).with_name("inputs") / "two-materials.fire")
    assert [shape.bounce for shape in by_id(level)["pad"].shape] == [None, 1.2]
    assert [(joint.type, joint.frequency) for joint in level.joints] == [("spring", 2), ("slider", None)]
    bob = play(level, ticks=600)[-1].bodies["bob"]
    assert (abs(bob.x), bob.y) == pytest.approx((100, 0), abs=0.5)


def composed(folder, **level):
    return simcore.load_scenario(write(folder, "s.sim.json", {"level": level})).level


def test_a_level_is_composed_of_prefabs(tmp_path):
    ball = node("ball", part("RigidBody"), part("PhysicsCircleCollider", _radius=5), **trs(900, 900))
    sides = (node(name, box(40, 10), **trs(x, 20, 90)) for name, x in (("left", -20), ("right", 20)))
    cup = node("cup", box(50, 10, _friction=0.7), *sides, **trs(300, 300))
    for name, root in (("ball", ball), ("cup", cup)):
        write(tmp_path, f"parts/{name}.prefab", records(root, "cc.Prefab"))
    prefabs = {
        "ball": {"source": "parts/ball.prefab"},
        "big": {"source": "parts/ball.prefab", "shape": {"circle": 8}},
        "cup": {"source": "parts/cup.prefab"},
    }
    places = {"cup": [100, 0], "ball": [92, 50], "big": [106, 90]}
    level = composed(
        tmp_path, prefabs=prefabs, bodies=[{"prefab": k, "position": v} for k, v in places.items()]
    )
    assert area_of(level).bounds == (75, -5, 125, 40)
    assert [shape.friction for shape in level.prefabs["cup"].shape] == [0.7, 0.2, 0.2]
    last = play(level, ticks=120)[-1].bodies
    assert (last["ball-1"].y, last["big-1"].y) == pytest.approx((10, 13), abs=0.2)
    assert jsonschema.Draft202012Validator(scenario_schema()).is_valid({"level": {"prefabs": prefabs}})


def test_one_body_of_a_prefab_with_several_must_be_named(tmp_path):
    wheels = (node(name, part("RigidBody"), box(size)) for name, size in (("front", 4), ("rear", 6)))
    write(tmp_path, "cart.prefab", records(node("cart", *wheels), "cc.Prefab"))
    with pytest.raises(
        simcore.ScenarioError, match=r"prefabs\.w\.source: .*name one with `body`: front, rear"
    ):
        composed(tmp_path, prefabs={"w": {"source": "cart.prefab"}})
    level = composed(tmp_path, prefabs={"w": {"source": "cart.prefab", "body": "rear"}})
    assert level.prefabs["w"].shape.box == (6, 10)


def test_a_prefab_that_names_its_own_file_is_refused(tmp_path):
    with pytest.raises(simcore.ScenarioError, match="in a ring"):
        composed(tmp_path, prefabs={"a": {"source": "s.sim.json"}})


def test_other_joints_and_scripts_are_reported(scene):
    file = scene(
        node("a", part("RigidBody"), box(), part("MouseJoint", _frequency=1e13), {"__type__": "4f1a9QmS"})
    )
    assert set(report_of(file).left_out) > {
        "node 'a': what its script does",
        "node 'a': cc.MouseJoint: simcore has no such joint",
    }


def test_instances_come_from_their_prefab_with_their_overrides(tmp_path, scene):
    plank = node("plank", box(kind="BoxCollider2D", __prefab={"fileId": "shape"}), _prefab={"fileId": "root"})
    write(tmp_path, "assets/parts/plank.prefab", records(plank, "cc.Prefab"))

    def instance(*changes):
        listed = [
            {"targetInfo": {"localID": [to]}, "propertyPath": path, "value": v} for to, path, v in changes
        ]
        return {
            "__type__": "cc.Node",
            "_prefab": {"asset": {"__uuid__": "u-1"}, "instance": {"propertyOverrides": listed}},
        }

    file = scene(instance(("root", ["_lpos"], xy(100, 0)), ("shape", ["_size", "width"], 40)), instance())
    assert "prefab u-1 ×2: its file was not found" in report_of(file).left_out[0]
    write(tmp_path, "assets/parts/plank.prefab.meta", {"uuid": "u-1"})
    assert same(area_of(simcore.load_level(file)), shapely.box(80, -5, 120, 5) | shapely.box(-10, -5, 10, 5))


def test_an_instance_gains_loses_and_is_tied_to_things(tmp_path):
    def known(item, name):
        return item | {"_prefab": {"fileId": name}}

    def at(*path):
        return {"localID": list(path)}

    parts = known(part("RigidBody2D"), "body"), known(box(kind="BoxCollider2D"), "old")
    write(tmp_path, "crate.prefab", records(known(node("crate", *parts), "root"), "cc.Prefab"))
    write(tmp_path, "crate.prefab.meta", {"uuid": "u"})
    instance = {
        "removedComponents": [at("old")],
        "mountedComponents": [{"targetInfo": at("root"), "components": [{"__id__": 3}]}],
        "mountedChildren": [{"targetInfo": at("root"), "nodes": [{"__id__": 4}]}],
    }
    tie = {"source": {"__id__": 7}, "propertyPath": ["connectedBody"], "target": {"__id__": 2}}
    overrides = {"targetOverrides": [tie | {"targetInfo": at("body")}]}
    flat = [
        {"scene": {"__id__": 1}},
        {"__type__": "cc.Scene", "_children": [{"__id__": 2}], "_prefab": overrides},
        {"__type__": "cc.Node", "_prefab": {"asset": {"__uuid__": "u"}, "instance": instance}},
        part("CircleCollider2D", _radius=3),
        node("hook", _lpos=xy(0, 50), _components=[{"__id__": number} for number in (5, 6, 7)]),
        part("RigidBody2D", _type=0),
        box(kind="BoxCollider2D"),
        part("HingeJoint2D"),
    ]
    level = simcore.load_level(write(tmp_path, "a.scene", flat))
    assert (by_id(level)["crate"].shape.circle, by_id(level)["hook"].position) == (3, (0, 50))
    assert level.joints[0].bodies == ("hook", "crate")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"a": 1}, "must be a list of records"),
        ([{"__type__": "cc.Material"}], "neither a scene nor a prefab"),
        ([{"scene": {"__id__": 9}}], "a link leads to record 9"),
        ([{"scene": {"__id__": 1}}, {"_children": [{"__id__": 1}]}], "nodes hold each other"),
        (records(node("a", box("wide")), "cc.Prefab"), r"node 'a'\.cc\.PhysicsBoxCollider\.size\.width"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(simcore.ScenarioError, match=message):
        simcore.load_level(write(tmp_path, "a.scene", content))


def test_a_static_body_that_only_mentions_the_player_is_no_hero(scene):
    wall = node("PlayerStop", part("RigidBody", _type=0), box(400, 10))
    hero = node("Player", part("RigidBody", _type=2), box(20, 30), **trs(50, 20))
    level = simcore.load_level(scene(wall, hero))
    assert (level.hero.position, by_id(level)["PlayerStop"].role) == ((50, 20), "solid")


def test_a_script_named_one_way_makes_its_node_one_way(tmp_path, scene):
    # After five digits, each three are two of base 64: 0x001 is "AB", and 0xfff is "//".
    write(tmp_path, "assets/code/OneWayPlatform.ts.meta", {"uuid": "12345001-0000-0000-0000-000000000fff"})
    script = {"__type__": "12345AB" + "A" * 14 + "//"}
    level = simcore.load_level(scene(node("Upper", box(), script), node("Lower", box(), {"__type__": "x"})))
    assert [body.role for body in level.bodies] == ["one_way", "solid"]


def test_a_scene_whose_only_ground_is_a_tiled_map_says_so_first(scene):
    done = cli("import", scene(node("Camera"), node("Map", part("TiledMap"))))
    assert "list this scene and the .tmx file" in done.stderr.partition("\n")[0]


FLOOR = node("Ground", part("RigidBody", _type=0), box(800, 20))


def test_a_plain_collider_blocks_a_player_only_if_box2d_does_not_move_it(scene):
    rope = node("Rope", box(4, 100, "BoxCollider"), **trs(0, 60))
    moved = node("Hero", part("RigidBody", _type=2), box(24, 40), **trs(0, 100))
    level = simcore.load_level(scene(FLOOR, moved, rope))
    assert (level.hero.position, by_id(level)["Rope"].role) == ((0, 100), "zone")
    scripted, crate = (
        node("Hero", box(24, 40, "BoxCollider"), **trs(50, 100)),
        node("Crate", part("RigidBody"), box()),
    )
    assert by_id(simcore.load_level(scene(FLOOR, scripted, rope, crate)))["Rope"].role == "solid"


@pytest.mark.parametrize(("upright", "offered"), [(["Bob"], True), (["Bob", "Gun"], False), ([], False)])
def test_a_scene_with_no_hero_is_warned_of_and_its_one_upright_body_offered(scene, upright, offered):
    bodies = [
        node(name, part("RigidBody", _fixedRotation=name in upright), box(24, 32), **trs(x, 26))
        for name, x in (("Bob", -300), ("Gun", 0))
    ]
    (doubt,) = find_doubts(open_level(scene(FLOOR, *bodies)))
    assert ("there is no hero" in doubt, "--role" in doubt, doubt.endswith("Bob=spawn")) == (
        True,
        offered,
        offered,
    )


def test_a_scene_of_loose_bodies_is_warned_of_having_no_ground(scene):
    doubts = find_doubts(open_level(scene(node("Crate", part("RigidBody"), box()))))
    assert any("no ground" in doubt for doubt in doubts)


def test_a_material_that_the_editor_allows_is_not_refused(scene):
    """Box2D mixes 50,000 and 0.2 to 100, which holds a box on a slope of 80°."""
    slope = node("Slope", part("RigidBody", _type=0), box(400, 20, _friction=50_000), **trs(angle=80))
    sin, cos = math.sin(math.radians(80)), math.cos(math.radians(80))
    slab = node("Slab", part("RigidBody"), box(100, 4), **trs(-12 * sin, 12 * cos, 80))
    spring = node("Spring", part("RigidBody", _type=0), box(_restitution=500, _friction=-1), **trs(900))
    level = simcore.load_level(file := scene(slope, slab, spring))
    bodies = by_id(level)
    assert (bodies["Slope"].friction, bodies["Spring"].friction, bodies["Spring"].bounce) == (50_000, 0, 100)
    assert any("bounce 100" in line for line in report_of(file).guessed)
    assert simcore.Simulation(level).advance(30).bodies["Slab"].y == pytest.approx(12 * cos, abs=1)


def map_node(name="Map", uuid="u", **values):
    return node(name, part("TiledMap", _tmxFile={"__uuid__": uuid}), **values)


@pytest.fixture
def with_map(tmp_path):
    """Joins a scene to a map of 64 × 32 px: a floor whose last tile is half high, a wall and an exit."""
    things = object_layer("Things", rect(0, 0, 8, 16, name="Ground"), rect(48, 0, 16, 16, name="Exit"))
    floor = tile_layer("Rock", [[0] * 4, [1, 1, 1, 2]], properties=[{"name": "solid", "value": True}])
    write(tmp_path, "assets/m.tmj", tiled(floor, things, size=(4, 2), tiles=[shaped(1, rect(0, 8, 16, 8))]))
    return lambda file, **changes: sourced(file, source=["m.tmj", file.name], **changes)


def test_a_map_is_joined_to_its_scene_where_its_node_shows_it(scene, with_map):
    hero = node("Hero", part("RigidBody"), box(24, 40), **trs(100, 515))
    file = scene(FLOOR, hero, node("Canvas", map_node(**trs(100, 0, scale=(2, 3))), **trs(0, 500)))
    level = with_map(file)
    left, bottom = 100 - 64, 500 - 48
    expected = [(0, 0, 96, 48), (96, 0, 128, 24), (0, 48, 16, 96)]
    boxes = [shapely.box(left + x0, bottom + y0, left + x1, bottom + y1) for x0, y0, x1, y1 in expected]
    assert same(area_of(level), shapely.union_all([*boxes, shapely.box(-400, -10, 400, 10)]))
    assert same(area_of(level, "goal"), shapely.box(left + 96, bottom + 48, left + 128, bottom + 96))
    assert (level.hero.position, list(by_id(level))) == ((100, 520), ["Ground", "Things-1", "Exit"])
    assert find_doubts(open_level(file.with_name("x.sim.json"))) == []
    jsonschema.validate({"level": {"source": ["m.tmj", file.name]}}, scenario_schema())


def test_roles_reach_every_joined_file_and_a_map_with_no_node_stays_put(scene, with_map):
    level = with_map(scene(FLOOR), roles={"Rock": "hazard", "scene=1": "ladder"})
    assert area_of(level, "hazard").bounds == (0, 0, 64, 16)
    assert area_of(level, "ladder").bounds == (-400, -10, 400, 10)


def test_a_map_finds_its_node_by_its_uuid_and_is_refused_if_it_cannot_be_placed(scene, with_map, tmp_path):
    file = scene(map_node("A", "a"), map_node("B", "b", _anchorPoint=xy(0, 0), **trs(7, 9)))
    with pytest.raises(simcore.ScenarioError, match=r"m\.tmj\.meta; it could be 'A', 'B'"):
        with_map(file)
    write(tmp_path, "assets/m.tmj.meta", {"uuid": "b"})
    assert area_of(with_map(file)).bounds == (7, 9, 71, 41)
    assert area_of(with_map(scene(map_node("A", "a", **trs(7, 9))))).bounds == (0, 0, 64, 32)
    with pytest.raises(simcore.ScenarioError, match="node 'B' turns or mirrors this map"):
        with_map(scene(map_node("B", "b", **trs(angle=30))))


def test_grids_and_our_own_files_join_too(scene, tmp_path):
    write(tmp_path, "assets/a.txt", "@..x\n####")
    write(tmp_path, "assets/legend.toml", 'x = "goal"')
    write(
        tmp_path,
        "assets/b.json",
        {"bodies": [{"id": "post", "shape": {"box": [2, 2]}}], "tiles": {"rows": ["^"]}},
    )
    file = scene(FLOOR)
    level = sourced(
        file, source=["a.txt", file.name, "b.json"], legend="legend.toml", roles={"Ground": "zone"}
    )
    assert {body.id: body.role for body in level.bodies} == {"post": "solid", "Ground": "zone"}
    assert (level.hero_start()[0], len(level.tiles), area_of(level, "goal").bounds) == (
        16,
        2,
        (96, 32, 128, 64),
    )
    for source, words in (
        ([], "or a list of them"),
        (["a.txt", 3], "or a list of them"),
        (["b.json"] * 2, "one twice"),
    ):
        with pytest.raises(simcore.ScenarioError, match=words):
            sourced(file, source=source)
