"""Turns an object's custom properties into its body's material and motion."""

from collections.abc import Mapping
from math import isfinite

from simcore.formats.importers.report import ImportReport
from simcore.formats.importers.shapes import Data, extent, rounded, rounded_pair
from simcore.geometry.maths import norm
from simcore.model.base import each

_MATERIALS = {"friction": "friction", "bounce": "bounce", "restitution": "bounce", "density": "density"}
_FRAME_RATE = 60.0  # Arcade's `change_x` is in pixels a frame.
_LIMITS = (("boundary_left", "boundary_right"), ("boundary_bottom", "boundary_top"))


def numbers(properties: Mapping[str, object]) -> dict[str, float]:
    """Returns the properties that are numbers, by their names in lower case."""
    found = {}
    for key, value in properties.items():
        try:
            number = float(str(value))
        except ValueError:
            continue
        if isfinite(number):
            found[key.lower()] = number
    return found


def material(properties: Mapping[str, object]) -> Data:
    given = numbers(properties)
    found = {ours: given[key] for key, ours in _MATERIALS.items() if given.get(key, -1.0) >= 0.0}
    return {key: value for key, value in found.items() if value or key != "density"}


def apply_properties(body: Data, properties: Mapping[str, object], report: ImportReport, where: str) -> None:
    body |= material(properties)
    given = numbers(properties)
    velocity = [given.get(key, 0.0) * _FRAME_RATE for key in ("change_x", "change_y")]
    if not any(velocity):
        return
    what, position = f"object {body['id']!r}", body["position"]
    axis = 0 if velocity[0] else 1
    low, high = (given.get(key) for key in _LIMITS[axis])
    if body.get("dynamic") or low is None or high is None:
        body["velocity"] = rounded_pair((velocity[0], velocity[1]))
        report.guess(where, what, "keeps a steady velocity, by `change_x` and `change_y` in px a frame")
        return
    # It turns when its edge, not its centre, meets a boundary.
    box = extent(each(body["shape"]))
    reaches = [min(low - box[axis] - position[axis], 0.0), max(high - box[axis + 2] - position[axis], 0.0)]
    times = [0.0, *sorted((reach / velocity[axis] for reach in reaches), reverse=True), 0.0]
    points = [
        rounded_pair((position[0] + velocity[0] * time, position[1] + velocity[1] * time)) for time in times
    ]
    del body["position"]
    body["path"] = {"points": points, "speed": rounded(norm(*velocity)), "repeat": "loop"}
    report.guess(where, what, "goes to and fro, by `change_*` and `boundary_*` in the map's pixels at 60 Hz")
