"""A small game with its rules in a file, for tests that edit either."""

import json

RULES = """import simcore

BOUNCE = 300
SPARE = 7

game = simcore.Game()


def reward(world):
    return world.tuning["stomp_score"]


def penalty(world):
    return SPARE


@game.each_tick("slime")
def patrol(world, slime):
    slime.steer(slime.vars["direction"])


@game.on_touch("hero", "slime")
def stomp(world, hero, slime, contact):
    if contact.normal[1] < 0.7:
        world.vars["score"] -= penalty(world)
    world.remove(slime)
    hero.vy = BOUNCE
    world.vars["score"] += reward(world)


@game.on_press("fire")
def shoot(world, hero):
    world.spawn("shot", position=hero.position, velocity=(700, 0))
"""


def scenario_data(**level):
    """A hero who falls on a slime. Nobody fires."""
    slime = {"character": {"size": [60, 20], "max_speed": 10}, "vars": {"direction": 1}}
    level = {
        "actions": ["fire"],
        "vars": {"score": 0},
        "tuning": {"stomp_score": 100, "unused": 1},
        "hero": {"position": [100, 200]},
        "tiles": {"rows": ["########"]},
        "prefabs": {"slime": slime, "shot": {"shape": {"circle": 4}, "role": "zone", "lifetime": 9}},
        "bodies": [{"id": "blob", "prefab": "slime", "position": [100, 42]}],
        **level,
    }
    return {"game": "rules.py", "ticks": 60, "level": level}


def write_game(folder, *edits, name="a", **level):
    """Writes the scenario, and the rules with each pair of old and new text replaced."""
    rules = RULES
    for old, new in edits:
        assert rules.count(old) == 1
        rules = rules.replace(old, new)
    (folder / "rules.py").write_text(rules)
    (folder / f"{name}.sim.json").write_text(json.dumps(scenario_data(**level)))
    return folder / f"{name}.sim.json"
