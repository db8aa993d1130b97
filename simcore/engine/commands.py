"""The one door for every change to a world, whether a script or a rule asks for it."""

from math import inf

from simcore import limits
from simcore.engine.bodies import Body, Collider, DynamicBody
from simcore.engine.build import build_stroke
from simcore.engine.character.body import CharacterBody
from simcore.engine.frame_writer import FrameWriter
from simcore.engine.frames import Event
from simcore.engine.motion import Motion
from simcore.engine.pen import DrawnLine, PenResult, PenTool
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Saved
from simcore.errors import SimulationError
from simcore.geometry.maths import Point
from simcore.model import inputs
from simcore.model.scenario import Outcome


class Commands:
    """Makes each change in the scene, the physics and the frame together."""

    def __init__(self, scene: Scene, motion: Motion, pen: PenTool, frames: FrameWriter) -> None:
        self._scene, self._motion, self._pen, self._frames = scene, motion, pen, frames
        self._tick = 0
        self._releases: dict[int, tuple[inputs.Release, ...]] = {}  # The ends of `hold` inputs, by tick.
        self.changed = True  # Whether anything has been changed since the rules last cleared this.

    def save(self) -> Saved:
        return self._tick, self._releases.copy(), self.changed

    def restore(self, saved: Saved) -> None:
        self._tick, releases, self.changed = saved
        self._releases = releases.copy()

    @property
    def events(self) -> list[Event]:
        """The events of the tick being made."""
        return self._frames.events

    def next_due(self) -> float:
        """Returns the next tick at which `begin_tick` has something to do."""
        return min(self._releases, default=inf)

    def begin_tick(self, tick: int, outcome: Outcome) -> None:
        """Makes the changes that come after a frame, and before any input."""
        self._tick = tick
        for character in self._scene.characters:
            if character.crushed and outcome == "undecided":
                self.remove_colliders(character.colliders)
        if tick in self._releases:
            for release in self._releases.pop(tick):
                self.apply(release)

    def apply(self, item: inputs.Input) -> None:
        """Carries out one input of a script."""
        self._note_change()
        hero = self._scene.hero
        match item:
            case inputs.Press() if hero:
                hero.keys.press(item.press)
            case inputs.Release() if hero:
                hero.keys.release(item.release)
            case inputs.Hold():
                self.apply(inputs.Press(item.hold))
                due = self._tick + item.ticks
                self._releases[due] = (*self._releases.get(due, ()), inputs.Release(item.hold))
            case inputs.Pen():
                self._draw(self._pen.sample(item))
            case inputs.Stroke():
                self._draw(self._pen.stroke(item.stroke))
            case inputs.Curve():
                self._draw(self._pen.curve(item.curve))
            case inputs.Set() if body := self._scene.bodies.get(item.set):
                self.set_velocity(body, item.velocity)
            case inputs.Remove():
                self.remove(item.remove)
            case inputs.Wake():
                self.wake(item.wake)
            case inputs.Emit():
                self.emit({"type": item.emit})

    def emit(self, event: Event) -> None:
        self._frames.events.append(event)

    def add(self, body: Body) -> None:
        if len(self._scene.recorded) >= limits.BODIES:  # The schema holds the level's own bodies to it.
            raise SimulationError(f"{body.id} would pass the limit of {limits.BODIES:,} bodies")
        self._scene.add(body)
        self._motion.add(body)
        self._note_change()

    def remove(self, name: str) -> None:
        """Removes every collider with this name, and the joint with this id."""
        if colliders := self._scene.named(name):
            self.remove_colliders(colliders)
        if self._motion.physics and self._motion.physics.remove_joint(name):
            self._frames.sink.note("removed", {"joint": name})
            self._note_change()

    def remove_colliders(self, colliders: list[Collider]) -> None:
        self._scene.remove(colliders)
        self._motion.remove(colliders)
        for collider in colliders:
            self._frames.sink.note("removed", collider.address)
        self._note_change()

    def wake(self, name: str) -> None:
        for body in self._scene.bodies_named(name):
            if body.waiting:
                body.waiting = False
                if self._motion.physics and isinstance(body, DynamicBody):
                    self._motion.physics.wake(body)
                self._note_change()

    def set_velocity(self, body: Body, velocity: Point) -> None:
        if isinstance(body, CharacterBody | DynamicBody) and not body.gone:
            body.set_velocity(velocity)

    def _draw(self, result: PenResult) -> None:
        if isinstance(result, DrawnLine):
            name, line, length = result
            pen = self._pen.settings
            self.add(build_stroke(name, line, pen))
            points, mass = [list(point) for point in line], pen.density * pen.width * length
            self.emit(
                {"type": "stroke_added", "body": name, "points": points, "length": length, "mass": mass}
            )
        elif result:
            self.emit({"type": "stroke_refused", "reason": result})

    def _note_change(self) -> None:
        self.changed, self._motion.rest.ticks = True, 0
