"""A pygame game sees the same under simcore as it does alone, on a real X server."""

import shutil
import subprocess
import sys

import pytest

import simcore
from programs.desktop import virtual_desktop
from programs.native import each_pygame, native_notes, notes_in, played, random_steps, scripted_notes

pytestmark = pytest.mark.slow

GAME = """
    import pygame
    from pygame import key, mouse

    pygame.init()
    pygame.display.set_mode((160, 120))
    clock = pygame.time.Clock()
    KINDS = "KeyDown KeyUp TextInput MouseMotion MouseButtonDown MouseButtonUp MouseWheel".split()
    CODES = sorted({getattr(pygame, name) for name in dir(pygame) if name.startswith("K_")} - {0})
    ORDERS = {
        pygame.K_F1: lambda: (pygame.event.set_grab(True), mouse.set_visible(False)),
        pygame.K_F3: key.stop_text_input,
        pygame.K_F4: key.start_text_input,
        pygame.K_F6: lambda: mouse.set_pos(70, 50),
        pygame.K_F7: lambda: mouse.set_cursor(pygame.SYSTEM_CURSOR_HAND),
    }
    while True:
        for event in pygame.event.get():
            kind, fields = pygame.event.event_name(event.type), dict(event.dict)
            if kind == "KeyUp" and event.key == pygame.K_F12:
                note([code for code in CODES if key.get_pressed()[code]], key.get_mods())
                note(mouse.get_pos(), mouse.get_rel(), mouse.get_pressed(5), mouse.get_cursor())
                note(pygame.event.get_grab(), mouse.get_visible())
                pygame.display.set_caption(acknowledge())
            elif kind in KINDS and fields.get("key") != pygame.K_F12:
                if "clicks" in fields:
                    fields["clicks"] = "a matter of timing"
                note(kind, sorted(fields.items()))
                if kind == "KeyDown" and event.key in ORDERS:
                    ORDERS[event.key]()
        pygame.display.flip()
        clock.tick(60)
"""


def _tap(*keys):
    return [[{"press": key}] for key in keys] + [[{"release": key}] for key in reversed(keys)]


def _move(**how):
    return [[{"pen": "move", **how}]]


STEPS = [
    *random_steps(seed=1, count=70),
    *_tap("f1"), *_move(by=[300, 3]), *_move(by=[-30, 7]), *_tap("f6"), *_move(by=[-3, 3]),
    *_tap("left ctrl", "z"),
    *_tap("f3"), *_tap("left shift", "1"), *_tap("f4"),
    *_tap("f7"),
]  # fmt: skip


@each_pygame
def test_a_script_and_a_play_give_what_the_real_devices_give(tmp_path, python):
    with virtual_desktop() as desktop:
        native = native_notes(desktop, tmp_path, GAME, STEPS, python)
    assert len(native) == len(STEPS) + 1
    assert scripted_notes(tmp_path, GAME, STEPS, python)[2:] == native[2:]
    with virtual_desktop() as desktop:
        play = played(desktop, tmp_path, GAME, STEPS, python)
    assert notes_in(play.replay) == notes_in(simcore.run(play.scenario)) == native


@pytest.mark.skipif(not shutil.which("setxkbmap"), reason="needs setxkbmap")
def test_a_play_keeps_what_another_keyboard_types(tmp_path):
    source = GAME.replace("dict(event.dict)", "{**event.dict, 'scancode': None}")  # A script has no places.
    shift, u_umlaut = 50, 34  # X's keycodes. Those from 10 are the digits.
    steps = [step for code in (12, 16, u_umlaut) for step in _tap(str(shift), str(code)) + _tap(str(code))]
    with virtual_desktop() as desktop:
        desktop.xdotool("key Shift_L")  # xdotool's keyboard must exist, to get the layout.
        subprocess.run(["setxkbmap", "de"], env=desktop.env, check=True)
        native = native_notes(desktop, tmp_path, source, steps, sys.executable)
        play = played(desktop, tmp_path, source, steps, sys.executable)
    assert all(f"('text', '{sign}')" in str(native) for sign in "§/Üü")
    assert notes_in(simcore.run(play.scenario)) == native
