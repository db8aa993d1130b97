"""When handlers are called, and with what."""

import pytest

import simcore
from support.games import FLOOR, once_at, play_game
from support.scenarios import ball, box, floor, mover, scenario, ticks_of

SLIME = {"slime": {"character": {"size": [26, 26], "max_speed": 60}}}


def touches(a, b):
    """A game, and the list of what its `on_touch` was called with, in one run."""
    game, seen = simcore.Game(), []
    game.each_tick()(lambda world: world.tick == 1 and seen.clear())
    game.on_touch(a, b)(
        lambda w, one, other, contact: seen.append((w.tick, other.cell or other.id, contact.normal))
    )
    return game, seen


def test_a_tick_calls_keys_then_each_tick_then_touches_then_events_each_in_the_order_written():
    game, calls = simcore.Game(), []

    def note(name):
        return lambda world, *_: world.tick == 4 and calls.append(name)

    game.on_event("won")(note("won"))
    game.on_event("pickup")(note("pickup"))
    game.on_touch("hero", "coin")(note("touch"))
    game.each_tick()(note("first"))
    game.each_tick("hero")(note("second"))
    game.on_press("jump")(note("press"))
    coin = box("coin", -5, 35, 5, 45, role="pickup")
    level = {"tiles": FLOOR, "hero": {"position": [0, 15]}, "bodies": [coin], "win": {"collected": 1}}
    simcore.run(scenario(level, [{"tick": 3, "press": "space"}], game=game))
    assert calls == ["press", "first", "second", "touch", "pickup", "won"]


def test_an_action_calls_its_handlers_for_the_character_that_pressed_it():
    game = simcore.Game()
    game.on_press("Fire")(lambda world, who: world.emit("down", body=who, held=who.holds("fire")))
    game.on_release("fire")(lambda world, who: world.emit("up", body=who, held=who.holds("fire")))
    level = {"actions": ["fire"], "bodies": [{"id": "p2", "character": {}, "position": [99, 15]}]}
    script = [{"tick": 2, "hold": "FIRE", "ticks": 3, "who": "p2"}, *[{"tick": 8, "press": "fire"}] * 2]
    found = [(f.tick, e.type, e.body, e.held) for f in play_game(game, level, script) for e in f.events]
    assert found == [(3, "down", "p2", True), (6, "up", "p2", False), (9, "down", "hero", True)]


@pytest.mark.parametrize("every", [1, 2, 7, 50])
def test_each_tick_keeps_its_period_while_the_step_loop_runs_alone(every):
    game = simcore.Game()
    game.each_tick("ball", every=every)(lambda world, body: world.emit("beat", y=body.y))
    level = {"tiles": None, "hero": None, "bodies": [ball("ball", 0, 0)]}
    made = scenario(level, ticks=120, game=game)
    frames, replay = play_game(game, level, ticks=120), simcore.run(made)
    assert [(tick, event.y) for tick, event in replay.events()] == [
        (tick, frames[tick - 1].bodies["ball"].y) for tick in range(every, 121, every)
    ]


@pytest.mark.parametrize(
    ("start", "keys", "normal"),
    [
        ([100, 200], [], (0, 1)),
        ([78, 200], [], (0, 1)),
        ([0, 15], ["right"], (-1, 0)),
        ([200, 15], ["left"], (1, 0)),
    ],
)
def test_the_normal_is_that_of_the_face_by_which_the_first_body_came_in(start, keys, normal):
    game, seen = touches("hero", "slime")
    level = {
        "hero": {"position": start},
        "prefabs": SLIME,
        "bodies": [{"prefab": "slime", "position": [100, 13]}],
    }
    frames = play_game(game, level, [{"tick": 0, "press": key} for key in keys])
    ((tick, other, found),) = seen
    assert (other, found) == ("slime-1", normal)
    assert "slime-1" in frames[tick].bodies["hero"].touching
    assert "slime-1" not in frames[tick - 1].bodies["hero"].touching


def test_characters_that_pass_through_each_other_within_a_tick_have_touched():
    game, seen = touches("hero", "slime")
    level = {"prefabs": SLIME, "bodies": [{"prefab": "slime", "position": [100, 13]}]}
    frames = play_game(game, level, [{"tick": 0, "set": "hero", "velocity": [12_000, 0]}], ticks=3)
    assert frames[1].bodies["hero"].x > 190 and seen == [(1, "slime-1", (-1, 0))]


def test_a_ball_meets_a_ball_along_the_line_of_their_centres():
    game, seen = touches("ball", "post")
    post = {"id": "post", "shape": {"circle": 10}, "position": [0, 0]}
    bodies = [post, ball("ball", 12, 60, velocity=[0, -60])]
    play_game(game, {"tiles": None, "hero": None, "gravity": [0, 0], "bodies": bodies})
    assert seen[0][2] == pytest.approx((12 / 20, 16 / 20), abs=0.04)


def test_each_tile_is_a_contact_of_its_own():
    game, seen = touches("hero", "brick")
    tiles = {"rows": ["@......", "##BBB##"], "legend": {"B": {"tags": ["brick"]}}}
    frames = play_game(
        game, {"tiles": tiles, "hero": {"max_speed": 100}}, [{"tick": 0, "press": "right"}], 110
    )
    edges = [next(f.tick for f in frames if f.bodies["hero"].x + 12 > 32 * column) for column in (2, 3, 4)]
    assert seen == [(tick, (column, 1), (0, 1)) for tick, column in zip(edges, (2, 3, 4), strict=True)]


