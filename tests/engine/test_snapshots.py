"""A restored simulation goes on exactly as one that was never disturbed."""

import ctypes
import dataclasses
import gc
import itertools
import os
import platform
import resource
from random import Random
from threading import Thread

import pytest

import simcore
from simcore.engine.character.controller import Controller
from simcore.engine.pen import Touch
from simcore.engine.physics import memory
from simcore.engine.physics.chipmunk import address, lib
from support.games import busy_game, reopened, with_game
from support.random_scenes import random_inputs, random_level
from support.scenarios import ball, floor

REWINDS = int(os.environ.get("SIMCORE_SOAK_REWINDS", "0"))


def play(sim, level, rng, moves):
    return [sim.advance(*random_inputs(rng, level)) for _ in range(moves)]


def saved_bytes(sim, path):
    sim.replay().save(path)
    return path.read_bytes()


def simulation(seed):
    """A random level and its simulation; for an odd seed, under game code."""
    level = random_level(Random(seed))
    return level, simcore.Simulation(with_game(level), busy_game(), seed) if seed % 2 else simcore.Simulation(
        level
    )


def rewind_a_scene(seed, moves, path):
    """Plays one scene twice, once with detours and jumps in time. Returns the count of rewinds."""
    (level, plain), (_, disturbed) = simulation(seed), simulation(seed)
    script, detours, kept, rewinds = Random(seed), Random(-seed - 1), [], 0
    for _ in range(moves):
        here = disturbed.snapshot()
        for _ in range(2):
            play(disturbed, level, detours, detours.randint(0, 3))
            kept = [*kept[-5:], disturbed.snapshot()]
            disturbed.restore(detours.choice([here, *kept]))  # Back, or across to another branch.
            rewinds += 1
        play(disturbed, level, detours, 1)
        disturbed.restore(here)
        rewinds += 1
        move = random_inputs(script, level)
        assert disturbed.advance(*move) == plain.advance(*move), (seed, plain.tick)
    assert saved_bytes(disturbed, path) == saved_bytes(plain, path)  # So every tick's hash is equal.
    assert simcore.verify(reopened(plain.replay())).ok, seed
    return rewinds


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pure", "seed", "moves"), [*(("0", n, 20) for n in range(6)), ("1", 6, 8), ("1", 7, 8)]
)
def test_detours_leave_no_mark(pure, seed, moves, monkeypatch, tmp_path):
    monkeypatch.setenv("SIMCORE_PURE", pure)
    rewind_a_scene(seed, moves, tmp_path / "run.replay")


