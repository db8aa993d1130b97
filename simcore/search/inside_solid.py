"""Looks for the hero or a body inside a solid by random play, and shrinks the scenario that shows it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from simcore.batch.strokes import random_drawing
from simcore.engine.cache import BuildCache
from simcore.engine.character.body import CharacterBody
from simcore.engine.scene import Scene
from simcore.errors import ScenarioError, SimulationError
from simcore.geometry.convex import gap, middle, point_gap
from simcore.model.inputs import Stroke
from simcore.model.scenario import Expect, Scenario
from simcore.rng import SeededRandom
from simcore.runner.playback import Playback
from simcore.search.attempts import InkSink, collected
from simcore.search.budget import SearchBudget
from simcore.search.random_input import random_moves, vertical_keys
from simcore.search.scripts import Script, is_drawing_level, moves_to_holds, scenario_data, with_changes
from simcore.search.stroke_search import drawing_area

RUNS = 30
_RUN_TICKS = 600
_HERO_DEPTH = 1.0  # px.


class Observation(NamedTuple):
    ticks: int
    overlap: tuple[str, str] | None  # A body, and what it is inside at the last tick.
    collected: frozenset[int]


def random_play(budget: SearchBudget, scenario: Scenario, seed: int) -> Iterator[tuple[Script, Observation]]:
    """Runs random scripts. Every other one starts with the scenario's own, to get deep into the level."""
    level, scripts = scenario.level, list[Script]()
    area = drawing_area(level) if is_drawing_level(level) else None
    vertical = vertical_keys(level) if level.hero_start() else None
    last = max((item.tick or 0 for item in scenario.script), default=0)
    for number in range(RUNS):
        rng = SeededRandom(seed, "play", number)
        start = rng.randrange(last + 1) + 1 if number % 2 else 0
        script = [item for item in scenario.script if (item.tick or 0) < start]
        script += (
            [Stroke(points, tick=start) for points in random_drawing(seed, number, area)] if area else []
        )
        if vertical:
            script += moves_to_holds(
                [((), start), *random_moves(vertical, rng, min(_RUN_TICKS, scenario.ticks))]
            )
        scripts.append(script)
    return budget.map(observe, with_changes(scenario, ticks=min(scenario.ticks, last + _RUN_TICKS)), scripts)


def observe(scenario: Scenario, script: Script, cache: BuildCache) -> Observation:
    playback = Playback(with_changes(scenario, script=script), InkSink(), cache)
    world, overlap = playback.world, None
    joined = {frozenset(joint.bodies) for joint in scenario.level.joints if not joint.collide}
    with suppress(SimulationError):
        while not overlap and not playback.over:
            playback.advance(1)
            overlap = next((pair for pair in _overlaps(world.scene) if frozenset(pair) not in joined), None)
    return Observation(world.tick, overlap, collected(world))


def _overlaps(scene: Scene) -> Iterator[tuple[str, str]]:
    """Yields each body that is inside a solid, with that solid.

    Rigid bodies sink a little into what they hit, so one counts only when the middle of a piece is inside.
    """
    if isinstance(hero := scene.hero, CharacterBody) and not hero.crushed:
        (box,) = hero.collider.placed()
        for solid, piece in scene.near(box.box):
            if solid.role == "solid" and solid is not hero.collider and not solid.body.dynamic:
                if solid.meets(hero.collider) and gap(box, piece) < -_HERO_DEPTH:
                    yield "hero", solid.body.id
    for body in scene.moving:
        pose = body.pose
        for collider in body.colliders if body.dynamic and not body.waiting else ():
            for x, y in (
                pose.to_world(middle(own)) for own in collider.pieces if collider.blocks and not collider.gone
            ):
                for solid, piece in scene.near((x, y, x, y)):
                    if solid.role == "solid" and not solid.body.dynamic and solid.body is not scene.hero:
                        if solid.meets(collider) and point_gap((x, y), piece) < 0.0:
                            yield body.id, solid.body.id


def shrink(
    budget: SearchBudget, scenario: Scenario, script: Script, observation: Observation
) -> tuple[Scenario, Observation]:
    """Takes out inputs, bodies, joints and rules, one at a time, for as long as the same thing happens."""
    small = with_changes(scenario, script=script, ticks=observation.ticks, expect=Expect())
    shrinking = True
    while shrinking:
        shrinking = False
        for key in ("script", "joints", "rules", "bodies"):
            for number in reversed(range(len(getattr(small if key == "script" else small.level, key)))):
                if budget.available and (smaller := _without_item(small, key, number)):
                    with suppress(ScenarioError):  # The hero may now start inside something.
                        again = observe(smaller, smaller.script, BuildCache())
                        budget.charge(again.ticks)
                        if again.overlap == observation.overlap:
                            small, observation, shrinking = (
                                with_changes(smaller, ticks=again.ticks),
                                again,
                                True,
                            )
    return small, observation


def _without_item(scenario: Scenario, key: str, number: int) -> Scenario | None:
    """Returns the scenario less one item of a list, or None if something else names that item."""
    data = scenario_data(scenario)
    del (data if key == "script" else data["level"])[key][number]
    try:
        return Scenario.model_validate(data)
    except ScenarioError:
        return None
