"""Plays a level for a search."""

import ast
import linecache
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import FrameType
from typing import Any, TypeVar

from simcore.engine.bodies import Body, Collider
from simcore.engine.cache import BuildCache
from simcore.engine.character.body import CharacterBody
from simcore.engine.scene import Scene
from simcore.geometry.convex import gap, middle, point_gap
from simcore.geometry.maths import Point
from simcore.model.scenario import Scenario
from simcore.model.variables import Value, full_name
from simcore.probe.coverage import counts, suites
from simcore.subjects.level.controls import uses_pen
from simcore.subjects.level.playthrough import LevelPlaythrough
from simcore.subjects.protocol import Controls, Coverage, Detail, Line, Scout
from simcore.usercode import CallTracker, GameCode

T = TypeVar("T")

PICKUP = "pickup {}"  # The name under which a scout's news tells that this collider was collected.
_CHARACTER_DEPTH = 1.0  # px, beyond which a character is inside a solid.


class _LineTracker(CallTracker):
    """Notes the statements that the handlers run. Those outside functions count as run when it loads."""

    def __init__(self, code: GameCode) -> None:
        super().__init__(code)
        self.root, self.statements, self.ran = Path(), dict[str, list[int]](), dict[Line, int]()
        self._starts: dict[Line, Line] = {}  # The statement that each line is part of.
        for path, file in code.files.items():
            self.root = path.parents[file.count("/")]
            tree = ast.parse("".join(linecache.getlines(str(path))))
            found = [one for node, name in suites(tree) for one in getattr(node, name) if counts(one)]
            self.statements[file] = sorted({one.lineno for one in found})
            for one in sorted(found, key=lambda one: one.lineno):
                lines = range(one.lineno, (one.end_lineno or 0) + 1)
                self._starts |= {(file, line): (file, one.lineno) for line in lines}
            functions = [one for one in found if isinstance(one, ast.FunctionDef | ast.AsyncFunctionDef)]
            inner = {node for one in functions for part in one.body for node in ast.walk(part)}
            self.ran |= {(file, one.lineno): 0 for one in found if one not in inner}

    def call(self, handler: Callable[..., T], tick: int, *args: Any) -> T:
        self._tick, outer = tick, sys.gettrace()
        sys.settrace(self._trace)
        try:
            return handler(*args)
        finally:
            sys.settrace(outer)

    def snapshot(self) -> Any:
        return self.ran

    def restore(self, saved: Any) -> None:
        self.ran = saved

    def _trace(self, frame: FrameType, event: str, _: object) -> Any:
        if not (file := self._code.relative(frame.f_code.co_filename)):
            return None
        if event == "line" and (line := self._starts.get((file, frame.f_lineno))) and line not in self.ran:
            self.ran = {**self.ran, line: self._tick}  # Not in place, so that a snapshot copies nothing.
        return self._trace


class LevelScout(LevelPlaythrough, Scout):
    def __init__(self, scenario: Scenario, cache: BuildCache | None) -> None:
        super().__init__(scenario, Detail.STATE, cache)
        self._joined = {frozenset(joint.bodies) for joint in scenario.level.joints if not joint.collide}
        controls, self._lines = super().controls(), None
        self._controls = controls if uses_pen(scenario) else controls._replace(pen=None)
        if code := self._code:  # State of its own may mislead a search, but cannot pass an ordinary run.
            code.checks_module_state = False
            code.calls = self._lines = _LineTracker(code._game._code)

    def coverage(self) -> Coverage:
        lines = self._lines
        return Coverage(lines.root, lines.statements, lines.ran) if lines else Coverage(Path(), {}, {})

    def take_news(self) -> tuple[Mapping[str, Point], Mapping[str, Value | None]]:
        scene = self.world.scene
        bodies = [body for body in (*scene.characters, *scene.recorded) if not body.gone]
        values = {full_name(body.id, key): value for body in bodies for key, value in body.vars.items()}
        values |= {PICKUP.format(collider.number): True for collider in self.world.rules.context.pickups}
        return {body.id: body.state()[:2] for body in bodies}, {**values, **scene.vars}

    def controls(self) -> Controls:
        return self._controls

    def overlaps(self) -> Iterator[tuple[str, str]]:
        for body, solid in _overlaps(self.world.scene) if self.tick else ():
            if frozenset((body.id, solid.id)) not in self._joined:
                kinds = f"{body.prefab or body.id} in {solid.prefab or solid.id}"
                yield kinds, f"{body.id} is inside {solid.id}"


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
