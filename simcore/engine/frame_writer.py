"""Writes each tick to a sink: every body's state, and whatever else has changed."""

from simcore.engine.character.body import CharacterBody
from simcore.engine.frames import STATE, Event, FrameSink
from simcore.engine.pen import PenTool
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Saved
from simcore.geometry.maths import Point


class FrameWriter:
    """Collects the events of the tick being made, and remembers what the sink was last told."""

    def __init__(self, sink: FrameSink, scene: Scene, pen: PenTool) -> None:
        self.sink, self._scene, self._pen = sink, scene, pen
        self.events: list[Event] = []
        self._scene_version = -1
        self._ids: list[str] | None = None
        self._hero_contacts: object = None
        self._drawing: tuple[int, int, Point] | None = None  # Which stroke, its count of points and its tip.

    def save(self) -> Saved:
        return self.events.copy(), self._scene_version, self._ids, self._hero_contacts, self._drawing

    def restore(self, saved: Saved) -> None:
        events, self._scene_version, self._ids, self._hero_contacts, self._drawing = saved
        self.events = events.copy()

    def write(self, states: bytes | None) -> None:
        """Ends the frame. `states` are those of the scene's recorded bodies, if the physics has them."""
        scene = self._scene
        if scene.version != self._scene_version:
            self._scene_version, states = scene.version, None
            self._write_ids()
        if scene.hero:
            self._write_contacts(scene.hero)
        if self._drawing or self._pen.touch:
            self._write_drawing()
        if self.events:
            for event in self.events:
                self.sink.note("events", event)
            self.events = []
        if states is None:
            states = (
                b"".join([STATE.pack(*body.state()) for body in scene.recorded]) if scene.recorded else b""
            )
        for character in reversed(scene.characters):
            states = STATE.pack(*character.state()) + states
        self.sink.frames(states, 1)

    def _write_ids(self) -> None:
        ids = [body.id for body in (*self._scene.characters, *self._scene.recorded)]
        if ids != self._ids:
            self._ids = ids
            self.sink.set_bodies(ids)

    def _write_contacts(self, hero: CharacterBody) -> None:
        contacts = hero.grounded, hero.climbing, hero.touching
        if contacts != self._hero_contacts:
            self._hero_contacts = contacts
            touching = list(dict.fromkeys(collider.body.id for collider in hero.touching))
            self.sink.note(
                "hero", {"grounded": hero.grounded, "climbing": hero.climbing, "touching": touching}
            )

    def _write_drawing(self) -> None:
        """Notes how the unfinished stroke has changed: the count of points that stay, and those after."""
        touch, written = self._pen.touch, self._drawing
        if touch is None:
            self._drawing = None
            self.sink.note("drawing", (0, []))
        elif written != (touch.number, len(touch.kept), touch.tip):
            self._drawing = touch.number, len(touch.kept), touch.tip
            stay = written[1] if written and written[0] == touch.number else 0
            tip = [touch.tip] if touch.tip != touch.kept[-1] else []
            self.sink.note("drawing", (stay, touch.kept[stay:] + tip))
