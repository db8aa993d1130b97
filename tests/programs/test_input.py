"""A script reaches a game as real keys, text and mouse would."""

import os
import random
import subprocess
import sys

import pytest

import simcore
from programs.games import (
    ARCADE_PYTHON,
    START,
    changes,
    last,
    loop,
    needs_arcade,
    pictures,
    run,
    scenario,
    series,
)
from simcore.subjects.program.jobs import steps_of, with_holds
from simcore.subjects.program.playing import play_program


def test_keys_have_pygames_own_names_and_scancodes():
    check = """if True:
        import pygame
        from simcore.probe.keys import KEYS
        pygame.display.init()
        for name, key in KEYS.items():
            if name == "application":  # pygame has no constant for it.
                assert pygame.key.name(1 << 30 | key.scancode, use_compat=False).lower() == name
                continue
            assert pygame.key.name(getattr(pygame, "K_" + key.sdl)) == name, name
            constant = "KSCAN_" + {"QUOTE": "APOSTROPHE", "BACKQUOTE": "GRAVE"}.get(key.sdl, key.sdl.upper())
            assert getattr(pygame, constant) == key.scancode, name
    """
    subprocess.run([sys.executable, "-c", check], env=os.environ | {"SDL_VIDEODRIVER": "dummy"}, check=True)


def test_an_input_shows_in_the_next_frame_as_an_event_and_as_a_state(tmp_path):
    each = """
        held = pygame.key.get_pressed()[pygame.K_LEFT]
        seen = " ".join(f"{pygame.event.event_name(e.type)}:{pygame.key.name(e.key)}" for e in events)
    """
    replay = run(tmp_path, loop("", each), 8, [{"tick": 2, "hold": "left", "ticks": 3}])
    assert changes(replay, "held") == {3: True, 6: False}
    assert changes(replay, "seen") == {3: "KeyDown:left", 4: "", 6: "KeyUp:left", 7: ""}


def test_text_comes_from_keys_and_from_text_inputs(tmp_path):
    each = """
        typed += "".join(e.text for e in events if e.type == pygame.TEXTINPUT)
        keys += "".join(e.unicode for e in events if e.type == pygame.KEYDOWN)
        shift = bool(pygame.key.get_mods() & pygame.KMOD_SHIFT)
    """
    script = [
        {"tick": 0, "hold": "a", "ticks": 1},
        {"tick": 1, "hold": "left shift", "ticks": 2},
        {"tick": 2, "hold": "1", "ticks": 1},
        {"tick": 4, "text": "Zoë ok\n"},
    ]
    replay = run(tmp_path, loop("typed = keys = ''", each), 5, script)
    assert (last(replay).vars["typed"], last(replay).vars["keys"]) == ("a!Zoë ok", "a!Zoë ok\r")
    assert changes(replay, "shift") == {2: True, 4: False}


def test_a_held_key_repeats_if_the_game_asks(tmp_path):
    each = "presses += sum(e.type == pygame.KEYDOWN for e in events)"
    source = loop("pygame.key.set_repeat(110, 40)\npresses = 0", each)
    replay = run(tmp_path, source, 15, [{"tick": 0, "hold": "a", "ticks": 9}])
    assert changes(replay, "presses") == {1: 1, 6: 2, 8: 3}


def test_the_pen_is_the_mouse(tmp_path):
    each = """
        at, moved, right = pygame.mouse.get_pos(), pygame.mouse.get_rel(), pygame.mouse.get_pressed()[2]
        seen = " ".join(pygame.event.event_name(e.type) + str(getattr(e, "button", "")) for e in events)
    """
    script = [
        {"tick": 0, "pen": "down", "at": [30, 40], "button": "right"},
        {"tick": 1, "pen": "move", "at": [35, 38]},
        {"tick": 2, "pen": "up", "button": 3},
        {"tick": 3, "pen": "down", "at": [35, 38], "button": "wheel_up"},
    ]
    replay = run(tmp_path, loop("", each), 4, script)
    assert changes(replay, "at") == {1: (30, 40), 2: (35, 38)}
    assert changes(replay, "moved") == {1: (30, 40), 2: (5, -2), 3: (0, 0)}
    assert changes(replay, "right") == {1: True, 3: False}
    assert series(replay, "seen")[1:] == [
        "MouseMotion MouseButtonDown3", "MouseMotion", "MouseButtonUp3",
        "MouseButtonDown4 MouseButtonUp4 MouseWheel",
    ]  # fmt: skip


