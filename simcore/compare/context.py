"""Finds the last input and the last contact before two runs first differ."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from simcore.compare.events import bodies_of, tile_of
from simcore.compare.formatting import format_value, pluralize
from simcore.errors import ReplayError, SimcoreError
from simcore.model.base import ROLES, each
from simcore.model.conditions import Condition, Rule
from simcore.model.level import Level
from simcore.model.scenario import Scenario, with_changes
from simcore.model.timeline import tick_of, with_releases
from simcore.replay.frames import Event
from simcore.replay.replay import Replay
from simcore.replay.run import Run
from simcore.runner.resimulation import resimulate


def last_input(scenario: Scenario, tick: int) -> str | None:
    """Describes the latest inputs that can have acted on this frame."""
    earlier = [item for item in with_releases(scenario.script) if tick_of(item) < tick]
    latest = [_describe_input(asdict(item)) for item in earlier if item.tick == earlier[-1].tick]
    return f"{', '.join(latest[-3:])} at tick {earlier[-1].tick}" if earlier else None


def _describe_input(item: dict[str, Any]) -> str:
    (kind, value), *_ = (pair for pair in item.items() if pair[0] not in ("tick", "who"))
    kind = f"{item['who']}: {kind}" if item.get("who") else kind
    if isinstance(value, list):
        return f"a {kind} from {format_value(value[0])} to {format_value(value[-1])}"
    if isinstance(ticks := item.get("ticks"), int):
        return f"{kind} {value} for {pluralize(ticks, 'tick')}"
    point = item.get("at") or item.get("velocity")
    return f"{kind} {value}" + (f" {format_value(point)}" if point else "")


def last_contact(recorded: Run, body: str, tick: int) -> str | None:
    """Describes the latest contact that the body began between the last input and this frame."""
    since = 0
    with suppress(ReplayError):  # Its scenario may be valid no longer.
        script = with_releases(recorded.scenario.script) if recorded.scenario else []
        since = max((at for at in map(tick_of, script) if at < tick), default=0)
    found = [
        (at, event.type == "touch", "tiles" not in bodies_of(event), _touched(event, body))
        for at, event in recorded.events()
        if since <= at <= tick and event.type in ("touch", "land") and body in (bodies_of(event) or (body,))
    ]
    if not found:
        return None
    at, *_, others = max(found)
    if not others and recorded.exhaustive and (state := recorded.frame(at).bodies.get(body)):
        return f"{body} landed on {' and '.join(state.touching or ['something'])} at tick {at}"
    return f"{body} {'touched ' + ' and '.join(others) if others else 'landed'} at tick {at}"


def _touched(event: Event, body: str) -> list[str]:
    tile = tile_of(event)
    names = (name for name in bodies_of(event) if name != body)
    return [tile if name == "tiles" and tile and tile != "solid" else name for name in names]


def with_touch_events(replay: Replay, body: str, tick: int) -> Replay:
    """Runs the scenario again with an empty rule on the body's contacts, which makes them events."""
    scenario, make = replay.scenario, Condition.model_construct
    tiles = (tile for layer in each(scenario.level.tiles) for tile in layer.tiles().values())
    tags = Counter(tag for tile in tiles for tag in tile.tags)
    # A contact goes by the first name that fits, so the most particular comes first.
    names = [*sorted(tags, key=tags.__getitem__), *sorted(ROLES, key=lambda role: role == "solid")]
    # Characters have no role.
    names += [
        "hero",
        *(scenario.level.prefabs or ()),
        *(b.id for b in scenario.level.bodies if b.character and b.id),
    ]
    rule = Rule.model_construct(when=make(any=[make(touch=(body, name)) for name in names]))
    level: dict[str, Any] = {**dict(scenario.level), "rules": [*scenario.level.rules, rule]}
    changed = with_changes(scenario, level=Level.model_construct(**level), ticks=min(tick, replay.ticks))
    try:
        return resimulate(replay, changed)
    except SimcoreError:
        return replay
