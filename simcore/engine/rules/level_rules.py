"""After the bodies have moved: pickups, touches, rules, and who has won."""

from math import inf
from typing import Any, Protocol

from simcore.engine.bodies import Body, Collider
from simcore.engine.rules.conditions import ConditionContext, ConditionTracker
from simcore.engine.rules.contacts import Contact, Contacts
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Holder
from simcore.model.base import each
from simcore.model.conditions import Condition
from simcore.model.level import Level
from simcore.model.scenario import Outcome

Event = dict[str, Any]

_make = Condition.model_construct
_NEVER = _make(any=[])
_DEFAULT_WIN = _make(touch=("hero", "goal"))
_DEFAULT_LOSE = _make(any=[_make(touch=("hero", "hazard")), _make(event="crushed"), _make(out="hero")])


class Hands(Protocol):
    """What the referee can do to the world."""

    events: list[Event]

    def discard(self, colliders: list[Collider]) -> None: ...
    def remove(self, name: str) -> None: ...
    def wake(self, name: str) -> None: ...


class LevelRules:
    def __init__(self, level: Level, scene: Scene) -> None:
        win = level.win or (_DEFAULT_WIN if scene.hero else _NEVER)
        lose = level.lose or (_DEFAULT_LOSE if scene.hero else _NEVER)
        every = [
            inner for outer in (win, lose, *(rule.when for rule in level.rules)) for _, inner in outer.walk()
        ]
        self.contacts = Contacts(scene, (condition.touch for condition in every if condition.touch))
        self.context = ConditionContext(scene)
        self.due: float = 0  # The next tick that must be judged even if nothing happens in it.
        self.win, self._lose = ConditionTracker(win), ConditionTracker(lose)
        self.rules = [(ConditionTracker(rule.when), rule) for rule in level.rules]  # Those yet to fire.
        self._hears_events = {condition.event for condition in every if condition.event}
        checks = self.win, self._lose, *(check for check, _ in self.rules)
        self._checks: list[Holder] = [(inner, ()) for outer in checks for inner in outer.family()]

    def holders(self) -> list[Holder]:
        return [
            (self, ("rules",)),
            (self.context, ("out", "pickups", "collected_names")),
            (self.contacts, ()),
            *self._checks,
        ]

    def judge(self, tick: int, contacts: list[Contact], escaped: list[Body], world: Hands) -> Outcome:
        context, events = self.context, world.events
        version = context.scene.version
        context.tick, context.due, context.rechecks = tick, inf, []
        context.touching, begun = self.contacts.update(contacts + self.contacts.measure())
        events += ({"type": "touch", "bodies": list(ids), "names": list(names)} for ids, names in begun)
        self._collect(contacts, world)
        if leaving := [collider for body in escaped for collider in body.colliders if not collider.gone]:
            events += ({"type": "out", "body": name} for name in dict.fromkeys(p.body.id for p in leaving))
            context.out.update(*(collider.names for collider in leaving))
            world.discard(leaving)  # Together, as each removal walks through all that is left.
        context.events = {event["type"] for event in events}

        # All are judged on the same world, before any rule changes it.
        fired = [entry for entry in self.rules if entry[0].judge(context)]
        lost, won = self._lose.judge(context), self.win.judge(context)
        for entry in fired:
            self.rules.remove(entry)
            for name in each(entry[1].remove):
                world.remove(name)
            for name in each(entry[1].wake):
                world.wake(name)

        unsettled = context.scene.version != version or not context.events.isdisjoint(self._hears_events)
        self.due = tick + 1 if unsettled or self.contacts.restless else context.due
        if lost or won:
            events.append({"type": "lost" if lost else "won"})
        return "lost" if lost else "won" if won else "undecided"

    def _collect(self, contacts: list[Contact], world: Hands) -> None:
        for one, other in contacts:
            for collector, pickup in ((one, other), (other, one)):
                if pickup.role == "pickup" and not pickup.gone and self.contacts.collects(collector):
                    cell = {key: value for key, value in pickup.address.items() if key in ("layer", "cell")}
                    world.events.append(
                        {"type": "pickup", "body": pickup.body.id, "by": collector.body.id, **cell}
                    )
                    self.context.pickups.append(pickup)
                    self.context.collected_names |= pickup.names
                    world.discard([pickup])
