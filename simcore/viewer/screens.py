"""Where a run's pictures come from, which of them a page holds, and where two runs' differ."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL.Image import Image

from simcore.errors import SimcoreError
from simcore.geometry.boxes import box_of_boxes
from simcore.geometry.maths import Box
from simcore.probe.picture.messages import UNJUDGED, differences
from simcore.replay.replay import Replay
from simcore.replay.run import Run
from simcore.subjects import subject_behind
from simcore.viewer.film import Film, changed_cells, pixels_of
from simcore.viewer.run_data import window_of
from simcore.viewer.sketch import Sketcher

_MAX_PIXELS = 500_000_000  # Of the pictures that are spread over one run: 1,000 at 800 × 600.
_MAX_PICTURES = 2000
_SHORT_TICKS = 600  # A longer run has at most a picture for every other tick.
_MAX_BYTES = 16_000_000  # Past their share of this, pictures are dropped, except at the tick of interest.
_MAX_SKETCHED = 4096 * 4096  # px of a window.
_NEAR_TICKS = 30  # On each side of the tick of interest, every tick has a picture,
_SMOOTH_TICKS = 240  # and every other tick this far.
_CELL = 8  # px. Changed pixels are marked in squares of this size.
_MAX_REGIONS = 24  # More are marked as one.


class Source(NamedTuple):
    """Gives a run's pictures, as `Subject.pictures` does. One that is only a likeness has `info["kind"]`."""

    pictures: Callable[[Collection[int]], Iterator[tuple[int, Image]]]
    kind: str = ""

    def at(self, ticks: Sequence[int]) -> Iterator[Image | None]:
        """Yields the picture of each of some strictly rising ticks, or None where there is none."""
        found = self.pictures(ticks) if ticks else iter(())
        ahead = None
        for tick in ticks:
            ahead = ahead if ahead and ahead[0] >= tick else next(found, None)
            yield ahead[1] if ahead and ahead[0] == tick else None


def source_of(run: Run, folder: Path | None = None) -> Source | None:
    """A run that this process has just made is played again. Any other is redrawn, with `folder`'s images."""
    facts = window_of(run)
    if not facts.size:
        return None
    if subject := subject_behind(run):
        return Source(subject.pictures, "the game's own picture")
    if run.presentation.has_list and math.prod(facts.size) <= _MAX_SKETCHED:
        return Source(Sketcher(run, facts.size, facts.y_down, folder).pictures)
    return None


def golden_source(golden: Run, new: Run, until: int, folder: Path | None = None) -> Source | None:
    """The golden's own code is played, if it is found and it still makes the golden's run up to a tick."""
    from simcore.compare.exact_blame import as_recorded, run_beside
    from simcore.compare.grading import grade
    from simcore.compare.verdicts import Tolerance

    subject = subject_behind(new)
    if subject and window_of(golden).size and isinstance(golden, Replay) and isinstance(new, Replay):
        with suppress(SimcoreError):
            if not golden.live_scenario and (old := as_recorded(golden, new)):
                first = grade(golden, run_beside(golden, new, old, until), Tolerance()).first
                if not first or first.tick > until:
                    return Source(old.pictures, "its own code, run again")
    return source_of(golden, subject.folder if subject else folder)


def film_of(run: Run, folder: Path | None, focus: int | None = None, share: float = 1.0) -> Any:
    """Returns a run's pictures for a page, if it has any. `share` is of the usual limits."""
    film, ticks = Film(), _ticks(run, run.ticks, focus, share)
    if source := source_of(run, folder):
        for n, (tick, picture) in enumerate(zip(ticks, source.at(ticks), strict=True)):
            if picture and _fits(film.size, share, n / len(ticks), tick, (focus, run.ticks)):
                film.add(tick, picture, picture.info.get("kind", source.kind))
    return film.encode()


class Films(NamedTuple):
    golden: Any
    new: Any
    regions: list[tuple[int, list[Box]]]  # Where they differ from each tick on, in px of the window.


