"""Runs a game's handlers in the tick, and records what they do."""

import logging
import sys
from collections.abc import Sequence
from math import inf
from typing import Any

from simcore import limits
from simcore.engine import bodies, world
from simcore.engine.commands import KeyChange, PenInput
from simcore.engine.frames import Command, Source
from simcore.engine.hooks import Phase
from simcore.engine.snapshot import Saved, restore_all, save_all
from simcore.errors import ScenarioError, SimulationError, closest_match
from simcore.geometry.bezier import flatten
from simcore.geometry.maths import Point
from simcore.model.inputs import EVENT_TYPES, PLACE_EVENT_TYPES, Curve, Pen, meaning_of
from simcore.model.level import names_in
from simcore.replay.frames import Event
from simcore.rng import SeededRandom
from simcore.subjects.game.actions import ACTIONS, POINT, WATCH, known_key
from simcore.subjects.game.dependencies import dependencies_of
from simcore.subjects.game.errors import game_error
from simcore.subjects.game.game import Game, Handler, Trigger
from simcore.subjects.game.touches import Side, TouchTracker
from simcore.subjects.game.views import Body, Contact, World, view_of
from simcore.usercode import CallTracker, Fingerprints, GameCode
from simcore.usercode.dependencies import Dependencies
from simcore.usercode.state import ModuleState

_INPUT, _TOUCH = Phase.INPUT, Phase.TOUCH  # Looking up an enum's member is slow.
_CURVE_TOLERANCE = 0.5  # px, within which `on_pen` follows a curve.


