"""Writes each tick to a sink: every body's state, and whatever else has changed."""

from simcore.engine.bodies import Body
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
        self.events: list[Event] = []  # One list for good: others add to it.
        self._scene_version = -1
        self._ids: list[str] | None = None
        self._contacts: dict[Body, object] = {}  # Of each character.
        self._drawing: tuple[int, int, Point] | None = None  # Which stroke, its count of points and its tip.
        if scene.vars:
            sink.note("vars", (None, scene.vars))
        for body in (*scene.characters, *scene.recorded):
            self.introduce(body)

    def save(self) -> Saved:
        return self.events.copy(), self._scene_version, self._ids, self._contacts.copy(), self._drawing

    def restore(self, saved: Saved) -> None:
        self.events[:], self._scene_version, self._ids, contacts, self._drawing = saved
        self._contacts = contacts.copy()

    def introduce(self, body: Body) -> None:
        """Notes what a new body starts with."""
        if body.prefab:
            self.sink.note("properties", (body.id, {"prefab": body.prefab}))
        if body.vars:
            self.sink.note("vars", (body.id, body.vars))

    def write(self, states: bytes | None) -> None:
        """Ends the frame. `states` are those of the scene's recorded bodies, if the physics has them."""
        scene = self._scene
        if scene.version != self._scene_version:
            self._scene_version, states = scene.version, None
            self._write_ids()
        rows = b""
        for character in scene.characters:
            rows += STATE.pack(character.x, character.y, 0.0, character.vx, character.vy, 0.0)
            if (character.grounded, character.climbing, character.touching) != self._contacts.get(character):
                self._write_contacts(character)
        if self._drawing or self._pen.touch:
            self._write_drawing()
        if self.events:
            for event in self.events:
                self.sink.note("events", event)
            self.events.clear()
        if scene.recorded:
            rows += states or b"".join([STATE.pack(*body.state()) for body in scene.recorded])
        self.sink.frames(rows, 1)

    def _write_ids(self) -> None:
        ids = [body.id for body in (*self._scene.characters, *self._scene.recorded)]
        if ids != self._ids:
            self._ids = ids
            self.sink.set_bodies(ids)
            self._contacts = {body: last for body, last in self._contacts.items() if not body.gone}

    def _write_contacts(self, body: CharacterBody) -> None:
        self._contacts[body] = body.grounded, body.climbing, body.touching
        touching = list(dict.fromkeys(collider.body.id for collider in body.touching))
        contacts = {"grounded": body.grounded, "climbing": body.climbing, "touching": touching}
        if body is self._scene.hero:
            self.sink.note("hero", contacts)
        else:
            self.sink.note("properties", (body.id, contacts))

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
