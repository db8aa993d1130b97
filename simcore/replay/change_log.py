"""Packs a chunk's variables, properties or commands: each a list of values under a tick and a key.

The values of one key are stored together, and numbers as differences, so that a counter or a timer
deflates to almost nothing. No value is rounded.
"""

from collections.abc import Iterable
from functools import cache
from itertools import accumulate, chain, repeat
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, StrictBool, StrictInt, StrictStr, TypeAdapter

from simcore.engine.frames import Source
from simcore.replay.records import deflate, inflate

LogKind = Literal["vars", "properties", "commands"]
Entry = tuple[int, tuple[Any, ...], Any]  # A tick, a key and a value.

_MIN_COLUMN = 4  # Fewer values than this are stored as they are.
_NUMBER_TYPES = {"int": "<i8", "float": "<f8"}

_Number = StrictInt | Annotated[float, Field(strict=True, allow_inf_nan=False)]
_Point = tuple[_Number, _Number]
_Name = StrictStr | None

# What each log may hold: its keys, each with a column of values.
_SCHEMAS: dict[LogKind, Any] = {
    "vars": list[tuple[tuple[_Name, _Name], list[StrictBool | _Number | StrictStr | _Point | None]]],
    "properties": list[
        tuple[tuple[StrictStr, Literal["grounded", "climbing"]], list[StrictBool]]
        | tuple[tuple[StrictStr, Literal["touching"]], list[list[StrictStr]]]
        | tuple[tuple[StrictStr, Literal["prefab"]], list[StrictStr]]
        | tuple[tuple[StrictStr, Literal["size"]], list[_Point]]
        | tuple[tuple[StrictStr, None], list[None]]
    ],
    "commands": list[tuple[tuple[StrictInt, Source | None, StrictStr, _Name, _Name], list[Any]]],
}


def pack_log(entries: Iterable[Entry], first_tick: int) -> bytes:
    """Compresses entries that are in order of tick, from `first_tick` on."""
    indices: dict[tuple[Any, ...], int] = {}
    columns: list[list[Any]] = []
    order, offsets = [], []
    for tick, key, value in entries:
        index = indices.setdefault(key, len(columns))
        if index == len(columns):
            columns.append([])
        columns[index].append(value)
        order.append(index)
        offsets.append(tick - first_tick)
    return deflate(
        {
            "keys": list(zip(*indices, strict=True)),
            "counts": np.bincount(offsets).tolist(),
            "order": np.diff(order, prepend=0).tolist(),
            "values": [_pack_column(column) for column in columns],
        }
    )


def unpack_log(packed: bytes, ticks: range, kind: LogKind) -> list[Entry]:
    """Decompresses a log, and checks its keys and their columns. Raises ValueError if it is damaged."""
    try:
        log = inflate(packed)
        keys = zip(*log["keys"], strict=True)
        valid = _schema(kind).validate_python(
            list(zip(keys, map(_unpack_column, log["values"]), strict=True))
        )
        counts, order = log["counts"], list(accumulate(log["order"]))
        if len(counts) > len(ticks) or min(*counts, *order) < 0 or sum(counts) != len(order):
            raise ValueError("its parts do not match")
        columns = [column[::-1] for _, column in valid]
        entry_ticks = chain.from_iterable(map(repeat, ticks, counts))
        return [(tick, valid[n][0], columns[n].pop()) for tick, n in zip(entry_ticks, order, strict=True)]
    except (LookupError, TypeError, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None


@cache
def _schema(kind: LogKind) -> TypeAdapter[Any]:
    return TypeAdapter(_SCHEMAS[kind])


def _pack_column(values: list[Any]) -> object:
    if len(values) < _MIN_COLUMN or len(types := set(map(type, values))) > 1:
        return values
    kind = types.pop().__name__
    if kind in _NUMBER_TYPES:
        return {kind: np.diff(np.array(values, _NUMBER_TYPES[kind]).view("<i8"), prepend=0).tolist()}
    if kind == "tuple" and set(map(len, values)) == {2}:
        return {"pair": [_pack_column(list(part)) for part in zip(*values, strict=True)]}
    return values


def _unpack_column(column: Any) -> list[Any]:
    if not isinstance(column, dict):
        return list(column)
    ((kind, data),) = column.items()
    if kind == "pair":
        return list(zip(*map(_unpack_column, data), strict=True))
    return list(np.array(data, "<i8").cumsum().view(_NUMBER_TYPES[kind]).tolist())
