"""pygame's queue, windows, mixer and joysticks answer under simcore as they do alone."""

import json
import os
import random
import subprocess
from textwrap import dedent

import pytest

import simcore
from programs.games import START, changes, last, loop, needs_arcade, pictures, run, scenario, write
from programs.native import CE_PYTHON, each_pygame, needs_ce
from simcore.subjects.program.playing import play_program

HEADLESS = os.environ | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
NOTING = f"""{START}
import json, wave
from pygame import event, mixer, USEREVENT as A
B, music, answers = A + 1, mixer.music, []

def ask(*questions):
    for question in questions:
        try:
            answers.append(repr(question()))
        except Exception as error:
            answers.append(type(error).__name__)

def tone(seconds):
    with wave.open(f"{{seconds}}.wav", "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(2 * int(8000 * seconds)))
    return f"{{seconds}}.wav"
"""
SHOW_ANSWERS = """
for number, answer in enumerate(answers):
    shown = {"number": number, "answer": answer, "done": number == len(answers) - 1}
    event.pump()
    pygame.display.flip()
"""


def _alone(folder, source, python):
    file = write(folder, NOTING + dedent(source) + "\nprint(json.dumps(answers))")
    printed = subprocess.check_output([python, file], env=HEADLESS, cwd=folder, text=True, timeout=60)
    return json.loads(printed.splitlines()[-1])


def _game(folder, source, python, script=()):
    return scenario(
        folder,
        NOTING + dedent(source) + SHOW_ANSWERS,
        10_000,
        script,
        python=python,
        watch=["shown"],
        win={"var": "shown.done", "equals": True},
    )


def _answers(replay):
    shown = {frame.vars.get("shown.number"): frame.vars.get("shown.answer") for frame in replay.frames()}
    return [answer for answer in shown.values() if answer is not None]


def _probed(*args):
    return _answers(simcore.run(_game(*args)))


QUEUE_AND_MIXER = """
    def post(*kinds):
        return [event.post(event.Event(kind, order=number)) for number, kind in enumerate(kinds)]

    event.clear()
    ask(lambda: post(B, A, B, A + 2), lambda: event.get([A, B]), event.poll, event.peek)
    ask(lambda: post(B, A + 2, A), lambda: event.get(exclude=[A, B]), event.get)
    ask(lambda: post(A, B), lambda: event.set_blocked(A), lambda: post(A), event.get)
    ask(lambda: event.get("x"), lambda: event.get(-1), lambda: event.get(A, exclude=B), lambda: event.post(1))
    ask(lambda: pygame.key.set_repeat(-1), lambda: pygame.mouse.get_pressed(4))
    ask(lambda: pygame.key.set_repeat(9))
    ask(lambda: pygame.key.set_mods(pygame.KMOD_CAPS), pygame.key.get_mods)
    keys = pygame.key.get_pressed
    ask(lambda: keys() == keys(), lambda: any(keys()), lambda: True in keys(), lambda: keys()["a"])
    pygame.time.set_timer(B, 1)
    ask(pygame.quit, event.get, pygame.joystick.get_count)
    pygame.init()
    pygame.display.set_mode((9, 9))
    pygame.time.wait(5)
    ask(lambda: event.get(B), lambda: event.get_blocked(A), pygame.key.get_repeat)

    def ends():
        return [ending.dict for ending in event.get(A, pump=False)]

    sound, channel = mixer.Sound(tone(100)), mixer.Channel(1)
    channel.set_endevent(A)
    ask(lambda: channel.play(sound), lambda: channel.play(sound), ends, lambda: channel.play("x"))
    ask(lambda: channel.queue(sound), channel.stop, ends, channel.get_busy, channel.get_queue)
    ask(mixer.stop, ends)
    ask(lambda: mixer.set_reserved(20), sound.play)
    ask(lambda: mixer.find_channel().play(sound), mixer.Channel(0).get_busy)
    music.set_endevent(A)
    ask(music.play, lambda: music.load(tone(100)), lambda: music.set_pos(1), lambda: music.queue("none.wav"))
    ask(music.play, music.play, ends, music.unload, ends, music.get_busy, music.play)
    ask(lambda: music.load(tone(100)), music.play, music.pause, music.get_busy, music.stop, ends)
    channel.set_endevent()
    ask(lambda: channel.play(sound), mixer.quit, mixer.init, mixer.get_busy)
"""


