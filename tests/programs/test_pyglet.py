"""pyglet's and Arcade's loop, windows, sounds and joysticks. Each game checks much, as it starts slowly."""

import os

import pytest

import simcore
from programs.games import (
    ARCADE_PYTHON,
    changes,
    failure,
    last,
    needs_arcade,
    pictures,
    run,
    scenario,
    series,
)
from support.paths import ROOT

PYGLET_15 = ROOT / ".venv-pyglet15" / "bin" / "python"
needs_pyglet_15 = pytest.mark.skipif(
    not PYGLET_15.exists() and not os.environ.get("CI"), reason="run `make .venv-pyglet15/.installed`"
)
# Set this to try another pyglet 2, such as the one that Arcade 2.6 needs.
PYGLET_2 = os.environ.get("SIMCORE_PYGLET_PYTHON", str(ARCADE_PYTHON))
each_pyglet = pytest.mark.parametrize(
    "python",
    [
        pytest.param(str(PYGLET_15), id="1.5", marks=needs_pyglet_15),
        pytest.param(PYGLET_2, id="2", marks=needs_arcade),
    ],
)
pytestmark = pytest.mark.slow

TIMED = """
    import threading, pyglet
    pyglet.options["audio"] = ("openal", "pulse", "silent")
    from pyglet.media import Player, StaticSource, synthesis

    back, front = pyglet.window.Window(40, 30), pyglet.window.Window(60, 50)
    counts, log, typed = {}, "", ""

    def counter(name):
        counts[name] = 0
        def count(*args):
            counts[name] += 1
        return count

    def logger(word):
        def write(*args):
            global log
            log += f"{word} "
        return write

    for rate in (50, 60, 120):
        pyglet.clock.schedule_interval(counter(f"hz{rate}"), 1 / rate)
    back.push_handlers(on_draw=counter("back"), on_key_press=counter("back_keys"))
    front.push_handlers(on_draw=counter("front"), on_key_press=counter("front_keys"))
    front.push_handlers(on_text=counter("texts"), on_show=logger("show"), on_activate=logger("activate"))
    pyglet.app.event_loop.push_handlers(on_enter=logger("enter"))
    pyglet.clock.schedule_once(lambda elapsed: front.close(), 1.9)

    beep = StaticSource(synthesis.Silence(0.41))
    players = {name: Player() for name in ("once", "high", "paused", "looped", "deleted", "queued")}
    for name, player in players.items():
        player.queue(beep)
        player.push_handlers(on_eos=counter(name))
        player.play()
    players["high"].pitch, players["looped"].loop = 2, True
    players["queued"].queue(beep)
    players["deleted"].delete()
    players["paused"].pause()
    pyglet.clock.schedule_once(lambda elapsed: players["paused"].play(), 1)

    def look(elapsed):
        global position, workers
        position = players["once"].time
        workers = sum("Worker" in type(thread).__name__ for thread in threading.enumerate())
    pyglet.clock.schedule_once(look, 0.25)
    pyglet.app.run()
"""


@each_pyglet
def test_schedules_sounds_and_two_windows_follow_the_simulated_clock(tmp_path, python):
    script = [{"tick": 3, "hold": "a", "ticks": 60}, {"tick": 116, "press": "b"}]
    replay = run(tmp_path, TIMED, 119, script, python=python)
    found = {name.removeprefix("counts."): value for name, value in last(replay).vars.items()}
    # Two seconds. The loop starts one frame late, as it would after any loading.
    assert [found["hz50"], found["hz60"], found["hz120"]] == [100, 120, 239]
    assert found["back"] >= 120 and 113 <= found["front"] < found["back"]
    assert (found["front_keys"], found["back_keys"]) == (1, 1)
    assert found["texts"] == 1 + 15  # Held for a second: 30 a second, after half a second.
    assert found["log"] == "show enter activate "
    ends = {name: list(changes(replay, f"counts.{name}")) for name in ("once", "high", "paused", "queued")}
    assert ends == {"once": [24], "high": [12], "paused": [84], "queued": [24, 49]}  # 0.41 s is 24.6 frames.
    assert (found["looped"], found["deleted"]) == (4, 0)
    assert found["position"] == pytest.approx(0.25, abs=1e-3)
    assert found["workers"] == 0


