"""Everything wrong with a scenario is refused, with its place and cause, before pymunk sees it."""

import copy
import json
import random
import re

import jsonschema
import pytest

import simcore
from simcore.formats.documents import read_document
from support.chaotic_scenes import everything
from support.commands import cli
from support.paths import EXAMPLES, ROOT
from support.scenarios import ball, box, scenario

NAN, INF = float("nan"), float("inf")


def body(**changes):
    return {"level": {"bodies": [ball("ball", 0, 0, **changes)]}}


def level(**keys):
    return {"level": {"bodies": [ball("ball", 0, 0), box("wall", 50, 0, 60, 9)], **keys}}


def script(*inputs):
    return {**level(), "script": list(inputs)}


def joint(**changes):
    return level(joints=[{"type": "pivot", "bodies": ["ball", "world"], **changes}])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        *((body(density=bad), "level.bodies.ball.density: must be") for bad in (0, -1, NAN, INF, "1", True)),
        *((body(friction=bad), "level.bodies.ball.friction: must be") for bad in (-0.1, NAN)),
        (body(bounce=-1), "level.bodies.ball.bounce: must be at least 0"),
        (body(position=[NAN, 0]), "level.bodies.ball.position[0]: must be a finite number"),
        (body(position=[1, 2, 3]), "level.bodies.ball.position: must be a pair"),
        (body(shape={"circle": 0}), "level.bodies.ball.shape.circle: must be at least"),
        (body(shape=[]), "level.bodies.ball.shape: has too few items"),
        (
            body(shape=[{"circle": 1}, {"box": [1, -1]}]),
            "level.bodies.ball.shape[1].box[1]: must be at least",
        ),
        (body(shape={"circle": 1, "box": [1, 1]}), "needs exactly one of circle, box, polygon, line"),
        (body(shape={"polygon": [[0, 0], [1, 1], [2, 2]]}), "shape.polygon: has no area"),
        (
            body(shape={"polygon": [[0, 0], [9, 9], [9, 0], [0, 9]]}),
            "shape.polygon: crosses or touches itself",
        ),
        (body(shape={"line": [[1, 1], [1, 1]], "width": 2}), "shape.line: has no length"),
        (body(shape={"line": [[0, 0], [1, 1]]}), "shape.width: is required"),
        (body(bouncy=1), "level.bodies.ball.bouncy: unknown key; did you mean 'bounce'?"),
        (body(role="hazzard"), "level.bodies.ball.role: unknown value 'hazzard'; did you mean 'hazard'?"),
        (body(id="stroke-1"), "the name 'stroke-1' is reserved"),
        (body(tags=["hero"]), "level.bodies.ball.tags[0]: the name 'hero' is reserved"),
        (body(path={"points": [[0, 0], [1, 1]], "speed": 1}), "a dynamic body cannot follow a path"),
        (body(dynamic=False, path={"points": [[0, 0], [1, 1]]}), "needs exactly one of speed, ticks"),
        (
            body(dynamic=False, path={"bezier": [[[0, 0], [1, 1]], [[2, 2], [3, 3]]], "ticks": 1}),
            "must start at",
        ),
        (body(collides_with=["wals"]), "collides_with: no group or thing is named 'wals'"),
        (level(bodies=[ball("a", 0, 0), ball("a", 9, 9)]), "the id 'a' is used twice"),
        (
            level(win={"touch": ["bal", "wall"]}),
            "level.win.touch: nothing is named 'bal'; did you mean 'ball'?",
        ),
        (
            level(win={"any": [{"touch": ["hero", "wall"]}]}),
            "level.win.any[0].touch: nothing is named 'hero'",
        ),
        (level(win={"tilted": "ball"}), "`tilted` and `beyond` go together"),
        (level(lose={"out": "wall"}), "level.lose.out: nothing that moves is named 'wall'"),
        (level(win={"collected": "all"}), "level.win.collected: the level has no pickup"),
        (level(rules=[{"when": {"event": "x"}, "wake": ["ball"]}]), "no waiting body is named 'ball'"),
        (level(rules=[{"when": {"event": "x"}}]), "level.rules[0]: does nothing"),
        (level(hero={}), "level.hero.position: is required in a level with no spawn cell"),
        (level(bounds=[0, 0, -1, 1]), "level.bounds: must be [x0, y0, x1, y1]"),
        (level(tiles={"rows": ["##", "#?"]}), "level.tiles.rows[1]: '?' at column 2 is not in the legend"),
        (level(tick_rate=0), "level.tick_rate: must be at least 1"),
        (joint(bodies=["wall", "world"]), "at least one of the two must be dynamic"),
        (joint(bodies=["ball", "ball"]), "must be two different bodies"),
        (joint(bodies=["ball", "wal"]), "no body is named 'wal'; did you mean 'wall'?"),
        (joint(type="rope"), "level.joints[0].anchors: is required for a rope to the world"),
        (
            joint(type="weld", motor={"speed": 1}),
            "level.joints[0].motor: is for a pivot or slider, not a weld",
        ),
        (joint(motor={"speed": 1, "max_torque": -1}), "max_torque: must be at least 0"),
        (script({"press": "left"}), "script[0].tick: is required"),
        (script({"tick": -1, "press": "left"}), "script[0].tick: must be at least 0"),
        (script({"tick": 0.5, "press": "left"}), "script[0].tick: must be a whole number"),
        (script({"tick": 0, "press": "lefft"}), "script[0].press: unknown key 'lefft'; did you mean 'left'?"),
        (script({"tick": 0, "hold": "left"}), "script[0].ticks: is required"),
        (script({"tick": 0, "press": "left", "ticks": 3}), "script[0].ticks: does not go with `press`"),
        (script({"tick": 0, "pen": "down"}), "script[0].at: is required"),
        (
            script({"tick": 0, "stroke": [[0, 0], [INF, 0]]}),
            "script[0].stroke[1][0]: must be a finite number",
        ),
        (script({"tick": 0, "set": "wall", "velocity": [1, 1]}), "no dynamic body is named 'wall'"),
        (script({"tick": 0, "emit": "won"}), "'won' is one of simcore's own events"),
        ({**level(), "expect": {"events": {"jumps": 0}}}, "did you mean 'jump'?"),
        ({**level(), "format": 2, "novelty": 1}, "format: version 2 is newer"),
        ({"ticks": 5}, "level: is required"),
    ],
)
def test_a_fault_is_named_with_its_place(data, message):
    for validate in (simcore.Scenario.model_validate, lambda data: simcore.Scenario(**data)):
        with pytest.raises(simcore.ScenarioError, match=re.escape(message)):
            validate(data)


