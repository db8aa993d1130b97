"""The world, and its tick."""

from math import inf

from simcore import limits
from simcore.engine.bodies import Body, Collider, DynamicBody
from simcore.engine.build import build_stroke
from simcore.engine.cache import BuildCache
from simcore.engine.character.body import CharacterBody
from simcore.engine.character.character import Hero
from simcore.engine.character.keys import Keys
from simcore.engine.frames import STATE, FrameSink
from simcore.engine.pen import Pen
from simcore.engine.physics import layout
from simcore.engine.physics.space import Physics
from simcore.engine.rules.level_rules import Event, LevelRules
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Holder, Snapshot
from simcore.engine.tolerances import rest_speed, slop_of
from simcore.errors import SimulationError
from simcore.geometry.maths import Point, norm
from simcore.geometry.strokes import line_length
from simcore.model import inputs
from simcore.model import level as schema
from simcore.model.scenario import Outcome


class World:
    """`apply` acts on the current frame; `advance` makes the next ones and writes them to the tape."""

    def __init__(self, level: schema.Level, sink: FrameSink, cache: BuildCache | None = None) -> None:
        self.tick = 0
        self.outcome: Outcome = "undecided"
        self.stop_at_rest = False  # For the caller to set, once it has no more input.
        self.events: list[Event] = []  # Of the tick being made.
        self._level, self._sink = level, sink
        self._scene = scene = Scene(level, cache)
        self._slop = slop_of(level, scene)
        self._keys = Keys()
        self._releases: dict[int, list[str]] = {}  # Of `hold` inputs, by tick.
        self._hero: Hero | None = None
        if start := scene.cache.get("start", level, level.hero_start):
            character = CharacterBody(level.hero or schema.Hero(), start, level.tick_rate, self._slop)
            scene.add(character)
            self._hero = Hero(character, scene, self._keys)
        self._rules = LevelRules(level, scene)
        self._pen = Pen(scene, level.pen, self._add_stroke, self._refuse_stroke)
        self._physics = self._start_physics() if any(body.dynamic for body in scene.moving) else None
        self._stirred = True  # Whether input has come since the last frame.
        self._calm = 0  # Ticks in a row at rest.
        self._escaped = False  # Whether the last step may have taken a body out of bounds.
        self._judged: tuple[object, object] = None, None
        self._shown: tuple[int, object] = -1, None
        self._cast: list[str] | None = None
        self._record(None)

    @property
    def over(self) -> bool:
        resting = self.stop_at_rest and self._calm >= self._level.tick_rate
        return self.outcome != "undecided" or (
            resting and not self._releases and self._rules.context.due == inf
        )

    @property
    def scene(self) -> Scene:
        return self._scene

    @property
    def rules(self) -> LevelRules:
        return self._rules

    @property
    def can_snapshot(self) -> bool:
        """Chipmunk's state cannot be copied exactly, so no body may ever have been dynamic."""
        return self._physics is None and not self._pen.drawing

    def snapshot(self) -> Snapshot:
        """For `restore`, on this same world, any number of times."""
        if not self.can_snapshot:
            raise SimulationError("a world with a dynamic body or an unfinished stroke has no snapshots")
        holders: list[Holder] = [(self, ("events", "_releases")), (self._pen, ()), self._keys.holder()]
        holders += self._scene.holders() + self._rules.holders()
        return Snapshot(holders + (self._hero.holders() if self._hero else []), len(self._scene.colliders))

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back, or forward, to a snapshot. The tape is not wound with it."""
        if snapshot.colliders != len(self._scene.colliders):
            raise SimulationError("a stroke has been drawn since the snapshot, and cannot be taken back")
        for collider in self._scene.removed:
            collider.gone = False
        snapshot.put_back()
        for collider in self._scene.removed:
            collider.gone = True

    def advance(self, ticks: int) -> None:
        """Runs so many ticks, or until the run is over."""
        end = self.tick + ticks
        while self.tick < end and self.outcome == "undecided" and not (self.stop_at_rest and self.over):
            self._tick(end - self.tick)

    def _tick(self, most: int) -> None:
        """One tick. Without a hero, up to `most` in which nothing happens may go before it."""
        hero = self._hero
        if hero and hero.steer():
            self.events.append({"type": "jump", "body": "hero"})
        states = self._move_bodies(most)
        if hero:
            self._move_hero(hero)  # After them, so that it meets their new poses and leaves none overlapped.
        self._judge()
        self._record(states)
        self._begin_next()

    def apply(self, item: inputs.Input) -> None:
        self._stirred, self._calm = True, 0
        match item:
            case inputs.Press():
                self._keys.press(item.press)
            case inputs.Release():
                self._keys.release(item.release)
            case inputs.Hold():
                self._keys.press(item.hold)
                due = self.tick + item.ticks
                self._releases[due] = [*self._releases.get(due, ()), item.hold]
            case inputs.Pen():
                self._pen.sample(item)
            case inputs.Stroke():
                self._pen.stroke(item.stroke)
            case inputs.Curve():
                self._pen.curve(item.curve)
            case inputs.Set():
                self._set_velocity(item.set, item.velocity)
            case inputs.Remove():
                self.remove(item.remove)
            case inputs.Wake():
                self.wake(item.wake)
            case inputs.Emit():
                self.events.append({"type": item.emit})

    def discard(self, colliders: list[Collider]) -> None:
        self._scene.remove(colliders)
        for collider in colliders:
            self._sink.note("removed", collider.address)
        if self._physics:
            self._physics.remove(colliders)
        if self._scene.hero is None:
            self._hero = None
        self._calm = 0

    def remove(self, name: str) -> None:
        if colliders := self._scene.named(name):
            self.discard(colliders)
        if self._physics and self._physics.cut(name):
            self._sink.note("removed", {"joint": name})
            self._calm = 0

    def wake(self, name: str) -> None:
        for body in self._scene.bodies_named(name):
            if body.waiting:
                body.waiting, self._calm = False, 0
                if self._physics and isinstance(body, DynamicBody):
                    self._physics.wake(body)

    def _set_velocity(self, name: str, velocity: Point) -> None:
        body = self._scene.bodies.get(name)
        if isinstance(body, CharacterBody):
            body.vx, body.vy = velocity
            body.climbing = False
        elif isinstance(body, DynamicBody) and not body.gone:
            body.velocity = velocity
            if not body.waiting:
                body.slots[layout.VX], body.slots[layout.VY] = velocity

    def _start_physics(self) -> Physics:
        return Physics(self._scene, self._level, self._slop, self._rules.contacts.watch)

    def _add_stroke(self, name: str, line: list[Point]) -> None:
        if (
            len(self._scene.recorded_bodies) >= limits.BODIES
        ):  # The schema holds the level's own bodies to it.
            raise SimulationError(f"{name} would pass the limit of {limits.BODIES:,} bodies")
        pen, length = self._level.pen, line_length(line)
        stroke = build_stroke(name, line, pen)
        self._scene.add(stroke)
        if self._physics:
            self._physics.add(stroke)
        elif stroke.dynamic:
            self._physics = self._start_physics()
        measures = {
            "points": [list(p) for p in line],
            "length": length,
            "mass": pen.density * pen.width * length,
        }
        self.events.append({"type": "stroke_added", "body": name, **measures})

    def _refuse_stroke(self, reason: str) -> None:
        self.events.append({"type": "stroke_refused", "reason": reason})

    def _move_bodies(self, most: int) -> bytes | None:
        """Moves movers and rigid bodies. Returns the cast's states, if the physics has them ready."""
        scene, physics = self._scene, self._physics
        if physics is None:
            self.tick += 1
            self._calm += 1
            for mover in scene.movers:
                mover.advance(1)
                self._escaped = True
                if mover.moved:
                    self._calm = 0
            return None
        if self._hero:
            most = 1
            self._hero.sync_proxy(physics)
            for body in scene.moving:
                body.before = body.pose
        else:
            most = 1 if self._stirred else int(min(most, self._rules.due - self.tick))
            most = min(most, min(self._releases, default=self.tick + most) - self.tick)
            for recheck_after in self._rules.context.rechecks if most > 1 else ():
                physics.recheck_after(*recheck_after)
        goal = self._level.tick_rate if self.stop_at_rest else -1
        count, states, self._calm, self._escaped = physics.run(self.tick, most, self._calm, goal)
        self.tick += count
        for mover in scene.movers:
            mover.advance(count)
        last = len(states) - len(states) // count
        if count > 1:
            self._sink.frames(states[:last], count - 1)
        return states[last:]

    def _move_hero(self, hero: Hero) -> None:
        character = hero.character
        x, y, stood = character.x, character.y, character.air_ticks == 0 and character.grounded
        hero.move(self._physics)
        if character.crushed:
            self.events.append({"type": "crushed", "body": "hero"})
        elif character.grounded and not stood:
            self.events.append({"type": "land", "body": "hero"})
        if self._calm and norm(character.x - x, character.y - y) * character.tick_rate > rest_speed(
            self._slop
        ):
            self._calm = 0
        left, bottom, right, top = self._scene.bounds
        if not (left <= character.x <= right and bottom <= character.y <= top):
            self._escaped = True

    def _judge(self) -> None:
        """Calls the referee, unless nothing that it looks at can have changed."""
        rules, character = self._rules, self._hero.character if self._hero else None
        touching, rigid = (
            character.touching if character else [],
            self._physics.contacts if self._physics else [],
        )
        escaped = self._out_of_bounds() if self._escaped else []
        changed = self._stirred or self.events or escaped or (touching, rigid) != self._judged
        if changed or self.tick >= rules.due or rules.context.rechecks:
            self._judged = touching, rigid
            contacts = [(character.collider, collider) for collider in touching] if character else []
            self.outcome = rules.judge(self.tick, contacts + rigid, escaped, self)

    def _out_of_bounds(self) -> list[Body]:
        """A dynamic body is out when its centre of mass is; anything else, when its position is."""
        self._escaped = False
        scene = self._scene
        left, bottom, right, top = scene.bounds
        bodies = [scene.hero, *scene.moving] if scene.hero else scene.moving
        places = [(body, body.world_centre() if body.dynamic else body.pose) for body in bodies]
        return [
            body for body, place in places if not (left <= place[0] <= right and bottom <= place[1] <= top)
        ]

    def _record(self, states: bytes | None) -> None:
        scene, sink = self._scene, self._sink
        character = self._hero.character if self._hero else None
        stance = (character.grounded, character.climbing, character.touching) if character else None
        if (scene.version, stance) != self._shown:
            if scene.version != self._shown[0]:
                states = None
                recorded_bodies = ["hero"] * bool(character) + [body.id for body in scene.recorded_bodies]
                if recorded_bodies != self._cast:
                    self._cast = recorded_bodies
                    sink.set_bodies(recorded_bodies)
            if character and stance != self._shown[1]:
                touching = list(dict.fromkeys(collider.body.id for collider in character.touching))
                sink.note(
                    "hero",
                    {"grounded": character.grounded, "climbing": character.climbing, "touching": touching},
                )
            self._shown = scene.version, stance
        if self._stirred and (change := self._pen.change()):
            sink.note("drawing", change)
        if self.events:
            for event in self.events:
                sink.note("events", event)
            self.events = []
        if states is None:
            states = (
                b"".join([STATE.pack(*body.state()) for body in scene.recorded_bodies])
                if scene.recorded_bodies
                else b""
            )
        sink.frames(STATE.pack(*character.state()) + states if character else states, 1)

    def _begin_next(self) -> None:
        """What acts on the new frame before any input does."""
        self._stirred = False
        if self._hero and self._hero.character.crushed and self.outcome == "undecided":
            self.discard([self._hero.character.collider])
            self._stirred = True
        if self.tick in self._releases:
            for key in self._releases.pop(self.tick):
                self.apply(inputs.Release(key))
