"""Finds the last input and the last contact before two runs first differ."""

from dataclasses import asdict
from typing import Any

from simcore.compare.events import bodies_of
from simcore.compare.formatting import format_value, pluralize
from simcore.errors import SimcoreError
from simcore.model.conditions import Condition, Rule
from simcore.model.level import Level
from simcore.model.scenario import Scenario, with_changes
from simcore.model.timeline import tick_of, with_releases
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
    """Describes the latest contact that the body began, up to this frame."""
    found = [
        (at, event.type == "touch", [name for name in bodies_of(event) if name != body])
        for at, event in recorded.events()
        if at <= tick and event.type in ("touch", "land") and body in (bodies_of(event) or (body,))
    ]
    if not found:
        return None
    at, _, others = max(found)
    if not others and recorded.exhaustive and (state := recorded.frame(at).bodies.get(body)):
        return f"{body} landed on {' and '.join(state.touching or ['something'])} at tick {at}"
    return f"{body} {'touched ' + ' and '.join(others) if others else 'landed'} at tick {at}"


def with_touch_events(replay: Replay, body: str, tick: int) -> Replay:
    """Runs the scenario again with an empty rule on the body's contacts, which makes them events."""
    scenario, make = replay.scenario, Condition.model_construct
    rule = Rule.model_construct(when=make(any=[make(touch=(body, role)) for role in ("solid", "one_way")]))
    level: dict[str, Any] = {**dict(scenario.level), "rules": [*scenario.level.rules, rule]}
    changed = with_changes(scenario, level=Level.model_construct(**level), ticks=min(tick, replay.ticks))
    try:
        return resimulate(replay, changed)
    except SimcoreError:
        return replay
