"""pyglet and Arcade games get the same events with and without simcore."""

import pytest

import simcore
from programs import native
from programs.desktop import virtual_desktop
from programs.games import ARCADE_PYTHON, needs_arcade
from programs.test_pyglet import PYGLET_15, needs_pyglet_15

pytestmark = pytest.mark.slow

NOTER = """
    from pyglet.window import key
    typing = False

    def end_step():
        note("state", window.get_size(), window.caption, window.visible, polled())
        window.set_caption(acknowledge())
    on_f12 = end_step

    def listen(event):
        def handler(*args):
            global typing
            if event.startswith("on_key") and args[0] == key.F12:
                if event == "on_key_release":
                    on_f12()
            elif typing or not event.startswith("on_text"):  # A held key repeats after a real delay.
                note(event, *args)
            typing = event == "on_key_press"
            if typing and args[0] == key.F5:
                window.set_size(window.width + 10, window.height)
            if typing and args[0] == key.F6:
                window.set_exclusive_mouse()
            return typing and args[0] == key.ESCAPE
        return handler

    def last_size(width, height):
        global laid_out
        laid_out = width, height

    mouse = [f"mouse_{name}" for name in "motion drag press release scroll enter leave".split()]
    others = "show key_press key_release text text_motion text_motion_select".split()
    handlers = {f"on_{name}": listen(f"on_{name}") for name in mouse + others}
    window.push_handlers(on_resize=last_size, **handlers)
"""
PYGLET = """
    import pyglet
    window = pyglet.window.Window(160, 120, "game")
    window.set_location(0, 0)
    keys = pyglet.window.key.KeyStateHandler()
    polled = lambda: (laid_out, keys[key.A], keys[key.LEFT])
"""
ARCADE = """
    import arcade
    window = arcade.Window(160, 120, "game", antialiasing=False)
    window.set_location(0, 0)
    polled = lambda: (laid_out, window.viewport, window.keyboard[key.A], window.mouse[1], window.mouse.x)
"""
LOOP = """
    window.push_handlers(keys)
    pyglet.app.run()
"""
OWN_LOOP = """
    import time
    window.push_handlers(keys)
    ended = []
    on_f12 = lambda: ended.append(True)
    while True:
        is_due = bool(ended) and ended.pop()  # One more poll, as a poll gives keys before the mouse.
        window.dispatch_events()
        if is_due:
            end_step()
        window.flip()
        time.sleep(0.01)
"""
# With Shift, X11 gives these keys other symbols, and a script names those itself.
SHIFTABLE = ("1", "/", ";", "-", "tab", "left alt")
LETTERS = [key for key in native.KEYS if key not in (*SHIFTABLE, "f5", "caps lock", "right shift")]


def tap(*keys):
    return [{"press": key} for key in keys] + [{"release": key} for key in reversed(keys)]


def steps(seed):
    return [
        *native.random_steps(seed, 40, LETTERS),
        *native.random_steps(seed, 14, SHIFTABLE, ["left"]),
        tap("left ctrl", "left"),
        tap("left ctrl", "a"),
        tap("left meta", "left"),
        tap("left shift", "home"),
        tap("caps lock"),
        tap("a"),
        [{"pen": "move", "at": [300, 50]}],
        [{"pen": "move", "at": [20, 30]}],
        tap("f5"),
    ]


@pytest.mark.parametrize(
    ("python", "source"),
    [
        pytest.param(ARCADE_PYTHON, PYGLET + NOTER + OWN_LOOP, id="own loop", marks=needs_arcade),
        pytest.param(ARCADE_PYTHON, f"{ARCADE}{NOTER}    arcade.run()", id="arcade", marks=needs_arcade),
        pytest.param(PYGLET_15, PYGLET + NOTER + LOOP, id="pyglet 1.5", marks=needs_pyglet_15),
    ],
)
def test_a_script_gives_the_events_of_a_real_keyboard_and_mouse(tmp_path, request, python, source):
    inputs = steps(request.node.callspec.id)
    if python == PYGLET_15:  # On X11 it has no side buttons, and puts all but a move one pixel too high.
        noted = "args[:2] if event[9:] in ('motion', 'drag') else args[2 * ('mouse' in event) :]"
        source = source.replace("note(event, *args)", f"note(event, *({noted}))")
        inputs = [step for step in inputs if step[0].get("button") not in ("back", "forward")]
    with virtual_desktop() as desktop:
        real = native.native_notes(desktop, tmp_path, source, inputs, python)
    assert sum(map(len, real)) > 2 * len(inputs)
    assert native.scripted_notes(tmp_path, source, inputs, python, y_up_from=119) == real


