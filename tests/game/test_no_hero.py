"""Games with no character: keys, the pen, spin and mass."""

import copy
from math import pi

import pytest

import simcore
from simcore import Curve, Hold, Pen, Press, Stroke
from simcore.search.core.budget import Budget
from simcore.search.scripts import kinds_of
from simcore.search.solve import Solver
from support.games import once_at, play_game
from support.scenarios import ball

BARE = {"tiles": None, "hero": None}
PADDLE = {"id": "paddle", "shape": {"box": [80, 12]}, "kinematic": True}
SLIDE = {
    "bodies": [PADDLE, {"shape": {"circle": 4}, "position": [200, 0], "role": "zone", "id": "mark"}],
    "win": {"touch": ["paddle", "mark"]},
}


def events(frames):
    return [(frame.tick, *event.values()) for frame in frames for event in frame.events]


def steered():
    game = simcore.Game()
    game.each_tick("paddle")(lambda world, paddle: setattr(paddle, "vx", 300 * direction(world)))
    return game


def direction(world):
    return world.holds("right") - world.holds("left")


def pointed():
    game = simcore.Game()
    for action in ("down", "move", "up"):
        game.on_pen(action)(lambda world, at, action=action: world.emit(action, at=at))
    return game


def test_keys_reach_their_handlers_once_even_while_the_step_loop_runs_alone():
    game = simcore.Game()
    game.on_press("fire")(lambda world, who: world.emit("down", nobody=who is None, held=world.holds("fire")))
    game.on_release("fire")(lambda world, who: world.emit("up", nobody=who is None, held=world.holds("fire")))
    level = BARE | {"actions": ["fire"], "bodies": [ball("ball", 0, 0)]}
    script = [Hold("fire", 9, tick=20), Press("fire", tick=22), simcore.Release("fire", tick=40)]
    wanted = [(21, "down", True, True), (30, "up", True, False)]
    assert events(play_game(game, level, script)) == wanted
    replay = simcore.run(simcore.Scenario(level=level, game=game, script=script, ticks=60))
    assert [(tick, *event.values()) for tick, event in replay.events()] == wanted


@pytest.mark.parametrize("hero", [None, {"position": [0, 99], "gravity": 0}])
def test_a_key_is_held_under_any_of_its_names(hero):
    script = [Hold("d", 10, tick=0), Hold("ArrowRight", 15, tick=5)]
    frames = play_game(steered(), BARE | {"hero": hero, "bodies": [PADDLE]}, script)
    assert frames[-1].bodies["paddle"].x == pytest.approx(300 * 20 / 60)


def test_the_pen_reaches_its_handlers_and_draws_nothing_if_no_stroke_is_allowed():
    script = [
        Pen("move", (1, 1), tick=0),
        Pen("up", tick=1),
        Pen("down", (2, 2), tick=2),
        Pen("down", (7, 7), pointer=1, tick=2),
        Pen("move", (3, 3), tick=3),
        Pen("up", tick=4),
        Pen("cancel", (8, 8), pointer=1, tick=4),
        Pen("down", (4, 4), tick=5),
        Pen("abort", tick=6),
        Pen("up", tick=7),
        Stroke([(5, 5), (6, 6)], tick=8),
        Curve([(0, 0), (9, 0)], tick=9),
    ]
    assert events(play_game(pointed(), BARE | {"bodies": [PADDLE], "pen": {"strokes": 0}}, script)) == [
        (1, "move", [1, 1]),
        *[(3, "down", [2, 2]), (3, "down", [7, 7]), (4, "move", [3, 3])],
        *[(5, "up", [3, 3]), (5, "up", [8, 8]), (6, "down", [4, 4])],
        *[(9, "down", [5, 5]), (9, "move", [6, 6]), (9, "up", [6, 6])],
        *[(10, "down", [0, 0]), (10, "move", [9, 0]), (10, "up", [9, 0])],
    ]


def test_a_pen_with_handlers_still_draws_and_is_refused():
    script = [Stroke([(0, 50), (40, 50)], tick=0), Stroke([(0, 0), (40, 0)], tick=1)]
    found = [event[1] for event in events(play_game(pointed(), BARE | {"bodies": [PADDLE]}, script))]
    assert found == ["stroke_added", "down", "move", "up", "stroke_refused", "down", "move", "up"]
    with pytest.raises(ValueError, match="not 'click'"):
        simcore.Game().on_pen("click")


def test_a_snapshot_holds_the_keys_and_the_pointers():
    game = pointed()
    game.each_tick()(lambda world: world.holds("jump") and world.emit("held"))
    sim = simcore.Simulation(simcore.Level(bodies=[PADDLE], pen={"strokes": 0}), game=game)
    start = sim.snapshot()
    sim.step([Press("jump"), Pen("down", (1, 2))])
    down = sim.snapshot()
    sim.restore(start)
    assert sim.step([Pen("up")]).events == []
    sim.restore(down)
    assert sim.step([Pen("up")]).events == [{"type": "up", "at": [1, 2]}, {"type": "held"}]


@pytest.mark.parametrize("kind", [{"kinematic": True}, {"dynamic": True, "gravity_scale": 0}])
def test_a_body_turns_at_the_spin_that_is_set_and_keeps_its_velocity(kind):
    def turn(world):
        bar = world.body("bar")
        bar.spin = 90
        bar.vy = 6
        world.emit("read", spin=bar.spin)

    bar = {"id": "bar", "shape": {"box": [60, 8]}, "velocity": [12, 0], "spin": -30} | kind
    frames = play_game(once_at(21, turn), BARE | {"bodies": [bar]})
    end = frames[60].bodies["bar"]
    assert (end.x, end.y, end.angle, frames[21].events[0].spin) == pytest.approx((12, 4, -10 + 60, 90))


