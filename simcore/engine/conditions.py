"""Judging conditions.

A condition need not be judged on a tick when nothing that it looks at can have changed. So each tells
when its timer falls due, and how far the bodies that it measures can go before it must look again.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf

from simcore.engine.stage import Stage
from simcore.engine.things import Moving, Part, Thing
from simcore.geometry.boxes import grown
from simcore.geometry.convex import point_gap
from simcore.geometry.maths import RADIANS, TOUCH, wrap
from simcore.model.conditions import Condition

Leash = tuple[Thing, float, float]  # A body, how far it may go and how far it may turn.

_TILT_MARGIN = 1e-9  # Radians. An angle of exactly `beyond` is not beyond it, however it rounds.


@dataclass
class Facts:
    """What conditions are judged by, and what they ask for in return."""

    stage: Stage
    tick: int = 0
    touching: set[tuple[str, str]] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    out: set[str] = field(default_factory=set)  # The names of all that has left the bounds.
    pickups: list[Part] = field(default_factory=list)  # Those collected.
    collected_names: set[str] = field(default_factory=set)
    due: float = inf  # The next tick at which a timer ends.
    leashes: list[Leash] = field(default_factory=list)


class Check:
    """A condition with its memory."""

    def __init__(self, spec: Condition) -> None:
        self.spec = spec
        self.children = [Check(child) for _, child in spec.children()]
        self._test = self._choose_test()
        self._since: int | None = None
        self._was_true = False

    def family(self) -> list["Check"]:
        return [self, *(check for child in self.children for check in child.family())]

    @property
    def met(self) -> bool:
        """Whether it was so when last judged, though perhaps not yet for long enough."""
        return self._since is not None

    def judge(self, facts: Facts) -> bool:
        if not self._test(facts):
            self._since = None
            return False
        if self._since is None:
            self._since = facts.tick
        due = self._since + self.spec.ticks - 1
        if facts.tick < due:
            facts.due = min(facts.due, due)
        return facts.tick >= due

    def _choose_test(self) -> Callable[[Facts], bool]:
        spec, children = self.spec, self.children
        if spec.touch:
            return lambda facts: spec.touch in facts.touching
        if spec.inside:
            name, zone = spec.inside
            return lambda facts: any(_inside(facts, body, zone) for body in facts.stage.bodies_named(name))
        if spec.tilted:
            name, limit = spec.tilted, (spec.beyond or 0.0) * RADIANS + _TILT_MARGIN
            return lambda facts: any(_tilted(facts, body, limit) for body in facts.stage.bodies_named(name))
        if spec.out:
            return lambda facts: spec.out in facts.out
        if spec.event:
            return lambda facts: spec.event in facts.events
        if spec.collected is not None:
            return lambda facts: _collected(facts, spec.collected or 0)
        if spec.not_:
            return lambda facts: not children[0].judge(facts)
        if spec.once:
            return self._once
        # Every child is judged, whatever the others say: each keeps its own time.
        needed = len(children) if spec.all else 1
        return lambda facts: sum(child.judge(facts) for child in children) >= needed

    def _once(self, facts: Facts) -> bool:
        self._was_true = self._was_true or self.children[0].judge(facts)
        return self._was_true


def _collected(facts: Facts, what: int | str) -> bool:
    if what == "all":
        return not facts.stage.named("pickup")
    return len(facts.pickups) >= what if isinstance(what, int) else what in facts.collected_names


def _tilted(facts: Facts, body: Thing, limit: float) -> bool:
    tilt = abs(wrap(body.state()[2] - body.start_angle))
    if body.moves:
        facts.leashes.append((body, inf, 0.99 * abs(tilt - limit)))
    return tilt > limit


def _inside(facts: Facts, body: Thing, zone: str) -> bool:
    stage, (x, y) = facts.stage, body.world_centre()
    sight = 16.0 * max(part.girth for part in body.parts)  # Any distance would do; this one suits the scale.
    pieces = [
        piece
        for part, piece in stage.fixed_near(grown((x, y, x, y), sight))
        if zone in part.names and part.body is not body
    ]
    carriers = [other for other in stage.moving_named(zone) if other is not body]
    pieces += [
        piece
        for other in carriers
        for part in other.parts
        if zone in part.names and not part.gone
        for piece in part.placed()
    ]
    nearest = min([sight, *(point_gap((x, y), piece) - TOUCH for piece in pieces)])
    room = 0.99 * abs(nearest) / (2.0 if carriers else 1.0)
    for moved in (body, *carriers):
        if moved is body and body.dynamic:
            facts.leashes.append((body, room, inf))
        elif moved.moves:
            reach = 2.0 * moved.radius if isinstance(moved, Moving) else inf
            facts.leashes.append((moved, room / 2.0, room / (2.0 * reach)))
    return nearest <= 0.0
