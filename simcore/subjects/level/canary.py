"""A short scene whose hash tells one engine build from another."""

from functools import cache

from simcore.engine.physics.chipmunk import SUPPORTED
from simcore.model.scenario import Scenario
from simcore.replay.recorder import Recorder
from simcore.subjects.level.playback import Playback

REFERENCE = "0b98c9efd7f3ea2f"  # What pymunk 7.4.0 gives when built without fused multiply-adds.

# Every pair of shape kinds collides within a few ticks, with friction, bounce and a joint.
_SHAPES = [
    {"circle": 9.5},
    {"box": [21, 13]},
    {"line": [[-11, -3], [1, 4], [12, -2]], "width": 7},
]
_SCENE = {
    "ticks": 12,
    "level": {
        "gravity": [37, -911],
        "tiles": {"size": 19, "rows": ["\\..../", "######"], "origin": [-57, -29], "friction": 0.7},
        "bodies": [
            {
                "id": f"b{n}",
                "shape": _SHAPES[(n + n // 3) % 3],
                "position": [n % 3 * 19.3 - 20, n // 3 * 16.1],
                "angle": 11.3 * n,
                "spin": 97 - 41 * n,
                "bounce": 0.1 * n,
                "dynamic": True,
            }
            for n in range(6)
        ],
        "joints": [{"type": "rod", "bodies": ["b0", "b5"]}],
    },
}


@cache
def canary() -> str:
    """Returns the scene's hash on this machine, or zeros if its pymunk can run no rigid body."""
    if not SUPPORTED:
        return "0" * 16
    scenario, recorder = Scenario.model_validate(_SCENE), Recorder()
    Playback(scenario, recorder).advance(scenario.ticks)
    return recorder.hash()