def test_a_waiting_body_wakes_with_its_spin_unless_that_is_rewound():
    game = simcore.Game()
    game.on_press("up")(lambda world, _: setattr(world.body("ball"), "spin", 120))
    sim = simcore.Simulation(simcore.Level(bodies=[ball("ball", 0, 0, waiting=True)]), game=game)
    start = sim.snapshot()
    for inputs, angle in (([Press("up")], 2), ([], 0)):
        sim.restore(start)
        assert sim.step(inputs).bodies["ball"].angle == 0
        assert sim.step([simcore.Wake("ball")]).bodies["ball"].angle == pytest.approx(angle)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"shape": {"circle": 5}}, "is static"),
        ({"shape": {"circle": 5}, "dynamic": True, "fixed_angle": True}, "has `fixed_angle`"),
        ({"character": {}}, "stays upright"),
    ],
)
def test_what_cannot_spin_says_so(keys, words):
    game = once_at(1, lambda world: setattr(world.body("it"), "spin", 5))
    with pytest.raises(simcore.SimulationError, match=words):
        play_game(game, BARE | {"bodies": [{"id": "it"} | keys]})


def test_a_mass_acts_as_the_density_that_gives_it():
    def push(world):
        world.body("ball").push((600, 0))
        world.emit("read", mass=world.body("ball").mass)

    given, derived = (
        play_game(once_at(1, push), {"hero": None, "bodies": [ball("ball", 0, 10, 10, **keys)]})
        for keys in ({"mass": 6, "density": 9}, {"density": 6 / (pi * 100)})
    )
    assert given[1].events[0].mass == 6
    assert given[1].bodies["ball"].vx == pytest.approx(100, abs=2)
    assert given[60].bodies["ball"].spin == pytest.approx(derived[60].bodies["ball"].spin, rel=1e-3)
    with pytest.raises(simcore.ScenarioError, match=r"paddle.mass: needs `dynamic = true`"):
        simcore.Level(bodies=[PADDLE | {"mass": 2}])


def test_a_level_is_searched_with_what_its_code_reads():
    players = SLIDE | {"bodies": [*SLIDE["bodies"], {"id": "p1", "character": {}, "position": [0, 99]}]}
    cases = [(SLIDE, steered()), (SLIDE, pointed()), (SLIDE, once_at(1, print)), (players, steered())]
    found = [kinds_of(simcore.Scenario(level=level, game=game)) for level, game in cases]
    assert found == [["keys"], ["pen"], ["pen"], ["pen"]]


def test_solve_finds_the_keys_and_leaves_out_those_that_do_nothing():
    result = simcore.solve(simcore.Scenario(level=SLIDE, game=steered()), budget=3000, prefer="ink")
    assert result.found
    assert {item.hold for item in result.scenario.script} == {"right"}


def test_solve_finds_a_late_tap_in_a_level_at_rest():
    game = simcore.Game()
    game.on_pen("down")(lambda world, at: world.tick > 20 and setattr(world.body("paddle"), "x", at[0]))
    level = SLIDE | {"pen": {"strokes": 0}}
    scenario = simcore.Scenario(level=level, game=game, ticks=70)
    assert simcore.solve(scenario, budget=20_000, prefer="ink").found


def test_a_search_reaches_a_pickup_by_keys():
    game = simcore.Game()
    game.on_press("jump")(lambda world, _: world.wake("ball"))
    coin = {"shape": {"circle": 9}, "position": [0, -30], "role": "pickup"}
    scenario = simcore.Scenario(level={"bodies": [coin, ball("ball", 0, 0, waiting=True)]}, game=game)
    assert Solver(Budget(3000), scenario, ["keys"], 0).find(pickup=0).collected == {0}


def test_an_agent_holds_keys_or_moves_the_pen():
    pytest.importorskip("gymnasium")
    env = simcore.make_env(simcore.Scenario(level=SLIDE, game=steered()), ticks_per_step=20)
    env.reset()
    right = [name == "right" for name in env.action_names]
    assert [env.step(action)[1] for action in (right, [0] * 5, [0] * 5, right)] == [0, 0, 0, 1]
    assert simcore.verify(env.replay())

    env = simcore.make_env(simcore.Scenario(level=SLIDE | {"pen": {"strokes": 0}}, game=pointed()), points=2)
    env.reset()
    assert [env.step([0] * 4)[4] for _ in "ab"] == [{"tick": n, "outcome": "undecided"} for n in (4, 8)]
    assert [event.type for _, event in env.replay().events()] == ["down", "move", "up"] * 2


def test_an_agent_is_told_of_a_refusal_and_a_copy_is_refused():
    pytest.importorskip("gymnasium")
    level = {
        "bodies": [{"shape": {"box": [50, 50]}}],
        "prefabs": {"peg": {"shape": {"circle": 5}}},
        "place": {"prefabs": ["peg"], "area": [-99, -99, 99, 99], "count": 2},
    }
    env = simcore.make_env(simcore.Scenario(level=level))
    env.reset()
    assert [env.step([x, 0, 0, 0])[4].get("refused") for x in (0, 0.8)] == ["blocked", None]
    with pytest.raises(simcore.SimcoreError, match="cannot be copied"):
        copy.deepcopy(env)
