"""The runs whose hashes tests/frozen/0.2.0/hashes.json holds. Never change a scene that they use.

Between them they use every feature of the step loop.
Usage, with the release installed: python -m support.frozen_runs > hashes.json
"""

import json
from random import Random

import simcore
from support.chaotic_scenes import chaos, everything
from support.paths import ROOT
from support.random_scenes import random_inputs, random_level
from support.scenarios import ball, box, crate, floor, scenario

_EXAMPLES = "bridge cart course cup door fan glass launch lift meeting platforms seesaw shelter water"


def _played(seed):
    """The hero, the pen, rules and every kind of joint, under random input."""
    draw = Random(seed)
    level = random_level(draw)
    sim = simcore.Simulation(level)
    for _ in range(12):
        sim.advance(*random_inputs(draw, level))
    return sim.replay()


def _strained(seed):
    """What strains the solver: uneven masses, bounces, bullets, a piston, a tall stack and a welded beam."""
    draw = Random(seed)
    bodies = [floor(), box("wall", 200, 0, 204, 400), box("shelf", -90, 60, 60, 64, role="one_way")]
    for n in range(draw.randint(2, 6)):
        x, y, speed = draw.uniform(-80, 180), 20 + 30 * n, draw.choice([0, 100, 400, 30_000])
        body = draw.choice([ball, crate])(f"b{n}", x, y, draw.uniform(3, 14), angle=draw.uniform(0, 90))
        body |= {"density": draw.choice([1, 1, 8, 200]), "bounce": draw.choice([0, 0, 0.5, 0.95, 1])}
        body |= {"velocity": [draw.uniform(-speed, speed), draw.uniform(-speed, speed)]}
        bodies.append(body | draw.choice([{}, {"friction": 0}, {"damping": 0.4}, {"spin_damping": 2}]))
    joints = []
    if seed % 4 == 0:
        bodies += [crate("pressed", 185, 10, 20), box("piston", 150, 0.5, 170, 18, velocity=[90, 0])]
    elif seed % 4 == 1:
        bodies += [crate("light", -150, 8, 30, 16), crate("heavy", -148, 30, 30, 16, density=150)]
    elif seed % 4 == 2:
        bodies += [crate(f"beam{n}", -290 + 20 * n, 90, 20, 8) for n in range(3)]
        ends = [("world", "beam0"), ("beam0", "beam1"), ("beam1", "beam2")]
        joints = [{"type": "weld", "bodies": pair} for pair in ends]
    elif seed % 16 == 3:
        bodies += [crate(f"storey{n}", -400, 8 + 16 * n, 24, 16) for n in range(15)]
    return simcore.run(scenario({"bodies": bodies, "joints": joints}, ticks=45))


def _example(name):
    return simcore.run(simcore.load_scenario(ROOT / "replays" / f"{name}.sim.toml"))


GROUPS = {
    "examples": lambda: map(_example, _EXAMPLES.split()),
    "chaotic": lambda: (simcore.run(simcore.Scenario(**data)) for data in (chaos(400), everything())),
    "played": lambda: map(_played, range(100)),
    "strained": lambda: map(_strained, range(200)),
}


def hashes(group):
    return [replay.hash for replay in GROUPS[group]()]


if __name__ == "__main__":
    print("{" + ",\n".join(f'"{group}": {json.dumps(hashes(group))}' for group in GROUPS) + "}")
