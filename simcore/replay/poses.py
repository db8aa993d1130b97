"""Poses as columns of numbers. Stored ones are rounded, zigzagged second differences, deflated by byte."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.geometry.maths import DEGREES

STEPS = 256  # To the pixel, and to the degree.
FIELDS = ("x", "y", "angle", "vx", "vy", "spin", "grounded")

Track = NDArray[np.int64]  # Three rows, x, y and angle, with a column for each tick.
Table = NDArray[np.float64]  # A row for each tick and a column for each field. NaN is what was not recorded.

_WINDOW_TICKS = 256
_SCALE = np.array([STEPS, STEPS, STEPS * DEGREES])
_MAX_VALUE = float(1 << 59)  # So that second differences cannot overflow.


class PackedPoses(NamedTuple):
    """The keys of a chunk that hold its poses."""

    tracks: list[tuple[str, int, int]]  # A body, its first tick, and how many ticks.
    planes: int
    poses: bytes


def quantize(states: NDArray[np.float64], degrees: bool = False) -> NDArray[np.int64]:
    """Rounds states, given by tick and body, into a Track for each body. Angles are radians by default."""
    scale = STEPS if degrees else _SCALE
    scaled: NDArray[np.float64] = np.rint((states[:, :, :3] * scale).clip(-_MAX_VALUE, _MAX_VALUE))
    return scaled.astype(np.int64).transpose(1, 2, 0)


def pack_tracks(pieces: Iterable[tuple[str, int, Track]]) -> PackedPoses:
    """Joins and compresses pieces of track, each with its body and first tick, in rising order of tick.

    A body that is missing for a while starts another track.
    """
    groups: dict[tuple[str, int], list[Track]] = {}
    open_ends: dict[tuple[str, int], list[Track]] = {}  # By body, and the tick that would come next.
    for body, first, piece in pieces:
        group = open_ends.pop((body, first), None) or groups.setdefault((body, first), [])
        group.append(piece)
        open_ends[body, first + piece.shape[1]] = group
    tracks = [np.concatenate(group, axis=1) for group in groups.values()]
    index = [(*start, track.shape[1]) for start, track in zip(groups, tracks, strict=True)]
    return PackedPoses(index, *pack(tracks))


def pack(tracks: Sequence[Track]) -> tuple[int, bytes]:
    """Compresses tracks. Returns the number of byte planes, and the bytes."""
    if not tracks:
        return 0, zlib.compress(b"")
    values = np.concatenate([track.ravel() for track in tracks])
    starts = np.cumsum([0, *(track.shape[1] for track in tracks for _ in range(3))][:-1])
    for _ in range(2):
        firsts = values[starts]
        values[1:] = values[1:] - values[:-1]
        values[starts] = firsts
    zigzag = (values << 1) ^ (values >> 63)
    planes = (int(zigzag.max()).bit_length() + 7) // 8
    columns = zigzag.astype("<u8").view(np.uint8).reshape(-1, 8)
    # Matching only runs of one byte is quicker here than the usual search, and smaller too.
    deflate = zlib.compressobj(strategy=zlib.Z_RLE)
    blocks = [deflate.compress(columns[:, n].tobytes()) + deflate.flush(zlib.Z_BLOCK) for n in range(planes)]
    return planes, b"".join(blocks) + deflate.flush()


def unpack(planes: int, packed: bytes, counts: Sequence[int]) -> list[Track]:
    """Decompresses tracks of these lengths. Raises ValueError if the bytes do not match."""
    size = 3 * sum(counts)
    try:
        raw = zlib.decompressobj().decompress(packed, planes * size + 1)
    except zlib.error as error:
        raise ValueError(str(error)) from None
    columns = np.zeros((size, 8), np.uint8)
    columns[:, :planes] = np.frombuffer(raw, np.uint8).reshape(planes, size).T
    zigzag = columns.view("<i8").ravel()
    values = (zigzag >> 1) ^ -(zigzag & 1)
    tracks = np.split(values, np.cumsum(counts)[:-1] * 3) if counts else []
    return [track.reshape(3, -1).cumsum(axis=1).cumsum(axis=1) for track in tracks]


@dataclass
class TickWindow:
    """Some ticks of a run's bodies, as columns of numbers. Long runs are compared a window at a time."""

    first: int
    recorded: NDArray[np.bool_]  # Which of its ticks the run has a frame for.
    bodies: dict[str, Table] = field(default_factory=dict)

    @property
    def end(self) -> int:
        return self.first + len(self.recorded)

    def table(self, name: str) -> Table:
        if name not in self.bodies:
            self.bodies[name] = np.full((len(self.recorded), len(FIELDS)), np.nan)
        return self.bodies[name]

    def renamed(self, renames: Mapping[str, str]) -> "TickWindow":
        return replace(self, bodies={renames.get(name, name): rows for name, rows in self.bodies.items()})

    def put(self, name: str, first: int, rows: Table) -> None:
        """Stores those of a body's rows that fall within the window."""
        start, end = max(first, self.first), min(first + len(rows), self.end)
        if start < end:
            inside = rows[start - first : end - first]
            self.table(name)[start - self.first : end - self.first, : rows.shape[1]] = inside


def empty_windows(last: int) -> Iterator[TickWindow]:
    for first in range(0, last + 1, _WINDOW_TICKS):
        yield TickWindow(first, np.ones(min(_WINDOW_TICKS, last + 1 - first), np.bool_))
