"""A Pygame Zero game, whose library renames its module and runs its loop."""

import os
from importlib.util import find_spec

import pytest
from PIL import Image

from programs.games import GAME_PYTHON, changes, last, run, write
from simcore.subjects.program.controls import find_controls

needs_pygame_zero = pytest.mark.skipif(
    not (find_spec("pgzero") or GAME_PYTHON or os.environ.get("CI")), reason="install pgzero"
)

GAME = """
    import time
    import pgzrun
    WIDTH, HEIGHT = 160, 120
    class Ship(Actor):
        def __init__(self):
            super().__init__("ship", (30, 40))
            self.fuel = 50
    class Level:
        def __init__(self):
            self.ship, self.rocks, self.rings = Ship(), [], 0
    level, started, seconds = Level(), time.time(), 0
    def ring():
        level.rings += 1
    clock.schedule(ring, 0.26)
    def on_key_down(key):
        if key == keys.SPACE:
            level.rocks.append(Actor("ship", topleft=(100, 0)))
        if key == keys.K_1:
            level.ship.angle = 90
    def update():
        global seconds
        seconds = time.time() - started
        if keyboard.right and not keyboard.lshift:
            level.ship.x += 2
            level.ship.fuel -= 1
    def draw():
        level.ship.draw()
    pgzrun.go()
"""


@needs_pygame_zero
def test_actors_are_bodies_and_the_games_classes_and_clocks_are_its_own(tmp_path):
    (tmp_path / "images").mkdir()
    Image.new("RGB", (20, 10)).save(tmp_path / "images" / "ship.png")
    script = [
        {"tick": 2, "hold": "right", "ticks": 5},
        {"tick": 8, "press": "space"},
        {"tick": 9, "press": "1"},
    ]
    replay = run(tmp_path, GAME, 29, script)
    frame = last(replay)
    ship, rock = frame.bodies["level.ship"], frame.bodies["Actor#1"]
    assert (ship.x, ship.y, ship.angle, ship.vars) == (40, 40, 90, {"fuel": 45})
    assert (rock.x, rock.y, rock.size) == (110, 5, (20, 10))
    assert changes(replay, "level.rings") == {15: 1}  # The 16th frame is the first after 0.26 s.
    assert frame.vars["seconds"] == pytest.approx(30 / 60, abs=1e-3)


def test_the_keys_that_the_game_names_are_found(tmp_path):
    assert find_controls([write(tmp_path, GAME)]).keys == ["1", "left shift", "right", "space"]
