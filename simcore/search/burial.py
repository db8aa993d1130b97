"""Random play that looks for the hero or a body inside a solid, and the smallest scenario that shows it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from simcore.batch.dice import Dice
from simcore.batch.strokes import random_drawing
from simcore.engine.cache import BuildCache
from simcore.engine.character.body import CharacterBody
from simcore.engine.scene import Scene
from simcore.errors import ScenarioError, SimulationError
from simcore.geometry.convex import gap, middle, point_gap
from simcore.model.inputs import Stroke
from simcore.model.scenario import Expect, Scenario
from simcore.runner.playback import Playback
from simcore.search.attempts import InkTape, collected
from simcore.search.lab import Lab
from simcore.search.roaming import climbs_in, random_moves
from simcore.search.scripts import Script, changed, holds, is_drawn, scenario_data
from simcore.search.sketching import drawing_area

RUNS = 30
_RUN_TICKS = 600
_HERO_DEPTH = 1.0  # px.


class Sighting(NamedTuple):
    ticks: int
    buried: tuple[str, str] | None  # A body, and what it is inside at the last tick.
    collected: frozenset[int]


def random_play(lab: Lab, scenario: Scenario, seed: int) -> Iterator[tuple[Script, Sighting]]:
    """Every other run follows the scenario's own script for a while, to get deep into the level."""
    level, scripts = scenario.level, list[Script]()
    area = drawing_area(level) if is_drawn(level) else None
    climbs = climbs_in(level) if level.hero_start() else None
    last = max((item.tick or 0 for item in scenario.script), default=0)
    for number in range(RUNS):
        dice = Dice(seed, "play", number)
        start = dice.below(last + 1) + 1 if number % 2 else 0
        script = [item for item in scenario.script if (item.tick or 0) < start]
        script += (
            [Stroke(points, tick=start) for points in random_drawing(seed, number, area)] if area else []
        )
        if climbs:
            script += holds([((), start), *random_moves(climbs, dice, min(_RUN_TICKS, scenario.ticks))])
        scripts.append(script)
    return lab.each(watch, changed(scenario, ticks=min(scenario.ticks, last + _RUN_TICKS)), scripts)


def watch(scenario: Scenario, script: Script, memo: BuildCache) -> Sighting:
    playback = Playback(changed(scenario, script=script), InkTape(), memo)
    world, buried = playback.world, None
    joined = {frozenset(joint.bodies) for joint in scenario.level.joints if not joint.collide}
    with suppress(SimulationError):
        while not buried and not playback.over:
            playback.advance(1)
            buried = next((pair for pair in _buried(world.scene) if frozenset(pair) not in joined), None)
    return Sighting(world.tick, buried, collected(world))


def _buried(scene: Scene) -> Iterator[tuple[str, str]]:
    """Rigid bodies sink a little into what they hit, so one is buried only when the middle of a piece is."""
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


def shrunk(lab: Lab, scenario: Scenario, script: Script, sighting: Sighting) -> tuple[Scenario, Sighting]:
    """Takes out inputs, bodies, joints and rules, one at a time, for as long as the same thing happens."""
    small = changed(scenario, script=script, ticks=sighting.ticks, expect=Expect())
    shrinking = True
    while shrinking:
        shrinking = False
        for key in ("script", "joints", "rules", "bodies"):
            for number in reversed(range(len(getattr(small if key == "script" else small.level, key)))):
                if lab.open and (smaller := _less(small, key, number)):
                    with suppress(ScenarioError):  # The hero may now start inside something.
                        again = watch(smaller, smaller.script, BuildCache())
                        lab.pay(again.ticks)
                        if again.buried == sighting.buried:
                            small, sighting, shrinking = changed(smaller, ticks=again.ticks), again, True
    return small, sighting


def _less(scenario: Scenario, key: str, number: int) -> Scenario | None:
    """None if something else names what would be taken out."""
    data = scenario_data(scenario)
    del (data if key == "script" else data["level"])[key][number]
    try:
        return Scenario.model_validate(data)
    except ScenarioError:
        return None
