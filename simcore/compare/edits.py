"""The edits that turn one scenario into another, and the scenarios that lie between the two."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import count, groupby
from typing import Any

from simcore.compare.formatting import format_value, spell_number
from simcore.compare.renames import renamed_items
from simcore.errors import ReplayError
from simcore.model.base import each
from simcore.model.character import Hero
from simcore.replay.replay import Replay

Data = dict[str, Any]

_MAX_POINT_EDITS = 4  # If more of a line's points than this differ, the whole line is one edit.
_MIN_LIKE_EDITS = 5  # So many of the same change to the script are one edit.
_POINT_LISTS = ("stroke", "curve", "line", "polygon", "points", "bezier")
# In these tables, the key that is present says which kind of thing the table is.
_TAGGED_BY_KEY = ("script", "shape", "path", "win", "lose", "when", "all", "any", "not", "once")


@dataclass(frozen=True)
class Edit:
    """One value that differs between two scenarios. None stands for an absent value."""

    path: str
    old: Any
    new: Any

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path,)

    def __str__(self) -> str:
        if self.old is None or self.new is None:
            value, verb = (self.new, "added") if self.old is None else (self.old, "removed")
            return f"{self.path} {verb}" + ("" if _id(value) else f" ({format_value(value)})")
        return f"{self.path} {format_value(self.old)} → {format_value(self.new)}"


@dataclass(frozen=True)
class LikeEdits(Edit):
    """The same change to many inputs of the script, which is tried and told as one edit."""

    members: tuple[str, ...]
    text: str

    @property
    def paths(self) -> tuple[str, ...]:
        return self.members

    def __str__(self) -> str:
        return self.text


_Pick = Callable[[Edit], Any]


class Edits:
    """The edits between the scenarios of two replays. `expect` is no input, so it is left out."""

    def __init__(self, a: Replay, b: Replay) -> None:
        self.all: list[Edit] = []
        self._numbers: list[int] = []  # For each single difference, in the order found, its place in `all`.
        if a.reader.header.scenario != b.reader.header.scenario:
            self._old, self._new = _inputs(a), _inputs(b)
            single: list[Edit] = []
            _merge(self._old, self._new, "", "", single.append)
            self._group(single)

    def undoing(self, numbers: Collection[int]) -> Data:
        """Returns the second scenario with these edits undone. It need not be valid."""
        order = iter(self._numbers)
        return dict(
            _merge(self._old, self._new, "", "", lambda e: e.old if next(order) in numbers else e.new)
        )

    def _group(self, single: list[Edit]) -> None:
        keys = [_likeness(edit) for edit in single]
        alike: dict[object, list[Edit]] = {}
        for key, edit in zip(keys, single, strict=True):
            alike.setdefault(key, []).append(edit)
        places: dict[object, int] = {}
        for key, edit in zip(keys, single, strict=True):
            if key is None or len(alike[key]) < _MIN_LIKE_EDITS:
                self._numbers.append(len(self.all))
                self.all.append(edit)
                continue
            if key not in places:
                places[key] = len(self.all)
                self.all.append(_join(alike[key], *key, len(self._new["script"])))
            self._numbers.append(places[key])


def _likeness(edit: Edit) -> tuple[str, int | str] | None:
    """Returns the key of an input that an edit changes and how, or None if it is no edit to the script."""
    if not (match := re.fullmatch(r"script\[\d+\]\.?(.*)", edit.path)):
        return None
    if not match[1]:
        return "", "added" if edit.old is None else "removed" if edit.new is None else "replaced"
    if type(edit.old) is int and type(edit.new) is int:
        return match[1], edit.new - edit.old
    return match[1], f"{format_value(edit.old)} → {format_value(edit.new)}"


def _join(edits: list[Edit], key: str, change: int | str, inputs: int) -> LikeEdits:
    every = bool(key) and len(edits) == inputs
    subject = "every input" if every else f"{len(edits):,} inputs"
    if key == "tick" and isinstance(change, int):
        shift = f"{spell_number(abs(change))} tick{'s' if abs(change) > 1 else ''}"
        text = f"{subject} {'is' if every else 'are'} {shift} {'later' if change > 0 else 'sooner'}"
    elif key:
        text = f"`{key}` {f'{change:+,}' if isinstance(change, int) else change} in {subject}"
    else:
        text = f"{subject} {change}"
    return LikeEdits("script", None, None, tuple(edit.path for edit in edits), f"script ({text})")


def _inputs(replay: Replay) -> Data:
    data = dict(replay.reader.header.scenario)
    with suppress(ReplayError):  # What is still valid gains the defaults of keys that are newer than it.
        data = replay.scenario.to_data()
        if replay.scenario.level.hero_start():
            data["level"].setdefault("hero", Hero().to_data())
    data.pop("expect", None)
    if isinstance(program := data.get("program"), dict):  # A stored replay has none of this machine's paths.
        data["program"] = {
            key: value for key, value in program.items() if key not in ("run", "cwd", "python", "saves")
        }
    return data


def _merge(old: Any, new: Any, path: str, key: str, pick: _Pick) -> Any:
    """Walks both values, and builds one that has what `pick` returns wherever they differ."""
    if old == new:
        return new
    if key in ("tiles", "shape") and {type(old), type(new)} == {dict, list}:
        return _merge(each(old), each(new), path, key, pick)
    if isinstance(old, dict) and isinstance(new, dict) and _same_kind(old, new, key):
        parts = ((k, _merge(old.get(k), new.get(k), f"{path}.{k}".lstrip("."), k, pick)) for k in new | old)
        return {k: value for k, value in parts if value is not None}
    if isinstance(old, list) and isinstance(new, list):
        if key in ("bodies", "joints") and all(map(_id, old + new)):
            return _merge_by_id(old, new, path, pick)
        if key == "rows" and len(old) == len(new):
            return [
                _merge_row(a, b, f"{path}[{n}]", pick) for n, (a, b) in enumerate(zip(old, new, strict=True))
            ]
        if all(isinstance(item, dict) for item in old + new) or _few_points_differ(old, new, key):
            items = (_merge(a, b, f"{path}[{n}]", key, pick) for n, a, b in _align(old, new))
            return [item for item in items if item is not None]
    return pick(Edit(path, old, new))


def _same_kind(old: Data, new: Data, key: str) -> bool:
    """Tells whether two tables can be merged key by key. A circle that became a box is one edit."""
    return key not in _TAGGED_BY_KEY or old.keys() <= new.keys() or new.keys() <= old.keys()


def _id(item: Any) -> str | None:
    return str(item["id"]) if isinstance(item, dict) and "id" in item else None


def _merge_by_id(old: list[Data], new: list[Data], path: str, pick: _Pick) -> list[Data]:
    after = {item["id"]: item for item in new}
    renamed = {was: name for name, was in renamed_items(old, new).items()}
    before = {renamed.get(item["id"], item["id"]): item for item in old}
    was, order = [name for name in before if name in after], [name for name in after if name in before]
    lead = before if was != order and pick(Edit(path, was, order)) is was else after
    names = list(lead)
    other = list(after if lead is before else before)
    for place, name in enumerate(other):  # Order decides ties, so each goes back where it was.
        if name not in lead:
            names.insert(names.index(other[place - 1]) + 1 if place else 0, name)
    items = {
        name: _merge(before.get(name), after.get(name), f"{path}.{name}", "", pick) for name in after | before
    }
    return [items[name] for name in names if items[name] is not None]


def _merge_row(old: str, new: str, path: str, pick: _Pick) -> str:
    """Merges a row of tiles. Each run of changed cells is one edit, named by its first column."""
    if old == new or len(old) != len(new):
        return str(_merge(old, new, path, "", pick))
    row, start = [], 0
    for _, cells in groupby(a == b for a, b in zip(old, new, strict=True)):
        end = start + len(list(cells))
        row.append(_merge(old[start:end], new[start:end], f"{path}[{start}]", "", pick) or "")
        start = end
    return "".join(row)


def _few_points_differ(old: list[Any], new: list[Any], key: str) -> bool:
    if key not in _POINT_LISTS or not all(isinstance(item, list) for item in old + new):
        return False
    return len(old) == len(new) and sum(a != b for a, b in zip(old, new, strict=True)) <= _MAX_POINT_EDITS


def _align(old: list[Any], new: list[Any]) -> Iterator[tuple[int, Any, Any]]:
    """Pairs the items of two lists, each with its index in the new list, or else in the old."""
    if old and (isinstance(old[0], list) or _changed_alike(old, new)):
        yield from zip(count(), old, new, strict=False)
        return
    for i, j in _matches(old, new, (_full_key, _key_without_tick, _kind_key)):
        yield i or 0 if j is None else j, None if i is None else old[i], None if j is None else new[j]


def _changed_alike(old: list[Data], new: list[Data]) -> bool:
    """Tells whether most inputs that differ from those in their places do so in one way."""
    pairs = list(zip(old, new, strict=False))
    if len(old) != len(new) or any("tick" not in a or a.keys() != b.keys() for a, b in pairs):
        return False
    edits = (Edit(f"script[0].{key}", a[key], b[key]) for a, b in pairs for key in a if a[key] != b[key])
    most = max(Counter(map(_likeness, edits)).values(), default=0)
    return most >= max(_MIN_LIKE_EDITS, 0.9 * sum(a != b for a, b in pairs))


def _matches(
    old: list[Data], new: list[Data], keys: tuple[Callable[[Data], str], ...], i: int = 0, j: int = 0
) -> Iterator[tuple[int | None, int | None]]:
    """Matches items by the first key, and what lies between those by the next, and so on."""
    if not keys or not old or not new:
        yield from ((i + n, None) for n in range(len(old)))
        yield from ((None, j + n) for n in range(len(new)))
        return
    matcher = SequenceMatcher(None, [keys[0](item) for item in old], [keys[0](item) for item in new])
    for tag, i0, i1, j0, j1 in matcher.get_opcodes():
        if tag == "equal":
            yield from zip(range(i + i0, i + i1), range(j + j0, j + j1), strict=True)
        else:
            yield from _matches(old[i0:i1], new[j0:j1], keys[1:], i + i0, j + j0)


def _full_key(item: Data) -> str:
    return json.dumps(item)


def _key_without_tick(item: Data) -> str:
    return _full_key({**item, "tick": None})


def _kind_key(item: Data) -> str:
    return " ".join(item) if "tick" in item else ""