@needs_pyglet_15
def test_a_machine_without_egl_is_not_the_fault_of_the_game(tmp_path):
    source = """
        import ctypes
        load = ctypes.cdll.LoadLibrary
        ctypes.cdll.LoadLibrary = lambda name: load(name.replace("EGL", "absent"))
        import pyglet.window
    """
    message = str(failure(tmp_path, source, python=str(PYGLET_15)))
    assert message.startswith("simcore cannot run this game") and "libegl1" in message


OWN_LOOP = """
    import pyglet
    window = pyglet.window.Window(40, 30)
    keys = pyglet.window.key.KeyStateHandler()
    window.push_handlers(keys)
    x = seconds = 0
    button = pyglet.window.mouse.LEFT
    while not window.has_exit:
        window.dispatch_events()
        x += keys[pyglet.window.key.RIGHT]
        seconds += pyglet.clock.tick()
        pyglet.gl.glClearColor(x / 255, 0, 0, 1)
        window.clear()
        window.flip()
    waiting = True
    while not keys[pyglet.window.key.SPACE]:
        window.dispatch_events()
    waiting = False
    pyglet.app.run()
"""


@each_pyglet
def test_a_loop_that_the_game_wrote_has_ticks_input_and_pictures(tmp_path, python):
    script = [
        {"tick": 2, "hold": "right", "ticks": 5},
        {"tick": 30, "press": "escape"},
        {"tick": 40, "press": "space"},
    ]
    game = scenario(tmp_path, OWN_LOOP, 45, script, python=python)
    replay = simcore.run(game)
    assert series(replay, "x")[:9] == [0, 0, 0, 1, 2, 3, 4, 5, 5]
    assert series(replay, "seconds")[30] == pytest.approx(0.5)
    assert changes(replay, "waiting") == {32: True, 41: False}
    assert [picture.getpixel((0, 0)) for _, picture in pictures(game, [4, 20])] == [(2, 0, 0), (5, 0, 0)]


WINDOW = """
    import gc, arcade

    class Game(arcade.Window):
        def __init__(self):
            super().__init__(320, 240)
            self.frame = self.layout = 0
            self.canvas = self.ctx.framebuffer(color_attachments=[self.ctx.texture((4, 4))])
            self.player = arcade.play_sound(arcade.load_sound(":resources:sounds/coin1.wav"))

        def on_resize(self, width, height):
            self.layout = f"{width}x{height}"

        def on_update(self, elapsed):
            self.frame += 1
            self.playing = self.player.playing
            if self.frame == 3:
                self.canvas.clear(color=(9, 8, 7))
                self.painted = self.canvas.read()[0]
            if self.frame == 5:
                self.set_size(400, 300)
                self.set_caption("Level 2")
                self.set_clipboard_text("seed 7")
                self.set_mouse_cursor(self.get_system_mouse_cursor(self.CURSOR_HAND))
                self.center_window()
                gc.collect()  # Of the display that it asked for its size.
                self.kept = f"{self.caption}, {self.get_clipboard_text()}, {self.get_location()}"
            if self.frame in (10, 12):
                self.set_fullscreen(not self.fullscreen)

        def on_draw(self):
            self.clear()
            arcade.draw_lbwh_rectangle_filled(390, 290, 10, 10, (0, 200, 0))

    game = Game()
    length = game.player.source.duration
    arcade.run()
"""


@needs_arcade
def test_an_arcade_window_is_resized_keeps_its_settings_and_draws_to_textures(tmp_path):
    game = scenario(tmp_path, WINDOW, 60, python=str(ARCADE_PYTHON))
    replay = simcore.run(game)
    found = last(replay).vars
    assert changes(replay, "game.layout") == {4: "400x300", 9: "1920x1080", 11: "400x300"}
    assert (found["game.kept"], found["game.painted"]) == ("Level 2, seed 7, (760, 390)", 9)
    assert changes(replay, "game.playing") == {int(found["length"] * 60): False}
    [(_, picture)] = pictures(game, [20])
    assert (picture.size, picture.getbbox()) == ((400, 300), (390, 0, 400, 10))


