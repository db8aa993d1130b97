"""After the bodies have moved: pickups, touches, rules, and who has won."""

from math import inf
from typing import Any, Protocol

from simcore.engine.conditions import Check, Facts
from simcore.engine.contacts import Contact, Contacts
from simcore.engine.snapshot import Holder
from simcore.engine.stage import Stage
from simcore.engine.things import Part, Thing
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

    def discard(self, parts: list[Part]) -> None: ...
    def remove(self, name: str) -> None: ...
    def wake(self, name: str) -> None: ...


class Referee:
    def __init__(self, level: Level, stage: Stage) -> None:
        win = level.win or (_DEFAULT_WIN if stage.hero else _NEVER)
        lose = level.lose or (_DEFAULT_LOSE if stage.hero else _NEVER)
        every = [
            inner for outer in (win, lose, *(rule.when for rule in level.rules)) for _, inner in outer.walk()
        ]
        self.contacts = Contacts(stage, (condition.touch for condition in every if condition.touch))
        self.facts = Facts(stage)
        self.due: float = 0  # The next tick that must be judged even if nothing happens in it.
        self.win, self._lose = Check(win), Check(lose)
        self.rules = [(Check(rule.when), rule) for rule in level.rules]  # Those yet to fire.
        self._hears_events = {condition.event for condition in every if condition.event}
        checks = self.win, self._lose, *(check for check, _ in self.rules)
        self._checks: list[Holder] = [(inner, ()) for outer in checks for inner in outer.family()]

    def holders(self) -> list[Holder]:
        return [
            (self, ("rules",)),
            (self.facts, ("out", "pickups", "collected_names")),
            (self.contacts, ()),
            *self._checks,
        ]

    def judge(self, tick: int, contacts: list[Contact], escaped: list[Thing], world: Hands) -> Outcome:
        facts, events = self.facts, world.events
        version = facts.stage.version
        facts.tick, facts.due, facts.leashes = tick, inf, []
        facts.touching, begun = self.contacts.update(contacts + self.contacts.measure())
        events += ({"type": "touch", "bodies": list(ids), "names": list(names)} for ids, names in begun)
        self._collect(contacts, world)
        if leaving := [part for body in escaped for part in body.parts if not part.gone]:
            events += ({"type": "out", "body": name} for name in dict.fromkeys(p.body.id for p in leaving))
            facts.out.update(*(part.names for part in leaving))
            world.discard(leaving)  # Together, as each removal walks through all that is left.
        facts.events = {event["type"] for event in events}

        # All are judged on the same world, before any rule changes it.
        fired = [entry for entry in self.rules if entry[0].judge(facts)]
        lost, won = self._lose.judge(facts), self.win.judge(facts)
        for entry in fired:
            self.rules.remove(entry)
            for name in each(entry[1].remove):
                world.remove(name)
            for name in each(entry[1].wake):
                world.wake(name)

        unsettled = facts.stage.version != version or not facts.events.isdisjoint(self._hears_events)
        self.due = tick + 1 if unsettled or self.contacts.restless else facts.due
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
                    self.facts.pickups.append(pickup)
                    self.facts.collected_names |= pickup.names
                    world.discard([pickup])