@needs_arcade
def test_a_play_and_its_test_keep_typed_signs_side_buttons_and_mouse_look(tmp_path):
    look = [{"pen": "move", "by": [30, -7]}]
    click = [{"pen": "down"}, {"pen": "up"}]
    inputs = [
        *native.random_steps(1, 20, LETTERS),
        tap("left shift", "1"),
        tap("left shift", "/"),
        tap("f5"),
        tap("f6"),
    ]
    inputs += [look, look, look, click, look]
    # At a grab, X11 also says that the pointer has left and come back, and has moved by nothing.
    noter = NOTER.replace(" enter leave", "").replace("note(event,", "args[2:] == (0, 0) or note(event,")
    source = PYGLET + noter + LOOP
    with virtual_desktop() as desktop:
        real = native.native_notes(desktop, tmp_path, source, inputs, ARCADE_PYTHON)
    with virtual_desktop() as desktop:
        played = native.played(desktop, tmp_path, source, inputs, ARCADE_PYTHON)
    assert {"on_text !", "on_text ?", "on_mouse_motion 115.0 66.0 30.0 7.0"} <= {
        n for step in real for n in step
    }
    assert native.notes_in(played.replay) == real


# Takes the place of Linux's devices with one pad, whose fourth axis is `rz` and whose controls keys move.
FAKE_PAD = """
    import sys, types, pyglet
    controls = []

    def find(display=None):
        from pyglet.input import base, controller
        controls.extend(base.AbsoluteAxis(name, 0, 200) for name in ("x", "y", "z", "rz"))
        controls.extend([base.AbsoluteAxis("hat_y", -1, 1, inverted=True), *map(base.Button, "01")])
        device = base.Device(None, "Pad")
        device.get_controls = lambda: controls
        pad = base.Controller(device, controller._parse_mapping("0,Pad,a:b1,righty:a3,dpup:h0.1"))
        manager = base.ControllerManager()
        manager.get_controllers = lambda: [pad]
        return manager

    def on_key_press(symbol, modifiers):
        moves = {key.A: (3, 50), key.B: (4, -1), key.C: (6, 1)}
        if controls and symbol in moves:
            controls[moves[symbol][0]].value = moves[symbol][1]

    evdev = sys.modules["pyglet.input.linux.evdev"] = types.ModuleType("evdev")
    evdev.EvdevControllerManager = find
    evdev.get_devices = evdev.get_joysticks = evdev.get_controllers = lambda display=None: []
"""
USES_PAD = """
    [stick], [pad] = pyglet.input.get_joysticks(), pyglet.input.get_controllers()
    stick.open(), pad.open()
    polled = lambda: (pad.name, stick.rz, pad.righty, stick.hat_y, pad.dpady, stick.buttons, pad.a)
    window.push_handlers(on_key_press)
"""


@needs_arcade
def test_a_real_pad_is_recorded_and_replayed_without_it(tmp_path):
    source = FAKE_PAD + PYGLET + NOTER + USES_PAD + LOOP
    with virtual_desktop() as desktop:
        played = native.played(desktop, tmp_path, source, [tap("a"), tap("b"), tap("c"), []], ARCADE_PYTHON)
    notes = native.notes_in(played.replay)
    assert notes[-1][-1].endswith("('Pad', -0.5, -0.5, 1.0, 1.0, [False, True], True)")
    assert native.notes_in(simcore.run(played.scenario)) == notes
