"""Tests whether two moving pieces meet between one frame and the next."""

from collections.abc import Sequence
from itertools import pairwise

from simcore.geometry.convex import Convex, Pose, convex, gap
from simcore.geometry.hull import hull
from simcore.geometry.maths import TOUCH, norm, sincos

# A body's way through a tick: rows of time (from 0 to 1), x, y and angle, with even motion between them.
Track = Sequence[tuple[float, float, float, float]]

_FINEST = 0.02  # px. A turning piece that dips less deep than this into another may be missed.
_MAX_SAMPLES = 1000


def meet_in_passing(first: Convex, first_track: Track, second: Convex, second_track: Track) -> bool:
    """Tells whether pieces that start apart touch at some time. Each is given about its body's origin."""

    def placed(time: float) -> tuple[Convex, Convex]:
        return first.placed(_pose_at(first_track, time)), second.placed(_pose_at(second_track, time))

    one, other = placed(0.0)
    if (clearance := gap(one, other)) <= TOUCH:
        return False
    if len(first_track) == len(second_track) == 2 and not (_turns(first_track) or _turns(second_track)):
        (dx, dy), (ex, ey) = _shift(first_track), _shift(second_track)
        swept = hull([*one.points, *((x + dx - ex, y + dy - ey) for x, y in one.points)])
        return gap(convex(swept, one.radius), other) <= TOUCH
    # Conservative advancement: no gap can close faster than the fastest points move.
    speed, time = _top_speed(first, first_track) + _top_speed(second, second_track), 0.0
    while speed and (time := time + max(max(clearance, _FINEST) / speed, 1.0 / _MAX_SAMPLES)) < 1.0:
        if (clearance := gap(*placed(time))) <= TOUCH:
            return True
    return False


def _pose_at(track: Track, time: float) -> Pose:
    start, end = next(rows for rows in pairwise(track) if rows[1][0] > time)
    share = (time - start[0]) / (end[0] - start[0])
    _, x, y, angle = (a + (b - a) * share for a, b in zip(start, end, strict=True))
    sin, cos = sincos(angle)
    return Pose(x, y, cos, sin)


def _turns(track: Track) -> bool:
    return track[0][3] != track[-1][3]


def _shift(track: Track) -> tuple[float, float]:
    return track[-1][1] - track[0][1], track[-1][2] - track[0][2]


def _top_speed(piece: Convex, track: Track) -> float:
    """Returns the most that any of a piece's points moves in a tick, at its fastest."""
    reach = max(norm(*point) for point in piece.points)
    return max(
        (norm(x1 - x0, y1 - y0) + abs(a1 - a0) * reach) / (t1 - t0)
        for (t0, x0, y0, a0), (t1, x1, y1, a1) in pairwise(track)
        if t1 > t0
    )