@each_pygame
def test_the_queue_and_the_mixer_answer_as_the_real_ones_do(tmp_path, python):
    real = _alone(tmp_path, QUEUE_AND_MIXER, python)
    assert _probed(tmp_path, QUEUE_AND_MIXER, python) == real


def test_music_lasts_as_long_as_what_is_left_of_it(tmp_path):
    """The real mixer plays a track `loops` times, and makes `load` wait for a fade."""
    source = """
        def timed(*steps):
            start = pygame.time.get_ticks()
            for step in steps:
                step()
            while music.get_busy():
                pygame.time.wait(10)
            answers.append(round((pygame.time.get_ticks() - start) / 1000, 1))

        music.load(tone(10))
        timed(lambda: music.play(start=9.5))
        timed(music.play, lambda: pygame.time.wait(1000), lambda: music.set_pos(8))
        timed(music.play, lambda: pygame.time.wait(1000), music.rewind)
        timed(lambda: music.play(2))
        timed(music.play, lambda: music.queue(tone(1), loops=3), lambda: pygame.time.wait(12000))
        timed(music.play)
        timed(music.play, lambda: music.queue(tone(10)), lambda: music.fadeout(300))
        timed(music.play, lambda: music.fadeout(400), lambda: music.load(open(tone(2), "rb")), music.play)
    """
    assert _probed(tmp_path, source, None) == [0.5, 3, 11, 20, 13, 1, 0.3, 2.4]


def test_a_clear_after_the_frame_spares_the_next_input_and_one_after_a_wait_does_not(tmp_path):
    source = f"""{START}
jumps = 0
while True:
    jumps += len(pygame.event.get(pygame.KEYDOWN))
    pygame.display.flip()
    if jumps == 4:
        pygame.time.wait(500)
    pygame.event.clear()
    clock.tick(5)
"""
    taps = [{"tick": tick, "hold": "space", "ticks": 1} for tick in (2, 5, 8, 11, 16)]
    assert last(run(tmp_path, source, 20, taps)).vars["jumps"] == 4


def test_the_last_key_down_repeats_whatever_else_comes_up(tmp_path):
    each = """
        steps += sum(e.type == pygame.KEYDOWN and e.key == pygame.K_d for e in events)
        typed += "".join(e.text for e in events if e.type == pygame.TEXTINPUT)
        changed += pygame.key.get_pressed() != before
        before = pygame.key.get_pressed()
    """
    setup = (
        "pygame.key.set_repeat(110, 50)\nsteps, typed, changed = 0, '', 0\nbefore = pygame.key.get_pressed()"
    )
    script = [{"tick": 5, "hold": "a", "ticks": 12}, {"tick": 12, "hold": "d", "ticks": 31, "types": "é"}]
    found = last(run(tmp_path, loop(setup, each), 60, script)).vars
    # Held for 620 ms: KEYDOWN again from 110 ms at every 50, and text again from 500 ms at every 33.
    assert (found["steps"], found["typed"], found["changed"]) == (1 + 11, "a" + "é" * (1 + 4), 4)


@each_pygame
def test_a_headless_game_has_a_pointer_and_a_clipboard(tmp_path, python):
    source = """
        pygame.mouse.set_cursor(pygame.cursors.diamond)
        pygame.mouse.set_pos(70, 50)
        pygame.scrap.init()
        pygame.scrap.put(pygame.SCRAP_TEXT, b"seed 7")
        pygame.display.toggle_fullscreen()
        ask(lambda: pygame.mouse.get_cursor() == pygame.cursors.diamond, pygame.display.is_fullscreen)
        ask(lambda: [(moved.pos, moved.rel) for moved in event.get()])
        ask(lambda: pygame.scrap.get(pygame.SCRAP_TEXT))
    """
    assert _probed(tmp_path, source, python) == ["True", "True", "[((70, 50), (0, 0))]", "b'seed 7'"]


@each_pygame
def test_a_renderers_frames_are_ticks_and_its_window_gets_the_input(tmp_path, python):
    source = """
        import pygame
        from pygame._sdl2.video import Renderer, Window
        pygame.init()
        window = Window("demo", (32, 24))
        renderer, frames, mine = Renderer(window, accelerated=1, vsync=True), 0, 0
        while True:
            mine += sum(event.window is window for event in pygame.event.get(pygame.KEYDOWN))
            frames += 1
            renderer.draw_color = (255 * mine, 0, 0, 255)
            renderer.clear()
            renderer.present()
    """
    replay = run(tmp_path, source, 30, [{"tick": 5, "hold": "a", "ticks": 3}], python=python, screen=True)
    assert (last(replay).vars["frames"], changes(replay, "mine")) == (31, {6: 1})
    assert list(changes(replay, "screen")) == [6]


