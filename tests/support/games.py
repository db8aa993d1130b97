"""Small games for tests, and a way to play one and check that its replay needs no code."""

import tempfile
from pathlib import Path

import simcore
from simcore.subjects.level.playback import exact_frames
from support.scenarios import scenario

FLOOR = {"rows": ["#" * 40], "origin": [-640, -32]}  # Its top is at y = 0.
HERO = {"position": [0, 15]}


def reopened(replay):
    with tempfile.TemporaryDirectory() as folder:
        replay.save(path := Path(folder) / "run.replay")
        return simcore.load_replay(path)


def play_game(game, level, script=(), ticks=60, **others):
    """Every frame at full precision. The run is also verified from its stored commands."""
    made = scenario({"tiles": FLOOR, "hero": HERO} | level, script, ticks, game=game, **others)
    verification = simcore.verify(reopened(simcore.run(made)))
    assert verification.ok, verification.message
    return list(exact_frames(made))


def once_at(tick, action):
    """A game that calls `action(world)` before anything moves in this tick."""
    game = simcore.Game()
    game.each_tick()(lambda world: world.tick == tick and action(world))
    return game


def with_game(level):
    """Adds what `busy_game` needs to a level of `random_scenes`."""
    prefabs = {
        "imp": {"character": {"size": [10, 12], "max_speed": 90, "air_jumps": 1}, "vars": {"way": 1}},
        "dart": {"shape": {"circle": 3}, "role": "zone", "lifetime": 20},
        "pebble": {"shape": {"circle": 5}, "dynamic": True, "lifetime": 70},
        "block": {"shape": {"box": [12, 12]}, "vars": {"hits": 0}},
    }
    emitter = {"prefab": "pebble", "every": 17, "count": 9, "velocity": [0, -90], "spread": 30}
    tap = {"shape": {"circle": 2}, "role": "zone", "position": [540, 170], "emitter": emitter}
    bodies = [*level["bodies"], {"prefab": "imp", "position": [590, 60]}, tap]
    return level | {"prefabs": prefabs, "bodies": bodies, "vars": {"count": 0, "spot": [0, 0]}}


def busy_game():
    """A game that does some of everything, at random."""
    game = simcore.Game()

    @game.each_tick("imp")
    def wander(world, imp):
        if imp.on_wall:
            imp.vars["way"] *= -1
        imp.steer(imp.vars["way"])
        imp.press("jump") if world.random.random() < 0.05 else imp.release("jump")

    @game.each_tick(every=5)
    def meddle(world):
        rng = world.random
        place = rng.uniform(50, 590), rng.uniform(140, 250)
        match rng.randint(0, 6):
            case 0 | 1:
                world.spawn(rng.choice(["imp", "pebble", "block"]), place)
            case 2:
                world.spawn("dart", place, velocity=(rng.uniform(-300, 300), -500))
            case 3:
                world.set_tile((rng.randint(8, 18), rng.randint(2, 5)), rng.choice("#.B=o/"))
            case 4:
                world.hero.settings.size = 24, rng.choice([20, 30])
            case 5 if darts := world.bodies("dart"):
                darts[0].vx, darts[0].y = 100, 200
            case 6 if pebbles := world.bodies("pebble"):
                pebbles[-1].position = place
                pebbles[0].push((0, 9000))

    @game.on_touch("dart", "solid")
    def hit(world, dart, wall, contact):
        world.vars["spot"] = contact.normal
        world.remove(wall if wall.cell else dart)

    @game.on_touch("pebble", "tiles")
    @game.on_touch("imp", "imp")
    def count(world, first, second, contact):
        world.vars["count"] += 1

    @game.on_event("out")
    def rescue(world, event):
        if event.body == "hero":
            world.hero.position = 100, 170

    return game
