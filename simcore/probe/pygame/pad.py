"""The state of one joystick, and what SDL makes of it as a game controller."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ..controls import Input, joystick_of

# A controller's parts by their names in a mapping, in the order of SDL's numbers.
AXES = ("leftx", "lefty", "rightx", "righty", "lefttrigger", "righttrigger")
BUTTONS = (
    *(
        "a",
        "b",
        "x",
        "y",
        "back",
        "guide",
        "start",
        "leftstick",
        "rightstick",
        "leftshoulder",
        "rightshoulder",
    ),
    *("dpup", "dpdown", "dpleft", "dpright", "misc1", "paddle1", "paddle2", "paddle3", "paddle4", "touchpad"),
)
FULL = 32768  # An axis runs from -FULL to FULL - 1.

_RANGES = {"": (-FULL, FULL - 1), "+": (0, FULL - 1), "-": (0, -FULL)}
_HAT_BITS = {1: (1, 1), 2: (0, 1), 4: (1, -1), 8: (0, -1)}  # To which of x and y, and its sign.
_SOURCE = re.compile(r"([+-]?)([abh])(\d+)(?:\.([1248]))?(~?)")


class Pad:
    def __init__(self, plug: Input) -> None:
        self.plug = plug = joystick_of(plug)
        self.mapping = dict(re.findall(r"([^,:]+):([^,]*)", plug["mapping"]))
        triggers = {self.mapping.get(name) for name in AXES[4:]}
        self.values: dict[str, list[Any]] = {
            "button": [0] * plug["buttons"],
            "axis": [-FULL if f"a{number}" in triggers else 0 for number in range(plug["axes"])],
            "hat": [(0, 0)] * plug["hats"],
        }

    def move(self, part: str, number: int, value: Any) -> bool:
        """Gives a button, an axis or a hat a script's value, and returns whether that changed it."""
        if part == "axis":
            value = min(round(value * FULL), FULL - 1)
        before = self.values[part][number]
        self.values[part][number] = tuple(value) if part == "hat" else int(value)
        return bool(self.values[part][number] != before)

    def controller_axis(self, name: str) -> int:
        for sign, share in self._sources(name):
            low, high = _RANGES["+" if "trigger" in name else sign]
            if value := low + int(round(share * (high - low), 6)):
                return value
        return 0

    def controller_button(self, name: str) -> bool:
        return any(share >= 0.5 for _, share in self._sources(name))

    def _sources(self, name: str) -> Iterator[tuple[str, float]]:
        """Yields each binding's half of the controller's part, and how far along it is, from 0 to 1."""
        for sign in _RANGES:
            if not (source := _SOURCE.fullmatch(self.mapping.get(sign + name, ""))):
                continue
            half, kind, number, bit, inverted = source.groups()
            values = self.values[{"a": "axis", "b": "button", "h": "hat"}[kind]]
            if int(number) >= len(values):
                continue
            value = values[int(number)]
            if kind == "a":
                low, high = _RANGES[half][:: -1 if inverted else 1]
                if 0 <= (share := (value - low) / (high - low)) <= 1:
                    yield sign, share
            elif value if kind == "b" else bit and value[_HAT_BITS[int(bit)][0]] == _HAT_BITS[int(bit)][1]:
                yield sign, 1.0
