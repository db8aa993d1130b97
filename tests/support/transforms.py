"""Playing one scene mirrored and at other sizes, with the results brought back to how it was written."""

from dataclasses import dataclass, replace

import pytest

from simcore import Scenario
from simcore.subjects.level.playback import exact_frames
from support.scenarios import scenario

POINTS = {"position", "offset", "velocity", "at", "polygon", "line", "points", "bezier", "anchors"}
POINTS |= {"stroke", "curve"}
LENGTHS = {"circle", "box", "width", "size", "max_speed", "acceleration", "jump_speed", "max_fall_speed"}
LENGTHS |= {"climb_speed", "speed", "length", "spacing", "tolerance", "ink"}
OTHER_SIDE = {"left": "right", "a": "d", "arrowleft": "arrowright", "keya": "keyd"}
OTHER_SIDE |= {right: left for left, right in OTHER_SIDE.items()}


@dataclass(frozen=True)
class View:
    """Scenes are written for tiles of 16 px."""

    side: int = 1
    scale: float = 1.0

    def __str__(self):
        return f"{'mirrored' if self.side < 0 else 'plain'}-{16 * self.scale:g}px"

    def scenario(self, level, script=(), ticks=60):
        return Scenario.model_validate(self._table(scenario(level, script, ticks).to_data()))

    def play(self, level, script=(), ticks=60):
        return [self._back(frame) for frame in exact_frames(self.scenario(level, script, ticks))]

    def _table(self, table):
        if "rows" in table and self.side < 0:
            columns = max(map(len, table["rows"]))
            width = table["size"][0] if isinstance(table["size"], list) else table["size"]
            rows = [row.ljust(columns)[::-1].translate(str.maketrans("/\\", "\\/")) for row in table["rows"]]
            table = {
                **table,
                "rows": rows,
                "origin": [table["origin"][0] + columns * width, table["origin"][1]],
            }
        return {key: self._value(key, value) for key, value in table.items()}

    def _value(self, key, value):
        if key == "motor":
            return {**value, "speed": value["speed"] * self.side}
        if isinstance(value, dict):
            return self._table(value)
        if key in POINTS | {"origin"} or (key == "gravity" and isinstance(value, list)):
            return self._points(value)
        if key in LENGTHS | {"gravity"}:
            return [v * self.scale for v in value] if isinstance(value, list) else value * self.scale
        if key in ("bounds", "area"):
            (x0, y0), (x1, y1) = self._points([value[:2], value[2:]])
            return [min(x0, x1), y0, max(x0, x1), y1]
        if key in ("angle", "spin"):
            return value * self.side
        if key == "limits":
            return sorted(limit * self.side for limit in value)
        if key in ("press", "release", "hold") and self.side < 0:
            return OTHER_SIDE.get(value, value)
        return [self._value("", item) for item in value] if isinstance(value, list) else value

    def _points(self, value):
        if not value or isinstance(value[0], list):
            return [self._points(item) for item in value]
        return [value[0] * self.side * self.scale, value[1] * self.scale]

    def _back(self, frame):
        across = self.side * self.scale
        for event in frame.events:
            if event.type == "stroke_added":
                event["points"] = [[x / across, y / self.scale] for x, y in event.points]
                event["length"] /= self.scale
                event["mass"] /= self.scale**2
        bodies = {
            name: replace(
                b,
                x=b.x / across,
                y=b.y / self.scale,
                angle=b.angle * self.side,
                vx=b.vx / across,
                vy=b.vy / self.scale,
                spin=b.spin * self.side,
            )
            for name, b in frame.bodies.items()
        }
        return replace(frame, bodies=bodies)


in_every_view = pytest.mark.parametrize(
    "view", [View(side, scale) for side in (1, -1) for scale in (1, 1 / 16, 8)], ids=str
)
in_both_directions = pytest.mark.parametrize("view", [View(1), View(-1)], ids=str)