@pytest.mark.parametrize("pure", ["0", "1"])
def test_a_state_that_stops_being_finite_is_an_error_with_its_tick_and_body(monkeypatch, pure):
    monkeypatch.setenv("SIMCORE_PURE", pure)
    simulation = simcore.Simulation(simcore.Level(bodies=[ball("other", 50, 0), ball("pinball", 0, 0)]))
    simulation._playthrough.world.scene.bodies["pinball"].slots[10] = (
        NAN  # Its velocity, as a solver's blow-up leaves it.
    )
    with pytest.raises(
        simcore.SimulationError, match="at tick 1 the state of 'pinball' stopped being finite"
    ):
        simulation.step()
    with pytest.raises(simcore.SimulationError, match="the run has failed"):
        simulation.step()


@pytest.mark.release
def test_extreme_numbers_anywhere_give_a_run_or_our_own_error():
    def places(data, path=()):
        items = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
        for key, value in items:
            yield from places(value, (*path, key))
        if isinstance(data, int | float) and not isinstance(data, bool):
            yield path

    draw, ran = random.Random(5), 0
    sources = [read_document(ROOT / "tests" / "frozen" / "v1.toml") | {"ticks": 45}, everything(25)]
    for _ in range(400):
        data = copy.deepcopy(draw.choice(sources))
        for *path, key in draw.sample([path for path in places(data) if path != ("ticks",)], 2):
            holder = data
            for step in path:
                holder = holder[step]
            holder[key] = draw.choice([0, 1e-300, 1e-9, 0.001, 1, 100, 1e4, 1e7, -1e7, -1])
        try:
            simcore.run(simcore.Scenario.model_validate(data))
            ran += 1
        except simcore.SimcoreError:
            pass
    assert ran > 100


def test_a_changed_copy_is_validated_too():
    with pytest.raises(simcore.ScenarioError, match="ticks: must be at least 0"):
        scenario({}).model_copy(update={"ticks": -1})


def test_the_json_schema_takes_the_examples_and_refuses_slips():
    validator = jsonschema.Draft202012Validator(json.loads(cli("schema").stdout))
    validator.check_schema(validator.schema)
    for file in [*EXAMPLES, ROOT / "tests" / "frozen" / "v1.toml"]:
        validator.validate(read_document(file))
    validator.validate({"level": "map.toml", "script": "keys.json"})
    validator.validate({"level": {"source": "map.toml", "hero": {"gravity": 1}}})
    for slip in (
        body(bouncy=1),
        body(density=-1),
        script({"press": "left"}),
        level(substeps=65),
        {"ticks": 1},
    ):
        assert not validator.is_valid(slip)