PADS = """
    import pyglet
    window = pyglet.window.Window(40, 30)
    log, joysticks = [], pyglet.input.get_joysticks()
    manager = pyglet.input.ControllerManager()
    pad, unopened = manager.get_controllers()[0], pyglet.input.get_controllers()[0]

    def logger(event):
        return lambda device, *args: log.append(" ".join(map(str, (event, *args))))

    for device in (*joysticks, pad, manager):
        events = [event for event in device.event_types if event != "on_stick_motion"]
        device.push_handlers(**{event: logger(event[3:]) for event in events})
    for device in (*joysticks, pad):
        device.open()

    def update(elapsed):
        global heard, stick, red
        heard, stick = ", ".join(log), f"{joysticks[0].x} {pad.leftx} {pad.a} {unopened.a}"
        log.clear()
        pyglet.gl.glClearColor(pad.a, 0, 0, 1)
        window.clear()
        red = pyglet.image.get_buffer_manager().get_color_buffer().get_image_data().get_data("RGBA", 160)[0]

    names = [joystick.device.name for joystick in joysticks]
    pyglet.clock.schedule(update)
    pyglet.app.run()
"""


@needs_arcade
def test_joysticks_and_controllers_follow_the_script_and_the_game_can_read_its_window(tmp_path):
    script = [
        {"tick": 0, "plug": 1, "name": "Wheel", "mapping": ""},
        {"tick": 1, "joystick": 0, "button": 0, "value": 1},
        {"tick": 2, "joystick": 0, "axis": 0, "value": -0.5},
        {"tick": 3, "joystick": 0, "axis": 5, "value": 0.5},
        {"tick": 4, "joystick": 0, "hat": 0, "value": [0, 1]},
        {"tick": 5, "joystick": 1, "button": 3, "value": 1},
        {"tick": 6, "plug": 2},
        {"tick": 7, "unplug": 0},
    ]
    replay = run(tmp_path, PADS, 8, script, python=str(ARCADE_PYTHON))
    assert series(replay, "heard")[2:] == [
        "joybutton_press 0, button_press a",
        "joyaxis_motion x -0.5",
        "joyaxis_motion rz 0.5, trigger_motion righttrigger 0.75",
        "joyaxis_motion hat_y 1.0, dpad_motion Vec2(x=0.0, y=1.0)",
        "joybutton_press 3",
        "connect",
        "disconnect",
    ]
    assert last(replay).vars["stick"] == "-0.5 -0.5 True False"
    assert series(replay, "red")[:4] == [0, 0, 255, 255]


SPRITES = """
    import arcade
    window = arcade.Window(40, 30)
    basic = arcade.BasicSprite(arcade.make_circle_texture(8, (255, 0, 0)))
    ball = arcade.SpriteCircle(4, (0, 0, 255))
    ball.velocity = [0, 0]
    steps = ["basic.center_x = 5", "ball.velocity[0] = 2", "ball.change_y = 3", "ball.angle = 30"]
    steps += ["ball.width = 6"]
    arcade.schedule(lambda elapsed: steps and exec(steps.pop(0)), 1 / 60)
    arcade.run()
"""


@needs_arcade
def test_each_change_to_an_arcade_sprite_is_captured_in_its_tick(tmp_path):
    frames = simcore.run(scenario(tmp_path, SPRITES, 8, python=str(ARCADE_PYTHON))).frames()
    pairs = ((frame.bodies["basic"], frame.bodies["ball"]) for frame in frames)
    seen = [(a.x, b.vars["change_x"], b.vars["change_y"], b.angle, b.size[0]) for a, b in pairs]
    assert list(dict.fromkeys(seen))[-5:] == [
        (5, 0, 0, 0, 8),
        (5, 2, 0, 0, 8),
        (5, 2, 3, 0, 8),
        (5, 2, 3, -30, 8),
        (5, 2, 3, -30, 6),
    ]
