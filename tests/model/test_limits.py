"""Each stated limit, from both sides."""

import math

import pytest

import simcore
from simcore import limits
from support.editor_files import write
from support.scenarios import ball, scenario


def level(**keys):
    return {"level": {"bodies": [ball("ball", 0, 0)], **keys}}


def script(**item):
    return {**level(), "script": [{"tick": 0, **item}]}


def nested(depth):
    return {"out": "ball"} if not depth else {"not": nested(depth - 1)}


def ring(count):
    return [
        [900 * math.cos(n * math.tau / count), 900 * math.sin(n * math.tau / count)] for n in range(count)
    ]


def groups(count):
    return level(bodies=[ball(f"b{n}", 30 * n, 0, collides_with=[f"b{n}"]) for n in range(count)])


def cells(count):
    return level(
        tiles=[{"size": 1, "rows": rows} for rows in (["." * 4000] * 3999, ["." * (count - 3999 * 4000)])]
    )


def large(*values):
    return pytest.param(*values, marks=pytest.mark.release)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "make"),
    [
        (1_000_000, lambda n: {**level(), "ticks": n}),
        (5_000, lambda n: level(bodies=[{"shape": {"circle": 1}}] * n)),
        (5_000, lambda n: level(joints=[{"type": "pivot", "bodies": ["ball", "world"]}] * n)),
        large(16_000_000, cells),
        (100_000, lambda n: script(stroke=[[0, 0]] * n)),
        large(100_000, lambda n: level(bodies=[{"shape": {"line": ring(n), "width": 1}}])),
        large(
            100_000,
            lambda n: level(bodies=[{"shape": {"circle": 1}, "path": {"points": ring(n), "speed": 1}}]),
        ),
        (2_000, lambda n: level(bodies=[{"shape": {"polygon": ring(n)}}])),
        (64, lambda n: script(curve=[[0, 0]] * n)),
        (10_000_000, lambda n: level(bodies=[ball("ball", 0, n)])),
        (10_000_000, lambda n: script(set="ball", velocity=[n, 0])),
        (64, lambda n: level(substeps=n)),
        (64, lambda n: level(win=nested(n - 3))),
        (31, groups),
    ],
)
def test_each_limit_runs_and_one_more_is_refused_by_name(limit, make):
    allowed = simcore.Scenario.model_validate(make(limit))
    assert simcore.run(allowed.model_copy(update={"ticks": 1})).ticks == 1
    with pytest.raises(simcore.ScenarioError, match=f"limit.* {limit:,}"):
        simcore.Scenario.model_validate(make(limit + 1))


@pytest.mark.release
def test_the_longest_run_is_recorded_and_cannot_go_on():
    simulation = simcore.Simulation(simcore.Level(gravity=(0, 0), bodies=[ball("ball", 0, 0, spin=6)]))
    simulation.advance(1_000_000)
    assert simulation.replay().frame(1_000_000).bodies["ball"].angle == pytest.approx(100_000)
    with pytest.raises(simcore.SimulationError, match="limit of 1,000,000 ticks"):
        simulation.step()


def test_the_smallest_size():
    assert simcore.run(scenario({"bodies": [ball("ball", 0, 0, 0.001)]})).ticks == 60
    with pytest.raises(simcore.ScenarioError, match=r"must be at least 0\.001"):
        scenario({"bodies": [ball("ball", 0, 0, 0.000999)]})


@pytest.mark.slow
def test_the_largest_file(tmp_path):
    text = '{"level": {}, "ticks": 7}'
    assert simcore.load_scenario(write(tmp_path, "x.json", text.ljust(64 << 20))).ticks == 7
    with pytest.raises(simcore.ScenarioError, match="larger than the limit of 64 MB"):
        simcore.load_scenario(write(tmp_path, "x.json", text.ljust((64 << 20) + 1)))


@pytest.mark.slow
def test_the_most_bodies_may_share_a_level_with_a_hero_and_all_leave_at_once():
    balls = [ball(f"b{n}", 30 * n, 0, velocity=[0, -600]) for n in range(5000)]
    crowd = {"bodies": balls, "bounds": [-99, -15, 150_000, 999], "hero": {"position": [0, 500]}}
    replay = simcore.run(scenario(crowd, ticks=3))
    assert [(tick, event.body) for tick, event in replay.events()] == [(2, f"b{n}") for n in range(5000)]
    assert list(replay.frame(3).bodies) == ["hero"]


def test_strokes_count_toward_the_limit_on_bodies(monkeypatch):
    monkeypatch.setattr(limits, "BODIES", 10)
    strokes = [{"tick": 0, "stroke": [[0, y], [50, y]]} for y in range(0, 550, 50)]
    with pytest.raises(simcore.SimulationError, match="stroke-11 would pass the limit of 10 bodies"):
        simcore.run(scenario({}, strokes))
