"""Judges conditions.

A condition need not be judged on a tick when nothing that it looks at can have changed. So each tells
when its timer falls due, and how far the bodies that it measures can go before it must look again.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from typing import Final

from simcore.engine.bodies import Body, Collider
from simcore.engine.rules.zones import RecheckDistance, enough_inside
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Saved
from simcore.geometry.maths import RADIANS, wrap
from simcore.model.conditions import Condition, accepts

_TILT_MARGIN: Final = 1e-9  # Radians. An angle of exactly `beyond` is not beyond it, however it rounds.


@dataclass
class ConditionContext:
    """What conditions are judged by, and what they ask for in return."""

    scene: Scene
    tick: int = 0
    touching: dict[tuple[str, str], int] = field(default_factory=dict)  # How many bodies of the first name.
    events: set[str] = field(default_factory=set)
    out: frozenset[str] = frozenset()  # The names of all that has left the bounds.
    pickups: list[Collider] = field(default_factory=list)  # Those collected.
    collected_names: frozenset[str] = frozenset()
    due: float = inf  # The next tick at which a timer ends.
    rechecks: list[RecheckDistance] = field(default_factory=list)

    def save(self) -> Saved:
        lasting = self.out, self.pickups.copy(), self.collected_names
        return self.tick, self.touching, self.events, self.due, self.rechecks, lasting

    def restore(self, saved: Saved) -> None:
        self.tick, self.touching, self.events, self.due, self.rechecks, lasting = saved
        self.out, pickups, self.collected_names = lasting
        self.pickups = pickups.copy()


class ConditionTracker:
    """Judges one condition, and remembers for how long it has held."""

    def __init__(self, spec: Condition) -> None:
        self.spec = spec
        self.children = [ConditionTracker(child) for _, child in spec.children()]
        self._test = self._choose_test()
        self._since: int | None = None
        self._was_true = False

    def save(self) -> Saved:
        return self._since, self._was_true

    def restore(self, saved: Saved) -> None:
        self._since, self._was_true = saved

    def family(self) -> list["ConditionTracker"]:
        return [self, *(check for child in self.children for check in child.family())]

    @property
    def met(self) -> bool:
        """Tells whether it was so when last judged, though perhaps not yet for long enough."""
        return self._since is not None

    def judge(self, context: ConditionContext) -> bool:
        if not self._test(context):
            self._since = None
            return False
        if self._since is None:
            self._since = context.tick
        due = self._since + self.spec.ticks - 1
        if context.tick < due:
            context.due = min(context.due, due)
        return context.tick >= due

    def _choose_test(self) -> Callable[[ConditionContext], bool]:
        spec, children = self.spec, self.children
        if pair := spec.touch:
            return lambda context: context.touching.get(pair, 0) >= (spec.count or 1)
        if spec.inside:
            name, zone = spec.inside
            return lambda context: enough_inside(context.scene, name, zone, spec.count or 1, context.rechecks)
        if spec.tilted:
            name, limit = spec.tilted, (spec.beyond or 0.0) * RADIANS + _TILT_MARGIN
            return lambda context: any(
                _tilted(context, body, limit) for body in context.scene.bodies_named(name)
            )
        if spec.out:
            return lambda context: spec.out in context.out
        if spec.event:
            return lambda context: spec.event in context.events
        if name := spec.var or "":
            return lambda context: accepts(spec, context.scene.variable(name))
        if spec.collected is not None:
            return lambda context: _collected(context, spec.collected or 0)
        if spec.not_:
            return lambda context: not children[0].judge(context)
        if spec.once:
            return self._once
        # Every child is judged, whatever the others say: each keeps its own time.
        needed = len(children) if spec.all else 1
        return lambda context: sum(child.judge(context) for child in children) >= needed

    def _once(self, context: ConditionContext) -> bool:
        self._was_true = self._was_true or self.children[0].judge(context)
        return self._was_true


def _collected(context: ConditionContext, what: int | str) -> bool:
    if what == "all":
        return not context.scene.named("pickup")
    return len(context.pickups) >= what if isinstance(what, int) else what in context.collected_names


def _tilted(context: ConditionContext, body: Body, limit: float) -> bool:
    tilt = abs(wrap(body.state()[2] - body.start_angle))
    if body.moves:
        context.rechecks.append((body, inf, 0.99 * abs(tilt - limit)))
    return tilt > limit
