"""Builds the replay of a program from what it is said to show and play, with no game."""

import zlib

import simcore
from simcore.probe.picture.messages import ListWriter, Look, Sound
from simcore.replay.change_recorder import ChangeRecorder


def image(name, x, y, content=None, steps=()):
    return Look("image", name, (content or name,), steps, 16, 16), x, y, "main.py:draw"


def text(string, x=12, y=8, colour="#ffffff", font="ui.ttf#1a"):
    return Look("text", string, (font, 20, "", colour, "", 60, 14), (), 60, 14), x, y, "main.py:hud"


def sound(name, event="start", volume=100, times=1, content=None):
    return list(Sound(event, name, content or name, volume, times, "main.py:attack"))


def shown(draw, sounds=None, ticks=60, blitter="a", pixels=None, hp=3, compare=("picture", "sound", "state")):
    """`draw` gives a tick's items. Unless `pixels` does, those and the blitter give its hash."""
    recorder, writer = ChangeRecorder(), ListWriter()
    for tick in range(ticks + 1):
        items = draw(tick)
        seen = [(look.identity, x, y) for look, x, y, _ in items]
        parts = {"pixels": pixels(tick) if pixels else f"{zlib.crc32(repr((blitter, seen)).encode()):08x}"}
        recorder.add({}, {}, [], {(None, "hp"): hp}, [])
        recorder.add_presentation(parts | writer.write(items))
        if tick in (sounds or {}):
            recorder.add_presentation({"sounds": sounds[tick]})
    facts = {"compare": compare, "has_list": True, "canary": {"blitter": blitter}}
    scenario = simcore.Scenario(program={"run": "main.py"}, ticks=ticks)
    return recorder.replay(scenario, "undecided", {}, {"library": "pygame"}, facts)
