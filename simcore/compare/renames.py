"""Finds the bodies of a program that only changed their names, which come from the program's own code."""

from collections import defaultdict

from simcore.compare.verdicts import Divergence
from simcore.replay.replay import Replay, reader_of

_Start = tuple[int, ...]  # A body's first tick and pose.


def renamed_bodies(a: Replay, b: Replay) -> list[Divergence]:
    """Pairs the ids that only one run has, where they appear at the same tick and pose."""
    old, new = _starts(a), _starts(b)
    vacant: dict[_Start, list[str]] = defaultdict(list)
    for body, start in old.items():
        if body not in new:
            vacant[start].append(body)
    found = []
    for body, start in new.items():
        if body not in old and vacant[start]:
            was = vacant[start].pop(0)
            found.append(Divergence(start[0], was, "id", was, body))
    return found


def _starts(replay: Replay) -> dict[str, _Start]:
    reader, starts = reader_of(replay), dict[str, _Start]()
    for chunk in reader.chunks():
        for (body, first, _), track in zip(chunk.tracks, reader.tracks(chunk), strict=True):
            starts.setdefault(body, (first, *track[:, 0].tolist()))
    return starts
