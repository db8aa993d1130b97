"""Turns inputs into pygame's events and key states, and a player's real events into inputs."""

from __future__ import annotations

from typing import Any

from ..controls import MODIFIERS, WHEEL, Controls, Input, InputTarget, pen_input, without_passing_moves
from ..keys import KEYS
from .events import EventQueue

_REPEAT = "key repeat"  # The timer's key.


class PygameInput(InputTarget):
    def __init__(self, pygame: Any, events: EventQueue) -> None:
        self._pygame, self._events = pygame, events
        super().__init__()
        self._codes = {
            name: getattr(pygame, f"K_{key.sdl}", 1 << 30 | key.scancode) for name, key in KEYS.items()
        }
        self._names = {code: name for name, code in self._codes.items()}
        self._repeat = (0, 0)  # The delay and the interval, in ms.
        self._last_mouse = (0, 0)
        self._typing = True
        self._player = Controls()  # The real keys that are down.
        self._fresh: dict[str, set[Any]] = {"press": set(), "release": set(), "down": set(), "up": set()}
        self._patch_keys(pygame.key)
        self._patch_mouse(pygame.mouse)
        pygame.joystick.get_count = lambda: 0  # A script cannot hold what a joystick does.

    def start_tick(self) -> None:
        for fresh in self._fresh.values():
            fresh.clear()

    def read_player(self) -> list[Input] | None:
        pygame = self._pygame
        inputs: list[Input] = []
        for event in self._events.real_get() if pygame.display.get_init() else ():
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                return None
            if event.type in (pygame.KEYDOWN, pygame.KEYUP):
                inputs += self._read_key(event)
            elif event.type == pygame.MOUSEMOTION:
                inputs.append(pen_input("move", event.pos))
            elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP) and event.button <= max(WHEEL):
                action = "down" if event.type == pygame.MOUSEBUTTONDOWN else "up"
                inputs.append(pen_input(action, event.pos, event.button))
        return without_passing_moves(inputs)

    def _read_key(self, event: Any) -> list[Input]:
        key = self._names.get(event.key) or (chr(event.key) if 0xA0 < event.key < 0xD800 else None)
        held = self._player.keys
        if key is None or (key in held) == (event.type == self._pygame.KEYDOWN):
            return []
        if key in held:
            held.remove(key)
            return [{"release": key}]
        typed = event.unicode
        if not typed.isalpha() and typed.isprintable() and typed not in ("", self._player.character(key)):
            return [{"text": typed}]  # The player's keyboard has this sign in another place.
        held.add(key)
        return [{"press": key}]

    def _press(self, key: str, character: str) -> None:
        if key in self._controls.keys:
            return
        self._controls.keys.add(key)
        self._fresh["press"].add(key)
        event = self._key_event(self._pygame.KEYDOWN, key, character)
        self._events.post(event)
        if character and character.isprintable() and self._typing:
            self._events.add(self._pygame.TEXTINPUT, text=character, window=None)
        delay, interval = self._repeat
        if delay:
            self._events.start_timer(_REPEAT, event, delay / 1000, interval / 1000, 0)

    def _release(self, key: str) -> None:
        if key in self._controls.keys:
            self._controls.keys.remove(key)
            self._fresh["release"].add(key)
            self._events.stop_timer(_REPEAT)
            self._events.post(self._key_event(self._pygame.KEYUP, key, self._controls.character(key)))

    def _key_event(self, kind: int, key: str, character: str) -> Any:
        scancode = KEYS[key].scancode if key in KEYS else 0
        return self._pygame.event.Event(
            kind,
            key=self._code(key),
            mod=self._modifiers(),
            unicode=character,
            scancode=scancode,
            window=None,
        )

    def _code(self, key: str) -> int:
        return int(self._codes.get(key) or ord(key))

    def _modifiers(self) -> int:
        held = self._controls.keys
        return sum(getattr(self._pygame, f"KMOD_{name}") for key, name in MODIFIERS.items() if key in held)

    def _use_mouse(self, item: Input) -> None:
        pygame, controls, add = self._pygame, self._controls, self._events.add
        moved, button = controls.move_mouse(item), item.get("button", 1)
        common = {"pos": controls.mouse, "touch": False, "window": None}
        if any(moved):
            add(pygame.MOUSEMOTION, rel=moved, buttons=tuple(map(int, _buttons(controls.buttons))), **common)
        if item["pen"] == "down":
            controls.buttons.add(button)
            self._fresh["down"].add(button)
            if button in WHEEL:
                turn = {"x": 0, "y": WHEEL[button], "precise_x": 0.0, "precise_y": float(WHEEL[button])}
                add(pygame.MOUSEWHEEL, flipped=False, touch=False, window=None, which=0, **turn)
            add(pygame.MOUSEBUTTONDOWN, button=button, **common)
        elif item["pen"] == "up":
            controls.buttons.discard(button)
            self._fresh["up"].add(button)
            add(pygame.MOUSEBUTTONUP, button=button, **common)

    def _patch_keys(self, module: Any) -> None:
        def state(keys: set[str]) -> _KeyState:
            return _KeyState({self._code(key) for key in keys}, {KEYS[k].scancode for k in keys if k in KEYS})

        def set_repeat(delay: int = 0, interval: int = 0) -> None:
            self._repeat = (delay, interval or delay)

        module.get_pressed = lambda: state(self._controls.keys)
        module.get_mods = self._modifiers
        module.get_focused = lambda: True
        module.set_repeat, module.get_repeat = set_repeat, lambda: self._repeat
        module.start_text_input = lambda: setattr(self, "_typing", True)
        module.stop_text_input = lambda: setattr(self, "_typing", False)
        if hasattr(module, "get_just_pressed"):
            module.get_just_pressed = lambda: state(self._fresh["press"])
            module.get_just_released = lambda: state(self._fresh["release"])

    def _patch_mouse(self, module: Any) -> None:
        controls, real_set_pos = self._controls, module.set_pos

        def get_rel() -> tuple[int, int]:
            (x, y), self._last_mouse = self._last_mouse, controls.mouse
            return controls.mouse[0] - x, controls.mouse[1] - y

        def set_pos(*at: Any) -> None:
            real_set_pos(*at)
            controls.move_mouse({"at": at if len(at) == 2 else at[0]})
            self._last_mouse = controls.mouse

        module.get_pos = lambda desktop=False: controls.mouse
        module.get_pressed = lambda num_buttons=3, desktop=False: _buttons(controls.buttons, num_buttons)
        module.get_focused = lambda: True
        module.get_rel, module.set_pos = get_rel, set_pos
        if hasattr(module, "get_just_pressed"):
            module.get_just_pressed = lambda: _buttons(self._fresh["down"], 5)
            module.get_just_released = lambda: _buttons(self._fresh["up"], 5)


class _KeyState:
    """Like pygame's own, it is indexed by key code and iterated by scancode."""

    def __init__(self, codes: set[int], scancodes: set[int]) -> None:
        self._codes, self._scancodes = codes, scancodes

    def __getitem__(self, code: int) -> bool:
        return code in self._codes

    def __len__(self) -> int:
        return 512

    def __iter__(self) -> Any:
        return (scancode in self._scancodes for scancode in range(len(self)))


def _buttons(down: set[int], count: int = 3) -> tuple[bool, ...]:
    return tuple(button in down and button not in WHEEL for button in range(1, count + 1))
