"""A program gives the same run in every process, at any speed."""

import random
import sys

import pytest

import simcore
from programs.games import ARCADE_PYTHON, last, loop, needs_arcade, run, scenario
from simcore.runner.repeatability import check_repeatability
from support.commands import posix_only

CHANCE = """
    import os, random, secrets, time, uuid
    import numpy
    first = random.random()
    random.seed()
    drawn = {
        "reseeded": random.random(), "own": random.Random().random(),
        "system": random.SystemRandom().random(),
        "hex": secrets.token_hex(), "bytes": os.urandom(8).hex(), "uuid": str(uuid.uuid4()),
        "numpy": numpy.random.random(), "generator": numpy.random.default_rng().random(),
        "by time": random.Random(time.time()).random(),
    }
    fixed = random.Random(5).random()
"""


def test_every_source_of_chance_follows_the_seed(tmp_path):
    one, again, other = (last(run(tmp_path, loop(CHANCE), 1, seed=seed)).vars for seed in (3, 3, 4))
    drawn = [name for name in one if name.startswith("drawn.")]
    assert one == again
    assert len(drawn) == 9
    assert [name for name in drawn if one[name] == other[name]] == []
    assert (one["first"], one["fixed"]) == (random.Random(3).random(), random.Random(5).random())


def test_sets_and_folders_keep_their_order(tmp_path):
    setup = """
        import dataclasses, glob, os, sys
        import pymunk
        class Enemy: pass
        class Named(Enemy, str): pass
        @dataclasses.dataclass(frozen=True)
        class Cell:
            column: int
        def order(make):
            things = [(make(), [Enemy() for _ in range(int(sys.argv[1]))])[0] for _ in range(30)]
            return [things.index(thing) for thing in set(things)]
        orders = [order(make) for make in (Enemy, pygame.sprite.Sprite, pymunk.Body)]
        words = list({"one", "two", "three", "four", "five"})
        equal = len({Cell(1), Cell(1), Named("a"), Named("a")})
        for name in "qwerty": open(name + ".txt", "w").close()
        listed = "".join(name[0] for name in os.listdir() + glob.glob("*.txt") + next(os.walk("."))[2])
    """
    one, other = (last(run(tmp_path, loop(setup), 1, args=[spacing])).vars for spacing in ("0", "7"))
    assert one == other
    assert (one["equal"], one["listed"]) == (2, "emqrtwy" + "eqrtwy" + "emqrtwy")


@posix_only
def test_a_slow_machine_gives_the_same_run(tmp_path):
    setup = """
        import ctypes, sys, time
        pygame.time.set_timer(pygame.USEREVENT, 30)
        beep, x, timers = pygame.mixer.Sound(buffer=bytes(8000)), 0.0, 0
    """
    each = """
        ctypes.CDLL(None).usleep(int(sys.argv[1]))  # No stand-in reaches this, so it takes real time.
        x += clock.get_time() * 0.1 + clock.get_fps() + time.time() % 1 + pygame.mixer.get_busy()
        timers += len(events)
        if frame % 5 == 0: beep.play()
    """
    fast, slow = (run(tmp_path, loop(setup, each), 20, args=[delay]) for delay in ("0", "40000"))
    assert fast.hash == slow.hash


def test_what_follows_a_win_need_not_repeat(tmp_path):
    game = loop("import os", "pid = os.getpid() if frame >= 10 else 0")
    assert check_repeatability(scenario(tmp_path, game, 20))[1][0] == 10
    assert check_repeatability(scenario(tmp_path, game, 20, win={"var": "frame", "at_least": 5}))[1] is None


def _holds(*keys):
    return [{"tick": 5 + 11 * n, "hold": keys[n % len(keys)], "ticks": 9} for n in range(10)]


EXAMPLES = [
    ("pygame.examples.aliens", sys.executable, _holds("space", "left", "space"), "Shot#1"),
    ("pygame.examples.chimp", sys.executable, [{"tick": 9, "pen": "down", "at": [90, 90]}], "chimp"),
    ("pymunk.examples.breakout", sys.executable, _holds("left", "space"), "player_body"),
    pytest.param(
        "arcade.examples.sprite_move_keyboard", ARCADE_PYTHON, _holds("up", "left"), "window.player_sprite",
        marks=needs_arcade,
    ),
]  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize(("module", "python", "script", "body"), EXAMPLES)
def test_the_examples_of_each_library_repeat_and_take_input(tmp_path, module, python, script, body):
    program = {"module": module, "python": str(python), "cwd": str(tmp_path)}
    one, again, shorter = (
        simcore.run(simcore.Scenario(program=program, ticks=60, script=inputs))
        for inputs in (script, script, script[1:])
    )
    assert one.hash == again.hash != shorter.hash
    places = {
        (state.x, state.y)
        for frame in one.frames()
        for name, state in frame.bodies.items()
        if name.endswith(body.split(".")[-1])
    }
    assert len(places) > 5
