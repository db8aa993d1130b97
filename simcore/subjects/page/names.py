"""Names the objects that `probe/web/state.js` follows, and turns their changes into bodies and variables.

An object is named for the path to it, as in `Main.player`. A member of a collection takes its author's label
if no sibling has it, and otherwise is numbered for life, as in `Goomba#3`. One that replaces another within
a tick takes its name.
"""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simcore.probe.capture.changes import Address, Changes
from simcore.probe.capture.values import from_plain, from_scalar
from simcore.probe.masking import MASK, Masker

_LONGEST_NAME = 80


class _Birth(NamedTuple):
    holder: int
    key: str | None
    label: str
    kind: str
    is_body: bool
    is_node: bool


@dataclass(slots=True)
class _Thing:
    name: str = ""
    body: str | None = None  # Whose its variables are,
    prefix: str = ""  # and what their names start with.
    family: tuple[str, str] | None = None  # Its collection and its kind, if it is numbered.
    is_constant: bool = False
    addresses: dict[str | None, list[Address]] = field(default_factory=dict)  # By key; its pose by None.


class Names:
    def __init__(self, watch: list[str], ignore: list[str], masker: Masker) -> None:
        self._changes, self._masker = Changes(watch, ignore), masker
        self._things = {0: _Thing()}
        self._taken: set[str] = set()
        self._counts = Counter[str]()

    def changes(self, frame: dict[str, Any]) -> dict[str, Any]:
        """Returns a tick's `bodies`, `gone`, `vars` and `notes`."""
        things, pending = self._things, self._changes.pending
        replaced: dict[tuple[str, str] | None, list[str]] = {}
        for number in list(things) if "reset" in frame else frame.get("died", []):
            thing = things.pop(number)
            pending.update((address, None) for some in thing.addresses.values() for address in some)
            self._taken.discard(thing.name)
            replaced.setdefault(thing.family, []).append(thing.name)
        things.setdefault(0, _Thing())
        for number, *facts in frame.get("born", ()):
            things[number] = self._name(_Birth(*facts), replaced)
        values: list[Any] = frame.get("values", [])
        for number, key, value in zip(values[::3], values[1::3], values[2::3], strict=True):
            thing = things[number]
            if type(value) in (int, float, bool) and len(addresses := thing.addresses.get(key, [])) == 1:
                pending[addresses[0]] = value  # The commonest change by far.
            else:
                self._set(thing, key, value)
        for number, *pose in frame.get("poses", ()):
            if None in (thing := things[number]).addresses:
                pending[thing.name, None] = tuple(map(float, pose))
        for why, number, key in frame.get("left_out", ()):
            self._changes.note(why, _joined(things[number].name, key or ""))
        return self._changes.take()

    def _name(self, birth: _Birth, replaced: dict[Any, list[str]]) -> _Thing:
        holder, key, kind = self._things[birth.holder], birth.key, self._masker.mask(birth.kind)
        own = self._masker.mask(birth.label if key is None else key)
        thing = _Thing(_joined(holder.name, own), is_constant=not birth.is_node and _is_constant(holder, own))
        if not own or thing.name in self._taken or len(thing.name) > _LONGEST_NAME:
            thing.family = holder.name, (own if key is None else "") or kind
            if names := replaced.get(thing.family):
                thing.name = names.pop(0)
            else:
                self._counts[thing.family[1]] += 1
                thing.name = f"{thing.family[1]}#{self._counts[thing.family[1]]}"
        self._taken.add(thing.name)
        if birth.is_body and not thing.is_constant:
            thing.body, thing.addresses[None] = thing.name, [(thing.name, None)]
        elif holder.body and not thing.family:
            thing.body, thing.prefix = holder.body, _joined(holder.prefix, own)
        else:
            thing.prefix = thing.name
        return thing

    def _set(self, thing: _Thing, key: str, value: Any) -> None:
        name, pending = _joined(thing.prefix, self._masker.mask(key)), self._changes.pending
        if isinstance(value, list):
            found = from_plain(self._masked(name, json.loads(value[0])))
        else:
            found = {"": from_scalar(self._masked(name, value))}
        is_held_back = key not in thing.addresses and _is_constant(thing, key)
        pending.update(dict.fromkeys(thing.addresses.get(key, ())))
        outputs: dict[Address, Any] = (
            {} if is_held_back else {(thing.body, name + end): one for end, one in found.items()}
        )
        thing.addresses[key] = list(outputs)
        pending.update(outputs)

    def _masked(self, name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._masked(name, item) for item in value]
        if isinstance(value, str):
            return MASK if self._masker.hides(name, value) else self._masker.mask(value)
        return value


def _joined(name: str, key: str) -> str:
    return f"{name}.{key}" if name and key and key[0] != "[" else name + key


def _is_constant(holder: _Thing, key: str) -> bool:
    """An upper-case global is left out until it changes, so that an edit to it counts only by its effect."""
    return holder.is_constant or (not holder.name and key.isupper() and len(key) > 2)
