"""Puts a script's joysticks behind `pygame.joystick` and `pygame._sdl2.controller`."""

from __future__ import annotations

import weakref
from importlib import import_module
from itertools import count
from typing import Any

from ..controls import Input
from .events import EventQueue, after
from .pad import AXES, BUTTONS, FULL, Pad


class _Device(Pad):
    def __init__(self, plug: Input, instance_id: int) -> None:
        super().__init__(plug)
        self.instance_id, self.index, self.attached = instance_id, 0, True
        self.announced: set[str] = set()  # As in `Joysticks._started`.
        self.joysticks: weakref.WeakSet[Any] = weakref.WeakSet()  # Dropping the object closes the device.
        self.controllers: set[Any] = set()

    def as_controller(self) -> tuple[list[int], list[bool]]:
        return list(map(self.controller_axis, AXES)), list(map(self.controller_button, BUTTONS))


class _Handle:
    """What `Joystick` and `Controller` share. A run has no motors and no lights."""

    _device: _Device

    def rumble(self, low_frequency: float, high_frequency: float, duration: int) -> bool:
        return False

    def stop_rumble(self) -> None:
        pass

    def set_led(self, color: Any) -> bool:
        return False


class Joysticks:
    def __init__(self, pygame: Any, events: EventQueue) -> None:
        self._pygame, self._events = pygame, events
        self._devices: dict[int, _Device] = {}  # By the script's number, in the order of pygame's indexes.
        self._ids = count()
        self._started: set[str] = set()  # "JOY" and "CONTROLLER", while the game has them initialised.
        self._patch_joysticks(pygame.joystick)
        self._patch_controllers(import_module("pygame._sdl2.controller"))
        events.on_pump.append(self._announce)
        events.on_quit.append(lambda: self._stop("JOY", "CONTROLLER"))
        after(pygame, "init", pygame.joystick.init)

    def is_open(self, number: int) -> bool:
        device = self._devices.get(number)
        return bool(device and (device.joysticks or device.controllers))

    def deliver(self, item: Input) -> None:
        if "plug" in item:
            if item["plug"] not in self._devices:
                self._devices[item["plug"]] = _Device(item, next(self._ids))
                self._announce()
        elif "joystick" in item:
            if item["joystick"] in self._devices:
                part = next(part for part in ("button", "axis", "hat") if part in item)
                self._move(item["joystick"], part, item[part], item["value"])
        elif device := self._devices.get(item["unplug"]):
            for moved, values in Pad(device.plug).values.items():  # SDL lets go of everything.
                for number, rest in enumerate(values):
                    self._move(item["unplug"], moved, number, rest / FULL if moved == "axis" else rest)
            self._devices.pop(item["unplug"]).attached = False
            for kind in sorted(device.announced):
                if kind == "JOY" or device.controllers:
                    self._add(f"{kind}DEVICEREMOVED", instance_id=device.instance_id)

    def _add(self, name: str, **fields: Any) -> None:
        self._events.add(getattr(self._pygame, name), **fields)

    def _announce(self) -> None:
        for index, device in enumerate(self._devices.values()):
            for kind in sorted(self._started - device.announced):
                if kind == "JOY" or device.mapping:
                    device.announced.add(kind)
                    device.index = index
                    self._add(f"{kind}DEVICEADDED", device_index=index, guid=device.plug["guid"])

    def _stop(self, *kinds: str) -> None:
        self._started.difference_update(kinds)
        for device in self._devices.values():
            device.announced.difference_update(kinds)
            for kind in kinds:
                (device.joysticks if kind == "JOY" else device.controllers).clear()

    def _move(self, joystick: int, part: str, number: int, value: Any) -> None:
        device = self._devices[joystick]
        before = device.as_controller() if device.controllers else None
        if not (device.move(part, number, value) and self.is_open(joystick)):
            return
        if before:
            self._add_controller_events(device, *before)
        value, fields = device.values[part][number], {"instance_id": device.instance_id, part: number}
        if part == "button":
            self._add("JOYBUTTONDOWN" if value else "JOYBUTTONUP", joy=device.index, **fields)
        elif part == "hat":
            self._add("JOYHATMOTION", joy=device.index, **fields, value=value)
        else:
            scale = FULL if getattr(self._pygame, "IS_CE", False) else FULL - 1
            self._add("JOYAXISMOTION", joy=device.index, **fields, value=value / scale)

    def _add_controller_events(self, device: _Device, old_axes: list[int], old_buttons: list[bool]) -> None:
        axes, buttons = device.as_controller()
        for number, value in enumerate(axes):
            if value != old_axes[number]:
                self._add("CONTROLLERAXISMOTION", instance_id=device.instance_id, axis=number, value=value)
        for number, down in enumerate(buttons):
            if down != old_buttons[number]:
                name = "CONTROLLERBUTTONDOWN" if down else "CONTROLLERBUTTONUP"
                self._add(name, instance_id=device.instance_id, button=number)

    def _plugged(self, kind: str = "JOY") -> list[_Device]:
        if kind not in self._started:
            raise self._pygame.error(
                f"{'joystick' if kind == 'JOY' else 'gamecontroller'} system not initialized"
            )
        return list(self._devices.values())

    def _patch_joysticks(self, module: Any) -> None:
        plugged, error = self._plugged, self._pygame.error

        class Joystick(_Handle):
            _id: int

            def __new__(cls, id: int) -> Any:
                if not 0 <= id < len(plugged()):
                    raise error("Invalid joystick device number")
                device = plugged()[id]
                if not device.joysticks:
                    self = super().__new__(cls)
                    self._device, self._id = device, id
                    self.init()
                return next(iter(device.joysticks))

            def _read(self, part: str, number: int) -> Any:
                if not self.get_init():
                    raise error("Joystick not initialized")
                if not 0 <= number < len(self._device.values[part]):
                    raise error(f"Invalid joystick {part}")
                return self._device.values[part][number]

            def init(self) -> None:
                self._device.joysticks.add(self)

            def quit(self) -> None:
                self._device.joysticks.discard(self)

            def get_init(self) -> bool:
                return self in self._device.joysticks

            def get_ball(self, number: int) -> None:
                raise error("Invalid joystick trackball")

        getters = {
            "id": lambda self: self._id,
            "instance_id": lambda self: self._device.instance_id,
            "guid": lambda self: self._device.plug["guid"],
            "name": lambda self: self._device.plug["name"],
            "power_level": lambda self: "unknown",
            "numballs": lambda self: 0,
            "numaxes": lambda self: self._device.plug["axes"],
            "numbuttons": lambda self: self._device.plug["buttons"],
            "numhats": lambda self: self._device.plug["hats"],
            "axis": lambda self, number: self._read("axis", number) / FULL,
            "button": lambda self, number: self._read("button", number),
            "hat": lambda self, number: self._read("hat", number),
        }
        for name, getter in getters.items():
            setattr(Joystick, f"get_{name}", getter)
        module.Joystick = module.JoystickType = Joystick
        if hasattr(self._pygame, "Joystick"):
            self._pygame.Joystick = Joystick
        module.init, module.quit = lambda: self._started.add("JOY"), lambda: self._stop("JOY")
        module.get_init, module.get_count = lambda: "JOY" in self._started, lambda: len(plugged())

    def _patch_controllers(self, module: Any) -> None:
        pygame, plugged = self._pygame, self._plugged

        def is_controller(index: int) -> bool:
            return 0 <= index < len(plugged("CONTROLLER")) and bool(plugged("CONTROLLER")[index].mapping)

        class Controller(_Handle):
            def __init__(self, index: int) -> None:
                if not is_controller(index):
                    raise getattr(module, "error", pygame.error)(
                        "Index is invalid or not a supported joystick."
                    )
                self.id, self._device = index, plugged("CONTROLLER")[index]
                self.name = self._device.plug["name"]
                self.init()

            @classmethod
            def from_joystick(cls, joystick: Any) -> Controller:
                return cls(joystick.get_id())

            def as_joystick(self) -> Any:
                return pygame.joystick.Joystick(self.id)

            def init(self) -> None:
                self._device.controllers.add(self)

            def quit(self) -> None:
                self._device.controllers.discard(self)

            def get_init(self) -> bool:
                return self in self._device.controllers

            def attached(self) -> bool:
                return self._device.attached

            def get_axis(self, axis: int) -> int:
                return self._device.controller_axis(AXES[axis]) if 0 <= axis < len(AXES) else 0

            def get_button(self, button: int) -> bool:
                return 0 <= button < len(BUTTONS) and self._device.controller_button(BUTTONS[button])

            def get_mapping(self) -> dict[str, str]:
                return dict(self._device.mapping)

            def set_mapping(self, mapping: dict[str, str]) -> int:
                self._device.mapping = dict(mapping)
                return 0

        module.Controller, module.is_controller = Controller, is_controller
        module.init = lambda: self._started.update(("JOY", "CONTROLLER"))
        module.quit, module.get_init = lambda: self._stop("CONTROLLER"), lambda: "CONTROLLER" in self._started
        module.get_count = lambda: len(self._devices)
        module.name_forindex = lambda index: plugged()[index].plug["name"] if is_controller(index) else None
        kinds = [pygame.CONTROLLERAXISMOTION, pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP]
        module.set_eventstate = lambda on: (pygame.event.set_allowed if on else pygame.event.set_blocked)(
            kinds
        )
        module.get_eventstate, module.update = lambda: not pygame.event.get_blocked(kinds), lambda: None
