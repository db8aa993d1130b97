"""What handlers can do to the world."""

from random import Random

import pytest
from shapely import Polygon, unary_union

import simcore
from simcore.engine.scene import Scene
from support.games import once_at, play_game
from support.scenarios import ball, box, track

SHOT = {"shape": {"circle": 4}, "role": "zone", "lifetime": 10}


def test_copies_are_numbered_and_last_for_their_lifetime():
    game = simcore.Game()
    game.each_tick(every=4)(lambda world: world.spawn("shot", (0, 100), velocity=(60, 0)))
    frames = play_game(game, {"prefabs": {"shot": SHOT}, "bodies": [{"prefab": "shot", "vars": {"own": 1}}]})
    lives = {f"shot-{n}": [f.tick for f in frames if f"shot-{n}" in f.bodies] for n in (1, 2, 3)}
    assert lives == {"shot-1": [*range(10)], "shot-2": [*range(4, 14)], "shot-3": [*range(8, 18)]}
    assert [state.x for state in track(frames, "shot-2")] == pytest.approx(range(1, 11))
    assert frames[5].bodies["shot-2"].prefab == "shot"


def test_a_copy_takes_its_prefabs_keys_under_its_own():
    prefab = {"character": {"max_speed": 60, "size": [10, 10]}, "vars": {"a": 1, "b": 2}, "tags": ["foe"]}
    copy = {"prefab": "imp", "position": [50, 5], "character": {"max_speed": 120}, "vars": {"b": 3}}
    tiles = {"rows": ["........i", "#" * 20], "origin": [0, -32], "legend": {"i": "imp"}}
    game = simcore.Game()
    game.each_tick("foe")(lambda world, imp: imp.steer(1))
    frames = play_game(game, {"prefabs": {"imp": prefab}, "bodies": [copy], "tiles": tiles})
    first, last = frames[0].bodies, frames[-1].bodies
    assert (first["imp-2"].x, first["imp-2"].y, first["imp-2"].grounded) == (272, 5, True)
    assert [(last[i].vx, last[i].vars) for i in ("imp-1", "imp-2")] == [
        (120, {"a": 1, "b": 3}),
        (60, {"a": 1, "b": 2}),
    ]


@pytest.mark.parametrize("rigid", [False, True])
def test_a_spawned_static_body_blocks(rigid):
    game = once_at(1, lambda world: world.spawn("wall", (100, 50)))
    level = {"prefabs": {"wall": {"shape": {"box": [20, 100]}}}, "bodies": [ball("ball", 100, 130)] * rigid}
    last = play_game(game, level, [{"tick": 0, "press": "right"}])[-1].bodies
    assert last["hero"].x == pytest.approx(90 - 12)
    assert not rigid or last["ball"].y == pytest.approx(110, abs=0.2)


def test_code_moves_a_kinematic_body_which_carries_the_hero():
    game = once_at(11, lambda world: setattr(world.body("raft"), "vx", 60))
    level = {"hero": {"position": [0, 115]}, "bodies": [box("raft", -30, 90, 30, 100, kinematic=True)]}
    last = play_game(game, level)[-1].bodies
    assert last["raft"].x == pytest.approx(50) and last["hero"].x == pytest.approx(50)


def test_a_dynamic_body_is_put_through_a_wall_and_pushed_by_its_mass():
    def act(world):
        crate = world.body("crate")
        crate.position, crate.angle = (200, 100), 90
        crate.push((10 * 20 * 2 * 30, 0))

    crate = box("crate", -105, 90, -95, 110, dynamic=True, density=2)
    level = {"gravity": [0, 0], "bodies": [crate, box("wall", 50, 0, 60, 300)]}
    last = play_game(once_at(1, act), level)[-1].bodies["crate"]
    assert (last.x, last.y, last.angle, last.vx) == pytest.approx((230, 100, 90, 30))


def test_settings_change_how_a_character_moves_and_its_size():
    def grow(world):
        world.hero.settings.size = 40, 60
        world.hero.settings.max_speed /= 4

    level = {"bodies": [box("wall", 90, 0, 99, 99), ball("ball", -200, 10)]}
    frames = play_game(once_at(1, grow), level, [{"tick": 0, "press": "right"}])
    assert max(state.vx for state in track(frames, "hero")) == 100
    assert (frames[-1].bodies["hero"].x, frames[-1].bodies["hero"].y) == pytest.approx((70, 30))


@pytest.mark.parametrize("rigid", [False, True])
def test_what_stood_on_a_cleared_cell_falls_and_what_stood_beside_it_stays(rigid):
    game = once_at(5, lambda world: world.set_tile((2, 0), "."))
    bodies = [ball("faller", 80, 106), ball("stayer", 130, 106)] if rigid else []
    level = {
        "tiles": {"rows": ["#####"] * 3},
        "bodies": bodies,
        "hero": None if rigid else {"position": [80, 111]},
    }
    last = play_game(game, level)[-1].bodies
    expected = {"faller": 74, "stayer": 106} if rigid else {"hero": 79}
    assert {name: state.y for name, state in last.items()} == pytest.approx(expected, abs=0.2)


