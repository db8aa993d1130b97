"""What each body and each variable of a run did, in a form that is quick to match."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from xxhash import xxh3_64

from simcore.model.variables import Value, full_name
from simcore.probe.capture.notes import ADDED, TEMPORARY, WORD, unnumbered, word_hash
from simcore.replay.replay import Replay
from simcore.replay.run import VarKey

History = tuple[tuple[int, Value | None], ...]  # Each tick at which a variable changed, and its new value.

_NUMBERED = re.compile(r".*#\d+(?=$|[.\[])")
_WHOLE_FLOAT = re.compile(r"(?<=\d)\.0\b")


@dataclass
class Thing:
    """A body, or a numbered object that is not one."""

    start: tuple[int, ...] | None = None  # Its first tick and pose.
    size: object = None  # Its first.
    motion: int | None = None  # A hash of all its poses.
    variables: dict[str, History] = field(default_factory=dict)  # By what each adds to its name.


class Histories:
    def __init__(self, run: Replay, last: int) -> None:
        """Reads a run. What comes after the tick `last` has no part in matching."""
        self.things = _bodies(run, last)
        self.keys: dict[str, VarKey] = {}  # The variables, here and below, are by their full names.
        self.owners: dict[str, str] = {}
        self.raw: dict[str, list[tuple[int, Value | None]]] = {}
        by_key: dict[VarKey, list[tuple[int, Value | None]]] = {}
        for tick, changes in run.var_changes():
            for key, value in changes.items():
                by_key.setdefault(key, []).append((tick, value))
        self.by_key = by_key
        for key, history in by_key.items():
            name = full_name(*key)
            self.keys[name], self.raw[name] = key, history
        self.variables = {name: _plain(history, last) for name, history in self.raw.items()}
        for name, (body, _) in self.keys.items():
            numbered = _NUMBERED.match(name)
            if owner := body or (numbered and numbered[0]):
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


def class_of(name: str) -> str:
    """Returns `Goomba` for `Goomba#3`, and nothing for a name that has no class in it."""
    return name.rpartition("#")[0].rpartition(".")[2] if unnumbered(name).endswith("#*") else ""


def _plain(history: list[tuple[int, Value | None]], last: int) -> History:
    """Returns a history in which equal numbers are the same, whatever their types."""
    found: list[tuple[int, Value | None]] = []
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
    for _, name, key, size in run.property_changes():
        if key == "size" and name in things and things[name].size is None:
            things[name].size = tuple(size or ())
    return things
