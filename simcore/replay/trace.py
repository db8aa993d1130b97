"""Traces: frames as JSON Lines."""

import json
from dataclasses import fields

from simcore.replay.frames import BodyState, Frame

_FIELDS = [field.name for field in fields(BodyState)]


def trace_line(frame: Frame) -> str:
    bodies = {
        name: {key: value for key in _FIELDS if (value := getattr(state, key)) is not None}
        for name, state in frame.bodies.items()
    }
    extras = {key: value for key, value in (("drawing", frame.drawing), ("removed", frame.removed)) if value}
    return json.dumps({"tick": frame.tick, "bodies": bodies, "events": frame.events, **extras})
