"""Moves everything for a tick: movers, rigid bodies and characters."""

from collections.abc import Sequence

from simcore.engine.bodies import Body, Collider, Contact, DynamicBody
from simcore.engine.character.body import CharacterBody
from simcore.engine.character.character import Character, add_overlaps, check_not_inside_solid
from simcore.engine.frame_writer import FrameWriter
from simcore.engine.physics.fixtures import WatchBits
from simcore.engine.physics.physics import Physics
from simcore.engine.rest import RestTimer, rest_speed
from simcore.engine.rules.zones import RecheckDistance
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Part, Saved, restore_all, save_all
from simcore.geometry.maths import norm
from simcore.model.level import Level


class Motion:
    """Holds each character's controller, and the physics, which starts with the first dynamic body."""

    def __init__(self, level: Level, scene: Scene, frames: FrameWriter, watch: WatchBits) -> None:
        self._level, self._scene, self._frames, self._watch = level, scene, frames, watch
        self._rest_speed = rest_speed(scene.slop)
        self.rest = RestTimer()
        for body in scene.characters:
            check_not_inside_solid(body, scene)
        self.characters = [Character(body, scene) for body in scene.characters]  # Replaced, never altered.
        self.physics = Physics(scene, level, watch) if any(body.dynamic for body in scene.moving) else None

    def save(self) -> Saved:
        parts: list[Part] = [self.rest, *self.characters]
        return self.characters, self.physics, save_all([*parts, self.physics] if self.physics else parts)

    def restore(self, saved: Saved) -> None:
        self.characters, self.physics, parts = saved
        restore_all(parts)

    def add(self, body: Body) -> None:
        """Takes on a body that the scene has just gained."""
        if isinstance(body, CharacterBody):
            self.characters = [*self.characters, Character(body, self._scene)]
        if self.physics:
            self.physics.add(body)
        elif body.dynamic:
            self.physics = Physics(self._scene, self._level, self._watch)

    def remove(self, colliders: Sequence[Collider]) -> None:
        """Lets go of colliders that the scene has just lost."""
        if len(self.characters) != len(self._scene.characters):
            self.characters = [character for character in self.characters if not character.body.gone]
        if self.physics:
            self.physics.remove(colliders)

    def character_of(self, body: CharacterBody) -> Character:
        return self.characters[self._scene.characters.index(body)]

    def steer_characters(self) -> None:
        """Sets each character's velocity from its keys."""
        for character in self.characters:
            if character.controller.steer():
                self._frames.events.append({"type": "jump", "body": character.body.id})

    def move_bodies(
        self, tick: int, most: int, rechecks: Sequence[RecheckDistance]
    ) -> tuple[int, bytes | None]:
        """Moves movers and rigid bodies by up to `most` ticks, and writes the frames of all but the last.

        Returns the ticks run and, if the physics has them, the recorded bodies' states in the last.
        """
        scene, physics, rest = self._scene, self.physics, self.rest
        if physics is None:
            rest.ticks += 1
            for mover in scene.movers:
                mover.advance(1)
                if mover.moved:
                    rest.ticks = 0
            return 1, None
        if self.characters:
            for character in self.characters:
                character.sync_proxy(physics)
            for body in scene.moving:
                body.before = body.pose
        ticks, states = physics.run(tick, most, rechecks if most > 1 else (), rest)
        for mover in scene.movers:
            mover.advance(ticks)
        for body in scene.moving:
            if isinstance(body, DynamicBody):
                body.note_moved()
        last = len(states) - len(states) // ticks
        if ticks > 1:
            self._frames.sink.frames(states[:last], ticks - 1)
        return ticks, states[last:]

    def move_characters(self) -> bool:
        """Moves each character. Returns True if it is sure that no contact has changed and nothing is out."""
        left, bottom, right, top = self._scene.bounds
        uneventful = not self._scene.moving
        for character in self.characters:
            body = character.body
            stood, touching = body.grounded and body.air_ticks == 0, body.touching
            character.move(self.physics)
            if body.crushed:
                self._frames.events.append({"type": "crushed", "body": body.id})
            elif body.grounded and not stood:
                self._frames.events.append({"type": "land", "body": body.id})
            if self.rest.ticks:
                x, y = body.previous
                if norm(body.x - x, body.y - y) * body.tick_rate > self._rest_speed:
                    self.rest.ticks = 0
            if body.touching != touching or not (left <= body.x <= right and bottom <= body.y <= top):
                uneventful = False
        if len(self.characters) > 1:
            add_overlaps(self._scene.characters)
            return False
        return uneventful

    def contacts(self) -> list[Contact]:
        """Returns all that characters touch, and the watched contacts of dynamic bodies."""
        found = [(body.collider, other) for body in self._scene.characters for other in body.touching]
        return found + self.physics.contacts if self.physics else found

    def out_of_bounds(self) -> list[Body]:
        """Returns the bodies that have left: a dynamic one by its centre of mass, others by position."""
        scene = self._scene
        left, bottom, right, top = scene.bounds
        out: list[Body] = []
        for character in scene.characters:
            if not (left <= character.x <= right and bottom <= character.y <= top):
                out.append(character)
        if self.physics is None or self.physics.out_of_bounds:
            for body in scene.moving:
                place = body.world_centre() if body.dynamic else body.pose.position
                if not (left <= place[0] <= right and bottom <= place[1] <= top):
                    out.append(body)
        return out
