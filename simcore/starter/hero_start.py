"""Finds a start for the hero in a level that marks none."""

from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from simcore.engine.outlines import merged_outlines
from simcore.errors import ScenarioError
from simcore.formats.importers.vocabulary import words_of
from simcore.formats.overlay import without_file_keys
from simcore.formats.scenarios import LoadedLevel
from simcore.geometry.maths import Point
from simcore.model.base import BLOCKING
from simcore.model.character import Hero
from simcore.model.level import Level
from simcore.runner.simulation import Simulation

_MAX_FLOORS = 20
_MAX_TILT = 0.1  # Floors that are drawn by hand are seldom level.
_SETTLE_TICKS = 30


class PlacedHero(NamedTuple):
    level: Level
    position: Point
    note: str


def place_hero(loaded: LoadedLevel) -> PlacedHero | None:
    """Puts a hero under a checkpoint, or else on the first wide floor from the left that it can stand on."""
    width, height = Hero.model_validate(loaded.data.get("hero_defaults", {})).size
    floors = _floors(loaded.level, 3.0 * width)
    spots = [
        (x, max(below), "at a checkpoint")
        for x, y in (b.position for b in loaded.level.bodies if "checkpoint" in words_of(f"{b.id} {b.tags}"))
        if (below := [top for left, right, top in floors if left <= x <= right and top <= y])
    ]
    spots += [(min(x0 + 1.5 * width, (x0 + x1) / 2.0), y, "on its first floor") for x0, x1, y in floors]
    for x, floor, where in spots[:_MAX_FLOORS]:
        x, y = round(x, 3), floor + height / 2.0
        with suppress(ScenarioError):  # There is no room for it here.
            level = Level.model_validate(without_file_keys({**loaded.data, "hero": {"position": (x, y)}}))
            trial = Simulation(level)
            last = trial.advance(_SETTLE_TICKS)
            if trial.outcome == "undecided" and last.bodies["hero"].grounded:
                note = f"The level marks no start, so the hero is {where}, at [{x:g}, {y:g}]."
                return PlacedHero(level, (x, y), note)
    return None


def _floors(level: Level, wide: float) -> list[tuple[float, float, float]]:
    """Returns the left, right and top of each floor, from the left.

    The narrow ones come later, and last the topmost, which may be a roof.
    """
    floors = [
        (x1, x0, max(y0, y1))
        for role, (outer, holes) in merged_outlines(level)
        if role in BLOCKING
        for loop in (outer, *holes)
        for (x0, y0), (x1, y1) in pairwise([*loop, loop[0]])
        if abs(y1 - y0) < _MAX_TILT * (x0 - x1)
    ]
    top = max((y for _, _, y in floors), default=0.0)
    return sorted(floors, key=lambda floor: (floor[2] == top, floor[1] - floor[0] < wide, floor[0], floor[2]))
