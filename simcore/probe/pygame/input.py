"""Turns inputs into pygame's events, and into what `pygame.key` and `pygame.mouse` report."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from ..controls import SIDEWAYS_WHEEL, WHEEL, Input, InputTarget, plugged_at_start
from ..keys import KEYS
from ..session import Session
from .events import EventQueue, after
from .joysticks import Joysticks
from .player import Player
from .windows import Windows

_TEXT_REPEAT = 0.5, 1 / 30  # The delay and the interval of a held key's text, in seconds, as on Windows.
_DOUBLE_CLICK = 0.5, 32  # SDL's limits, in seconds and px.
_BUTTONS = 1, 2, 3, 6, 7  # In the order of `mouse.get_pressed`.
_MODIFIERS = {
    f"{side} {key}": f"KMOD_{side[0]}{key}".upper()
    for side in ("left", "right")
    for key in ("shift", "ctrl", "alt", "meta")
}
_LOCKS = {"caps lock": "KMOD_CAPS", "numlock": "KMOD_NUM"}
_CONTROL_CODES = dict(zip("2@3[4\\5]6^7_8", ["", "", *"\x1b\x1b\x1c\x1c\x1d\x1d\x1e\x1e\x1f\x1f\x7f"]))
_OTHER_SCANCODE = 100  # For a key that a US keyboard lacks.


class PygameInput(InputTarget):
    """The state of the keys and the mouse changes when an input is delivered, before the game asks for it."""

    def __init__(self, pygame: Any, session: Session, events: EventQueue, windows: Windows) -> None:
        super().__init__()
        self._pygame, self._session, self._events, self._windows = pygame, session, events, windows
        self._codes = {
            name: getattr(pygame, f"K_{key.sdl}", 1 << 30 | key.scancode) for name, key in KEYS.items()
        }
        self._player = Player(pygame, events, self._controls, self._codes)
        self._joysticks = Joysticks(pygame, events)
        self._fresh: dict[str, set[Any]] = {"press": set(), "release": set(), "down": set(), "up": set()}
        self._pumps = 0  # In this tick.
        self._unicode: dict[str, str] = {}  # Of each key's last KEYDOWN.
        self._repeat = (0, 0)  # The delay and the interval of KEYDOWN, in ms.
        self._last_key = self._typing_key = ""  # Those whose KEYDOWN and whose text repeat.
        self._modifiers = 0
        self._moved = (0, 0)  # Since `get_rel`.
        self._clicks: dict[int, tuple[float, tuple[int, int], int]] = {}  # When, where and how many.
        version = tuple(pygame.version.vernum) if getattr(pygame, "IS_CE", False) else ()
        self._has_clicks, self._wheel_has_pos = version >= (2, 5, 7), version >= (2, 5, 8)
        self._patch_keys(pygame.key)
        self._patch_mouse(pygame.mouse)
        events.on_pump.append(self._pumped)
        if session.playing:
            events.on_clear.append(self._player.forget_taps)
        script = self._player.joysticks.find_at_start() if session.playing else session.job["joysticks"]
        for plug in plugged_at_start(script):
            self.deliver(plug)

    def read_player(self) -> list[Input] | None:
        return self._player.read(self._joysticks.is_open)

    def start_tick(self) -> None:
        self._pumps = 0
        self._forget_fresh()

    def _pumped(self) -> None:
        """What was "just" pressed lasts from one look at the events to the next."""
        self._pumps += 1
        if self._pumps == 2:
            self._forget_fresh()

    def _forget_fresh(self) -> None:
        for fresh in self._fresh.values():
            fresh.clear()

    def _use_joystick(self, item: Input) -> None:
        self._joysticks.deliver(item)

    def _press(self, key: str, character: str) -> None:
        pygame, events = self._pygame, self._events
        if key in self._controls.keys:
            return
        self._controls.keys.add(key)
        self._fresh["press"].add(key)
        self._modifiers |= getattr(pygame, _MODIFIERS.get(key, "KMOD_NONE"))
        self._modifiers ^= getattr(pygame, _LOCKS.get(key, "KMOD_NONE"))
        text = character if character.isprintable() and self._player.typing else ""
        self._unicode[key] = text[:1] or self._untyped_unicode(key)
        event = self._add_key_event(pygame.KEYDOWN, key)
        delay, interval = self._repeat
        if delay:
            self._last_key = key
            events.start_timer("key", event, delay / 1000, interval / 1000, 0)
        if key not in _MODIFIERS:
            events.stop_timer("text")
        if text:
            self._typing_key = key
            event = pygame.event.Event(pygame.TEXTINPUT, text=text, window=self._windows.focused)
            events.add(event.type, **event.dict)
            events.start_timer("text", event, *_TEXT_REPEAT, 0)

    def _release(self, key: str) -> None:
        if key not in self._controls.keys:
            return
        self._controls.keys.remove(key)
        self._fresh["release"].add(key)
        self._modifiers &= ~getattr(self._pygame, _MODIFIERS.get(key, "KMOD_NONE"))
        if key == self._last_key:
            self._events.stop_timer("key")
        if key == self._typing_key:
            self._events.stop_timer("text")
        self._add_key_event(self._pygame.KEYUP, key)

    def _add_key_event(self, kind: int, key: str) -> Any:
        fields = {
            "unicode": self._unicode[key],
            "key": self._code(key),
            "mod": self._modifiers,
            "scancode": _scancode(key),
            "window": self._windows.focused,
        }
        self._events.add(kind, **fields)
        return self._pygame.event.Event(kind, fields)

    def _untyped_unicode(self, key: str) -> str:
        """Returns the `unicode` that pygame makes up for a key that typed no text."""
        code, controls = self._code(key), self._controls
        if code > 127:
            return {"enter": "\r", "equals": "="}.get(key) or (key[1] if key[:1] + key[2:] == "[]" else "")
        if chr(code).isalpha():
            return chr(code & 31) if controls.holds("ctrl") else controls.cased(key)
        return _CONTROL_CODES.get(key, chr(code)) if controls.holds("ctrl") else chr(code)

    def _code(self, key: str) -> int:
        return int(self._codes.get(key) or ord(key))

    def _use_mouse(self, item: Input) -> None:
        pygame, controls, button = self._pygame, self._controls, item.get("button", 1)
        before, moved = controls.mouse, controls.move_mouse(item)
        if "at" not in item and "by" in item:
            controls.mouse = self._windows.nearest_inside(controls.mouse)
        if any(moved) or controls.mouse != before:
            self._add_motion(moved)
        if button in WHEEL or button in SIDEWAYS_WHEEL:
            if item["pen"] == "down":
                self._turn_wheel(button)
        elif item["pen"] == "down":
            controls.buttons.add(button)
            self._fresh["down"].add(button)
            self._count_click(button)
            self._add_click(pygame.MOUSEBUTTONDOWN, button)
        elif item["pen"] == "up":
            controls.buttons.discard(button)
            self._fresh["up"].add(button)
            self._add_click(pygame.MOUSEBUTTONUP, button)

    def _add_motion(self, moved: tuple[int, int]) -> None:
        self._moved = (self._moved[0] + moved[0], self._moved[1] + moved[1])
        held = tuple(map(int, _buttons(self._controls.buttons)[:3]))
        self._add_mouse_event(self._pygame.MOUSEMOTION, pos=self._controls.mouse, rel=moved, buttons=held)

    def _count_click(self, button: int) -> None:
        now, at = self._session.clock.now, self._controls.mouse
        then, there, count = self._clicks.get(button, (-math.inf, at, 0))
        near = (
            now - then < _DOUBLE_CLICK[0] and max(abs(a - b) for a, b in zip(at, there)) <= _DOUBLE_CLICK[1]
        )
        self._clicks[button] = now, at, count + 1 if near else 1

    def _add_click(self, kind: int, button: int) -> None:
        clicks = (
            {"clicks": self._clicks[button][2] if button in self._clicks else 1} if self._has_clicks else {}
        )
        self._add_mouse_event(kind, pos=self._controls.mouse, button=button, **clicks)

    def _turn_wheel(self, button: int) -> None:
        pygame, x, y = self._pygame, SIDEWAYS_WHEEL.get(button, 0), WHEEL.get(button, 0)
        for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP) if y else ():
            self._add_click(kind, button)
        place = {"pos": self._controls.mouse} if self._wheel_has_pos else {}
        turn = {"x": x, "y": y, "precise_x": float(x), "precise_y": float(y)}
        self._add_mouse_event(pygame.MOUSEWHEEL, flipped=False, **turn, **place)

    def _add_mouse_event(self, kind: int, **fields: Any) -> None:
        self._events.add(kind, **fields, touch=False, window=self._windows.focused)

    def _patch_keys(self, module: Any) -> None:
        @lru_cache(maxsize=64)
        def state(keys: frozenset[str]) -> _KeyState:
            down = set(map(_scancode, keys))
            return _KeyState(map(self._code, keys), module.ScancodeWrapper(n in down for n in range(512)))

        def set_typing(typing: bool) -> None:
            self._player.typing = typing
            if not typing:
                self._events.stop_timer("text")

        def set_repeat(delay: int = 0, interval: int = 0) -> None:
            if delay < 0 or interval < 0:
                raise ValueError("delay and interval must equal at least 0")
            self._repeat = (delay, interval or delay)

        module.set_repeat, module.get_repeat = set_repeat, lambda: self._repeat
        after(module, "start_text_input", lambda: set_typing(True))
        after(module, "stop_text_input", lambda: set_typing(False))
        self._events.on_quit += [set_repeat, lambda: set_typing(True)]
        module.get_pressed = lambda: state(frozenset(self._controls.keys))
        module.get_mods = lambda: self._modifiers
        module.set_mods = lambda modifiers: setattr(self, "_modifiers", modifiers)
        module.get_focused = lambda: True
        if hasattr(module, "get_just_pressed"):
            module.get_just_pressed = lambda: state(frozenset(self._fresh["press"]))
            module.get_just_released = lambda: state(frozenset(self._fresh["release"]))

    def _patch_mouse(self, module: Any) -> None:
        controls, real_set_pos, real_get_pressed = self._controls, module.set_pos, module.get_pressed

        def get_rel() -> tuple[int, int]:
            moved, self._moved = self._moved, (0, 0)
            return moved

        def get_pressed(*args: Any, **options: Any) -> tuple[bool, ...]:
            return _buttons(controls.buttons)[: len(real_get_pressed(*args, **options))]

        def set_pos(*at: Any) -> None:
            real_set_pos(*at)
            before = controls.mouse
            controls.move_mouse({"at": [int(part) for part in (at if len(at) == 2 else at[0])]})
            if controls.mouse != before and not self._windows.relative_mouse:
                self._add_motion((0, 0))  # SDL does not count a warp as movement.

        module.get_pos = lambda desktop=False: controls.mouse
        module.get_focused = lambda: True
        module.get_rel, module.get_pressed, module.set_pos = get_rel, get_pressed, set_pos
        if hasattr(module, "get_just_pressed"):
            module.get_just_pressed = lambda: _buttons(self._fresh["down"])
            module.get_just_released = lambda: _buttons(self._fresh["up"])


class _KeyState:
    """Wraps pygame's own type, which would look a key up in the layout of this machine's keyboard."""

    def __init__(self, codes: Iterable[int], real: Any) -> None:
        self._codes, self._real = frozenset(codes), real
        self.count, self.index = real.count, real.index

    def __getitem__(self, code: int) -> bool:
        return operator.index(code) in self._codes

    def __len__(self) -> int:
        return len(self._real)

    def __iter__(self) -> Any:
        return iter(self._real)

    def __contains__(self, value: object) -> bool:
        return value in self._real

    def __eq__(self, other: object) -> bool:
        return self._codes == other._codes if isinstance(other, _KeyState) else bool(self._real == other)

    def __hash__(self) -> int:
        return hash(self._real)

    def __repr__(self) -> str:
        return repr(self._real)

    def __deepcopy__(self, memo: object) -> _KeyState:
        return self


def _scancode(key: str) -> int:
    return KEYS[key].scancode if key in KEYS else _OTHER_SCANCODE


def _buttons(down: set[int]) -> tuple[bool, ...]:
    return tuple(button in down for button in _BUTTONS)