@needs_ce
def test_two_windows_make_one_frame_and_just_pressed_lasts_one_look(tmp_path):
    source = """
        import pygame
        pygame.init()
        windows, frames = [pygame.Window(size=(32, 24)) for _ in "ab"], 0
        while True:
            mine = any(event.window is windows[1] for event in pygame.event.get())
            first = pygame.key.get_just_pressed()[pygame.K_a]
            pygame.event.pump()
            second = pygame.key.get_just_pressed()[pygame.K_a]
            frames += 1
            for window in windows:
                window.get_surface()
                window.flip()
    """
    replay = run(tmp_path, source, 9, [{"tick": 5, "press": "a"}], python=str(CE_PYTHON))
    assert last(replay).vars["frames"] == 10
    assert [changes(replay, name) for name in ("mine", "first", "second")] == [{6: True, 7: False}] * 2 + [{}]


MAPPING = "a:b1,b:b0,x:+a3,y:-a3,dpup:h0.1,dpleft:h0.8,leftx:a0,lefty:a1~,"
MAPPING += "lefttrigger:a2,righttrigger:b2,-rightx:b3"
JOYSTICKS = """
    import ctypes
    from pygame._sdl2 import controller

    sdl = ctypes.CDLL(pygame.base.__file__)  # It is linked to SDL, whose virtual joysticks act as real ones.
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    sdl.SDL_SetHint(b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"1")
    pads = {}

    def act(item):
        if "plug" in item:
            pad = ctypes.c_void_p(sdl.SDL_JoystickOpen(sdl.SDL_JoystickAttachVirtual(0, 4, 4, 1)))
            pads[item["plug"]] = pad
        elif "unplug" in item:
            sdl.SDL_JoystickDetachVirtual(0)
        elif "hat" in item:
            x, y = item["value"]
            sdl.SDL_JoystickSetVirtualHat(pads[item["joystick"]], 0, [0, 2, 8][x] | [0, 1, 4][y])
        elif "axis" in item:
            sdl.SDL_JoystickSetVirtualAxis(pads[item["joystick"]], item["axis"], int(item["value"] * 32768))
        else:
            sdl.SDL_JoystickSetVirtualButton(pads[item["joystick"]], item["button"], item["value"])

    controller.init()
    guid = f"ff000000{b'Virtual J'.hex()}007600"
    sdl.SDL_GameControllerAddMapping(f"{guid},Pad,{SCRIPT[0]['mapping']},".encode())
    sticks, controllers = [], []
    pygame.display.flip()
    event.pump()
    for item in SCRIPT:
        act(item)
        pygame.display.flip()
        counts = 20 < item["tick"] < len(SCRIPT)  # SDL takes an axis's first value for its rest.
        for got in event.get():
            name = event.event_name(got.type)
            if name == "JoyDeviceAdded":
                sticks.append(pygame.joystick.Joystick(got.device_index))
            elif name == "ControllerDeviceAdded":
                controllers.append(controller.Controller(got.device_index))
            elif name == "ControllerButtonUp" and got.button in (2, 3):
                continue  # SDL releases a button on half of an axis even if it is up already.
            if name.startswith(("Joy", "Controller")) and (counts or "Device" in name):
                ask(lambda: [name, sorted(field for field in got.dict.items() if field[0] != "guid")])
        for stick, pad in zip(sticks, controllers) if counts else ():
            ask(lambda: [*map(stick.get_axis, range(4)), *map(stick.get_button, range(4)), stick.get_hat(0)])
            ask(lambda: [*map(pad.get_axis, range(6)), *filter(pad.get_button, range(15))])
    ask(pygame.joystick.get_count, lambda: sticks[1].get_axis(4), lambda: pygame.joystick.Joystick(1))
    ask(lambda: pygame.joystick.Joystick(0) is sticks[1], lambda: bool(controllers[0].attached()))
"""


