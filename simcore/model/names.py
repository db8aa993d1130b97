"""Checks that every name in a scenario can match something."""

import re
from collections.abc import Collection, Iterable

from simcore import limits
from simcore.errors import suggest
from simcore.model.base import ROLES, each
from simcore.model.bodies import Body, Joint
from simcore.model.conditions import Condition, Rule
from simcore.model.problems import Place, Problem
from simcore.model.tiles import TileLayer

_STROKE_ID = re.compile(r"stroke-[1-9][0-9]*")


class LevelNames:
    """The names that a level offers, by what each can be used for."""

    def __init__(
        self, bodies: list[Body], joints: list[Joint], layers: list[TileLayer], has_hero: bool
    ) -> None:
        self.known = {*ROLES, "stroke", "tiles"}
        self.moving = {"stroke", "solid"}
        self.pickups: set[str] = set()
        self.waiting: set[str] = set()
        self.dynamic = {body.id for body in bodies if body.id and body.dynamic}
        self.joints = {joint.id for joint in joints if joint.id}
        for body in bodies:
            for shape in each(body.shape):
                names = self._add(shape.role or body.role, body.id or "", *body.tags, *shape.tags)
                if body.dynamic or body.is_mover:
                    self.moving |= names
                if body.waiting:
                    self.waiting |= names
        for layer in layers:
            for tile in layer.tiles().values():
                has_hero = has_hero or tile.role == "spawn"
                for role, tags in [(s.role, s.tags) for s in each(tile.shape)] or [(None, [])]:
                    self._add(role or tile.role, "tiles", *tile.tags, *tags)
        if has_hero:
            for offered in (self.known, self.moving, self.dynamic):
                offered.add("hero")

    def _add(self, role: str, *others: str) -> set[str]:
        names = {role, *others}
        self.known |= names
        if role == "pickup":
            self.pickups |= names
        return names

    def check_known(self, name: str, *place: str | int) -> None:
        if not _STROKE_ID.fullmatch(name):
            _require(name, self.known, "nothing", place)

    def check_removable(self, name: str, *place: str | int) -> None:
        if name not in self.joints:
            self.check_known(name, *place)

    def check_waiting(self, name: str, *place: str | int) -> None:
        _require(name, self.waiting, "no waiting body", place)

    def check_dynamic(self, name: str, *place: str | int) -> None:
        if not _STROKE_ID.fullmatch(name):
            _require(name, self.dynamic, "no dynamic body", place)

    def check_level(
        self,
        bodies: list[Body],
        joints: list[Joint],
        rules: list[Rule],
        conditions: Iterable[tuple[Place, Condition]],
    ) -> None:
        _check_unique(bodies, joints)
        self._check_groups(bodies)
        ids = {"world", *(body.id for body in bodies if body.id)}
        for number, joint in enumerate(joints):
            for name in joint.bodies:
                _require(name, ids, "no body", ("joints", number, "bodies"))
            if self.dynamic.isdisjoint(joint.bodies):
                raise Problem("at least one of the two must be dynamic", "joints", number, "bodies")
        for number, rule in enumerate(rules):
            for name in each(rule.remove):
                self.check_removable(name, "rules", number, "remove")
            for name in each(rule.wake):
                self.check_waiting(name, "rules", number, "wake")
        for place, condition in conditions:
            self._check_condition(condition, place)

    def _check_groups(self, bodies: list[Body]) -> None:
        known = {*self.known, "default", *(body.group for body in bodies if body.group)}
        listed: set[str] = set()
        for number, body in enumerate(bodies):
            for name in body.collides_with or []:
                _require(name, known, "no group or thing", ("bodies", number, "collides_with"))
                listed.add(name)
            if len(listed) > limits.GROUP_NAMES:
                message = f"a level's lists hold too many different names; the limit is {limits.GROUP_NAMES}"
                raise Problem(message, "bodies", number, "collides_with")

    def _check_condition(self, condition: Condition, place: Place) -> None:
        for key, pair in (("touch", condition.touch), ("inside", condition.inside)):
            for name in pair or ():
                self.check_known(name, *place, key)
        for key, moved in (("tilted", condition.tilted), ("out", condition.out)):
            if moved and not _STROKE_ID.fullmatch(moved):
                _require(moved, self.moving, "nothing that moves", (*place, key))
        if condition.collected is not None and not self.pickups:
            raise Problem("the level has no pickup", *place, "collected")
        if isinstance(condition.collected, str) and condition.collected != "all":
            _require(condition.collected, self.pickups, "no pickup", (*place, "collected"))


def _require(name: str, known: Collection[str], nothing: str, place: Place) -> None:
    if name not in known:
        raise Problem(f"{nothing} is named {name!r}{suggest(name, known)}", *place)


def _check_unique(bodies: list[Body], joints: list[Joint]) -> None:
    seen = set()
    for key, ids in (("bodies", [body.id for body in bodies]), ("joints", [joint.id for joint in joints])):
        for number, name in enumerate(ids):
            if name in seen:
                raise Problem(f"the id {name!r} is used twice", key, number, "id")
            seen.add(name)