@pytest.mark.skipif(not REWINDS, reason="a soak test; see SIMCORE_SOAK_REWINDS")
def test_many_rewinds_take_no_more_memory_than_a_few(monkeypatch, tmp_path):
    rewinds, peaks = 0, []
    for seed in itertools.count(100):
        pure = seed % 20 == 0
        monkeypatch.setenv("SIMCORE_PURE", str(int(pure)))
        rewinds += rewind_a_scene(seed, 8 if pure else 20, tmp_path / "run.replay")
        gc.collect()
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        if rewinds >= REWINDS:
            break
    early = peaks[len(peaks) // 4]
    print(
        f"{rewinds:,} rewinds in {len(peaks)} scenes; peak {early:,} kB after a quarter, then {peaks[-1]:,}"
    )
    assert REWINDS < 10_000 or peaks[-1] < 1.1 * early


@pytest.mark.parametrize("seed", range(3))
def test_a_later_snapshot_can_be_restored_after_an_earlier_one(seed):
    level, sim = simulation(seed)
    start = sim.snapshot()
    play(sim, level, Random(1), 25)
    later, expected = sim.snapshot(), play(sim, level, Random(2), 10)
    sim.restore(start)
    assert (sim.tick, start.tick, sim.replay().scenario.script) == (0, 0, [])
    play(sim, level, Random(3), 3)
    sim.restore(later)
    assert play(sim, level, Random(2), 10) == expected


def test_a_hash_table_that_has_shrunk_and_grown_again_takes_back_its_larger_self():
    sim = simcore.Simulation({"bodies": [floor(), ball("ball", 0, 10)], "pen": {"width": 4}})

    def dashes(count):
        return [simcore.Stroke([(30 + 9 * n, 3), (33 + 9 * n, 3)]) for n in range(count)]

    start = sim.snapshot()
    sim.advance(5, dashes(200))
    crowded, expected = sim.snapshot(), sim.advance(20)
    sim.restore(start)
    sim.advance(5, dashes(8))
    sim.restore(crowded)
    assert sim.advance(20) == expected


def test_a_stroke_can_be_finished_two_ways_from_one_snapshot():
    sim = simcore.Simulation({"bodies": [floor()], "pen": {"dynamic": False}})
    sim.step([simcore.Pen("down", (0, 100)), simcore.Pen("move", (50, 100))])
    halfway = sim.snapshot()
    for end, length in (((80, 140), 100), ((110, 180), 150)):
        sim.restore(halfway)
        assert sim.frame.drawing == [(0, 100), (50, 100)]
        (added,) = sim.step([simcore.Pen("up", end)]).events
        assert (added.body, added.length) == ("stroke-1", length)
    assert simcore.verify(sim.replay())


def test_a_run_that_was_won_or_has_failed_can_be_rewound():
    sim = simcore.Simulation({"tiles": {"rows": ["@..G", "####"]}, "bodies": [ball("ball", 0, 500)]})
    start = sim.snapshot()
    won = sim.advance(100, [simcore.Press("right")])
    sim.restore(start)
    sim._playthrough.world.scene.bodies["ball"].slots[10] = float("nan")
    for action in (sim.step, sim.snapshot):
        with pytest.raises(simcore.SimulationError, match="stopped being finite"):
            action()
    sim.restore(start)
    assert sim.outcome == "undecided" and sim.advance(100, [simcore.Press("right")]) == won


def test_only_the_simulation_that_made_a_snapshot_takes_it():
    level = {"bodies": [floor(), ball("ball", 0, 50)]}
    one, other = simcore.Simulation(level), simcore.Simulation(level)
    with pytest.raises(simcore.SimulationError, match="of another simulation"):
        other.restore(one.snapshot())
    with pytest.raises(simcore.SimulationError, match="not a Frame"):
        other.restore(one.frame)
    assert other.step() == one.step()


def test_snapshots_and_simulations_can_be_dropped_in_any_order():
    level = random_level(Random(0))
    for order in itertools.permutations(range(3)):
        sim = simcore.Simulation(level)
        first = sim.snapshot()
        play(sim, level, Random(1), 8)
        second, expected = sim.snapshot(), play(sim, level, Random(2), 2)
        held = {0: sim, 1: first, 2: second}
        sim.restore(first)
        del sim, first, second
        for key in order:
            del held[key]
            gc.collect(1)
            if 0 in held and 2 in held:
                held[0].restore(held[2])
                assert play(held[0], level, Random(2), 2) == expected


def test_a_thread_may_restore_while_another_steps():
    level = {"bodies": [floor(), *(ball(f"b{n}", n % 8 * 19, 12 + n * 3) for n in range(40))]}
    sim = simcore.Simulation(level)
    start = sim.snapshot()
    stepper = Thread(target=lambda: [sim.advance(10) for _ in range(20)])
    stepper.start()
    while stepper.is_alive():
        sim.restore(start)
    sim.restore(start)
    assert sim.advance(30) == simcore.Simulation(level).advance(30)


# Caches, whose contents change no result, and the sink, which is not the engine's.
NOT_STATE = {
    "_cache",
    "cache",
    "_saved",
    "_saved_moving",
    "_saved_static",
    "_memory",
    "_later_static",
    "sink",
    "game",
}


def fields_of(world):
    """Every field of every engine object that a world reaches, with containers copied."""
    found, seen = {}, {}

    def frozen(value):
        if isinstance(value, dict):
            return [(frozen(key), frozen(item)) for key, item in value.items()]
        if isinstance(value, list | tuple):
            return [frozen(item) for item in value]
        if isinstance(value, Touch):  # A snapshot holds a copy of it.
            return dataclasses.astuple(value)
        if isinstance(value, set | frozenset):
            return frozenset(value)
        if not type(value).__module__.startswith("simcore.engine") or isinstance(value, str):
            return value.tolist() if type(value).__name__ == "array" else value
        if id(value) not in seen:
            seen[id(value)] = value
            for name in {*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())} - NOT_STATE:
                found[id(value), f"{type(value).__name__}.{name}"] = frozen(getattr(value, name))
        return value

    frozen(world)
    return found, seen


def undeclared_state(seed):
    """The fields that a detour changes and a restore does not put back."""
    (level, sim), rng, left = simulation(seed), Random(seed), set()
    for _ in range(5):
        play(sim, level, rng, 5)
        snapshot, (before, _kept_alive) = sim.snapshot(), fields_of(sim._playthrough.world)
        play(sim, level, rng, 12)
        sim.restore(snapshot)
        after, _ = fields_of(sim._playthrough.world)
        left |= {key[1] for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
    return left


@pytest.mark.parametrize("seed", range(4))
def test_each_part_declares_all_the_state_that_it_changes(seed):
    assert undeclared_state(seed) == set()


@pytest.mark.plain_only
def test_a_part_that_keeps_undeclared_state_is_caught(monkeypatch):
    steer = Controller.steer

    def counting(self):
        self.steered = getattr(self, "steered", 0) + 1
        return steer(self)

    monkeypatch.setattr(Controller, "steer", counting)
    assert undeclared_state(0) == {"Controller.steered"}


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="asks glibc's allocator")
def test_struct_sizes_are_those_that_chipmunk_allocates():
    usable = ctypes.CDLL(None).malloc_usable_size
    usable.argtypes, usable.restype = [ctypes.c_void_p], ctypes.c_size_t
    sizes = {"Body": memory.BODY_BYTES, "CircleShape": memory.CIRCLE_BYTES}
    sizes |= {"SegmentShape": memory.SEGMENT_BYTES, "PolyShape": memory.POLYGON_BYTES}
    sizes |= {kind: struct.size for kind, struct in memory.CONSTRAINT_STRUCTS.items()}
    for name, size in sizes.items():
        blocks = [getattr(lib, f"cp{name}Alloc")() for _ in range(50)]  # Some come from larger gaps.
        assert size <= min(usable(address(block)) for block in blocks) < size + 16, name