def films_of(golden: Run, new: Run, folder: Path | None, focus: int | None, share: float = 1.0) -> Films:
    """As `film_of`, for two runs at the same ticks. Where their pixels are the same, one picture serves."""
    if not (new_source := source_of(new, folder)):
        return Films(film_of(golden, folder, focus, share), None, [])
    ticks = sorted({*_ticks(new, max(golden.ticks, new.ticks), focus, share), golden.ticks, new.ticks})
    hashes = zip(golden.presentation.pixels(), new.presentation.pixels(), strict=False)
    same = {tick for tick, (was, now) in enumerate(hashes) if was == now != UNJUDGED and new_source.kind}
    own = [tick for tick in ticks if tick <= golden.ticks and tick not in same]
    until = min(max(focus or 0, own[0]) + _NEAR_TICKS, golden.ticks) if own else 0
    source = golden_source(golden, new, until, folder) if own else None
    olds, news = source.at(own) if source else iter(()), new_source.at([t for t in ticks if t <= new.ticks])
    before, after, regions = Film(), Film(), list[tuple[int, list[Box]]]()
    for n, tick in enumerate(ticks):
        now = next(news, None)
        was = now if tick in same else next(olds, None)
        if not _fits(before.size + after.size, share, n / len(ticks), tick, (focus, golden.ticks, new.ticks)):
            continue
        if now:
            after.add(tick, now, now.info.get("kind", new_source.kind))
        if was and (source or not own):
            kind = "the same pixels" if was is now or not source else was.info.get("kind", source.kind)
            before.add(tick, was, kind)
        regions.append((tick, _regions(was, now) if was and now and was is not now else []))
    return Films(before.encode(), after.encode(), regions)


def _ticks(run: Run, last: int, focus: int | None, share: float) -> list[int]:
    share *= subject.pictures_share if (subject := subject_behind(run)) else 1
    count = share * min(_MAX_PIXELS / math.prod(window_of(run).size or (1, 1)), _MAX_PICTURES)
    ticks = {*range(0, last, max(math.ceil(last / count), 1 if last <= _SHORT_TICKS else 2)), last}
    if focus is not None:
        for reach, step in ((_NEAR_TICKS, 1), (round(_SMOOTH_TICKS * share), 2)):
            ticks.update(range(max(focus - reach, 0) // step * step, min(focus + reach, last), step))
    return sorted(ticks)


def _fits(size: int, share: float, progress: float, tick: int, kept: Collection[int | None]) -> bool:
    """Tells whether there is room for one more picture. The bytes are let out evenly over the run."""
    return tick in kept or size <= _MAX_BYTES * share * (progress + 0.1)


def _regions(was: Image, now: Image) -> list[Box]:
    """Boxes the pixels that differ; or if a picture is only a likeness, the items that do."""
    if was.size != now.size:
        return [(0, 0, *now.size)]
    boxes: list[Box] = []
    if "kind" in was.info or "kind" in now.info:
        gone, come = differences(was.info.get("drawn", []), now.info.get("drawn", []))
        boxes = [(x, y, x + look.width, y + look.height) for look, x, y, _ in (*gone, *come)]
    else:
        cells = changed_cells(pixels_of(was), pixels_of(now), _CELL)
        for top, bottom in _stretches(cells.any(axis=1)):
            for left, right in _stretches(cells[top:bottom].any(axis=0)):
                rows = np.flatnonzero(cells[top:bottom, left:right].any(axis=1)).tolist()
                boxes.append(
                    (left * _CELL, (top + rows[0]) * _CELL, right * _CELL, (top + rows[-1] + 1) * _CELL)
                )
    boxes = [box_of_boxes(boxes)] if len(boxes) > _MAX_REGIONS else list(dict.fromkeys(boxes))
    return [(max(x0, 0), max(y0, 0), min(x1, now.width), min(y1, now.height)) for x0, y0, x1, y1 in boxes]


def _stretches(flags: Any) -> list[list[int]]:
    """Returns where each stretch of true values starts and ends."""
    return list(np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist())
