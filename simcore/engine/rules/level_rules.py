"""Judges a tick once the bodies have moved: touches, pickups, the level's rules, and a win or a loss."""

from math import inf

from simcore.engine.bodies import Body, Contact
from simcore.engine.commands import Commands
from simcore.engine.motion import Motion
from simcore.engine.rules.conditions import ConditionContext, ConditionTracker
from simcore.engine.rules.contacts import ContactTracker
from simcore.engine.scene import Scene
from simcore.engine.snapshot import Part, Saved, restore_all, save_all
from simcore.model.base import each
from simcore.model.conditions import Condition
from simcore.model.level import Level
from simcore.model.scenario import Outcome

_make = Condition.model_construct
_NEVER = _make(any=[])
_DEFAULT_WIN = _make(touch=("hero", "goal"))
_DEFAULT_LOSE = _make(any=[_make(touch=("hero", "hazard")), _make(event="crushed"), _make(out="hero")])


class LevelRules:
    def __init__(self, level: Level, scene: Scene) -> None:
        self.win = ConditionTracker(level.win or (_DEFAULT_WIN if scene.hero else _NEVER))
        self._lose = ConditionTracker(level.lose or (_DEFAULT_LOSE if scene.hero else _NEVER))
        self.rules = [(ConditionTracker(rule.when), rule) for rule in level.rules]  # Those yet to fire.
        outermost = self.win, self._lose, *(tracker for tracker, _ in self.rules)
        self._trackers = [inner for outer in outermost for inner in outer.family()]
        self._watched_events = {tracker.spec.event for tracker in self._trackers}
        self.contacts = ContactTracker(scene, (t.spec.touch for t in self._trackers if t.spec.touch))
        self.context = ConditionContext(scene)
        self._parts: list[Part] = [self.contacts, self.context, *self._trackers]
        self._due: float = 0
        self._judged_contacts: list[Contact] = []

    def save(self) -> Saved:
        return self.rules, self._due, self._judged_contacts, save_all(self._parts)

    def restore(self, saved: Saved) -> None:
        self.rules, self._due, self._judged_contacts, parts = saved
        restore_all(parts)

    def next_due(self, commands: Commands) -> float:
        """Returns the next tick that must be judged even if nothing happens in it."""
        return 0 if commands.changed else self._due

    def judge(self, tick: int, motion: Motion, commands: Commands) -> Outcome:
        """Judges the tick, unless nothing that a condition looks at can have changed."""
        contacts, out, context = motion.contacts(), motion.out_of_bounds(), self.context
        happened = commands.changed or commands.events or out or contacts != self._judged_contacts
        if not (happened or tick >= self._due or context.rechecks):
            return "undecided"
        self._judged_contacts, commands.changed = contacts, False
        context.tick, context.due, context.rechecks = tick, inf, []
        context.touching, begun = self.contacts.update(contacts + self.contacts.measure())
        for ids, names in begun:
            commands.emit({"type": "touch", "bodies": list(ids), "names": list(names)})
        self._collect_pickups(contacts, commands)
        self._remove_out_of_bounds(out, commands)
        context.events = {event["type"] for event in commands.events}

        # All are judged on the same world, before any rule changes it.
        fired = [entry for entry in self.rules if entry[0].judge(context)]
        lost, won = self._lose.judge(context), self.win.judge(context)
        for entry in fired:
            self.rules = [other for other in self.rules if other is not entry]
            for name in each(entry[1].remove):
                commands.remove(name)
            for name in each(entry[1].wake):
                commands.wake(name)

        unsettled = self.contacts.any_moving or not context.events.isdisjoint(self._watched_events)
        self._due = tick + 1 if unsettled else context.due
        if lost or won:
            commands.emit({"type": "lost" if lost else "won"})
        return "lost" if lost else "won" if won else "undecided"

    def _collect_pickups(self, contacts: list[Contact], commands: Commands) -> None:
        for one, other in contacts:
            for collector, pickup in ((one, other), (other, one)):
                if pickup.role == "pickup" and not pickup.gone and self.contacts.collects(collector):
                    cell = {key: value for key, value in pickup.address.items() if key in ("layer", "cell")}
                    commands.emit({"type": "pickup", "body": pickup.body.id, "by": collector.body.id, **cell})
                    self.context.pickups.append(pickup)
                    self.context.collected_names |= pickup.names
                    commands.remove_colliders([pickup])

    def _remove_out_of_bounds(self, out: list[Body], commands: Commands) -> None:
        if leaving := [collider for body in out for collider in body.colliders if not collider.gone]:
            for name in dict.fromkeys(collider.body.id for collider in leaving):
                commands.emit({"type": "out", "body": name})
            self.context.out = self.context.out.union(*(collider.names for collider in leaving))
            commands.remove_colliders(leaving)  # Together, as each removal walks through all that is left.