def areas(scene):
    """Each kind of tile as one shapely shape, with the sum of its pieces' areas."""
    found = {}
    for collider, piece in scene.static_near((-1e4, -1e4, 1e4, 1e4)):
        found.setdefault(collider.names, []).append(Polygon(piece.points))
    return {names: (unary_union(shapes), sum(s.area for s in shapes)) for names, shapes in found.items()}


@pytest.mark.parametrize("seed", range(5))
def test_tiles_set_one_by_one_cover_what_a_level_written_that_way_does(seed):
    rng, kinds = Random(seed), "####BB..=H/\\o^"
    rows = [[rng.choice(kinds[: 6 + 2 * seed]) for _ in range(9)] for _ in range(7)]
    tiles = {"size": [10.1, 7.3], "origin": [-3.7, 1.9], "legend": {"B": {"tags": ["brick"]}}}
    edits = [((rng.randrange(9), rng.randrange(7)), rng.choice(kinds)) for _ in range(80)]
    game = once_at(1, lambda world: [world.set_tile(*edit) for edit in edits])
    sim = simcore.Simulation({"tiles": tiles | {"rows": ["".join(row) for row in rows]}}, game)
    sim.step()
    for (column, row), character in edits:
        rows[row][column] = character
    written = areas(Scene(simcore.Level(tiles=tiles | {"rows": ["".join(row) for row in rows]})))
    edited = areas(sim._playthrough.world.scene)
    assert edited.keys() == written.keys()
    for names, (shape, area) in edited.items():
        assert shape.symmetric_difference(written[names][0]).area < 1e-6
        assert area == pytest.approx(written[names][1])


def test_a_ray_gives_the_first_thing_that_it_meets():
    hits = []

    def look(world):
        hits[:] = [
            world.raycast((0, 15), (0, -50)),
            world.raycast((0, 21), (300, 21)),
            world.raycast((0, 21), (300, 21), "zone"),
            world.raycast((0, 15), (0, 300)),
        ]

    post = {"id": "post", "shape": {"circle": 10}, "position": [100, 15]}
    play_game(once_at(1, look), {"bodies": [post, box("mist", 40, 0, 50, 50, role="zone")]}, ticks=1)
    down, across, misty, up = hits
    assert (down.body.cell, down.point, down.normal, down.distance) == ((20, 0), (0, 0), (0, 1), 15)
    assert across.body.id == "post" and (*across.point, *across.normal) == pytest.approx((92, 21, -0.8, 0.6))
    assert (misty.body.id, misty.distance, up) == ("mist", pytest.approx(40), None)


def test_setting_what_is_already_so_stores_nothing():
    game = simcore.Game()

    @game.each_tick("hero")
    def idle(world, hero):
        world.vars["score"], hero.vx, hero.position, hero.settings.max_speed = 0, 0, (0, 15), 400
        hero.steer(0)
        hero.release("jump")
        world.set_tile((0, 0), "#")

    level = {
        "tiles": {"rows": ["###"], "origin": [-48, -32]},
        "hero": {"position": [0, 15]},
        "vars": {"score": 0},
    }
    assert list(simcore.run({"level": level, "game": game}).game_commands()) == []


def test_variables_are_hashed_and_tuning_is_not():
    def hash_of(**level):
        return simcore.run({"level": {"tiles": {"rows": ["@", "#"]}, **level}, "ticks": 2}).hash

    assert hash_of(vars={"score": 0}) != hash_of(vars={"score": 1})
    assert hash_of(tuning={"bonus": 0}) == hash_of(tuning={"bonus": 1}) == hash_of()


def test_expect_checks_variables_at_the_end_and_on_every_tick():
    game = simcore.Game()
    game.each_tick("hero")(lambda world, hero: hero.vars.update(health=hero.vars["health"] - 0.1))
    level = {"tiles": {"rows": ["@", "#"]}, "hero": {"vars": {"health": 0.55}}, "vars": {"name": "Ann"}}
    replay = simcore.run({"level": level, "game": game, "ticks": 8})
    assert simcore.check(replay, {"vars": {"hero": {"health": -0.25}, "name": "Ann"}}) == []
    always = [{"var": "hero.health", "at_most": 1}, {"not": {"var": "hero.health", "at_most": 0}}]
    first, second = simcore.check(replay, {"vars": {"name": "Bo"}, "always": always})
    assert first.startswith("expect.always[1]: broken at tick 6, where hero.health is -0.04999")
    assert second == 'expect.vars.name: expected "Bo", but found "Ann"'


def test_a_rewind_to_the_end_of_a_lifetime_is_repeatable():
    game = once_at(1, lambda world: world.spawn("dart", (0, 0)))
    for lifetime in range(2, 7):  # One of these ends between the tick that is rewound to and the next.
        level = {"prefabs": {"dart": {"shape": {"circle": 3}, "role": "zone", "lifetime": lifetime}}}
        scenario = simcore.Scenario(level=level, game=game, ticks=8, expect={"repeatable": True})
        assert simcore.check(simcore.run(scenario)) == []
