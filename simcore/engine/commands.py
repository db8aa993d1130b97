"""The one door for every change to a world, whether a script, a rule or game code asks for it."""

from collections.abc import Mapping
from math import fmod, inf
from typing import Any, NamedTuple

from simcore import limits
from simcore.engine.bodies import Body, Collider, DynamicBody
from simcore.engine.build import build_body, build_stroke
from simcore.engine.character.body import CharacterBody
from simcore.engine.frame_writer import FrameWriter
from simcore.engine.frames import Event
from simcore.engine.motion import Motion
from simcore.engine.movers import Mover
from simcore.engine.pen import DrawnLine, PenResult, PenTool
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Saved
from simcore.engine.tile_map import TileMap
from simcore.engine.tiles import Cell
from simcore.errors import SimulationError
from simcore.geometry.boxes import grown
from simcore.geometry.convex import Pose, gap
from simcore.geometry.maths import RADIANS, TOUCH, Box, Point, sincos
from simcore.model import inputs
from simcore.model.bodies import Emitter
from simcore.model.character import Hero
from simcore.model.level import Level
from simcore.model.prefabs import copy_id, copy_of
from simcore.model.scenario import Outcome
from simcore.model.variables import Value

_GOLDEN = 0.6180339887498949  # Its multiples fill an interval evenly, and never fall into a cycle.


class _Emission(NamedTuple):
    """A copy that is due from a body's emitter."""

    body: Body
    emitter: Emitter
    number: int  # From 0.

    def keys(self) -> dict[str, Any]:
        """Returns the copy's position and velocity. The velocity turns with the body, and by the spread."""
        x, y, angle, _, _, _ = self.body.state()
        if self.emitter.velocity is None:
            return {"position": (x, y)}
        turn = self.emitter.spread * (2.0 * fmod(self.number * _GOLDEN + 0.5, 1.0) - 1.0)
        sin, cos = sincos(angle + turn * RADIANS)
        return {"position": (x, y), "velocity": Pose(0.0, 0.0, cos, sin).to_world(self.emitter.velocity)}

    def following(self) -> "_Emission | None":
        return None if self.number + 1 == self.emitter.count else self._replace(number=self.number + 1)


_Scheduled = inputs.Release | Body | _Emission  # The end of a hold or of a lifetime, or a copy that is due.


class KeyChange(NamedTuple):
    character: CharacterBody | None  # None in a level with no hero.
    key: str
    down: bool


PenInput = inputs.Pen | inputs.Stroke | inputs.Curve


