"""The history of a run's variables."""

from collections.abc import Iterator

from simcore.model.variables import Value
from simcore.replay.replay import Replay, reader_of
from simcore.replay.tables import Tables, apply_changes, by_tick, same_value
from simcore.replay.trace import Run, Trace

VarKey = tuple[str | None, str]  # A body's id, or None for the world, and the variable's name.
VarChanges = dict[VarKey, Value | None]


def var_changes(run: Run) -> Iterator[tuple[int, VarChanges]]:
    """Yields each tick at which variables change, with their new values; None for one that is gone.

    This is far quicker than walking a replay's frames.
    """
    return _in_replay(run) if isinstance(run, Replay) else _in_trace(run)


def _in_replay(replay: Replay) -> Iterator[tuple[int, VarChanges]]:
    reader = reader_of(replay)
    tables: Tables = {}
    for chunk in reader.chunks():
        for tick, changes in by_tick(reader.log(chunk, "vars")).items():
            if tick >= chunk.first:  # What comes before only restates the chunk before.
                found: VarChanges = {}
                for (owner, name), value in changes.items():
                    if name is None:
                        found.update(dict.fromkeys((owner, each) for each in tables.get(owner, ())))
                    else:
                        found[owner, name] = value
                tables = apply_changes(tables, changes)
                yield tick, found


def _in_trace(trace: Trace) -> Iterator[tuple[int, VarChanges]]:
    last: VarChanges = {}
    for frame in trace.frames():
        now: VarChanges = {(None, name): value for name, value in frame.vars.items()}
        for body, state in frame.bodies.items():
            now.update(((body, name), value) for name, value in state.vars.items())
        if changes := {
            key: now.get(key) for key in last | now if not same_value(last.get(key), now.get(key))
        }:
            yield frame.tick, changes
        last = now