def _joystick_script():
    dice = random.Random(3)
    plug = {"buttons": 4, "axes": 4, "hats": 1, "mapping": MAPPING}
    script = [{"plug": 0, **plug}, {"plug": 1, **plug}]
    script += [{"joystick": n, "axis": a, "value": v} for n in (0, 1) for a in range(4) for v in (0.5, 0.75)]
    for _ in range(60):
        part = dice.choice(
            [
                {"button": dice.randrange(4), "value": dice.randrange(2)},
                {"axis": dice.randrange(4), "value": dice.randrange(-8, 8) / 8 + 1 / 16},
                {"hat": 0, "value": [dice.randint(-1, 1), dice.randint(-1, 1)]},
            ]
        )
        script.append({"joystick": dice.randrange(2), **part})
    return [{"tick": tick, **item} for tick, item in enumerate([*script, {"unplug": 0}], 1)]


@each_pygame
def test_joysticks_and_controllers_act_as_sdls_do_from_a_script_and_in_a_play(tmp_path, python, monkeypatch):
    script = _joystick_script()
    source = f"SCRIPT = {script}\n{dedent(JOYSTICKS)}"
    real = _alone(tmp_path, source, python)
    assert _probed(tmp_path, source, python, script) == real
    for driver in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        monkeypatch.setenv(driver, "dummy")
    play = play_program(_game(tmp_path, source, python))
    assert _answers(play.replay) == _answers(simcore.run(play.scenario)) == real


def test_a_joystick_that_a_script_uses_is_there_from_the_start_and_no_other_is(tmp_path):
    setup = "sticks = [pygame.joystick.Joystick(n) for n in range(pygame.joystick.get_count())]"
    source = loop(setup, "count, x = len(sticks), sum(stick.get_axis(0) for stick in sticks)")
    replay = run(tmp_path, source, 5, [{"tick": 2, "joystick": 0, "axis": 0, "value": -0.5}])
    assert (replay.frame(0).vars["count"], changes(replay, "x")) == (1, {3: -0.5})
    assert last(run(tmp_path, source, 5)).vars["count"] == 0


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ({"value": 1}, "exactly one of button, axis, hat"),
        ({"button": 0, "value": 0.5}, "0 or 1"),
        ({"hat": 0, "value": 1}, r"\[x, y\] for a hat"),
        ({"button": 11, "value": 1}, r"script\[0\].button: the joystick has buttons = 11"),
    ],
)
def test_a_joystick_input_that_cannot_be_is_refused(tmp_path, item, message):
    with pytest.raises(simcore.ScenarioError, match=message):
        scenario(tmp_path, "", 5, [{"tick": 0, "joystick": 0, **item}])


def test_a_thread_may_wait_for_events_while_the_main_loop_draws(tmp_path):
    source = f"""{START}
import threading
presses = frames = 0
def listen():
    global presses
    while True:
        if pygame.event.wait().type == pygame.KEYDOWN:
            presses += 1
threading.Thread(target=listen, daemon=True).start()
while True:
    frames += 1
    pygame.display.flip()
    clock.tick(50)
"""
    replay = run(tmp_path, source, 9, [{"tick": 3, "hold": "a", "ticks": 2}])
    assert (changes(replay, "presses"), last(replay).vars["frames"]) == ({4: 1}, 10)


@needs_arcade  # For EGL, which comes with it.
@each_pygame
def test_a_game_that_draws_with_opengl_has_a_picture(tmp_path, python):
    source = """
        import ctypes, pygame
        pygame.display.set_mode((32, 24), pygame.OPENGL | pygame.DOUBLEBUF)
        find = ctypes.CDLL(pygame.base.__file__).SDL_GL_GetProcAddress
        find.restype = ctypes.c_void_p
        def gl(name, kind, *values):
            ctypes.CFUNCTYPE(None, *[kind] * len(values))(find(b"gl" + name))(*values)
        for red, box in enumerate([(0, 0, 32, 24), (2, 0, 5, 4)]):
            gl(b"Enable", ctypes.c_int, 0x0C11)  # GL_SCISSOR_TEST
            gl(b"Scissor", ctypes.c_int, *box)
            gl(b"ClearColor", ctypes.c_float, red, 0, 0, 1)
            gl(b"Clear", ctypes.c_int, 0x4000)  # GL_COLOR_BUFFER_BIT
        pygame.display.flip()
    """
    [(_, picture)] = pictures(scenario(tmp_path, source, 0, python=python), [0])
    assert picture.getbbox() == (2, 24 - 4, 2 + 5, 24)
