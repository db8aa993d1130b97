"""Encodes a run as the JSON that the page reads. web/types.d.ts describes it."""

from base64 import b64encode
from typing import Any

from simcore.viewer.display_list import DisplayList
from simcore.viewer.framing import default_view
from simcore.viewer.history import as_series
from simcore.viewer.run_data import RunData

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
        level = display_list and {
            "tickRate": display_list.level.tick_rate,
            "penWidth": display_list.level.pen.width,
            "penArea": display_list.level.pen.area,
            "curves": display_list.curves,
            "joints": [vars(joint) for joint in display_list.joints],
            "place": _encode_place(display_list),
        }
        return {
            "name": run.name,
            "complete": run.complete,
            "hero": run.hero,
            "level": level,
            "program": run.program and {"window": run.program.window, "yDown": run.program.y_down},
            "defaultView": default_view(run, start, start + _FRAMED_TICKS),
            **self.update(),
        }

    def update(self) -> dict[str, Any]:
        """Returns what the run has gained since the last call."""
        run, display_list = self._run, self._run.display_list
        lists: dict[str, list[Any]] = {
            "chunks": run.chunks,
            "events": run.events,
            "variables": run.variables.changes,
            "fields": run.fields.changes,
            "drawing": run.drawing,
            "laneEvents": run.lane_events,
            "drawables": display_list.drawables if display_list else [],
            "removed": list(display_list.removed_at.items()) if display_list else [],
        }
        new = {key: items[self._sent.get(key, 0) :] for key, items in lists.items()}
        self._sent = {key: len(items) for key, items in lists.items()}
        new["variables"], new["fields"] = as_series(new["variables"]), as_series(new["fields"])
        new["drawables"] = [vars(drawable) for drawable in new["drawables"]]
        new["chunks"] = [{**one._asdict(), "poses": b64encode(one.poses).decode()} for one in new["chunks"]]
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
