"""Makes the seeded random placements of a batch's jobs."""

from typing import Any

from simcore.engine.scene import Scene
from simcore.errors import ScenarioError
from simcore.geometry.maths import Box
from simcore.model.inputs import Input, Place
from simcore.model.level import Level
from simcore.model.scenario import Scenario, with_changes
from simcore.rng import SeededRandom

Placements = list[dict[str, Any]]  # As a row holds them: each has `place`, `at` and `angle`.

MAX_PLACED = 3  # In one job, or one answer of a search.


def place_area(level: Level) -> Box:
    """Returns where objects may go: in their area, or the pen's, or the stated bounds, or else the extent."""
    if not level.place:
        raise ScenarioError("level.place: the level has nothing to place")
    return level.place.area or level.pen.area or level.bounds or Scene(level).extent


def random_placements(seed: int, number: int, level: Level, area: Box) -> Placements:
    """Returns as many objects as the level allows, up to three, anywhere in the area and at any angle."""
    assert level.place
    rng, (x0, y0, x1, y1) = SeededRandom(seed, "place", number), area
    return [
        {
            "place": rng.choice(level.place.prefabs),
            "at": [round(rng.uniform(x0, x1), 2), round(rng.uniform(y0, y1), 2)],
            "angle": rng.randint(-179, 180),
        }
        for _ in range(min(level.place.count or 1, MAX_PLACED))
    ]


def with_placements(scenario: Scenario, placements: Placements) -> Scenario:
    """Replaces the script's placements with these, at the tick of the first."""
    tick = min((item.tick or 0 for item in scenario.script if isinstance(item, Place)), default=0)
    script: list[Input] = [
        Place(one["place"], (float(one["at"][0]), float(one["at"][1])), float(one["angle"]), tick=tick)
        for one in placements
    ]
    script += [item for item in scenario.script if not isinstance(item, Place)]
    return with_changes(scenario, script=script)