def test_the_queue_serves_poll_peek_post_and_blocking(tmp_path):
    source = f"""{START}
pygame.event.set_blocked(pygame.KEYUP)
pygame.display.flip()
pygame.event.post(pygame.event.Event(pygame.USEREVENT, note="mine"))
peeked = [pygame.event.peek(pygame.KEYDOWN), pygame.event.peek(pygame.KEYUP)]
note = pygame.event.get(pygame.USEREVENT)[0].note
polled = [pygame.event.event_name(pygame.event.poll().type) for _ in range(2)]
pygame.display.flip()
"""
    found = last(run(tmp_path, source, 1, [{"tick": 0, "press": "up"}, {"tick": 0, "release": "up"}])).vars
    assert (found["peeked"], found["note"], found["polled"]) == (
        "[True, False]",
        "mine",
        "['KeyDown', 'NoEvent']",
    )


def test_joining_presses_into_holds_keeps_the_order_of_inputs(tmp_path):
    dice, steps, down = random.Random(1), [], set()
    for number in range(300):
        key = dice.choice("abc")
        steps.append({"tick": number // 3, "release" if key in down else "press": key})
        down ^= {key}
    script = with_holds(steps)
    assert sum("hold" in item for item in script) > 20
    delivered = steps_of(scenario(tmp_path, "", 200, script).script)
    assert sorted(delivered, key=lambda step: step["tick"]) == steps


ARCADE_GAME = """
    import arcade, arcade.gui

    class Level(arcade.View):
        def __init__(self):
            super().__init__()
            self.ship = arcade.SpriteSolidColor(20, 10, 50, 30, color=arcade.color.RED, angle=90)
            self.sprites = arcade.SpriteList()
            self.sprites.append(self.ship)
            self.seconds = self.fixed = self.rings = self.draws = 0
            self.clicked = self.typed = ""
            arcade.schedule(self.ring, 0.1)

        def ring(self, elapsed):
            self.rings += 1

        def on_update(self, elapsed):
            self.seconds += elapsed
            self.ship.center_x += self.window.keyboard[arcade.key.RIGHT]

        def on_fixed_update(self, elapsed):
            self.fixed += 1

        def on_mouse_press(self, x, y, button, modifiers):
            self.clicked = f"{x:g} {y:g} {button == arcade.MOUSE_BUTTON_RIGHT}"

        def on_text(self, text):
            self.typed += text

        def on_draw(self):
            self.draws += 1
            self.clear()
            self.sprites.draw()

    arcade.Window(160, 120).run(Level())
"""


@needs_arcade
@pytest.mark.slow
def test_an_arcade_game_gets_input_schedules_and_pictures(tmp_path):
    script = [
        {"tick": 2, "hold": "right", "ticks": 20},
        {"tick": 5, "pen": "down", "at": [7, 9], "button": "right"},
        {"tick": 6, "text": "Hi"},
    ]
    game = scenario(tmp_path, ARCADE_GAME, 59, script, python=str(ARCADE_PYTHON))
    frame = last(simcore.run(game))
    found = {name.removeprefix("level."): value for name, value in frame.vars.items()}
    assert found["seconds"] == pytest.approx(1)
    assert [found[name] for name in ("fixed", "draws", "rings", "clicked", "typed")] == [
        60,
        60,
        10,
        "7 9 True",
        "Hi",
    ]
    ship = frame.bodies["level.ship"]
    assert (ship.x, ship.y, ship.angle, ship.size) == (70, 30, -90, (20, 10))
    [(_, picture)] = pictures(game, [59])
    assert picture.point(lambda value: 255 * (value > 200)).getbbox() == (65, 120 - 40, 75, 120 - 20)


def test_a_clear_in_a_play_drops_the_taps_that_came_before_it(tmp_path, monkeypatch):
    """The game puts keys into SDL's own queue, where a player's wait until the tick ends."""
    source = f"""{START}
import ctypes, struct
def key(kind, code):
    ctypes.CDLL(pygame.base.__file__).SDL_PushEvent(struct.pack("I12xii32x", kind, code, code))
pygame.display.flip()
key(pygame.KEYDOWN, pygame.K_a), key(pygame.KEYDOWN, pygame.K_b), key(pygame.KEYUP, pygame.K_a)
pygame.event.clear()
for frame in range(3):
    pygame.display.flip()
    pygame.event.pump()
"""
    for driver in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        monkeypatch.setenv(driver, "dummy")
    assert [item.press for item in play_program(scenario(tmp_path, source)).scenario.script] == ["b"]
