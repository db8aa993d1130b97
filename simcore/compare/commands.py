"""Finds what game code did differently, where that leaves no mark on a replay's hash."""

from collections.abc import Iterator
from typing import Any

from simcore.compare.renames import Renames
from simcore.compare.variables import is_drift
from simcore.compare.verdicts import Divergence
from simcore.engine.frames import Command
from simcore.errors import ReplayError
from simcore.replay.replay import Replay
from simcore.replay.tables import same_value

_Given = dict[tuple[int, str, str | None], list[Command]]  # By tick, action, and an event's type or a body.


def command_differences(a: Replay, b: Replay, renames: Renames, tolerance: float) -> list[Divergence]:
    """Lists, by tick, each spawn of another prefab, and each event's value or setting that differs."""
    logs = [[chunk.commands for chunk in run.reader.chunks()] for run in (a, b)]
    if logs[0] == logs[1]:
        return []
    try:
        return list(_differences(a, b, renames, tolerance))
    except (AttributeError, LookupError, TypeError, ValueError):
        names = " or ".join(run.label for run in (a, b))
        raise ReplayError(f"{names}: a stored command has a value that no game could give") from None


def _differences(a: Replay, b: Replay, renames: Renames, tolerance: float) -> Iterator[Divergence]:
    old, new = _given(a, {}), _given(b, renames)
    for place in sorted(old | new, key=lambda place: place[0]):
        (tick, action, name), sides = place, (old.get(place, []), new.get(place, []))
        if tick > min(a.ticks, b.ticks):
            return
        if action == "spawn":
            yield from _other_prefabs(tick, *sides, _prefabs(a) & _prefabs(b))
            continue
        if action == "setting":
            body, label = name, "settings"
            pairs = [[{one.key: one.value[0] for one in side} for side in sides]]
        else:
            body, label = None, f"events.{name}"
            pairs = _event_values(*sides, renames)
        for was, now in pairs:
            for key in was | now:
                values = was.get(key), now.get(key)
                if (key in was) != (key in now) or not (same_value(*values) or is_drift(*values, tolerance)):
                    yield Divergence(tick, body, f"{label}.{key}", *values)


def _given(replay: Replay, renames: Renames) -> _Given:
    given: _Given = {}
    for tick, command in replay.game_commands():
        target = command.target and renames.get(command.target, command.target)
        names = {"spawn": None, "emit": command.key, "setting": target}
        if command.action in names:
            given.setdefault((tick, command.action, names[command.action]), []).append(command)
    return given


def _prefabs(replay: Replay) -> set[str]:
    return set(replay.reader.header.scenario["level"].get("prefabs", ()))


def _other_prefabs(tick: int, old: list[Command], new: list[Command], kept: set[str]) -> Iterator[Divergence]:
    """Pairs one tick's spawns by place. Two names that only one level has each are a prefab's renaming."""
    if len(old) == len(new):  # Else the hash differs.
        ordered = (sorted(side, key=lambda one: (one.value["position"], one.key)) for side in (old, new))
        for was, now in zip(*ordered, strict=True):
            if was.key != now.key and kept & {was.key, now.key}:
                yield Divergence(tick, was.target, "prefab", was.key, now.key)


def _event_values(old: list[Command], new: list[Command], renames: Renames) -> list[list[dict[Any, Any]]]:
    """Pairs the values of one tick's events of a type, less those that both runs have in any order."""
    was, now = [one.value for one in old], []
    for command in new:
        renamed = {key: renames.get(value, value) for key, value in command.value.items()}
        if twins := [values for values in (renamed, command.value) if values in was]:
            was.remove(twins[0])
        else:
            now.append(renamed)
    return [list(pair) for pair in zip(was, now, strict=False) if len(was) == len(now)]
