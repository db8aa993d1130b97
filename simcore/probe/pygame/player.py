"""Turns what a player does in a real pygame window into inputs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from importlib import import_module
from itertools import count
from string import punctuation
from types import SimpleNamespace
from typing import Any

from ..controls import SIDEWAYS_WHEEL, WHEEL, Controls, Input, pen_input, shortened
from .events import EventQueue
from .pad import Pad

_BUTTONS = 1, 2, 3, 6, 7  # pygame makes up 4 and 5 from the wheel.
_DIGITS = 5  # Enough to tell all the positions of an axis apart.


class Player:
    def __init__(self, pygame: Any, events: EventQueue, controls: Controls, codes: dict[str, int]) -> None:
        self.typing = True  # Whether the game takes text.
        self._pygame, self._events, self._controls = pygame, events, controls
        self.joysticks = RealJoysticks(pygame)
        self._names = {code: name for name, code in codes.items()}
        self._inputs: list[Input] = []
        self._closed = False
        self._held: dict[int, str] = {}  # By scancode.
        self._last_press: Input = {}  # While that key is down.
        self._at = (0, 0)

    def read(self, is_open: Callable[[int], bool]) -> list[Input] | None:
        self._collect()
        inputs, self._inputs = self._inputs, []
        return None if self._closed else shortened(inputs, self._controls) + self.joysticks.read(is_open)

    def forget_taps(self) -> None:
        """Drops the taps and clicks that the game has not been given yet, when it clears its events."""
        self._collect()
        kept: list[Input] = []
        for item in self._inputs:
            start = next((earlier for earlier in kept if _ends(item, earlier)), None)
            if start:
                kept.remove(start)
            else:
                kept.append(item)
        self._inputs = kept

    def _collect(self) -> None:
        pygame = self._pygame
        previous = None
        for event in self._events.real_get() if pygame.display.get_init() else ():
            if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                self._closed = True
            elif event.type == pygame.KEYDOWN:
                self._key_down(event)
            elif event.type == pygame.KEYUP and event.scancode in self._held:
                key = self._held.pop(event.scancode)
                self._inputs.append({"release": key})
                if key == self._last_press.get("press"):
                    self._last_press = {}
            elif event.type == pygame.TEXTINPUT:
                self._text(event.text, after_key=previous == pygame.KEYDOWN)
            else:
                self._mouse(event)
                self.joysticks.note(event)
            previous = event.type

    def _key_down(self, event: Any) -> None:
        code = event.key
        has_sign = 0xA0 < code < 0xD800 or (code < 128 and chr(code) in punctuation)
        key = self._names.get(code) or (chr(code).lower()[0] if has_sign else None)
        if key and event.scancode not in self._held:
            self._held[event.scancode] = key
            self._inputs.append({"press": key, **({"types": ""} if self.typing else {})})
            if not key.endswith((" shift", " ctrl", " alt", " meta")):
                self._last_press = self._inputs[-1]

    def _text(self, text: str, after_key: bool) -> None:
        """Text is a key's, or a held key's repeat, which the probe makes itself, or an input method's."""
        held = self._last_press
        if after_key and self._inputs and self._inputs[-1] is held:
            held["types"] = text
        elif not (held.get("types") or text.lower() == held.get("press", "").replace("space", " ")):
            self._inputs.append({"text": text})

    def _mouse(self, event: Any) -> None:
        pygame = self._pygame
        at = self._at = getattr(event, "pos", self._at)
        if event.type == pygame.MOUSEMOTION and (any(event.rel) or at != self._controls.mouse):
            self._inputs.append({**pen_input("move", at), "by": list(event.rel)})
        elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP) and event.button in _BUTTONS:
            action = "down" if event.type == pygame.MOUSEBUTTONDOWN else "up"
            self._inputs.append(pen_input(action, at, event.button))
        elif event.type == pygame.MOUSEWHEEL:
            for wheel, notches in ((WHEEL, event.y), (SIDEWAYS_WHEEL, event.x)):
                for button, way in wheel.items():
                    self._inputs += [pen_input("down", at, button), pen_input("up", at, button)] * (
                        notches * way
                    )