class LiveGame:
    """One run of a game's handlers. With `record_code`, it also records all that a replay needs of them."""

    def __init__(self, game: Game, seed: int, record_code: bool) -> None:
        self._code = game._code if record_code else None
        self.random = SeededRandom(seed)
        self.checks_module_state = True  # Whether `restore` refuses to leave such state as it is.
        self._take_handlers(game)
        self.touches = list(dict.fromkeys((h.names[0], h.names[1]) for h in self._on_touch))
        self._pointers: dict[int, Point] = {}  # Where those that are down are. Replaced, never altered.
        # These last for a tick at most, so a snapshot needs none of them.
        self.tick, self._phase = 0, Phase.INPUT
        self._running: Handler | None = None
        self._commands_given = self._events_handled = 0

    def _take_handlers(self, game: Game) -> None:
        self._game = game
        self.calls = CallTracker(self._code) if self._code else None
        self._module_state = ModuleState([handler.function for handler in game._handlers])
        self._each_tick, self._on_touch = self._with("each_tick"), self._with("on_touch")
        self.is_busy = bool(self._each_tick)
        self._on_event, self._on_key = self._with("on_event"), self._with("on_press", "on_release")
        self._on_pen = self._with("on_pen")

    def _with(self, *triggers: Trigger) -> list[Handler]:
        return [handler for handler in self._game._handlers if handler.trigger in triggers]

    def reload(self) -> bool:
        """Loads the code afresh, for a rewind to frame 0. Returns False if simcore did not load it."""
        if source := self._game._source:
            self._take_handlers(source.load())
        return source is not None

    def save(self) -> Saved:
        # Handlers can still read a hero that the scene no longer holds.
        removed = [self.hero] if self.hero and self.hero is not self.world.scene.hero else []
        return (
            self.random.state,
            self._pointers,
            save_all([self._touch_tracker, *removed]),
            self.calls and self.calls.snapshot(),
            self._module_state.marks(),
        )

    def restore(self, saved: Saved) -> None:
        self.random.state, self._pointers, parts, calls, marks = saved
        if self.checks_module_state:
            self._module_state.check(marks)
        restore_all(parts)
        self.tick, self.is_busy = 0, bool(self._each_tick or self._touch_tracker.on_tiles)
        if self.calls:
            self.calls.restore(calls)

    def start(self, world: world.World) -> None:
        self.world, self.hero = world, world.scene.hero
        self._view = World(self)
        world.commands.queues_inputs = bool(self._on_key or self._on_pen)
        world.commands.pen_only_points = bool(self._on_pen) and world.level.pen.strokes == 0
        self.names = world.scene.cache.get("names", world.level, lambda: names_in(world.level))
        self._touch_tracker = TouchTracker(self.touches, world.tiles)
        for handler in self._on_key:
            try:
                known_key(world, handler.names[0])
            except LookupError as error:
                raise ScenarioError(f"game: the handler `{handler.name}`: {error}") from None
        if self._code:
            self._warn_of_typos()
            if world.commands.pen_only_points:
                world.sink.note("commands", Command(Phase.INPUT.value, None, POINT, None, None, True))
            for a, b in self.touches:
                world.sink.note("commands", Command(Phase.INPUT.value, None, WATCH, None, a, b))

    def _warn_of_typos(self) -> None:
        """Warns of a name that is nearly one of the level's. It is no error: rules serve many levels."""
        for handler in (*self._each_tick, *self._on_touch, *self._on_event):
            is_event = handler.trigger == "on_event"
            known = {*EVENT_TYPES, *PLACE_EVENT_TYPES} if is_event else self.names.known
            for name in handler.names:
                if name in known or not (match := closest_match(name, known)) or self.names.comes_later(name):
                    continue
                if not (is_event and any(one.mentions(name) for one in self._game._handlers)):  # Its own.
                    message = "warning: the handler `%s`: nothing is named %r; did you mean %r?"
                    logging.getLogger("simcore").warning(message, handler.name, name, match)

    def fingerprints(self) -> Fingerprints | None:
        return self.calls.fingerprints() | self._game._data_fingerprints() if self.calls else None

    def dependencies(self, fingerprints: Fingerprints | None) -> Dependencies | None:
        return dependencies_of(self._game, fingerprints) if fingerprints and self._game._source else None

    def next_due(self, tick: int) -> float:
        if self._touch_tracker.on_tiles or self.world.commands.queued:
            return tick + 1
        return min((tick + 1 + -(tick + 2) % handler.every for handler in self._each_tick), default=inf)

    def must_judge(self, tick: int) -> bool:
        return self._touch_tracker.on_tiles

    def run_phase(self, phase: Phase, tick: int, contacts: Sequence[bodies.Contact] = ()) -> None:
        if tick != self.tick:
            self.tick, self._commands_given, self._events_handled = tick, 0, 0
        self._phase = phase
        if phase is _INPUT:
            if self.world.commands.queued:
                self._handle_inputs()
            if self._each_tick:
                self._handle_tick()
        elif phase is _TOUCH:
            if self._on_touch:
                self._handle_touches(contacts)
        elif self._on_event:
            self._handle_events()

    def give(self, action: str, body: bodies.Body | None, key: str | None, value: Any) -> None:
        """Carries out a handler's command. One on a body that has been removed does nothing."""
        if self._running is None:
            raise SimulationError("the world can be changed only from within a handler")
        if (body and body.gone) or (stored := ACTIONS[action](self.world, body, key, value)) is None:
            return
        self._commands_given += 1
        if self._commands_given >= limits.COMMANDS:
            raise SimulationError(
                f"the handlers have passed the limit of {limits.COMMANDS:,} changes in a tick"
            )
        if self._code:
            target = self.world.scene.colliders[-1].body if action == "spawn" else body
            command = Command(
                self._phase.value, _source(self._code), action, target.id if target else None, key, stored
            )
            self.world.sink.note("commands", command)

    def _handle_inputs(self) -> None:
        commands = self.world.commands
        queued, commands.queued = commands.queued, ()
        for item in queued:
            if isinstance(item, KeyChange):
                self._handle_key(*item)
            elif self._on_pen:
                for action, point in self._pen_actions(item):
                    for handler in self._on_pen:
                        if handler.names[0] == action:
                            self._call(handler, point)

    def _handle_key(self, character: bodies.Body | None, key: str, down: bool) -> None:
        for handler in self._on_key:
            if (handler.trigger == "on_press") == down and meaning_of(handler.names[0].lower()) == key:
                if not (character and character.gone):
                    self._call(handler, character and view_of(self, character))

    def _pen_actions(self, item: PenInput) -> list[tuple[str, Point]]:
        """Returns what an input means to `on_pen`. Only a pointer that is down can come up."""
        if not isinstance(item, Pen):
            first, *rest = points = (
                flatten(item.curve, _CURVE_TOLERANCE) if isinstance(item, Curve) else item.stroke
            )
            return [("down", first), *(("move", point) for point in rest), ("up", points[-1])]
        pointers = self._pointers = self._pointers.copy()
        last = pointers.pop(item.pointer, None)
        if item.at and item.pen in ("down", "move"):
            if last or item.pen == "down":
                pointers[item.pointer] = item.at
            return [("move" if last else item.pen, item.at)]
        return [("up", item.at or last)] if last and item.pen != "abort" else []

    def _handle_tick(self) -> None:
        for handler in self._each_tick:
            if self.tick % handler.every:
                continue
            if not handler.names:
                self._call(handler)
                continue
            for body in self._view.bodies(handler.names[0]):
                if not body.removed:
                    self._call(handler, body)

    def _handle_touches(self, contacts: Sequence[bodies.Contact]) -> None:
        begun = self._touch_tracker.update(contacts)
        tiles, self.is_busy = self.world.tiles.edits, bool(self._each_tick or self._touch_tracker.on_tiles)
        for handler in self._on_touch if begun else ():
            for first, second, normal in begun.get((handler.names[0], handler.names[1]), ()):
                if not (self._has_gone(first, tiles) or self._has_gone(second, tiles)):
                    self._call(handler, self._side(first), self._side(second), Contact(normal))

    def _has_gone(self, side: Side, tiles_before: dict[Any, str]) -> bool:
        """Tells whether a handler has removed one side of a contact, since the contacts were found."""
        if side.cell and not side.collider.gone:
            place = side.collider.address["layer"], side.cell
            return self.world.tiles.edits.get(place) != tiles_before.get(place)
        return side.collider.gone

    def _side(self, side: Side) -> Body:
        return view_of(self, side.collider.body, side.collider, side.cell)

    def _handle_events(self) -> None:
        events = self.world.commands.events  # Handlers may add to it.
        while self._events_handled < len(events):
            event = events[self._events_handled]
            self._events_handled += 1
            for handler in self._on_event:
                if handler.names[0] == event["type"]:
                    self._call(handler, Event(event))

    def _call(self, handler: Handler, *arguments: object) -> None:
        self._running = handler
        try:
            if self.calls:
                self.calls.call(handler.function, self.tick, self._view, *arguments)
            else:
                handler.function(self._view, *arguments)
        except (Exception, SystemExit) as error:
            failure = game_error(error, f"at tick {self.tick}, in the handler `{handler.name}`")
            failure.tick, failure.handler = self.tick, handler.name
            raise failure from None
        finally:
            self._running = None


def _source(code: GameCode) -> Source | None:
    """Returns the innermost place in the game's own files that the caller was reached from."""
    frame: Any = sys._getframe(2)
    while frame and frame.f_code is not LiveGame._call.__code__:
        if file := code.relative(frame.f_code.co_filename):
            return Source(file, frame.f_code.co_qualname.partition(".<locals>.<")[0], frame.f_lineno)
        frame = frame.f_back
    return None
