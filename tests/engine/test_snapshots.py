"""A restored world goes on exactly as one that was never disturbed."""

from random import Random

import pytest

import simcore
from simcore.engine.world import World
from support.scenarios import ball, box, floor, mover

LEVEL = {
    "hero": {"coyote_ticks": 4, "jump_buffer_ticks": 5, "jump_cut": 0.5, "max_speed": 220},
    "tiles": {
        "legend": {"k": {"role": "pickup", "tags": ["key"]}, "D": {"tags": ["door"]}},
        "rows": ["#..o.H==o..#", "#.o..H..D..#", "#.k@oH/\\D.o#", "############"],
    },
    "bodies": [
        mover("lift", 36, 70, 76, 78, by=(20, 50), speed=45, repeat="ping_pong", waiting=True),
        mover("leaver", 100, 150, 130, 158, by=(0, 900), speed=150, spin=90),
        box("pad", 90, 32, 150, 60, role="zone"),
    ],
    "bounds": [0, -50, 384, 400],
    "rules": [
        {"when": {"touch": ["hero", "pad"], "ticks": 25}, "wake": "lift"},
        {"when": {"all": [{"once": {"event": "jump"}}, {"collected": "key"}]}, "remove": "door"},
        {"when": {"all": [{"out": "leaver"}, {"collected": 2}], "ticks": 40}, "remove": "pad"},
    ],
    "win": {"collected": "all", "ticks": 10},
}


class FrameSink:
    def __init__(self):
        self.written = []

    def set_bodies(self, ids):
        self.written.append(ids)

    def note(self, kind, value):
        self.written.append((kind, value))

    def frames(self, states, count):
        self.written.append(states)


def world_of(level):
    sink = FrameSink()
    return World(simcore.Level.model_validate(level), sink), sink


def step(world, sink, chance):
    """One tick of random play, and all that it wrote."""
    sink.written = []
    if chance.random() < 0.15:
        world.apply(
            simcore.Hold(chance.choice(["left", "right", "jump", "up", "down"]), chance.randint(1, 40))
        )
    world.advance(1)
    return sink.written, world.tick, world.outcome


def test_detours_between_snapshot_and_restore_leave_no_mark():
    fired, removed = set(), set()
    for seed in range(8):
        plain, disturbed = world_of(LEVEL), world_of(LEVEL)
        first, second, detour = Random(seed), Random(seed), Random(-seed - 1)
        for tick in range(400):
            if tick % 7 == 0:
                snapshot = disturbed[0].snapshot()
                for _ in range(2):
                    for _ in range(detour.randint(1, 50)):
                        step(*disturbed, detour)
                    disturbed[0].restore(snapshot)
            assert step(*disturbed, second) == step(*plain, first), (seed, tick)
        fired.add(3 - len(plain[0].rules.rules))
        removed.update(name for part in plain[0].scene.removed for name in part.names)
    assert 3 in fired and {"key", "door", "leaver", "pad"} <= removed


def test_a_later_snapshot_can_be_restored_after_an_earlier_one():
    world, sink = world_of(LEVEL)
    start, chance = world.snapshot(), Random(1)
    for _ in range(200):
        step(world, sink, chance)
    later, chance = world.snapshot(), Random(2)
    expected = [step(world, sink, chance) for _ in range(100)]
    world.restore(start)
    assert world.tick == 0 and not any(part.gone for part in world.scene.colliders)
    world.restore(later)
    chance = Random(2)
    assert [step(world, sink, chance) for _ in range(100)] == expected


def test_input_that_has_not_yet_acted_is_part_of_a_snapshot():
    world, sink = world_of(LEVEL)
    world.apply(simcore.Press("jump"))
    snapshot = world.snapshot()
    for _ in range(3):
        world.advance(1)
        world.restore(snapshot)
    assert sink.written.count(("events", {"type": "jump", "body": "hero"})) == 3


def test_what_cannot_be_restored_exactly_is_refused():
    with pytest.raises(simcore.SimulationError, match="dynamic body"):
        world_of({"bodies": [floor(), ball("ball", 0, 50)]})[0].snapshot()
    world, _ = world_of({"bodies": [floor()], "pen": {"dynamic": False}})
    snapshot = world.snapshot()
    world.apply(simcore.Stroke([(0, 100), (80, 100)]))
    with pytest.raises(simcore.SimulationError, match="stroke has been drawn"):
        world.restore(snapshot)
