"""Gives pyglet's `Joystick` and `Controller` devices that a script drives, and records the real ones."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import chain, count, repeat
from typing import Any
from weakref import WeakKeyDictionary

from ..controls import Input, joystick_of
from ..imports import ImportHook
from ..session import Session

_AXES = ("x", "y", "z", "rx", "ry", "rz")  # By their numbers in a script.
_COMPASS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))  # A one-control hat.
_SIGNS = {"POSITIVE": "+{}", "NEGATIVE": "-{}", "INVERTED": "{}~"}


class Joysticks:
    def __init__(self, session: Session) -> None:
        self._playing = session.playing
        self._plugged = {plug["plug"]: plug for plug in session.job["joysticks"]}
        self._open: list[Any] = []
        self._managers: WeakKeyDictionary[Any, None] = WeakKeyDictionary()
        self._real: dict[Any, int] = {}  # The real devices' numbers.
        self._played: list[Input] = []

    def install(self, hook: ImportHook) -> None:
        hook.after("pyglet.input", self._patch)

    def deliver(self, item: Input) -> None:
        if "joystick" in item:
            for device in list(self._open):
                if device.number == item["joystick"] and device.connected:
                    device.move(item)
        elif "unplug" in item:
            self._plugged.pop(item["unplug"], None)
            for device in self._open:
                device.connected &= device.number != item["unplug"]
            for manager in list(self._managers):
                if controller := manager.controllers.pop(item["unplug"], None):
                    manager.dispatch_event("on_disconnect", controller)
        elif item["plug"] not in self._plugged:
            plug = self._plugged[item["plug"]] = joystick_of(item)
            for manager in list(self._managers) if plug["mapping"] else ():
                controller = manager.controllers[plug["plug"]] = self._controller(plug)
                manager.dispatch_event("on_connect", controller)

    def read(self) -> list[Input]:
        played, self._played = self._played, []
        return played

    def _patch(self, module: Any) -> None:
        self._base = base = module.base
        self._device = _device_class(base, self._open)
        if self._playing:
            with suppress(OSError):  # The machine has no input devices, or keeps them from this user.
                self._find_real(module)
            self._plugged = {plug["plug"]: plug for plug in self._played if "plug" in plug}

        def plugs() -> list[Input]:
            return [self._plugged[number] for number in sorted(self._plugged)]

        def controllers() -> dict[int, Any]:
            return {plug["plug"]: self._controller(plug) for plug in plugs() if plug["mapping"]}

        module.get_tablets = lambda display=None: []
        module.get_devices = lambda display=None: [self._device(plug) for plug in plugs()]
        module.get_joysticks = lambda display=None: [base.Joystick(self._device(plug)) for plug in plugs()]
        if not hasattr(module, "ControllerManager"):  # Controllers came with pyglet 2.
            return
        managers = self._managers

        class ControllerManager(base.ControllerManager):  # type: ignore[misc, name-defined]
            def __init__(self, display: Any = None) -> None:
                self.controllers, managers[self] = controllers(), None

            def get_controllers(self) -> list[Any]:
                return list(self.controllers.values())

        module.ControllerManager = ControllerManager
        module.get_controllers = lambda display=None: list(controllers().values())

    def _controller(self, plug: Input) -> Any:
        mapping = import_module("pyglet.input.controller")._parse_mapping(f",,{plug['mapping']}")
        names = {"guid": plug["guid"], "name": plug["name"]}
        return self._base.Controller(self._device(plug), {**mapping, **names})

    def _find_real(self, module: Any) -> None:
        controllers = []
        if hasattr(module, "ControllerManager"):
            self._real_manager = manager = module.ControllerManager()
            manager.push_handlers(on_connect=self._add_controller, on_disconnect=self._remove_controller)
            controllers = manager.get_controllers()
        for controller in controllers:
            self._add_controller(controller)
        for joystick in module.get_joysticks():
            if all(joystick.device.name != controller.device.name for controller in controllers):
                self._add_real(joystick.device, None)

    def _add_controller(self, controller: Any) -> None:
        self._add_real(controller.device, controller)

    def _remove_controller(self, controller: Any) -> None:
        if controller.device in self._real:
            self._played.append({"unplug": self._real.pop(controller.device)})

    def _add_real(self, device: Any, controller: Any) -> None:
        number = self._real[device] = next(free for free in count() if free not in self._real.values())
        controls, base = device.get_controls(), self._base
        buttons = [control for control in controls if isinstance(control, base.Button)]
        absolute = [one for one in controls if isinstance(one, base.AbsoluteAxis) and one.min != one.max]
        hats = [control for control in absolute if control.name in ("hat", "hat_x", "hat_y")]
        spare = count(len(_AXES))
        axes = {
            control: _AXES.index(control.name) if control.name in _AXES else next(spare)
            for control in absolute
            if control not in hats
        }

        def note(part: str, index: int, control: Any, raw: Any) -> None:
            value = _hat_value(hats) if part == "hat" else _level(control) if part == "axis" else float(raw)
            self._played.append({"joystick": number, part: index, "value": value})

        parts = [("button", index, control) for index, control in enumerate(buttons)]
        parts += [("axis", index, control) for control, index in axes.items()]
        for part, index, control in [*parts, *(("hat", 0, control) for control in hats)]:
            control.push_handlers(on_change=partial(note, part, index, control))
        guid = controller.guid if controller and re.fullmatch("[0-9a-f]{32}", controller.guid) else "0" * 32
        self._played.append(
            {
                "plug": number,
                "name": (controller or device).name or "",
                "buttons": len(buttons),
                "axes": max(axes.values(), default=-1) + 1,
                "hats": min(len(hats), 1),
                "guid": guid,
                "mapping": _mapping_text(controller, axes) if controller else "",
            }
        )
        device.open()


def _device_class(base: Any, opened: list[Any]) -> Any:
    class ScriptedDevice(base.Device):  # type: ignore[misc]
        """Has the controls that Linux gives a pad. Like a real device, it is heard only while it is open."""

        def __init__(self, plug: Input) -> None:
            super().__init__(None, plug["name"])
            self.number, self.connected, self._guid = plug["plug"], True, plug["guid"]
            self.id_product = f"0x{self._guid[18:20]}{self._guid[16:18]}"
            triggers = re.findall(r"trigger:\+?a(\d+)", plug["mapping"])  # pyglet takes these to start at 0.
            self._buttons = [base.Button(f"button {index}") for index in range(plug["buttons"])]
            self._axes = [
                base.AbsoluteAxis(name, *((0, 2) if str(index) in triggers else (-1, 1)))
                for index, name in zip(range(plug["axes"]), chain(_AXES, repeat(None)))
            ]
            self._hat = [base.AbsoluteAxis(name, -1, 1) for name in ("hat_x", "hat_y") if plug["hats"]]
            for control in (*self._buttons, *self._hat):
                control._value = 0

        def get_controls(self) -> list[Any]:
            return [*self._buttons, *self._axes, *self._hat]

        def get_guid(self) -> str:
            return str(self._guid)

        def open(self, window: Any = None, exclusive: bool = False) -> None:
            super().open(window, exclusive)
            opened.append(self)

        def close(self) -> None:
            super().close()
            opened[:] = [device for device in opened if device is not self]

        def move(self, item: Input) -> None:
            if item.get("button") in range(len(self._buttons)):
                self._buttons[item["button"]].value = int(item["value"])
            elif item.get("axis") in range(len(self._axes)):
                axis = self._axes[item["axis"]]
                axis.value = item["value"] + (axis.min + 1)
            elif item.get("hat") == 0:  # pyglet knows of no other.
                for control, value in zip(self._hat, item["value"]):
                    control.value = value

    return ScriptedDevice


def _level(axis: Any) -> float:
    level: float = 2 * (axis.value - axis.min) / (axis.max - axis.min) - 1
    return round(max(-1.0, min(1.0, -level if axis.inverted else level)), 4)


def _hat_value(controls: list[Any]) -> list[int]:
    value = {control.name: control for control in controls if control.value is not None}
    if hat := value.get("hat"):
        point = (
            hat.value // 4500 if hat.max > len(_COMPASS) else hat.value - hat.min
        )  # Windows: 1/100 degree.
        return list(_COMPASS[point]) if 0 <= point < len(_COMPASS) else [0, 0]
    return [round(_level(value[name])) if name in value else 0 for name in ("hat_x", "hat_y")]


def _mapping_text(controller: Any, axes: dict[Any, int]) -> str:
    """Writes a real controller's mapping as SDL does, with the numbers that its axes have in a script."""
    numbers = dict(enumerate(map(axes.get, controller._axis_controls)))
    parts = []
    for name, relation in controller._mapping.items():
        kind = getattr(relation, "control_type", None)
        index = numbers.get(relation.index) if kind == "axis" else getattr(relation, "index", None)
        if kind and index is not None:
            form = _SIGNS.get(getattr(getattr(relation, "sign", None), "name", ""), "{}")
            parts.append(
                f"{name}:{form.format({'button': 'b', 'axis': 'a', 'hat0': 'h0.'}[kind] + str(index))}"
            )
    return ",".join(parts)
