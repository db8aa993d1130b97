"""What each body and each variable of a run did, in a form that is quick to match."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import nan
from typing import Any

from xxhash import xxh3_64

from simcore.model.variables import Value, full_name
from simcore.probe.capture.notes import ADDED, TEMPORARY, WORD, unnumbered, word_hash
from simcore.replay.poses import TickWindow
from simcore.replay.replay import Replay
from simcore.replay.run import VarChanges, VarKey

Changes = list[tuple[int, Value | None]]  # Each tick at which a variable changed, and its new value.
History = tuple[tuple[int, Value | None], ...]  # The same, spelt one way and ready to be hashed.

_NUMBERED = re.compile(r".*#\d+(?=$|[.\[])")
_WHOLE_FLOAT = re.compile(r"(?<=\d)\.0\b")


@dataclass
class Thing:
    """A body, or a numbered object that is not one."""

    start: tuple[int, ...] | None = None  # Its first tick and pose.
    end: int | None = None  # One past its last tick.
    size: object = None  # Its first.
    motion: int | None = None  # A hash of all its poses.
    variables: dict[str, History] = field(default_factory=dict)  # By what each adds to its name.

    @property
    def first_tick(self) -> int:
        ticks = (history[0][0] for history in self.variables.values() if history)
        return self.start[0] if self.start else min(ticks, default=0)


class Histories:
    def __init__(self, run: Replay, last: int) -> None:
        """Reads a run. What comes after the tick `last` has no part in matching."""
        self.things = _bodies(run, last)
        self.keys: dict[str, VarKey] = {}  # The variables, here and below, are by their full names.
        self.owners: dict[str, str] = {}
        self.raw: dict[str, Changes] = {}
        by_key: dict[VarKey, Changes] = {}
        for tick, changes in run.var_changes():
            for key, value in changes.items():
                by_key.setdefault(key, []).append((tick, value))
        self.by_key = by_key
        for key, history in by_key.items():
            name = full_name(*key)
            self.keys[name], self.raw[name] = key, history
        self.variables = {name: _plain(history, last) for name, history in self.raw.items()}
        for name, key in self.keys.items():
            if owner := owner_of(key):
                self.owners[name] = owner
                self.things.setdefault(owner, Thing()).variables[name[len(owner) :]] = self.variables[name]
        notes = run.program_facts.get("capture", {})
        self.added, self.temporaries, self._words = (
            set(notes.get(key, ())) for key in (ADDED, TEMPORARY, WORD)
        )
        code = run.fingerprints or {}
        self.classes = {re.split("[:.]", name)[-1] for name, one in code.items() if one.kind == "class"}
        self.classes |= {class_of(name) for name in self.things} - {""}

    @property
    def knows_words(self) -> bool:
        return bool(self._words)

    def mentions(self, text: str) -> bool:
        """Whether the code has this text or name. If the run does not say, whether a variable ever had it."""
        return word_hash(text) in self._words if self._words else text in self._texts

    @cached_property
    def _texts(self) -> set[object]:
        return self.classes | {value for history in self.variables.values() for _, value in history}


def owner_of(key: VarKey) -> str:
    """Returns the name of the thing that a variable belongs to, or nothing."""
    body, name = key
    return body or (numbered[0] if (numbered := _NUMBERED.match(name)) else "")


def class_of(name: str) -> str:
    """Returns `Goomba` for `Goomba#3`, and nothing for a name that has no class in it."""
    return name.rpartition("#")[0].rpartition(".")[2] if unnumbered(name).endswith("#*") else ""


def _plain(history: Changes, last: int) -> History:
    """Returns a history in which equal numbers are the same, whatever their types."""
    found: Changes = []
    for tick, value in history:
        if isinstance(value, str) and value.startswith(("[", "{")):
            value = _WHOLE_FLOAT.sub("", value)
        if tick <= last and value != (found[-1][1] if found else None):
            found.append((tick, value))
    return tuple(found)


def _bodies(run: Replay, last: int) -> dict[str, Thing]:
    things: dict[str, Thing] = {}
    hashes: dict[str, xxh3_64] = {}
    ends: dict[str, int] = {}
    for chunk in run.reader.chunks():
        for (name, first, _), track in zip(chunk.tracks, run.reader.tracks(chunk), strict=True):
            if name not in things:
                things[name], hashes[name] = Thing((first, *track[:3, 0].tolist())), xxh3_64()
            if first <= last:  # Two runs may end their chunks at different ticks, which must not show.
                hashes[name].update(b"" if ends.get(name) == first else str(first).encode())
                hashes[name].update(track[:3, : last + 1 - first].T.astype("<i8").tobytes())
                ends[name] = first + track.shape[1]
    for name, thing in things.items():
        thing.motion = hashes[name].intdigest() if name in ends else None
        thing.end = ends.get(name)
    for _, name, key, size in run.property_changes():
        if key == "size" and name in things and things[name].size is None:
            things[name].size = tuple(size or ())
    return things


class View(Replay):
    """A replay as it is compared. Its frames keep their own names."""

    def __init__(
        self, run: Replay, names: dict[str, str], history: dict[VarKey, Changes], shown_from: dict[str, float]
    ) -> None:
        super().__init__(run.reader)
        self._names, self._history, self._shown_from = names, history, shown_from

    def var_changes(self) -> Iterator[tuple[int, VarChanges]]:
        by_tick: dict[int, VarChanges] = defaultdict(dict)
        for key, changes in self._history.items():
            for tick, value in changes:
                by_tick[tick][key] = value
        return iter(sorted(by_tick.items()))

    def property_changes(self) -> Iterator[tuple[int, str, str, Any]]:
        for tick, body, key, value in super().property_changes():
            if (start := self._shown_from.get(body, 0)) <= self.ticks:
                yield max(tick, int(start)), self._names.get(body, body), key, value

    def body_names(self) -> set[str]:
        shown = (name for name in super().body_names() if self._shown_from.get(name, 0) <= self.ticks)
        return {self._names.get(name, name) for name in shown}

    def pose_windows(self, last: int) -> Iterator[TickWindow]:
        for window in super().pose_windows(last):
            for name in window.bodies.keys() & self._shown_from.keys():
                if self._shown_from[name] >= window.end:
                    del window.bodies[name]
                else:
                    window.bodies[name][: max(int(self._shown_from[name]) - window.first, 0)] = nan
            yield window.renamed(self._names)