class RealJoysticks:
    """Reads the player's joysticks. It must be made before the stand-ins take the place of pygame's own."""

    def __init__(self, pygame: Any) -> None:
        self._pygame = pygame
        self._joystick = SimpleNamespace(**vars(pygame.joystick))
        self._controller = SimpleNamespace(**vars(import_module("pygame._sdl2.controller")))
        self._plugged: dict[int, tuple[Any, Pad]] = {}  # pygame's object and what is recorded, by number.
        self._events: list[Any] = []
        self._at_start: list[Input] | None = None
        self._changed = False

    def find_at_start(self) -> list[Input]:
        self._at_start = list(self._scan())
        return self._at_start

    def note(self, event: Any) -> None:
        pygame = self._pygame
        self._changed |= event.type in (pygame.JOYDEVICEADDED, pygame.JOYDEVICEREMOVED)
        if event.type in (pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP, pygame.JOYHATMOTION):
            self._events.append(event)

    def read(self, is_open: Callable[[int], bool]) -> list[Input]:
        """Returns what has changed. Only a joystick that the game has opened is followed."""
        inputs, self._at_start = self._at_start, None
        if inputs is None:  # Not at tick 0, where a `plug` means one that was there at the start.
            inputs = list(self._scan()) if self._changed or not self._controller.get_init() else []
        for number, (real, pad) in self._plugged.items():
            if is_open(number) and real.get_init():
                inputs += [
                    {"joystick": number, part: index, "value": value}
                    for part, index, value in self._readings(real)
                    if pad.move(part, index, value)
                ]
        self._events = []
        return inputs

    def _readings(self, real: Any) -> Iterator[tuple[str, int, Any]]:
        """The events come first, for a tap that is over within the tick."""
        for event in self._events:
            if event.instance_id == real.get_instance_id():
                if event.type == self._pygame.JOYHATMOTION:
                    yield "hat", event.hat, list(event.value)
                else:
                    yield "button", event.button, int(event.type == self._pygame.JOYBUTTONDOWN)
        yield from (("button", n, int(real.get_button(n))) for n in range(real.get_numbuttons()))
        yield from (("hat", n, list(real.get_hat(n))) for n in range(real.get_numhats()))
        yield from (("axis", n, round(real.get_axis(n), _DIGITS)) for n in range(real.get_numaxes()))

    def _scan(self) -> Iterator[Input]:
        self._changed = False
        self._joystick.init()
        self._controller.init()
        # pygame gives the same object for a joystick that is open, and `pygame.quit` closes them all.
        found = {index: self._joystick.Joystick(index) for index in range(self._joystick.get_count())}
        for number, (real, pad) in list(self._plugged.items()):
            same = (
                index
                for index, other in found.items()
                if other is real or (not real.get_init() and other.get_guid() == pad.plug["guid"])
            )
            if (index := next(same, None)) is None:
                del self._plugged[number]
                yield {"unplug": number}
            else:
                self._plugged[number] = found.pop(index), pad
        for index, real in found.items():
            number = next(number for number in count() if number not in self._plugged)
            plug = {"plug": number, **self._describe(real, index)}
            self._plugged[number] = real, Pad(plug)
            yield plug

    def _describe(self, real: Any, index: int) -> Input:
        known = self._controller.is_controller(index)
        mapping = self._controller.Controller(index).get_mapping() if known else {}
        return {
            "name": real.get_name(),
            "buttons": real.get_numbuttons(),
            "axes": real.get_numaxes(),
            "hats": real.get_numhats(),
            "guid": real.get_guid(),
            "mapping": ",".join(f"{name}:{source}" for name, source in mapping.items()),
        }


def _ends(item: Input, earlier: Input) -> bool:
    if "release" in item:
        return bool(earlier.get("press") == item["release"])
    return (earlier.get("pen"), item.get("pen")) == ("down", "up") and earlier.get("button") == item.get(
        "button"
    )
