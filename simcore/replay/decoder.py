"""Turns a stored chunk back into frames."""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any, TypeVar

from simcore.geometry.maths import Point
from simcore.replay.frames import BodyState, Event, Frame, apply_drawing_change
from simcore.replay.poses import STEPS, Track
from simcore.replay.records import Chunk
from simcore.replay.tables import Changes, Tables, apply_changes

T = TypeVar("T")


def decode_frames(
    chunk: Chunk,
    tracks: list[Track],
    var_log: dict[int, Changes],
    property_log: dict[int, Changes],
    start: int,
) -> Iterator[Frame]:
    """Yields a chunk's frames from a tick on."""
    stays = [(name, first, track.T) for (name, first, _), track in zip(chunk.tracks, tracks, strict=True)]
    events, removed, tiles = _grouped(chunk.events), _grouped(chunk.removed), _grouped(chunk.tiles)
    strokes, hero_contacts = _grouped(chunk.drawing), dict(chunk.hero)
    contacts: dict[str, Any] = {}
    drawing: list[Point] = []
    variables: Tables = {}
    properties: Tables = {}
    for tick in range(chunk.first - 1, chunk.end):
        contacts = dict(hero_contacts[tick]) if tick in hero_contacts else contacts
        drawing = reduce(apply_drawing_change, strokes.get(tick, ()), drawing)
        variables = apply_changes(variables, var_log[tick]) if tick in var_log else variables
        properties = apply_changes(properties, property_log[tick]) if tick in property_log else properties
        if tick < max(start, chunk.first):
            continue
        bodies = {}
        for name, first, poses in stays:
            if 0 <= tick - first < len(poses):
                x, y, angle = poses[tick - first].tolist()
                pose = {"x": x / STEPS, "y": y / STEPS, "angle": angle / STEPS}
                bodies[name] = body_state(name, pose, contacts, properties, variables)
        yield Frame(
            tick,
            bodies,
            [Event(event) for event in events.get(tick, ())],
            drawing,
            removed.get(tick, []),
            dict(variables.get(None, ())),
            tiles.get(tick, []),
        )


def body_state(
    body: str, fields: dict[str, Any], hero: dict[str, Any], properties: Tables, variables: Tables
) -> BodyState:
    """Returns a body's state, given the `fields` of its motion and the hero's contacts."""
    if body == "hero":
        fields.update(hero)
    if body in properties:
        fields.update(properties[body])
    fields["vars"] = dict(variables[body]) if body in variables else {}
    return assembled(BodyState, fields)


def assembled(kind: type[T], fields: dict[str, Any]) -> T:
    """Makes a frozen dataclass in a fifth of the time of its constructor, which sets each field singly."""
    made = object.__new__(kind)
    made.__dict__.update(fields)
    return made


def _grouped(notes: Iterable[tuple[int, T]]) -> dict[int, list[T]]:
    groups: dict[int, list[T]] = {}
    for tick, value in notes:
        groups.setdefault(tick, []).append(value)
    return groups
