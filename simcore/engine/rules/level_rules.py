"""Judges a tick once the bodies have moved: touches, pickups, the level's rules, and a win or a loss."""

from math import inf
from typing import Final

from simcore.engine.bodies import Body, Contact
from simcore.engine.commands import Commands
from simcore.engine.hooks import GameHooks, Phase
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
_NEVER: Final = _make(any=[])
_DEFAULT_WIN: Final = _make(touch=("hero", "goal"))
_DEFAULT_LOSE: Final = _make(any=[_make(touch=("hero", "hazard")), _make(out="hero")])


class LevelRules:
    def __init__(self, level: Level, scene: Scene, game: GameHooks | None) -> None:
        self._scene, self._game = scene, game
        self._lose_if_crushed = level.lose is None
        self.win = ConditionTracker(level.win or (_DEFAULT_WIN if scene.hero else _NEVER))
        self._lose = ConditionTracker(level.lose or (_DEFAULT_LOSE if scene.hero else _NEVER))
        self.rules = [(ConditionTracker(rule.when), rule) for rule in level.rules]  # Those yet to fire.
        outermost = self.win, self._lose, *(tracker for tracker, _ in self.rules)
        self._trackers = [inner for outer in outermost for inner in outer.family()]
        self._watched_events = {tracker.spec.event for tracker in self._trackers}
        pairs = [tracker.spec.touch for tracker in self._trackers if tracker.spec.touch]
        roles = {s.role or b.role for b in (level.prefabs or {}).values() for s in each(b.shape)}
        has_pickups = "pickup" in roles or bool(scene.named("pickup"))
        self.contacts = ContactTracker(scene, pairs, game.touches if game else (), has_pickups)
        self.context = ConditionContext(scene)
        self._parts: list[Part] = [self.contacts, self.context, *self._trackers]
        self._due = 0.0
        self._judged_contacts: list[Contact] = []

    def save(self) -> Saved:
        return self.rules, self._due, self._judged_contacts, save_all(self._parts)

    def restore(self, saved: Saved) -> None:
        self.rules, self._due, self._judged_contacts, parts = saved
        restore_all(parts)

    def next_due(self, commands: Commands) -> float:
        """Returns the next tick that must be judged even if nothing happens in it."""
        return 0 if commands.changed or commands.events else self._due

    def judge(self, tick: int, motion: Motion, commands: Commands, uneventful: bool) -> Outcome:
        """Judges the tick, unless nothing that a condition looks at can have changed."""
        context, game = self.context, self._game
        due = commands.changed or tick >= self._due or bool(commands.events or context.rechecks)
        due = due or (game is not None and game.is_busy and game.must_judge(tick))
        if uneventful and not due:
            return "undecided"
        contacts, out = motion.contacts(), motion.out_of_bounds()
        if not (due or out or contacts != self._judged_contacts):
            return "undecided"
        self._judged_contacts, commands.changed = contacts, False
        context.tick, context.due, context.rechecks = tick, inf, []
        every_contact = contacts + self.contacts.measure()
        context.touching, begun = self.contacts.update(every_contact)
        for ids, names in begun:
            commands.emit({"type": "touch", "bodies": list(ids), "names": list(names)})
        if game:
            game.run_phase(Phase.TOUCH, tick, every_contact)
            out = motion.out_of_bounds() if commands.changed else out
        self._collect_pickups(contacts, commands)
        for body in out:
            if not body.gone:
                commands.emit({"type": "out", "body": body.id})
        if game and (commands.events or game.is_busy):
            game.run_phase(Phase.EVENT, tick)
            out = [body for body in motion.out_of_bounds() if body in out] if out else out
        if out:
            self._remove_out_of_bounds(out, commands)
        outcome = self._apply_conditions(commands)
        if outcome != "undecided":
            commands.emit({"type": outcome})
            if game:
                game.run_phase(Phase.OUTCOME, tick)
        return outcome

    def _apply_conditions(self, commands: Commands) -> Outcome:
        """Fires the rules whose conditions hold, and returns the outcome."""
        context, hero = self.context, self._scene.hero
        context.events = {event["type"] for event in commands.events}

        # All are judged on the same world, before any rule changes it.
        fired = [entry for entry in self.rules if entry[0].judge(context)]
        lost, won = self._lose.judge(context), self.win.judge(context)
        lost = lost or commands.declared == "lost" or bool(hero and hero.crushed and self._lose_if_crushed)
        for tracker, rule in fired:
            self.rules = [other for other in self.rules if other[0] is not tracker]
            for name in each(rule.remove):
                commands.remove(name)
            for name in each(rule.wake):
                commands.wake(name)

        unsettled = self.contacts.any_moving or not context.events.isdisjoint(self._watched_events)
        self._due = context.tick + 1 if unsettled else context.due
        return "lost" if lost else "won" if won else commands.declared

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
        leaving = [collider for body in out for collider in body.colliders if not collider.gone]
        self.context.out = self.context.out.union(*(collider.names for collider in leaving))
        commands.remove_colliders(leaving)  # Together, as each removal walks through all that is left.
