"""Encodes a run as the JSON that the page reads. web/types.d.ts describes it."""

import zlib
from base64 import b64encode
from typing import Any

from simcore.model.base import each
from simcore.viewer.display_list import DisplayList
from simcore.viewer.framing import default_view
from simcore.viewer.history import as_series
from simcore.viewer.run_data import PoseChunk, RunData

_DEFAULT_CELL = 32.0  # px. It sets the size of the patterns in a level with no tiles.
_FRAMED_TICKS = 600  # The default view suits this much of the run; looking at all would unpack all.


class RunEncoder:
    """Encodes all that a run holds, and after that only what it has gained."""

    def __init__(self, run: RunData) -> None:
        self._run = run
        self._sent: dict[str, int] = {}

    def initial(self) -> dict[str, Any]:
        """Returns the whole run so far."""
        run, display_list = self._run, self._run.display_list
        start = run.chunks[0].first
        return {
            "name": run.name,
            "complete": run.complete,
            "hero": run.hero,
            "level": display_list and _encode_level(display_list),
            "program": run.window and {"window": run.window.size, "yDown": run.window.y_down},
            "defaultView": default_view(run, start, start + _FRAMED_TICKS),
            **self.update(compressed=True),
        }

    def update(self, compressed: bool = False) -> dict[str, Any]:
        """Returns what the run has gained since the last call.

        For the few ticks of a live step, inflating would cost the page more than all else.
        """
        run, display_list = self._run, self._run.display_list
        lists: dict[str, list[Any]] = {
            "chunks": run.chunks,
            "events": run.events,
            "variables": run.variables.changes,
            "fields": run.fields.changes,
            "drawing": run.drawing,
            "laneEvents": run.lane_events,
            "drawables": display_list.drawables if display_list else [],
            "cleared": display_list.cleared if display_list else [],
            "removed": list(display_list.removed_at.items()) if display_list else [],
        }
        new = {key: items[self._sent.get(key, 0) :] for key, items in lists.items()}
        self._sent = {key: len(items) for key, items in lists.items()}
        new["variables"], new["fields"] = as_series(new["variables"]), as_series(new["fields"])
        new["drawables"] = [vars(drawable) for drawable in new["drawables"]]
        new["chunks"] = [_encode_chunk(chunk, compressed) for chunk in new["chunks"]]
        return {"ticks": run.ticks, "outcome": run.outcome, **new}


def _encode_place(display_list: DisplayList) -> dict[str, Any] | None:
    level = display_list.level
    if not level.place or not level.prefabs:
        return None
    prefabs = [
        {
            "name": name,
            "angle": level.prefabs[name].angle,
            "drawables": list(map(vars, display_list.prefab_drawables(name))),
        }
        for name in level.place.prefabs
    ]
    return {
        "prefabs": prefabs,
        "area": level.place.area or level.pen.area or display_list.bounds,
        "count": level.place.count,
    }


def _encode_chunk(chunk: PoseChunk, compressed: bool) -> dict[str, Any]:
    poses = chunk.poses if compressed else zlib.decompress(chunk.poses)
    return {**chunk._asdict(), "poses": b64encode(poses).decode(), "isCompressed": compressed}


def _encode_level(display_list: DisplayList) -> dict[str, Any]:
    level, pen = display_list.level, display_list.level.pen
    return {
        "tickRate": level.tick_rate,
        "cell": min((min(layer.cell) for layer in each(level.tiles)), default=_DEFAULT_CELL),
        "pen": {
            "width": pen.width,
            "area": pen.area or display_list.bounds,
            "hasOwnArea": pen.area is not None,
            "ink": pen.ink,
            "strokes": pen.strokes,
            "strokeInk": pen.stroke_ink,
        },
        "paths": [body.path.curves() for body in level.bodies if body.path],
        "joints": [vars(joint) for joint in display_list.joints],
        "place": _encode_place(display_list),
    }
