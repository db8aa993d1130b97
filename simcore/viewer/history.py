"""The history of named values, such as variables, kept as their changes."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from simcore.replay.tables import same_value

Key = tuple[str | None, str]  # A body's id, or None for the world, and a name.


class Change(NamedTuple):
    tick: int
    key: Key
    value: Any  # None if it is gone.


class History:
    """A growing list of changes, in rising order of tick for each key."""

    def __init__(self) -> None:
        self.changes: list[Change] = []
        self._values: dict[Key, Any] = {}

    def latest(self, key: Key) -> Any:
        return self._values.get(key)

    def update(self, tick: int, values: Iterable[tuple[Key, Any]]) -> None:
        """Records those of the values that are new."""
        for key, value in values:
            if not same_value(self._values.get(key), value):
                self.changes.append(Change(tick, key, value))
                self._values[key] = value
            if value is None:
                self._values.pop(key, None)

    def replace(self, tick: int, values: Mapping[Key, Any]) -> None:
        """Records every value that there is at a tick. Any other is gone."""
        self.update(tick, (dict.fromkeys(self._values) | dict(values)).items())


def as_series(changes: Iterable[Change]) -> list[tuple[str | None, str, list[int], list[Any]]]:
    """Groups changes by key: each key's owner and name, then its ticks, then its values."""
    series: dict[Key, tuple[list[int], list[Any]]] = {}
    for tick, key, value in changes:
        ticks, values = series.setdefault(key, ([], []))
        ticks.append(tick)
        values.append(value)
    return [(*key, *columns) for key, columns in series.items()]