class Commands:
    """Makes each change in the scene, the physics and the frame together. Its callers check the arguments."""

    def __init__(
        self, level: Level, scene: Scene, tiles: TileMap, motion: Motion, pen: PenTool, frames: FrameWriter
    ) -> None:
        self._level, self._scene, self._tiles = level, scene, tiles
        self._motion, self._pen, self._frames = motion, pen, frames
        self.events = frames.events  # Of the tick being made.
        self.frame = 0  # The one being made, which is the first to show a change made now.
        self.changed = True  # Whether anything has been changed since the rules last cleared this.
        self.declared: Outcome = "undecided"  # By game code.
        self.queues_inputs = False  # For a game with handlers of keys or of the pen to set, as it starts.
        self.queued: tuple[KeyChange | PenInput, ...] = ()  # Since the game last took them.
        self.pen_only_points = False  # For a game to set, if it takes a pen that may draw nothing.
        self._hero = scene.hero
        self._held: tuple[str, ...] = ()  # The player's keys, in a level with no hero.
        self._scheduled: dict[int, tuple[_Scheduled, ...]] = {}  # By the frame that shows it.
        self._placed = 0
        self._copies: dict[str, int] = {}  # The number of each prefab's newest copy.
        for body in scene.bodies.values():
            self._start_timers(body)

    def save(self) -> Saved:
        plain = self.frame, self.changed, self.declared, self.queued, self._held, self._placed
        return plain, self._scheduled.copy(), self._copies.copy()

    def restore(self, saved: Saved) -> None:
        plain, scheduled, copies = saved
        self.frame, self.changed, self.declared, self.queued, self._held, self._placed = plain
        self._scheduled, self._copies = scheduled.copy(), copies.copy()

    def next_due(self) -> float:
        """Returns the next tick after which `begin_tick` has something to do."""
        return min(self._scheduled, default=inf) - 1

    def begin_tick(self, tick: int, outcome: Outcome) -> None:
        """Makes the changes that come after frame `tick`, and before any input."""
        self.frame = tick + 1
        for character in self._scene.characters:
            if character.crushed and outcome == "undecided":
                self.remove_body(character)
        if self._scheduled and outcome == "undecided":
            for item in self._scheduled.pop(self.frame, ()):
                self._carry_out(item)

    def apply(self, item: inputs.Input) -> None:
        """Carries out one input of a script. One on a body that is not there does nothing."""
        self._note_change()
        match item:
            case inputs.Press():
                self._give_key(item.who, item.press, True)
            case inputs.Release():
                self._give_key(item.who, item.release, False)
            case inputs.Hold():
                self._give_key(item.who, item.hold, True)
                self._schedule(item.ticks, inputs.Release(item.hold, who=item.who))
            case inputs.Pen():
                self._draw(item, self._pen.sample(item))
            case inputs.Stroke():
                self._draw(item, self._pen.stroke(item.stroke))
            case inputs.Curve():
                self._draw(item, self._pen.curve(item.curve))
            case inputs.Place():
                self._place(item)
            case inputs.Set():
                body = self._scene.bodies.get(item.set)
                if isinstance(body, CharacterBody | DynamicBody) and not body.gone:
                    self.set_velocity(body, item.velocity)
            case inputs.Remove():
                self.remove(item.remove)
            case inputs.Wake():
                self.wake(item.wake)
            case inputs.Emit():
                self.emit({"type": item.emit})

    def emit(self, event: Event) -> None:
        self.events.append(event)

    def declare(self, outcome: Outcome) -> None:
        """Ends the run with this tick. A loss beats a win."""
        self.declared = "lost" if self.declared == "lost" else outcome
        self._note_change()

    def add(self, body: Body) -> None:
        scene = self._scene
        if len(scene.recorded) + len(scene.characters) - (1 if scene.hero else 0) >= limits.BODIES:
            raise SimulationError(f"{body.id} would pass the limit of {limits.BODIES:,} bodies")
        scene.add(body)
        self._motion.add(body)
        self._frames.introduce(body)
        self._start_timers(body)
        self._note_change()

    def spawn(self, prefab: str, keys: Mapping[str, Any]) -> Body:
        """Adds a copy of a prefab, with these keys of a body over the prefab's own."""
        if sum(self._copies.values()) >= limits.SPAWNS:
            raise SimulationError(f"a copy of {prefab!r} would pass the limit of {limits.SPAWNS:,} in a run")
        body = self._build_copy(prefab, keys, self._copies)
        self.add(body)
        return body

    def remove(self, name: str) -> bool:
        """Removes every collider with this name, and the joint with this id. Tells whether there was any."""
        removed = self.remove_colliders(self._scene.named(name))
        if self._motion.physics and self._motion.physics.remove_joint(name):
            self._frames.sink.note("removed", {"joint": name})
            self._note_change()
            return True
        return removed

    def remove_body(self, body: Body) -> bool:
        return self.remove_colliders([collider for collider in body.colliders if not collider.gone])

    def remove_colliders(self, colliders: list[Collider]) -> bool:
        if colliders:
            self._scene.remove(colliders)
            self._motion.remove(colliders)
            for collider in colliders:
                self._frames.sink.note("removed", collider.address)
            self._note_change()
        return bool(colliders)

    def set_tile(self, layer: int, cell: Cell, character: str) -> bool:
        """Puts a tile in a cell, and tells whether that changed anything."""
        change = self._tiles.change(layer, cell, character)
        if change:
            self._scene.replace_tiles(*change)
            if self._motion.physics:
                self._motion.physics.replace_tiles(*change)
            self._frames.sink.note("tiles", {"layer": layer, "cell": list(cell), "character": character})
            self._note_change()
        return change is not None

    def wake(self, name: str) -> bool:
        """Sets the waiting bodies with this name going, and tells whether there was any."""
        waiting = [body for body in self._scene.bodies_named(name) if body.waiting]
        for body in waiting:
            body.waiting = False
            if self._motion.physics and isinstance(body, DynamicBody):
                self._motion.physics.wake(body)
            self._start_emitter(body)
            self._note_change()
        return bool(waiting)

    def set_variable(self, body: Body | None, name: str, value: Value) -> None:
        """Sets a variable of a body, or of the world."""
        owner = body or self._scene
        owner.vars = {**owner.vars, name: value}
        self._frames.sink.note("vars", (body and body.id, {name: value}))
        self._note_change()

    def set_velocity(self, body: CharacterBody | DynamicBody | Mover, velocity: Point) -> None:
        body.set_velocity(velocity)
        self._note_change()

    def set_spin(self, body: DynamicBody | Mover, degrees: float) -> None:
        body.set_spin(degrees)
        self._note_change()

    def set_pose(self, body: CharacterBody | DynamicBody | Mover, position: Point, degrees: float) -> None:
        """Puts a body somewhere else at once. A character stays upright, and is no longer crushed."""
        if isinstance(body, CharacterBody):
            body.x, body.y = body.previous = position
            body.crushed = False
            self._motion.character_of(body).find_contacts()
        elif isinstance(body, Mover):
            body.set_pose(position, degrees)
        elif self._motion.physics:
            self._motion.physics.teleport(body, position, degrees * RADIANS)
        self._note_change()

    def set_settings(self, character: CharacterBody, settings: Hero) -> None:
        """Gives a character new settings. If its height changes, its feet stay where they are."""
        old = character.settings
        character.configure(settings)
        if (settings.size, settings.mass, settings.max_slope) != (old.size, old.mass, old.max_slope):
            self.set_pose(character, (character.x, character.y + (settings.size[1] - old.size[1]) / 2.0), 0.0)
            if self._motion.physics:
                self._motion.physics.reshape_proxy(character)
        self._note_change()

    def set_key(self, character: CharacterBody, key: str, down: bool) -> bool:
        """Presses or releases a key, and tells whether that changed anything."""
        changed = character.keys.press(key) if down else character.keys.release(key)
        if changed:
            if self.queues_inputs:
                self.queued += (KeyChange(character, inputs.meaning_of(key), down),)
            self._note_change()
        return changed

    def holds(self, meaning: str) -> bool:
        """Tells whether the player holds a key with this meaning: for the hero, if the level has one."""
        if self._hero is not None:
            return meaning in self._hero.keys.meanings
        return any(inputs.meaning_of(key) == meaning for key in self._held)

    def steer(self, character: CharacterBody, direction: int) -> None:
        character.keys.steer(direction)
        self._note_change()

    def _give_key(self, who: str | None, key: str, down: bool) -> None:
        character = self._scene.bodies.get(who or "hero")
        if isinstance(character, CharacterBody) and not character.gone:
            self.set_key(character, key, down)
        elif self._hero is None and who is None and down != (key in self._held):
            self._held = (*self._held, key) if down else tuple(held for held in self._held if held != key)
            if self.queues_inputs:
                self.queued += (KeyChange(None, inputs.meaning_of(key), down),)

    def _draw(self, item: PenInput, result: PenResult) -> None:
        if self.queues_inputs:
            self.queued += (item,)
        if isinstance(result, DrawnLine):
            name, line, length = result
            pen = self._pen.settings
            self.add(build_stroke(name, line, pen))
            points, mass = [list(point) for point in line], pen.density * pen.width * length
            self.emit(
                {"type": "stroke_added", "body": name, "points": points, "length": length, "mass": mass}
            )
        elif result and not self.pen_only_points:
            self.emit({"type": "stroke_refused", "reason": result})

    def _start_timers(self, body: Body) -> None:
        if body.lifetime:
            self._schedule(body.lifetime, body)
        if not body.waiting:
            self._start_emitter(body)

    def _start_emitter(self, body: Body) -> None:
        if body.emitter:
            self._schedule(1, _Emission(body, body.emitter, 0))

    def _carry_out(self, item: _Scheduled) -> None:
        if isinstance(item, Body):
            self.remove_body(item)
        elif not isinstance(item, _Emission):
            self.apply(item)
        elif not item.body.gone:
            self.spawn(item.emitter.prefab, item.keys())
            if following := item.following():
                self._schedule(item.emitter.every, following)

    def _place(self, item: inputs.Place) -> None:
        level, scene = self._level, self._scene
        assert level.place  # The schema allows the input only then.
        keys = {"position": item.at} | ({} if item.angle is None else {"angle": item.angle})
        body = self._build_copy(item.place, keys, self._copies.copy())
        area = level.place.area or level.pen.area or scene.bounds
        reason = "none_left" if self._placed == level.place.count else _placement_refusal(scene, body, area)
        if reason:
            self.emit({"type": "place_refused", "prefab": item.place, "reason": reason})
        else:
            self._placed += 1
            self.emit({"type": "placed", "body": self.spawn(item.place, keys).id, "prefab": item.place})

    def _build_copy(self, prefab: str, keys: Mapping[str, Any], counts: dict[str, int]) -> Body:
        level = self._level
        own = {**keys, "id": copy_id(prefab, counts, self._scene.bodies), "prefab": prefab}
        return build_body(copy_of(level.prefabs or {}, own), level.tick_rate, self._scene.slop)

    def _schedule(self, ticks: int, item: _Scheduled) -> None:
        self._scheduled[self.frame + ticks] = (*self._scheduled.get(self.frame + ticks, ()), item)

    def _note_change(self) -> None:
        self.changed, self._motion.rest.ticks = True, 0


def _placement_refusal(scene: Scene, body: Body, area: Box) -> str | None:
    """Returns why a body that is not yet in the scene may not be put there, if it may not.

    Only its main colliders need room, so a fan's wind may blow over walls and out of the area.
    """
    scene.set_filters(body)
    x0, y0, x1, y1 = grown(area, TOUCH)
    pieces = [(collider, piece) for collider in body.main_colliders() for piece in collider.placed()]
    if not all(x0 <= p.box[0] and y0 <= p.box[1] and p.box[2] <= x1 and p.box[3] <= y1 for _, p in pieces):
        return "outside_area"
    for own, piece in pieces:
        for other, near in scene.near(piece.box):
            in_the_way = other.role == "no_draw" or (other.is_obstacle and own.meets(other))
            if in_the_way and gap(piece, near) < -TOUCH:
                return "no_draw" if other.role == "no_draw" else "blocked"
    return None