def test_a_body_that_is_no_box_touches_each_tile_under_it_and_each_has_its_own_names():
    game, seen = simcore.Game(), {}
    game.on_touch("wedge", "solid")(lambda w, wedge, tile, _: seen.update({tile.cell: "brick" in tile.names}))
    tiles = {"rows": ["##B##"], "legend": {"B": {"tags": ["brick"]}}}
    wedge = {"id": "wedge", "shape": {"polygon": [[40, 33], [120, 33], [80, 50]]}, "dynamic": True}
    play_game(game, {"tiles": tiles, "hero": None, "bodies": [wedge]})
    assert seen == {(1, 0): False, (2, 0): True, (3, 0): False}


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_shot_removes_the_one_tile_that_it_hits(dynamic):
    game = once_at(1, lambda world: world.spawn("shot", (20, 80), velocity=(300, 0)))

    @game.on_touch("shot", "solid")
    def hit(world, shot, wall, contact):
        world.emit("hit", column=wall.cell[0], row=wall.cell[1], at=wall.position, normal=contact.normal)
        world.remove(wall)
        world.remove(shot)

    shot = {"shape": {"circle": 4}, "role": "zone", "dynamic": dynamic, "gravity_scale": 0}
    frames = play_game(game, {"tiles": {"rows": ["...##"] * 4}, "hero": None, "prefabs": {"shot": shot}})
    ((event, tiles),) = [(frame.events[0], frame.tiles) for frame in frames if frame.events]
    assert event == {"type": "hit", "column": 3, "row": 1, "at": [112, 80], "normal": [-1, 0]}
    assert tiles == [{"layer": 0, "cell": [3, 1], "character": "."}]


def test_a_body_that_one_handler_removed_is_not_given_to_the_next():
    game, seen = simcore.Game(), []
    game.on_touch("hero", "gem")(lambda world, hero, gem, contact: world.remove(gem))
    game.on_touch("hero", "gem")(lambda *arguments: seen.append(arguments))
    frames = play_game(game, {"bodies": [box("gem", -5, 5, 5, 15, role="pickup")]})
    assert frames[1].removed and not seen and not ticks_of(frames, "pickup")


@pytest.mark.parametrize("event", ["out", "crushed"])
def test_a_hero_that_is_moved_in_answer_to_its_end_lives_on(event):
    press = mover("press", -40, 60, 40, 80, by=(0, -70), speed=200)
    level = {"bodies": [press]} if event == "crushed" else {"hero": {"position": [-700, 15]}}
    level["bounds"] = [-800, -100, 800, 500]
    game = simcore.Game()
    assert ticks_of(play_game(game, level), "lost")
    game.on_event(event)(lambda world, _: setattr(world.hero, "position", (300, 15)))
    frames = play_game(game, level)
    (tick,) = ticks_of(frames, event)
    assert frames[tick].bodies["hero"].x == frames[-1].bodies["hero"].x == 300 and frames[-1].tick == 60


def test_a_crushed_enemy_goes_but_does_not_lose_the_run():
    press = mover("press", 160, 60, 240, 80, by=(0, -70), speed=200)
    level = {"prefabs": SLIME, "bodies": [press, {"prefab": "slime", "position": [200, 13]}]}
    frames = play_game(None, level)
    assert ticks_of(frames, "crushed") and frames[-1].tick == 60 and "slime-1" not in frames[-1].bodies


@pytest.mark.parametrize(("calls", "outcome"), [("win", "won"), ("lose", "lost"), ("lose win", "lost")])
def test_code_ends_the_run_in_its_own_tick(calls, outcome):
    game = once_at(5, lambda world: [getattr(world, call)() for call in calls.split()])
    last = play_game(game, {})[-1]
    assert (last.tick, last.events) == (5, [{"type": outcome}])


def test_a_variable_set_on_a_touch_decides_that_same_tick():
    game = simcore.Game()
    game.on_touch("ball", "floor")(lambda world, *_: world.vars.update(hits=1))
    level = {"tiles": None, "hero": None, "bodies": [floor(), ball("ball", 0, 50)], "vars": {"hits": 0}}
    by_code = play_game(game, level | {"win": {"var": "hits", "at_least": 1}})
    by_condition = play_game(None, level | {"win": {"touch": ["ball", "floor"]}})
    assert by_code[-1].tick == by_condition[-1].tick == 31  # The fall takes √(2 × 40 / 320) s, or 30 ticks.


def test_a_game_whose_handlers_never_fire_has_the_hash_of_no_game():
    game, _ = touches("hero", "hazard")
    level, script = {"tiles": {"rows": ["@.o/#", "#####"]}}, [{"tick": 0, "press": "right"}]
    assert simcore.run(scenario(level, script, game=game)).hash == simcore.run(scenario(level, script)).hash


def test_chance_follows_the_seed():
    game = simcore.Game()
    game.each_tick()(lambda world: world.vars.update(roll=world.random.randint(1, 6)))
    rolls = [
        [f.vars["roll"] for f in play_game(game, {"vars": {"roll": 1}}, seed=seed)] for seed in (0, 0, 1)
    ]
    assert rolls[0] == rolls[1] != rolls[2] and set(rolls[0]) == {1, 2, 3, 4, 5, 6}


def test_a_misspelt_event_is_warned_of_but_not_one_that_the_game_emits(caplog):
    game = simcore.Game()
    game.each_tick()(lambda world: world.emit("landed"))
    for name in ("pikcup", "landed", "land"):
        game.on_event(name)(lambda world, event: None)
    simcore.run(scenario({"tiles": FLOOR}, ticks=0, game=game))
    assert [record.args[1:] for record in caplog.records] == [("pikcup", "pickup")]
