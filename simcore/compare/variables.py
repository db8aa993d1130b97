"""Compares the variables of two runs."""

import heapq
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from math import dist
from operator import itemgetter
from typing import Any

from simcore.compare.verdicts import Divergence
from simcore.model.variables import full_name
from simcore.probe.masking import MASK, fits, is_secret, may_be_same
from simcore.replay.replay import Replay
from simcore.replay.run import Run, VarChanges, VarKey
from simcore.replay.tables import same_value


@dataclass
class VariableChanges:
    """How the variables differ. Each list has a variable's first difference, the earliest first."""

    changed: list[Divergence] = field(default_factory=list)  # Beyond the tolerance.
    drifted: list[Divergence] = field(default_factory=list)  # Within it, before any such change.
    one_sided: list[Divergence] = field(default_factory=list)  # The other run never has the variable.
    uncompared: list[Divergence] = field(default_factory=list)  # The same, where that run is a trace.
    masked: list[Divergence] = field(default_factory=list)  # Only a secret differs. These are never shown.

    @property
    def first(self) -> Divergence | None:
        """The first difference in a variable that both runs have."""
        return min(self.changed[:1] + self.drifted[:1], key=lambda found: found.tick, default=None)


def compare_variables(a: Run, b: Run, tolerance: float, renames: Mapping[str, str]) -> VariableChanges:
    """Compares over the ticks that both record. `renames` maps the ids of bodies in `b` to those in `a`."""
    values: tuple[VarChanges, VarChanges] = {}, {}
    dirty: VarChanges = {}  # Set since the last tick that both record.
    changed: dict[VarKey, Divergence] = {}
    drifted: dict[VarKey, Divergence] = {}
    masked: dict[VarKey, Divergence] = {}
    masks = any(isinstance(run, Replay) and not run.can_resimulate for run in (a, b))  # Only a program does.
    for tick, shared, *updates in _ticks(a, b, renames):
        for side, update in zip(values, updates, strict=True):
            side.update(update)
            dirty.update(update)
        if shared:
            for key in dirty:
                old, new = values[0].get(key), values[1].get(key)
                if key not in changed and not same_value(old, new):
                    found = drifted if is_drift(old, new, tolerance) else changed
                    found = masked if masks and _differs_in_secret(key[1], old, new) else found
                    found.setdefault(key, Divergence(tick, key[0], f"vars.{key[1]}", old, new))
            dirty.clear()
    result = VariableChanges(drifted=sorted(drifted.values(), key=_rank), masked=list(masked.values()))
    masked_names = [name for side in values for key in side if MASK in (name := full_name(*key))]
    owners = (
        {None, *(a.body_names() & {renames.get(body, body) for body in b.body_names()})} if changed else set()
    )
    for key, one in sorted(changed.items(), key=lambda item: _rank(item[1])):
        lacking = a if key not in values[0] else b if key not in values[1] else None
        if masks and isinstance(one.a, str) and MASK not in one.a:  # It may be from before masking.
            if key in masked or MASK in str(values[1].get(key)) or is_secret(key[1], one.a):
                result.masked.append(one)
                one = replace(one, a=MASK)
        if lacking is None:
            result.changed.append(one)
        elif any(fits(name, full_name(*key)) for name in masked_names):
            result.masked.append(one)
        elif key[0] in owners:  # Else the body is the difference.
            (result.one_sided if lacking.exhaustive else result.uncompared).append(one)
    return result


def _differs_in_secret(name: str, old: object, new: object) -> bool:
    """A golden from before masking has its secrets in clear text, and the new run may have none."""
    return may_be_same(old, new) or (isinstance(old, str) and new in (None, "") and is_secret(name, old))


def _ticks(a: Run, b: Run, renames: Mapping[str, str]) -> Iterator[tuple[int, bool, VarChanges, VarChanges]]:
    """Yields each tick that may bring a difference, whether both runs record it, and their changes."""
    recorded = [run.recorded_ticks for run in (a, b) if not run.exhaustive]
    streams = [
        ((tick, 0, changes) for tick, changes in a.var_changes()),
        ((tick, 1, _renamed(changes, renames)) for tick, changes in b.var_changes()),
        ((tick, 2, {}) for tick in sorted(set().union(*recorded))),
    ]
    last = min(a.ticks, b.ticks)
    for tick, group in groupby(heapq.merge(*streams, key=itemgetter(0)), itemgetter(0)):
        sides = {side: changes for _, side, changes in group}
        shared = tick <= last and all(tick in ticks for ticks in recorded)
        yield tick, shared, sides.get(0, {}), sides.get(1, {})


def _renamed(changes: VarChanges, renames: Mapping[str, str]) -> VarChanges:
    if not renames:
        return changes
    return {(body and renames.get(body, body), name): value for (body, name), value in changes.items()}


def is_drift(old: Any, new: Any, tolerance: float) -> bool:
    if isinstance(old, tuple) and isinstance(new, tuple):
        return dist(old, new) <= tolerance
    return {type(old), type(new)} in ({float}, {float, int}) and abs(old - new) <= tolerance


def _rank(found: Divergence) -> tuple[int, bool, bool]:
    """Orders by tick. Within one, a value that changed comes before one that is absent, the world's first."""
    return found.tick, found.a is None or found.b is None, found.body is not None
