"""The order in which a script's inputs act."""

from random import Random

import simcore
from simcore import Hold, Press, Release
from simcore.model.timeline import timeline
from support.scenarios import scenario


def test_a_hold_ends_before_the_inputs_of_its_last_tick():
    script = [Press("jump", tick=5), Hold("jump", 3, tick=2, who="p2"), Hold("left", 5, "<", tick=0)]
    assert timeline(script) == [
        Press("left", "<", tick=0),
        Press("jump", tick=2, who="p2"),
        Release("left", tick=5),
        Release("jump", tick=5, who="p2"),
        Press("jump", tick=5),
    ]


def test_the_engine_plays_a_timeline_as_it_plays_the_script():
    draw, level = Random(0), {"tiles": {"rows": ["#.....@.....#", "#############"]}}
    for _ in range(20):
        keys = draw.choices(["left", "right", "jump"], k=12)
        script = [Hold(key, draw.randint(1, 6), tick=draw.randrange(20)) for key in keys]
        held, pressed = (simcore.run(scenario(level, one, 30)) for one in (script, timeline(script)))
        assert list(held.frames()) == list(pressed.frames())
