"""Recognises the bugs that play can meet in a level and its game."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from simcore.engine.bodies import Body, Collider
from simcore.engine.cache import BuildCache
from simcore.engine.character.body import CharacterBody
from simcore.engine.scene import Scene
from simcore.engine.world import World
from simcore.errors import SimulationError
from simcore.geometry.convex import gap, middle, point_gap
from simcore.model.scenario import Scenario
from simcore.runner.expectations import Breach, breaches_at
from simcore.runner.repeatability import check_repeatability
from simcore.search.attempts import InkSink, collected
from simcore.search.scripts import Script
from simcore.subjects.game.errors import GameError
from simcore.subjects.level.playback import Playback

BugKind = Literal["crash", "broken_always", "unrepeatable", "inside_solid"]

_CHARACTER_DEPTH = 1.0  # px, beyond which a character is inside a solid.


class Bug(NamedTuple):
    kind: BugKind
    place: str  # Tells it from others of its kind, however it is reached.
    tick: int
    text: str  # Its first line sums it up.

    @property
    def identity(self) -> tuple[str, str]:
        return self.kind, self.place


class Observation(NamedTuple):
    script: Script
    ticks: int
    bugs: list[Bug]  # The first sight of each.
    collected: frozenset[int] = frozenset()


def bug_of(breach: Breach) -> Bug:
    return Bug("broken_always", breach.place, breach.tick, f"{breach.place} is {breach.text}")


class BugDetector:
    """Looks at a world after each tick, and notes the first sight of each bug."""

    def __init__(self, scenario: Scenario, world: World) -> None:
        self._world, self._always = world, scenario.expect.always or []
        self._joined = {frozenset(joint.bodies) for joint in scenario.level.joints if not joint.collide}
        self._seen: dict[tuple[str, str], Bug] = {}

    def check(self) -> None:
        for bug in self._bugs():
            self._seen.setdefault(bug.identity, bug)

    def note_failure(self, error: SimulationError) -> None:
        if isinstance(error, GameError) and error.tick is not None:
            bug = Bug("crash", error.cause, error.tick, f"the game crashes {error}")
            self._seen.setdefault(bug.identity, bug)

    def take(self) -> list[Bug]:
        bugs, self._seen = list(self._seen.values()), {}
        return bugs

    def _bugs(self) -> Iterator[Bug]:
        scene, tick = self._world.scene, self._world.tick
        yield from map(bug_of, breaches_at(tick, self._always, scene.variable))
        for body, solid in _overlaps(scene) if tick else ():
            if frozenset((body.id, solid.id)) not in self._joined:
                place = f"{body.prefab or body.id} in {solid.prefab or solid.id}"
                yield Bug("inside_solid", place, tick, f"{body.id} is inside {solid.id} at tick {tick}")


def observe(scenario: Scenario, kind: str, cache: BuildCache) -> Observation:
    """Runs a level, and looks for bugs of this kind. One run shows every kind but `unrepeatable`."""
    if kind == "unrepeatable":
        ticks, difference = check_repeatability(scenario, cache)
        return Observation(
            scenario.script, ticks, [Bug("unrepeatable", "", *difference)] if difference else []
        )
    playback = Playback(scenario, InkSink(), cache)
    detector = BugDetector(scenario, playback.world)
    try:
        detector.check()
        while not playback.over:
            playback.advance(1)
            detector.check()
    except SimulationError as error:
        detector.note_failure(error)
    return Observation(scenario.script, playback.world.tick, detector.take(), collected(playback.world))


def together(first: Observation, second: Observation) -> Observation:
    return first._replace(ticks=first.ticks + second.ticks, bugs=first.bugs + second.bugs)


def _overlaps(scene: Scene) -> Iterator[tuple[Body, Body]]:
    """Yields each body that is inside a solid, with that solid.

    Rigid bodies sink a little into what they hit, so one counts only when the middle of a piece is inside.
    """
    for character in scene.characters:
        (box,) = character.collider.placed()
        for solid, piece in () if character.crushed else scene.near(box.box):
            if _keeps_out(solid, character.collider) and gap(box, piece) < -_CHARACTER_DEPTH:
                yield character, solid.body
    for body in scene.moving:
        for collider in body.colliders if body.dynamic and not body.waiting else ():
            for own in collider.pieces if collider.blocks and not collider.gone else ():
                x, y = body.pose.to_world(middle(own))
                for solid, piece in scene.near((x, y, x, y)):
                    if _keeps_out(solid, collider) and point_gap((x, y), piece) < 0.0:
                        yield body, solid.body


def _keeps_out(solid: Collider, other: Collider) -> bool:
    yields = solid.body.dynamic or isinstance(solid.body, CharacterBody)
    return solid.role == "solid" and not yields and solid.meets(other)
