"""Writes small games, runs them, and reads their variables."""

import os
from textwrap import dedent, indent

import pytest

import simcore
from simcore.subjects import subject_of
from support.paths import ROOT

# Set this to try the probe on another Python or on pygame-ce. It needs numpy and pymunk too.
GAME_PYTHON = os.environ.get("SIMCORE_GAME_PYTHON")
ARCADE_PYTHON = ROOT / ".venv-arcade" / "bin" / "python"
needs_arcade = pytest.mark.skipif(
    not ARCADE_PYTHON.exists() and not os.environ.get("CI"), reason="run `make .venv-arcade/.installed`"
)

START = """\
import pygame
pygame.init()
screen = pygame.display.set_mode((160, 120))
clock = pygame.time.Clock()
"""


def write(folder, source, name="main.py"):
    file = folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(dedent(source), "utf-8")
    return file


def loop(setup="", each_frame="", fps=50):
    """Returns an ordinary pygame program. `each_frame` sees `events`, and `frame`, which is the tick."""
    body = f"frame += 1\nevents = pygame.event.get()\n{dedent(each_frame)}\n"
    body += f"pygame.display.flip()\nclock.tick({fps})"
    return f"{START}{dedent(setup)}\nframe = -1\nwhile True:\n{indent(body, '    ')}\n"


def scenario(folder, source, ticks=10, script=(), seed=0, expect=None, **program):
    program = {"run": str(write(folder, source)), "python": GAME_PYTHON, **program}
    return simcore.Scenario(program=program, ticks=ticks, script=list(script), seed=seed, expect=expect or {})


def run(folder, source, *args, **keys):
    return simcore.run(scenario(folder, source, *args, **keys))


def pictures(scenario, ticks):
    return subject_of(scenario).pictures(ticks)


def failure(folder, source, *args, **keys):
    with pytest.raises(simcore.SimulationError) as caught:
        run(folder, source, *args, **keys)
    return caught.value


def series(replay, name):
    return [frame.vars.get(name) for frame in replay.frames()]


def last(replay):
    return replay.frame(replay.ticks)


def changes(replay, name):
    """Returns a variable's values by the tick at which it took each, from its second on."""
    values = series(replay, name)
    return {tick: value for tick, value in enumerate(values) if tick and value != values[tick - 1]}
